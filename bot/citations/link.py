"""Links that open a source at a passage: https://wicg.github.io/scroll-to-text-fragment/."""

import re
from urllib.parse import quote

from bot.content import Range

# A term cannot cross a block or a table cell, and white space that the page preserves must match exactly.
_GAP = re.compile(r"\s*\n\s*|\s*\|\s*|\s{2,}|</?su[bp]>|(?<!\S)…")
# Terms begin and end at word boundaries. Chinese and Japanese have sure ones only at punctuation.
_WORD = re.compile(r"[^\s，。、；：！？]+[，。、；：！？]*")
_WORDS_PER_TERM = 4
_BYTES_PER_TERM = 36  # enough without four words, where a "word" is a whole clause
_MOST_WORDS = 12


class Linker:
    """Makes links into one text. A term must be long enough that the browser does not stop at an earlier copy."""

    def __init__(self, text: str, above: str = "") -> None:
        """`above` is what the page has before `text`."""
        self._text = text
        self._lowered, self._above = _lowered(text), _lowered(above)

    def directive(self, span: Range) -> str:
        stretches = self._stretches(*span)
        if not stretches:
            return ""
        start = self._opening(stretches[0])
        if self._text.startswith("[", start[0]) and "]" not in self._text[slice(*span)]:  # left over from a link
            start = min(start[0] + 1, start[1] - 1), start[1]
        end = self._closing([word for word in stretches[-1] if word[0] >= start[1]], after=start[1])
        if end and len(stretches) == 1 and not self._text[start[1] : end[0]].strip():
            start, end = (start[0], end[1]), None
        terms = [self._term(*start), *([self._term(*end)] if end else [])]
        if not self._is_first(*start) and (prefix := self._prefix(span, start[0])):
            terms.insert(0, self._term(*prefix) + "-")
        return "text=" + ",".join(terms)

    def _stretches(self, start: int, end: int) -> list[list[Range]]:
        """The words of each part of the range that a term may run through."""
        edges = [start, *(edge for gap in _GAP.finditer(self._text, start, end) for edge in gap.span()), end]
        stretches = (
            [word.span() for word in _WORD.finditer(self._text, first, last)]
            for first, last in zip(edges[::2], edges[1::2], strict=True)
        )
        return [words for words in stretches if words and re.search(r"\w", self._text[words[0][0] : words[-1][1]])]

    def _opening(self, words: list[Range]) -> Range:
        choices = [(words[0][0], end) for _, end in words[:_MOST_WORDS]]
        return self._shortest(choices, after=0)

    def _closing(self, words: list[Range], after: int) -> Range | None:
        choices = [(start, words[-1][1]) for start, _ in reversed(words[-_MOST_WORDS:])]
        return self._shortest(choices, after) if choices else None

    def _shortest(self, choices: list[Range], after: int) -> Range:
        for count, (start, end) in enumerate(choices, 1):
            enough = count >= _WORDS_PER_TERM or len(self._text[start:end].encode()) >= _BYTES_PER_TERM
            if enough and self._is_first(start, end, after):
                return start, end
        return choices[-1]

    def _is_first(self, start: int, end: int, after: int = 0) -> bool:
        term = self._lowered[start:end]
        return self._lowered.find(term, after) == start and bool(after or term not in self._above)

    def _prefix(self, span: Range, start: int) -> Range | None:
        window = max(start - 200, 0)
        before = self._stretches(window, start)
        # The window may open in mid-word.
        words = [word for word in before[-1] if word[0] > window or not window][-3:] if before else []
        if not words:
            return None
        # Across blocks a prefix often fails on hidden text. An earlier copy of the whole passage serves as well.
        if _GAP.search(self._text, words[-1][1], start) and not self._is_first(*span):
            return None
        return words[0][0], words[-1][1]

    def _term(self, start: int, end: int) -> str:
        return quote(self._text[start:end], safe="", errors="ignore").replace("-", "%2D")


def _lowered(text: str) -> str:
    """The text in lower case at the same length, so that offsets hold. İ is the only letter that grows when lowered."""
    return text.replace("İ", "i").lower().replace("\n", " ").replace("\xa0", " ")


def with_lines(url: str, first: int, last: int) -> str:
    return f"{url}#L{first}-L{last}" if last > first else f"{url}#L{first}"


def with_fragment(url: str, page: int | None = None, directive: str = "") -> str:
    """The URL's own anchor stays, as the place to land if the words are not found. A PDF's page replaces it."""
    address, _, anchor = url.partition("#")
    anchor = f"page={page}" if page else anchor.partition(":~:")[0]
    fragment = anchor + (f":~:{directive}" if directive else "")
    return f"{address}#{fragment}" if fragment else address
