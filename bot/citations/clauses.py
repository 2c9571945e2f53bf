"""Shortening a sentence that is too long to quote whole."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

from bot.citations.readable import BREAK, SENTENCE_END, trimmed
from bot.citations.terms import Terms, terms_of
from bot.content import Range

SENTENCE_CHARS = 1_200  # A sentence up to this length is quoted whole.
SHORT_CHARS = 340  # A quote of this length is never worth shortening.

_CLAUSE_END = re.compile(rf"[,;:،؛.]\s++|[，、；：]|\s[—–]\s|{BREAK}")
# A semicolon, a colon or an item's label begins a part that has a subject and a verb of its own.
_PART_END = re.compile(r"[;:؛；：.]\s*\Z")
_PART_LABEL = re.compile(r"(?:\w{1,6} )?\(\w{1,4}\)\s")
_STOP = re.compile(rf"[.!?][\"”')]{{0,3}}+\s++(?![a-z])|{BREAK}")
_LONGEST_CLAUSE = 550  # A longer one has to be cut between words.
_WORDS = re.compile(r"(?s).{1,150}(?:\s|\Z)|.{1,150}")
_FOCUS_CLAUSES, _FOCUS_CHARS = 12, 450
_OPENING_CHARS, _SIDE_CHARS = 400, 200


def shortened(text: str, sentence: Range, cited: Range, wanted: Terms) -> list[Range]:
    """The sentence whole if it fits. Otherwise its opening, the clauses that bear on the claim, and what frames them.

    What governs a clause, such as a negation or a condition, stands at the start of the sentence or of its own part,
    before a colon, just after the clause, or at the very end.
    """
    if sentence[1] - sentence[0] <= SENTENCE_CHARS:
        return [sentence]
    clauses, cited = _Clauses(text, sentence), _between_stops(text, sentence, cited)
    touched = range(clauses.index_at(cited[0]), clauses.index_at(cited[1] - 1) + 1)
    first, last = clauses.focus(touched, wanted)
    clauses.kept.update([0], touched if _stays_whole(text, sentence, cited) else range(first, last + 1))
    count, part = len(clauses.ranges), clauses.part_start(first)
    colon = next((index for index in reversed(range(first)) if clauses.ends_with_colon(index)), -1)
    clauses.keep(range(part, first), _SIDE_CHARS)
    clauses.keep(range(count), _OPENING_CHARS)
    clauses.keep(range(colon, -1, -1), _SIDE_CHARS)
    clauses.keep(range(last + 1, count), _SIDE_CHARS)
    clauses.keep([count - 1], _SIDE_CHARS)
    clauses.keep(range(part, first), SENTENCE_CHARS)
    clauses.keep(range(count), SENTENCE_CHARS)
    return [trimmed(text, *clauses.ranges[index]) for index in sorted(clauses.kept)]


def _between_stops(text: str, sentence: Range, cited: Range) -> Range:
    """The cited words, grown to the nearest full stops if that fits. `sentence` may be several with doubtful ends."""
    stops = list(_STOP.finditer(text, *sentence))
    start = max((stop.end() for stop in stops if stop.end() <= cited[0]), default=sentence[0])
    end = min((stop.end() for stop in stops if stop.end() >= cited[1]), default=sentence[1])
    grown = trimmed(text, start, end)
    return grown if _stays_whole(text, sentence, grown) else cited


def _stays_whole(text: str, sentence: Range, cited: Range) -> bool:
    """Whether the cited words leave room for the sentence's opening, or may be a sentence themselves."""
    before = text[max(cited[0] - 20, 0) : cited[0]].rstrip()
    opens = cited[0] <= sentence[0] or SENTENCE_END.search(before)
    closes = cited[1] >= sentence[1] or SENTENCE_END.search(text[slice(*cited)][-20:])
    return cited[1] - cited[0] <= SENTENCE_CHARS - (0 if opens and closes else _OPENING_CHARS)


class _Clauses:
    """A sentence's clauses, and which of them are kept."""

    def __init__(self, text: str, sentence: Range) -> None:
        self._text = text
        self.ranges: list[Range] = []
        self.kept: set[int] = set()
        ends = (end.end() for end in _CLAUSE_END.finditer(text, *sentence))
        for start, end in pairwise(dict.fromkeys([sentence[0], *ends, sentence[1]])):
            too_long = end - start > _LONGEST_CLAUSE
            self.ranges += map(re.Match.span, _WORDS.finditer(text, start, end)) if too_long else [(start, end)]

    def index_at(self, offset: int) -> int:
        return max(bisect_right(self.ranges, offset, key=lambda clause: clause[0]) - 1, 0)

    def ends_with_colon(self, index: int) -> bool:
        return self._words(index).rstrip().endswith((":", "："))

    def part_start(self, index: int) -> int:
        while index and not (_PART_END.search(self._words(index - 1)) or _PART_LABEL.match(self._words(index))):
            index -= 1
        return index

    def focus(self, among: range, wanted: Terms) -> tuple[int, int]:
        """The first and last of the shortest run of clauses that has the most of the claim's terms."""
        hits = {index: own for index in among if (own := terms_of(self._words(index)) & wanted)}
        best, run = (0, 0), (among[0], among[0])
        for first in hits:
            found: Terms = frozenset()
            for last in range(first, min(first + _FOCUS_CLAUSES, among.stop)):
                length = self.ranges[last][1] - self.ranges[first][0]
                if last > first and length > _FOCUS_CHARS:
                    break
                found |= hits.get(last, frozenset())
                if (len(found), -length) > best:
                    best, run = (len(found), -length), (first, last)
        return run

    def keep(self, indices: Iterable[int], share: int) -> None:
        """Keeps these in turn, until their `share` of characters or the quote's room is used up."""
        room = SENTENCE_CHARS - sum(len(self._words(index)) for index in self.kept)
        for index in indices:
            length = len(self._words(index))
            room -= 0 if index in self.kept else length
            if share <= 0 or room < 0:
                return
            share -= length
            self.kept.add(index)

    def _words(self, index: int) -> str:
        return self._text[slice(*self.ranges[index])]
