"""An OpenDocument file's styles, and the numbers that they give to clauses and list items."""

import re
from xml.etree.ElementTree import Element

from bot.sources.extract.converted.document import INDENT
from bot.sources.extract.formatting import check_mark
from bot.sources.extract.numerals import BY_FIRST_NUMERAL, numeral
from bot.sources.extract.office.package import local

Properties = dict[str, str]  # by their names without namespaces
Counts = dict[int, int]  # the latest number on each level of a list

_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text", "page": "drawing-page"}
_FAMILIES |= {name: name for name in ("table", "table-row", "table-cell", "section")}
_PROPERTY_GROUPS = ("text-properties", "drawing-page-properties")
_NUMERALS = {"": "none", **BY_FIRST_NUMERAL}
_NUMERALS |= {"א, י, ק, ...": "hebrew1", "א, ב, ג, ...": "hebrew2", "01, 02, 03, ...": "decimalZero"}
_NUMERALS |= {"أ, ب, ت, ...": "arabicAlpha", "①, ②, ③, ...": "decimalEnclosedCircle"}
OUTLINE = "\0"  # stands for the list style that numbers headings


def attributes(element: Element) -> Properties:
    return {local(name): value for name, value in element.items()}


class Styles:
    """The styles in the given XML parts. Those of a later part replace those of an earlier one."""

    def __init__(self, *roots: Element) -> None:
        self._styles: dict[tuple[str, str], Element] = {}
        page_styles = (each for root in roots for each in root.iterfind("*/{*}page-layout//*"))
        shape_styles = (each for root in roots for each in root.iterfind("*/*/{*}graphic-properties"))
        # Whether the pages have a colour, or some shape lies behind the text.
        self.has_backdrop = any(map(_is_fill, map(attributes, page_styles))) or any(
            attributes(each).get("run-through") == "background" for each in shape_styles
        )
        self._resolved: dict[tuple[str, str], Properties] = {}
        self._lists: dict[str, dict[int, Properties]] = {}
        for element in (element for root in roots for element in root.iterfind("*/*")):
            tag, given = local(element.tag), attributes(element)
            if tag == "style":
                self._styles[given.get("family", ""), given.get("name", "")] = element
            elif tag in ("list-style", "outline-style"):
                levels = [_level(level) for level in element]
                name = OUTLINE if tag == "outline-style" else given.get("name", "")
                self._lists[name] = self._lists[given.get("name", "")] = {
                    int(each.get("level", 1)): each for each in levels
                }

    def of(self, element: Element) -> Properties:
        """The text properties that an element's style sets."""
        for name, value in element.items():
            if local(name) == "style-name":
                shape = "presentation" if "presentation" in name else "graphic" if "drawing" in name else ""
                return self._properties((_FAMILIES.get(local(element.tag), shape), value))
        return {}

    def label(self, style: str, level: int, counts: Counts, start: str | None, *, on_slide: bool = False) -> str:
        """Count an item of a list, and return its number or bullet."""
        levels = self._lists.get(style, {})
        for upper in range(1, level):
            counts.setdefault(upper, int(levels.get(upper, {}).get("start-value", 1)))
        rule = levels.get(level, {})
        counts[level] = int(start or (counts[level] + 1 if level in counts else rule.get("start-value", "1")))
        for deeper in [each for each in counts if each > level]:
            del counts[deeper]
        if rule.get("kind") not in ("list-level-style-number", "outline-level-style"):
            mark = check_mark(rule.get("bullet-char", ""), rule.get("font") or self._font_of(rule), on_slide=on_slide)
            return "" if style == OUTLINE else INDENT * (level - 1) + (mark or "•")

        def number(at: int) -> str:
            return numeral(counts.get(at, 1), _NUMERALS.get(levels.get(at, {}).get("num-format", ""), "decimal"))

        if pattern := rule.get("num-list-format"):
            return re.sub(r"%(\d\d?)%", lambda place: number(int(place[1])), pattern).strip()
        shown = map(number, range(max(level - int(rule.get("display-levels", 1)), 0) + 1, level + 1))
        return (rule.get("num-prefix", "") + ".".join(filter(None, shown)) + rule.get("num-suffix", "")).strip()

    def _font_of(self, level: Properties) -> str | None:
        return self._properties(("text", level.get("style-name", ""))).get("font")

    def _properties(self, key: tuple[str, str]) -> Properties:
        if key not in self._resolved:
            self._resolved[key] = {}  # A style may name itself as its parent.
            if (style := self._styles.get(key)) is not None:
                given = attributes(style)
                found = dict(self._properties((key[0], given.get("parent-style-name", ""))))
                for group in (attributes(group) for group in style if local(group.tag) in _PROPERTY_GROUPS):
                    found |= _with_font(group)
                if any(_is_fill(attributes(group)) for group in style.iter()):
                    found["backdrop"] = "true"
                if "list-style-name" in given:
                    found["list-style-name"] = given["list-style-name"]
                self._resolved[key] = found
        return self._resolved[key]


def _level(level: Element) -> Properties:
    """The rule for one level of a list, with its label's font."""
    text = {name: value for group in level.iterfind("{*}text-properties") for name, value in attributes(group).items()}
    return _with_font(text) | attributes(level) | {"kind": local(level.tag)}


def _is_fill(group: Properties) -> bool:
    """Whether properties put a colour or a picture behind text."""
    colour = group.get("background-color", "transparent").lower()
    return colour not in ("transparent", "#ffffff") or group.get("fill", "none") != "none" or "href" in group


def _with_font(group: Properties) -> Properties:
    """The properties, with the font's plain name under "font". A font's second use is named like Symbol1."""
    font = group.get("font-family") or group.get("font-name")
    return group | {"font": re.sub(r"(?<! )\d+$", "", font.strip("'"))} if font else group
