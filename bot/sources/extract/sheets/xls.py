"""An .xls workbook. xlrd reads its cells and styles; formulas and drawn objects are taken from the records."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, StringIO

import xlrd
from olefile import OleFileIO
from xlrd.formula import FMLA_TYPE_CELL, decompile_formula

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.sheets.addresses import Area, Row
from bot.sources.extract.sheets.cell_formats import BUILT_IN
from bot.sources.extract.sheets.cells import ERRORS, POSITIONS, CellStyle, Font, split_runs
from bot.sources.extract.sheets.conditional import WHOLE_SHEET, Rule
from bot.sources.extract.sheets.grid import PIXELS_PER_CHARACTER, PIXELS_PER_POINT, Sheet, write_workbook
from bot.sources.extract.sheets.xls_objects import CONTINUE, OBJECT_RECORDS, Record, add_objects

_FORMULA, _END, _PASSWORD, _UNCALCULATED, _BEGINNING = 0x06, 0x0A, 0x2F, 0x5E, 0x809
_RANGES, _RULE, _TABLE, _PIVOT_TABLE, _BACKGROUND = 0x1B0, 0x1B1, 0x872, 0xB0, 0xE9
_OWN_RECORDS = {_FORMULA, _UNCALCULATED, CONTINUE, _RANGES, _RULE, _TABLE, _PIVOT_TABLE, _BACKGROUND}
# Names, page breaks, empty cells and links, among others. xlrd fails on some programs' own.
_UNUSED_RECORDS = {0x18, 0x1A, 0x1B, 0xBE, 0x201, 0x1B8, 0x800, _RANGES, _RULE, _TABLE}
_SETS_NUMBER_FORMAT, _SETS_FONT, _STRUCK = 1 << 25, 1 << 26, 0x80
_WHITE = (255, 255, 255)
_EXCEL_97 = b"\x00\x06"
_CALCULATE_ON_LOAD = 2


def read_xls(data: bytes) -> Content:
    with OleFileIO(BytesIO(data)) as file:
        stream = bytearray(file.openstream("Workbook" if file.exists("Workbook") else "Book").read())
        controls = file.openstream("Ctls").read() if file.exists("Ctls") else b""
    records = _take_records(stream)
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    with xlrd.open_workbook(file_contents=bytes(stream), logfile=StringIO(), **options) as book:
        return write_workbook(_SheetReader(book, controls).sheets(records))


def _take_records(stream: bytearray) -> dict[int, list[Record]]:
    """Each sheet's formulas, rules and drawings, by its offset. Records that xlrd need not read are disguised."""
    records: dict[int, list[Record]] = defaultdict(list)
    taken = OBJECT_RECORDS if stream[4:6] == _EXCEL_97 else set()
    open_parts: list[int] = []  # A chart is a part within its sheet.
    at = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == _BEGINNING:
            open_parts.append(at)
        elif kind == _END:
            del open_parts[-1:]
        elif kind == _PASSWORD and open_parts == [0]:
            raise SourceError("encrypted")
        elif open_parts and (kind in taken or kind in _OWN_RECORDS):
            records[open_parts[-1]].append((kind, bytes(stream[at + 4 : at + 4 + size])))
        if kind in taken or kind in _UNUSED_RECORDS:
            stream[at : at + 2] = b"\xff\xff"
        at += 4 + size
    return records


def _rules(records: list[Record]) -> Iterator[Rule]:
    """A sheet's conditional formats. Each list of ranges comes before its rules."""
    areas: list[Area] = []
    for kind, data in records:
        if kind == _RANGES:
            ranges = struct.iter_unpack("<4H", data[14:][: len(data[14:]) // 8 * 8])
            areas = [Area(top, left, bottom, right) for top, bottom, left, right in ranges]
        elif kind == _RULE and len(data) >= 12:
            sets, has_own_code = struct.unpack_from("<6xIH", data)
            font = data[12:]
            if reformats := bool(sets & _SETS_NUMBER_FORMAT):
                font = font[int.from_bytes(font[:2], "little") if has_own_code & 1 else 2 :]
            # The font has its effects at 68, and at 88 those that it leaves as they are.
            strikes = bool(sets & _SETS_FONT and len(font) > 92 and font[68] & ~font[88] & _STRUCK)
            yield from (Rule(area, strikes, reformats) for area in areas)
        elif kind in (_TABLE, _PIVOT_TABLE, _BACKGROUND):
            yield Rule(WHOLE_SHEET)


class _SheetReader:
    """Reads sheets with the styles that they share."""

    def __init__(self, book: xlrd.Book, controls: bytes) -> None:
        self._book, self._controls = book, controls
        self._fonts = [
            Font(
                bool(font.struck_out),
                POSITIONS.get(font.escapement),
                font.name,
                book.colour_map.get(font.colour_index) == _WHITE,
            )
            for font in book.font_list
        ]
        codes = BUILT_IN | {each.format_key: each.format_str for each in book.format_list}
        self._styles: dict[int, CellStyle] = defaultdict(CellStyle)
        for index, style in enumerate(book.xf_list):
            font = self._fonts[style.font_index : style.font_index + 1]
            fill = style.background
            is_filled = bool(fill.fill_pattern) and book.colour_map.get(fill.pattern_colour_index) != _WHITE
            self._styles[index] = CellStyle(
                codes.get(style.format_key, ""), *font, from_1904=bool(book.datemode), is_filled=is_filled
            )

    def sheets(self, records: dict[int, list[Record]]) -> Iterator[Sheet]:
        for index, offset in enumerate(self._book._sh_abs_posn):
            if not self._book._sheet_visibility[index]:
                yield self._sheet(self._book.sheet_by_index(index), records[offset])
                self._book.unload_sheet(index)

    def _sheet(self, source: xlrd.sheet.Sheet, records: list[Record]) -> Sheet:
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
        for record in self._unsaved(records):
            row, column, style = struct.unpack_from("<3H", record)
            sheet.add_cells(row, {column: self._styles[style].formula(self._source(record, row, column))})
        sheet.rules += _rules(records)
        add_objects(sheet, records, self._fonts, self._controls)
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

    def _unsaved(self, records: list[Record]) -> list[bytes]:
        """The formulas with a placeholder result: an empty text in every one, or a 0 that asks to be recalculated."""
        if self._book.user_name == "Calc":  # LibreOffice asks that for every formula, but saves true results.
            return []
        formulas = [data for kind, data in records if kind == _FORMULA]
        if all(record[6] == 3 and record[12:14] == b"\xff\xff" for record in formulas):
            return formulas
        every = any(kind == _UNCALCULATED for kind, _ in records)
        return [record for record in formulas if not any(record[6:14]) and (every or record[14] & _CALCULATE_ON_LOAD)]

    def _source(self, record: bytes, row: int, column: int) -> str | None:
        size = int.from_bytes(record[20:22], "little")
        with suppress(Exception):  # xlrd knows only the common functions, and fails on the rest in many ways.
            text: str = decompile_formula(self._book, record[22:], size, FMLA_TYPE_CELL, row, column)
            return None if "?" in text or "SHARED FMLA" in text else text
        return None
