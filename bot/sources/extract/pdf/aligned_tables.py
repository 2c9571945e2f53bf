"""Tables without a grid of rules, whose columns show only by their alignment."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from bot.sources.extract.pdf import alignment
from bot.sources.extract.pdf.alignment import Column, aligned_share, is_monospaced, placed, touched
from bot.sources.extract.pdf.cells import (
    LEADER,
    Line,
    Placed,
    Table,
    cells_of,
    drawn_together,
    grouped,
    is_value,
    text_of,
    without_empty_columns,
)
from bot.sources.extract.pdf.page import Page
from bot.sources.extract.pdf.spans import FIGURE, MARKER, Row, Span, is_finished, line_of

_PREFIX, _SUFFIX = re.compile(r"[(]?[A-Z]{0,2}[$€£¥₪₹]|[(<>≤≥±~]"), re.compile(r"[%)*†‡]+|[⁰-⁹¹²³]+")
_MATHEMATICS = re.compile(r"[=∑∫∏√{}]|<-")
_CONTENTS_LINE = re.compile(r"(?:[.·…] ?){4}\s*(?:\d{1,4}|[ivx]+)$")
_CODE = re.compile(r"^(?:#+|//|/\*)(?: |$)|\d,$")  # a comment, or figures in a list
_CLAUSE_END = re.compile(r"(?:[^\W\d]{4}| etc)[.,;]$")
_WIDEST_ROW_GAP = 3.2  # ems
_MOST_LONE_LINES, _MOST_HEADER_LINES = 8, 6


def with_tables(rows: list[Row], page: Page) -> Iterator[list[Row] | Table]:
    """The rows in order, divided into tables and the text between them."""
    done = stop = 0
    cells = [_glued(row, page) if len(row) > 1 else row for row in rows]
    for start in [index for index, row in enumerate(cells) if len(row) > 1]:
        if start < stop:
            continue
        stop = _end_of_table(cells, start)
        if (
            stop > start + 1
            and not _is_other_text(cells[start:stop])
            and (found := _table(cells, start, stop, done, page))
        ):
            table, first, stop = found
            yield from filter(None, (rows[done:first], table))
            done = stop
    if done < len(rows):
        yield rows[done:]


def _glued(row: Row, page: Page) -> Row:
    """The row with each bullet, currency sign and dotted leader joined to what it belongs to."""
    row = list(_with_signs_apart(row))
    groups = [[row[0]]]
    for index, (one, other) in enumerate(pairwise(row)):
        gap = (other.left - one.right) / other.size
        is_item = (
            gap < 3
            and MARKER.fullmatch(one.text)
            and (not index or one.is_field or len(one.text) > 1)
            and not is_value(other)
        )
        is_sign = (_PREFIX.fullmatch(one.text) and len(groups[-1]) == 1) or (
            gap < 1.5 and _SUFFIX.fullmatch(other.text)
        )
        is_near = gap < (1.2 if _CLAUSE_END.search(one.text[-6:]) and not is_value(other) else 0.4) and not (
            one.is_field or page.vertical.cross(one.right - 1, other.left + 1, one.y)
        )
        if is_item or is_sign or is_near or (not other.text.strip(". ") and (gap < 1.5 or other.text[1:])):
            groups[-1].append(other)
        else:
            groups.append([other])
    return [_as_cell(group, page) for group in groups]


def _with_signs_apart(row: Row) -> Iterator[Span]:
    """In accounts a currency sign stands at the left of its column, which may be close to the figure before."""
    for span, after in zip(row, [*row[1:], None], strict=True):
        figure, _, sign = span.text.rpartition(" ")
        if after and FIGURE.fullmatch(figure) and _PREFIX.fullmatch(sign) and any(sign in s.text[:2] for s in row):
            yield replace(span, text=figure, right=span.right - 0.9 * span.size)
            yield replace(span, text=sign, left=span.right - 0.5 * span.size, comments=())
        else:
            yield span


def _as_cell(spans: list[Span], page: Page) -> Span:
    cell = line_of(spans, mirrored=page.is_mirrored)
    if len(spans) > 1 and _PREFIX.fullmatch(spans[0].text):  # The sign may stand far from its figure.
        return replace(cell, text=cell.text.replace(" ", "", 1), left=spans[1].left)
    return cell


def _end_of_table(rows: list[Row], start: int) -> int:
    """The end of the rows that may be one table. A lone span among them is a section's label, or a cell's line."""
    last, margin = start, rows[start][0].right
    for index in range(start + 1, len(rows)):
        row, above, gap = rows[index], rows[last], (rows[index][0].base - rows[index - 1][0].base) / rows[index][0].size
        if (
            gap > _WIDEST_ROW_GAP
            or index - last > _MOST_LONE_LINES
            or (len(row) == 1 and _is_outside(row[0], above, margin))
        ):
            break
        if len(row) > 1:
            usual = (rows[start + 1][0].base - rows[start][0].base) / row[0].size
            is_apart = last - start > 1 and (index > last + 1 or gap > max(1.7, 1.3 * usual))
            if is_apart and _starts_another(row, above):
                break
            last, margin = index, min(margin, row[0].right)
    return last + 1


def _is_outside(line: Span, above: Row, margin: float) -> bool:
    """Whether a lone line below a row is a heading or prose, which begins in the first column, before `margin`."""
    is_sentence = (
        line.text[0].isupper() and line.text.endswith(".") and " " in line.text and not LEADER.search(line.text)
    )
    runs_across = sum(map(line.overlaps, above)) > 1
    return line.left < margin and (runs_across or is_sentence or line.size > 1.2 * above[0].size)


def _starts_another(row: Row, above: Row) -> bool:
    """Whether a row after a gap does not fit the columns above it, or is a new header below their figures."""
    is_header = sum(map(is_value, above[1:])) * 2 > len(above) and all(
        any(map(str.isalnum, span.text)) and not is_value(span) for span in row
    )
    return is_header or any(sum(map(span.overlaps, above)) > 1 for span in row)


def _table(rows: list[Row], start: int, stop: int, limit: int, page: Page) -> tuple[Table, int, int] | None:
    """The table in these rows, and its range, which may take in header lines from `limit` on."""
    first = _body_start(rows, start, stop)
    if len(columns := alignment.columns_of(rows[first:stop])) < 2:
        return None
    while start > limit and first - start < _MOST_HEADER_LINES and _is_heading(rows[start - 1], rows[start], columns):
        start -= 1
    while stop < len(rows) and _is_last_cell_line(rows[stop], rows[stop - 1], columns):
        stop += 1
    for index in range(start, first):  # What runs on from the first column is a title, and no heading.
        start = index + 1 if rows[index][0].left < columns[0][0] + 1 and rows[index][0].right > columns[1][1] else start
    own, head = rows[start:stop], first - start
    spans, mirrored = [span for row in own for span in row], page.is_mirrored
    if is_monospaced(spans):
        own = alignment.split_monospaced(own[:head], own[head:])
        columns = alignment.columns_of(own[head:])
    if len(columns) < 2:
        return None
    columns = alignment.with_empty_columns(columns, own[head - 1]) if head else columns
    lines = [placed(columns, row) for row in own[head:]]
    header = alignment.headings(own[:head], columns, page)
    is_sure = header is not None and _is_sure(lines)
    if not _is_tabular(lines, has_header=head > 0, is_sure=is_sure, is_ruled=_is_ruled(own, columns, page)):
        return None
    if not is_sure:
        cells = [[text_of([span], mirrored=mirrored) for span in row] for row in own]
        return Table(cells, spans, unsure=range(len(cells))), start, stop
    return _table_of(header or [], lines, columns, spans, mirrored=mirrored), start, stop


def _table_of(
    header: list[Line], lines: list[Line], columns: list[Column], spans: list[Span], *, mirrored: bool
) -> Table:
    cells, unsure = [cells_of(header, len(columns), mirrored=mirrored, is_header=True)] if header else [], []
    worded = {each.first for line in lines[1:] for each in line if each.first == each.last and not is_value(each.span)}
    for group in grouped(lines):
        if any(_may_be_two_cells(each, worded) for line in group if len(line) > 1 for each in line):
            unsure.append(len(cells))
        narrow = [[each._replace(last=each.first) for each in line] for line in group]
        cells.append(cells_of(narrow, len(columns), mirrored=mirrored))
    return without_empty_columns(cells, spans, [left for left, _ in columns], unsure)


def _may_be_two_cells(entry: Placed, worded: set[int]) -> bool:
    """Whether a span lies in several columns, and is not just a long label that reaches over columns of figures."""
    return entry.first < entry.last and (entry.first > 0 or entry.last in worded or entry.span.text[-1].isdigit())


def _is_other_text(rows: list[Row]) -> bool:
    """Whether rows with gaps are code, an equation, a list of contents or loosely set prose."""
    full = [row for row in rows if len(row) > 1]
    texts = [span.text for row in full for span in row]
    if sum(bool(_MATHEMATICS.search(text)) for text in texts) * 3 > max(len(full), len(texts) / 3):
        return True
    if sum(any(_CODE.search(span.text) for span in row) for row in full) * 2 > len(full):
        return True
    if sum(any(map(str.isalnum, text)) for text in texts) * 3 < len(texts):
        return True
    numbers = [row[-1].text for row in full if not is_value(row[-2]) and row[-1].text.isdecimal()]
    ends = (" ".join(span.text[-20:] for span in row[-2:]) for row in rows)
    if sum(bool(_CONTENTS_LINE.search(end)) for end in ends) * 4 > len(rows):
        return True
    is_rising = sorted(numbers, key=lambda number: (len(number), number)) == numbers
    is_numbered = sum(row[0].text[0].isdigit() and "." in row[0].text[:3] for row in full) * 2 > len(full)
    if len(numbers) * 2 > len(full) and max(map(len, full)) <= 4 and is_rising and is_numbered:
        return True
    gaps = [(other.left - one.right) / other.size for row in full for one, other in pairwise(row)]
    return median(gaps) < 1.3 and sum(bool(FIGURE.fullmatch(text)) for text in texts) * 4 < len(texts) and len(full) < 6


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


def _is_tabular(lines: list[Line], *, has_header: bool, is_sure: bool, is_ruled: bool) -> bool:
    """Whether lines in columns are a table, and not a list, a form, or paragraphs with something beside them."""
    full = [line for line in lines if len(line) > 1]
    later = [each.span.text for line in full for each in line[1:]]
    rows, is_wide = len(full) + has_header, sum(len(line) > 2 for line in full) * 2 >= len(full)
    if rows < 2 or not later:
        return False
    if sum(bool(FIGURE.fullmatch(text)) for text in later) * 2 >= len(later):
        is_aligned = aligned_share(full) > 0.5 or (has_header and len(full) < 4)
        return rows + is_wide > 2 and (is_aligned or len(later) >= max(2 * len(full), 8))
    if rows < 3 or aligned_share(lines) < 0.8 or len(set(later)) == 1:
        return False
    if _are_blocks(lines):
        return False
    is_short = median(map(len, later)) <= 25 and sum(map(is_finished, later)) * 2 < len(later)
    if is_monospaced([each.span for line in full for each in line]):
        return is_wide and is_sure and is_short
    if not is_sure:
        return is_wide and len(full) * 2 > len(lines) and rows > 3
    is_numbered = all(FIGURE.fullmatch(line[0].span.text) for line in full)
    is_form = sum(line[0].span.text.endswith(":") for line in full) * 2 > len(full)
    entries = Counter(each.first for line in lines for each in line)
    return (
        is_wide
        or is_ruled
        or sum(count > 2 for count in entries.values()) > 2
        or (is_short and not is_numbered and not is_form)
    )


def _are_blocks(lines: list[Line]) -> bool:
    """Whether words stand in separate blocks, as addresses or a flow chart's do, and were not drawn row by row."""
    spans = [each.span for line in lines for each in line]
    orders = [span.order for span in spans]
    if drawn_together(lines).count(False) > 1 and max(orders) - min(orders) < 3 * len(spans):
        return False
    is_full = sum(len(line) > 1 for line in lines) > 0.8 * len(lines)
    return not (is_full and len(lines) > 4 and 1 < median(len(span.text) for span in spans) <= 20)


def _is_ruled(rows: list[Row], columns: list[Column], page: Page) -> bool:
    """Whether rules run across all the columns, between several of the rows."""
    rules = page.horizontal.between(rows[0][0].base, rows[-1][0].base)
    return sum(rule.start < columns[0][1] and rule.end > columns[-1][0] for rule in rules) > 1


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
    return is_near and is_within and not is_caption and not is_finished(row[-1].text) and not is_value(row[-1])


def _is_last_cell_line(row: Row, above: Row, columns: list[Column]) -> bool:
    """Whether a lone line below a table carries on a cell of its last row."""
    span, (first, last) = row[0], touched(columns, row[0])
    if len(row) > 1 or first != last or span.base - above[0].base > 1.45 * span.size:
        return False
    return first > 0 or span.order < above[-1].order
