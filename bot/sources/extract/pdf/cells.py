"""A table's cells, from spans whose columns are known: which lines make one row, and which make the header."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from bot.sources.extract.pdf.spans import FIGURE, Span, line_of, rows_of
from bot.text.characters import CHINESE_AND_JAPANESE

LEADER = re.compile(r" ?(?:[.·…] ?){4,}")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\W{0,3}[⁰-⁹¹²³]?")
_UNSPACED_BREAK = re.compile(f"(?<=[{CHINESE_AND_JAPANESE}])\n(?=[{CHINESE_AND_JAPANESE}])")
_LONGEST_REPEATED = 40


class Placed(NamedTuple):
    """A span, and the first and last of the columns that it belongs to."""

    span: Span
    first: int
    last: int


Line = list[Placed]


@dataclass(eq=False)
class Table:
    """A table's rows. The lines of one cell are parted by line breaks."""

    rows: list[list[str]]
    spans: list[Span]
    unsure: Collection[int] = ()  # the indices of the rows whose cells may not be in their own columns
    edges: list[float] = field(default_factory=list)  # where each column begins, if all rows share their columns
    starts_page: bool = False
    ends_page: bool = False


def without_empty_columns(rows: list[list[str]], spans: list[Span], edges: list[float], unsure: list[int]) -> Table:
    used = [column for column in range(len(edges)) if any(row[column] for row in rows)]
    return Table([[row[column] for column in used] for row in rows], spans, unsure, [edges[column] for column in used])


def is_value(span: Span) -> bool:
    """Whether the span is a figure, and not a year, which may as well be a heading."""
    return bool(FIGURE.fullmatch(span.text)) and not _YEAR.fullmatch(span.text)


def drawn_together(lines: list[Line]) -> list[bool]:
    """For each line but the first, whether it and the line above were drawn as parts of the same cells.

    A table is usually drawn cell by cell, so a cell's second line comes before the next cell's first.
    """
    orders = [[each.span.order for each in line if not each.span.is_field] for line in lines]
    latest = list(accumulate((max(line, default=-1) for line in orders), max))
    earliest = list(accumulate((min(line, default=1e9) for line in reversed(orders)), min))[::-1]
    return [before > after for before, after in zip(latest, earliest[1:], strict=False)]


def grouped(lines: list[Line]) -> list[list[Line]]:
    """The lines of each row, where no rules part the rows."""
    together = drawn_together(lines)
    by_column = len(lines) > 3 and sum(together) >= 0.9 * len(together)
    rows = [[lines[0]]]
    for line, is_together in zip(lines[1:], together, strict=True):
        above = [each for earlier in rows[-1][-12:] for each in earlier]
        values = {each.first for each in above if is_value(each.span)}
        is_stacked = any(each.first in values and is_value(each.span) for each in line)
        is_close = line[0].span.base - above[-1].span.base < 1.6 * line[0].span.size
        if not is_stacked and ((is_together and is_close and not by_column) or _wraps(above, line)):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _wraps(above: Line, line: Line) -> bool:
    """Whether a line's words carry on the cells above them."""
    first, last = line[0], above[-1]
    if first.span.base - last.span.base > 1.45 * first.span.size:
        return False
    if all(each.last == 0 for each in above):  # a long label, with the row's values on its last line
        return first.first == 0 and first.span.text[0].islower() and not last.span.text.endswith(":")
    filled = {each.first: each.span.text for each in above}
    if any(is_value(each.span) or each.span.is_field or not _may_wrap(filled.get(each.first, "")) for each in line):
        return False
    if len(line) == 1 and first.first:
        return first.first == first.last
    return len(line) < len(filled) and all(each.span.text[0].islower() or each.span.text[0] == "(" for each in line)


def _may_wrap(text: str) -> bool:
    return " " in text or text.endswith(("-", ",", "/")) or bool(_UNSPACED_BREAK.search("\n".join(text[-2:])))


def cells_of(lines: list[Line], width: int, *, mirrored: bool, is_header: bool = False) -> list[str]:
    """One row's cells. Words over several columns are repeated in each; a figure or a title is only in the first."""
    columns: list[list[Span]] = [[] for _ in range(width)]
    for span, first, last in (each for line in lines for each in line):
        repeats = is_header or (first > 0 and len(span.text) <= _LONGEST_REPEATED and not is_value(span))
        for column in range(first, last + 1 if repeats else first + 1):
            columns[column].append(span)
    return [text_of(spans, mirrored=mirrored) for spans in columns]


def text_of(spans: list[Span], *, mirrored: bool) -> str:
    lines = [line_of(row, mirrored=mirrored) for row in rows_of(spans)]
    text = "\n".join(LEADER.sub(" ", line.text).strip() for line in lines)
    return " ".join([_UNSPACED_BREAK.sub("", text), *(comment for line in lines for comment in line.comments)])
