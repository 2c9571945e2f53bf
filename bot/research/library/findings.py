"""Every source of one question, whoever brought it in, and what became of it."""

import asyncio
from collections.abc import Iterable, Sequence

from anthropic.types import ContentBlock, WebFetchToolResultBlock, WebSearchToolResultBlock

from bot.citations.evidence import Document, Quotes
from bot.content import Content
from bot.question import Progress
from bot.report import Footnote, Notice, Report, Source
from bot.research.library.fetched import FETCH_PROBLEMS, pdf_content, read_fetched
from bot.research.library.groundwork import Groundwork
from bot.research.library.shelf import Held, Shelf
from bot.research.services import Services
from bot.sources.links import ReadingList, unread_link
from bot.sources.pages import page_tokens
from bot.sources.reader import TITLE_CHARS
from bot.sources.rewrites import rewrite_of
from bot.text.characters import one_line
from bot.text.urls import is_web_url, page_key, site_of
from bot.threads import in_thread

_SEARCH_NOTICES: dict[str, Notice] = {
    "invalid_tool_input": "search_invalid",
    "query_too_long": "search_invalid",
    "request_too_large": "search_invalid",
    "too_many_requests": "search_busy",
    "max_uses_exceeded": "search_limit",
}
_RANK = {"failed": 0, "partial": 1, "read": 2}


def progress_of(block: ContentBlock) -> Progress | None:
    if block.type != "server_tool_use":
        return None
    if block.name == "web_search":
        return Progress(step="searching", subject=one_line(str(block.input.get("query", ""))))
    site = site_of(str(block.input.get("url", "")))
    return Progress(step="reading", subject=site) if block.name == "web_fetch" and site else None


def _is_direct(block: WebFetchToolResultBlock) -> bool:
    """What the sandbox fetches, Claude does not see."""
    return not block.caller or block.caller.type == "direct"


