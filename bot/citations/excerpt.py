"""Choosing what to show of a cited span: the sentences that bear on its claims, and no navigation debris."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from sentencex import get_sentence_boundaries

from bot.citations.locate import fold
from bot.citations.readable import BREAK, SENTENCE_END, Readable, trimmed
from bot.content import Range
from bot.text.characters import UNSPACED, one_line

TARGET_CHARS = 300
_SLACK_CHARS = 40  # A sentence this much too long is better whole than cut.
_WINDOW_CHARS = 5_000
_TERM = re.compile(rf"(?=([{UNSPACED}]{{2}}))|(\d+(?:[.,]\d+)*|[^\W\d_{UNSPACED}]{{3,}})")
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]{{1,60}}")
_MENU = re.compile(
    r"\W*(?:(?:skip|jump) to [\w ]+|search|(?:main |toggle )?(?:menu|navigation)|home|share|subscribe|advertisement"
    r"|(?:sign|log) ?(?:in|up)|(?:learn|read) more|copy(?: page)?|(?:table of )?contents|on this page|edit|)\W*|⌘K",
    re.IGNORECASE,
)
_INSIDE_NAME = re.compile(r"(?<![a-z]{2})\.[A-Za-z]|\.[A-Z][a-z]*[A-Z(_.]")  # .NET, os.Open()
_WELL_EXPLAINED = 0.6  # the share of a claim's terms
_COMMON = frozenset(
    ["the", "and", "for", "are", "was", "were", "with", "that", "this", "from", "has", "have", "its", "can", "also"]
)


@dataclass(frozen=True)
class Excerpt:
    quote: str
    runs: list[Range]  # the unbroken stretches that it shows
    anchor: Range  # the one that a link should open

    @property
    def span(self) -> Range:
        return self.runs[0][0], self.runs[-1][1]


@dataclass(frozen=True)
class _Sentence:
    start: int
    end: int
    terms: frozenset[str]
    kind: Literal["prose", "heading", "menu", "other"]

    def __len__(self) -> int:
        return self.end - self.start


def terms_of(text: str) -> frozenset[str]:
    """Crude stems, whole numbers, and pairs of characters where words have no spaces."""
    words = (pair or word for pair, word in _TERM.findall(text.casefold()))
    return frozenset(word if word[0].isdigit() else word[:5] for word in words if word not in _COMMON)


def sentences_in(text: str, start: int, stop: int) -> Iterator[Range]:
    for block in text[start:stop].split(BREAK):
        ends = _sentence_ends(block.replace("\n", " "))
        for begin, end in pairwise([0, *(end for end in ends if not _INSIDE_NAME.match(block, end - 1))]):
            first, last = trimmed(text, start + begin, start + end)
            if last > first:
                yield first, last
        start += len(block) + len(BREAK)


def _sentence_ends(block: str) -> Iterator[int]:
    """By windows, since the splitter's time can grow with the square of its input."""
    start = 0
    while True:
        ends = [
            start + found["end_index"] for found in get_sentence_boundaries("en", block[start : start + _WINDOW_CHARS])
        ]
        if start + _WINDOW_CHARS >= len(block):
            yield from ends or [len(block)]
            return
        yield from ends[:-1]
        start = ends[-2] if len(ends) > 1 else start + _WINDOW_CHARS


def whole_sentences(text: str, start: int, end: int) -> Range:
    """The range grown to the sentences that it touches."""
    around = sentences_in(text, max(start - 2000, 0), end + 2000)
    touched = [(first, last) for first, last in around if first < end and last > start]
    return (touched[0][0], touched[-1][1]) if touched else (start, end)


def choose_excerpt(page: Readable, span: Range, claims: Sequence[str]) -> Excerpt:
    each = [terms_of(claim) for claim in claims]
    wanted = frozenset[str]().union(*each)
    everything = [_sentence(page, *found) for found in sentences_in(page.text, *span)]
    content = _without_debris(everything, wanted)
    if not content:
        return Excerpt(one_line(page.text[span[0] : span[1]], TARGET_CHARS), [span], span)
    shown = _most_relevant(content, each, wanted)
    ranges = [_window(page.text, sentence, wanted) for sentence in shown]
    runs = _runs(page.text, ranges)
    quote = " … ".join(_as_shown(page.text[start:end]) for start, end in runs)
    quote = "… " * (runs[0][0] > content[0].start) + quote + " …" * (runs[-1][1] < content[-1].end)
    first, last = max(runs, key=lambda run: run[1] - run[0])
    # A link that began at a heading would stop at the table of contents.
    opening = next((s.start for s in shown if first <= s.start < last and s.kind == "prose"), first)
    return Excerpt(quote, runs, (opening, last))


