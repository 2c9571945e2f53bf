"""Tables without a grid of rules, whose columns show only by their alignment."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from bot.sources.extract.pdf.cells import (
    LEADER,
    Line,
    Placed,
    Table,
    cells_of,
    drawn_together,
    grouped,
    is_monospaced,
    is_value,
    text_of,
)
from bot.sources.extract.pdf.page import Page
from bot.sources.extract.pdf.spans import FIGURE, Row, Span, is_finished, line_of

Column = tuple[float, float]  # left and right

_MARKER = re.compile(r"[^\w\s]|o|\(?(?:\d{1,3}|[^\W\d_]|[ivxIVX]{1,5})[.)]|\[\w{1,8}\]")
_PREFIX, _SUFFIX = re.compile(r"[(]?[A-Z]{0,2}[$€£¥₪₹]|[(<>≤≥±~]"), re.compile(r"[%)*†‡]+|[⁰-⁹¹²³]+")
_MATHEMATICS = re.compile(r"[=∑∫∏√{}]|<-")
_WIDEST_ROW_GAP = 3.2  # ems
_MOST_LONE_LINES, _MOST_HEADER_LINES = 8, 6


def with_tables(rows: list[Row], page: Page) -> Iterator[list[Row] | Table]:
    """The rows in order, divided into tables and the text between them."""
    done = start = 0
    cells = [_glued(row, page) if len(row) > 1 else row for row in rows]
    while start < len(rows):
        if len(cells[start]) < 2:
            start += 1
            continue
        stop = _end_of_table(cells, start)
        if found := stop - start > 1 and _table(cells, start, stop, done, page):
            table, start, stop = found
            yield from filter(None, (rows[done:start], table))
            done = stop
        start = stop
    if done < len(rows):
        yield rows[done:]


def _glued(row: Row, page: Page) -> Row:
    """The row with each bullet, currency sign and dotted leader joined to what it belongs to."""
    groups = [[row[0]]]
    for index, (one, other) in enumerate(pairwise(row)):
        gap = (other.left - one.right) / other.size
        is_item = gap < 3 and _MARKER.fullmatch(one.text) and (not index or one.is_field) and not is_value(other)
        is_sign = (_PREFIX.fullmatch(one.text) and len(groups[-1]) == 1) or (
            gap < 1.5 and _SUFFIX.fullmatch(other.text)
        )
        is_near = gap < 0.4 and not (one.is_field or page.vertical.cross(one.right - 1, other.left + 1, one.y))
        if is_item or is_sign or is_near or not other.text.strip(". "):
            groups[-1].append(other)
        else:
            groups.append([other])
    return [_as_cell(group, page) for group in groups]


def _as_cell(spans: list[Span], page: Page) -> Span:
    cell = line_of(spans, mirrored=page.is_mirrored)
    if len(spans) > 1 and _PREFIX.fullmatch(spans[0].text):  # The sign may stand far from its figure.
        return replace(cell, text=cell.text.replace(" ", "", 1), left=spans[1].left)
    return cell


def _end_of_table(rows: list[Row], start: int) -> int:
    """The end of the rows that may be one table. A lone span belongs to it unless it runs across its columns."""
    last = start
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[last]
        if row[0].base - rows[index - 1][0].base > _WIDEST_ROW_GAP * row[0].size or index - last > _MOST_LONE_LINES:
            break
        if len(row) > 1:
            last = index
        elif row[0].left < above[0].right and sum(map(row[0].overlaps, above)) > 1:
            break
    return last + 1


def _columns(rows: list[Row]) -> list[Column]:
    """The stretches that the rows' spans fill, leaving out each span that bridges two of a fuller row's."""
    columns: list[Column] = []
    for row in sorted(rows, key=len, reverse=True):
        for span in row:
            first, last = _touched(columns, span)
            if first > last:
                columns.insert(first, (span.left, span.right))
            elif first == last and not any(
                other is not span and _touched(columns, other) == (first, last) for other in row
            ):
                columns[first] = min(columns[first][0], span.left), max(columns[first][1], span.right)
    return columns


def _touched(columns: list[Column], span: Span) -> tuple[int, int]:
    """The first and last columns that a span overlaps. If it lies between two, the first is the greater."""
    first = bisect_right(columns, span.left + 0.5, key=lambda column: column[1])
    return first, bisect_left(columns, span.right - 0.5, key=lambda column: column[0]) - 1


def _table(rows: list[Row], start: int, stop: int, limit: int, page: Page) -> tuple[Table, int, int] | None:
    """The table in these rows, and its range, which may take in header lines from `limit` on."""
    body = _body_start(rows, start, stop)
    columns = _columns([row for row in rows[body:stop] if len(row) > 1])
    columns = _with_empty_columns(columns, rows[start:body][-1:])
    if len(columns) < 2:
        return None
    lines = [_placed(columns, row) for row in rows[body:stop]]
    if not _is_tabular(lines, len(columns), has_header=body > start):
        return None
    while start > limit and body - start < _MOST_HEADER_LINES and _is_heading(rows[start - 1], rows[start], columns):
        start -= 1
    while stop < len(rows) and _is_last_cell_line(rows[stop], rows[stop - 1], columns):
        lines.append(_placed(columns, rows[stop]))
        stop += 1
    header = [_headings(row, columns, page) for row in rows[start:body]]
    spans, mirrored = [span for row in rows[start:stop] for span in row], page.is_mirrored
    if not (all(header) and _is_sure(lines)):
        cells = [[text_of([span], mirrored=mirrored) for span in row] for row in rows[start:stop]]
        return Table(cells, spans, is_sure=False), start, stop
    cells = [cells_of(header, len(columns), mirrored=mirrored, is_header=True)] if header else []
    cells += [cells_of(group, len(columns), mirrored=mirrored) for group in grouped(lines)]
    return Table(cells, spans, edges=[left for left, _ in columns]), start, stop


def _body_start(rows: list[Row], start: int, stop: int) -> int:
    """The first row below the header of a table of figures. In any other table, its first row."""
    for index in range(start, min(start + _MOST_HEADER_LINES + 1, stop)):
        if any(map(is_value, rows[index][1:])):
            first = index
            while index > start and len(rows[index - 1]) == 1 and rows[index - 1][0].left < rows[first][0].right:
                index -= 1  # a section's label
            labelled = sum(len(row) > 1 and row[0].left < rows[first][0].right for row in rows[start:index])
            has_figures = sum(any(map(is_value, row[1:])) for row in rows[first:stop]) * 2 > stop - first
            return index if labelled <= 1 + (has_figures and _is_close(rows[start:index])) else start
    return start


def _is_close(rows: list[Row]) -> bool:
    return all(below[0].base - above[0].base < 1.3 * below[0].size for above, below in pairwise(rows))


def _with_empty_columns(columns: list[Column], header: list[Row]) -> list[Column]:
    """Add a column for each heading that has nothing below it, unless it only stands beside its own column."""
    for row in header:
        headed = {n for span in row for n in range(_touched(columns, span)[0], _touched(columns, span)[1] + 1)}
        lone = [(span, first) for span in row for first, last in [_touched(columns, span)] if first > last]
        for span, after in reversed(lone):
            if all(n in headed or not 0 < n < len(columns) for n in (after - 1, after)) and (after or 0 in headed):
                columns = [*columns[:after], (span.left, span.right), *columns[after:]]
                headed = {n + (n >= after) for n in headed} | {after}
    return columns


def _placed(columns: list[Column], row: Row) -> Line:
    line = []
    for span in row:
        first, last = _touched(columns, span)
        if first > last:
            near = [n for n in (last, first) if 0 <= n < len(columns)]
            first = last = min(near, key=lambda n: max(columns[n][0] - span.right, span.left - columns[n][1]))
        line.append(Placed(span, first, last))
    return line


def _is_tabular(lines: list[Line], width: int, *, has_header: bool) -> bool:
    """Whether these lines are a table, and not loosely set prose, a list, contents, code or an equation."""
    full = [line for line in lines if len(line) > 1]
    spans = [each.span for line in full for each in line]
    later = [each.span for line in full for each in line[1:]]
    if len(full) + has_header < 2 or not later or sum(bool(_MATHEMATICS.search(s.text)) for s in spans) * 3 > len(full):
        return False
    if sum(bool(LEADER.search(line[-2].span.text)) and len(line) <= 3 for line in full) * 2 > len(full) and width <= 3:
        return False
    has_figures = sum(bool(FIGURE.fullmatch(span.text)) for span in later) * 2 >= len(later)
    if has_figures:
        is_aligned = _aligned_share(full) > 0.5 or (has_header and len(full) < 4)
        return len(full) + has_header > 2 - (width > 2) and (is_aligned or len(later) >= max(2 * len(full), 8))
    if len(full) + has_header < 3 or is_monospaced(spans) or _aligned_share(full) < 0.8:
        return False
    if sum(drawn_together(lines)) == len(lines) - 1 and (len(lines) < 5 or median(map(len, _texts(later))) < 2):
        return False  # blocks side by side, such as authors' addresses, or vertical writing
    is_short = median(len(span.text) for span in later) <= 25 and sum(map(is_finished, _texts(later))) * 2 < len(later)
    is_numbered = all(FIGURE.fullmatch(line[0].span.text) for line in full)
    is_form = sum(line[0].span.text.endswith(":") for line in full) * 2 > len(full)
    return sum(len(line) > 2 for line in full) * 2 >= len(full) or (is_short and not is_numbered and not is_form)


def _texts(spans: list[Span]) -> list[str]:
    return [span.text for span in spans]


def _aligned_share(lines: list[Line]) -> float:
    """The share of the later spans whose left, middle or right is in line with another's in the same column."""
    aligned: set[Span] = set()
    later = [each for line in lines for each in line[1:]]
    for edge in ("left", "x", "right"):
        places = sorted(((each.first, getattr(each.span, edge), each.span) for each in later), key=lambda p: p[:2])
        for one, other in pairwise(places):
            if one[0] == other[0] and other[1] - one[1] < 0.1 * one[2].size:
                aligned.update((one[2], other[2]))
    return len(aligned) / len(later)


