"""A sheet's rows as lines."""

import re
from collections import Counter
from collections.abc import Iterable

from bot.sources.extract.draft import Draft, check_length, row_line

_EMPTY_CELL = " | "
_LEADING_EMPTY_CELLS = re.compile(r"(?: \| )*")
_ROWS_SEARCHED = 30
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")


def write_rows(draft: Draft, rows: Iterable[list[str]]) -> None:
    """Leaves out empty rows, and the empty columns to the left of a table."""
    lines: list[str] = []
    first_rows: list[list[str]] = []
    length = draft.length
    for row in rows:
        if line := row_line(row):
            check_length(length := length + len(line) + 1)
            lines.append(line)
            if len(first_rows) < _ROWS_SEARCHED:
                first_rows.append(row)
    if not lines:
        return
    margin = min(len(line) - len(_LEADING_EMPTY_CELLS.sub("", line, count=1)) for line in lines)
    header = _header_index([row[margin // len(_EMPTY_CELL) :] for row in first_rows])
    for index, line in enumerate(lines):
        if index == header:
            draft.mark_header_row()
        draft.line(line[margin:])


def _header_index(rows: list[list[str]]) -> int | None:
    """The first row that is about as full as the table, which a title above it is not."""
    filled = [[column for column, cell in enumerate(row) if cell.strip()] for row in rows]
    widths = Counter(len(columns) for columns in filled if len(columns) > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=1)
    for index, (row, columns) in enumerate(zip(rows, filled, strict=True)):
        # The corner above the rows' names may be empty.
        if (len(columns) + (columns[0] == 1)) * 4 >= usual * 3:
            return None if _FIGURE.fullmatch(row[0]) else index
    return None
