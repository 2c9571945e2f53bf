"""The columns of a table that has no grid of rules, and the columns that each span and heading belongs to."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from bot.sources.extract.pdf.cells import Line, Placed
from bot.sources.extract.pdf.page import Page
from bot.sources.extract.pdf.spans import FIGURE, Row, Span

Column = tuple[float, float]  # left and right


def columns_of(rows: list[Row]) -> list[Column]:
    """The stretches that the rows' spans fill, leaving out each span that bridges two of a fuller row's."""
    columns: list[Column] = []
    for row in sorted((row for row in rows if len(row) > 1), key=len, reverse=True):
        places = [touched(columns, span) for span in row]
        for index, (span, (first, last)) in reversed(list(enumerate(zip(row, places, strict=True)))):
            if first > last:
                columns.insert(first, (span.left, span.right))
            elif first == last and places[max(index - 1, 0) : index + 2].count((first, last)) == 1:
                columns[first] = min(columns[first][0], span.left), max(columns[first][1], span.right)
    return columns


def touched(columns: list[Column], span: Span) -> tuple[int, int]:
    """The first and last columns that a span overlaps. If it lies between two, the first is the greater."""
    first = bisect_right(columns, span.left + 0.5, key=lambda column: column[1])
    return first, bisect_left(columns, span.right - 0.5, key=lambda column: column[0]) - 1


def with_empty_columns(columns: list[Column], header: Row) -> list[Column]:
    """Add a column for each heading that has nothing below it, unless it only stands beside its own column."""
    if _one_for_each(columns, header):
        return columns
    places = [touched(columns, span) for span in header]
    headed = {n for first, last in places for n in range(first, last + 1)} | {-1, len(columns)}
    empty = [
        (span.left, span.right)
        for span, (first, last) in zip(header, places, strict=True)
        if first > last and first in headed and (last in headed or not last)
    ]
    return sorted(columns + empty)


def _one_for_each(columns: list[Column], header: Row) -> Line:
    """The headings in order, if there is one near each column, or each but the first. They need not be in line."""
    line = [Placed(span, n, n) for n, span in enumerate(header, len(columns) - len(header))]
    is_near = all(min(near) <= n <= max(near) for span, n, _ in line for near in [touched(columns, span)])
    return line if is_near and line[0].first in (0, 1) and len(line) > 1 else []


def placed(columns: list[Column], row: Row) -> Line:
    line = []
    for span in row:
        first, last = touched(columns, span)
        if first > last:
            near = [n for n in (last, first) if 0 <= n < len(columns)]
            first = last = min(near, key=lambda n: max(columns[n][0] - span.right, span.left - columns[n][1]))
        line.append(Placed(span, first, last))
    return line


def aligned_share(lines: list[Line]) -> float:
    """The share of the later spans whose left, middle or right is in line with another's in the same column."""
    aligned: set[Span] = set()
    later = [each for line in lines for each in line if each.first]
    for edge in ("left", "x", "right"):
        places = sorted(((each.first, getattr(each.span, edge), each.span) for each in later), key=lambda p: p[:2])
        for one, other in pairwise(places):
            if one[0] == other[0] and other[1] - one[1] < 0.1 * one[2].size:
                aligned.update((one[2], other[2]))
    return len(aligned) / max(len(later), 1)


