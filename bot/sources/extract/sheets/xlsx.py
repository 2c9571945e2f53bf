"""An .xlsx workbook."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, iterparse

from bot.content import Content
from bot.sources.extract.builder import check_pages
from bot.sources.extract.office.package import ON, Package, local, xml_value
from bot.sources.extract.sheets.addresses import Area, Row, area_at, cell_at, column_at
from bot.sources.extract.sheets.cell_formats import BUILT_IN
from bot.sources.extract.sheets.cells import CellStyle, Font, Text
from bot.sources.extract.sheets.conditional import Rule
from bot.sources.extract.sheets.dates import day_count
from bot.sources.extract.sheets.grid import (
    PIXELS_PER_CHARACTER,
    PIXELS_PER_POINT,
    Sheet,
    write_workbook,
)
from bot.sources.extract.sheets.overlays import add_overlays

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ZERO = re.compile(r"0(\.0*)?")


def read_excel(package: Package) -> Content:
    workbook = package.main_tree()
    listed = [sheet for sheet in workbook.findall("sheets/sheet") if sheet.get("state", "visible") == "visible"]
    listed = [sheet for sheet in listed if sheet.get("r:id")]  # An old macro module has no part.
    check_pages(len(listed))
    relations, reader = package.relations(package.main), _SheetReader(package, workbook)
    sheets = (reader.read(sheet.get("name", ""), relations[sheet.attrib["r:id"]].part) for sheet in listed)
    return write_workbook(sheets, package.title())


class _SheetReader:
    """Reads sheets with the strings and styles that they share."""

    def __init__(self, package: Package, workbook: Element) -> None:
        self._package = package
        self._strings: list[Text] = []
        with suppress(KeyError):  # The part is optional.
            self._strings += map(_text, package.stream(package.related(package.main, "sharedStrings"), "si"))
        self._from_1904 = any(options.get("date1904") in ON for options in workbook.findall("workbookPr"))
        styles = package.tree(package.related(package.main, "styles"))
        self._styles = _styles(styles, self._from_1904)
        self._effects = {  # of each conditional style: whether it strikes out, and whether it sets a number format
            str(index): (xml_value(style, "font/strike") in ON, style.find("numFmt") is not None)
            for index, style in enumerate(styles.iterfind("dxfs/dxf"))
        }
        # A program that cannot work out formulas saves 0 for each, and asks Excel to recalculate.
        self._zero_is_placeholder = any(
            options.get("fullCalcOnLoad") in ON
            or options.get("calcId") == "0"
            or options.get("calcOnSave", "1") not in ON
            for options in workbook.findall("calcPr")
        )
        self._unsaved_arrays: list[Area] = []

    def read(self, name: str, part: str) -> Sheet:
        sheet, number = Sheet(name), -1
        self._unsaved_arrays = []
        for tag, element in _elements(self._package, part):
            if tag == "row":
                number = int(element.get("r", number + 2)) - 1
                sheet.add_cells(number, self._row(element, number))
                if (height := _size(element, "ht", PIXELS_PER_POINT)) is not None:
                    sheet.heights.set(number, number, height)
            elif tag == "col" and (width := _size(element, "width", PIXELS_PER_CHARACTER)) is not None:
                sheet.widths.set(int(element.get("min", 0)) - 1, int(element.get("max", 0)) - 1, width)
            elif tag == "sheetFormatPr":
                sheet.heights.usual = _size(element, "defaultRowHeight", PIXELS_PER_POINT) or sheet.heights.usual
                sheet.widths.usual = _size(element, "defaultColWidth", PIXELS_PER_CHARACTER) or sheet.widths.usual
            elif tag == "mergeCell":
                sheet.merged.append(area_at(element.get("ref", "")))
            elif tag == "conditionalFormatting":
                sheet.rules += self._rules(element)
        sheet.comments = dict(_notes(self._package.tree(self._package.related(part, "comments"))))
        add_overlays(sheet, self._package, part)
        return sheet

    def _rules(self, formatting: Element) -> Iterator[Rule]:
        """The rules for some ranges. Those that Excel 2007 could not hold have their ranges and style within them."""
        areas = [area_at(name) for name in (formatting.get("sqref") or formatting.findtext("{*}sqref", "")).split()]
        for rule in formatting.iterfind("{*}cfRule") if areas else ():
            own = xml_value(rule, "{*}dxf/{*}font/{*}strike") in ON, rule.find("{*}dxf/{*}numFmt") is not None
            condition = rule.findtext("{*}formula", "") if rule.get("type") == "expression" else ""
            # Programs disagree on the origin, unless the first range has the top left corner.
            origin = min(area.top for area in areas), min(area.left for area in areas)
            effects = self._effects.get(rule.get("dxfId", ""), own)
            yield from (Rule(area, *effects, condition if origin == areas[0][:2] else "", origin) for area in areas)

    def _row(self, row: Element, number: int) -> Row:
        cells: Row = {}
        column = -1
        if self._unsaved_arrays:
            self._unsaved_arrays = [area for area in self._unsaved_arrays if area.bottom >= number]
        for cell in row:
            place = cell.get("r")
            column = column_at(place.rstrip("0123456789")) if place else column + 1
            if len(cell) and (text := self._cell(cell, column)):
                cells[column] = text
        return cells

    def _cell(self, cell: Element, column: int) -> str:
        parts = {local(part.tag): part for part in cell}
        style, kind = self._styles[cell.get("s", "0")], cell.get("t", "n")
        if "is" in parts:
            return style.text(_text(parts["is"]))
        value = parts["v"].text or "" if "v" in parts else None
        if (formula := parts.get("f")) is not None and self._is_unsaved(value, kind):
            if formula.get("t") == "array":
                self._unsaved_arrays.append(area_at(formula.get("ref", "")))
            return style.formula(formula.text)
        if value == "0" and any(area.left <= column <= area.right for area in self._unsaved_arrays):
            return style.formula(None)
        return self._value(value, kind, style) if value else ""

    def _is_unsaved(self, value: str | None, kind: str) -> bool:
        if not value:
            return value is None or kind != "str"
        return self._zero_is_placeholder and kind in ("n", "str") and bool(_ZERO.fullmatch(value))

    def _value(self, value: str, kind: str, style: CellStyle) -> str:
        match kind:
            case "n":
                return style.number(value)
            case "s":
                return style.text(self._strings[int(value)])
            case "b":
                return style.boolean(value in ON)
            case "d":
                days = repr(day_count(value, self._from_1904))
                shown = style.number(days)
                return style.verbatim(value) if shown == CellStyle().number(days) else shown
            case "e":
                return style.verbatim(value)
            case _:
                return style.text(_unescaped(value))


def _elements(package: Package, part: str) -> Iterator[tuple[str, Element]]:
    """The elements of a sheet that lay out its cells, with their tags. They are emptied after use."""
    with package.open(part) as file:
        for _, element in iterparse(file):
            if (tag := local(element.tag)) in {"row", "col", "sheetFormatPr", "mergeCell", "conditionalFormatting"}:
                yield tag, element
                element.clear()


def _notes(comments: Element) -> Iterator[tuple[tuple[int, int], str]]:
    for note in comments.iter("comment"):
        yield cell_at(note.get("ref", "")), CellStyle().text(_text(next(note.iter("text"), note)))


def _size(element: Element, attribute: str, pixels_per_unit: float) -> float | None:
    if element.get("hidden") in ON:
        return 0
    return float(size) * pixels_per_unit if (size := element.get(attribute)) else None


def _styles(styles: Element, from_1904: bool) -> dict[str, CellStyle]:
    """Each cell style, by its index."""
    own = {int(item.attrib["numFmtId"]): item.get("formatCode", "") for item in styles.findall("numFmts/numFmt")}
    codes = BUILT_IN | own
    fonts = dict(enumerate(map(_font, styles.iterfind("fonts//font"))))
    blank = {str(index) for index, fill in enumerate(styles.iterfind("fills/fill")) if _is_blank(fill)} | {"0"}
    found: dict[str, CellStyle] = defaultdict(CellStyle)
    for index, style in enumerate(styles.iterfind("cellXfs//xf")):
        found[str(index)] = CellStyle(
            codes.get(int(style.get("numFmtId", 0)), ""),
            fonts.get(int(style.get("fontId", 0))),
            from_1904=from_1904,
            is_checkbox=style.find(".//xfComplement") is not None,
            is_filled=style.get("fillId", "0") not in blank,
        )
    return found


def _font(font: Element) -> Font:
    position = xml_value(font, "{*}vertAlign")
    name = xml_value(font, "{*}name") or xml_value(font, "{*}rFont")
    return Font(
        xml_value(font, "{*}strike") in ON,
        None if position == "baseline" else position,
        name,
        _is_white(font.find("{*}color")),
    )


def _is_blank(fill: Element) -> bool:
    return fill.find("patternFill[@patternType='solid']") is not None and _is_white(fill.find("patternFill/fgColor"))


def _is_white(colour: Element | None) -> bool:
    if colour is None or float(colour.get("tint", 0)) < 0:
        return False
    return (
        colour.get("rgb", "").upper().endswith("FFFFFF") or colour.get("theme") == "0" or colour.get("indexed") == "9"
    )


def _text(item: Element) -> Text:
    """A string item's text or runs, without the phonetic reading that Japanese cells carry."""
    runs = [run for run in item if local(run.tag) in ("r", "t")]
    if len(runs) == 1 and not len(runs[0]):
        return _unescaped(runs[0].text or "")
    texts = [(run.findtext("{*}t", "") if len(run) else run.text or "", run.find("{*}rPr")) for run in runs]
    return [(_unescaped(text), None if font is None else _font(font)) for text, font in texts]


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text
