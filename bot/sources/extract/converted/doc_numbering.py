"""The numbers that a .doc file gives to clauses and list items. anydoc misses restarts, and items within tables."""

import re
from collections import defaultdict
from typing import NamedTuple

from bot.sources.extract.converted import doc_format as word
from bot.sources.extract.converted.doc_format import Properties, WordFile, number, properties_in, string_at
from bot.sources.extract.converted.document import INDENT
from bot.sources.extract.formatting import check_mark
from bot.sources.extract.numerals import numeral

_LISTS, _INSTANCES = 0x2E2, 0x2EA  # places in the file's header
_LIST_SIZE, _LEVEL_SIZE, _INSTANCE_SIZE = 28, 28, 16
_NUMERALS = {1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 18: "decimalEnclosedCircle"}
_NUMERALS |= {22: "decimalZero", 45: "hebrew1", 46: "arabicAlpha", 47: "hebrew2", 48: "arabicAbjad"}
_NUMERALS |= {23: "bullet", 58: "russianLower", 255: "none"}
_LEGAL, _OWN_RESTART = 0x04, 0x08  # a level's flags
_NEW_START, _NEW_LEVEL = 0x10, 0x20  # what an instance overrides


class _Level(NamedTuple):
    start: int
    numerals: str
    pattern: str  # The characters 0 to 8 stand for the levels' numbers.
    is_legal: bool  # All its numbers are in digits.
    restarts_under: int  # An item on a level less deep than this restarts it.
    font: str | None


class Numbering:
    """The counters of a file's lists, which advance as its paragraphs are read in order."""

    def __init__(self, file: WordFile) -> None:
        self._table, self._fonts = file.table, file.fonts
        self._instances: dict[int, tuple[int, dict[int, _Level]]] = {}  # each with its list's id
        self._restarts: dict[tuple[int, int], int] = {}
        self._counts: dict[int, dict[int, int]] = defaultdict(dict)  # The instances of one list count together.
        self._read_instances(file, self._read_lists(file))

    def next(self, paragraph: Properties) -> str:
        """Count a paragraph, and return its number or bullet, if it has one."""
        instance, depth = paragraph.get(word.LIST, 0), paragraph.get(word.LIST_LEVEL, 0)
        key, levels = self._instances.get(instance, (0, {}))
        if depth not in levels:
            return ""
        counts, level = self._counts[key], levels[depth]
        counts[depth] = self._restarts.pop((instance, depth), counts.get(depth, level.start - 1) + 1)
        for other, rule in levels.items():
            if other < depth:
                counts.setdefault(other, rule.start)
            elif depth < min(rule.restarts_under, other):
                counts.pop(other, None)
        if level.numerals == "bullet":
            return INDENT * depth + (check_mark(level.pattern, level.font) or "•")

        def shown(placeholder: re.Match[str]) -> str:
            at = ord(placeholder[0])
            return numeral(counts.get(at, 1), "decimal" if level.is_legal else levels.get(at, level).numerals)

        return re.sub("[\0-\b]", shown, level.pattern).strip()

    def _read_lists(self, file: WordFile) -> dict[int, dict[int, _Level]]:
        lists: dict[int, dict[int, _Level]] = {}
        heads = file.structure(_LISTS)
        at = number(file.main, _LISTS) + len(heads)  # The levels follow the lists.
        for start in range(2, len(heads) - _LIST_SIZE + 1, _LIST_SIZE):
            levels = lists[number(heads, start)] = {}
            for depth in range(1 if heads[start + 26] & 1 else 9):
                levels[depth], at = self._level(at)
        return lists

    def _read_instances(self, file: WordFile, lists: dict[int, dict[int, _Level]]) -> None:
        heads = file.structure(_INSTANCES)
        count = min(number(heads, 0), len(heads) // _INSTANCE_SIZE, 2**11)
        at = number(file.main, _INSTANCES) + 4 + count * _INSTANCE_SIZE
        for instance in range(1, count + 1):
            head = 4 + (instance - 1) * _INSTANCE_SIZE
            key, at = number(heads, head), at + 4
            levels = dict(lists.get(key, {}))
            for _ in range(number(heads, head + 12, 1)):
                start, flags, at = number(self._table, at), number(self._table, at + 4, 1), at + 8
                if flags & _NEW_LEVEL:
                    levels[flags & 15], at = self._level(at)
                    start = levels[flags & 15].start
                if flags & _NEW_START:
                    self._restarts[instance, flags & 15] = start
            self._instances[instance] = key, levels

    def _level(self, at: int) -> tuple[_Level, int]:
        """The level that is defined at an offset, and the offset after it."""
        head = self._table[at : at + _LEVEL_SIZE].ljust(_LEVEL_SIZE, b"\0")
        style_start = at + _LEVEL_SIZE + head[25]  # The label's character properties follow its paragraph's.
        font = self._fonts.get(
            dict(properties_in(self._table[style_start : style_start + head[24]])).get(word.FONT, -1)
        )
        pattern, end = string_at(self._table, style_start + head[24])
        numerals, restarts_under = _NUMERALS.get(head[4], "decimal"), head[26] if head[5] & _OWN_RESTART else 9
        return _Level(number(head, 0), numerals, pattern[:255], bool(head[5] & _LEGAL), restarts_under, font), end
