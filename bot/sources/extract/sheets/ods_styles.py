"""The XML parts of an .ods workbook, and the styles that they declare."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from bot.sources.extract.office.package import Package
from bot.sources.extract.sheets.cells import CellStyle, Font

STYLE_TAGS = {"style:style", "number:number-style", "number:currency-style", "number:percentage-style"}
_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)")
_PIXELS = {"cm": 96 / 2.54, "mm": 96 / 25.4, "in": 96, "pt": 96 / 72, "pc": 16, "px": 1}


def stream(package: Package, part: str, tags: set[str]) -> Iterator[Element]:
    """Each element with one of the tags, emptied after use. Names keep the prefixes that every program gives them."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    ended: list[Element] = []

    def end(tag: str) -> None:
        element = builder.end(tag)
        if tag in tags:
            ended.append(element)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = builder.start, end, builder.data
    with package.open(part) as file:
        while piece := file.read(2**14):
            parser.Parse(piece)
            for element in ended:
                yield element
                element.clear()
            ended.clear()
        parser.Parse(b"", True)
        yield from ended


def pixels(length: str | None) -> float:
    found = _LENGTH.fullmatch(length) if length else None
    return float(found[1]) * _PIXELS[found[2]] if found else 0


class Styles:
    """The properties of each style, with those that it inherits."""

    plain = Font()

    def __init__(self, package: Package) -> None:
        self._properties: dict[str | None, dict[str, str]] = {}
        self._names: dict[str | None, str] = {}  # by the name that is displayed
        self.is_white = cache(self._is_white)
        self._fonts: dict[tuple[str | None, Font], Font] = {}
        with suppress(KeyError):  # The part is optional.
            for style in stream(package, "styles.xml", STYLE_TAGS):
                self.add(style)

    def add(self, style: Element) -> None:
        properties = {name: value for element in [*style, style] for name, value in element.items()}
        if lines := {properties.get(f"style:text-line-through-{name}") for name in ("style", "type")} - {None}:
            properties["struck"] = "none" if "none" in lines else "struck"
        self._names[style.get("style:display-name")] = style.get("style:name", "")
        self._properties[style.get("style:name", "")] = properties | {
            "text": "".join("".join(style.itertext()).split())
        }

    def named(self, name: str | None) -> str | None:
        """The style that has a name on display."""
        return name and self._names.get(name, name)

    def get(self, style: str | None, name: str) -> str | None:
        for _ in range(20):  # Parents may form a ring.
            if (properties := self._properties.get(style)) is None:
                break
            if name in properties:
                return properties[name]
            style = properties.get("style:parent-style-name")
        return None

    def font(self, style: str | None, outer: Font = plain) -> Font:
        """The font of a style within text whose font is `outer`. It is `plain` itself if it changes no text."""
        if not style:
            return outer
        if (style, outer) not in self._fonts:
            line = self.get(style, "struck")
            raised = self.get(style, "style:text-position")
            name = self.get(style, "style:font-name") or self.get(style, "fo:font-family") or outer.name
            font = Font(line != "none" if line else outer.struck, _position(raised) if raised else outer.position, name)
            self._fonts[style, outer] = self.plain if not font.position and CellStyle("", font).is_plain else font
        return self._fonts[style, outer]

    def has_number_format(self, style: str | None) -> bool:
        return self.get(style, "style:data-style-name") not in (None, "N0")  # N0 is the general format.

    def _is_white(self, style: str | None) -> bool:
        """Whether a cell style has white text and no fill, and its number format gives no colour."""
        return (
            (self.get(style, "fo:color") or "").lower() == "#ffffff"
            and self.get(style, "style:use-window-font-color") != "true"
            and (self.get(style, "fo:background-color") or "transparent").lower() in ("transparent", "#ffffff")
            and not self.get(self.get(style, "style:data-style-name"), "fo:color")
        )

    def hides_minus(self, style: str | None) -> bool:
        """Whether a cell style shows negative numbers like positive ones, but for their colour."""
        negative = self.get(style, "style:data-style-name")
        if self.get(negative, "style:condition") not in ("value()>=0", "value()<0"):
            return False
        return self.get(negative, "text") == self.get(self.get(negative, "style:apply-style-name"), "text")


def _position(setting: str) -> str | None:
    if setting.startswith(("sub", "-")):
        return "subscript"
    return None if setting.startswith("0") else "superscript"
