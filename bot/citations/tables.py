"""A table's row as it is quoted: the cells that matter, with the row's label and their columns' headings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from bot.citations.lists import block_at
from bot.citations.readable import BREAK, Readable
from bot.citations.sentences import REACH_CHARS
from bot.citations.terms import Terms, terms_of
from bot.content import Form, Range

_BORDER, _MARKDOWN_BORDER = re.compile(r" \| "), re.compile(r"(?<!\\)\|")
_MOST_COLUMNS = 16_384  # as in Excel
_NARROW = 5  # columns. A short row of no more than these is quoted whole, even if only one cell is cited.

# Given an offset into a page's raw text, the headings of the table there. The list is empty if they are not known.
Headings = Callable[[int], list[str]]


@dataclass(frozen=True)
class Row:
    """A table's row in the readable text, with the headings of its columns if they are known."""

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
    start, end = line_at(raw, page.to_raw(offset, offset + 1)[0])
    beside = (line_at(raw, at) for at in (start - 1, end + 1) if 0 <= at < len(raw))
    cells, names = cells_in(raw, start, end, page.form_at(offset)), headings(start)
    if len(cells) < 2 or not (names or any(raw.find("|", *line) >= 0 for line in beside)):
        return None
    return Row(page.from_raw(start, end), [page.from_raw(*cell) for cell in cells], names)


def line_at(text: str, offset: int) -> Range:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, end if end >= 0 else len(text)


def cells_in(raw: str, start: int, end: int, form: Form) -> list[Range]:
    line = raw[start:end]
    framed = line.startswith("|") or (form == "markdown" and line.lstrip().startswith("|"))
    borders = (_MARKDOWN_BORDER if framed or form == "markdown" else _BORDER).finditer(raw, start, end)
    edges = [start, *(edge for border in islice(borders, _MOST_COLUMNS) for edge in border.span()), end]
    cells = list(zip(edges[::2], edges[1::2], strict=True))[framed:]
    return cells if not cells or raw[slice(*cells[-1])].strip() else cells[:-1]


def label_columns(text: str, row: Row) -> list[int]:
    """The first cells that are not empty: as many as it takes to include a word and to tell the row from others."""
    labels: list[int] = []
    start, end = row.span
    before = BREAK + text[max(start - REACH_CHARS, 0) : start]
    others = before + BREAK + text[end : end + REACH_CHARS]
    for column in islice((at for at, (first, last) in enumerate(row.cells) if first < last), _NARROW):
        labels.append(column)
        opening = text[start : row.cells[column][1]]
        if (len(labels) > 1 or any(map(str.isalpha, opening))) and f"{BREAK}{opening} " not in others:
            break
    return labels


def is_header_of(text: str, candidate: Row, row: Row) -> bool:
    """Whether `candidate` says nothing that the headings of `row` do not."""
    cells = (" ".join(text[slice(*cell)].split()) for cell in candidate.cells)
    return bool(row.headings) and all(cell in row.heading(column) for column, cell in enumerate(cells))


def columns_for(text: str, row: Row, cited: Range, wanted: Terms, *, is_short: bool) -> set[int]:
    """The columns to quote. The words of a claim do not tell which cell decides it, so a short row is quoted whole.

    The exception is a wide row of which only some cells are cited. A long row gives the cells that bear on the claim.
    """
    labels, everything = label_columns(text, row), set(range(len(row.cells)))
    filled = {at for at, (start, end) in enumerate(row.cells) if start < end} - {*labels[:1]}
    touched = {at for at, (start, end) in enumerate(row.cells) if start < cited[1] and end >= cited[0]} - {*labels[:1]}
    if is_short:
        has_own_headings = len(set(row.headings)) == len(row.headings) > 0
        is_part = has_own_headings and len(row.cells) > _NARROW and set() < touched < filled
        return touched if is_part else everything
    terms = {at: terms_of(f"{row.heading(at)} {text[slice(*row.cells[at])]}") for at in everything}
    left, chosen = wanted.difference(*(terms[at] for at in labels[:1])), set[int]()
    while most := max((len(terms[at] & left) for at in touched), default=0):
        chosen |= {at for at in touched if len(terms[at] & left) == most}
        left = left.difference(*(terms[at] for at in chosen))
    chosen = chosen or touched
    return chosen if chosen and chosen <= filled else everything


def headings_of(row: Row, columns: Sequence[int]) -> str | None:
    """The headings in the same order as the cells, and with an ellipsis where those have one."""
    if not any(map(row.heading, columns)):
        return None
    joints = ["", *(" | " if after == before + 1 else " … " for before, after in pairwise(columns))]
    return "".join(joint + row.heading(column) for joint, column in zip(joints, columns, strict=True))
