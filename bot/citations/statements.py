"""A finished answer as the statements that it makes, each with its footnotes."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from bot.citations.sentences import sentences_in
from bot.text.characters import STOPS, one_line
from bot.text.from_markdown import read_answer
from bot.text.spans import Block, Span, plain

_MARKERS = re.compile(r"(?:(?<! ) ++)?\0(?: *+\0)*")
_BEFORE_WORDS = re.compile(r"^[.,;:!?)”’]+(?:\s|$)")
_MARKERS_AFTER_STOP = re.compile(rf"[{STOPS}][\"'”’»)]*[ \0]*\0(?=\s*(?:$|[^\s\0.,;:a-z]))")


@dataclass(frozen=True)
class Statement:
    """A sentence of the answer, or the part of one that its footnotes support."""

    text: str
    footnotes: list[int]
    position: int  # of its end, as `Doubt` counts


@dataclass(frozen=True)
class Prose:
    """A paragraph, heading, item or table cell."""

    spans: list[Span]
    offset: int
    is_heading: bool
    about: str = ""  # a cell's row and column, or the code that a lone marker stands for

    @cached_property
    def masked(self) -> str:
        """The text at its own length, with a NUL for each character of a marker."""
        return "".join("\0" * len(span.text) if span.marker else span.text for span in self.spans)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(span.text) for span in self.spans)]

    def footnotes_within(self, start: int, end: int) -> list[int]:
        within = self.spans[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        return list(dict.fromkeys(span.marker for span in within if span.marker))

    @cached_property
    def sentence_ends(self) -> list[int]:
        """The offset of each sentence's end. Markers that follow a full stop belong to the sentence before it."""
        text = self.masked
        ends = (end for _, end in sentences_in(text.replace("\0", "X"), 0, len(text)))
        cited = [found.span() for found in _MARKERS_AFTER_STOP.finditer(text)]
        own = set(ends).difference(*(range(first + 1, last) for first, last in cited))
        return sorted({*own, *(last for _, last in cited), len(text)})

    def statements(self) -> Iterator[Statement]:
        """A sentence is cut after each run of markers but its last, since a marker may come before a claim's end."""
        text = self.masked
        for first, last in pairwise([0, *self.sentence_ends]):
            cuts = [found.end() for found in _MARKERS.finditer(text, first, last)]
            for start, end in pairwise([first, *cuts[:-1], last]):
                words = _BEFORE_WORDS.sub("", one_line(_MARKERS.sub("", text[start:end])))
                numbers = self.footnotes_within(start, end)
                if re.search(r"\w" if numbers or self.about else r"[^\W\d]", words) or (numbers and self.about):
                    yield Statement(f"{self.about} {words}".strip(), numbers, self.offset + end)


def prose_in(answer: str) -> Iterator[Prose]:
    """The answer's prose in the order of `map_spans`. A table's header cell is left out unless it has a footnote."""
    offset, code = 0, ""
    for block in read_answer(answer):
        if block.kind == "code":
            code = block.text
            continue
        for spans, about in _runs(block):
            alone = code and all(span.marker or not span.text.strip() for span in spans)
            if about is not None and spans:
                yield Prose(spans, offset, block.kind == "heading", code if alone else about)
            offset += len(plain(spans))
        code = ""


def _runs(block: Block) -> Iterator[tuple[list[Span], str | None]]:
    yield block.spans, ""
    for index, row in enumerate(block.rows):
        for column, cell in enumerate(row):
            cited = any(span.marker for span in cell)
            if index and column:
                yield cell, f"{_words(row[0])}, {_words(block.rows[0][column])}:"
            else:
                yield cell, "" if cited else None


def _words(cell: list[Span]) -> str:
    return one_line(plain(span for span in cell if not span.marker))
