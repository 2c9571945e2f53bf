"""A page's text as spans.

PDFium's lines are measured word by word. Only a line that may hold more than plain prose is read by single characters.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from ctypes import byref, c_double, c_void_p, cast, create_string_buffer
from dataclasses import dataclass
from itertools import accumulate, compress, count, pairwise, repeat, starmap
from operator import add, itemgetter, ne, sub

from pypdfium2 import PdfTextPage, raw

from bot.sources.extract.formatting import StyledText, in_font
from bot.sources.extract.pdf import calls
from bot.sources.extract.pdf.bidi import RTL_LETTER
from bot.sources.extract.pdf.geometry import SLANTED, Box, Rule, Rules, on_page, turns_of, upright
from bot.sources.extract.pdf.spans import FIGURE_GAP, IDEOGRAPH, OVERPRINT, WIDE_GAP, Span
from bot.sources.extract.pdf.typesetting import beyond_ascii

HYPHEN = "\ufffe"  # PDFium's mark for a hyphen and the line's end after it
_SPACES = f" \t\xa0\r\n{HYPHEN}"
_LINE = re.compile(f"[^{_SPACES}](?:.*[^{_SPACES}])?")
_HYPHEN_AFTER = re.compile(f" *{HYPHEN}")
_UNSHOWN = re.compile("[\x00\x03\x93\x94\x96-\x98\ufeff]")
_SPECIAL = re.compile("[\uf020-\uf0ff¨ûýþ]")
_BLANK = re.compile("_{3,}")
_CONTENTS_LINE = re.compile(r"\d[\d.]* \D.*(?: \.){4} \d+")
_QUOTE = re.compile("['\"‘’“”]")
_PROSE_WIDTH, _INK_GAP, _SIDE_BEARING = 0.53, 0.85, 0.03  # ems
_WORDS = re.compile(r"[^\W\d]{3}")
_SYMBOL_FONT = re.compile(rb"(symbol|wingdings)[ -]?(\d?)", re.IGNORECASE)


@dataclass(slots=True)
class Line:
    """One of PDFium's lines: its range of characters, and the span that it is if it is level and has no gaps."""

    start: int
    end: int
    span: Span
    is_level: bool  # without raised or lowered text
    has_gaps: bool  # or anything else for which each character's place is needed


