"""Finding a quote in a text by its letters and digits alone."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from bot.citations.markup import Range

_CHUNK = re.compile(r".{1,400}\S*", re.DOTALL)
# A point or comma between digits is part of the number: 1.5 is not 15.
_IGNORED = re.compile(r"(?:[^\w.,]|_|(?<!\d)[.,]|[.,](?!\d))+")


def fold(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())


class Locator:
    def __init__(self, text: str) -> None:
        self._text = text
        # Folding by chunk keeps the way back cheap: only the chunk of a match is looked at closely.
        self._chunks = [match.span() for match in _CHUNK.finditer(text)]
        folded = [fold(text[start:end]) for start, end in self._chunks]
        self._starts = [0, *accumulate(map(len, folded))]
        self._folded = "".join(folded)

    def find(self, quote: str, *, near: int = 0, cut: bool = False) -> Range | None:
        """The first occurrence from `near` on, or else the last one before. A `cut` quote may split words."""
        wanted = fold(quote)
        origin = self._starts[max(bisect_right(self._chunks, (near, len(self._text))) - 1, 0)]
        before = None
        for start, end in self._occurrences(wanted, origin) if wanted else ():
            if not cut and (self._splits_word(start) or self._splits_word(end)):
                continue
            if start >= near:
                return self._with_punctuation(start, end)
            before = self._with_punctuation(start, end)
        return before or (self.find(quote, cut=cut) if origin else None)

    def _occurrences(self, wanted: str, origin: int) -> Iterator[Range]:
        while (origin := self._folded.find(wanted, origin)) >= 0:
            yield self._after(origin) - 1, self._after(origin + len(wanted) - 1)
            origin += 1

    def _after(self, folded_offset: int) -> int:
        """The offset in the text just after the character that became `folded_offset`."""
        index = bisect_right(self._starts, folded_offset) - 1
        start, end = self._chunks[index]
        count = folded_offset - self._starts[index] + 1
        return start + bisect_left(range(start, end + 1), count, key=lambda stop: len(fold(self._text[start:stop])))

    def _splits_word(self, offset: int) -> bool:
        """So that "5 mg" is not found in "15 mg" or "0.5 mg", nor "safe" in "unsafe"."""
        before, after = self._text[max(offset - 2, 0) : offset], self._text[offset : offset + 2]
        pair = before[-1:] + after[:1]
        in_word = len(pair) == 2 and pair.isalnum() and all(character < "\u0e00" for character in pair)
        return in_word or bool(re.search(r"\d[.,]\0\d|\d\0[.,]\d", f"{before}\0{after}"))

    def _with_punctuation(self, start: int, end: int) -> Range:
        """Take in the signs that touch the match, such as a minus, a currency or a full stop."""
        if lead := re.search(r"(?<!\S)[^\w\s]{1,3}$", self._text[max(start - 4, 0) : start]):
            start -= len(lead[0])
        if tail := re.match(r"[^\w\s(\[“「（]{1,4}", self._text[end : end + 4]):
            end += len(tail[0])
        return start, end
