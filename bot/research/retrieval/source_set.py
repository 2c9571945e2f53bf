"""The source set: every link, file and page of one question, and what became of each."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate

from bot.citations.evidence import Document, Quotes
from bot.content import Content, Picture
from bot.question import Attachment, Question
from bot.report import Footnote, Notice, Report, Source
from bot.research.retrieval.chunked import ChunkedSource, SourceOrigin
from bot.settings import Settings
from bot.sources.links import ReadingList, reading_list, unread_link, with_links
from bot.sources.passages import PASSAGE_CHARS, passages_of, yielding_to_loop
from bot.sources.rewrites import Rewrite, rewrite_of
from bot.text.urls import page_key

_RANK = {"failed": 0, "partial": 1, "read": 2}
_LEAST_CHARS = 2_000
_CACHE_LIFETIME = timedelta(minutes=5)
_MOST_PICTURES = 20  # Claude takes more only at a smaller size. A tall screenshot is cut into several.
_PICTURE_CHARS = 24 * 2**20  # of base64: a request holds 32 MB


@dataclass(frozen=True)
class OfferedLinks:
    """The links that Claude is told to fetch or may fetch, and the links and files that cannot be read."""

    required: Sequence[str] = ()
    optional: Sequence[str] = ()
    unread: Sequence[Source] = ()
    resumed: bool = False  # whether an earlier conversation of this research has searched or fetched


class SourceSet:
    """The sources of one question: those still to be read, those that failed, and the text of the rest.

    Iterating gives the readable ones, cut into passages. All dictionaries of pages are keyed by `page_key`.
    """

    def __init__(self, reading: ReadingList, earlier_reports: Sequence[Report], settings: Settings) -> None:
        self._settings = settings
        self._results: dict[str, Source] = {}  # the best result for each page tried for this question, failures too
        self._chunked: dict[str, ChunkedSource] = {}
        # Every copy that may be quoted. Only the first report to read a copy has its text.
        self._copies = {
            source.copy_key: source
            for report in reversed(earlier_reports)
            for source in report.sources
            if source.status != "failed"
        }
        # The only URLs that may be linked: those that a person pasted or a search returned.
        self.linkable = {
            page_key(note.url): note.url for report in earlier_reports for note in report.footnotes if note.link
        }
        self.downloaded: set[str] = set()  # pages that our own downloader has tried
        self.search_notices: list[Notice] = []
        self.had_earlier_text = False  # whether any source with the origin "earlier" came with text
        self.used_web_tools = False
        self.most_chars: int | None = None  # of text in one request, once Claude has refused more
        self._prefix = next((report.prefix for report in earlier_reports[-1:] if _is_still_cached(report)), {})
        # The parts of deep research share these two, so that they have one copy of each PDF.
        self.fetched_pdfs: dict[str, asyncio.Task[Content]] = {}  # by their base64
        self._read_by_any_part: dict[str, Source] = {}
        self._set_reading_list(reading)

    def close(self) -> None:
        for task in self.fetched_pdfs.values():
            task.cancel()

    @classmethod
    def of(cls, question: Question, settings: Settings) -> "SourceSet":
        return cls(reading_list(question, settings), question.earlier_reports, settings)

    def __iter__(self) -> Iterator[ChunkedSource]:
        return iter(self._chunked.values())

    @property
    def files(self) -> Sequence[Attachment]:
        return self._reading.files

    @property
    def required_links(self) -> Sequence[str]:
        """The pasted links that the report must account for."""
        return self._reading.required

    @property
    def unopened_links(self) -> list[str]:
        return [url for url in self.required_links if not self.result_for(url)]

    @property
    def has_read_pasted(self) -> bool:
        """Whether reading any of the question's files or required links has been attempted."""
        return bool(self.files) or len(self.unopened_links) < len(self.required_links)

    @property
    def results_count(self) -> int:
        """How many pages and files this question has read, or failed to read."""
        return len(self._results)

    @property
    def rereads(self) -> bool:
        """Whether a link that was read before has been pasted again, so that a cached copy may be stale."""
        return self._reading.rereads

    def links_to_fetch(self, settings: Settings) -> OfferedLinks:
        """The links not yet tried, each rewritten to the address that serves its text best."""

        def untried(urls: Sequence[str]) -> list[str]:
            left = (url for url in urls if not self.result_for(url))
            return [rewrite.url if (rewrite := rewrite_of(url, settings)) else url for url in left]

        return OfferedLinks(
            untried(self._reading.required), untried(self._reading.optional), self._failed(), self.used_web_tools
        )

    def links_without_fetch(self) -> OfferedLinks:
        """For a request without tools, where an unopened link can no longer be read."""
        return OfferedLinks(unread=[*self._failed(), *(unread_link(url, "not_opened") for url in self.unopened_links)])

    def add_links(self, urls: Sequence[str], settings: Settings) -> list[str]:
        """Treats the URLs as pasted. Returns those that have become required."""
        before = set(self.required_links)
        self._set_reading_list(with_links(self._reading, [url for url in urls if not self.find(url)], settings))
        return [url for url in self.required_links if url not in before]

    def pasted_url(self, url: str) -> str:
        """The URL that was pasted, if `url` is our rewrite of one, or else `url`."""
        return self._rewritten_from.get(page_key(url), url)

    def rewrite_to(self, url: str) -> Rewrite | None:
        """The rewrite that turned a pasted link into `url`, if any did."""
        pasted = self._rewritten_from.get(page_key(url))
        return rewrite_of(pasted, self._settings) if pasted else None

    def result_for(self, url: str) -> Source | None:
        """The best result of reading this page for this question, which may be a failure."""
        return self._results.get(page_key(self.pasted_url(url)))

    def find(self, name: str) -> ChunkedSource | None:
        """Looks up a readable source by its URL or its number."""
        number = name.lower().strip("[] ").removeprefix("source").partition(":")[0].strip()
        return self._chunked.get(page_key(name)) or next((each for each in self if str(each.number) == number), None)

    def copy_of(self, url: str) -> Source | None:
        """A readable copy of a page that this set has, or another part of the same deep research."""
        url = self.pasted_url(url)
        chunked = self._chunked.get(page_key(url))
        return chunked.source if chunked else self._read_by_any_part.get(page_key(url))

    async def take_up(self, url: str) -> None:
        """Treats the copy that `copy_of` gives as read for this question, in place of fetching it."""
        if (copy := self.copy_of(url)) and not self.result_for(url):
            await self.record(copy.model_copy())

    def halve_text(self, refused_chars: int) -> bool:
        """Limits later requests to half the text that Claude refused. Returns False if that leaves too little."""
        self.most_chars = min(refused_chars, self.most_chars or refused_chars) // 2
        return self.most_chars >= _LEAST_CHARS

    @property
    def prefix(self) -> dict[str, list[int]]:
        """The passages that open this question's requests, for a follow-up to send again."""
        return {each.cache_key: each.prefix for each in self if each.prefix is not None}

    def same_copy(self, other: ChunkedSource | None) -> ChunkedSource | None:
        """This set's source with the same URL and text as one from another set."""
        own = other and self.find(other.source.url)
        return own if own and other and own.source.text == other.source.text else None

    def fitting_pictures(self, pictures: Sequence[Picture]) -> list[Picture]:
        """The first of these pictures for which a request has room, beside those of the sources so far."""
        held = [picture for each in self for picture in each.source.content.pictures]
        sizes = accumulate(len(picture.data) for picture in (*held, *pictures))
        count = min(sum(size <= _PICTURE_CHARS for size in sizes), _MOST_PICTURES)
        return list(pictures[: max(count - len(held), 0)])

    async def record(self, source: Source, *, replace: bool = False) -> ChunkedSource | None:
        """Keeps the result of reading a page, unless one as good is known. If kept and readable, it is returned."""
        key = page_key(source.url)
        source.pasted = source.pasted or key in self._pasted
        known, self._copies[source.copy_key] = self._results.get(key), source
        if known and (known.checked or (not replace and _RANK[source.status] <= _RANK[known.status])):
            return None
        self._results[key] = source
        readable = source.status != "failed" and (source.text.strip() or source.content.pictures)
        if not readable:
            return None
        self._read_by_any_part[key] = source
        return await self.add(source, "new")

    async def add(self, source: Source, origin: SourceOrigin) -> ChunkedSource:
        """Cuts a source into passages. A new copy of a page takes the old one's place and number."""
        passage_chars = min(PASSAGE_CHARS, self._settings.source_chars // 4)
        passages = [passage async for passage in yielding_to_loop(passages_of(source.content, passage_chars))]
        key = page_key(source.url)
        old = self._chunked.get(key)
        number = old.number if old else max((each.number for each in self), default=0) + 1
        return self._put(ChunkedSource(number, source, passages, origin))

    async def add_earlier_sources(self) -> None:
        """Adds the sources that earlier reports in the thread read."""
        groups: dict[SourceOrigin, list[Source]] = {
            "earlier": self._reading.kept,
            "background": self._reading.background,
        }
        for origin, group in groups.items():
            for source in group:
                await self._add_earlier(source, origin)
        # The cache serves a request's opening only if it is the same, so cached sources keep their order and numbers.
        places = {key: place for place, key in enumerate(self._prefix)}
        ordered = sorted(self._chunked.items(), key=lambda item: places.get(item[1].cache_key, len(places)))
        self._chunked = dict(ordered)
        for number, chunked in enumerate(self, 1):
            chunked.number = number

    async def _add_earlier(self, source: Source, origin: SourceOrigin) -> None:
        pictures = self.fitting_pictures(source.content.pictures)
        if not (source.text.strip() or (pictures and origin == "earlier")):
            return
        copy = source.model_copy(update={"content": source.content.model_copy(update={"pictures": pictures})})
        if source.problem == "passages":  # This question may read the passages that an earlier one left out.
            copy.status, copy.problem = "read", None
        chunked = await self.add(copy, origin)
        cached = self._prefix.get(chunked.cache_key)
        chunked.prefix = cached and [index for index in cached if index < len(chunked.passages)]

    def exclude_from_evidence(self, source: Source) -> None:
        """Withdraws a text that is being fact-checked, and any later copy of it, from the evidence."""
        self._results[page_key(source.url)] = source.model_copy(update={"checked": True})
        if chunked := self.find(source.url):
            del self._chunked[page_key(chunked.source.url)]

    def for_part(self, *, links_required: bool) -> "SourceSet":
        """A set for one part of deep research, with the same readable sources and none of their passages sent."""
        required, optional = (self.unopened_links, []) if links_required else ([], self.unopened_links)
        reading = ReadingList(required, [*optional, *self._reading.optional], rereads=self.rereads)
        part = SourceSet(reading, [], self._settings)
        part.linkable |= self.linkable
        part.fetched_pdfs, part._read_by_any_part = self.fetched_pdfs, self._read_by_any_part
        for each in self:
            origin: SourceOrigin = "background" if each.origin == "background" else "earlier"
            part._put(ChunkedSource(each.number, each.source, each.passages, origin, each.prefix))
        return part

    async def merge(self, part: "SourceSet") -> None:
        """Adds what one part of deep research found."""
        self.linkable = part.linkable | self.linkable
        self.search_notices += part.search_notices
        for source in part._results.values():
            await self.record(source)

    def for_report(
        self, footnotes: Sequence[Footnote], documents: Iterable[Document | Quotes] = (), *, with_unused: bool = False
    ) -> list[Source]:
        """The sources to list: every pasted link and file, all that was fetched, and earlier ones that were used.

        An older copy of a page is listed too if it is quoted. `with_unused` adds the earlier sources that Claude was
        sent and made no use of.
        """
        found = {page_key(url): unread_link(url, "not_opened") for url in self.required_links} | self._results
        quoted = dict.fromkeys(note.copy_key for note in footnotes if note.is_located)
        for key, chunked in self._chunked.items():
            used = chunked.source.copy_key in quoted or chunked.requested or chunked.scanned
            if key in self._results or used or (with_unused and (chunked.sent or chunked.source.content.pictures)):
                found[key] = chunked.with_coverage()
        copies = self._copies | {each.source.copy_key: each.source for each in documents if isinstance(each, Document)}
        listed = {source.copy_key for source in found.values()}
        others = [copies[key] for key in quoted if key in copies and key not in listed]
        return [*found.values(), *others, *self._reading.refused]

    def _put(self, chunked: ChunkedSource) -> ChunkedSource:
        self._chunked[page_key(chunked.source.url)] = chunked
        self.had_earlier_text |= chunked.origin == "earlier" and bool(chunked.passages)
        return chunked

    def _set_reading_list(self, reading: ReadingList) -> None:
        self._reading = reading
        self._pasted = {page_key(url) for url in reading.links}
        rewrites = ((url, rewrite_of(url, self._settings)) for url in reading.links)
        self._rewritten_from = {page_key(rewrite.url): url for url, rewrite in rewrites if rewrite}
        self.linkable |= {page_key(url): url for url in (*reading.links, *(source.url for source in reading.kept))}

    def _failed(self) -> list[Source]:
        tried = (*self._results.values(), *self._reading.refused)
        return [source for source in tried if source.status == "failed"]


def _is_still_cached(report: Report) -> bool:
    return datetime.now(UTC) - report.written_at < _CACHE_LIFETIME
