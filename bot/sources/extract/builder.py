"""Building the `Content` that every parser returns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from bot.content import Content, Form, Heading, Range, Unit
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.formatting import UNREAD_OBJECT
from bot.sources.extract.tables import TableRow, find_tables, row_line
from bot.text.characters import one_line
from bot.text.urls import is_web_url

_NOT_TEXT = re.compile("[\x00\ufeff\ud800-\udfff]")
_LEADING_EMPTY_CELLS = re.compile(r"(?: \| )*")
_TITLE_LENGTH = 200
# Default titles that programs give a file, which are dropped.
_NO_TITLE = re.compile(
    r"(untitled|unknown|title|no title|(word )?document|(powerpoint )?presentation|slide|book|about:blank)[\W\d]*"
    r"|microsoft (word|powerpoint|excel) - .*|.*\.(docx?|pptx?|xlsx?|pdf|dvi|tex|e?ps|indd|qx[dp]|odt|rtf|txt|html?)"
    r"|[\W\d_]*",
    re.IGNORECASE,
)

Block = str | list[TableRow]  # a line or a table


class ContentBuilder:
    """Collects a file's text piece by piece, and records the offsets of its pages, headings and tables."""

    def __init__(self, form: Form, unit: Unit | None = None) -> None:
        self._content = Content(form=form, unit=unit)
        self._pieces: list[str] = []
        self._headings: list[tuple[int, str, int]] = []
        self.length = 0

    @property
    def has_words(self) -> bool:
        """Whether anything has been written but notices of unread objects, which may be scans."""
        return any(piece.replace(UNREAD_OBJECT, "").strip() for piece in self._pieces)

    def write(self, text: str) -> None:
        self._pieces.append(text := clean(text))
        self.length += len(text)
        check_length(self.length)

    def line(self, text: str) -> None:
        if text := text.rstrip():
            self.write(text + "\n")

    def table(self, rows: Sequence[TableRow], *, is_sheet: bool = False) -> None:
        edges = [self.length]
        for row in rows:
            self.line(row.line)
            edges.append(self.length)
        self.mark_tables(rows, list(pairwise(edges)), is_sheet=is_sheet)

    def sheet(self, rows: Iterable[list[str] | TableRow]) -> None:
        """Write a spreadsheet's rows, without its empty rows and the empty columns on its left."""
        kept: list[TableRow] = []
        length = self.length
        for cells in rows:
            row = cells if isinstance(cells, TableRow) else TableRow(row_line(cells))
            if row.line or (kept and kept[-1].line):
                length += len(row.line) + 1 if row.line else 0
                check_length(length)
                kept.append(row)
        margins = (len(row.line) - len(_LEADING_EMPTY_CELLS.sub("", row.line, count=1)) for row in kept if row.line)
        if margin := min(margins, default=0):
            kept = [TableRow(row.line[margin:], row.is_header, row.unmerged[margin:]) for row in kept]
        self.table(kept, is_sheet=True)

    def extend(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, str):
                self.line(block)
            else:
                self.table(block)

    def start_page(self, label: str | None = None) -> None:
        self._content.page_starts.append(self.length)
        if label is not None:
            self._content.page_labels.append(one_line(label, _TITLE_LENGTH))

    def mark_tables(self, rows: Sequence[TableRow], places: Sequence[Range], *, is_sheet: bool = False) -> None:
        found = find_tables(rows, is_sheet=is_sheet)
        self._content.tables += [(places[header][0], places[last][1]) for header, last in found]

    def mark_heading(self, level: int, title: str, offset: int | None = None) -> None:
        if title.strip():
            self._headings.append((level, title, self.length if offset is None else offset))

    def link(self, target: str) -> None:
        add_link(self._content.links, target)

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


def add_link(links: list[str], target: str) -> None:
    url = target.strip()
    if len(links) < limits.LINKS and len(url) <= limits.LINK_CHARACTERS and url not in links and is_web_url(url):
        links.append(url)


def flattened(blocks: Iterable[Block]) -> str:
    lines = (line for block in blocks for line in ([block] if isinstance(block, str) else (row.line for row in block)))
    return " ".join(filter(None, map(str.strip, lines)))


def check_length(characters: int) -> None:
    if characters > limits.CHARACTERS:
        raise SourceError("too_much_text")


def check_pages(count: int) -> None:
    if count > limits.PAGES:
        raise SourceError("too_many_pages")
