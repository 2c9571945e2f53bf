"""A text that is being written, with the offsets of its pages, headings and header rows."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from bot.content import Content, Form, Heading, Unit
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.text.characters import one_line

_NOT_TEXT = re.compile("[\x00\ufeff\ud800-\udfff]")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_TITLE_LENGTH = 200
# What programs put in a file's title when its author does not.
_NO_TITLE = re.compile(
    r"(untitled|unknown|title|no title|(word )?document|(powerpoint )?presentation|slide|book|about:blank)[\W\d]*"
    r"|microsoft (word|powerpoint|excel) - .*|.*\.(docx?|pptx?|xlsx?|pdf|dvi|tex|e?ps|indd|qx[dp]|odt|rtf|txt|html?)"
    r"|[\W\d_]*",
    re.IGNORECASE,
)


class Draft:
    def __init__(self, form: Form, unit: Unit | None = None) -> None:
        self._content = Content(form=form, unit=unit)
        self._pieces: list[str] = []
        self._headings: list[tuple[int, str, int]] = []
        self.length = 0

    def write(self, text: str) -> None:
        self._pieces.append(text := clean(text))
        self.length += len(text)
        check_length(self.length)

    def line(self, text: str) -> None:
        if text := text.rstrip():
            self.write(text + "\n")

    def start_page(self, label: str | None = None) -> None:
        self._content.page_starts.append(self.length)
        if label is not None:
            self._content.page_labels.append(one_line(label, _TITLE_LENGTH))

    def mark_header_row(self) -> None:
        self._content.tables.append((self.length, limits.CHARACTERS))

    def mark_heading(self, level: int, title: str, offset: int | None = None) -> None:
        if title.strip():
            self._headings.append((level, title, self.length if offset is None else offset))

    def finish(self, title: str = "") -> Content:
        self._content.text = "".join(self._pieces)
        self._content.title = "" if _NO_TITLE.fullmatch(title := one_line(title, _TITLE_LENGTH)) else title
        self._content.outline = self._outline()
        return self._content

    def _outline(self) -> list[Heading]:
        counts = Counter(level for level, _, _ in self._headings)
        levels = sorted(counts)
        fitting = sum(total <= limits.HEADINGS for total in accumulate(counts[level] for level in levels))
        kept = [heading for heading in self._headings if heading[0] <= levels[max(fitting - 1, 0)]]
        return [
            Heading(level=level, title=one_line(title, _TITLE_LENGTH), offset=offset)
            for level, title, offset in sorted(kept[: limits.HEADINGS], key=lambda heading: heading[2])
        ]


def clean(text: str) -> str:
    return _NOT_TEXT.sub("", text).replace("\r\n", "\n").replace("\r", "\n")


def row_line(cells: Iterable[str]) -> str:
    """An empty cell keeps its place, unless only empty ones follow."""
    values = [" ".join(cell.split()) for cell in cells]
    while values and not values[-1]:
        values.pop()
    return " | ".join(values)


def raised(text: str) -> str:
    """A superscript that is a number, in characters that show it: 10² is not 102."""
    return text if text.strip("0123456789+-−") else text.translate(_RAISED)


def check_length(characters: int) -> None:
    if characters > limits.CHARACTERS:
        raise SourceError("too_much_text")


def check_pages(count: int) -> None:
    if count > limits.PAGES:
        raise SourceError("too_many_pages")
