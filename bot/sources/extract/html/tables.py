"""A web page's table, cell by cell."""

from selectolax.lexbor import LexborNode

from bot.content import Range
from bot.sources.extract.tables import TableRow, row_line

_WIDEST_CELL = 100


class TableBuilder:
    """Collects the rows of one HTML table, and pads them for cells that span rows or columns."""

    def __init__(self) -> None:
        self.rows: list[TableRow] = []
        self.places: list[Range] = []  # of the rows in the text
        self._cells: list[str] = []
        self._heads: list[bool] = []  # for each cell that has text, whether it is a <th>
        self._spans: dict[int, int] = {}  # by column, the first row that a cell above no longer covers

    def add_cell(self, cell: LexborNode, text: str) -> None:
        while self._spans.get(len(self._cells), 0) > len(self.rows):
            self._cells.append("")
        columns = min(number(cell, "colspan") or 1, _WIDEST_CELL)
        if (rows := number(cell, "rowspan") or 1) > 1:
            self._spans |= dict.fromkeys(range(len(self._cells), len(self._cells) + columns), len(self.rows) + rows)
        self._cells += [text, *[""] * (columns - 1)]
        if text.strip():
            self._heads.append(cell.tag == "th")

    def end_row(self, row: LexborNode) -> str:
        """Finish the row, and return it as Markdown. A row that mixes <th> and <td> is not a header."""
        line, heads = row_line(self._cells), self._heads
        if len(self._cells) > 1 and line and (all(heads) or (row.parent and row.parent.tag == "thead")):
            self.rows.append(TableRow(line, is_header=True))
        else:
            self.rows.append(TableRow(line, is_header=False if any(heads) else None))
        shown = f"| {line} |" if line and len(self._cells) > 1 else line
        self._cells, self._heads = [], []
        return shown

    def end_section(self) -> None:
        self._spans.clear()


def icon_names(cell: LexborNode) -> str:
    """The labels of a cell's icons, such as "Yes" for a tick."""
    names = (icon.attrs.sget("alt") or icon.attrs.sget("aria-label") for icon in cell.css("img[alt], [aria-label]"))
    return " ".join(dict.fromkeys(names))


def number(node: LexborNode, attribute: str) -> int | None:
    value = node.attrs.sget(attribute)
    return int(value) if value.isdecimal() and len(value) < 10 else None
