"""Keeping Hebrew, English, digits and markers in order. Slack's blocks have no direction field, so the text says it."""

import re

from bot.text.spans import Span, cut_spans, plain

RLM, LRM = "\u200f", "\u200e"
RLI, LRI, PDI = "\u2067", "\u2066", "\u2069"
_RTL = "\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u0750-\u077f\ufb1d-\ufdc7\ufe70-\ufefc"
_RTL_LETTER = re.compile(f"[{_RTL}]")
# A Latin name, with a version perhaps, that punctuation parts from a figure and its right-to-left unit.
_NAME_BEFORE_FIGURE = re.compile(
    rf"[A-Za-z][\d.)+# ]{{0,12}}?(?=(?:[:;] |(?<=[A-Za-z]), | [-–—] | \()[$€£₪+−-]?\d[\W\d]{{0,20}}[{_RTL}])"
)


def has_rtl(text: str) -> bool:
    return bool(_RTL_LETTER.search(text))


def is_rtl(text: str, *, presumed: bool = False) -> bool:
    """Among right-to-left text (`presumed`) one such word is enough, since the rest may all be names and terms."""
    if presumed or not has_rtl(text):
        return has_rtl(text)
    words = re.findall(r"[^\W\d_]+", text)
    return sum(map(has_rtl, words)) * 3 > len(words)


def with_figures_by_units(spans: list[Span]) -> list[Span]:
    """In right-to-left text a figure joins the Latin word before it, and is drawn on that word's far side.

    A mark after the word keeps the 5 of "Corio: 5 שנים" beside its unit.
    """
    text, done = "".join("\0" * len(span.text) if span.code else span.text for span in spans), 0
    marked: list[Span] = []
    for name in _NAME_BEFORE_FIGURE.finditer(text):
        before, spans = cut_spans(spans, name.end() - done)
        marked, done = [*marked, *before, Span(RLM)], name.end()
    return [*marked, *spans]


def directed(spans: list[Span], rtl: bool) -> list[Span]:
    """The mark sets the direction where a client detects it; the isolate holds the order where one does not."""
    opening = RLM + RLI if rtl else LRM + LRI
    pieces = [Span(opening)]
    for span in with_figures_by_units(spans) if rtl else spans:
        if rtl and (span.marker or span.role == "doubt_sign"):
            # Or it would join an English word before it, and land on that word's far side.
            pieces += [Span(RLM), span, Span(RLM)]
        elif (span.code or span.url or span.italic) and not span.marker and has_rtl(span.text) != rtl:
            inner = _isolate(span.text, rtl)
            pieces += [Span(inner), span, Span(PDI)] if inner else [span]
        else:
            pieces.append(span if span.code else span._replace(text=span.text.replace("\n", f"{PDI}\n{opening}")))
    return [*pieces, Span(PDI)]


def _isolate(text: str, within_rtl: bool) -> str:
    """What opens a run against the paragraph's direction. Punctuation alone has no direction to guard."""
    if "\n" in text or not re.search(r"\w", text):
        return ""
    return LRI if within_rtl else RLI


def directed_text(text: str, rtl: bool) -> str:
    return plain(directed([Span(text)], rtl)) if rtl else text
