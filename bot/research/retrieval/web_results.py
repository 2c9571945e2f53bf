"""The results of Claude's web search and web fetch, turned into sources."""

import asyncio
import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from anthropic.types import ContentBlock, WebFetchBlock, WebFetchToolResultBlock, WebSearchToolResultBlock

from bot.citations.evidence import Document
from bot.content import Content
from bot.errors import Problem, SourceError
from bot.question import Progress
from bot.report import Notice, Source
from bot.research.context import RunContext
from bot.research.retrieval.loader import within_picture_limit
from bot.research.retrieval.page_cache import PageCache
from bot.research.retrieval.source_set import SourceSet
from bot.research.retrieval.transcribe import transcribed
from bot.sources.pages import page_tokens, reached_limit, wall_of
from bot.sources.reader import TITLE_CHARS, with_content
from bot.sources.rewrites import Rewrite
from bot.text.characters import encodable, one_line
from bot.text.urls import is_web_url, page_key, site_of
from bot.threads import in_thread

_SHORT_PDF_PAGES, _SHORT_PDF_CHARS, _TINY_PDF_CHARS = 15, 2**20, 10_000
_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")  # A compressed PDF shows none, and so counts as long unless it is tiny.
_SEARCH_NOTICES: dict[str, Notice] = {
    "invalid_tool_input": "search_invalid",
    "query_too_long": "search_invalid",
    "request_too_large": "search_invalid",
    "too_many_requests": "search_busy",
    "max_uses_exceeded": "search_limit",
}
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


class WebResults:
    """Records what the server tools return in a source set. Close it to cancel its background work."""

    def __init__(self, context: RunContext, sources: SourceSet) -> None:
        self._context = context
        self._sources = sources
        self._requested_urls: dict[str, str] = {}  # by call id: a result may come several blocks or a response later
        self._search_titles: dict[str, str] = {}  # by page key
        self._documents: dict[tuple[str, str], Document] = {}  # by URL and text
        self._unseen: set[str] = set()  # the ids of the calls at whose results the stream was closed
        self._page_cache = PageCache()

    def close(self) -> None:
        self._page_cache.close()

    def on_block(self, block: ContentBlock) -> bool:
        """Reports progress and starts parsing as a block streams in. It records nothing: the response may yet fail.

        Returns True if Claude is about to read a long PDF, which web fetch does not cut. Its passages cost far less.
        """
        if progress := _progress_of(block):
            self._context.on_progress(progress)
        if block.type == "server_tool_use":
            self._requested_urls[block.id] = url = one_line(str(block.input.get("url", "")))
            return self._is_known_long(url)
        if block.type != "web_fetch_tool_result" or block.content.type != "web_fetch_result":
            self._page_cache.add(block)
        elif (body := block.content.content.source).type == "base64":
            self.pdf_content(body.data)
            if not (pages := _pages_if_short(body.data)):
                self._unseen |= {block.tool_use_id} if _is_direct(block) else set()
                return _is_direct(block)
            self._context.meter.note_pdf_pages(body.data, pages)
        elif _is_direct(block):
            self._page_cache.add(block)
        return False

    def _is_known_long(self, url: str) -> bool:
        """Whether this is a long PDF of which there is a copy already."""
        copy = self._sources.copy_of(url)
        return bool(copy and copy.digest and len(copy.content.page_starts) > _SHORT_PDF_PAGES)

    async def record(self, blocks: Iterable[ContentBlock]) -> list[Document]:
        """Records the results. Returns the pages that Claude saw, repeats too, in the order of `document_index`."""
        seen = []
        for block in blocks:
            if block.type == "server_tool_use":
                self._sources.used_web_tools = True
                if self._is_known_long(url := self._requested_urls.get(block.id, "")):
                    await self._sources.take_up(url)
            elif block.type == "web_search_tool_result":
                self._record_search(block)
            elif block.type == "web_fetch_tool_result" and (document := await self._record_fetch(block)):
                seen.append(document)
        return seen

    def pdf_content(self, encoded: str) -> asyncio.Future[Content]:
        """The extraction of a fetched PDF, which is started at most once for all the parts of a question."""
        pdfs = self._sources.fetched_pdfs
        if encoded not in pdfs:
            pdfs[encoded] = asyncio.create_task(self._extract_pdf(encoded))
        return asyncio.shield(pdfs[encoded])

    async def _extract_pdf(self, encoded: str) -> Content:
        """A PDF that we cannot read gives empty content. It is still a source, since Claude has seen it."""
        with suppress(ValueError, SourceError):
            content = await self._context.read_pdf(base64.b64decode(encoded))
            self._context.meter.note_pdf_pages(encoded, len(content.page_starts))
            content = await transcribed(self._context, content, content.title or "PDF")
            if content.text.strip():
                return content
        return Content(form="wrapped")

    def _record_search(self, block: WebSearchToolResultBlock) -> None:
        if not isinstance(block.content, list):
            self._sources.search_notices.append(_SEARCH_NOTICES.get(block.content.error_code, "search_unavailable"))
            return
        for result in block.content:
            if is_web_url(result.url):
                self._sources.linkable.setdefault(page_key(result.url), result.url)
                self._search_titles[page_key(result.url)] = result.title or ""

    async def _record_fetch(self, block: WebFetchToolResultBlock) -> Document | None:
        result, sources = block.content, self._sources
        # The requested URL is used, since a redirect's target is chosen by the site.
        requested = self._requested_urls.get(block.tool_use_id) or getattr(result, "url", "")
        url, rewrite = sources.pasted_url(requested), sources.rewrite_to(requested)
        key = page_key(url)
        source = Source(url=sources.linkable.get(key, url), status="failed", linkable=key in sources.linkable)
        if result.type != "web_fetch_result":
            await sources.record(source.fail(_FETCH_PROBLEMS.get(result.error_code, "unavailable")))
            return None
        body = result.content.source
        source.title = one_line(result.content.title or self._search_titles.get(key, ""), TITLE_CHARS)
        pdf = await self.pdf_content(body.data) if body.type == "base64" else None
        limit = page_tokens(self._context.settings) if _is_direct(block) else None
        page = self._page_cache.get(body.data)
        await in_thread(_fill_source, source, result, pdf, rewrite, limit, article=bool(page and page.is_article))
        if block.tool_use_id in self._unseen and not source.text.strip():
            source = source.fail("damaged")
        chunked = await sources.record(within_picture_limit(sources, source))
        if not _is_direct(block):
            return None
        if chunked:
            chunked.sent.update(range(len(chunked.passages)))
        document = self._documents.setdefault((source.url, source.text), Document(source))
        if source.content.form == "markdown" and page and page.document.text == source.text:
            document.take_over(page.document)
        return document


