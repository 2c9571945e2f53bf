"""Tables whose cells are parted by a grid of rules."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from bot.sources.extract.pdf.cells import (
    Line,
    Placed,
    Table,
    cells_of,
    drawn_together,
    grouped,
    is_value,
    without_empty_columns,
)
from bot.sources.extract.pdf.geometry import Rule, Rules
from bot.sources.extract.pdf.page import Page
from bot.sources.extract.pdf.spans import Span, rows_of

_TOUCH, _NARROWEST_CELL = 2.5, 4  # points
_MOST_RULES = 1_000  # in one direction. A page with more is a drawing.
_LONGEST_LABEL, _SHORTEST_PROSE = 200, 40  # characters
_MOST_COMPARED = 200  # spans of one band


def ruled_tables(page: Page) -> Iterator[Table]:
    if not (page.vertical and 1 < len(page.horizontal) <= _MOST_RULES >= len(page.vertical)):
        return
    spans = [span for row in page.rows for span in row]
    for horizontal, vertical in sorted(_grids(page.horizontal, page.vertical), key=lambda grid: _width(grid[0])):
        grid = _Grid(horizontal, vertical)
        inside = [span for span in spans if grid.holds(span)] if len(grid.xs) > 2 < len(grid.ys) else []
        if inside and (table := grid.table(inside, mirrored=page.is_mirrored)):
            spans = [span for span in spans if not grid.holds(span)]
            yield table


def _width(rules: Rules) -> float:
    return max(rule.end for rule in rules) - min(rule.start for rule in rules)


def _grids(horizontal: Rules, vertical: Rules) -> Iterator[tuple[Rules, Rules]]:
    """The groups of rules that touch each other."""
    crossing: dict[Rule, list[Rule]] = defaultdict(list)
    met: dict[Rule, list[Rule]] = {}
    for wall in vertical:
        near = horizontal.between(wall.start - _TOUCH, wall.end + _TOUCH)
        met[wall] = [rule for rule in near if rule.start - _TOUCH <= wall.at <= rule.end + _TOUCH]
        for rule in met[wall]:
            crossing[rule].append(wall)
    while crossing:
        across, down = [next(iter(crossing))], []
        for rule in across:
            for wall in crossing.pop(rule, ()):
                if wall in met:
                    down.append(wall)
                    across += [each for each in met.pop(wall) if each in crossing]
        yield Rules(set(across)), Rules(down)


def _edges(places: Iterable[float]) -> list[float]:
    edges: list[float] = []
    for place in sorted(places):
        if not edges or place - edges[-1] > _NARROWEST_CELL:
            edges.append(place)
    return edges


class _Grid:
    """Rules that touch each other, and the columns and bands between them. A band is one row, or several."""

    def __init__(self, horizontal: Rules, vertical: Rules) -> None:
        self.horizontal, self.vertical = horizontal, vertical
        sides = min(rule.start for rule in horizontal), max(rule.end for rule in horizontal)
        ends = min(rule.start for rule in vertical), max(rule.end for rule in vertical)
        self.xs = _edges([*sides, *(rule.at for rule in vertical)])
        self.ys = _edges([*ends, *(rule.at for rule in horizontal)])

    def holds(self, span: Span) -> bool:
        return self.xs[0] < span.x < self.xs[-1] and self.ys[0] < span.y < self.ys[-1]

    def table(self, spans: list[Span], *, mirrored: bool) -> Table | None:
        """The table of these spans. None if the rules are a frame or a chart's, or do not part all the columns."""
        if _share_of_long(self.horizontal, self.ys, self.xs, 0.4) < 0.5:
            return None
        bands: dict[int, list[Span]] = defaultdict(list)
        for span in spans:
            bands[bisect_right(self.ys, span.y) - 1].append(span)
        is_regular = _share_of_long(self.vertical, self.xs, self.ys, 0.4) > 0.5
        if not is_regular and _share_of_long(self.horizontal, self.ys, self.xs, 0.95) < 0.6:
            return None
        labels = self._tall_cells(bands) if is_regular else {}
        lines = {band: [self._placed(row, bands[band]) for row in rows_of(bands[band])] for band in sorted(bands)}
        if len(lines) < 2 or _has_unruled_columns([line for band in lines.values() for line in band]):
            return None
        if not is_regular:  # a form, whose every row has boxes of its own
            rows = [[[each._replace(last=each.first) for each in line] for line in own] for own in lines.values()]
            cells = [list(filter(None, cells_of(row, len(self.xs), mirrored=mirrored))) for row in rows]
            return Table(cells, spans) if sum(len(row) > 1 for row in cells) > 1 else None
        cells, unsure = self._rows(lines, labels, mirrored=mirrored)
        table = without_empty_columns(cells, spans, self.xs[:-1], unsure)
        has_header = len(table.edges) > 1 and all(table.rows[0])
        return table if has_header or sum(sum(map(bool, row)) > 1 for row in cells) > 1 else None

    def _rows(
        self, lines: dict[int, list[Line]], labels: dict[int, Line], *, mirrored: bool
    ) -> tuple[list[list[str]], list[int]]:
        """The cells of each row, with a header of several bands as one row, and the indices of the unsure rows."""
        rows: list[list[str]] = []
        unsure, head, total = [], self._header_bands(lines), sum(map(len, lines.values()))
        for band, own in lines.items():
            if band in head[:1]:
                header = [line for each in head for line in lines[each]]
                header.append(list(dict.fromkeys(label for each in head for label in labels.get(each, ()))))
                rows.append(cells_of(header, len(self.xs) - 1, mirrored=mirrored, is_header=True))
            elif band not in head and (own or labels.get(band) != labels.get(band - 1)):
                for group in grouped(own) if _has_several_rows(own, total) else [own]:
                    unsure += [len(rows)] if any(self._overflows(each.span) for line in group for each in line) else []
                    rows.append(cells_of([*group, labels.get(band, [])], len(self.xs) - 1, mirrored=mirrored))
        return rows, unsure

    def _overflows(self, span: Span) -> bool:
        """Whether a span runs through a rule, so that it may have taken in the next cell's text."""
        return self.vertical.cross(span.left + 0.7 * span.size, span.right - 0.7 * span.size, span.y)

    def _placed(self, row: list[Span], band: list[Span]) -> Line:
        """Each span with the columns of its cell."""
        line = []
        for span in row:
            first = last = own = bisect_right(self.xs, span.x) - 1
            while first and not self._has_wall(first, span.y):
                first -= 1
            while last + 2 < len(self.xs) and not self._has_wall(last + 1, span.y):
                last += 1
            is_wide = first < last and self._is_merged(span, band, first, last)
            line.append(Placed(span, first, last) if is_wide else Placed(span, own, own))
        return line

    def _is_merged(self, span: Span, band: list[Span], first: int, last: int) -> bool:
        """Whether columns without rules between them are the span's one cell, and do not only lack their borders."""
        left, right = self.xs[first], self.xs[last + 1]
        near = [each for each in band[:_MOST_COMPARED] if left < each.x < right and each is not span]
        beside = [each for each in near if abs(each.base - span.base) < 0.5 * span.size]
        has_prose = any(len(each.text) > _SHORTEST_PROSE and self._crosses(each) for each in (span, *near))
        if (self._crosses(span) and not beside) or (has_prose and not any(map(is_value, (span, *beside)))):
            return True
        is_centred = abs(span.x - (left + right) / 2) < span.size
        is_usually_ruled = _share_of_long(self.vertical, [self.xs[first + 1]], self.ys, 0.5) > 0
        return is_usually_ruled and not beside and (is_centred or span.x < self.xs[first + 1])

    def _crosses(self, span: Span) -> bool:
        return bisect_right(self.xs, span.left + 1) != bisect_right(self.xs, span.right - 1)

    def _has_wall(self, edge: int, y: float) -> bool:
        return self.vertical.cross(self.xs[edge] - 0.1, self.xs[edge] + _NARROWEST_CELL, y)

    def _has_floor(self, band: int, column: int) -> bool:
        y = self.ys[band + 1]
        return self.horizontal.cross(y - 0.1, y + _NARROWEST_CELL, (self.xs[column] + self.xs[column + 1]) / 2)

    def _tall_cells(self, bands: dict[int, list[Span]]) -> dict[int, Line]:
        """Take out of the bands each label that covers several. Returns the labels of each band."""
        labels: dict[int, Line] = defaultdict(list)
        for column, (left, right) in enumerate(pairwise(self.xs)):
            floors = [band + 1 for band in range(len(self.ys) - 2) if self._has_floor(band, column)]
            for top, stop in pairwise([0, *floors, len(self.ys) - 1]):
                covered = [band for band in range(top, stop) if band in bands] if stop - top > 1 else []
                covered = [band for band in covered if self._is_walled(column, sum(self.ys[band : band + 2]) / 2)]
                own = [span for band in covered for span in bands[band] if left < span.x < right]
                for band in covered if len(covered) > 1 and _is_one_label(own) else ():
                    bands[band] = [span for span in bands[band] if span not in own]
                    labels[band] += [Placed(span, column, column) for span in own]
        return labels

    def _is_walled(self, column: int, y: float) -> bool:
        return all(edge in (0, len(self.xs) - 1) or self._has_wall(edge, y) for edge in (column, column + 1))

    def _header_bands(self, lines: dict[int, list[Line]]) -> list[int]:
        """The bands of a header of several levels, in which headings span columns that have their own below."""
        head: list[int] = []
        for band, own in list(lines.items())[:5]:
            placed = [each for line in own for each in line]
            if any(is_value(each.span) for each in placed) and not all(len(each.span.text) < 3 for each in placed):
                break
            if not head and all(each.first == 0 for each in placed):  # the table's title
                continue
            head.append(band)
            if all(each.first == each.last for each in placed):
                return head if len(head) > 1 and band != max(lines) else []
        return []


