"""A page's Hebrew and Arabic in the order in which it is read.

PDFium reverses some parts of such a line and not others, so the line is rebuilt from where each glyph stands.
"""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from string import digits
from typing import NamedTuple

from pypdfium2 import PdfTextPage, raw

from bot.sources.extract.pdf.bidi import MIRRORED, RTL_LETTER, to_logical

_LINE = re.compile("[^\r\n\ufffe\x02]+[\ufffe\x02]?")
_MIDDLE = attrgetter("middle")
_NARROW_GAP, _WORD_GAP, _WIDE_GAP = 0.04, 0.15, 0.5  # of a glyph's height


class _Glyph(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    top: float
    places: range  # in PDFium's order

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def height(self) -> float:
        return self.top - self.bottom


def in_logical_order(page: PdfTextPage) -> str:
    text: str = page.get_text_range()
    if text.isascii() or not RTL_LETTER.search(text):
        return text
    lines = _lines(page)
    shown = [_as_shown(line) if _is_reordered(line) else None for line in lines]
    logical = iter(to_logical([line for line in shown if line is not None]))
    text = "\n".join(
        "".join(glyph.text for glyph in line) if visual is None else _with_tight_brackets(next(logical))
        for line, visual in zip(lines, shown, strict=True)
    )
    return re.sub("(?<=[\ufffe\x02])\n", "", text)  # PDFium's hyphen mark stands for the line's end too.


def _with_tight_brackets(line: str) -> str:
    """Move spaces out of brackets. In PDFs from Chromium, a mirrored bracket is on the wrong side of its space."""
    line = re.sub(r" ?([(\[«]) ", r" \1", line)
    return re.sub(r" (?=[)\]»])", "", line).strip()


def _lines(page: PdfTextPage) -> list[list[_Glyph]]:
    """The page's lines of glyphs. PDFium breaks a line at a raised footnote number, so its parts are rejoined."""
    lines: list[list[_Glyph]] = []
    for part in _parts(page):
        while lines and _side_by_side(lines[-1], part) and _has_right_to_left(lines[-1] + part):
            part = lines.pop() + part
        lines.append(part)
    return lines


def _parts(page: PdfTextPage) -> Iterator[list[_Glyph]]:
    handle, box = page.raw, raw.FS_RECTF()
    # Unlike the page's text, this has exactly one character for each of PDFium's indices.
    text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF)) for index in range(page.count_chars()))
    for line in _LINE.finditer(text):
        turns = round(raw.FPDFText_GetCharAngle(handle, line.start()) / (math.pi / 2)) % 4
        glyphs = []
        for index, character in enumerate(_unmirrored(line[0]), line.start()):
            raw.FPDFText_GetLooseCharBox(handle, index, box)
            edges = box.left, box.right, box.bottom, box.top
            for _ in range(turns):
                edges = -edges[3], -edges[2], edges[0], edges[1]
            glyphs.append(_Glyph(character, *edges, range(index, index + 1)))
        yield from _by_level(glyphs) if _has_right_to_left(glyphs) else [glyphs]


def _by_level(glyphs: list[_Glyph]) -> Iterator[list[_Glyph]]:
    """Split glyphs by their baseline. PDFium merges two lines when a note in the margin is level with both."""
    start, first = 0, None
    for index, glyph in enumerate(glyphs):
        if glyph.text.isalnum():
            if first and not _are_level(first, glyph):
                yield glyphs[start:index]
                start, first = index, None
            first = first or glyph
    yield glyphs[start:]


def _are_level(one: _Glyph, other: _Glyph) -> bool:
    return min(one.top, other.top) - max(one.bottom, other.bottom) >= 0.6 * min(one.height, other.height)


def _unmirrored(line: str) -> Iterator[str]:
    """Undo PDFium's mirroring of each bracket that comes after a right-to-left letter."""
    mirrored = bool(RTL_LETTER.match(next(filter(str.isalpha, line), "")))
    for character in line:
        if character.isalpha():
            mirrored = bool(RTL_LETTER.match(character))
        yield MIRRORED.get(character, character) if mirrored else character


def _has_right_to_left(line: list[_Glyph]) -> bool:
    return any(RTL_LETTER.match(glyph.text) for glyph in line)


def _is_reordered(line: list[_Glyph]) -> bool:
    return _has_right_to_left(line) and any(glyph.height > 0 for glyph in line)


def _side_by_side(line: list[_Glyph], part: list[_Glyph]) -> bool:
    one, other = (sorted(glyphs, key=lambda glyph: glyph.height)[len(glyphs) * 2 // 3] for glyphs in (line, part))
    if not _are_level(one, other):
        return False
    # Two lines of a note in the margin can both be level with one line of the text.
    letters = [glyph for glyph in line if glyph.text.isalnum()]
    return not any(
        letter.left < glyph.middle < letter.right for glyph in part if glyph.text.isalnum() for letter in letters
    )


def _as_shown(line: list[_Glyph]) -> list[str]:
    """The line's letters as displayed from left to right, each with its vowel marks."""
    spaces = sorted((glyph for glyph in line if glyph.text.isspace()), key=_MIDDLE)
    clusters = _clusters([glyph for glyph in line if not glyph.text.isspace()])
    shown = [cluster.text for cluster in clusters[:1]]
    for left, right in pairwise(clusters):
        near = spaces[bisect_left(spaces, left.left, key=_MIDDLE) : bisect_left(spaces, right.right, key=_MIDDLE)]
        shown += [" ", right.text] if _need_space(left, right, near) else [right.text]
    return shown


def _clusters(glyphs: list[_Glyph]) -> list[_Glyph]:
    bases = sorted((glyph for glyph in glyphs if not unicodedata.combining(glyph.text)), key=_MIDDLE)
    rights = [base.right for base in bases]
    for mark in (glyph for glyph in glyphs if unicodedata.combining(glyph.text)):
        base = bases[index := min(bisect_left(rights, mark.middle), len(bases) - 1)]
        places = range(min(base.places.start, mark.places.start), max(base.places.stop, mark.places.stop))
        bases[index] = base._replace(text=base.text + mark.text, left=min(base.left, mark.left), places=places)
    return bases


def _need_space(left: _Glyph, right: _Glyph, spaces: list[_Glyph]) -> bool:
    """Whether a space belongs between two glyphs. Those that PDFium adds have no width, and are often misplaced."""
    smaller, larger = sorted((left.height, right.height))
    gap = (right.left - left.right) / (larger or 1)
    if left.text in digits and right.text in digits and smaller < 0.8 * larger:  # a year, and a footnote's number
        return True
    in_a_row = left.places.stop == right.places.start or right.places.stop == left.places.start
    if in_a_row and left.text[0].isalnum() and right.text[0].isalnum():
        return gap > _WIDE_GAP
    if any(space.right - space.left > 0.1 * larger and left.middle < space.middle < right.middle for space in spaces):
        return True
    return gap > (_NARROW_GAP if spaces else _WORD_GAP)
