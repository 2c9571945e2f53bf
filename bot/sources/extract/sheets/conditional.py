"""Labelling the cells that conditional formatting changes, and those that are white on white."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from bot.sources.extract.formatting import BOXES, labelled
from bot.sources.extract.sheets.addresses import COLUMNS, ROWS, Area, Row, cell_at
from bot.sources.extract.sheets.cells import WhiteText

# The one kind of condition that is worked out: $F2="done", $F2=TRUE or $F2.
_TEST = re.compile(r'(\$?[A-Z]{1,3})(\$?)(\d{1,7})(?:\s*=\s*("[^"\d]+"|TRUE|FALSE))?')
_STRUCK = re.compile(r"(?:\[struck out: [^]]*+\]\s*+)++")
_BOOLEANS = {BOXES[False]: "FALSE", BOXES[True]: "TRUE"}
_MOST_STEPS = 5_000_000


class Rule(NamedTuple):
    """A conditional format, which may colour its cells and do more. A table's style counts as one that only colours."""

    area: Area
    strikes: bool = False
    reformats: bool = False  # whether it sets a number format
    condition: str = ""  # a formula, as written for the cell at `origin`
    origin: tuple[int, int] = (0, 0)


WHOLE_SHEET = Area(0, 0, ROWS - 1, COLUMNS - 1)


def label_cells(rows: dict[int, Row], rules: list[Rule]) -> None:
    """Label the cells that a rule strikes out or may change, and the white ones that nothing may bring to light."""
    white = {(row, column) for row, cells in rows.items() for column, text in cells.items() if type(text) is WhiteText}
    labels: dict[tuple[int, int], str] = {}
    for rule, row, column in _covered(rows, [each for each in rules if white or each.strikes or each.reformats]):
        white.discard((row, column))
        if not (rule.strikes or rule.reformats) or (holds := _holds(rule, rows, row, column)) is False:
            continue
        if rule.strikes and holds:
            labels[row, column] = "struck out"
        elif rule.strikes or any(map(str.isdigit, rows[row][column])):
            labels.setdefault((row, column), "perhaps struck out" if rule.strikes else "perhaps shown otherwise")
    for (row, column), label in (dict.fromkeys(white, "hidden") | labels).items():
        if not _STRUCK.fullmatch(rows[row][column]):
            rows[row][column] = labelled(label, rows[row][column])


def _covered(rows: dict[int, Row], rules: list[Rule]) -> Iterator[tuple[Rule, int, int]]:
    """Each rule with each cell that it covers. If those are too many, they count as one that covers the sheet."""
    numbers = sorted(rows)
    spans = {
        each: range(bisect_left(numbers, each.area.top), bisect_right(numbers, each.area.bottom)) for each in rules
    }
    if sum(map(len, spans.values())) > _MOST_STEPS:
        whole = Rule(WHOLE_SHEET, any(each.strikes for each in spans), any(each.reformats for each in spans))
        spans = {whole: range(len(numbers))}
    for rule, span in spans.items():
        columns = range(rule.area.left, rule.area.right + 1)
        for row in map(numbers.__getitem__, span):
            few, many = sorted((columns, rows[row]), key=len)
            yield from ((rule, row, column) for column in few if column in many)


def _holds(rule: Rule, rows: dict[int, Row], row: int, column: int) -> bool | None:
    """Whether the rule's condition holds for a cell. None if that is not known."""
    if not (test := _TEST.fullmatch(rule.condition)):
        return None
    letters, is_row_fixed, number, wanted = test.groups()
    at_row, at_column = cell_at(letters + number)
    at_row += 0 if is_row_fixed else row - rule.origin[0]
    at_column += 0 if letters.startswith("$") else column - rule.origin[1]
    text = rows.get(at_row, {}).get(at_column, "")
    if text.startswith(("[", "=")):  # It is labelled, or is a formula with no result.
        return None
    if wanted and wanted.startswith('"'):
        return text.casefold() == wanted.strip('"').casefold()
    value = _BOOLEANS.get(text, text or "FALSE")
    return value == (wanted or "TRUE") if value in _BOOLEANS.values() else None
