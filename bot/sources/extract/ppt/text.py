"""The text of one shape in a .ppt file, with its powers, strike-outs and list numbers."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from bot.sources.extract.formatting import StyledText, check_mark, in_font, joined, shifted
from bot.sources.extract.numerals import BY_FIRST_NUMERAL, numeral
from bot.sources.extract.ppt.records import Record

_HEADER, _WIDE_TEXT, _NARROW_TEXT, _STYLES = 0x0F9F, 0x0FA0, 0x0FA8, 0x0FA1
_FIELD, _FIELD_KINDS = "*", (0x0FD8, 0x0FF7, 0x0FF8, 0x0FF9, 0x0FFA)  # the slide number, dates, header and footer
_TITLE_TYPES, _BULLETED_TYPES = (0, 6), (1, 7, 8)

# A set of properties is a mask, and then those values whose bits the mask has. These list each value's bits and size.
# A size of 0 stands for a count of four-byte items, which follow it.
_BULLET, _FLAGS, _FONT, _SYMBOL_FONT, _SHIFT = 0xF, 0xFFFF, 1 << 16, 1 << 23, 1 << 19
_BULLET_SIGN, _BULLET_FONT = 1 << 7, 1 << 4
_IS_NUMBERED, _SCHEME = 1 << 25, 1 << 24
_PARAGRAPH = {_BULLET: 2, _BULLET_SIGN: 2, _BULLET_FONT: 2, 1 << 6: 2, 1 << 5: 4}
_PARAGRAPH |= {1 << bit: 2 for bit in (11, 12, 13, 14, 8, 10, 15)} | {1 << 20: 0, 1 << 16: 2, 7 << 17: 2, 1 << 21: 2}
_CHARACTER = {_FLAGS: 2, _FONT: 2, 1 << 21: 2, 1 << 22: 2, _SYMBOL_FONT: 2, 1 << 17: 2, 1 << 18: 4, _SHIFT: 2}
_NUMBERING = ({1 << 23: 2, _IS_NUMBERED: 2, _SCHEME: 4}, {1 << 20: 4}, {1: 2, 2: 2, 4: 2, 1 << 6: 2, 1 << 5: 4})
_STRUCK = 1 << 8

_SCHEMES = ("a.", "A.", "1)", "1.", "(i)", "i)", "i.", "I.", "(a)", "a)", "(A)", "A)", "(1)", "1", "(I)", "I)")

Properties = dict[int, int]  # by their bits in the mask; the mask itself is under 0


class Text(NamedTuple):
    """A shape's lines."""

    lines: list[str]
    is_title: bool = False


def split_texts(records: Iterable[Record]) -> list[dict[int, Record]]:
    """The records of each text in a sequence, by their kinds."""
    texts: list[dict[int, Record]] = []
    for record in records:
        if record.kind == _HEADER:
            texts.append({})
        if texts:
            texts[-1].setdefault(record.kind, record)
    return texts


