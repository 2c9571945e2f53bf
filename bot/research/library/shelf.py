"""The sources that one question can draw on, and which of their passages Claude has been given."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from bot.citations.extract import Extract
from bot.content import Range
from bot.report import Coverage, Source
from bot.sources.passages import PASSAGE_CHARS, best_first, in_turns, passages_of, scores_of
from bot.text.characters import one_line
from bot.text.urls import page_key, short_url
from bot.threads import in_thread

_LONGEST_RUN = 25  # passages: a few milliseconds' work
_SHORT_PAGE = 300  # characters. The title of each such page would be longer than its text.
_LONGEST_HEADER = 6_000


@dataclass(eq=False)
class Held:
    number: int
    source: Source
    passages: list[Range]
    # By index, in the conversation now under way. Those that Claude asked for come first if it has to begin again.
    given: set[int] = field(default_factory=set)
    asked_for: list[int] = field(default_factory=list)
    scanned: set[int] = field(default_factory=set)
    picked: set[int] = field(default_factory=set)  # by a scan

    @property
    def name(self) -> str:
        source = self.source
        site = f"({one_line(short_url(source.url), 80)})" if source.kind == "web" else ""
        return " ".join(filter(None, [f"Source {self.number}:", source.title[:200], site]))

    @property
    def all_given(self) -> bool:
        return len(self.given) == len(self.passages)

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
        """The first of these that have not been given, as many as there is room for."""
        chosen: list[int] = []
        headers: set[Range | None] = set()
        for index in dict.fromkeys(indices):
            if index not in self.given:
                header = self._header_of(index)
                room -= self.size_of([index]) + (header[1] - header[0] if header and header not in headers else 0)
                if room < 0:
                    break
                chosen.append(index)
                headers.add(header)
        return chosen

    async def give(self, indices: Sequence[int]) -> list[Extract]:
        """In the source's order, with neighbours on one page joined, and a table's rows under their header."""
        self.given.update(indices)
        extracts: list[Extract] = []
        headers: set[Range] = set()
        async for run in in_turns(self._runs(sorted(indices))):
            header = self._header_of(run[0])
            if header and header not in headers and not self.given.issuperset(self.indices_in(header)):
                extracts.append(self._extract(header, "column names"))
                headers.add(header)
            numbers = "" if len(indices) == len(self.passages) else _counted("passage", run[0] + 1, run[-1] + 1)
            extracts.append(self._extract((self.passages[run[0]][0], self.passages[run[-1]][1]), numbers))
        return await in_thread(lambda: [extract for extract in extracts if extract.blocks]) if extracts else []

    def _extract(self, window: Range, remark: str) -> Extract:
        content = self.source.content
        first, last = content.page_at(window[0]), content.page_at(window[1] - 1)
        label = content.label_of(first) if first == last else None
        label = label and (f'"{label}"' if content.unit == "sheet" else f"(printed {label})")
        lines = _counted("line", *content.lines_of(*window)) if content.anchors == "lines" else ""
        pages = _counted(content.unit or "page", first, last) if first and last else ""
        place = " ".join(filter(None, [pages, label]))
        return Extract(self.source, window, ", ".join(filter(None, [self.name, place, lines, remark])))

    def reported(self) -> Source:
        """The source, with how much of it was read."""
        if self.all_given:
            return self.source.model_copy(update={"coverage": None})
        whole = self.all_scanned and self.picked <= self.given
        problem = self.source.problem or (None if whole else "passages")
        status = "partial" if problem else "read"
        return self.source.model_copy(update={"status": status, "problem": problem, "coverage": self._coverage()})

    def _coverage(self) -> Coverage:
        content, left_out = self.source.content, len(self.picked - self.given)
        read, scanned = (len(set(map(self.page_of, indices))) for indices in (self.given, self.scanned))
        total = len(content.page_starts)
        # "1 of 1 sheets" would say that nothing was left out.
        if content.unit in ("page", "slide") and max(read, 0 if self.all_scanned else scanned) < total:
            scanned = total - content.unread_pages if self.all_scanned else scanned
            return Coverage(unit=content.unit, total=total, read=read, scanned=scanned, left_out=left_out)
        read, scanned = self._percent(self.given), self._percent(self.scanned)
        return Coverage(unit="percent", total=100, read=read, scanned=scanned, left_out=left_out)

    def _percent(self, indices: set[int]) -> int:
        if len(indices) in (0, len(self.passages)):
            return 100 * bool(indices)
        return min(max(round(100 * self.size_of(indices) / len(self.source.text)), 1), 99)

    def _header_of(self, index: int) -> Range | None:
        header = self.source.content.header_above(self.passages[index][0])
        return header and (header[0], min(header[1], header[0] + _LONGEST_HEADER))

    def _runs(self, indices: list[int]) -> Iterator[list[int]]:
        content = self.source.content
        # Short ones where lines are linked to, so that Claude can tell which line is which.
        most = 1 if content.anchors == "lines" else _LONGEST_RUN
        by_page = (
            content.unit == "sheet" or len(content.text) > _SHORT_PAGE * len(content.page_starts) or len(indices) < 100
        )
        for _, run in groupby(enumerate(indices), lambda pair: (pair[1] - pair[0], by_page and self.page_of(pair[1]))):
            adjacent = [index for _, index in run]
            yield from (adjacent[start : start + most] for start in range(0, len(adjacent), most))


class Shelf:
    def __init__(self, source_chars: int) -> None:
        self._passage_chars = min(PASSAGE_CHARS, source_chars // 4)
        self._held: dict[str, Held] = {}

    def __iter__(self) -> Iterator[Held]:
        return iter(self._held.values())

    async def add(self, source: Source) -> Held:
        """A new copy of a page takes the old one's place and number."""
        passages = [passage async for passage in in_turns(passages_of(source.content, self._passage_chars))]
        key = page_key(source.url)
        number = self._held[key].number if key in self._held else max((held.number for held in self), default=0) + 1
        self._held[key] = Held(number, source, passages)
        return self._held[key]

    def borrow(self, held: Held) -> Held:
        """Another shelf's source, with none of it given yet."""
        own = self._held[page_key(held.source.url)] = Held(held.number, held.source, held.passages)
        return own

    def remove(self, held: Held) -> None:
        del self._held[page_key(held.source.url)]

    def find(self, name: str) -> Held | None:
        """By its URL or its number."""
        number = name.lower().strip("[] ").removeprefix("source").partition(":")[0].strip()
        return self._held.get(page_key(name)) or next((held for held in self if str(held.number) == number), None)


def _counted(noun: str, first: int, last: int) -> str:
    return f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"
