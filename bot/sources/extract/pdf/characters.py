"""A page's text as spans.

PDFium's lines are measured word by word. Only a line that may hold more than plain prose is read by single characters.
"""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from ctypes import byref, c_double, c_void_p, cast, create_string_buffer
from itertools import accumulate, chain, pairwise, repeat
from operator import sub
from typing import NamedTuple

from pypdfium2 import PdfTextPage, raw

from bot.sources.extract.formatting import StyledText, in_font
from bot.sources.extract.pdf import calls
from bot.sources.extract.pdf.geometry import SLANTED, Box, Rule, Rules, on_page, turns_of, upright
from bot.sources.extract.pdf.spans import FIGURE_GAP, WIDE_GAP, Span

HYPHEN = "\ufffe"  # PDFium's mark for a hyphen and the line's end after it
_LINE = re.compile(f"[^\\s{HYPHEN}](?:[^\r\n{HYPHEN}]*[^\\s{HYPHEN}])?(?: *{HYPHEN})?")
_AS_SPACE = str.maketrans(dict.fromkeys("\r\n\t\xa0", " "))
_UNSHOWN = re.compile("[\x00\x03\x93\x94\x96-\x98\ufeff]")
# Signs that may be a symbol font's, and blanks to be filled in.
_SPECIAL = re.compile("[\uf020-\uf0ff¨ûýþ]")
_BLANK = re.compile("_{3,}")
_WORDS = re.compile(r"[^\W\d]{3}")
_SYMBOL_FONT = re.compile(rb"symbol|wingdings(?![ -]?\d)", re.IGNORECASE)


class Line(NamedTuple):
    """One of PDFium's lines: its range of characters, and the span that it is if it is plain."""

    start: int
    end: int
    span: Span
    is_plain: bool


