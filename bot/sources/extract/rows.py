"""A sheet's rows as lines."""

import re
from collections.abc import Iterable

from bot.sources.extract.draft import Draft, check_length
from bot.sources.extract.tables import Row, row_line

_LEADING_EMPTY_CELLS = re.compile(r"(?: \| )*")


def write_rows(draft: Draft, rows: Iterable[list[str]]) -> None:
    """Leaves out empty rows, and the empty columns to the left of a table."""
    lines: list[str] = []
    length = draft.length
    for line in map(row_line, rows):
        if line or (lines and lines[-1]):
            check_length(length := length + len(line) + bool(line))
            lines.append(line)
    margin = min((len(line) - len(_LEADING_EMPTY_CELLS.sub("", line, count=1)) for line in lines if line), default=0)
    draft.table([Row(line[margin:]) for line in lines], is_sheet=True)
