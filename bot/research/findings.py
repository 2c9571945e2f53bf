"""What the web tools brought back, as sources."""

import base64
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from anthropic.types import ContentBlock, WebFetchBlock, WebFetchToolResultBlock, WebSearchToolResultBlock

from bot.citations.evidence import Document
from bot.citations.readable import Readable
from bot.report import Footnote, Notice, Problem, Progress, Report, Source
from bot.sources.links import ReadingList
from bot.sources.pages import reached_limit, wall_of
from bot.sources.pdf import read_pdf
from bot.text.characters import encodable, one_line
from bot.text.urls import is_web_url, page_key, site_of

_FETCH_PROBLEMS: dict[str, Problem] = {
    "invalid_tool_input": "invalid_url",
    "url_too_long": "url_too_long",
    "url_not_allowed": "not_allowed",
    "url_not_in_prior_context": "not_pasted",
    "url_not_accessible": "not_accessible",
    "unsupported_content_type": "unsupported_type",
    "content_too_large": "too_large",
    "too_many_requests": "rate_limited",
    "max_uses_exceeded": "fetch_limit",
}
_SEARCH_NOTICES: dict[str, Notice] = {
    "invalid_tool_input": "search_invalid",
    "query_too_long": "search_invalid",
    "request_too_large": "search_invalid",
    "too_many_requests": "search_busy",
    "max_uses_exceeded": "search_limit",
}
_RANK = {"failed": 0, "partial": 1, "read": 2}
_TITLE_CHARS = 300


def progress_of(block: ContentBlock) -> Progress | None:
    if block.type != "server_tool_use":
        return None
    if block.name == "web_search":
        return Progress(step="searching", subject=one_line(str(block.input.get("query", ""))))
    site = site_of(str(block.input.get("url", "")))
    return Progress(step="reading", subject=site) if block.name == "web_fetch" and site else None


class Findings:
    def __init__(self, reading: ReadingList, earlier: Sequence[Report], page_tokens: int) -> None:
        self._reading = reading
        self._earlier = {page_key(s.url): s for report in earlier for s in report.sources if s.status != "failed"}
        self._page_tokens = page_tokens
        self._pasted = {page_key(url) for url in reading.links}
        self._requested: dict[str, str] = {}  # by call id: a result may come blocks, or a whole response, later
        self._prepared: dict[str, Readable] = {}
        self._titles: dict[str, str] = {}
        self._sources: dict[str, Source] = {}
        # Every successful fetch in order, repeats too: the order that `document_index` counts in.
        self.documents: list[Document] = []
        self.notices: list[Notice] = []
        # By page key, the only URLs that may be linked: pasted by a person, or returned by a search.
        self.linkable = {page_key(note.url): note.url for report in earlier for note in report.footnotes if note.link}
        self.linkable |= {page_key(url): url for url in reading.links}

    def prepare(self, block: ContentBlock) -> None:
        """Clean a page's text while Claude is still writing, so that the report need not wait for that."""
        if block.type == "web_fetch_tool_result" and block.content.type == "web_fetch_result":
            content = block.content.content.source
            if content.type == "text":
                self._prepared[content.data] = Readable(content.data)

    async def absorb(self, blocks: Iterable[ContentBlock]) -> None:
        for block in blocks:
            if block.type == "server_tool_use":
                self._requested[block.id] = one_line(str(block.input.get("url", "")))
            elif block.type == "web_search_tool_result":
                self._searched(block)
            elif block.type == "web_fetch_tool_result":
                await self._fetched(block)

    def sources(self, footnotes: Iterable[Footnote]) -> list[Source]:
        """Each pasted link, tried or not; all that was fetched; and the earlier copies that are quoted again."""
        due = {
            page_key(url): Source(url=url, status="failed", problem="not_opened", pasted=True)
            for url in self._reading.due
        }
        quoted = {page_key(footnote.url) for footnote in footnotes if footnote.status == "found"}
        again = {key: source for key, source in self._earlier.items() if key in quoted}
        return [*(due | again | self._sources).values(), *self._reading.refused]

    def _searched(self, block: WebSearchToolResultBlock) -> None:
        if not isinstance(block.content, list):
            self.notices.append(_SEARCH_NOTICES.get(block.content.error_code, "search_unavailable"))
            return
        for result in block.content:
            if is_web_url(result.url):
                self.linkable.setdefault(page_key(result.url), result.url)
                self._titles[page_key(result.url)] = result.title or ""

    async def _fetched(self, block: WebFetchToolResultBlock) -> None:
        result = block.content
        # The URL asked for, since a redirect's target is chosen by the site.
        url = self._requested.get(block.tool_use_id) or getattr(result, "url", "")
        key = page_key(url)
        source = Source(
            url=self.linkable.get(key, url), status="failed", pasted=key in self._pasted, linkable=key in self.linkable
        )
        if result.type == "web_fetch_result":
            await self._read(source, result)
            twin = (d for d in self.documents if (d.source.url, d.source.text) == (source.url, source.text))
            self.documents.append(next(twin, Document(source)))
            source = self.documents[-1].source
            if prepared := self._prepared.get(source.text):
                self.documents[-1].readable = prepared
        else:
            source.problem = _FETCH_PROBLEMS.get(result.error_code, "unavailable")
        if key not in self._sources or _RANK[source.status] > _RANK[self._sources[key].status]:
            self._sources[key] = source

    async def _read(self, source: Source, result: WebFetchBlock) -> None:
        content = result.content.source
        source.title = one_line(result.content.title or self._titles.get(page_key(source.url), ""), _TITLE_CHARS)
        with suppress(ValueError):
            copied = datetime.fromisoformat(result.retrieved_at or "")
            source.retrieved_at = copied if copied.tzinfo else copied.replace(tzinfo=UTC)
        if content.type == "base64":
            data = b""
            with suppress(ValueError):
                data = base64.b64decode(content.data)
            source.text, source.page_starts = await read_pdf(data)
            source.problem = None if source.text.strip() else "no_text"
        else:
            source.text = encodable(content.data)
            source.problem = wall_of(result.url, source.title, source.text)
            if source.problem:
                return
            source.problem = "cut" if reached_limit(source.text, self._page_tokens) else None
        source.status = "partial" if source.problem else "read"