def _is_sure(lines: list[Line]) -> bool:
    """Whether each figure has one column to itself, and hardly any other text strays from its own."""
    strays = 0
    for line in (line for line in lines if len(line) > 1):
        astray = [each for each in line if each.first != each.last]
        astray += [each for pair in pairwise(line) if pair[0].first == pair[1].first > 0 for each in pair]
        if any(is_value(each.span) for each in astray):
            return False
        strays += bool(astray)
    return strays * 5 <= len(lines)


def _is_heading(row: Row, below: Row, columns: list[Column]) -> bool:
    """Whether a line just above a table is part of its header: it stays clear of the first column."""
    is_near = below[0].base - row[0].base < 2 * row[0].size
    is_within = columns[0][1] < row[0].left and row[-1].right < columns[-1][1] + 2 * row[0].size
    is_caption = abs(row[0].x - (columns[0][0] + columns[-1][1]) / 2) < row[0].size
    return is_near and is_within and not is_caption and not is_finished(row[-1].text) and not is_value(below[-1])


def _is_last_cell_line(row: Row, above: Row, columns: list[Column]) -> bool:
    """Whether a lone line below a table carries on a cell of its last row."""
    span, (first, last) = row[0], _touched(columns, row[0])
    if len(row) > 1 or first != last or span.base - above[0].base > 1.45 * span.size:
        return False
    return first > 0 or span.order < above[-1].order


