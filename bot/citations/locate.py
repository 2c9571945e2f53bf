"""Finding a quote in a text by its letters and digits, and confirming it by its numbers and signs."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from bot.citations.signs import fold, signs_agree
from bot.content import Range

_CHUNK = re.compile(
    r".{1,400}(?:(?<=[.,．，]).)?", re.DOTALL
)  # After a full stop or comma, one more character tells a decimal from punctuation.
_MOST_TRIED = 200
_EDGE_CHARS = 60  # how far from a quote's letters its first and last signs may stand
_PREFIX = re.compile(r"[a-z][-‐‑]\Z", re.IGNORECASE)


class Locator:
    """Finds quotes in one text, whatever their white space, case, punctuation and hyphenation."""

    def __init__(self, text: str) -> None:
        self.text = text
        # The text is folded in chunks, so that only one chunk is examined to map a match back to the text.
        self._chunks = [match.span() for match in _CHUNK.finditer(text)]
        folded = [self._fold(start, end) for start, end in self._chunks]
        self._starts = [0, *accumulate(map(len, folded))]
        self._folded = "".join(folded)

    def find(self, quote: str, *, near: int = 0, cut: bool = False) -> Range | None:
        """The first occurrence from `near` on, or else from the start. A `cut` quote may split words."""
        return next(self.find_all(quote, near, cut=cut), None) or (self.find(quote, cut=cut) if near else None)

    def find_all(self, quote: str, origin: int = 0, *, cut: bool = False) -> Iterator[Range]:
        """The occurrences from `origin` on, each with the punctuation that touches it."""
        text, wanted = self.text, fold(quote)
        chunk = max(bisect_right(self._chunks, (origin, len(text))) - 1, 0)
        for start, end in islice(self._occurrences(wanted, self._starts[chunk]), _MOST_TRIED if wanted else 0):
            if start < origin or not self._is_whole(start, end, cut):
                continue
            before, after = text[max(start - _EDGE_CHARS, 0) : start], text[end : end + _EDGE_CHARS]
            if signs_agree(quote, before, text[start:end], after, cut=cut):
                yield self._with_punctuation(start, end)

    def _is_whole(self, start: int, end: int, cut: bool) -> bool:
        """Whether a match splits no word: "5 mg" is not in "15 mg", "safe" in "non-safe", or "can" in "can't"."""
        text = self.text
        if cut:
            return not (text[start].isdigit() and self._splits_word(start))
        prefixed = text[start].isalpha() and _PREFIX.search(text, max(start - 2, 0), start)
        contracted = text[end - 1 : end + 2].lower() in ("n't", "n’t")
        return not (prefixed or contracted or self._splits_word(start) or self._splits_word(end))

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
        """Folds a range of the text. A point at its start counts if a digit stands before it."""
        if start and self.text[start - 1].isdecimal():
            return fold(self.text[start - 1 : end])[1:]
        return fold(self.text[start:end])

    def _splits_word(self, offset: int) -> bool:
        before, after = self.text[max(offset - 2, 0) : offset], self.text[offset : offset + 2]
        pair = before[-1:] + after[:1]
        in_word = len(pair) == 2 and pair.isalnum() and all(character < "\u0e00" for character in pair)
        return in_word or bool(re.search(r"\d[.,]\0\d|\d\0[.,]\d", f"{before}\0{after}"))

    def _with_punctuation(self, start: int, end: int) -> Range:
        """Take in the signs that touch the match, such as a minus, a currency or a full stop."""
        if lead := re.search(r"(?<!\S)[^\w\s]{1,3}$", self.text[max(start - 4, 0) : start]):
            start -= len(lead[0])
        if tail := re.match(r"[^\w\s(\[“「（]{1,4}", self.text[end : end + 4]):
            end += len(tail[0])
        return start, end
