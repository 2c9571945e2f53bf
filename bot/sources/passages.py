"""A text cut into passages, and the passages ranked by a question's words.

There is no index: a question has few terms, and counting them is quicker than building one.
"""

import asyncio
import math
import re
import unicodedata
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from bot.content import Content, Range
from bot.text.characters import SPACED_STOPS, UNSPACED, WIDE_STOPS

T = TypeVar("T")

PASSAGE_CHARS = 1_000
_SENTENCE_END = re.compile(rf"(?s).*(?:\n\s*\n|[{SPACED_STOPS}][\"”’)]?\s(?![a-z])|[{WIDE_STOPS}][」』）]?)")
_LINE_END, _WORD_END = re.compile(r"(?s).*\n"), re.compile(r"(?s).*\s")
_UNSPACED = UNSPACED + "\uac00-\ud7af"  # Korean has spaces, but joins its particles to short words.
_WORD = re.compile(rf"(([{_UNSPACED}])+|[^\s{_UNSPACED}]+)")
_MOST_TERMS, _MOST_REPEATS = 400, 3
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5  # BM25's k1 and b
_NEIGHBOUR_SHARE = 0.5
_TURN_SECONDS = 0.003


class _Folding(dict[int, str]):
    """For `str.translate`: lower case, no accents or vowel points, and a space for all but letters and digits."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code)).casefold()
        kept = (part if part.isalnum() else " " for part in parts if unicodedata.category(part)[0] != "M")
        self[code] = unicodedata.normalize("NFC", "".join(kept))
        return self[code]


_FOLDING = _Folding()


async def yielding_to_loop(items: Iterable[T]) -> AsyncIterator[T]:
    """Iterate over `items`, and let other tasks run every few milliseconds."""
    clock = asyncio.get_running_loop().time
    began = clock()
    for item in items:
        yield item
        if clock() - began > _TURN_SECONDS:
            await asyncio.sleep(1e-4)  # With 0, a database's thread would never win the interpreter's lock.
            began = clock()


def passages_of(content: Content, size: int = PASSAGE_CHARS) -> Iterator[Range]:
    """Ranges of about `size` characters that hold all the text. None crosses a page."""
    text = content.text
    for start, page_end in pairwise([0, *content.page_starts[1:], len(text)]):
        ends = (_LINE_END, _SENTENCE_END) if content.form_at(start) == "lines" else (_SENTENCE_END, _LINE_END)
        while start < page_end:
            end = page_end
            if page_end - start > size * 1.3:
                near = start + size // 2, start + int(size * 1.1)
                found = (pattern.match(text, *near) for pattern in (*ends, _WORD_END))
                end = next((match.end() for match in found if match), start + size)
                if content.header_above(end):  # A row stays whole, so that its cells can be counted.
                    end = text.find("\n", end - 1, min(start + 3 * size, page_end)) + 1 or end
            if not text[start:end].isspace():
                yield start, end
            start = end


def _terms(question: str) -> dict[str, float]:
    """Weighted search terms: each word's stem and its four-letter n-grams, which match inflections in any language."""
    terms: dict[str, float] = {}
    for (word, unspaced), count in Counter(_WORD.findall(question.translate(_FOLDING))).items():
        if unspaced:
            own = dict.fromkeys(word, 0.3) | dict.fromkeys(map("".join, pairwise(word)), 1.0)
        else:
            runs = [f" {word} "[start : start + 4] for start in range(len(word) - 1) if not word.isdigit()]
            stem = f" {word[:5]}" if len(word) >= 5 and word.isalpha() else f" {word} "
            own = {run: 1 / math.sqrt(len(runs)) for run in runs} | {stem: 1.0}
        for term, weight in own.items():
            terms[term] = max(terms.get(term, 0), weight * min(count, _MOST_REPEATS))
    return dict(sorted(terms.items(), key=lambda pair: -pair[1])[:_MOST_TERMS])


async def scores_of(texts: Iterable[str], question: str) -> list[float]:
    """Each text's BM25 score for the question. A text with none of the question's terms scores zero."""
    weights = _terms(question)
    counts: dict[str, list[tuple[int, int]]] = {term: [] for term in weights}
    lengths: list[int] = []
    async for text in yielding_to_loop(texts):
        folded = f" {text} ".translate(_FOLDING)
        for term, found in counts.items():
            if count := folded.count(term):
                found.append((len(lengths), count))
        lengths.append(len(folded))
    average = sum(lengths) / (len(lengths) or 1)
    damping = [_SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / average) for length in lengths]
    scores = [0.0] * len(lengths)
    async for term, found in yielding_to_loop(counts.items()):
        worth = weights[term] * math.log(1 + (len(lengths) - len(found) + 0.5) / (len(found) + 0.5))
        for index, count in found:
            scores[index] += worth * count / (count + damping[index])
    return scores


def best_first(scores: Sequence[float]) -> list[int]:
    """The indices of the matching passages, best first. Neighbours count too, since a clause often runs on."""
    padded = [0.0, *scores, 0.0]
    shared = [score + _NEIGHBOUR_SHARE * max(padded[index], padded[index + 2]) for index, score in enumerate(scores)]
    return sorted((index for index, score in enumerate(shared) if score), key=lambda index: -shared[index])
