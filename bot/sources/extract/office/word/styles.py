"""What a Word document's styles say about its paragraphs and runs."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from bot.sources.extract.office.package import ON, xml_value

_HEADING = re.compile(r"heading ([1-9])", re.IGNORECASE)
_BODY_TEXT = 9  # as an outline level
_LONGEST_ANCESTRY = 20
_LEAST_SHIFT = 4  # half-points. Text is moved by less only to align it.


class RunStyle(NamedTuple):
    """The properties of a run that affect its text. None is a property that is not set."""

    hidden: bool | None = None
    strike: bool | None = None
    double_strike: bool | None = None
    position: str | None = None  # "superscript", "subscript" or "baseline"
    shift: str | None = None  # the same, for text that is moved up or down by a distance
    font: str | None = None

    @property
    def struck(self) -> bool:
        return bool(self.strike or self.double_strike)

    def overridden(self, properties: Element | None) -> "RunStyle":
        style = self
        for element in () if properties is None else properties:
            match element.tag:
                case "vanish":
                    style = style._replace(hidden=element.get("val", "on") in ON)
                case "strike":
                    style = style._replace(strike=element.get("val", "on") in ON)
                case "dstrike":
                    style = style._replace(double_strike=element.get("val", "on") in ON)
                case "vertAlign":
                    style = style._replace(position=element.get("val"))
                case "position":
                    style = style._replace(shift=_shift(element.get("val", "")))
                case "rFonts" if (font := font_of(element)) != style.font and font:
                    style = style._replace(font=font)
        return style

    def combined(self, character: "RunStyle") -> "RunStyle":
        """A paragraph's style with a character style on top. Hiding or a strike-out that both set cancels out."""
        style = RunStyle._make(below if own is None else own for below, own in zip(self, character, strict=True))
        return style._replace(
            hidden=bool(self.hidden) != bool(character.hidden), strike=bool(self.strike) != bool(character.strike)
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
            self.runs,
        )


class Styles:
    """A document's named styles, each with what it inherits."""

    def __init__(self, root: Element) -> None:
        self._elements = {style.get("styleId"): style for style in root.iter("style")}
        self._plain = Style(runs=RunStyle().overridden(root.find("docDefaults/rPrDefault/rPr")))
        self._styles = {name: self._resolved(name, self._plain) for name in self._elements}
        self._characters = {name: self._resolved(name, Style()).runs for name in self._elements}
        for name, element in self._elements.items():
            if element.get("default") in ON and element.get("type") == "paragraph":
                self._plain = self._styles[name]

    def of(self, properties: Element | None) -> Style:
        return self._styles.get(xml_value(properties, "pStyle") or "", self._plain).overridden(properties)

    def of_run(self, properties: Element | None, paragraph: Style) -> RunStyle:
        character = self._characters.get(xml_value(properties, "rStyle") or "")
        return (paragraph.runs.combined(character) if character else paragraph.runs).overridden(properties)

    def _resolved(self, name: str | None, base: Style, depth: int = _LONGEST_ANCESTRY) -> Style:
        if name not in self._elements or not depth:
            return base
        element = self._elements[name]
        style = self._resolved(xml_value(element, "basedOn"), base, depth - 1)
        if heading := _HEADING.fullmatch(xml_value(element, "name") or ""):
            style = style._replace(outline_level=int(heading[1]) - 1)
        return style._replace(name=name, runs=style.runs.overridden(element.find("rPr"))).overridden(
            element.find("pPr")
        )


def font_of(fonts: Element | None) -> str | None:
    """The font that an rFonts element names for Latin letters."""
    return None if fonts is None else fonts.get("asciiTheme") or fonts.get("ascii")


def _shift(distance: str) -> str:
    """The position of text that is moved by `distance`, which is in half-points unless it ends in "pt"."""
    number = re.fullmatch(r"(-?\d+(?:\.\d+)?)(pt)?", distance)
    half_points = float(number[1]) * (2 if number[2] else 1) if number else 0
    return "baseline" if abs(half_points) < _LEAST_SHIFT else "superscript" if half_points > 0 else "subscript"
