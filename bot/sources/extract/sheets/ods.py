"""An .ods workbook. Each cell holds the text that it shows, so no number formats need to be applied."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.formatting import BOXES
from bot.sources.extract.office.package import Package
from bot.sources.extract.sheets.addresses import COLUMNS, ROWS, Area, Row, area_at, cell_at
from bot.sources.extract.sheets.cells import CellStyle, Font, Run, WhiteText, styled
from bot.sources.extract.sheets.conditional import Rule
from bot.sources.extract.sheets.dates import year_first
from bot.sources.extract.sheets.grid import Sheet, write_workbook
from bot.sources.extract.sheets.ods_styles import STYLE_TAGS, Styles, pixels, stream

_RULES = "calcext:conditional-format"
_LAYOUT_TAGS = {"table:table", "table:table-row", "table:table-column", "table:shapes", "office:forms", _RULES}
_PARAGRAPHS = ("text:p", "text:h")
_SPACES = {"text:s": " ", "text:tab": " ", "text:line-break": "\n"}
_BOX_STATES = {"checked": 1, "true": 1, "unknown": 2}
_REFERENCE = re.compile(r'"[^"]*"|\[([^\[\]]*)\]')
_SHEET_NAME = re.compile(r"\$?(?:'(?:[^']|'')*+'|[^\s.:']*+)\.")
_CONDITION = re.compile(r"formula-is\(\[\.([$\w]+)\](.*)\)")
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")


def read_ods(package: Package) -> Content:
    return write_workbook(_sheets(package))


def _sheets(package: Package) -> Iterator[Sheet]:
    styles = Styles(package)
    reader = _SheetReader(styles)
    for element in stream(package, "content.xml", _LAYOUT_TAGS | STYLE_TAGS):
        if element.tag in STYLE_TAGS:
            styles.add(element)
        elif element.tag != "table:table":
            reader.add(element)
        else:
            reader.sheet.name = element.get("table:name", "")  # A table without a name is a link's cache.
            if reader.sheet.name and styles.get(element.get("table:style-name"), "table:display") != "false":
                yield reader.sheet
            reader = _SheetReader(styles)


class _SheetReader:
    """Fills a sheet from the elements of its table, in their order."""

    def __init__(self, styles: Styles) -> None:
        self.sheet = Sheet()
        self._styles = styles
        self._row = 0
        self._column_styles: dict[int, str | None] = {}
        self._controls: dict[str | None, str] = {}

    def add(self, element: Element) -> None:
        if element.tag == "table:table-row":
            self._add_row(element)
        elif element.tag == "table:table-column":
            first = len(self._column_styles)
            count = min(int(element.get("table:number-columns-repeated", 1)), COLUMNS - first)
            style = element.get("table:default-cell-style-name")
            self._column_styles |= dict.fromkeys(range(first, first + count), style)
            if (width := self._size(element, "style:column-width")) is not None:
                self.sheet.widths.set(first, first + count - 1, width)
        elif element.tag == _RULES:
            self.sheet.rules += self._rules(element)
        elif element.tag == "table:shapes":
            self._add_shapes(element, 0, 0)
        else:
            self._controls = {each.get("form:id") or each.get("xml:id"): _control(each) for each in element.iter()}

    def _rules(self, formatting: Element) -> Iterator[Rule]:
        names = _SHEET_NAME.sub("", formatting.get("calcext:target-range-address", "")).split()
        for rule in formatting.iter():
            style = self._styles.named(rule.get("calcext:apply-style-name") or rule.get("calcext:style"))
            test = _CONDITION.fullmatch(rule.get("calcext:value", ""))
            condition = test[1] + test[2].removesuffix("()") if test else ""
            origin = cell_at(_SHEET_NAME.sub("", rule.get("calcext:base-cell-address", "")))
            effects = self._styles.font(style).struck, self._styles.has_number_format(style)
            yield from (Rule(area_at(name), *effects, condition, origin) for name in names)

    def _size(self, element: Element, name: str) -> float | None:
        if element.get("table:visibility", "visible") != "visible":
            return 0
        return pixels(self._styles.get(element.get("table:style-name"), name)) or None

    def _add_row(self, row: Element) -> None:
        cells: Row = {}
        column, row_style = 0, row.get("table:default-cell-style-name")
        for cell in row:
            given = cell.attrib
            count = int(given.get("table:number-columns-repeated", 1))
            if "table:number-rows-spanned" in given or "table:number-columns-spanned" in given:
                down, across = (int(given.get(f"table:number-{axis}-spanned", 1)) for axis in ("rows", "columns"))
                self.sheet.merged.append(Area(self._row, column, self._row + down - 1, column + across - 1))
            if len(cell) or "office:value-type" in given or "table:formula" in given:
                style = given.get("table:style-name") or row_style
                for each in (column,) if count == 1 else range(column, min(column + count, COLUMNS)):
                    if text := self._cell(cell, each, style or self._column_styles.get(each)):
                        cells[each] = text
            column += count
        end = self._row + int(row.get("table:number-rows-repeated", 1))
        for number in range(self._row, min(end, ROWS)) if cells else ():
            self.sheet.add_cells(number, cells)
        if (height := self._size(row, "style:row-height")) is not None:
            self.sheet.heights.set(self._row, end - 1, height)
        self._row = end

    def _cell(self, cell: Element, column: int, style: str | None) -> str:
        font = self._styles.font(style)
        if len(cell) == 1 and font is self._styles.plain and (only := cell[0]).tag == "text:p" and not len(only):
            text = only.text or ""  # as nearly every cell is
        else:
            text = self._rich_cell(cell, column, font)
        if date := cell.get("office:date-value"):
            text = year_first(text, date[:10])
        elif (
            cell.get("office:value", "").startswith("-")
            and text
            and "-" not in text
            and self._styles.hides_minus(style)
        ):
            text = f"-{text}"
        is_white = self._styles.is_white(style) and not any(map(len, cell))  # A span may have its own colour.
        return WhiteText(text) if is_white else text

    def _rich_cell(self, cell: Element, column: int, font: Font) -> str:
        runs: list[Run] = []
        for child in cell:
            if child.tag in _PARAGRAPHS:
                runs += [("\n", None), *self._runs(child, font)]
            elif child.tag == "office:annotation":
                self.sheet.comments[self._row, column] = self._text(child)
            else:
                self._add_shapes([child], self._row, column)
        return styled(runs[1:] if runs else [(_unformatted(cell), None)], font)

    def _runs(self, element: Element, font: Font) -> Iterator[Run]:
        if element.text:
            yield element.text, font
        for child in element:
            if child.tag in _SPACES:
                yield _SPACES[child.tag], font
            elif child.tag.startswith("text:"):
                yield from self._runs(child, self._styles.font(child.get("text:style-name"), font))
            if child.tail:
                yield child.tail, font

    def _text(self, shape: Element) -> str:
        """The paragraphs of a comment or a shape."""
        paragraphs = (each for each in shape.iter() if each.tag in _PARAGRAPHS)
        fonts = ((each, self._styles.font(each.get("text:style-name"))) for each in paragraphs)
        return "\n".join(filter(None, (styled(self._runs(each, font), font) for each, font in fonts)))

    def _add_shapes(self, shapes: Element | list[Element], row: int, column: int) -> None:
        for shape in shapes:
            if shape.get("draw:display") in ("none", "printer") or shape.get("draw:layer") == "hidden":
                continue
            if shape.tag in ("draw:g", "draw:a"):
                self._add_shapes(shape, row, column)
            elif text := self._controls.get(shape.get("draw:control", "")):
                y = pixels(shape.get("svg:y")) + pixels(shape.get("svg:height")) / 2
                self.sheet.add_control(row, column, pixels(shape.get("svg:x")), y, text)
            elif not any(child.tag == "draw:object" for child in shape):  # A chart's text only describes it.
                self.sheet.text_boxes.append(self._text(shape))


def _control(control: Element) -> str:
    for setting in control.iter("form:property"):
        if setting.get("form:property-name") == "EnableVisible" and setting.get("office:boolean-value") == "false":
            return ""
    label = control.get("form:label", "")
    if control.tag in ("form:checkbox", "form:radio"):
        state = control.get("form:current-state") or control.get("form:current-selected", "")
        return f"{BOXES[_BOX_STATES.get(state, 0)]} {label}"
    return label if control.tag in ("form:fixed-text", "form:frame") else control.get("form:current-value", "")


def _unformatted(cell: Element) -> str:
    """The value of a cell that was saved without its text."""
    kind = cell.get("office:value-type")
    if number := cell.get("office:value"):
        currency = cell.get("office:currency", "")
        return f"{CellStyle('0.##########%' if kind == 'percentage' else '').number(number)} {currency}".strip()
    if (value := cell.get(f"office:{kind}-value")) is not None:
        if kind == "time":
            return _DURATION.sub(r"\1:\2:\3", value)
        return value.upper() if kind == "boolean" else value.replace("T", " ") if kind == "date" else value
    if (formula := cell.get("table:formula")) and kind != "string":
        return "=" + _REFERENCE.sub(_reference, formula.partition("=")[2])
    return ""


def _reference(found: re.Match[str]) -> str:
    """A reference such as [.A1:.B2], as a formula bar shows it."""
    return found[0] if found[1] is None else found[1].removeprefix(".").replace(":.", ":")
