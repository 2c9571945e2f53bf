"""A page's lines and tables in reading order."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from bot.sources.extract.pdf.aligned_tables import with_tables
from bot.sources.extract.pdf.cells import Table
from bot.sources.extract.pdf.columns import regions_of
from bot.sources.extract.pdf.page import Page
from bot.sources.extract.pdf.ruled_tables import ruled_tables
from bot.sources.extract.pdf.spans import MARKER, ORDER, Row, Span, is_finished, line_of, rows_of
from bot.sources.extract.pdf.wrapped_tables import wrapped_tables

Item = Span | Table  # a line or a table
_Flow = list[Span]  # lines that were drawn one after the other, each close to the one before


def items_of(rows: list[Row], page: Page, tables: list[Table]) -> list[Item]:
    """The rows' lines and unruled tables, and these ruled `tables`, whose spans are not among the rows."""
    if not tables and all(len(row) == 1 for row in rows) and _is_one_column(lines := [row[0] for row in rows]):
        return [*lines]
    if wrapped := list(wrapped_tables(rows, mirrored=page.is_mirrored)):
        rows, tables = _without(rows, wrapped), tables + wrapped
    stand_ins = {_stand_in(table): table for table in tables}
    if tables:
        rows = rows_of([*stand_ins, *(span for row in rows for span in row)])
    parts: list[_Flow | Table] = []
    for region in regions_of(rows):
        groups = groupby(region, lambda row: any(span in stand_ins for span in row)) if tables else [(False, region)]
        for has_table, group in groups:
            if has_table:
                for is_table, run in (each for row in group for each in groupby(row, stand_ins.__contains__)):
                    spans = list(run)
                    parts += (
                        map(stand_ins.__getitem__, spans) if is_table else [[line_of(spans, mirrored=page.is_mirrored)]]
                    )
            else:
                for part in with_tables(list(group), page):
                    parts += [part] if isinstance(part, Table) else _flows(part, mirrored=page.is_mirrored)
    return [item for part in _chained(parts) for item in ([part] if isinstance(part, Table) else part)]


def _is_one_column(lines: list[Span]) -> bool:
    return all(one.order < other.order and other.base - one.base > 0.9 * other.size for one, other in pairwise(lines))


def take_ruled_tables(page: Page) -> list[Table]:
    """The page's ruled tables. Their spans are taken out of its rows."""
    if tables := list(ruled_tables(page)):
        page.rows, page.has_tables = _without(page.rows, tables), True
    return tables


def _without(rows: list[Row], tables: list[Table]) -> list[Row]:
    taken = {span for table in tables for span in table.spans}
    return [rest for row in rows if (rest := [span for span in row if span not in taken])]


def _stand_in(table: Table) -> Span:
    """A span along the table's top, which keeps the table's place among the columns."""
    spans = table.spans
    left, right = min(span.left for span in spans), max(span.right for span in spans)
    return Span("", left, right, min(span.base for span in spans), spans[0].size, max(map(ORDER, spans)))


def _flows(rows: list[Row], *, mirrored: bool) -> list[_Flow]:
    """The rows' lines, top down. Text that stands beside other text is kept together, as it was drawn."""
    drawn = sorted(((span, index) for index, row in enumerate(rows) for span in row), key=lambda pair: pair[0].order)
    if len(drawn) > len(rows):
        stacks = [(one, other) for (one, _), (other, _) in pairwise(drawn) if _is_above(one, other)]
        uppers, lowers = {upper for upper, _ in stacks}, {lower for _, lower in stacks}
        heads = {one for (one, _), (other, _) in pairwise(drawn) if other in uppers and _is_head_of(one, other)}
        uppers |= {one for row in rows for one, other in pairwise(row) if one in heads and other in heads}
        parts = ((part, index) for index, row in enumerate(rows) for part in _parts(row, uppers, lowers))
        drawn = sorted(((line_of(part, mirrored=mirrored), n) for part, n in parts), key=lambda pair: pair[0].order)
    flows = [[drawn[0][0]]]
    for (one, above), (other, below) in pairwise(drawn):
        if below == above + 1 or _follows(one, other, rows[above + 1 : below]):
            flows[-1].append(other)
        else:
            flows.append([other])
    places = dict(drawn) if len(flows) > 1 else {}
    return sorted(flows, key=lambda flow: (places.get(flow[0]), flow[0].left))


def _is_above(one: Span, other: Span) -> bool:
    return 0.7 * other.size < other.base - one.base < 1.8 * other.size and other.left < one.right


def _is_head_of(one: Span, other: Span) -> bool:
    """Whether a line stands over a block of text, though apart from it, as a party's name does over its signature."""
    return 0 < other.base - one.base < 6 * other.size and abs(other.left - one.left) < other.size


def _parts(row: Row, uppers: set[Span], lowers: set[Span]) -> Iterator[Row]:
    """A row, cut where text goes on below (after one of the `uppers`) or comes from above, and not from beside."""
    start = 0
    for index, (one, other) in enumerate(pairwise(row), 1):
        gap = (other.left - one.right) / one.size
        is_label = one.text.endswith(":") or one.is_field or other.is_field or (gap < 3 and MARKER.fullmatch(one.text))
        if (one in uppers or other in lowers) and abs(other.order - one.order) > 1 and gap > 0.5 and not is_label:
            yield row[start:index]
            start = index
    yield row[start:]


def _follows(one: Span, other: Span, between: list[Row]) -> bool:
    """Whether a line that was drawn after another is also read after it."""
    drop = other.base - one.base
    if abs(drop) < 0.5 * one.size:
        return other.left > one.left
    if drop < 0:  # up and to the right, as after a fraction
        return other.x > one.right and (drop > -2 * one.size or other.left - one.right < 3 * one.size)
    passed = (span for row in between for span in row if drop > 2 * one.size or one.overlaps(span))
    return drop < 4 * other.size and not any(map(other.overlaps, passed))


def _chained(parts: list[_Flow | Table]) -> Iterator[_Flow | Table]:
    """The parts in order, but each followed by any that carries on its sentence, as around a picture."""
    flows = sorted((part for part in parts if isinstance(part, list)), key=lambda flow: flow[0].order)
    following = {id(one): other for one, other in pairwise(flows) if _carries_on(one[-1], other[0])}
    done: set[int] = set()
    for first in parts:
        part: _Flow | Table | None = first
        while part and id(part) not in done:
            yield part
            done.add(id(part))
            part = following.get(id(part))


def _carries_on(one: Span, other: Span) -> bool:
    if abs(one.size - other.size) > 0.5 or not 0 < other.order - one.order <= 3 or len(one.text) < 20:
        return False
    is_in_line = _is_above(one, other) and abs(one.left - other.left) < 2 * one.size
    is_next_column = other.base < one.base and other.left > one.right and other.order == one.order + 1
    return is_in_line or ((is_next_column or other.text[:1].islower()) and not is_finished(one.text))
