"""An .xls workbook. xlrd reads its cells and styles; formulas and drawn objects are taken from the records."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO

import xlrd
from xlrd.formula import FMLA_TYPE_CELL, decompile_formula

from bot.content import Content
from bot.sources.extract.sheets.cell_formats import BUILT_IN
from bot.sources.extract.sheets.cells import ERRORS, POSITIONS, CellStyle, Font, split_runs
from bot.sources.extract.sheets.grid import PIXELS_PER_CHARACTER, PIXELS_PER_POINT, Area, Row, Sheet, write_workbook
from bot.sources.extract.sheets.xls_objects import CONTINUE, OBJECT_RECORDS, Record, add_objects

_FORMULA, _IGNORED = 0x06, 0xFFFF
# Page breaks, conditional formats, links and tables. They are not needed, and xlrd fails on some programs' own.
_UNUSED_RECORDS = {0x1A, 0x1B, 0x1B0, 0x1B1, 0x1B8, 0x800, 0x872}
_CALCULATE_ON_LOAD = 2
_EXCEL_97 = 80


def read_xls(data: bytes) -> Content:
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True, "ignore_workbook_corruption": True}
    with xlrd.open_workbook(file_contents=data, logfile=StringIO(), **options) as book:
        return write_workbook(_SheetReader(book, data).sheets())


class _SheetReader:
    """Reads sheets with the styles that they share."""

    def __init__(self, book: xlrd.Book, data: bytes) -> None:
        self._book, self._data = book, data
        self._fonts = [
            Font(bool(font.struck_out), POSITIONS.get(font.escapement), font.name) for font in book.font_list
        ]
        codes = BUILT_IN | {each.format_key: each.format_str for each in book.format_list}
        self._styles: dict[int, CellStyle] = defaultdict(CellStyle)
        for index, style in enumerate(book.xf_list):
            font = self._fonts[style.font_index : style.font_index + 1]
            self._styles[index] = CellStyle(codes.get(style.format_key, ""), *font, from_1904=bool(book.datemode))
        self._formulas: list[bytes] = []
        self._objects: list[Record] = []
        self._next_record, book.get_record_parts = book.get_record_parts, self._record_for_xlrd

    def sheets(self) -> Iterator[Sheet]:
        for index in range(self._book.nsheets):
            if not self._book._sheet_visibility[index]:
                self._formulas, self._objects = [], []
                yield self._sheet(self._book.sheet_by_index(index))
                self._book.unload_sheet(index)

    def _record_for_xlrd(self) -> tuple[int, int, bytes]:
        """The next record of a sheet. Those that xlrd would discard are kept on their way to it."""
        kind, size, data = self._next_record()
        if kind == _FORMULA:
            self._formulas.append(data)
        elif kind == CONTINUE:
            self._objects.append((kind, data))
        elif kind in _UNUSED_RECORDS or (kind in OBJECT_RECORDS and self._book.biff_version >= _EXCEL_97):
            self._objects.append((kind, data))
            kind = _IGNORED
        return kind, size, data

    def _sheet(self, source: xlrd.sheet.Sheet) -> Sheet:
        sheet = Sheet(source.name)
        sheet.heights.usual = (source.default_row_height or 255) / 20 * PIXELS_PER_POINT
        for row, info in source.rowinfo_map.items():
            sheet.heights.set(
                row, row, 0 if info.hidden else info.height / 20 * PIXELS_PER_POINT or sheet.heights.usual
            )
        for column, info in source.colinfo_map.items():
            sheet.widths.set(column, column, 0 if info.hidden else info.width / 256 * PIXELS_PER_CHARACTER)
        sheet.merged = [Area(top, left, bottom - 1, right - 1) for top, bottom, left, right in source.merged_cells]
        sheet.comments = {place: note.text for place, note in source.cell_note_map.items()}
        for row in range(source.nrows):
            sheet.add_cells(row, self._row(source, row))
        for record in self._unsaved_formulas():
            row, column, style = struct.unpack_from("<3H", record)
            sheet.add_cells(row, {column: self._styles[style].formula(self._source(record, row, column))})
        add_objects(sheet, self._objects, self._fonts, self._data)
        return sheet

    def _row(self, source: xlrd.sheet.Sheet, row: int) -> Row:
        cells: Row = {}
        for column, (kind, value) in enumerate(zip(source.row_types(row), source.row_values(row), strict=True)):
            if value == "":
                continue
            style = self._styles[source.cell_xf_index(row, column)]
            if kind == xlrd.XL_CELL_BOOLEAN:
                text = style.boolean(bool(value))
            elif kind == xlrd.XL_CELL_ERROR:
                text = style.verbatim(ERRORS.get(value, "#N/A"))
            elif isinstance(value, str):
                text = style.text(split_runs(value, source.rich_text_runlist_map.get((row, column), ()), self._fonts))
            else:
                text = style.number(repr(value))
            if text:
                cells[column] = text
        return cells

    def _unsaved_formulas(self) -> list[bytes]:
        """The formulas with a placeholder result: an empty text in every one, or a 0 that asks to be recalculated."""
        if self._book.user_name == "Calc":  # LibreOffice asks that for every formula, but saves true results.
            return []
        if all(record[6] == 3 and record[12:14] == b"\xff\xff" for record in self._formulas):
            return self._formulas
        return [record for record in self._formulas if not any(record[6:14]) and record[14] & _CALCULATE_ON_LOAD]

    def _source(self, record: bytes, row: int, column: int) -> str | None:
        size = int.from_bytes(record[20:22], "little")
        with suppress(Exception):  # xlrd knows only the common functions, and fails on the rest in many ways.
            text: str = decompile_formula(self._book, record[22:], size, FMLA_TYPE_CELL, row, column).text
            return None if "?" in text or "SHARED FMLA" in text else text
        return None
