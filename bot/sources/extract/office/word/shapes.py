"""Which of a Word document's text boxes and other shapes are seen, in the modern markup and in the older VML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from bot.sources.extract.formatting import UNREAD_OBJECT
from bot.sources.extract.office.drawings import erase
from bot.sources.extract.office.package import ON

_PROPERTIES = {"anchor": "docPr", "inline": "docPr", "wsp": "cNvPr", "grpSp": "cNvPr"}  # of each kind of shape
_HIDING_STYLE = re.compile(r"visibility\s*:\s*hidden")


def show_shapes(root: Element) -> set[str]:
    """Write WordArt and notices of embedded objects as text. Erase hidden shapes, and return their relation ids."""
    for art in list(root.iter("textpath")):
        if words := art.get("string"):
            SubElement(art, "t").text = f" {words} "
    for embedded in [*root.iter("OLEObject"), *root.iter("objectEmbed")]:
        SubElement(embedded, "t").text = UNREAD_OBJECT
    return erase(list(_hidden(root)))


def has_backdrop(root: Element) -> bool:
    """Whether a part gives the page a colour, or puts a shape behind its text."""
    return (
        root.find("background") is not None
        or any(anchor.get("behindDoc") in ON for anchor in root.iter("anchor"))
        or any("z-index:-" in shape.get("style", "") for older in root.iter("pict") for shape in older)
    )


def _hidden(root: Element) -> Iterator[Element]:
    for tag, properties in _PROPERTIES.items():
        yield from (shape for shape in root.iter(tag) if any(p.get("hidden") in ON for p in shape.findall(properties)))
    for older in (*root.iter("pict"), *root.iter("object")):
        yield from (shape for shape in older if _HIDING_STYLE.search(shape.get("style", "")))
