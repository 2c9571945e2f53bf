"""One source as passages, and how much of it Claude has read."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import groupby
from typing import Literal

from bot.citations.extract import Extract
from bot.content import NAMED_UNITS, Picture, Range
from bot.report import Coverage, Source
from bot.sources.passages import best_first, scores_of, yielding_to_loop
from bot.text.characters import one_line
from bot.text.urls import page_key, short_url
from bot.threads import in_thread

# new: read for this question. earlier: pasted in the thread and read before, or handed to a part of deep research.
# background: found for an earlier question. Claude is only told its name, and may ask for its passages.
SourceOrigin = Literal["new", "earlier", "background"]

_MOST_JOINED = 25  # passages in one extract: a few milliseconds' work
_SHORT_PAGE = 300  # characters. Such pages are joined, since a title for each would be longer than its text.
_LONGEST_HEADER = 6_000


@dataclass(eq=False)
class ChunkedSource:
    """A source cut into passages, with a record by index of which were sent to Claude, requested and scanned."""

    number: int
    source: Source
    passages: list[Range]
    origin: SourceOrigin
    prefix: list[int] | None = None  # the passages that open each conversation, unchanged so that they are cached
    sent: set[int] = field(default_factory=set)  # in the current conversation
    requested: list[int] = field(default_factory=list)  # by Claude. A new conversation gets these first.
    scanned: set[int] = field(default_factory=set)
    scan_hits: set[int] = field(default_factory=set)

    @property
    def was_sought(self) -> bool:
        """Whether it was read for this question or Claude asked for part of it, rather than merely being at hand."""
        return self.origin == "new" or bool(self.requested)

    @property
    def name(self) -> str:
        source = self.source
        site = f"({one_line(short_url(source.url), 80)})" if source.kind == "web" else ""
        return " ".join(filter(None, [f"Source {self.number}:", source.title[:200], site]))

    @property
    def cache_key(self) -> str:
        """Names this copy of the source in a report, without giving its address away."""
        return sha256(f"{page_key(self.source.url)} {self.source.retrieved_at}".encode(errors="replace")).hexdigest()[
            :16
        ]

    @property
    def all_sent(self) -> bool:
        return len(self.sent) == len(self.passages)

    @property
    def all_scanned(self) -> bool:
        return len(self.scanned) == len(self.passages)

    def text_of(self, index: int) -> str:
        return self.source.text[slice(*self.passages[index])]

    def size_of(self, indices: Iterable[int]) -> int:
        return sum(self.passages[index][1] - self.passages[index][0] for index in indices)

    def index_at(self, offset: int) -> int:
        return max(bisect_right(self.passages, offset, key=lambda passage: passage[0]) - 1, 0)

    def page_of(self, index: int) -> int | None:
        return self.source.content.page_at(self.passages[index][0])

    def indices_in(self, span: Range) -> range:
        return range(self.index_at(span[0]), self.index_at(span[1]) + 1)

    async def matching(self, words: str) -> list[int]:
        return best_first(await scores_of(map(self.text_of, range(len(self.passages))), words))

    def fitting(self, indices: Iterable[int], room: int) -> list[int]:
        """The first unsent passages among `indices` that fit in `room` characters, with their tables' headers."""
        chosen: list[int] = []
        headers: set[Range | None] = set()
        for index in dict.fromkeys(indices):
            if index not in self.sent:
                header = self._header_of(index)
                room -= self.size_of([index]) + (header[1] - header[0] if header and header not in headers else 0)
                if room < 0:
                    break
                chosen.append(index)
                headers.add(header)
        return chosen

    async def send(self, indices: Sequence[int]) -> list[Extract]:
        """Marks passages as sent, and returns them in order: neighbours joined, and table rows under their header."""
        self.sent.update(indices)
        extracts: list[Extract] = []
        headers: set[Range] = set()
        async for group in yielding_to_loop(self._groups(sorted(indices))):
            header = self._header_of(group[0])
            if header and header not in headers and not self.sent.issuperset(self.indices_in(header)):
                extracts.append(self._extract(header, "column names"))
                headers.add(header)
            numbers = "" if len(indices) == len(self.passages) else _numbered("passage", group[0] + 1, group[-1] + 1)
            extracts.append(self._extract((self.passages[group[0]][0], self.passages[group[-1]][1]), numbers))
        return await in_thread(lambda: [extract for extract in extracts if extract.blocks]) if extracts else []

    def _extract(self, window: Range, remark: str) -> Extract:
        content = self.source.content
        first, last = content.page_at(window[0]), content.page_at(window[1] - 1)
        label = content.label_of(first) if first == last else None
        label = label and (f'"{label}"' if content.unit in NAMED_UNITS else f"(printed {label})")
        lines = _numbered("line", *content.lines_of(*window)) if content.anchors == "lines" else ""
        pages = _numbered(content.unit or "page", first, last) if first and last else ""
        place = " ".join(filter(None, [pages, label]))
        return Extract(self.source, window, ", ".join(filter(None, [self.name, place, lines, remark])))

    def named_pictures(self) -> list[tuple[str, Picture]]:
        """The pictures to send, with their names: all but those whose page has text, none of which was sent."""
        content = self.source.content
        if not content.pictures:
            return []
        unsent = set(map(self.page_of, range(len(self.passages)))) - set(map(self.page_of, self.sent))
        return [
            (f"{self.name}, {content.unit} {picture.page}" if picture.page else self.name, picture)
            for picture in content.pictures
            if not (picture.has_text and picture.page in unsent)
        ]

    def with_coverage(self) -> Source:
        """The source, with how much of it was read."""
        if self.all_sent:
            return self.source.model_copy(update={"coverage": None})
        whole = self.all_scanned and self.scan_hits <= self.sent
        problem = self.source.problem or (None if whole else "passages")
        status = "partial" if problem else "read"
        return self.source.model_copy(update={"status": status, "problem": problem, "coverage": self._coverage()})

    def _coverage(self) -> Coverage:
        content, left_out = self.source.content, len(self.scan_hits - self.sent)
        read, scanned = (len(set(map(self.page_of, indices))) for indices in (self.sent, self.scanned))
        total = len(content.page_starts)
        # "1 of 1 sheets" would say that nothing was left out.
        if content.unit in ("page", "slide") and max(read, 0 if self.all_scanned else scanned) < total:
            scanned = total - len(content.pages_left) if self.all_scanned else scanned
            return Coverage(unit=content.unit, total=total, read=read, scanned=scanned, left_out=left_out)
        read, scanned = self._percent(self.sent), self._percent(self.scanned)
        return Coverage(unit="percent", total=100, read=read, scanned=scanned, left_out=left_out)

    def _percent(self, indices: set[int]) -> int:
        if len(indices) in (0, len(self.passages)):
            return 100 if indices else 0
        return min(max(round(100 * self.size_of(indices) / len(self.source.text)), 1), 99)

    def _header_of(self, index: int) -> Range | None:
        header = self.source.content.header_above(self.passages[index][0])
        return header and (header[0], min(header[1], header[0] + _LONGEST_HEADER))

    def _groups(self, indices: list[int]) -> Iterator[list[int]]:
        """Splits sorted indices into groups of adjacent passages, each of which becomes one extract."""
        content = self.source.content
        # Where footnotes link to lines, passages stay apart so that Claude can tell which line is which.
        most = 1 if content.anchors == "lines" else _MOST_JOINED
        by_page = (
            content.unit in NAMED_UNITS
            or len(content.text) > _SHORT_PAGE * len(content.page_starts)
            or len(indices) < 100
        )
        for _, group in groupby(
            enumerate(indices), lambda pair: (pair[1] - pair[0], by_page and self.page_of(pair[1]))
        ):
            adjacent = [index for _, index in group]
            yield from (adjacent[start : start + most] for start in range(0, len(adjacent), most))


def _numbered(noun: str, first: int, last: int) -> str:
    return f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"
