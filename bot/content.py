"""What was taken from a source: its text, and how that text is divided."""

from bisect import bisect_right
from typing import Literal

from pydantic import BaseModel

# What a line break means: what it does in Markdown, perhaps only a wrapped sentence, or the end of a row or line.
Form = Literal["markdown", "wrapped", "lines"]
Range = tuple[int, int]
Unit = Literal["page", "slide", "sheet"]


class Heading(BaseModel):
    level: int
    title: str
    offset: int


class Picture(BaseModel):
    media_type: Literal["image/jpeg", "image/png"]
    data: str  # base64
    page: int | None = None


class Content(BaseModel):
    """Offsets count code points of `text`."""

    text: str = ""
    title: str = ""
    form: Form = "markdown"
    unit: Unit | None = None
    page_starts: list[int] = []  # of each page, slide or sheet
    page_labels: list[str] = []  # none, or for each its printed number or its name
    tables: list[Range] = []  # in order; of those whose first line names the columns
    outline: list[Heading] = []
    pictures: list[Picture] = []  # an image, or the pages that are only pictures
    links: list[str] = []  # of a file: the web addresses that its text links to, in order
    unread_pages: int = 0  # pages that hold only a picture, and are not among `pictures`
    asks_for_password: bool = False  # a web page with such a field
    # How to link to a passage: by its words, by its line numbers, or not at all.
    anchors: Literal["words", "lines", "none"] = "words"
    address: str = ""  # that such a link opens, where it is not the source's own URL

    def page_at(self, offset: int) -> int | None:
        """Counted from 1."""
        return bisect_right(self.page_starts, offset) or None

    def label_of(self, page: int | None) -> str | None:
        """A sheet's name, or the number printed on a page where it is not the page's place in the file."""
        label = self.page_labels[page - 1] if page and page <= len(self.page_labels) else ""
        return label if label and (label != str(page) or self.unit == "sheet") else None

    def lines_of(self, start: int, end: int) -> Range:
        """The first and the last, counted from 1."""
        first = self.text.count("\n", 0, start) + 1
        return first, first + self.text.count("\n", start, end - 1)

    def header_above(self, offset: int) -> Range | None:
        """The line that names the columns of the row at `offset`."""
        index = bisect_right(self.tables, offset, key=lambda table: table[0]) - 1
        if index < 0 or offset >= self.tables[index][1]:
            return None
        start = self.tables[index][0]
        end = self.text.find("\n", start)
        return (start, end) if start < end < offset else None
