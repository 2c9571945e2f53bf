"""A table's row as it is quoted: the cells that matter, with the row's label and their columns' headings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from bot.citations.lists import block_at
from bot.citations.readable import Readable
from bot.citations.terms import Terms, terms_of
from bot.content import Form, Range
from bot.report import Source
from bot.text.characters import one_line

_RULE = re.compile(r"[ \t|:]*+-[-| \t:]*+\r?")
_BORDER, _MARKDOWN_BORDER = re.compile(r" \| "), re.compile(r"(?<!\\)\|")
_MOST_COLUMNS = 16_384  # as in Excel
_NARROW = 3  # columns. Such a row is easily read whole.

# Given an offset into a page's raw text, the headings of the table there. None of them, if they are not known.
Headings = Callable[[int], list[str]]


@dataclass(frozen=True)
class Row:
    span: Range
    cells: list[Range]  # An empty cell has an empty range.
    headings: list[str]

    def heading(self, column: int) -> str:
        return self.headings[column] if column < len(self.headings) else ""


def row_at(page: Readable, offset: int, headings: Headings) -> Row | None:
    """A line with bars is a row if a line beside it has some too."""
    raw, span = page.raw, block_at(page.text, offset)
    if page.text.find("|", *span) < 0 or page.is_code(offset):
        return None
    start, end = _line_at(raw, page.to_raw(offset, offset + 1)[0])
    beside = (_line_at(raw, at) for at in (start - 1, end + 1) if 0 <= at < len(raw))
    cells, names = _cells(raw, start, end, page.form), headings(start)
    if len(cells) < 2 or not (names or any(raw.find("|", *line) >= 0 for line in beside)):
        return None
    return Row(page.from_raw(start, end), [page.from_raw(*cell) for cell in cells], names)


def headings_above(source: Source, offset: int) -> list[str]:
    """Of the table in which a row begins at this offset of the source's text."""
    text, form = source.text, source.content.form
    header = source.content.header_above(offset) or _header_line(text, offset, ruled=source.kind != "message")
    return [one_line(Readable(text[slice(*cell)], form).text) for cell in _cells(text, *header, form)] if header else []


def _header_line(text: str, offset: int, *, ruled: bool) -> Range | None:
    """The line above a Markdown table's rule. Converters leave it empty where a page has none, and the next serves."""
    below = None
    while offset and text.find("|", *(line := _line_at(text, offset - 1))) >= 0:
        if line[0] and _RULE.fullmatch(text, *line):
            header = _line_at(text, line[0] - 1)
            return header if text[slice(*header)].strip("| \t\r") else below
        below, offset = line, line[0]
    return None if ruled else below


def _line_at(text: str, offset: int) -> Range:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, end if end >= 0 else len(text)


def _cells(raw: str, start: int, end: int, form: Form) -> list[Range]:
    line = raw[start:end]
    framed = line.startswith("|") or (form == "markdown" and line.lstrip().startswith("|"))
    borders = (_MARKDOWN_BORDER if framed or form == "markdown" else _BORDER).finditer(raw, start, end)
    edges = [start, *(edge for border in islice(borders, _MOST_COLUMNS) for edge in border.span()), end]
    cells = list(zip(edges[::2], edges[1::2], strict=True))[framed:]
    return cells if not cells or raw[slice(*cells[-1])].strip() else cells[:-1]


def label_columns(text: str, row: Row) -> list[int]:
    """The first cell that is not empty, and the next too if that is only a number."""
    filled = [column for column, (start, end) in enumerate(row.cells) if start < end][:2]
    return filled[: 1 if filled and any(map(str.isalpha, text[slice(*row.cells[filled[0]])])) else 2]


def columns_for(text: str, row: Row, cited: Range, wanted: Terms, *, is_short: bool) -> set[int]:
    """The cited columns that bear on the claim. All of them, where the claim's words do not tell."""
    labels, everything = label_columns(text, row), set(range(len(row.cells)))
    if is_short and (len(row.cells) <= _NARROW or not row.headings):
        return everything
    touched = {at for at, (start, end) in enumerate(row.cells) if start < cited[1] and end >= cited[0]} - {*labels[:1]}
    terms = {at: terms_of(f"{row.heading(at)} {text[slice(*row.cells[at])]}") for at in everything}
    left, chosen = wanted.difference(*(terms[at] for at in labels[:1])), set[int]()
    while most := max((len(terms[at] & left) for at in touched), default=0):
        chosen |= {at for at in touched if len(terms[at] & left) == most}
        left = left.difference(*(terms[at] for at in chosen))
    sure = chosen and (not is_short or len(left) * 2 <= len(wanted))
    chosen = chosen if sure else touched
    return chosen if chosen and all(row.cells[at][0] < row.cells[at][1] for at in chosen) else everything


def headings_of(row: Row, columns: Sequence[int]) -> str:
    """In the same order as the cells, and with an ellipsis where those have one."""
    joints = ["", *(" | " if after == before + 1 else " … " for before, after in pairwise(columns))]
    return "".join(joint + row.heading(column) for joint, column in zip(joints, columns, strict=True))