class Characters:
    """The characters of one page, with their places."""

    def __init__(self, page: PdfTextPage) -> None:
        self.page = page
        self._handle = cast(page.raw, c_void_p)
        self._matrix, self._rectangle = raw.FS_MATRIX(), [c_double() for _ in range(4)]
        self._to_matrix, self._to_rectangle = byref(self._matrix), [byref(edge) for edge in self._rectangle]
        total = page.count_chars()
        self.text = calls.text_of(self._handle, total)  # with one character for each of PDFium's indices
        if len(self.text) != total:
            codes = map(calls.unicode_of, repeat(self._handle), range(total))
            text = "".join(chr(code) if 0 <= code <= 0x10FFFF else "\0" for code in codes)
            self.text = _UNSHOWN.sub("\0", text).replace("\x02", HYPHEN)
        others = beyond_ascii(self.text)
        self.has_right_to_left, self.has_ideographs = bool(RTL_LETTER.search(others)), bool(IDEOGRAPH.search(others))

    def lines(self, without: Collection[int] = ()) -> list[Line]:
        """The page's lines, `without` the characters at these indices."""
        text = "".join("\n" if n in without else each for n, each in enumerate(self.text)) if without else self.text
        lines = list(starmap(self._line, _ranges_of_lines(text)))
        # A table's fullest rows are as dense as prose, so the search for gaps spreads from its other rows.
        waiting = [index for index, line in enumerate(lines) if line.has_gaps or _is_sparse(line.span)]
        measured = set(waiting)
        for index in waiting:
            line = lines[index]
            is_contents = (
                line.span.text[0].isdigit() and not line.span.turns and _CONTENTS_LINE.fullmatch(line.span.text)
            )
            line.has_gaps = not is_contents and (line.has_gaps or self._has_gaps(line))
            if line.has_gaps:
                waiting += (near := {max(index - 1, 0), min(index + 1, len(lines) - 1)} - measured)
                measured |= near
        for line in lines if _is_special(self.text) else ():
            line.has_gaps |= _is_special(line.span.text)
        return lines

    def _line(self, start: int, end: int) -> Line:
        """A line, judged by the ink of each of its text objects."""
        text, handle, (left, top, right, bottom) = self.text[start:end], self._handle, self._rectangle
        turns, base, size = self.setting(start)
        to_left, to_top, to_right, to_bottom = self._to_rectangle
        is_level, has_gaps, first, last = True, False, math.inf, -math.inf
        for index in range(0 if turns else calls.count_rectangles(handle, start, end - start)):
            calls.rectangle(handle, index, to_left, to_top, to_right, to_bottom)
            low, high = (bottom.value + base) / size, (top.value + base) / size
            if not ((-0.35 < low < 0.12 and 0.42 < high < 1.1) or _is_punctuation(low, high, text)):
                is_level, has_gaps = False, has_gaps or high - low > 2
            if not index:
                first = left.value
            elif not -0.5 * size < left.value - last < _INK_GAP * size:
                first, has_gaps = min(first, left.value), True
            last = max(last, right.value) if has_gaps else right.value
        if first > last:
            boxes = self.boxes([start, end - 1], turns)
            has_gaps, first, last = True, min(box.left for box in boxes), max(box.right for box in boxes)
        if not is_level:  # It may begin with a footnote's number.
            _, base, size = max(
                (turns, base, size), self.setting((start + end) // 2), self.setting(end - 1), key=itemgetter(2)
            )
        margin = _SIDE_BEARING * size
        span = Span(text.replace(HYPHEN, "-"), first - margin, last + margin, base, size, start, turns)
        return Line(start, end, span, is_level, has_gaps)

    def _has_gaps(self, line: Line) -> bool:
        """Whether any two of a line's words are far apart. Digits may be so without a space between them."""
        text = line.span.text.replace(". .", "...").replace(". .", "...")  # A dotted leader is one word.
        if not _WORDS.search(text):
            return len(text) > 1
        spaces = map(add, accumulate(map(len, text.split(" ")[:-1])), count(line.start))
        edges = calls.boxes(self._handle, [space + side for space in spaces for side in (-1, 1)])
        return max(map(sub, edges[4::8], edges[2::8]), default=0) > _INK_GAP * line.span.size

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

    def parts(self, line: Line, walls: Rules, strikes: Rules) -> Iterator[Span]:
        """The line cut where its size, baseline or strike-out changes, and at wide gaps and vertical rules."""
        text, may_cut = self.text, line.has_gaps or walls or strikes
        for own, (turns, base, size), is_ocr in self._runs(line):
            if not may_cut:
                own[1:-1] = []  # Only its ends matter.
            lefts, rights = self._sides(own, turns)
            if not turns and len(own) > 1 and lefts[-1] - lefts[0] < size / 2 and self._runs_down(own, size):
                turns, base = 3, -rights[0]
                lefts, rights = self._sides(own, turns)
            cuts = self._cuts(own, lefts, rights, base, size, walls) if may_cut and turns != SLANTED and own[1:] else []
            struck = []
            if strikes and (through := strikes.through(base, size)) and not self._hangs(own, base, size):
                struck = [is_struck(through, (left + right) / 2) for left, right in zip(lefts, rights, strict=True)]
                cuts += compress(count(1), map(ne, struck, struck[1:]))
            for begin, stop in pairwise([0, *sorted(set(cuts)), len(own)]):
                start = own[begin]
                words = self._shown(start, own[stop - 1] + 1)
                spaced = text[start - 1].isspace() if start > line.start else None
                runs = (StyledText(words, struck=True),) if struck and struck[begin] else ()
                left, right = min(lefts[begin:stop]), max(rights[begin:stop])
                yield Span(words, left, right, base, size, start, turns, spaced, runs, False, is_ocr)

    def _runs(self, line: Line) -> list[tuple[list[int], tuple[int, float, float], bool]]:
        """The indices and setting of each stretch of a line that is set alike, and whether it is OCR's."""
        text, start = self.text[line.start : line.end], line.start
        indices = [index for index, character in enumerate(text, start) if character not in " \t\xa0\0"]
        objects = list(map(calls.object_of, repeat(self._handle), indices))
        is_ocr, has_signs = bool(objects) and calls.is_invisible(objects[0]), bool(_SPECIAL.search(text))
        runs: list[tuple[list[int], tuple[int, float, float], bool]] = []
        for first, stop in (
            pairwise([0, *compress(count(1), map(ne, objects, objects[1:])), len(objects)]) if objects else ()
        ):
            setting = self.setting(indices[first])
            if runs and runs[-1][1] == setting and not has_signs:
                runs[-1][0].extend(indices[first:stop])
            else:
                runs.append((indices[first:stop], setting, is_ocr))
        return runs

    def _hangs(self, indices: list[int], base: float, size: float) -> bool:
        """Whether this is a sign that hangs from its baseline, as a sum's does. No rule above that touches it."""
        return len(indices) == 1 and size * -2 < self.page.get_charbox(indices[0])[3] + base < 0.1 * size

    def _sides(self, indices: list[int], turns: int) -> tuple[list[float], list[float]]:
        if turns:
            boxes = self.boxes(indices, turns)
            return [box.left for box in boxes], [box.right for box in boxes]
        edges = calls.boxes(self._handle, indices)
        return edges[::4].tolist(), edges[2::4].tolist()

    def _runs_down(self, indices: list[int], size: float) -> bool:
        """Whether upright characters stand below each other, as in vertical Japanese."""
        return self.page_origin(indices[0])[1] - self.page_origin(indices[-1])[1] > size / 2

    def _cuts(
        self, indices: list[int], lefts: list[float], rights: list[float], base: float, size: float, walls: Rules
    ) -> list[int]:
        text, gaps = self.text, list(map(sub, lefts[1:], rights))
        narrow = (0.1 if walls else FIGURE_GAP) * size
        cuts = [
            n
            for n, gap in enumerate(gaps, 1)
            if gap > narrow
            and (
                gap > (FIGURE_GAP if text[indices[n - 1]].isdigit() else WIDE_GAP) * size
                or (walls and walls.cross(rights[n - 1] - 0.5, lefts[n] + 0.5, base - 0.3 * size))
            )
        ]
        if min(gaps) < -OVERPRINT * size:  # drawn out of order, or over the text before
            cuts += [
                n for n, gap in enumerate(gaps, 1) if gap < -(OVERPRINT if text[indices[n]].isdigit() else 3) * size
            ]
        for blank in _BLANK.finditer(text, indices[0], indices[-1] + 1):
            cuts += [n for edge in blank.span() if 0 < (n := bisect_left(indices, edge)) < len(indices)]
        return cuts

    def _shown(self, start: int, end: int) -> str:
        """The characters of one text object, with the signs that a symbol font draws in place of its codes."""
        text = self.text[start:end].replace("\0", "")
        return self.with_symbols(text.replace(HYPHEN, "-"), start) or "\ufffd"

    def with_symbols(self, text: str, index: int) -> str:
        if not (_SPECIAL.search(text) or (len(text) == 1 and text.isalpha()) or text == "£"):
            return text
        raw.FPDFText_GetFontInfo(self.page, index, name := create_string_buffer(128), len(name), None)
        if not (font := _SYMBOL_FONT.search(name.value)):
            return text
        family = b" ".join(font.groups()).decode().lower().strip()
        return "".join(in_font(sign, family) if family != "symbol" or sign >= "\uf000" else sign for sign in text)


def _ranges_of_lines(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each line, without the spaces around it."""
    for found in _LINE.finditer(text.replace("\r", "\n").replace(HYPHEN, "\n")):
        start, end = found.span()
        hyphen = text[end : end + 1] != "\r" and _HYPHEN_AFTER.match(text, end)
        yield start, hyphen.end() if hyphen else end


def is_struck(strikes: Sequence[Rule], x: float) -> bool:
    return any(rule.start < x < rule.end for rule in strikes)


def _is_special(text: str) -> bool:
    """Whether the text has a blank to be filled in, a character without a code, or what may be a symbol font's sign."""
    return "___" in text or "\0" in text or bool(_SPECIAL.search(beyond_ascii(text)))


def _is_sparse(line: Span) -> bool:
    """Whether a line is wider than prose of as many characters, or ends in a figure."""
    return line.right - line.left > _PROSE_WIDTH * line.size * len(line.text) or line.text[-1].isdigit()


def _is_punctuation(low: float, high: float, line: str) -> bool:
    """Whether ink between these heights above the baseline, in ems, is a stop or a quotation mark and not a script."""
    if low > 0.3:
        return high - low < 0.33 and high < 0.8 and bool(_QUOTE.search(line))
    return low > -0.35 and (high < 0.2 or (-0.05 < low < 0.12 and high < 1.1))
