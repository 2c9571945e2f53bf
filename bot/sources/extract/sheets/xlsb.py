"""An .xlsb workbook, whose parts are runs of binary records ([MS-XLSB])."""

import struct
from collections import defaultdict
from collections.abc import Iterator

from bot.content import Content
from bot.sources.extract.builder import check_pages
from bot.sources.extract.office.package import Package
from bot.sources.extract.sheets.addresses import Area, Row
from bot.sources.extract.sheets.cell_formats import BUILT_IN
from bot.sources.extract.sheets.cells import ERRORS, POSITIONS, CellStyle, Font, Text, split_runs
from bot.sources.extract.sheets.conditional import Rule
from bot.sources.extract.sheets.grid import PIXELS_PER_CHARACTER, PIXELS_PER_POINT, Sheet, write_workbook
from bot.sources.extract.sheets.overlays import add_overlays

_ROW, _BLANK, _RK, _ERROR, _BOOLEAN, _REAL, _STRING, _SHARED = range(8)
_FORMULA_STRING, _FORMULA_REAL, _FORMULA_BOOLEAN, _FORMULA_ERROR = range(8, 12)
_SHORT_CELLS = range(12, 19)  # the same as _BLANK to _SHARED, in the next column
_STRING_ITEM, _FONT, _FORMAT, _STYLE, _COLUMNS, _RICH_STRING = 19, 43, 44, 47, 60, 62
_OPTIONS, _SHEET, _CALCULATION, _MERGED, _CELL_STYLES, _COMMENT, _COMMENT_TEXT = 153, 156, 157, 176, 617, 635, 637
_RANGES, _RULE, _CONDITIONAL_STYLE = 461, 463, 507
_STRIKE_PROPERTY, _FORMAT_PROPERTIES = 0x1D, {0x26, 0x29}
_WHITES = (b"\x03\x09\0\0", b"\x07\0\0\0", b"\x05\xff\0\0\xff\xff\xff")  # by its index, as the theme's, and as RGB


def read_binary_excel(package: Package) -> Content:
    listed: list[tuple[str, str]] = []
    from_1904 = recalculates = False
    for kind, data in _records(package, package.main):
        if kind == _OPTIONS:
            from_1904 = bool(data[0] & 1)
        elif kind == _CALCULATION:
            recalculates = any(flags & 1 for flags in data[24:25])
        elif kind == _SHEET and not data[0]:  # It is visible.
            key, end = _string(data, 8)
            listed.append((_string(data, end)[0], key))
    check_pages(len(listed))
    relations, reader = package.relations(package.main), _SheetReader(package, from_1904, recalculates)
    return write_workbook((reader.read(name, relations[key].part) for name, key in listed), package.title())


