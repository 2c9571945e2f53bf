"""What a Word document's styles say about its paragraphs and runs."""

import re
from collections import defaultdict
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from bot.sources.extract.formatting import shifted
from bot.sources.extract.office.package import ON, xml_value

_HEADING = re.compile(r"heading ([1-9])", re.IGNORECASE)
_BODY_TEXT = 9  # as an outline level
_LONGEST_ANCESTRY = 20
_SHOWING_WHITE = {"highlight", "textOutline", "textFill", "shadow", "outline", "glow", "emboss", "imprint"}
_SWITCHES = {"vanish": "hidden", "strike": "strike", "dstrike": "double_strike"}
_EDGES = {"firstCol": 0x80, "lastCol": 0x100, "firstRow": 0x20, "lastRow": 0x40}  # each with its bit in tblLook


class RunStyle(NamedTuple):
    """The properties of a run that affect its text. None is a property that is not set."""

    hidden: bool | None = None
    strike: bool | None = None
    double_strike: bool | None = None
    position: str | None = None  # "superscript", "subscript" or "baseline"
    shift: str | None = None  # the same, for text that is moved up or down by a distance
    font: str | None = None
    is_white: bool | None = None
    is_shaded: bool | None = None  # whether a background or an outline would show white text

    @property
    def struck(self) -> bool:
        return bool(self.strike or self.double_strike)

    def overridden(self, properties: Element | None) -> "RunStyle":
        changes = {} if properties is None else dict(filter(None, map(_setting, properties)))
        return self._replace(**changes) if changes else self

    def combined(self, upper: "RunStyle") -> "RunStyle":
        """This style with a character's or a paragraph's on top. Hiding or a strike-out that both set cancels out."""
        style = RunStyle._make(below if own is None else own for below, own in zip(self, upper, strict=True))
        return style._replace(
            hidden=bool(self.hidden) != bool(upper.hidden), strike=bool(self.strike) != bool(upper.strike)
        )


class Style(NamedTuple):
    """The properties of a paragraph that affect its text: its heading level, its list, and its runs' style."""

    name: str | None = None
    outline_level: int = _BODY_TEXT
    list_id: str | None = None
    list_level: str | None = None
    runs: RunStyle = RunStyle()

    @property
    def heading_level(self) -> int | None:
        return self.outline_level + 1 if self.outline_level < _BODY_TEXT else None

    def overridden(self, properties: Element | None) -> "Style":
        if properties is None or not len(properties):
            return self
        return Style(
            self.name,
            int(xml_value(properties, "outlineLvl") or self.outline_level),
            xml_value(properties, "numPr/numId") or self.list_id,
            xml_value(properties, "numPr/ilvl") or self.list_level,
            self.runs._replace(is_shaded=True) if _is_shaded(properties) else self.runs,
        )


class Styles:
    """A document's named styles, each with what it inherits."""

    def __init__(self, root: Element) -> None:
        self._elements = {style.get("styleId"): style for style in root.iter("style")}
        self._plain = Style(runs=RunStyle().overridden(root.find("docDefaults/rPrDefault/rPr")))
        self._styles = {name: self._resolved(name, self._plain) for name in self._elements}
        self._characters = {name: self._resolved(name, Style()).runs for name in self._elements}
        self._shading: set[str | None] = set()  # the table styles that shade any cell
        self._table_parts: dict[tuple[str | None, str], list[Element]] = defaultdict(list)
        for name, element in self._elements.items():
            for ancestor in self._ancestry(name) if element.get("type") == "table" else ():
                self._shading |= {name} if ancestor.find(".//shd") is not None else set()
                self._table_parts[name, ""] += ancestor.findall("rPr")
                for part in ancestor.findall("tblStylePr"):
                    self._table_parts[name, part.get("type", "")] += part.findall("rPr")
            if element.get("default") in ON and element.get("type") == "paragraph":
                self._plain = self._styles[name]

    def of(self, properties: Element | None) -> Style:
        return self._styles.get(xml_value(properties, "pStyle") or "", self._plain).overridden(properties)

    def of_cell(self, table: Element | None, cell: Element | None, edges: set[str]) -> RunStyle:
        """What a table's style and shading give a cell's runs, from the properties of both.

        `edges` names the parts of the table that the cell is in, such as "firstRow".
        """
        style, name = RunStyle(), xml_value(table, "tblStyle")
        shaded = _is_shaded(table) or _is_shaded(cell) or name in self._shading
        for part in ("", *(edge for edge in _EDGES if edge in edges and _is_switched_on(table, edge))):
            for properties in self._table_parts.get((name, part), ()):
                style = style.overridden(properties)
        return RunStyle(style.hidden, style.strike, style.double_strike, is_shaded=shaded or None)

    def of_run(self, properties: Element | None, paragraph: Style) -> RunStyle:
        character = self._characters.get(xml_value(properties, "rStyle") or "")
        return (paragraph.runs.combined(character) if character else paragraph.runs).overridden(properties)

    def _ancestry(self, name: str | None, depth: int = _LONGEST_ANCESTRY) -> list[Element]:
        """A style, after those that it is based on."""
        if name not in self._elements or not depth:
            return []
        return [*self._ancestry(xml_value(element := self._elements[name], "basedOn"), depth - 1), element]

    def _resolved(self, name: str | None, style: Style) -> Style:
        for element in self._ancestry(name):
            if heading := _HEADING.fullmatch(xml_value(element, "name") or ""):
                style = style._replace(outline_level=int(heading[1]) - 1)
            style = style._replace(name=name, runs=style.runs.overridden(element.find("rPr")))
            style = style.overridden(element.find("pPr"))
        return style


def _is_shaded(properties: Element | None) -> bool:
    """Whether the properties of a paragraph, a cell or a table give it a background other than white."""
    return properties is not None and any(map(_has_colour, properties.findall("shd")))


def _has_colour(shading: Element) -> bool:
    return shading.get("fill", "auto").lower() not in ("auto", "ffffff") or shading.get("val", "nil") not in (
        "nil",
        "clear",
    )


def _is_switched_on(table: Element | None, edge: str) -> bool:
    """Whether a table uses its style's formatting for an edge."""
    look = None if table is None else table.find("tblLook")
    if look is None:
        return False
    return look.get(edge.replace("Col", "Column")) in ON or bool(int(look.get("val", "0"), 16) & _EDGES[edge])


def _setting(element: Element) -> tuple[str, Any] | None:
    """The field of `RunStyle` that one of a run's properties sets, and its value."""
    value = element.get("val", "on")
    match element.tag:
        case "vanish" | "strike" | "dstrike":
            return _SWITCHES[element.tag], value in ON
        case "vertAlign":
            return "position", value
        case "position":
            return "shift", _shift(value)
        case "rFonts" if font := font_of(element):
            return "font", font
        case "color":
            return "is_white", value.upper() == "FFFFFF"
        case "shd" if _has_colour(element):
            return "is_shaded", True
        case tag if tag in _SHOWING_WHITE and value not in ("none", "white"):
            return "is_shaded", True
    return None


def font_of(fonts: Element | None) -> str | None:
    """The font that an rFonts element names for Latin letters."""
    return None if fonts is None else fonts.get("asciiTheme") or fonts.get("ascii")


def _shift(distance: str) -> str:
    """The position of text that is moved by `distance`, which is in half-points unless it ends in "pt"."""
    number = re.fullmatch(r"(-?\d+(?:\.\d+)?)(pt)?", distance)
    half_points = float(number[1]) * (2 if number[2] else 1) if number else 0
    return shifted(half_points, "half-points") or "baseline"
