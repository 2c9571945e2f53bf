"""Text cut into runs of one direction. Word takes the direction of spaces and punctuation from their run."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from bot.render.direction import LRM, RLM, has_rtl
from bot.render.export.document import own_direction
from bot.text.spans import Span, plain


class Run(NamedTuple):
    span: Span
    rtl: bool


# Over one letter for each character: L and R are letters, D a digit or a sign that clings to a word, N the rest.
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "ET": "D", "NSM": "D"}
_AGAINST = {True: re.compile(r"L(?:[^R]*[LD])?"), False: re.compile(r"R(?:[^L]*[RD])?")}
_BRACKETS = {")": "(", "]": "["}


def runs_of(spans: list[Span], rtl: bool) -> Iterator[Run]:
    """Word draws Unicode's isolates as boxes, so marks keep a link, a marker or code apart from its neighbours."""
    mixed = rtl or has_rtl(plain(spans))
    for own, group in groupby(spans, key=lambda span: own_direction(span, rtl) if mixed else None):
        if own is None:
            yield from _split(list(group), rtl)
            continue
        for span in group:
            edges = [direction_mark(side) for side in dict.fromkeys([rtl, own])]
            yield from [*edges, *_split([span], own), *reversed(edges)]


def direction_mark(rtl: bool) -> Run:
    return Run(Span(RLM if rtl else LRM), rtl)


def _split(spans: list[Span], rtl: bool) -> Iterator[Run]:
    sides, start = _sides(plain(spans), rtl), 0
    for span in spans:
        done = 0
        for side, group in groupby(sides[start : start + len(span.text)]):
            end = done + len(list(group))
            yield Run(span._replace(text=span.text[done:end]), side)
            done = end
        start += done


def _sides(text: str, rtl: bool) -> list[bool]:
    sides = [rtl] * len(text)
    kinds = "".join(_KINDS.get(unicodedata.bidirectional(sign), "N") for sign in text)
    for stretch in _AGAINST[rtl].finditer(kinds):
        start, end = stretch.span()
        closing = text[end : end + 1]
        if closing in _BRACKETS and text.count(_BRACKETS[closing], start, end) > text.count(closing, start, end):
            end += 1
        sides[start:end] = [not rtl] * (end - start)
    return sides