class _SheetReader:
    """Reads sheets with the strings and styles that they share."""

    def __init__(self, package: Package, from_1904: bool, recalculates: bool) -> None:
        self._package, self._recalculates = package, recalculates
        self._fonts: list[Font] = []
        self._styles: dict[int, CellStyle] = defaultdict(CellStyle)
        self._effects: list[tuple[bool, bool]] = []  # of each conditional style
        codes = dict(BUILT_IN)
        for kind, data in _records(package, package.related(package.main, "styles")):
            if kind == _FORMAT:
                codes[int.from_bytes(data[:2], "little")] = _string(data, 2)[0]
            elif kind == _FONT:
                self._fonts.append(
                    Font(bool(data[2] & 8), POSITIONS.get(data[6]), _string(data, 21)[0], data.startswith(_WHITES, 12))
                )
            elif kind == _CONDITIONAL_STYLE:
                self._effects.append(_effects(data))
            elif kind == _CELL_STYLES:  # The styles before these are named ones, which cells do not refer to.
                self._styles.clear()
            elif kind == _STYLE:
                code, font, fill = struct.unpack_from("<3H", data, 2)
                style = CellStyle(
                    codes.get(code, ""), *self._fonts[font : font + 1], from_1904=from_1904, is_filled=bool(fill)
                )
                self._styles[len(self._styles)] = style
        strings = _records(package, package.related(package.main, "sharedStrings"))
        self._strings = [self._rich_text(data) for kind, data in strings if kind == _STRING_ITEM]

    def read(self, name: str, part: str) -> Sheet:
        sheet, row, column = Sheet(name), 0, -1
        cells: Row = {}
        areas: list[Area] = []  # of the rules that follow
        for kind, data in _records(self._package, part):
            if kind in _SHORT_CELLS:
                kind, data = kind - _SHORT_CELLS[0] + _BLANK, struct.pack("<I", column + 1) + data
            if kind == _ROW:
                sheet.add_cells(row, cells)
                cells, column = {}, -1
                row, twips, flags = struct.unpack_from("<I4xHxB", data)
                sheet.heights.set(row, row, 0 if flags & 0x10 else (twips or 300) / 20 * PIXELS_PER_POINT)
            elif kind <= _FORMULA_ERROR or kind == _RICH_STRING:
                column, style = struct.unpack_from("<II", data)
                if text := self._cell(kind, data[8:], self._styles[style & 0xFFFFFF]):
                    cells[column] = text
            elif kind == _COLUMNS:
                first, last, width, flags = struct.unpack_from("<III4xB", data)
                sheet.widths.set(first, last, 0 if flags & 1 else width / 256 * PIXELS_PER_CHARACTER)
            elif kind == _MERGED:
                sheet.merged += _areas(data[:16])
            elif kind == _RANGES:
                areas = _areas(data[12:])
            elif kind == _RULE:
                index = int.from_bytes(data[8:12], "little")
                effects = self._effects[index] if index < len(self._effects) else (False, False)
                sheet.rules += (Rule(area, *effects) for area in areas)
        sheet.add_cells(row, cells)
        sheet.comments = dict(self._comments(self._package.related(part, "comments")))
        add_overlays(sheet, self._package, part)
        return sheet

    def _comments(self, part: str) -> Iterator[tuple[tuple[int, int], str]]:
        row = column = 0
        for kind, data in _records(self._package, part):
            if kind == _COMMENT:
                row, column = struct.unpack_from("<4xI4xI", data)
            elif kind == _COMMENT_TEXT:
                yield (row, column), CellStyle().text(self._rich_text(data))

    def _cell(self, kind: int, data: bytes, style: CellStyle) -> str:
        if kind == _RK:
            return style.number(repr(_short_number(data[:4])))
        if kind in (_REAL, _FORMULA_REAL):
            [number] = struct.unpack_from("<d", data)
            is_placeholder = kind == _FORMULA_REAL and self._recalculates and not number
            return style.formula(None) if is_placeholder else style.number(repr(number))
        if kind == _SHARED:
            return style.text(self._strings[int.from_bytes(data[:4], "little")])
        if kind in (_STRING, _FORMULA_STRING):
            return style.text(_string(data, 0)[0])
        if kind == _RICH_STRING:
            return style.text(self._rich_text(data))
        if kind in (_BOOLEAN, _FORMULA_BOOLEAN):
            return style.boolean(bool(data[0]))
        return "" if kind == _BLANK else style.verbatim(ERRORS.get(data[0], "#N/A"))

    def _rich_text(self, data: bytes) -> Text:
        text, end = _string(data, 1)
        count = int.from_bytes(data[end : end + 4], "little") if data[0] & 1 else 0
        return split_runs(text, list(struct.iter_unpack("<HH", data[end + 4 :][: 4 * count])), self._fonts)


def _records(package: Package, part: str) -> Iterator[tuple[int, bytes]]:
    """Each record's kind and content. It begins with its kind and its size, written seven bits to a byte."""
    data, at = package.read(part) if part else b"", 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            value |= (data[at] & 0x7F) << shift
            at += 1
            if data[at - 1] < 0x80:
                break
        return value

    while at < len(data):
        kind, size = number(), number()
        yield kind, data[at : at + size]
        at += size


def _areas(data: bytes) -> list[Area]:
    return [Area(top, left, bottom, right) for top, bottom, left, right in struct.iter_unpack("<4I", data)]


def _effects(style: bytes) -> tuple[bool, bool]:
    """Whether a conditional style strikes out, and whether it sets a number format."""
    properties: dict[int, bytes] = {}
    at = 6
    while at + 4 <= len(style):
        kind, size = struct.unpack_from("<HH", style, at)
        properties[kind] = style[at + 4 : (at := at + max(size, 4))]
    return any(properties.get(_STRIKE_PROPERTY, b"")), not _FORMAT_PROPERTIES.isdisjoint(properties)


def _string(data: bytes, start: int) -> tuple[str, int]:
    """The string at `start`, and the offset of its end."""
    end = start + 4 + 2 * int.from_bytes(data[start : start + 4], "little")
    return data[start + 4 : end].decode("utf-16-le", "replace"), end


def _short_number(data: bytes) -> float:
    """A number in four bytes: an integer or the top of a double, either of which may count hundredths."""
    bits = int.from_bytes(data, "little", signed=True)
    number: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
    return number / 100 if bits & 1 else number
