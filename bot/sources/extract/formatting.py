"""Writing formatting that changes a text's meaning as plain characters: strike-outs, powers, boxes and symbol fonts."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Literal, NamedTuple

from bot.sources.extract.numerals import numeral
from bot.text.characters import SPACED_STOPS, WIDE_STOPS

BOXES = ("☐", "☒", "▣")  # empty, ticked and undecided
HIDDEN_SLIDE = "[hidden slide, left out]"
UNREAD_OBJECT = "[embedded object, not read]"  # such as a chart, a workbook or an equation of another program
MARGINS = ("Page header", "Page footer")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[^\W\d]|[-+−–].+|(?!\[).*\d.*")  # and not the "th" of 4th, a ® or a [1]
# A sentence, or as much of one as any quote would show.
_STRETCH = re.compile(
    rf"\S.{{0,120}}?(?:[{SPACED_STOPS}](?=\s)|[{WIDE_STOPS}]|$)|\S.{{0,120}}(?<=\S)(?=\s)|\S.{{0,120}}", re.MULTILINE
)

_SYMBOL = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    "\xa0ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
)
_FONTS: dict[str, Mapping[int, str | int]] = {
    "symbol": dict(enumerate(_SYMBOL[0], 0x20)) | dict(enumerate(_SYMBOL[1], 0xA0)),
    "wingdings": str.maketrans("JLlmnopqrx¡¢£¤¥§¨ßàèûüýþ", "☺☹●○■☐☐❑❑☒○○○◉◉▪☐←→→✗✓☒☑"),
    "wingdings 2": str.maketrans("*05OPQRSTUV\x98\x99\x9a\x9b\x9c\x9d\x9e¢£¤", "☐☐☐✗✓☒☑☒☒⊗⊗●○○○◉◉◉■☐☐"),
    "webdings": str.maketrans("acgnr", "✓☐■●✗"),
}
# Such a font's characters are also numbered from U+F000.
_FONTS = {name: {**signs, **{0xF000 + code: sign for code, sign in signs.items()}} for name, signs in _FONTS.items()}
_CHECK_MARKS = set("☐☑☒❏❑□✓✔✗✘")
_STOCK_BULLET = "❑"  # one of the ornaments that PowerPoint offers, and so no checkbox on a slide
_PAGE_NUMBER = re.compile(r"\d{0,3}")
# Text is moved up or down by less than this only to align it. A percentage is of the font's height.
_LEAST_SHIFT = {"half-points": 4, "percent": 15}
_LONGEST_REPEATED = 300  # characters of a cell that spans rows


class StyledText(NamedTuple):
    """A piece of text with uniform formatting, which Office calls a run."""

    text: str
    struck: bool = False
    position: str | None = None  # "superscript" or "subscript"
    label: str | None = None  # why the text does not stand as written, such as "hidden"


def joined(runs: Iterable[StyledText]) -> str:
    """The pieces as plain text, with struck-out parts labelled and superscripts kept."""
    text = ""
    after_label = False
    for label, group in groupby(
        (run for run in runs if run.text), lambda run: "struck out" if run.struck else run.label
    ):
        part = _positioned(group)
        if label:
            part = labelled(label, part)
        text += " " + part if after_label and part[:1].isalnum() else part
        after_label = bool(label) and part.endswith("]")
    return text


def labelled(label: str, text: str) -> str:
    """Wrap each sentence as "[label: …]", so that a quote from the middle of the text has the label too."""
    return _STRETCH.sub(
        lambda stretch: f"[{label}: {stretch[0].rstrip()}]" + (" " if stretch[0][-1].isspace() else ""), text
    )


def comment(author: str | None, text: str) -> str:
    return labelled(f"comment by {author}" if author else "comment", text)


def note_mark(number: int, *, is_endnote: bool) -> str:
    return f"[{numeral(number, 'lowerRoman' if is_endnote else 'decimal')}]"


def margin_lines(margins: Iterable[tuple[str, str]]) -> list[str]:
    """Each different header or footer, given with its label, that is more than a page number."""
    return [f"{label}: {text}" for label, text in dict.fromkeys(margins) if not _PAGE_NUMBER.fullmatch(text)]


def checkbox(checked: bool) -> str:
    return BOXES[checked]


def check_mark(bullet: str, font: str | None, *, on_slide: bool = False) -> str:
    """The box, tick or cross that a list's bullet shows. Empty for a bullet that is only an ornament."""
    sign = in_font(bullet, font)
    return sign if sign in _CHECK_MARKS and not (on_slide and sign == _STOCK_BULLET) else ""


def repeated(cell: str) -> str:
    """What a merged cell reads as in the further rows that it covers."""
    return cell if len(cell) <= _LONGEST_REPEATED else "[as above]"


def shifted(rise: float, unit: Literal["half-points", "percent"]) -> str | None:
    """The position of text that is moved up by `rise`, or down if that is negative."""
    return None if abs(rise) < _LEAST_SHIFT[unit] else "superscript" if rise > 0 else "subscript"


def superscript(text: str) -> str:
    """Superscript text written so that it stays a power: 10² and 10^(2.5), not 102 and 102.5."""
    power = text.strip()
    if not power.strip("0123456789+-−–"):
        return text.translate(_RAISED)
    return text.replace(power, f"^{bracketed(power)}") if _EXPONENT.fullmatch(power) else text


def bracketed(term: str) -> str:
    return term if re.fullmatch(r"\d+|\w|\([^()]*\)", term) else f"({term})"


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def in_font(text: str, font: str | None) -> str:
    """The characters that `text` shows in a symbol font. For example, Symbol draws an m as µ."""
    signs = _FONTS.get(font.lower()) if font else None
    return text.translate(signs) if signs else text


def _positioned(runs: Iterable[StyledText]) -> str:
    text = ""
    for position, group in groupby(runs, lambda run: run.position):
        part = "".join(run.text for run in group)
        if position == "superscript":
            part = superscript(part)
        elif position == "subscript" and text[-1:].isdigit():  # CO2 is clear, and is what people search for.
            part = part.translate(_LOWERED)
        text += part
    return text
