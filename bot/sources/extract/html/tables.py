"""A web page's table, cell by cell."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from bot.content import Range
from bot.sources.extract.formatting import repeated
from bot.sources.extract.tables import SEPARATOR, TableRow, row_line

_LONGEST_ROW = 3000  # characters
_WIDEST_CELL = 100
_TALLEST_CELL = 65534  # rows, which is also what a rowspan of 0 stands for


class TableBuilder:
    """Collects the rows of one HTML table, with a cell that spans rows repeated in each."""

    def __init__(self) -> None:
        self.rows: list[TableRow] = []
        self.places: list[Range] = []  # of the rows in the text
        self._cells: list[str] = []
        self._heads: list[bool] = []  # for each cell that has text, whether it is a <th>
        # By column, the first row that a cell above no longer covers, and that cell's text.
        self._spans: dict[int, tuple[int, str]] = {}

    def add_cell(self, cell: LexborNode, text: str) -> None:
        while (above := self._spans.get(len(self._cells))) and above[0] > len(self.rows):
            self._cells.append(above[1])
        columns = min(number(cell, "colspan") or 1, _WIDEST_CELL)
        if (rows := number(cell, "rowspan")) not in (None, 1):
            first, end = len(self._cells), len(self.rows) + (rows or _TALLEST_CELL)
            self._spans |= dict.fromkeys(range(first, first + columns), (end, ""))
            self._spans[first] = end, repeated(" ".join(text.split()))
        self._cells += [text, *[""] * (columns - 1)]
        if text.strip():
            self._heads.append(cell.tag == "th")

    def end_row(self, row: LexborNode) -> str:
        """Finish the row, and return it as Markdown. A row that mixes <th> and <td> is not a header."""
        self._spans = {column: span for column, span in self._spans.items() if span[0] > len(self.rows)}
        if heads := self._heads:
            after = range(len(self._cells), max(self._spans, default=0) + 1)
            self._cells += [self._spans[column][1] if column in self._spans else "" for column in after]
        line = row_line(self._cells) if heads else ""
        if len(self._cells) > 1 and line and (all(heads) or (row.parent and row.parent.tag == "thead")):
            self.rows.append(TableRow(line, is_header=True))
        else:
            self.rows.append(TableRow(line, is_header=False if any(heads) else None))
        shown = f"| {line} |" if line and len(self._cells) > 1 else line
        self._cells, self._heads = [], []
        return shown

    def is_data(self, row: LexborNode) -> bool:
        """Whether a row holds data. One with tables or many paragraphs lays out the page, unless it follows data."""
        if not row.css_first("table, h1, h2, h3, pre, p + p + p"):
            return True
        columns = self.rows[0].line.count(SEPARATOR) + 1 if self.rows else 0
        has_columns = columns > 2 or (columns == 2 and bool(self.rows[0].is_header))
        cells = sum(bool(cell.text(strip=True)) for cell in row.iter())
        return has_columns and cells > 1 and not row.css_first("h1, h2, h3, pre") and len(row.text()) <= _LONGEST_ROW

    def end_section(self) -> None:
        self._spans.clear()


def icon_names(cell: LexborNode, is_shown: Callable[[LexborNode], bool]) -> str:
    """The labels of a cell's icons, such as "Yes" for a tick."""
    icons = filter(is_shown, cell.css("img[alt], [aria-label]"))
    names = (icon.attrs.sget("alt") or icon.attrs.sget("aria-label") for icon in icons)
    return " ".join(dict.fromkeys(names))


def number(node: LexborNode, attribute: str) -> int | None:
    value = node.attrs.sget(attribute)
    return int(value) if value.isdecimal() and len(value) < 10 else None
