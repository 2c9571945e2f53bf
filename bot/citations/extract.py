"""A stretch of a source as it is given to Claude: one block for each sentence, since blocks are cited whole."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from bot.citations.evidence import Citation, Document
from bot.citations.locate import Locator
from bot.citations.sentences import sentences_in
from bot.citations.signs import same_words
from bot.content import Range
from bot.text.characters import one_line, printable
from bot.text.urls import defang_urls

_LONGEST_BLOCK = 700
_TITLE_CHARS = 480
_PIECE = re.compile(rf"(?s).{{1,{_LONGEST_BLOCK}}}(?:\n|\Z)|.{{1,{_LONGEST_BLOCK}}}\s|\S{{1,{_LONGEST_BLOCK}}}")
_ONLY_MARKUP = re.compile(r"[\s>*+•#|-]*(?:\d+[.)]\s+)?[\s*_`\[]*")


@dataclass(eq=False)
class Extract(Document):
    """A document as it is sent to Claude, divided into blocks that can be cited."""

    label: str = ""
    without_urls: Callable[[str], str] = defang_urls

    @cached_property
    def title(self) -> str:
        return one_line(defang_urls(one_line(self.label)), _TITLE_CHARS)

    @cached_property
    def blocks(self) -> list[str]:
        """The blocks together are the text with its markup and indentation, but without a URL that can be fetched."""
        texts = (printable(self.text[start:end]) for start, end in self._ranges)
        return [self.without_urls(text) for text in texts]

    def confirm(self, citation: Citation) -> Range | None:
        cited = slice(*citation.blocks or (0, 0))
        same = citation.blocks and same_words("".join(self.blocks[cited]), citation.text)
        return self._of_blocks(cited) if same else None

    def search(self, citation: Citation) -> Range | None:
        if found := super().search(citation):
            return found
        # Claude saw the text without its URLs.
        span = Locator("".join(self.blocks)).find(citation.text) if "[" in citation.text else None
        ends = list(accumulate(map(len, self.blocks))) if span else []
        return span and self._of_blocks(slice(bisect_right(ends, span[0]), bisect_left(ends, span[1]) + 1))

    def _of_blocks(self, cited: slice) -> Range | None:
        ranges = self._ranges[cited]
        return self._exactly(ranges[0][0], ranges[-1][1]) if ranges else None

    @cached_property
    def _ranges(self) -> list[Range]:
        edges = sorted({0, *self._openings(), len(self.text)})
        pieces = (piece.span() for start, end in pairwise(edges) for piece in _PIECE.finditer(self.text, start, end))
        ranges: list[Range] = []
        for start, end in pieces:
            if printable(self.text[start:end]).strip():
                ranges.append((start, end))
            elif ranges:  # Claude takes no block of white space alone.
                ranges[-1] = ranges[-1][0], end
        return ranges

    def _openings(self) -> Iterator[int]:
        for sentence in sentences_in(self.readable.text, 0, len(self.readable.text)):
            start = self.readable.to_raw(*sentence)[0]
            line = self.text.rfind("\n", max(start - 200, 0), start) + 1
            if _ONLY_MARKUP.fullmatch(self.text, line, start):
                yield line
            elif not self._is_in_row(start) and not "!" <= self.text[start - 1] <= "~":  # so never inside a URL
                yield start

    def _is_in_row(self, offset: int) -> bool:
        """A row is not divided into blocks, since a cell's sentence means little without the cells beside it."""
        return " | " in self.text[max(offset - _LONGEST_BLOCK, 0) : offset].rpartition("\n")[2]
