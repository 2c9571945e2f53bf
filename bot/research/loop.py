"""The agent loop: one conversation with Claude and its tools, from the first request to the last reply."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from anthropic.types import ContentBlock, Message, MessageParam, ToolUseBlock

from bot.citations.evidence import Document, Quotes
from bot.report import Notice, Source
from bot.research.claude.errors import ClaudeError, StreamClosed, raise_if_refused
from bot.research.context import RunContext
from bot.research.mode import ResearchMode
from bot.research.retrieval.prompt_context import build_prompt_context, request_chars
from bot.research.retrieval.scan import Scanner
from bot.research.retrieval.source_set import SourceSet
from bot.research.retrieval.web_results import WebResults
from bot.research.tools.client import FullerCopiesFound, ToolEnvironment, result_block
from bot.research.tools.registry import CLIENT_TOOLS, run_calls
from bot.research.tools.server import ServerTools
from bot.threads import in_thread

_MOST_RESUMES = 3
_MOST_TOOL_ROUNDS = 8  # of calls to client tools
_MOST_PDF_CHARS = 4 * 2**20  # of base64 in one request


def research_request(
    mode: ResearchMode, messages: list[MessageParam], server_tools: ServerTools, *, skip_cache: bool = False
) -> dict[str, Any]:
    return {
        "system": mode.system(filtering=server_tools.filtering),
        "tools": [
            *server_tools.definitions(mode.searches, skip_cache=skip_cache),
            *(tool.definition for tool in CLIENT_TOOLS.values()),
        ],
        "messages": messages,
        # With a marker, the server also caches tool results between its own iterations.
        "cache_control": {"type": "ephemeral"},
    }


class AgentLoop:
    """One conversation in which Claude searches, fetches and calls client tools until it answers.

    Claude's thinking is signed together with all that came before it, so nothing can be removed from a conversation.
    The loop therefore ends if it grows `too_large` or finds `fuller_copies` of a page, and the caller starts anew.
    """

    def __init__(
        self,
        context: RunContext,
        sources: SourceSet,
        mode: ResearchMode,
        server_tools: ServerTools,
        web_results: WebResults,
        scanner: Scanner,
    ) -> None:
        self._context = context
        self._sources = sources
        self._mode = mode
        self._server_tools = server_tools
        self._web_results = web_results
        self._environment = ToolEnvironment(context, sources, partial(scanner.scan, query=mode.scan_query))
        self._documents: list[Document | Quotes] = []  # attached or fetched
        self._tool_passages: list[Document] = []
        self._source_chars = 0
        self._pdf_chars = 0
        self.blocks: list[ContentBlock] = []
        self.stop_reason = "pause_turn"
        self.notices: list[Notice] = []
        self.too_large = False
        self.fuller_copies: list[Source] = []

    @property
    def documents(self) -> list[Document | Quotes]:
        """Everything that Claude could cite."""
        return [*self._documents, *self._tool_passages]

    async def run(self) -> None:
        try:
            await self._converse()
        except FullerCopiesFound as found:
            self.fuller_copies = found.copies
        except ClaudeError as error:
            await self._record(error.finished_blocks)
            self.stop_reason = "pause_turn"
            if not (isinstance(error, StreamClosed) and error.failure == "too_large"):
                raise
            self.too_large = True

    async def _converse(self) -> None:
        request, message = await self._first_request()
        history: list[object] = request["messages"]
        turn: list[ContentBlock] = []  # Claude's blocks since the last user message
        left = {"pause_turn": _MOST_RESUMES, "tool_use": _MOST_TOOL_ROUNDS}
        while True:
            raise_if_refused(message)
            await self._record(message.content)
            turn += message.content
            self.stop_reason = str(message.stop_reason)
            calls = [block for block in message.content if block.type == "tool_use"]
            if not left.get(self.stop_reason) or self.too_large or any(call.name not in CLIENT_TOOLS for call in calls):
                return
            left[self.stop_reason] -= 1
            if calls:
                results = await self._call_tools(calls)
                history = [*history, {"role": "assistant", "content": turn}, {"role": "user", "content": results}]
                turn = []
            if message.container:
                request = {**request, "container": message.container.id}
            paused = [{"role": "assistant", "content": turn}] if turn else []
            message = await self._ask({**request, "messages": [*history, *paused]})

    async def _first_request(self) -> tuple[dict[str, Any], Message]:
        """The request that Claude accepted, and the reply. A rejected one goes again with less text or fewer tools."""
        mode, sources, tools = self._mode, self._sources, self._server_tools
        while True:
            prompt_context = await build_prompt_context(self._context, sources, mode.query, closing=False)
            opening = await in_thread(
                mode.prompt_builder.opening, prompt_context, sources.links_to_fetch(tools.settings)
            )
            self._documents, self._source_chars = opening.documents, prompt_context.size
            request = research_request(mode, opening.messages, tools, skip_cache=sources.rereads)
            try:
                message = await self._ask(request)
            except ClaudeError as error:
                if error.finished_blocks or not self._narrow(error):
                    self.notices += filter(None, [tools.notice if error.finished_blocks else None])
                    raise
            else:
                self.notices += filter(None, [tools.notice])
                return request, message

    def _narrow(self, error: ClaudeError) -> bool:
        """Takes out of the next request what Claude objects to. Returns False if there is nothing to take out."""
        if error.failure == "too_large":
            return self._sources.halve_text(self._source_chars)
        if error.failure != "tool_rejected":
            return False
        if self._server_tools.drop_closed_domains(error.detail):
            self.notices.append("domains_dropped")
            return True
        return self._server_tools.step_down()

    async def _ask(self, request: dict[str, Any]) -> Message:
        return await self._context.ask(request, on_block=self._web_results.on_block)

    async def _record(self, blocks: Sequence[ContentBlock]) -> None:
        """Keeps the blocks and the pages in them, and checks the size of the conversation."""
        settings = self._context.settings
        self.blocks += blocks
        fetched = await self._web_results.record(blocks)
        self._documents += fetched
        self._source_chars += sum(len(document.text) for document in fetched)
        for block in blocks:
            if block.type == "web_fetch_tool_result" and block.content.type == "web_fetch_result":
                body = block.content.content.source
                if body.type == "base64":
                    self._pdf_chars += len(body.data)
                    pdf = await self._web_results.pdf_content(body.data)
                    self.too_large |= len(pdf.text) > settings.source_chars
        self.too_large |= self._source_chars > request_chars(settings) or self._pdf_chars > _MOST_PDF_CHARS

    async def _call_tools(self, calls: Sequence[ToolUseBlock]) -> list[object]:
        room = request_chars(self._context.settings) - self._source_chars
        results = await run_calls(calls, self._environment, room)
        for result in results:
            self._tool_passages += result.extracts
            self._source_chars += result.size
        return [result_block(call.id, result) for call, result in zip(calls, results, strict=True)]
