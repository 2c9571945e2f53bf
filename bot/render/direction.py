"""Bidirectional text: detects right-to-left text, and adds the Unicode marks that keep mixed text in order.

Slack's blocks have no field for direction, so the direction has to be written into the text.
"""

import re

from bot.text.characters import RIGHT_TO_LEFT
from bot.text.spans import Span, cut_spans, plain

RLM, LRM = "\u200f", "\u200e"  # Unicode's right-to-left and left-to-right marks
RLI, LRI, PDI = "\u2067", "\u2066", "\u2069"  # These open an isolate in each direction, and close one.
_RTL_LETTER = re.compile(f"[{RIGHT_TO_LEFT}]")
# A Latin name, perhaps with a version, followed by punctuation, a figure and a right-to-left unit: "Corio: 5 שנים".
_NAME_BEFORE_FIGURE = re.compile(
    rf"[A-Za-z][\d.)+# ]{{0,12}}?(?=(?:[:;] |(?<=[A-Za-z]), | [-–—] | \()[$€£₪+−-]?\d[\W\d]{{0,20}}[{RIGHT_TO_LEFT}])"
)


def has_rtl(text: str) -> bool:
    return bool(_RTL_LETTER.search(text))


def is_rtl(text: str, *, presumed: bool = False) -> bool:
    """Whether `text` reads right to left, which it does if more than a third of its words do.

    Pass `presumed` within a right-to-left report. One such word is then enough, as the rest may be names and terms.
    """
    if presumed or not has_rtl(text):
        return has_rtl(text)
    words = re.findall(r"[^\W\d_]+", text)
    return sum(map(has_rtl, words)) * 3 > len(words)


def with_figures_by_units(spans: list[Span]) -> list[Span]:
    """Add a right-to-left mark after a Latin name that a figure follows, as in "Corio: 5 שנים".

    Without the mark the figure joins the Latin name, and is drawn on the side away from its unit.
    """
    text, done = "".join("\0" * len(span.text) if span.code else span.text for span in spans), 0
    marked: list[Span] = []
    for name in _NAME_BEFORE_FIGURE.finditer(text):
        before, spans = cut_spans(spans, name.end() - done)
        marked, done = [*marked, *before, Span(RLM)], name.end()
    return [*marked, *spans]


def directed(spans: list[Span], rtl: bool) -> list[Span]:
    """Wrap spans in the marks that give them a direction, and isolate those that run the other way.

    Each line opens with a mark, for clients that detect direction, and an isolate, for those that do not.
    """
    opening = RLM + RLI if rtl else LRM + LRI
    pieces = [Span(opening)]
    for span in with_figures_by_units(spans) if rtl else spans:
        if rtl and (span.marker or span.role == "doubt_sign"):
            # Without the marks it would join an English word before it, and be drawn on that word's wrong side.
            pieces += [Span(RLM), span, Span(RLM)]
        elif (span.code or span.url or span.italic) and not span.marker and has_rtl(span.text) != rtl:
            inner = _opening_isolate(span.text, rtl)
            pieces += [Span(inner), span, Span(PDI)] if inner else [span]
        else:
            pieces.append(span if span.code else span._replace(text=span.text.replace("\n", f"{PDI}\n{opening}")))
    return [*pieces, Span(PDI)]


def _opening_isolate(text: str, within_rtl: bool) -> str:
    """The character that opens an isolate against the paragraph's direction. Empty for punctuation or several lines."""
    if "\n" in text or not re.search(r"\w", text):
        return ""
    return LRI if within_rtl else RLI


def directed_text(text: str, rtl: bool) -> str:
    """`text` with direction marks if it is right to left, otherwise unchanged."""
    return plain(directed([Span(text)], rtl)) if rtl else text
