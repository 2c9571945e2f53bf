"""The paragraphs of a shape or a table cell in a drawing, with their list numbers and inherited formatting."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from bot.sources.extract.equations import office_equation
from bot.sources.extract.formatting import StyledText, check_mark, in_font, joined
from bot.sources.extract.numerals import numeral

_BULLETS = ("buNone", "buAutoNum", "buChar", "buBlip")
_SCHEME = re.compile(r"(.*?)(ParenBoth|ParenR|Period|Minus|Plain|)$")
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "hebrew2": "hebrew2",
    **dict.fromkeys(("circleNumDb", "circleNumWdBlack", "circleNumWdWhite"), "decimalEnclosedCircle"),
}


def paragraphs(body: Element, inherited: Sequence[Element]) -> Iterator[str]:
    """The text of each paragraph in `body`. `inherited` holds the list styles that apply to it, nearest first."""
    styles, counter = [*body.findall("lstStyle"), *inherited], _Counter()
    for paragraph in body.findall("p"):
        own = paragraph.findall("pPr")
        level = int(own[0].get("lvl", 0)) if own else 0
        levels = [found for style in styles for found in style.findall(f"lvl{level + 1}pPr")]
        defaults = [found for each in levels for found in each.findall("defRPr")]
        text = joined(_run(run, defaults) for run in paragraph if run.tag not in ("pPr", "endParaRPr"))
        bullet = _nearest(own + levels, _BULLETS)
        if bullet.tag == "buAutoNum":
            mark = counter.next(level, bullet) if text.strip() else ""
        else:
            counter.end(level)
            font = _nearest(own + levels, ("buFont", "buFontTx")).get("typeface")
            mark = check_mark(bullet.get("char", ""), font, on_slide=True)
        yield f"{mark} {text}" if mark and text.strip() else text


class _Counter:
    """The counters of one shape's lists. A list ends at an outer paragraph, or at one that is numbered otherwise."""

    def __init__(self) -> None:
        self._lists: dict[int, tuple[tuple[str, int], int]] = {}  # by level: its scheme and start, and its last number

    def next(self, level: int, bullet: Element) -> str:
        scheme, start = kind = bullet.get("type", "arabicPeriod"), int(bullet.get("startAt", 1))
        earlier, last = self._lists.get(level, (None, 0))
        self.end(level)
        number = last + 1 if earlier == kind else start
        self._lists[level] = kind, number
        numerals, punctuation = _SCHEME.findall(scheme)[0]
        return _PUNCTUATION.get(punctuation, "{}").format(numeral(number, _NUMERALS.get(numerals, "decimal")))

    def end(self, level: int) -> None:
        self._lists = {outer: state for outer, state in self._lists.items() if outer < level}


def _nearest(properties: list[Element], tags: tuple[str, ...]) -> Element:
    """The first child of `properties` that has one of `tags`, or else an empty element."""
    return next((child for each in properties for child in each if child.tag in tags), Element(""))


def _run(run: Element, defaults: list[Element]) -> StyledText:
    if run.tag == "br":
        return StyledText("\n")
    if (equation := next(run.iter("oMath"), None)) is not None:
        return StyledText(office_equation(equation))
    text = run.findtext("t", "")
    if not (properties := run.findall("rPr") + defaults):
        return StyledText(text)
    settings = {name: value for each in reversed(properties) for name, value in each.items()}
    fonts = {font.tag: font.get("typeface") for each in reversed(properties) for font in each}
    pieces = re.split("([\uf000-\uf0ff]+)", text)
    text = "".join(in_font(piece, fonts.get("sym" if index % 2 else "latin")) for index, piece in enumerate(pieces))
    position = {"0": None, "-": "subscript"}.get(settings.get("baseline", "0")[:1], "superscript")
    return StyledText(text, settings.get("strike", "noStrike") != "noStrike", position)