def read_text(records: Mapping[int, Record], numbering: Record, fonts: Mapping[int, str]) -> Text:
    """`numbering` is the record in which PowerPoint 2000 and later keep the text's list numbers."""
    wide = records.get(_WIDE_TEXT, Record()).body
    # Styles count UTF-16 units, so each stays one character until the end.
    text = "".join(map(chr, wide[: len(wide) // 2 * 2].cast("H"))) or str(
        records.get(_NARROW_TEXT, Record()).body, "latin-1"
    )
    if text == _FIELD and not records.keys().isdisjoint(_FIELD_KINDS):
        return Text([])
    styles, kind = _Cursor(records.get(_STYLES, Record())), records[_HEADER].number(0)
    paragraphs, characters = styles.runs(len(text), _PARAGRAPH), styles.runs(len(text), _CHARACTER)
    labels, lines = _Labels(numbering, fonts, is_bulleted=kind in _BULLETED_TYPES), []
    for paragraph in re.finditer(r"[^\r]+", text):
        runs = list(characters.within(*paragraph.span()))
        if line := joined(_styled(text[start:end], style, fonts) for start, end, style in runs).strip():
            label = labels.next(next(paragraphs.within(*paragraph.span()))[2], runs[0][2])
            lines.append(f"{label} {line}" if label else line)
    return Text(lines, kind in _TITLE_TYPES)


class _Runs(NamedTuple):
    ends: list[int]
    styles: list[Properties]

    def within(self, start: int, end: int) -> Iterator[tuple[int, int, Properties]]:
        while start < end:
            index = bisect_right(self.ends, start)
            stop, style = (min(self.ends[index], end), self.styles[index]) if index < len(self.ends) else (end, {})
            yield start, stop, style
            start = stop


class _Cursor:
    """Reads a record's body from start to end."""

    def __init__(self, record: Record) -> None:
        self._record, self._at = record, 0

    def __bool__(self) -> bool:
        return self._at < len(self._record.body)

    def take(self, size: int) -> int:
        self._at += size
        return self._record.number(self._at - size, size)

    def properties(self, layout: Mapping[int, int]) -> Properties:
        mask = self.take(4)
        return {0: mask} | {bits: self.take(size or 4 * self.take(2)) for bits, size in layout.items() if mask & bits}

    def runs(self, length: int, layout: Mapping[int, int]) -> _Runs:
        """The styles of a text's paragraphs or characters. A paragraph's level is under -1."""
        runs, end = _Runs([], []), 0
        while self and end <= length:
            runs.ends.append(end := end + self.take(4))
            runs.styles.append({-1: self.take(2 if layout is _PARAGRAPH else 0)} | self.properties(layout))
        return runs


class _Labels:
    """The bullets and numbers of a text's paragraphs, which are asked for in order."""

    def __init__(self, numbering: Record, fonts: Mapping[int, str], *, is_bulleted: bool) -> None:
        self._fonts, self._is_bulleted = fonts, is_bulleted
        self._rules: list[Properties] = []
        self._counts: dict[int, tuple[int, int]] = {}  # by level: a scheme, and its items so far
        cursor = _Cursor(numbering)
        while cursor:
            rule, *_ = [cursor.properties(layout) for layout in _NUMBERING]
            self._rules.append(rule)

    def next(self, paragraph: Properties, first_character: Properties) -> str:
        level, index = min(paragraph.get(-1, 0), 8), first_character.get(_FLAGS, 0) >> 10 & 15
        rule = self._rules[index] if index < len(self._rules) else {}
        previous = self._counts.get(level, (-1, 0))
        self._counts = {upper: count for upper, count in self._counts.items() if upper < level}
        if not (paragraph[_BULLET] & 1 if paragraph.get(0, 0) & 1 else self._is_bulleted):
            return ""
        if not rule.get(_IS_NUMBERED):
            sign, font = chr(paragraph.get(_BULLET_SIGN, 0)), self._fonts.get(paragraph.get(_BULLET_FONT, -1))
            return "  " * level + (check_mark(sign, font, on_slide=True) or "•")
        scheme = rule.get(_SCHEME, 1 << 16 | 3)
        count = previous[1] if previous[0] == scheme else 0
        self._counts[level] = scheme, count + 1
        start, shape = divmod(scheme, 2**16)
        pattern = _SCHEMES[shape] if shape < len(_SCHEMES) else "1."
        return re.sub(r"\w", lambda sample: numeral(start + count, BY_FIRST_NUMERAL[sample[0]]), pattern)


def _styled(units: str, style: Properties, fonts: Mapping[int, str]) -> StyledText:
    text = units.replace("\v", "\n").encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = re.sub("[\uf020-\uf0ff]", lambda sign: in_font(sign[0], fonts.get(style.get(_SYMBOL_FONT, -1))), text)
    shift = (style.get(_SHIFT, 0) + 2**15) % 2**16 - 2**15
    struck = style.get(_FLAGS, 0) & style.get(0, 0) & _STRUCK
    return StyledText(in_font(text, fonts.get(style.get(_FONT, -1))), bool(struck), shifted(shift, "percent"))
