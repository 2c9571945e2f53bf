"""The list styles that a slide's shapes inherit from its layout and that layout's master."""

from functools import cache, partial
from xml.etree.ElementTree import Element

from bot.sources.extract.office.drawings import ListStyles
from bot.sources.extract.office.package import Package

_PLACEHOLDER = "nvSpPr/nvPr/ph"
# A master has one placeholder for titles and one for all kinds of content.
_ON_MASTER = {"title": "title", "ctrTitle": "title"}


class Layouts:
    """A presentation's layouts, each of which is read once."""

    def __init__(self, package: Package) -> None:
        self._tree, self._related = cache(package.tree), cache(package.related)
        self._inherited = cache(self._styles)

    def list_styles(self, layout: str) -> ListStyles:
        return partial(self._of_shape, layout)

    def _of_shape(self, layout: str, shape: Element) -> list[Element]:
        if not layout or (placeholder := shape.find(_PLACEHOLDER)) is None:
            return []
        return self._inherited(layout, placeholder.get("idx", "0"), placeholder.get("type", "obj"))

    def _styles(self, layout: str, index: str, kind: str) -> list[Element]:
        """The styles of a placeholder, nearest first. Its twin in the layout has its index, or else its type."""
        placeholders = _placeholders(self._tree(layout))
        twins = [each for each in placeholders if each[0].get("idx", "0") == index]
        twins += [each for each in placeholders if each[0].get("type", "obj") == kind]
        styles = twins[0][1] if twins else []
        kind = _ON_MASTER.get(kind, "body")
        master = self._tree(self._related(layout, "slideMaster"))
        on_master = next((found for each, found in _placeholders(master) if each.get("type") == kind), [])
        return [*styles, *on_master, *master.findall(f"txStyles/{kind}Style")]


def _placeholders(page: Element) -> list[tuple[Element, list[Element]]]:
    """Each placeholder of a layout or a master, with its list style."""
    return [
        (each, shape.findall("txBody/lstStyle")) for shape in page.iter("sp") for each in shape.findall(_PLACEHOLDER)
    ]