def is_monospaced(spans: list[Span]) -> bool:
    """Whether the spans' characters all have one width. Digits do in any font, so they alone do not show it."""
    widths = sorted((span.right - span.left) / len(span.text) for span in spans if not span.text.isdigit())
    return len(widths) > 2 and widths[len(widths) * 4 // 5] < 1.015 * widths[len(widths) // 5] > 0.5 * spans[0].size


def split_monospaced(header: list[Row], body: list[Row]) -> list[Row]:
    """The rows of monospaced text, cut also at the single spaces that part its columns."""
    words = sorted((word.left, word.right) for row in body if len(row) > 1 for span in row for word in _words(span))
    filled: list[Column] = []
    for left, right in words:
        if filled and left < filled[-1][1] + 1:
            filled[-1] = filled[-1][0], max(filled[-1][1], right)
        else:
            filled.append((left, right))
    starts = {touched(filled, span)[0] for row in body for span in row}
    starts |= {touched(filled, w)[0] for row in body for span in row for w in _words(span) if FIGURE.fullmatch(w.text)}
    firsts = sorted(starts)

    def column_of(word: Span) -> int:
        return bisect_right(firsts, max(touched(filled, word)))

    return [
        [part for span in row for part in _cut(span, column_of)] if len(row) > 1 or index < len(header) else row
        for index, row in enumerate(header + body)
    ]


def _words(span: Span) -> Iterator[Span]:
    width = (span.right - span.left) / max(len(span.text), 1)
    for word in re.finditer(r"\S+", span.text):
        left, right = span.left + word.start() * width, span.left + word.end() * width
        yield Span(word[0], left, right, span.base, span.size, span.order)


def _cut(span: Span, column_of: Callable[[Span], int]) -> Iterator[Span]:
    for index, (_, group) in enumerate(groupby(_words(span), column_of)):
        words = list(group)
        words[0].text, words[0].right = " ".join(word.text for word in words), words[-1].right
        words[0].comments = () if index else span.comments
        yield words[0]


def headings(rows: list[Row], columns: list[Column], page: Page) -> list[Line] | None:
    """The header's lines, with each span under the columns that it heads. None if that is in doubt."""
    lines = [_one_for_each(columns, row) or placed(columns, row) for row in rows]
    for line in lines:  # A long heading may reach over the column before its own.
        for index, (one, other) in enumerate(pairwise(line), 1):
            line[index] = other._replace(first=other.last) if one.last == other.first == other.last - 1 else other
    if any(one.last >= other.first for line in lines for one, other in pairwise(line)):
        return None
    own = {each.first for line in lines for each in line if each.first == each.last}
    wide = (each for line in lines for each in line if each.first < each.last and " " in each.span.text)
    if any(not own.issuperset(range(max(each.first, 1), each.last + 1)) for each in wide):
        return None  # perhaps two headings with little room between them
    for line in lines[:-1]:
        groups = _repeated_groups(lines[-1], [each for each in line if each.first])
        for index, (span, first, last) in enumerate(line):
            low = line[index - 1].last + 1 if index else min(first, 1)
            high = line[index + 1].first - 1 if index + 1 < len(line) else len(columns) - 1
            between = sorted(touched(columns, span))
            choices = [*groups, *_ruled_off(span, columns, page), (between[0], between[1])]
            fitting = (choice for choice in choices if low <= choice[0] <= first and last <= choice[1] <= high)
            line[index] = Placed(span, *next(fitting, (first, last)))
    return lines


def _repeated_groups(lowest: Line, upper: Line) -> list[tuple[int, int]]:
    """The groups of columns whose lowest headings repeat, once for each upper heading: Men and Women, say."""
    for start in range(min(3, len(lowest)) if len(upper) > 1 else 0):
        names, size = [each.span.text for each in lowest[start:]], (len(lowest) - start) // len(upper)
        if size > 1 and names[: size * len(upper)] == names[:size] * len(upper):
            return [(lowest[n].first, lowest[n + size - 1].last) for n in range(start, len(lowest) - size + 1, size)]
    return []


def _ruled_off(heading: Span, columns: list[Column], page: Page) -> Iterator[tuple[int, int]]:
    """The columns over which a rule runs below the heading, and those between the vertical rules beside it."""
    under = page.horizontal.between(heading.base, heading.base + 0.9 * heading.size)
    walls = [rule.at for rule in page.vertical if rule.start < heading.y < rule.end]
    boxes = (box for box in pairwise([*walls, columns[-1][1]]) if abs(sum(box) / 2 - heading.x) < heading.size)
    stretches = [*((rule.start, rule.end) for rule in under), *boxes]
    for start, end in (stretch for stretch in stretches if stretch[0] < heading.x < stretch[1]):
        if covered := [n for n, (left, right) in enumerate(columns) if start < (left + right) / 2 < end]:
            yield covered[0], covered[-1]
