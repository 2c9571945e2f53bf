"""Finding a quote in a text by its letters and digits alone."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice

from bot.content import Range

_CHUNK = re.compile(r".{1,400}(?:(?<=[.,．，]).)?", re.DOTALL)  # What follows a point decides whether it counts.
# A point or comma between digits is part of the number: 1.5 is not 15.
_IGNORED = re.compile(r"(?:[^\w.,]|_|(?<!\d)[.,]|[.,](?!\d))+")
_MOST_TRIED, _MOST_COMPARED = 200, 3
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SIGN = re.compile("[<>≤≥$€£₪]")
_POWER_OR_FRACTION = re.compile(r"(?<=\d)[²³¹⁰⁴-⁹₀-₉¼-¾⅐-⅞]")


def fold(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())


def _numbers(text: str) -> list[str]:
    """Folding loses where they end: 1-2 is not 12, nor 10² the same as 102."""
    return _NUMBER.findall(unicodedata.normalize("NFKD", _POWER_OR_FRACTION.sub(r" \g<0>", text)))


def _signs(text: str) -> Counter[str]:
    """Folding loses them, but < is not the same as >. PDFs reorder them."""
    return Counter(_SIGN.findall(unicodedata.normalize("NFKD", text)))


def _margin(text: str) -> int:
    """How far from a quote's letters its first signs may stand."""
    return 3 + (ignored.end() if (ignored := _IGNORED.match(text)) else 0)


class Locator:
    def __init__(self, text: str) -> None:
        self._text = text
        # Folding by chunk keeps the way back cheap: only the chunk of a match is looked at closely.
        self._chunks = [match.span() for match in _CHUNK.finditer(text)]
        folded = [self._fold(start, end) for start, end in self._chunks]
        self._starts = [0, *accumulate(map(len, folded))]
        self._folded = "".join(folded)

    def find(self, quote: str, *, near: int = 0, cut: bool = False) -> Range | None:
        """The first occurrence from `near` on, or else from the start. A `cut` quote may split words."""
        wanted = fold(quote)
        if not wanted:
            return None
        found = list(islice(self._matches(quote, wanted, near, cut), _MOST_COMPARED))
        # Where several match loosely, one that matches exactly is meant: 5% and not -5%.
        exact = [span for span in found if self._text[span[0] : span[1]].rstrip(".") == quote.rstrip(".")]
        return next(iter(exact or found), None) or (self.find(quote, cut=cut) if near else None)

    def _matches(self, quote: str, wanted: str, near: int, cut: bool) -> Iterator[Range]:
        origin = self._starts[max(bisect_right(self._chunks, (near, len(self._text))) - 1, 0)]
        numbers, signs, before, after = _numbers(quote), _signs(quote), _margin(quote), _margin(quote[::-1])
        for found in islice(self._occurrences(wanted, origin), _MOST_TRIED):
            start, end = self._with_punctuation(*found)
            # A sign that the quote leaves out, such as a currency before it, is no disagreement.
            inner, outer = self._text[found[0] : found[1]], self._text[max(found[0] - before, 0) : found[1] + after]
            agrees = _numbers(inner) == numbers and _signs(inner) <= signs <= _signs(outer)
            if found[0] >= near and (cut or (agrees and self._is_whole(*found))):
                yield start, end

    def _is_whole(self, start: int, end: int) -> bool:
        return not self._splits_word(start) and not self._splits_word(end)

    def _occurrences(self, wanted: str, origin: int) -> Iterator[Range]:
        while (origin := self._folded.find(wanted, origin)) >= 0:
            yield self._after(origin) - 1, self._after(origin + len(wanted) - 1)
            origin += 1

    def _after(self, folded_offset: int) -> int:
        """The offset in the text just after the character that became `folded_offset`."""
        index = bisect_right(self._starts, folded_offset) - 1
        start, end = self._chunks[index]
        count = folded_offset - self._starts[index] + 1
        return start + bisect_left(range(start, end + 1), count, key=lambda stop: len(self._fold(start, stop)))

    def _fold(self, start: int, end: int) -> str:
        """A point at the start counts if a digit stands before it."""
        if start and self._text[start - 1].isdecimal():
            return fold(self._text[start - 1 : end])[1:]
        return fold(self._text[start:end])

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