def _share_of_long(rules: Rules, edges: list[float], across: list[float], part: float) -> float:
    """The share of a grid's edges along which rules run for this part of its extent. In a diagram they are few."""
    lengths = (sum(rule.end - rule.start for rule in rules.between(at, at + _NARROWEST_CELL)) for at in edges)
    return sum(length > part * (across[-1] - across[0]) for length in lengths) / len(edges)


def _is_one_label(spans: list[Span]) -> bool:
    """Whether the spans are one short text, and not an entry for each band."""
    orders, bases = sorted(span.order for span in spans), sorted(span.base for span in spans)
    if not spans or sum(len(span.text) for span in spans) > _LONGEST_LABEL or sum(map(is_value, spans)) > 1:
        return False
    return orders[-1] - orders[0] < len(spans) and all(b - a < 1.5 * spans[0].size for a, b in pairwise(bases))


def _has_unruled_columns(lines: list[Line]) -> bool:
    """Whether figures often stand side by side within one cell."""
    crowded = sum(
        any(one.first == other.first and is_value(other.span) and one.span.text[1:] for one, other in pairwise(line))
        for line in lines
    )
    return crowded > max(2, len(lines) / 4)


def _has_several_rows(lines: list[Line], total: int) -> bool:
    """Whether a band holds several rows: it has figures below each other, or most of the table, drawn line by line."""
    if len(lines) < 2:
        return False
    values = Counter(each.first for line in lines for each in line if is_value(each.span))
    entries = Counter(each.first for line in lines for each in line)
    most = max(values.values(), default=0)
    if most > 1 and entries[min(entries)] >= most and len(entries) > 1:
        return True
    return len(lines) > max(2, total / 2) and sum(drawn_together(lines)) < len(lines) - 2