class Findings:
    def __init__(self, reading: ReadingList, earlier: Sequence[Report], services: Services) -> None:
        self._services = services
        # Every copy that may be quoted. Only the first report to read one has its text.
        self._copies = {s.copy_key: s for report in reversed(earlier) for s in report.sources if s.status != "failed"}
        self._requested: dict[str, str] = {}  # by call id: a result may come blocks, or a whole response, later
        self._groundwork = Groundwork()
        self._pdfs: dict[str, asyncio.Task[Content]] = {}
        self._titles: dict[str, str] = {}
        self._sources: dict[str, Source] = {}
        self._documents: dict[tuple[str, str], Document] = {}
        self.shelf = Shelf(services.settings.source_chars)
        self.notices: list[Notice] = []
        # By page key, the only URLs that may be linked: pasted by a person, or returned by a search.
        self.linkable = {page_key(note.url): note.url for report in earlier for note in report.footnotes if note.link}
        self.expect(reading)

    def expect(self, reading: ReadingList) -> None:
        self._reading = reading
        self._pasted = {page_key(url) for url in reading.links}
        rewrites = ((url, rewrite_of(url, self._services.settings)) for url in reading.links)
        self._rewritten = {page_key(rewrite.url): (url, rewrite) for url, rewrite in rewrites if rewrite}
        self.linkable |= {page_key(url): url for url in (*reading.links, *(source.url for source in reading.kept))}

    async def take_over(self, other: "Findings") -> None:
        """What one part of the research found."""
        self.linkable = other.linkable | self.linkable
        self.notices += other.notices
        for source in other._sources.values():
            await self.record(source)

    def set_aside(self, source: Source) -> None:
        """A text that is being checked. No copy of it goes on the shelf again."""
        self._sources[page_key(source.url)] = source.model_copy(update={"checked": True})
        if held := self.shelf.find(source.url):
            self.shelf.remove(held)

    def close(self) -> None:
        self._groundwork.end()
        for task in self._pdfs.values():
            task.cancel()

    def original(self, url: str) -> str:
        """The URL that was pasted, if this is our rewrite of one."""
        return self._rewritten[page_key(url)][0] if page_key(url) in self._rewritten else url

    def known(self, url: str) -> Source | None:
        return self._sources.get(page_key(self.original(url)))

    async def record(self, source: Source, *, replace: bool = False) -> Held | None:
        """Keeps the best copy of a page, and shelves it. Returns it only if it is this one."""
        key = page_key(source.url)
        source.pasted = source.pasted or key in self._pasted
        known, self._copies[source.copy_key] = self._sources.get(key), source
        if known and (known.checked or (not replace and _RANK[source.status] <= _RANK[known.status])):
            return None
        self._sources[key] = source
        readable = source.status != "failed" and (source.text.strip() or source.content.pictures)
        return await self.shelf.add(source) if readable else None

    def prepare(self, block: ContentBlock) -> None:
        """For a block that has just arrived, in a response that may yet fail."""
        if block.type == "web_fetch_tool_result" and block.content.type == "web_fetch_result":
            content = block.content.content.source
            if content.type == "base64":
                self.pdf_in(content.data)
            if content.type == "base64" or not _is_direct(block):
                return
        self._groundwork.note(block)

    async def absorb(self, blocks: Iterable[ContentBlock]) -> list[Document]:
        """Returns each page that Claude was shown, repeats too: the order that `document_index` counts in."""
        shown = []
        for block in blocks:
            if block.type == "server_tool_use":
                self._requested[block.id] = one_line(str(block.input.get("url", "")))
            elif block.type == "web_search_tool_result":
                self._searched(block)
            elif block.type == "web_fetch_tool_result" and (document := await self._fetched(block)):
                shown.append(document)
        return shown

    def pdf_in(self, encoded: str) -> asyncio.Task[Content]:
        if encoded not in self._pdfs:
            self._pdfs[encoded] = asyncio.create_task(pdf_content(encoded, self._services))
        return self._pdfs[encoded]

    def pages_in(self, encoded: str) -> int:
        """Of a fetched PDF, as far as they have been counted."""
        task = self._pdfs.get(encoded)
        return max(len(task.result().page_starts), 1) if task and task.done() and not task.cancelled() else 1

    def unread(self) -> list[Source]:
        return [source for source in (*self._sources.values(), *self._reading.refused) if source.status == "failed"]

    def sources(
        self, footnotes: Sequence[Footnote], documents: Iterable[Document | Quotes] = (), *, idle: bool = False
    ) -> list[Source]:
        """Each pasted link and file, tried or not; all that was fetched; and what was read before and used again.

        An older copy of a page is listed too if it is quoted. `idle` adds the earlier sources that Claude was shown
        and made no use of.
        """
        found = {page_key(url): unread_link(url, "not_opened") for url in self._reading.due}
        found |= self._sources
        quoted = dict.fromkeys(note.copy_key for note in footnotes if note.status == "found")
        for held in self.shelf:
            key = page_key(held.source.url)
            looked_at = idle and (held.given or held.source.content.pictures)
            if key in self._sources or held.source.copy_key in quoted or held.asked_for or held.scanned or looked_at:
                found[key] = held.reported()
        copies = self._copies | {each.source.copy_key: each.source for each in documents if isinstance(each, Document)}
        listed = {source.copy_key for source in found.values()}
        others = [copies[key] for key in quoted if key in copies and key not in listed]
        return [*found.values(), *others, *self._reading.refused]

    def _searched(self, block: WebSearchToolResultBlock) -> None:
        if not isinstance(block.content, list):
            self.notices.append(_SEARCH_NOTICES.get(block.content.error_code, "search_unavailable"))
            return
        for result in block.content:
            if is_web_url(result.url):
                self.linkable.setdefault(page_key(result.url), result.url)
                self._titles[page_key(result.url)] = result.title or ""

    async def _fetched(self, block: WebFetchToolResultBlock) -> Document | None:
        result = block.content
        # The URL asked for, since a redirect's target is chosen by the site.
        asked = self._requested.get(block.tool_use_id) or getattr(result, "url", "")
        url, rewrite = self._rewritten.get(page_key(asked), (asked, None))
        key = page_key(url)
        source = Source(url=self.linkable.get(key, url), status="failed", linkable=key in self.linkable)
        if result.type != "web_fetch_result":
            await self.record(source.fail(FETCH_PROBLEMS.get(result.error_code, "unavailable")))
            return None
        source.title = one_line(result.content.title or self._titles.get(key, ""), TITLE_CHARS)
        pdf = await self.pdf_in(result.content.source.data) if result.content.source.type == "base64" else None
        limit = page_tokens(self._services.settings) if _is_direct(block) else None
        page = self._groundwork.pages.get(result.content.source.data)
        await in_thread(read_fetched, source, result, pdf, rewrite, limit, article=bool(page and page.is_article))
        held = await self.record(source)
        if not _is_direct(block):
            return None
        if held:
            held.given.update(range(len(held.passages)))
        document = self._documents.setdefault((source.url, source.text), Document(source))
        if source.content.form == "markdown" and page and page.document.text == source.text:
            document.take_over(page.document)
        return document
