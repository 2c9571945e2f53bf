"""What can be done while Claude is still writing, so that the report need not wait for it. No result changes by it."""

import asyncio
from dataclasses import dataclass

from anthropic.types import ContentBlock, TextBlock

from bot.citations.evidence import Document
from bot.content import Content
from bot.lull import lull
from bot.report import Source
from bot.research.reply.claims import claim_of
from bot.sources.pages import is_article
from bot.threads import in_thread

_WAITS = 2  # seconds, for a lull


@dataclass(frozen=True)
class Page:
    document: Document
    is_article: bool


class Groundwork:
    def __init__(self) -> None:
        self.pages: dict[str, Page] = {}  # by their text
        self._waiting: list[str | TextBlock] = []
        self._task: asyncio.Task[None] | None = None

    def note(self, block: ContentBlock) -> None:
        if block.type == "text" and block.citations and self._task:
            self._waiting.append(block)
        elif block.type == "web_fetch_tool_result" and block.content.type == "web_fetch_result":
            self._waiting.append(block.content.content.source.data)
        if self._waiting and (not self._task or self._task.done()):
            self._task = asyncio.create_task(self._work())

    def end(self) -> None:
        self._waiting.clear()
        self.pages.clear()
        if self._task:
            self._task.cancel()

    async def _work(self) -> None:
        while self._waiting:
            await lull(_WAITS)
            arrived, self._waiting = self._waiting, []
            await in_thread(self._prepare, arrived)

    def _prepare(self, arrived: list[str | TextBlock]) -> None:
        for each in arrived:
            if isinstance(each, str):
                self._read(each)
            else:
                self._excerpt(each)

    def _read(self, text: str) -> None:
        document = Document(Source(url="", status="read", content=Content(text=text)))
        _ = document.readable
        self.pages[text] = Page(document, is_article(text))

    def _excerpt(self, block: TextBlock) -> None:
        for citation in claim_of(block).citations:
            for page in list(self.pages.values()):
                if span := page.document.confirm(citation):
                    page.document.shown((page.document.in_source(span),), (block.text,))
                    page.document.rest()
