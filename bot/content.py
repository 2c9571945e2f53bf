"""The content extracted from a source: its text, and how that text is divided."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

# What a line break in the text means. "markdown": the same as in Markdown. "wrapped": perhaps only that a sentence
# reached the margin, as in a PDF. "lines": the end of a row or a line, as in a table or in code.
Form = Literal["markdown", "wrapped", "lines"]
Range = tuple[int, int]  # start and end
Unit = Literal["page", "slide", "sheet", "part"]  # A part is one file in an archive or an email, or one of its pages.
NAMED_UNITS = ("sheet", "part")  # These are known by their labels, and not by their numbers.


def number_ranges(numbers: Iterable[int], dash: str) -> list[str]:
    """Sorted numbers with each run of them written as a range, such as "4-9"."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [f"{run[0]}{dash}{run[-1]}" if run[1:] else str(run[0]) for run in runs]


class Heading(BaseModel):
    """A heading in a source's outline, and its offset in the text."""

    level: int
    title: str
    offset: int


class Picture(BaseModel):
    """An image or a scanned page, encoded to be sent to Claude."""

    media_type: Literal["image/jpeg", "image/png"]
    data: str  # base64
    page: int | None = None
    has_text: bool = False  # whether its words are in the text. If not, it is to be transcribed.
    transcript: Range | None = None  # where in the text those words are, if a model wrote them out


class Content(BaseModel):
    """The text extracted from one source, with its pages, tables, outline and pictures.

    Offsets count code points of `text`.
    """

    text: str = ""
    title: str = ""
    form: Form = "markdown"
    unit: Unit | None = None
    page_starts: list[int] = []  # the offset of each page, slide or sheet
    page_labels: list[str] = []  # each page's printed number, or each sheet's or part's name; may be empty
    page_forms: list[Form] = []  # each part's own form, which then counts in place of `form`
    tables: list[Range] = []  # the tables whose first line names their columns, in order
    outline: list[Heading] = []
    pictures: list[Picture] = []  # an image, or pages whose text is missing or unsure
    transcripts: list[Range] = []  # the parts of the text that a model wrote out from pictures
    digest: str = ""  # of a PDF's bytes, to know it again when its pages are drawn
    links: list[str] = []  # the URLs that a file's text links to, in order
    pages_left: list[int] = []  # the pages that hold only a picture, and are neither in `pictures` nor transcribed
    has_unread_parts: bool = False  # whether a file in an archive or an email could not be read
    asks_for_password: bool = False  # whether a web page has a password field
    # How to link to a passage: by its words, by its line numbers, or not at all.
    anchors: Literal["words", "lines", "none"] = "words"
    address: str = ""  # the URL that a link to a passage opens, if that is not the source's own

    def page_at(self, offset: int) -> int | None:
        """The number of the page that `offset` is on, counted from 1. None if the source has no pages."""
        return bisect_right(self.page_starts, offset) or None

    def label_of(self, page: int | None) -> str | None:
        """A sheet's or part's name, or the number printed on a page if that differs from its position in the file."""
        label = self.page_labels[page - 1] if page and page <= len(self.page_labels) else ""
        return label if label and (label != str(page) or self.unit in NAMED_UNITS) else None

    def is_transcribed(self, start: int, end: int) -> bool:
        """Whether a model wrote any of this range of the text."""
        return any(max(first, start) < min(last, end) for first, last in self.transcripts)

    def picture_at(self, offset: int) -> Picture | None:
        """The picture from which the text at `offset` was transcribed. A PDF's page is drawn anew instead."""
        kept = () if self.digest else self.pictures
        return next((each for each in kept if each.transcript and offset in range(*each.transcript)), None)

    def own_text(self) -> str:
        """The text without its transcripts."""
        edges = [0, *(edge for transcript in self.transcripts for edge in transcript), len(self.text)]
        return "".join(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    def names_of(self, pages: Sequence[int]) -> list[str]:
        """Sorted page numbers as a reader knows them: runs such as "4–9", or the names of sheets and parts."""
        if self.unit in NAMED_UNITS:
            return [self.label_of(page) or str(page) for page in pages]
        return number_ranges(pages, "–")

    def form_at(self, offset: int) -> Form:
        """The form of the text at `offset`."""
        return self.page_forms[(self.page_at(offset) or 1) - 1] if self.page_forms else self.form

    def lines_of(self, start: int, end: int) -> Range:
        """The numbers of the first and last lines of a range of text, counted from 1."""
        first = self.text.count("\n", 0, start) + 1
        return first, first + self.text.count("\n", start, end - 1)

    def header_above(self, offset: int) -> Range | None:
        """The range of the header line of the table row at `offset`. None outside a table's body."""
        index = bisect_right(self.tables, offset, key=lambda table: table[0]) - 1
        if index < 0 or offset >= self.tables[index][1]:
            return None
        start = self.tables[index][0]
        end = self.text.find("\n", start)
        return (start, end) if start < end < offset else None