def _headings(row: Row, columns: list[Column], page: Page) -> Line:
    """A header line's spans, each with the columns that it heads. Empty if that is in doubt."""
    line = _placed(columns, row)
    if any(one.last >= other.first for one, other in pairwise(line)):
        return []
    for index, (span, first, last) in enumerate(line):
        low = line[index - 1].last + 1 if index else min(first, 1)
        high = line[index + 1].first - 1 if index + 1 < len(line) else len(columns) - 1
        under = page.horizontal.between(span.base, span.base + 0.9 * span.size)
        for rule in (rule for rule in under if rule.start < span.x < rule.end):
            covered = [n for n, (left, right) in enumerate(columns) if rule.start < (left + right) / 2 < rule.end]
            if covered and low <= covered[0] <= first and last <= covered[-1] <= high:
                line[index] = Placed(span, covered[0], covered[-1])
                break
        else:
            line[index] = _centred(line[index], columns, low, high) if len(line) * 2 < len(columns) else line[index]
    return line


def _centred(heading: Placed, columns: list[Column], low: int, high: int) -> Placed:
    """A heading with the columns on either side of it, if it stands between two and over their middle."""
    span, first, last = heading
    if _touched(columns, span)[0] > _touched(columns, span)[1]:
        last, first = (min(max(n, low), high) for n in _touched(columns, span))
        first, last = min(first, last), max(first, last)
    return Placed(span, first, last)
