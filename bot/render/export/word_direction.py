"""Splits text into pieces of one direction, each of which becomes a run in a Word file.

Word takes the direction of spaces and punctuation from their run, so the split decides where they are drawn.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from bot.render.direction import LRM, RLM, has_rtl
from bot.render.export.document import isolated_direction
from bot.text.spans import Span, plain


class DirectedSpan(NamedTuple):
    """A span whose text all runs in one direction."""

    span: Span
    rtl: bool


# Unicode's bidirectional classes, reduced to one letter each. L and R are letters of each direction, D is a digit or a
# symbol that attaches to a word, and N is anything else.
_BIDI_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "ET": "D", "NSM": "D"}
# Finds, in a string of those letters, text that runs against the paragraph. The key is whether that is right to left.
_OPPOSITE_STRETCH = {True: re.compile(r"L(?:[^R]*[LD])?"), False: re.compile(r"R(?:[^L]*[RD])?")}
_BRACKETS = {")": "(", "]": "["}


def split_by_direction(spans: list[Span], rtl: bool) -> Iterator[DirectedSpan]:
    """Split a paragraph's spans wherever the direction changes. `rtl` is the paragraph's direction.

    Links, markers and code are isolated with direction marks, because Word draws Unicode's isolates as boxes.
    """
    mixed = rtl or has_rtl(plain(spans))
    for isolated, group in groupby(spans, key=lambda span: isolated_direction(span, rtl) if mixed else None):
        if isolated is None:
            yield from _split(list(group), rtl)
            continue
        for span in group:
            edges = [direction_mark(direction) for direction in dict.fromkeys([rtl, isolated])]
            yield from [*edges, *_split([span], isolated), *reversed(edges)]


def direction_mark(rtl: bool) -> DirectedSpan:
    """An invisible character with the given direction."""
    return DirectedSpan(Span(RLM if rtl else LRM), rtl)


def _split(spans: list[Span], rtl: bool) -> Iterator[DirectedSpan]:
    directions, start = _directions(plain(spans), rtl), 0
    for span in spans:
        done = 0
        for direction, group in groupby(directions[start : start + len(span.text)]):
            end = done + len(list(group))
            yield DirectedSpan(span._replace(text=span.text[done:end]), direction)
            done = end
        start += done


def _directions(text: str, rtl: bool) -> list[bool]:
    """For each character of `text`, whether it belongs in a right-to-left run."""
    directions = [rtl] * len(text)
    kinds = "".join(_BIDI_CLASSES.get(unicodedata.bidirectional(character), "N") for character in text)
    for stretch in _OPPOSITE_STRETCH[rtl].finditer(kinds):
        start, end = stretch.span()
        closing = text[end : end + 1]
        if closing in _BRACKETS and text.count(_BRACKETS[closing], start, end) > text.count(closing, start, end):
            end += 1
        directions[start:end] = [not rtl] * (end - start)
    return directions