def _sentence(page: Readable, start: int, end: int) -> _Sentence:
    text = page.text[start:end]
    if page.is_heading(start, end):
        return _Sentence(start, end, terms_of(text), "heading")
    if page.is_apart(start, end) or (len(text) < 40 and _MENU.fullmatch(text)):
        return _Sentence(start, end, terms_of(text), "menu")
    finished = bool(SENTENCE_END.search(text[-20:])) and not text.endswith("...")
    prose = len(_WORD.findall(text)) >= (2 if finished else 9)
    return _Sentence(start, end, terms_of(text), "prose" if prose else "other")


def _without_debris(sentences: list[_Sentence], wanted: frozenset[str]) -> list[_Sentence]:
    """Debris is a menu, all before it in the span, and a heading that only follows it or repeats the prose.

    It stays if the claim speaks of it. Any other heading stays too: "Deprecated" changes what the next line says.
    """
    kinds = [sentence.kind for sentence in sentences]
    first_prose = kinds.index("prose") if "prose" in kinds else 0
    menu_end = max((index + 1 for index in range(first_prose) if kinds[index] == "menu"), default=0)
    if menu_end and kinds[menu_end:first_prose] == ["heading"]:
        menu_end += 1
    said = frozenset().union(*(sentence.terms for sentence in sentences if sentence.kind == "prose"))
    unexplained, kept = wanted - said, []
    for index, sentence in enumerate(sentences):
        repeats = sentence.kind == "heading" and sentence.terms and sentence.terms <= said
        adds = sentence.terms & unexplained
        bears = len(sentence.terms & wanted) * 2 > len(sentence.terms) or any(term[0].isdigit() for term in adds)
        if (adds and (bears or sentence.kind == "heading")) or not (
            index < menu_end or sentence.kind == "menu" or repeats
        ):
            kept.append(sentence)
            unexplained -= adds
    return kept or sentences


def _most_relevant(sentences: list[_Sentence], claims: list[frozenset[str]], wanted: frozenset[str]) -> list[_Sentence]:
    """Each claim's best sentence, then whatever explains more of the claims while there is room."""
    if sum(map(len, sentences)) <= TARGET_CHARS + _SLACK_CHARS:
        return sentences
    frequency = Counter(term for sentence in sentences for term in sentence.terms)

    def worth(sentence: _Sentence, terms: frozenset[str]) -> float:
        return sum((2 if term[0].isdigit() else 1) / frequency[term] for term in sentence.terms & terms)

    everyone = range(len(sentences))
    chosen = {
        max(everyone, key=lambda at: (worth(sentences[at], claim), sentences[at].kind == "prose")) for claim in claims
    }
    bearing = [at for at in everyone if sentences[at].terms & wanted]
    while True:
        left = wanted.difference(*(sentences[at].terms for at in chosen))
        room = TARGET_CHARS + _SLACK_CHARS - sum(len(sentences[at]) for at in chosen)
        fitting = [
            at for at in bearing if at not in chosen and len(sentences[at]) <= room and sentences[at].terms & left
        ]
        # A claim in other words, or another language, says little of which sentence it means: show the neighbours.
        if not fitting and len(left) >= (1 - _WELL_EXPLAINED) * len(wanted):
            beside = [*(at + 1 for at in sorted(chosen)), *(at - 1 for at in sorted(chosen, reverse=True))]
            fitting = [at for at in beside if at in everyone and at not in chosen and len(sentences[at]) <= room]
        if not fitting:
            return [sentences[at] for at in sorted(chosen)]
        chosen.add(max(fitting, key=lambda at: worth(sentences[at], left)))


def _window(text: str, sentence: _Sentence, wanted: frozenset[str]) -> Range:
    """A sentence of ordinary length whole; of a longer one, the whole words around the most terms of the claims."""
    if len(sentence) <= TARGET_CHARS + _SLACK_CHARS:
        return sentence.start, sentence.end
    words = [match.span() for match in _WORD.finditer(text, sentence.start, sentence.end)]
    hits = [terms_of(text[start : max(end, start + 2)]) & wanted for start, end in words]
    best, last = (-1, 0.0, 0, 0), 0
    for first, (start, _) in enumerate(words):
        while last + 1 < len(words) and words[last + 1][1] - start <= TARGET_CHARS:
            last += 1
        inside = [index for index in range(first, last + 1) if hits[index]]
        off_centre = abs(inside[0] + inside[-1] - first - last) if inside else first
        best = max(best, (len(frozenset().union(*(hits[index] for index in inside))), -off_centre, first, last))
        if last == len(words) - 1:
            break
    return words[best[2]][0], words[best[3]][1]


def _runs(text: str, ranges: list[Range]) -> list[Range]:
    runs = ranges[:1]
    for start, end in ranges[1:]:
        if fold(text[runs[-1][1] : start]):
            runs.append((start, end))
        else:
            runs[-1] = (runs[-1][0], end)
    return runs


def _as_shown(text: str) -> str:
    """On one line, but for a break where a heading or list item would run into what follows."""
    blocks = [block for block in map(one_line, text.split(BREAK)) if block]
    return "".join(block + (" " if SENTENCE_END.search(block[-20:]) else "\n") for block in blocks).rstrip()
