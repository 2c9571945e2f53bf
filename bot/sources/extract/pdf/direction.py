"""A page's Hebrew and Arabic in the order in which it is read.

PDFium reverses some parts of such a line and not others, so the line is rebuilt from where each glyph stands.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from string import digits
from typing import NamedTuple

from bot.sources.extract.formatting import StyledText, superscript
from bot.sources.extract.pdf.bidi import MIRRORED, RTL_LETTER, to_logical
from bot.sources.extract.pdf.characters import HYPHEN, Characters, is_struck
from bot.sources.extract.pdf.geometry import Rules
from bot.sources.extract.pdf.spans import Span, position_of

_LINE = re.compile(f"[^\r\n{HYPHEN}]+{HYPHEN}?")
_STRUCK = "\uffff"  # follows each struck letter while a line is reordered
_STRUCK_RUN = re.compile(f"((?:[^{_STRUCK}][\u0591-\u05c7\u064b-\u065f]*{_STRUCK}+ ?)*[^{_STRUCK}]{_STRUCK})")
_CELL_GAP = 0.8  # ems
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


def right_to_left_spans(characters: Characters, walls: Rules, strikes: Rules) -> tuple[list[Span], set[int]]:
    """The spans of the lines that have right-to-left letters, and the indices of those lines' characters."""
    lines = [line for line in _lines(characters) if _is_reordered(line)]
    spans, shown = [], []
    for line in lines:
        letters = sorted((glyph for glyph in line if RTL_LETTER.match(glyph.text)), key=attrgetter("height"))
        turns, base, size = characters.setting(letters[len(letters) // 2].places.start)
        spaces = sorted((glyph for glyph in line if glyph.text.isspace()), key=_MIDDLE)
        parts = _between_gaps(_clusters([glyph for glyph in line if not glyph.text.isspace()]), walls, size)
        for count, part in enumerate(reversed(parts)):
            start = characters.text.rfind("\n", 0, min(glyph.places.start for glyph in part)) + 1  # of PDFium's line
            span = Span("", part[0].left, part[-1].right, base, size, start + count / len(parts), turns)
            spans.append(span)
            shown.append(_as_shown(list(_styled(part, span, characters, strikes)), spaces))
    for span, text in zip(spans, to_logical(shown), strict=True):
        span.text = _with_tight_brackets(text).replace(HYPHEN, "-").replace("\0", "") or "\ufffd"
        if _STRUCK in span.text:
            pieces = enumerate(_STRUCK_RUN.split(span.text))
            span.runs = tuple(StyledText(piece.replace(_STRUCK, ""), bool(n % 2)) for n, piece in pieces)
    return spans, {glyph.places.start for line in lines for glyph in line}


def _between_gaps(clusters: list[_Glyph], walls: Rules, size: float) -> list[list[_Glyph]]:
    parts = [clusters[:1]]
    for left, right in pairwise(clusters):
        gap, y = right.left - left.right, -(left.top + left.bottom) / 2
        if gap > _CELL_GAP * size or (gap > 0.1 * size and walls.cross(left.right - 0.5, right.left + 0.5, y)):
            parts.append([])
        parts[-1].append(right)
    return parts


def _styled(clusters: list[_Glyph], line: Span, characters: Characters, strikes: Rules) -> Iterator[_Glyph]:
    """The clusters, with the struck ones marked, and each raised number as one, which has no direction
    unless it is the power of the number on its left.
    """

    def is_raised(glyph: _Glyph) -> bool:
        if glyph.text not in digits:
            return False
        _, base, size = characters.setting(glyph.places.start)
        return position_of(size, line.base - base, line.size) == "superscript"

    through = strikes.through(line.base, line.size)
    before: _Glyph | None = None
    for raised, group in groupby(clusters, is_raised):
        glyphs = list(group)
        if raised:
            is_power = before and before.text in digits and glyphs[0].left - before.right < 0.1 * line.size
            text = ("" if is_power else "\0") + superscript("".join(glyph.text for glyph in glyphs))
            glyphs = [glyphs[0]._replace(text=text, right=glyphs[-1].right)]
        before = glyphs[-1]
        for glyph in glyphs:
            text = characters.with_symbols(glyph.text, glyph.places.start) if glyph.text >= "\uf000" else glyph.text
            text += _STRUCK if through and is_struck(through, glyph.middle) else ""
            yield glyph if text == glyph.text else glyph._replace(text=text)


def _with_tight_brackets(line: str) -> str:
    """Move spaces out of brackets. In PDFs from Chromium, a mirrored bracket is on the wrong side of its space."""
    line = re.sub(r" ?([(\[«]) ", r" \1", line)
    return re.sub(r" (?=[)\]»])", "", line).strip()


def _lines(characters: Characters) -> list[list[_Glyph]]:
    """The page's lines of glyphs. PDFium breaks a line at a raised footnote number, so its parts are rejoined."""
    lines: list[list[_Glyph]] = []
    for part in _parts(characters):
        while lines and _side_by_side(lines[-1], part) and _has_right_to_left(lines[-1] + part):
            part = lines.pop() + part
        lines.append(part)
    return lines


def _parts(characters: Characters) -> Iterator[list[_Glyph]]:
    for line in _LINE.finditer(characters.text):
        indices = range(*line.span())
        boxes = characters.boxes(indices, characters.setting(line.start() + len(line[0]) - len(line[0].lstrip()))[0])
        glyphs = [
            _Glyph(character, box.left, box.right, -box.bottom, -box.top, range(index, index + 1))
            for index, character, box in zip(indices, _unmirrored(line[0]), boxes, strict=True)
        ]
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
    share = 0.4 if one.text.isdigit() != other.text.isdigit() else 0.6  # A digit may be raised.
    return min(one.top, other.top) - max(one.bottom, other.bottom) >= share * min(one.height, other.height)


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
    return _has_right_to_left(line) and any(glyph.height > 0 and glyph.text.isalpha() for glyph in line)


def _side_by_side(line: list[_Glyph], part: list[_Glyph]) -> bool:
    one, other = (sorted(glyphs, key=lambda glyph: glyph.height)[len(glyphs) * 2 // 3] for glyphs in (line, part))
    if not _are_level(one, other):
        return False
    # Two lines of a note in the margin can both be level with one line of the text.
    letters = [glyph for glyph in line if glyph.text.isalnum()]
    return not any(
        letter.left < glyph.middle < letter.right for glyph in part if glyph.text.isalnum() for letter in letters
    )


def _as_shown(clusters: list[_Glyph], spaces: list[_Glyph]) -> list[str]:
    """The letters as displayed from left to right, each with its vowel marks, and the spaces between them."""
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