class Characters:
    """The characters of one page, with their places."""

    def __init__(self, page: PdfTextPage) -> None:
        self.page = page
        self._handle = cast(page.raw, c_void_p)
        self._matrix, self._rectangle = raw.FS_MATRIX(), [c_double() for _ in range(4)]
        self._to_matrix, self._to_rectangle = byref(self._matrix), [byref(edge) for edge in self._rectangle]
        self.text: str = page.get_text_range()  # with one character for each of PDFium's indices
        if len(self.text) != (count := page.count_chars()):
            codes = map(calls.unicode_of, repeat(self._handle), range(count))
            text = "".join(chr(code) if 0 <= code <= 0x10FFFF else "\0" for code in codes)
            self.text = _UNSHOWN.sub("\0", text).replace("\x02", HYPHEN)

    def lines(self) -> list[Line]:
        text, lines = self.text, []
        firsts, lasts = _word_ends(text)
        lefts = calls.boxes(self._handle, firsts)[::4]
        rights = calls.boxes(self._handle, lasts)[2::4]
        gaps = list(map(sub, lefts[1:], rights))
        has_special = bool(_SPECIAL.search(text)) or "___" in text or "\0" in text
        for start, end in map(re.Match.span, _LINE.finditer(text)):
            first, last = bisect_left(firsts, start), bisect_left(lasts, end - 1)
            words = text[start:end]
            turns, base, size = self.setting(start)
            span = Span(words.replace(HYPHEN, "-"), lefts[first], rights[last], base, size, start, turns)
            if turns:
                sides = self.boxes([start, end - 1], turns)
                span.left, span.right = sides[0].left, sides[1].right
            if span.right < span.left:
                span.left, span.right = min(lefts[first : last + 1]), max(rights[first : last + 1])
            is_plain = (
                not turns
                and max(gaps[first:last], default=0) < WIDE_GAP * size
                and self._is_level(start, end, span)
                and bool(_WORDS.search(words))
                and not (has_special and (_SPECIAL.search(words) or "___" in words or "\0" in words))
            )
            lines.append(Line(start, end, span, is_plain))
        return lines

    def setting(self, index: int) -> tuple[int, float, float]:
        """A character's quarter turns, baseline and font size."""
        matrix, size = self._matrix, calls.font_size(self._handle, index)
        calls.matrix_of(self._handle, index, self._to_matrix)
        if matrix.b == 0 and matrix.a > 0 and (height := size * abs(matrix.d)) > 2:
            return 0, -matrix.f, height
        turns = turns_of(matrix.a * size, matrix.b * size)
        x, y = self.page_origin(index)
        size = abs(size) * math.hypot(matrix.c, matrix.d)
        if size <= 2:  # A Type 3 font has a scale of its own.
            box = self.boxes([index], turns)[0]
            size = max(box.bottom - box.top, 2 * (box.right - box.left), size, 0.01)
        return turns, upright(x, y, x, y, turns).top, size

    def page_origin(self, index: int) -> tuple[float, float]:
        calls.origin_of(self._handle, index, *self._to_rectangle[:2])
        return self._rectangle[0].value, self._rectangle[1].value

    def boxes(self, indices: Sequence[int], turns: int) -> list[Box]:
        edges = calls.boxes(self._handle, indices)
        return list(map(upright, edges[::4], edges[3::4], edges[2::4], edges[1::4], repeat(turns)))

    def text_in(self, box: Box, turns: int) -> str:
        """The characters that a box covers, without those of the lines that it only touches."""
        third = (box.bottom - box.top) / 3
        inner = Box(box.left + 1, box.top + third, box.right - 1, box.bottom - third / 2)
        return str(self.page.get_text_bounded(*on_page(inner, turns)))

    def _is_level(self, start: int, end: int, span: Span) -> bool:
        """Whether the ink of each of the line's text objects follows the one before, and stands on the baseline."""
        (left, top, right, bottom), size, edge = self._rectangle, span.size, span.left
        for index in range(calls.count_rectangles(self._handle, start, end - start)):
            calls.rectangle(self._handle, index, *self._to_rectangle)
            low, high = (bottom.value + span.base) / size, (top.value + span.base) / size
            if not (-0.35 < low < 0.12 and high < 1.1 and -0.5 * size < left.value - edge < 1.2 * size):
                return False
            if low < -0.06 and high < 0.62 and right.value - left.value < 3 * size:  # perhaps a subscript
                return False
            edge = right.value
        return True

    def parts(self, line: Line, walls: Rules, strikes: Rules) -> Iterator[Span]:
        """The line cut wherever its text object, or being struck out, changes, and at wide gaps and vertical rules."""
        text, whole = self.text, line.span
        indices = [index for index in range(line.start, line.end) if text[index] not in " \t\xa0\0"]
        if not indices:
            return
        objects = list(map(calls.object_of, repeat(self._handle), indices))
        for first, last in pairwise([0, *(n for n in range(1, len(indices)) if objects[n] != objects[n - 1]), None]):
            own = indices[first:last]
            turns, base, size = self.setting(own[0])
            lefts, rights = self._sides(own, turns)
            if not turns and len(own) > 1 and lefts[-1] - lefts[0] < size / 2 and self._runs_down(own, size):
                turns, base = 3, -rights[0]
                lefts, rights = self._sides(own, turns)
            run = Span("", 0, 0, base, size, 0, turns, is_ocr=calls.is_invisible(objects[first]))
            through = strikes.through(base, size) if strikes else []
            if through and len(own) == 1 and not turns and self.page.get_charbox(own[0])[3] < 0.1 * size - base:
                through = []  # A sum sign hangs from its baseline, and may stand below a fraction's bar.
            struck = [is_struck(through, (a + b) / 2) for a, b in zip(lefts, rights, strict=True)] if through else []
            cuts = self._cuts(own, lefts, rights, run, walls) if turns != SLANTED else []
            cuts += [n for n in range(1, len(struck)) if struck[n] != struck[n - 1]]
            for begin, stop in pairwise([0, *sorted(set(cuts)), len(own)]):
                start = own[begin]
                words = self._shown(start, own[stop - 1] + 1)
                spaced = text[start - 1].isspace() if start > line.start else whole.spaced
                runs = (StyledText(words, struck=True),) if struck and struck[begin] else ()
                left, right = min(lefts[begin:stop]), max(rights[begin:stop])
                yield Span(words, left, right, base, size, start, turns, spaced, runs, is_ocr=run.is_ocr)

    def _sides(self, indices: list[int], turns: int) -> tuple[list[float], list[float]]:
        if turns:
            boxes = self.boxes(indices, turns)
            return [box.left for box in boxes], [box.right for box in boxes]
        edges = calls.boxes(self._handle, indices)
        return edges[::4], edges[2::4]

    def _runs_down(self, indices: list[int], size: float) -> bool:
        """Whether upright characters stand below each other, as in vertical Japanese."""
        return self.page_origin(indices[0])[1] - self.page_origin(indices[-1])[1] > size / 2

    def _cuts(self, indices: list[int], lefts: list[float], rights: list[float], run: Span, walls: Rules) -> list[int]:
        gaps, narrow = enumerate(map(sub, lefts[1:], rights), 1), 0.1 * run.size
        cuts = [
            n
            for n, gap in gaps
            if gap > narrow
            and (gap > FIGURE_GAP * run.size or (walls and walls.cross(rights[n - 1] - 0.5, lefts[n] + 0.5, run.y)))
        ]
        blanks = chain.from_iterable(map(re.Match.span, _BLANK.finditer(self.text, indices[0], indices[-1] + 1)))
        return cuts + [n for edge in blanks if 0 < (n := bisect_left(indices, edge)) < len(indices)]

    def _shown(self, start: int, end: int) -> str:
        """The characters of one text object, with the signs that a symbol font draws in place of its codes."""
        text = self.text[start:end]
        if text.isascii() and len(text) > 1:
            return text.replace("\0", "")
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").replace("\0", "")
        return self.with_symbols(text.replace(HYPHEN, "-"), start) or "\ufffd"

    def with_symbols(self, text: str, index: int) -> str:
        if not (_SPECIAL.search(text) or text in ("o", "ü")):
            return text
        raw.FPDFText_GetFontInfo(self.page, index, name := create_string_buffer(128), len(name), None)
        if not (font := _SYMBOL_FONT.search(name.value)):
            return text
        family = font[0].decode().lower()
        return "".join(in_font(sign, family) if family == "wingdings" or sign >= "\uf000" else sign for sign in text)


def is_struck(strikes: Sequence[Rule], x: float) -> bool:
    return any(rule.start < x < rule.end for rule in strikes)


def main_turns(lines: Sequence[Line]) -> int:
    """The quarter turns of most of the text."""
    counts = Counter[int]()
    if any(line.span.turns for line in lines):
        for line in lines:
            counts[line.span.turns] += line.end - line.start
    return max(counts, key=counts.__getitem__, default=0)


def _word_ends(text: str) -> tuple[list[int], list[int]]:
    """The indices of each word's first and last characters."""
    words = list(map(re.Match.span, _WORD.finditer(text)))
    return [start for start, _ in words], [end - 1 for _, end in words]


_WORD = re.compile(f"[^\\s{HYPHEN}]+{HYPHEN}?|{HYPHEN}")
