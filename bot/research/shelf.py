"""The sources that one question can draw on, and which of their passages Claude has been given."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from bot.citations.extract import Extract
from bot.report import Coverage, Source
from bot.sources.passages import PASSAGE_CHARS, Range, best_first, in_turns, passages_of, scores_of
from bot.text.urls import page_key, site_of

_LONGEST_RUN = 25  # passages: a few milliseconds' work


@dataclass(eq=False)
class Held:
    number: int
    source: Source
    passages: list[Range]
    # By index, in the conversation now under way. Those that Claude asked for come first if it has to begin again.
    given: set[int] = field(default_factory=set)
    asked_for: list[int] = field(default_factory=list)
    scanned: set[int] = field(default_factory=set)

    @property
    def name(self) -> str:
        source = self.source
        site = f"({site_of(source.url)})" if source.kind == "web" else ""
        return " ".join(filter(None, [f"Source {self.number}:", source.title[:200], site]))

    @property
    def is_whole(self) -> bool:
        """Whether all of it has been read, by one model or the other."""
        return len(self.passages) in (len(self.given), len(self.scanned))

    def text_of(self, index: int) -> str:
        return self.source.text[slice(*self.passages[index])]

    def size_of(self, indices: Iterable[int]) -> int:
        return sum(self.passages[index][1] - self.passages[index][0] for index in indices)

    def index_at(self, offset: int) -> int:
        return max(bisect_right(self.passages, offset, key=lambda passage: passage[0]) - 1, 0)

    def page_of(self, index: int) -> int | None:
        return self.source.content.page_at(self.passages[index][0])

    async def matching(self, words: str) -> list[int]:
        return best_first(await scores_of(map(self.text_of, range(len(self.passages))), words))

    def fitting(self, indices: Iterable[int], room: int) -> list[int]:
        """The first of these that have not been given, as many as there is room for."""
        chosen = []
        for index in dict.fromkeys(indices):
            if index not in self.given:
                if (room := room - self.size_of([index]) - self._header_size(index)) < 0:
                    break
                chosen.append(index)
        return chosen

    async def give(self, indices: Sequence[int]) -> list[Extract]:
        """In the source's order, with neighbours on one page joined, and a table's rows under their header."""
        self.given.update(indices)
        extracts: list[Extract] = []
        headers: set[Range | None] = {None}
        async for run in in_turns(self._runs(sorted(indices))):
            window = self.passages[run[0]][0], self.passages[run[-1]][1]
            header = self.source.content.header_above(window[0])
            if header and header not in headers and self.index_at(header[0]) not in indices:
                extracts.append(self.extract(header, "column names"))
                headers.add(header)
            whole = len(indices) == len(self.passages)
            extracts.append(self.extract(window, "" if whole else _counted("passage", run[0] + 1, run[-1] + 1)))
            extracts[-1].blocks  # noqa: B018 - worked out here, between other questions' turns
        return extracts

    def extract(self, window: Range, remark: str) -> Extract:
        content = self.source.content
        page = content.page_at(window[0])
        label = content.label_of(page)
        label = label and (f'"{label}"' if content.unit == "sheet" else f"(printed {label})")
        lines = _counted("line", *content.lines_of(*window)) if content.anchors == "lines" else ""
        place = " ".join(filter(None, [f"{content.unit} {page}" if page else "", label]))
        return Extract(self.source, window, ", ".join(filter(None, [self.name, place, lines, remark])))

    def reported(self) -> Source:
        """The source, with how much of it was read."""
        if len(self.given) == len(self.passages):
            return self.source.model_copy(update={"coverage": None})
        problem = self.source.problem or (None if self.is_whole else "passages")
        status = "partial" if problem else "read"
        return self.source.model_copy(update={"status": status, "problem": problem, "coverage": self._coverage()})

    def _coverage(self) -> Coverage:
        content = self.source.content
        read, scanned = (len(set(map(self.page_of, indices))) for indices in (self.given, self.scanned))
        total = len(content.page_starts)
        # "1 of 1 sheets" would say that nothing was left out.
        if content.unit in ("page", "slide") and max(read, 0 if self.is_whole else scanned) < total:
            scanned = total - content.unread_pages if self.is_whole else scanned
            return Coverage(unit=content.unit, total=total, read=read, scanned=scanned)
        return Coverage(unit="percent", total=100, read=self._percent(self.given), scanned=self._percent(self.scanned))

    def _percent(self, indices: set[int]) -> int:
        if len(indices) in (0, len(self.passages)):
            return 100 * bool(indices)
        return min(max(round(100 * self.size_of(indices) / len(self.source.text)), 1), 99)

    def _header_size(self, index: int) -> int:
        """A little too much, since several passages share one header."""
        header = self.source.content.header_above(self.passages[index][0])
        return min(header[1] - header[0], self.size_of([index]) // 4) if header else 0

    def _runs(self, indices: list[int]) -> Iterator[list[int]]:
        # Short ones where lines are linked to, so that Claude can tell which line is which.
        most = 1 if self.source.content.anchors == "lines" else _LONGEST_RUN
        for _, run in groupby(enumerate(indices), lambda pair: (pair[1] - pair[0], self.page_of(pair[1]))):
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
        number = self._held[key].number if key in self._held else len(self._held) + 1
        self._held[key] = Held(number, source, passages)
        return self._held[key]

    def find(self, name: str) -> Held | None:
        """By its URL or its number."""
        number = name.lower().strip("[] ").removeprefix("source").partition(":")[0].strip()
        return self._held.get(page_key(name)) or next((held for held in self if str(held.number) == number), None)


def _counted(noun: str, first: int, last: int) -> str:
    return f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"
