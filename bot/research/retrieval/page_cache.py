"""Parsing fetched pages and choosing their excerpts while Claude is still writing, so that the report comes sooner."""

import asyncio
from dataclasses import dataclass

from anthropic.types import ContentBlock, TextBlock

from bot.citations.evidence import Document
from bot.content import Content
from bot.report import Source
from bot.research.reply.claims import cited_text_of
from bot.sources.pages import is_article
from bot.threads import in_thread


@dataclass(frozen=True)
class ParsedPage:
    """A fetched page's document, with the excerpts chosen so far."""

    document: Document
    is_article: bool


class PageCache:
    """A cache of parsed pages, filled in a thread as blocks stream in. A miss costs time and changes no result."""

    def __init__(self) -> None:
        self._pages: dict[str, ParsedPage] = {}  # by their text
        self._waiting: list[str | TextBlock] = []
        self._task: asyncio.Task[None] | None = None

    def get(self, text: str) -> ParsedPage | None:
        return self._pages.get(text)

    def add(self, block: ContentBlock) -> None:
        """Queues a fetched page to be parsed, or a cited text to have its excerpts chosen."""
        if block.type == "text" and block.citations and self._task:
            self._waiting.append(block)
        elif block.type == "web_fetch_tool_result" and block.content.type == "web_fetch_result":
            self._waiting.append(block.content.content.source.data)
        if self._waiting and (not self._task or self._task.done()):
            self._task = asyncio.create_task(self._work())

    def close(self) -> None:
        self._waiting.clear()
        self._pages.clear()
        if self._task:
            self._task.cancel()

    async def _work(self) -> None:
        while self._waiting:
            arrived, self._waiting = self._waiting, []
            await in_thread(self._prepare, arrived)

    def _prepare(self, arrived: list[str | TextBlock]) -> None:
        for each in arrived:
            if isinstance(each, str):
                self._parse(each)
            else:
                self._excerpt(each)

    def _parse(self, text: str) -> None:
        document = Document(Source(url="", status="read", content=Content(text=text)))
        _ = document.readable  # a cached property
        self._pages[text] = ParsedPage(document, is_article(text))

    def _excerpt(self, block: TextBlock) -> None:
        for citation in cited_text_of(block).citations:
            for page in list(self._pages.values()):
                if span := page.document.confirm(citation):
                    page.document.cached_excerpt((page.document.in_source(span),), (block.text,))
                    page.document.free_linker()
