"""One conversation with Claude and its tools, from the first request to the answer."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from anthropic.types import ContentBlock, Message, MessageParam, ToolUseBlock

from bot.citations.evidence import Document, Quotes
from bot.errors import ResearchError
from bot.report import Source
from bot.research.claude.client import ClaudeError
from bot.research.inquiry import Inquiry, unless_refused
from bot.research.library import reading_tool
from bot.research.library.handout import request_chars
from bot.research.reply.draft import Draft
from bot.research.request.blocks import result_block
from bot.research.request.conversation import Conversation
from bot.research.request.tools import Limits, Toolset, is_filtering, tools_of
from bot.settings import Settings
from bot.threads import in_thread

_RESUMES = 3
_READINGS = 8  # rounds of calls to the reading tool
_REPLAYED_CHARS = 4 * 2**20  # of base64 PDFs in one request


def research_request(
    conversation: Conversation,
    messages: list[MessageParam],
    toolset: Toolset,
    settings: Settings,
    limits: Limits,
) -> dict[str, Any]:
    return {
        "system": conversation.system(filtering=is_filtering(toolset, settings)),
        "tools": tools_of(toolset, settings, limits),
        "messages": messages,
        # With a marker, the server also caches tool results between its own iterations.
        "cache_control": {"type": "ephemeral"},
    }


class Exchange:
    def __init__(self, inquiry: Inquiry, toolsets: list[Toolset]) -> None:
        """The `toolsets` that Claude rejects are removed from the list."""
        self._inquiry = inquiry
        self._toolsets = toolsets
        self._documents: list[Document | Quotes] = []
        self._passages: list[Document] = []  # that the reading tool returned
        self._size = 0  # characters of source text in the conversation
        self._pdf_size = 0
        self.blocks: list[ContentBlock] = []
        self.stop_reason = "pause_turn"
        # Thinking is signed together with all that came before it, so nothing can be taken out of a conversation.
        # One that holds too much, or a page of which we now have a better copy, has to be begun again.
        self.overweight = False
        self.better_copies: list[Source] = []

    async def draft(self) -> Draft:
        return await self._inquiry.draft(self.blocks, self.stop_reason, [*self._documents, *self._passages])

    async def run(self) -> None:
        try:
            await self._converse(*await self._open())
        except ClaudeError as error:
            await self._absorb(error.finished_blocks)
            self.stop_reason = "pause_turn"
            raise

    async def _converse(self, request: dict[str, Any], message: Message) -> None:
        settled: list[object] = request["messages"]
        unanswered: list[ContentBlock] = []
        left = {"pause_turn": _RESUMES, "tool_use": _READINGS}
        while True:
            await self._absorb(unless_refused(message))
            unanswered += message.content
            self.stop_reason = str(message.stop_reason)
            calls = [block for block in message.content if block.type == "tool_use"]
            if (
                not left.get(self.stop_reason)
                or self.overweight
                or any(call.name != reading_tool.NAME for call in calls)
            ):
                return
            left[self.stop_reason] -= 1
            if calls:
                named = [self._inquiry.findings.known(self._url_in(call)) for call in calls]
                self.better_copies = await self._inquiry.intake.completions(named)
                if self.better_copies:
                    return
                turn = [
                    {"role": "assistant", "content": unanswered},
                    {"role": "user", "content": await self._read(calls)},
                ]
                settled, unanswered = [*settled, *turn], []
            if message.container:
                request = {**request, "container": message.container.id}
            paused = [{"role": "assistant", "content": unanswered}] if unanswered else []
            message = await self._inquiry.ask({**request, "messages": [*settled, *paused]})

    async def _open(self) -> tuple[dict[str, Any], Message]:
        """The first request. When it is rejected, ask for less."""
        inquiry = self._inquiry
        handout, links = await inquiry.handout(closing=False), inquiry.links(fetchable=True)
        opening = await in_thread(inquiry.conversation.opening, handout, links)
        self._documents, self._size = opening.documents, handout.size
        while True:
            count, uses = len(links.due) + len(links.optional), inquiry.meter.tool_uses()
            limits = Limits(count, uses, len(inquiry.claims), fresh=inquiry.reading.rereads)
            request = research_request(
                inquiry.conversation, opening.messages, self._toolsets[0], inquiry.settings, limits
            )
            try:
                message = await inquiry.ask(request)
            except ClaudeError as error:
                if error.failure != "rejected" or error.finished_blocks:
                    raise
                if not self._drop_closed_domains(error.detail):
                    del self._toolsets[0]
                if not self._toolsets:
                    raise
            else:
                inquiry.notices += filter(None, [self._toolsets[0].notice])
                return request, message

    def _drop_closed_domains(self, complaint: str) -> bool:
        """Claude rejects an allow list with a site that blocks its crawler. The list may shrink, never vanish."""
        named, settings = set(re.findall(r"(?<![\w-])[\w-]++(?:\.[\w-]+)+", complaint)), self._inquiry.settings
        still_open = [domain for domain in settings.allowed_domains if domain not in named]
        if still_open == settings.allowed_domains:
            return False
        if not still_open:
            raise ResearchError("domains_closed")
        self._inquiry.settings = settings.model_copy(update={"allowed_domains": still_open})
        self._inquiry.notices.append("domains_dropped")
        return True

    async def _absorb(self, blocks: Sequence[ContentBlock]) -> None:
        inquiry = self._inquiry
        self.blocks += blocks
        inquiry.used_tools |= any(block.type in ("server_tool_use", "tool_use") for block in blocks)
        shown = await inquiry.findings.absorb(blocks)
        self._documents += shown
        self._size += sum(len(document.text) for document in shown)
        for block in blocks:
            if block.type == "web_fetch_tool_result" and block.content.type == "web_fetch_result":
                fetched = block.content.content.source
                if fetched.type == "base64":
                    self._pdf_size += len(fetched.data)
                    self.overweight |= (
                        len((await inquiry.findings.pdf_in(fetched.data)).text) > inquiry.settings.source_chars
                    )
        self.overweight |= self._size > request_chars(inquiry.settings) or self._pdf_size > _REPLAYED_CHARS

    def _url_in(self, call: ToolUseBlock) -> str:
        name = self._inquiry.findings.original(str(call.input.get("source", "")))
        return held.source.url if (held := self._inquiry.findings.shelf.find(name)) else name

    async def _read(self, calls: Sequence[ToolUseBlock]) -> list[object]:
        """Calls run side by side, each with its part of the room that is left."""
        inquiry, shelf = self._inquiry, self._inquiry.findings.shelf
        sources = [shelf.find(self._url_in(call)) for call in calls]
        room = (request_chars(inquiry.settings) - self._size) // len(calls)
        readings = await asyncio.gather(
            *(
                reading_tool.read(
                    held, call.input, min(room, inquiry.settings.source_chars // sources.count(held)), inquiry.scan
                )
                for held, call in zip(sources, calls, strict=True)
            )
        )
        for found in readings:
            self._passages += found.extracts
            self._size += found.size
        return [result_block(call.id, found) for call, found in zip(calls, readings, strict=True)]
