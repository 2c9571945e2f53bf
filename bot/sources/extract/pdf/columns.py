"""Dividing a page's rows into its columns and the stretches above and below them."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from bot.sources.extract.pdf.spans import FIGURE, ORDER, Row, Span, is_finished

_NARROWEST_GUTTER = 0.6  # ems
_FEWEST_LINES = 4  # in the longer of two columns
_MOST_GUTTERS, _DEEPEST = 60, 12
_INDEX_ENTRY = re.compile(r"[^\W\d].*[,.] \d+$")


class _Gutter(NamedTuple):
    """An empty strip through the rows from `first` up to `stop`."""

    left: float
    right: float
    first: int
    stop: int


def regions_of(rows: list[Row], depth: int = 0) -> Iterator[list[Row]]:
    """The parts of a page that have no columns of their own, in reading order."""
    for gutter in sorted(_gutters(rows), key=lambda gutter: gutter.first - gutter.stop) if depth < _DEEPEST else ():
        x = (gutter.left + gutter.right) / 2
        if found := _drawn_as_columns(rows, gutter, x) or _written_as_columns(rows, gutter, x):
            first, stop = found
            sides = ([[span for span in row if (span.x < x) == side] for row in rows[first:stop]] for side in (1, 0))
            for part in (rows[:first], *sides, rows[stop:]):
                yield from regions_of([row for row in part if row], depth + 1)
            return
    if rows:
        yield rows


def _gutters(rows: list[Row]) -> list[_Gutter]:
    gutters: list[_Gutter] = []
    for index, left, right, size in _gaps(rows):
        if not any(old.first <= index < old.stop and left <= old.left and old.right <= right for old in gutters):
            gutters.append(_grown(rows, _Gutter(left, right, index, index), _NARROWEST_GUTTER * size))
            if len(gutters) == _MOST_GUTTERS:
                break
    return [gutter for gutter in gutters if gutter.stop - gutter.first >= _FEWEST_LINES]


def _gaps(rows: list[Row]) -> Iterator[tuple[int, float, float, float]]:
    """The row, sides and font size of each gap. The lines of two columns need not be level with each other."""
    for index, row in enumerate(rows):
        if index and row[0].base - rows[index - 1][0].base < 0.9 * row[0].size:
            row = sorted(rows[index - 1] + row, key=lambda span: span.left)
        for one, other in pairwise(row) if len(row) > 1 else ():
            if other.left - one.right > _NARROWEST_GUTTER * (size := min(one.size, other.size)):
                yield index, one.right, other.left, size


def _grown(rows: list[Row], gutter: _Gutter, narrowest: float) -> _Gutter:
    left, right, first, stop = gutter
    while stop < len(rows) and (free := _free(rows[stop], left, right))[1] - free[0] > narrowest:
        (left, right), stop = free, stop + 1
    while first and (free := _free(rows[first - 1], left, right))[1] - free[0] > narrowest:
        (left, right), first = free, first - 1
    return _Gutter(left, right, first, stop)


def _free(row: Row, left: float, right: float) -> tuple[float, float]:
    """The widest part of a stretch that the row leaves empty."""
    for span in row:
        if span.left < right and left < span.right:
            left, right = (left, span.left) if span.left - left > right - span.right else (span.right, right)
    return left, right


def _drawn_as_columns(rows: list[Row], gutter: _Gutter, x: float) -> tuple[int, int] | None:
    """The rows in which one side of the gutter was drawn whole before the other, unless they are a table's."""
    places = {span: index for index in range(gutter.first, gutter.stop) for span in rows[index]}
    runs = [list(run) for _, run in groupby(sorted(places, key=ORDER), lambda span: span.x < x)]
    lines = [{places[span] for span in run} for run in runs]
    best, most = None, 0
    for index, (one, other) in enumerate(pairwise(lines)):
        is_beside = min(max(one), max(other)) - max(min(one), min(other)) >= 2
        fewer, more = sorted((len(one), len(other)))
        if is_beside and more >= _FEWEST_LINES and fewer > 2 and fewer + more > most:
            best, most = index, fewer + more
    if best is None:
        return None
    first, stop = min(lines[best] | lines[best + 1]), max(lines[best] | lines[best + 1]) + 1
    return None if _are_cells(rows[first:stop], x, runs[best : best + 2]) else (first, stop)


def _pairs(rows: list[Row], x: float) -> list[tuple[Span, Span]]:
    """The spans that face each other across the gutter."""
    return [(one, other) for row in rows for one, other in pairwise(row) if one.x < x <= other.x]


def _are_cells(rows: list[Row], x: float, runs: list[list[Span]]) -> bool:
    """Whether the two sides are short entries on the same lines, as in a table or form drawn column by column."""
    pairs = _pairs(rows, x)
    right = max(runs, key=lambda run: run[0].x)
    if len(pairs) < max(0.7 * len({span.base for span in right}), 2):
        return False
    if sum(one.text.endswith(":") or other.is_field for one, other in pairs) * 2 > len(pairs):
        return True
    goes_down = sum(one.base != other.base for one, other in pairwise(right)) * 4 > 3 * (len(right) - 1)
    if sum(bool(FIGURE.fullmatch(other.text)) for _, other in pairs) * 2 > len(pairs):
        return goes_down and not _is_prose([one for one, _ in pairs])
    is_index = sum(bool(_INDEX_ENTRY.match(other.text)) for _, other in pairs) * 3 > len(pairs)
    is_short = median(len(other.text) for _, other in pairs) <= 16 and len(pairs) > 0.8 * len(rows)
    return goes_down and is_short and not is_index and not _is_prose([one for one, _ in pairs])


def _written_as_columns(rows: list[Row], gutter: _Gutter, x: float) -> tuple[int, int] | None:
    """The rows that have running text on both sides of the gutter, in whatever order it was drawn."""
    inside = rows[gutter.first : gutter.stop]
    lefts = [side[-1] for row in inside if (side := [span for span in row if span.x < x])]
    rights = [side[0] for row in inside if (side := [span for span in row if span.x >= x])]
    if not (_is_prose(lefts) and _is_prose(rights)):
        return None
    if sum(bool(FIGURE.fullmatch(span.text)) for row in inside for span in row) * 4 > len(rights):
        return None
    orders = [(one.order, other.order) for one, other in _pairs(inside, x)]
    if 1 < sum(abs(other - one) > 2 for one, other in orders) > len(orders) / 2 and _changes(lefts, rights) > 3:
        return None  # a table of long cells, drawn cell by cell
    top = rights[0].base - 2 * rights[0].size
    return gutter.first + sum(row[0].base < top for row in inside), gutter.stop


def _changes(lefts: list[Span], rights: list[Span]) -> int:
    """How often the drawing changes sides."""
    sides = sorted([(span.order, 0) for span in lefts] + [(span.order, 1) for span in rights])
    return sum(one[1] != other[1] for one, other in pairwise(sides))


def _is_prose(lines: list[Span]) -> bool:
    """Whether most of these lines are of several words, and carry on the sentence of the line above."""
    if len(lines) < 3 or median(line.right - line.left for line in lines) < 9 * lines[0].size:
        return False
    going_on = sum(
        not is_finished(one.text) and other.text[:1].isalpha() and not other.text[0].isupper()
        for one, other in pairwise(lines)
    )
    return going_on * 2 >= len(lines) - 1
