"""A sheet as its reader finds it, and its text: the visible cells, with what is merged or laid over them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import itemgetter

from bot.content import Content
from bot.sources.extract.builder import ContentBuilder, check_length, check_pages
from bot.sources.extract.formatting import labelled
from bot.sources.extract.sheets.addresses import COLUMNS, ROWS, Area, Row, column_letters
from bot.sources.extract.sheets.conditional import Rule, label_cells
from bot.sources.extract.tables import TableRow, row_line

PIXELS_PER_POINT, PIXELS_PER_CHARACTER = 4 / 3, 7
_FIRST = itemgetter(0)
_BOX_CENTRE = 8  # pixels from a checkbox's left edge


class Axis:
    """The heights of a sheet's rows or the widths of its columns, in pixels. A hidden one has size 0."""

    def __init__(self, usual: float, count: int) -> None:
        self.usual = usual
        self._count = count
        self._spans: list[tuple[int, int, float]] = []

    def set(self, first: int, last: int, size: float) -> None:
        self._spans.insert(bisect_right(self._spans, first, key=_FIRST), (first, last, size))

    def size(self, index: int) -> float:
        at = bisect_right(self._spans, index, key=_FIRST)
        return self._spans[at - 1][2] if at and index <= self._spans[at - 1][1] else self.usual

    def index_at(self, start: int, offset: float) -> int:
        """The row or column that lies `offset` pixels past the beginning of `start`."""
        while start < self._count - 1 and offset > 0 and (offset := offset - self.size(start)) >= 0:
            start += 1
        return start

    def shows_any(self, start: int, end: int) -> bool:
        return any(map(self.size, range(start, min(end, self._count))))

    def middle(self, first: int, first_offset: float, last: int, last_offset: float) -> float:
        """The offset from the beginning of `first` of the point halfway between two others."""
        return (first_offset + sum(map(self.size, range(first, min(last, self._count)))) + last_offset) / 2


class Sheet:
    """One sheet's cells and what belongs to them. Rows and columns are counted from 0."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.heights, self.widths = Axis(20, ROWS), Axis(64, COLUMNS)
        self.merged: list[Area] = []
        self.comments: dict[tuple[int, int], str] = {}
        self.text_boxes: list[str] = []
        self.rules: list[Rule] = []
        self._rows: dict[int, Row] = {}
        self._controls: list[tuple[int, int, float, float, str]] = []
        self._length = 0

    def add_cells(self, row: int, cells: Row) -> None:
        if cells:
            self._rows.setdefault(row, {}).update(cells)
            self._length += sum(map(len, cells.values())) + len(cells)
            check_length(self._length)

    def add_control(self, row: int, column: int, x: float, y: float, text: str) -> None:
        """Add a checkbox whose left edge has its middle `x` and `y` pixels from a cell's corner."""
        self._controls.append((row, column, y, x, text))

    def write(self, builder: ContentBuilder) -> None:
        builder.start_page(self.name)
        label_cells(self._rows, self.rules)
        self._place_controls()
        self._place_comments()
        hidden = {column for column in set().union(*self._rows.values()) if not self.widths.size(column)}
        hides_rows = not all(map(self.heights.size, self._rows))
        builder.sheet(self._visible_rows())
        for (row, column), text in sorted(self.comments.items()):
            if self.heights.size(row) and self.widths.size(column):
                builder.line(labelled(f"comment on {column_letters(column)}{row + 1}", " ".join(text.split())))
        builder.extend(f"Text box: {text.strip()}" for text in self.text_boxes if text.strip())
        if kinds := [kind for kind, some in (("rows", hides_rows), ("columns", hidden)) if some]:
            builder.line(f"[hidden {' and '.join(kinds)} are left out]")
        builder.write("\n")

    def _place_controls(self) -> None:
        """Put each checkbox before the text of the cell under it, which is a merged area's first."""
        placed = [
            (self.heights.index_at(row, y), self.widths.index_at(column, x + _BOX_CENTRE), x, y, text)
            for row, column, y, x, text in self._controls
        ]
        for row, column, _, _, text in sorted(placed, reverse=True):
            over = (
                area for area in self.merged if area.top <= row <= area.bottom and area.left <= column <= area.right
            )
            if area := next(over, None):
                row, column = area.top, area.left
            cells = self._rows.setdefault(row, {})
            cells[column] = f"{text} {cells.get(column, '')}"

    def _place_comments(self) -> None:
        """Move each comment beside its cell's value. Those on empty cells stay in `comments`."""
        for row, column in list(self.comments):
            if column in (cells := self._rows.get(row, {})):
                cells[column] += " " + labelled("comment", " ".join(self.comments.pop((row, column)).split()))

    def _visible_rows(self) -> Iterator[TableRow]:
        """The rows to write, with an empty one for each gap. A hidden column takes no place in them."""
        width = max((max(cells) for cells in self._rows.values()), default=0) + 1
        width = max([width, *(area.right + 1 for area in self.merged)])
        shown = [column for column in range(min(width, COLUMNS)) if self.widths.size(column)]
        places = {column: place for place, column in enumerate(shown)}
        waiting = sorted(self.merged, reverse=True)
        merged: dict[Area, str] = {}  # the areas that reach the row, with their text
        last = -1
        for number in sorted(self._rows):
            cells = self._rows.pop(number)
            if merged:
                merged = {area: text for area, text in merged.items() if area.bottom >= number}
            if number > last + 1 and not merged and self.heights.shows_any(last + 1, number):
                yield TableRow("")
            last = number
            while waiting and waiting[-1].top <= number:
                if (area := waiting.pop()).bottom >= number:
                    merged[area] = cells.get(area.left, "") if area.top == number else ""
            if self.heights.size(number):
                repeated = _fill_merged(cells, number, merged, shown) if merged else {}
                line = _line(cells, places)
                yield TableRow(_line(cells | repeated, places), unmerged=line) if repeated else TableRow(line)


def write_workbook(sheets: Iterable[Sheet], title: str = "") -> Content:
    builder = ContentBuilder("lines", "sheet")
    for count, sheet in enumerate(sheets, 1):
        check_pages(count)
        sheet.write(builder)
    return builder.finish(title)


def _line(cells: Row, places: dict[int, int]) -> str:
    values: list[str] = []
    for column, text in sorted(cells.items()):
        if column in places:
            values += [""] * (places[column] - len(values))
            values.append(text)
    return row_line(values)


def _fill_merged(cells: Row, row: int, areas: dict[Area, str], shown: list[int]) -> Row:
    """Drop the cells that merged areas cover, and put each area's text in its first visible column.

    The texts of areas that began in an earlier row are returned instead.
    """
    last = max(cells)
    repeated: Row = {}
    for area, text in areas.items():
        for column in range(area.left, min(area.right, last) + 1):
            cells.pop(column, None)
        first = bisect_right(shown, area.left - 1)
        if text and first < len(shown) and shown[first] <= area.right:
            (cells if area.top == row else repeated)[shown[first]] = text
    return repeated