def _pages_if_short(encoded: str) -> int:
    """The page count of a PDF that is plainly short, or else 0. There is no time to parse it, as Claude reads on."""
    if len(encoded) > _SHORT_PDF_CHARS:
        return 0
    with suppress(ValueError):
        pages = len(_PDF_PAGE.findall(base64.b64decode(encoded))) or int(len(encoded) < _TINY_PDF_CHARS)
        return pages if pages <= _SHORT_PDF_PAGES else 0
    return 0


def _progress_of(block: ContentBlock) -> Progress | None:
    if block.type != "server_tool_use":
        return None
    if block.name == "web_search":
        return Progress(step="searching", subject=one_line(str(block.input.get("query", ""))))
    site = site_of(str(block.input.get("url", "")))
    return Progress(step="reading", subject=site) if block.name == "web_fetch" and site else None


def _is_direct(block: WebFetchToolResultBlock) -> bool:
    """Whether Claude called web fetch itself. It does not see a page that was fetched from its sandbox."""
    return not block.caller or block.caller.type == "direct"


def _fill_source(
    source: Source,
    result: WebFetchBlock,
    pdf: Content | None,
    rewrite: Rewrite | None,
    limit: int | None,
    *,
    article: bool,
) -> None:
    """Sets the content and status of `source` from a fetch result.

    `limit` is the token count at which web fetch cuts a page. A known `article` is not tested for a login or paywall.
    """
    with suppress(ValueError):
        copied = datetime.fromisoformat(result.retrieved_at or "")
        source.retrieved_at = copied if copied.tzinfo else copied.replace(tzinfo=UTC)
    content = pdf or Content(text=encodable(result.content.source.data))
    # Front matter that web fetch puts above a raw file would shift its line numbers.
    if rewrite and (rewrite.anchors != "lines" or not content.text.startswith("---")):
        content = rewrite.placed(content)
        content.form = "lines" if content.anchors == "lines" else content.form
    with_content(source, content)
    if pdf:
        source.title = source.title or pdf.title
        if not pdf.text:
            source.status, source.problem = "partial", "no_text"
    elif wall := not article and content.anchors != "lines" and wall_of(result.url, source.title, content.text):
        source.status, source.problem = "failed", wall
    elif limit and reached_limit(content.text, limit):
        source.status, source.problem = "partial", "cut"
