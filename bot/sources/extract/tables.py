"""Finding each table's header row and last row, by one rule for every format."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

SEPARATOR = " | "
_LONE_BAR = re.compile(r"(?<!\S)\|(?!\S)")
_ROWS_SEARCHED = 30
_LONGEST_NAME = 80
_FIGURE = re.compile(r"\W*+\d[\W\d]*+")
_YEAR = re.compile(r"(19|20)\d\d")
_NUMBER = re.compile(r"[-+−(]?\d[\d.,]*\)?")
_NO_VALUE = re.compile(r"\W*|n/?a|tb[acd]|none|null|unknown", re.IGNORECASE)

Cells = list[str]


class TableRow(NamedTuple):
    """One row of a table, as a line of text."""

    line: str  # empty for a blank row
    is_header: bool | None = None  # None unless the file says
    unmerged: str = ""  # the line without the cells that it repeats from above, which would hide a header


def row_line(cells: Iterable[str]) -> str:
    """The cells joined into one line. Empty cells keep their place, except at the end.

    A lone bar within a cell becomes a broken bar, or it would move the later cells under the wrong headings.
    """
    values = [_LONE_BAR.sub("¦", text) if "|" in (text := " ".join(cell.split())) else text for cell in cells]
    while values and not values[-1]:
        values.pop()
    return SEPARATOR.join(values)


def find_tables(rows: Sequence[TableRow], *, is_sheet: bool) -> list[tuple[int, int]]:
    """The indices of each table's header and last row. A sheet is presumed to have a header."""
    ends: dict[int, int] = {}
    header: int | None = None
    above: list[Cells] = []  # the first rows of the table that a blank row may have interrupted
    for group in _groups(rows):
        cells = [(rows[index].unmerged or rows[index].line).split(SEPARATOR) for index in group[:_ROWS_SEARCHED]]
        first = _first_full(cells)
        cells, said, width = cells[first:], rows[group[first]].is_header, max(map(len, cells))
        if above and (said or _starts_another(cells, above)):
            header, above = group[first], cells
        elif not above or (len(cells) > 1 and len(cells[0]) > max(map(len, above))):
            is_header = _names_columns(cells, is_sheet) if said is None else said
            header, above = group[first] if is_header else None, cells
        elif width == 1 < len(above[0]):  # a note below the table, or a title above the next
            continue
        if header is not None:
            ends[header] = group[-1]
    return [(first, last) for first, last in ends.items() if first < last]


def _groups(rows: Sequence[TableRow]) -> Iterator[list[int]]:
    """Row indices, grouped at blank rows. Titles and a lone header stay with the first rows below them."""
    group: list[int] = []
    wide = 0
    for filled, indices in groupby(range(len(rows)), lambda index: bool(rows[index].line)):
        for index in indices if filled else ():
            group.append(index)
            wide += SEPARATOR in rows[index].line
        if group and wide > 1:
            yield group
            group = []
    if group:
        yield group


def _first_full(rows: list[Cells]) -> int:
    """The first row that is about as full as the table, which a title above it is not."""
    widths = [sum(map(bool, row)) for row in rows]
    counts = Counter(width for width in widths if width > 1)
    usual = max(counts, key=lambda width: (counts[width], width), default=1)
    # The corner above the rows' names may be empty.
    return next(index for index, row in enumerate(rows) if (widths[index] + (not row[0])) * 4 >= usual * 3)


def _names_columns(rows: list[Cells], is_sheet: bool) -> bool:
    """Whether the first row is a header. Outside a sheet, key-value pairs and tables of long cells have none."""
    first = rows[0]
    alike, unlike = _compared(first, rows[1:])
    if alike >= max(unlike, 1) or _FIGURE.fullmatch(first[0]):
        return False
    return is_sheet or (max(map(len, first)) <= _LONGEST_NAME and len(first) + bool(unlike) > 2)


def _starts_another(rows: list[Cells], above: list[Cells]) -> bool:
    first = rows[0]
    if len(rows) == 1 or len(first) == 1 or not _names_columns(rows, is_sheet=True):
        return False
    if first == above[0]:
        return True
    alike, unlike = _compared(first, rows[1:])
    other_width = max(map(len, rows)) != max(map(len, above))
    return not alike and (unlike > 0 or (other_width and not _compared(first, above[1:])[0]))


def _compared(row: Cells, others: list[Cells]) -> tuple[int, int]:
    """How many cells are like others in their column, and how many stand out from a column of figures."""
    alike = unlike = 0
    others = [other for other in others if other != row]  # A printed table repeats its header.
    for column, cell in enumerate(row):
        values = [other[column] for other in others if column < len(other) and not _NO_VALUE.fullmatch(other[column])]
        if not values or _NO_VALUE.fullmatch(cell):
            continue
        [(usual, count)] = Counter(map(_shape, values)).most_common(1)
        figures = bool(re.search(r"\d", usual)) and count * 3 >= len(values) * 2
        if cell in values or (figures and _shape(cell) == usual):
            alike += 1
        elif figures:
            unlike += 1
    return alike, unlike


def _shape(cell: str) -> str:
    """The cell with each number replaced by 9. Years stay distinct, since they often head columns of numbers."""
    return "2000" if _YEAR.fullmatch(cell) else _NUMBER.sub("9", cell)
