"""Tables of wrapped text without a grid of rules, which show by being drawn cell by cell."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise, permutations

from bot.sources.extract.pdf.alignment import columns_of, is_monospaced, placed
from bot.sources.extract.pdf.cells import Table, is_value, text_of
from bot.sources.extract.pdf.spans import MARKER, ORDER, Row, Span, is_finished

_Cell = list[Span]  # its lines
_LINE_SPACING, _PARAGRAPH_SPACING, _WIDEST_ROW_GAP = 1.65, 2.6, 4  # ems between baselines, at most
_LONGEST_CELL, _LONGEST_IN_TWO_ROWS = 15, 6  # lines. Longer text beside other text is a page's column or a chart's.
_WORDS = re.compile(r"[^\W\d]{2}\W? \W?[^\W\d]{2}")


def wrapped_tables(rows: list[Row], *, mirrored: bool) -> Iterator[Table]:
    if sum(len(row) > 1 for row in rows) < 2:
        return
    drawn = _rows(sorted(chain.from_iterable(rows), key=ORDER))
    for run in _runs(drawn) if _has_wrapped_cells(drawn) else ():
        *others, last = (row[-1][-1] for row in run)
        is_cut = not is_finished(last.text) and sum(is_finished(line.text) for line in others) * 2 > len(others)
        if is_cut and last in rows[-1] and len(run[-1]) == 2:
            run.pop()  # As plain lines, its sentence can go on overleaf.
        if _is_wrapped_text([row for row in run if len(row) > 1]) and (table := _table(run, mirrored=mirrored)):
            yield table


def _rows(spans: list[Span]) -> list[list[_Cell]]:
    """The spans in the order of drawing, as cells: down the lines of one, then up and to the right for the next."""
    rows = [[[spans[0]]]]
    for last, span in pairwise(spans):
        row, drop = rows[-1], (span.base - last.base) / span.size
        if span.left > last.right and drop < _WIDEST_ROW_GAP:
            if len(row) == 1:
                rows[-2:] = _with_first_cell(rows[-2:], span)
            rows[-1].append([span])
        elif 0.7 < drop < _PARAGRAPH_SPACING and span.left < last.right and _stays_in_cell(row, span, drop):
            row[-1].append(span)
        else:
            rows.append([[span]])
    return rows


def _stays_in_cell(row: list[_Cell], span: Span, drop: float) -> bool:
    if len(row) == 1:
        return drop < _LINE_SPACING and span.right > row[0][-1].left
    return span.left > max(line.right for line in row[-2])


def _with_first_cell(rows: list[list[_Cell]], beside: Span) -> list[list[_Cell]]:
    """The last two rows, divided anew now that the top of the second cell shows where the first one begins."""
    lines, top = rows[-1][0], beside.base - 0.5 * beside.size
    if len(rows) > 1 and len(rows[0]) == 1 and top < rows[0][0][0].base < lines[0].base:
        return [[rows[0][0] + lines]]  # a cell of two paragraphs
    start = min(sum(line.base < top for line in lines), len(lines) - 1)
    is_level = abs(lines[start].base - beside.base) < 0.1 * beside.size
    if start and ((is_level and lines[start].text[0].isupper()) or any(line.right > beside.left for line in lines)):
        return [*rows[:-1], [lines[:start]], [lines[start:]]]
    return rows


def _runs(rows: list[list[_Cell]]) -> Iterator[list[list[_Cell]]]:
    """The stretches of rows that fit below each other. Within one, a lone cell may stand between two fuller rows."""
    run: list[list[_Cell]] = []
    for row, following in pairwise([*rows, [], []]):
        if run and row and _is_next_row(run[-1], row) and (row[1:] or (following[1:] and _is_next_row(row, following))):
            run.append(row)
            continue
        if len(run) > 1:
            yield run
        run = [row] if len(row) > 1 else []


def _is_next_row(above: list[_Cell], row: list[_Cell]) -> bool:
    gap = min(cell[0].base for cell in row) - max(cell[-1].base for cell in above)
    if not 0.7 < gap / row[0][0].size < _WIDEST_ROW_GAP:
        return False
    uppers, lowers = list(map(_outline, above)), list(map(_outline, row))
    return all(sum(map(cell.overlaps, other)) < 2 for own, other in permutations((uppers, lowers)) for cell in own)


def _outline(cell: _Cell) -> Span:
    """A span as wide as the cell, with its first line's text."""
    first = cell[0]
    return Span(first.text, min(line.left for line in cell), max(line.right for line in cell), first.base, first.size)


def _table(rows: list[list[_Cell]], *, mirrored: bool) -> Table | None:
    """The table of these rows, if each cell has a column to itself."""
    outlines = [list(map(_outline, row)) for row in rows]
    columns = columns_of(outlines)
    texts = []
    for row, own in zip(rows, outlines, strict=True):
        line = placed(columns, own)
        if any(each.first != each.last for each in line) or any(a.first >= b.first for a, b in pairwise(line)):
            return None
        cells = {each.first: text_of(cell, mirrored=mirrored) for each, cell in zip(line, row, strict=True)}
        texts.append([cells.get(column, "") for column in range(len(columns))])
    if not all(sum(map(bool, column)) > 1 for column in zip(*texts, strict=True)):
        return None
    return Table(texts, [span for row in rows for cell in row for span in cell], edges=[left for left, _ in columns])


def _is_wrapped_text(rows: list[list[_Cell]]) -> bool:
    """Whether these are cells of running text, and not figures, a numbered list, a form, code or a page's columns."""
    cells, later = [cell for row in rows for cell in row], [cell for row in rows for cell in row[1:]]
    if len(rows) < 2 or not _has_wrapped_cells(rows):
        return False
    longest = _LONGEST_CELL if len(rows) > 2 else _LONGEST_IN_TWO_ROWS
    if max(map(len, cells)) > longest or sum(is_value(cell[0]) for cell in later) * 3 > len(later):
        return False
    if any(span.is_field for cell in cells for span in cell) or is_monospaced([row[0][0] for row in rows]):
        return False
    labels = [row[0][-1] for row in rows if len(row) == 2]
    is_list = sum(bool(MARKER.fullmatch(s.text)) or is_value(s) or s.text.endswith(":") for s in labels) * 2 >= len(
        rows
    )
    return not is_list and (len(rows) > 2 or not labels)


def _has_wrapped_cells(rows: list[list[_Cell]]) -> bool:
    return sum(any(map(_wraps, cell, cell[1:])) for row in rows for cell in row[1:] if len(cell) > 1) > 1


def _wraps(line: Span, below: Span) -> bool:
    starts_low = below.text[0].isalpha() and not below.text[0].isupper()
    return starts_low and bool(_WORDS.search(line.text))
