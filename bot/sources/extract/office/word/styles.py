"""What a Word paragraph's style says about it."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from bot.sources.extract.office.package import ON, xml_value

_HEADING = re.compile(r"heading ([1-9])", re.IGNORECASE)
_BODY_TEXT = 9  # as an outline level
_LONGEST_ANCESTRY = 20


class Style(NamedTuple):
    """The properties of a paragraph that affect its text: its heading level, its list, and strike-out."""

    name: str | None = None
    outline_level: int = _BODY_TEXT
    list_id: str | None = None
    list_level: str | None = None
    struck: bool = False

    @property
    def heading_level(self) -> int | None:
        return self.outline_level + 1 if self.outline_level < _BODY_TEXT else None

    def overridden(self, properties: Element | None) -> "Style":
        return Style(
            self.name,
            int(xml_value(properties, "outlineLvl") or self.outline_level),
            xml_value(properties, "numPr/numId") or self.list_id,
            xml_value(properties, "numPr/ilvl") or self.list_level,
            self.struck,
        )


class Styles:
    """A document's named styles, each with what it inherits."""

    def __init__(self, root: Element) -> None:
        self._elements = {style.get("styleId"): style for style in root.iter("style")}
        self._styles = {name: self._resolved(name, _LONGEST_ANCESTRY) for name in self._elements}

    def of(self, properties: Element | None) -> Style:
        return self._styles.get(xml_value(properties, "pStyle"), Style()).overridden(properties)

    def strikes(self, run_properties: Element | None, paragraph: Style) -> bool:
        style = self._styles.get(xml_value(run_properties, "rStyle"), paragraph)
        return _is_struck(run_properties, inherited=style.struck or paragraph.struck)

    def _resolved(self, name: str | None, depth: int) -> Style:
        if name not in self._elements or not depth:
            return Style()
        element = self._elements[name]
        style = self._resolved(xml_value(element, "basedOn"), depth - 1)
        if heading := _HEADING.fullmatch(xml_value(element, "name") or ""):
            style = style._replace(outline_level=int(heading[1]) - 1)
        struck = _is_struck(element.find("rPr"), inherited=style.struck)
        return style._replace(name=name, struck=struck).overridden(element.find("pPr"))


def _is_struck(properties: Element | None, *, inherited: bool) -> bool:
    said = [value in ON for kind in ("strike", "dstrike") if (value := xml_value(properties, kind))]
    return any(said) if said else inherited
