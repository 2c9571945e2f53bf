"""The numbers that Word puts before clauses and list items. The file holds only the rules for them."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from bot.sources.extract.formatting import check_mark
from bot.sources.extract.numerals import numeral
from bot.sources.extract.office.package import ON, xml_value
from bot.sources.extract.office.word.styles import Style, font_of


class Numbering:
    """The counters of a document's lists, which advance as its paragraphs are read in order."""

    def __init__(self, root: Element) -> None:
        rules = {rule.get("abstractNumId"): rule for rule in root.findall("abstractNum")}
        by_style = {name: rule for rule in rules.values() if (name := xml_value(rule, "styleLink"))}
        self._lists: dict[str | None, tuple[Element, dict[int, Element]]] = {}
        self._restarts: dict[tuple[str | None, int], int] = {}
        for instance in root.findall("num"):
            rule = rules.get(xml_value(instance, "abstractNumId"), Element(""))
            rule = by_style.get(xml_value(rule, "numStyleLink") or "", rule)
            levels = {int(level.get("ilvl", 0)): level for level in [*rule.iter("lvl"), *instance.iter("lvl")]}
            self._lists[instance.get("numId")] = rule, levels
            for override in instance.findall("lvlOverride"):
                if start := xml_value(override, "startOverride"):
                    self._restarts[instance.get("numId"), int(override.get("ilvl", 0))] = int(start)
        # Lists made from one rule go on counting from each other.
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)

    def next(self, style: Style) -> str:
        """Counts a paragraph, and returns its number or bullet, if it has one."""
        if style.list_id not in self._lists:
            return ""
        rule, levels = self._lists[style.list_id]
        linked = (depth for depth, level in levels.items() if style.name and xml_value(level, "pStyle") == style.name)
        depth = int(style.list_level or next(linked, 0))
        if depth not in levels:
            return ""
        counts = self._counts[rule]
        for other, level in levels.items():
            start = int(xml_value(level, "start") or 0)
            if other < depth:
                counts.setdefault(other, start)
            elif other == depth:
                counts[depth] = self._restarts.pop((style.list_id, depth), counts.get(depth, start - 1) + 1)
            elif depth < int(xml_value(level, "lvlRestart") or other):
                counts.pop(other, None)
        return _label(levels, depth, counts)


def _label(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    if xml_value(levels[depth].find("rPr"), "vanish") in ON:
        return ""
    if xml_value(levels[depth], "numFmt") == "bullet":
        mark = check_mark(xml_value(levels[depth], "lvlText") or "", font_of(levels[depth].find("rPr/rFonts")))
        return "  " * depth + (mark or "•")

    def number(placeholder: re.Match[str]) -> str:
        index = int(placeholder[1]) - 1
        kind = None if xml_value(levels[depth], "isLgl") in ON else xml_value(levels.get(index), "numFmt")
        return numeral(counts.get(index, 1), kind or "decimal")

    return re.sub(r"%(\d)", number, xml_value(levels[depth], "lvlText") or "").strip()
