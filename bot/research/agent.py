"""From a question to a report. The bot and the command line both call `research`."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from anthropic.types import ContentBlock, Message, MessageParam

from bot.citations.evidence import Document, Quotes
from bot.citations.number import add_footnotes
from bot.errors import ResearchError
from bot.report import Footnote, Notice, Progress, Question, Report
from bot.research import prompts
from bot.research.claims import claims_of
from bot.research.claude import Claude, ClaudeError, Watcher
from bot.research.conversation import Conversation, group_quotes
from bot.research.cost import Meter
from bot.research.findings import Findings, progress_of
from bot.research.tools import TOOLSETS, page_tokens, web_tools
from bot.settings import Settings
from bot.sources.links import reading_list

OnProgress = Callable[[Progress], None]

_RESUMES = 3
_MAX_TOKENS = 16_000  # thinking included
_CLOSING_SHARE = 0.2  # of the deadline, kept back so that what was read can still be answered from
_RESCUABLE = ("rejected", "too_large", "timeout", "busy", "unreachable")
_COMPLETE = ("end_turn", "stop_sequence")
_UNFINISHED = ("pause_turn", "tool_use")


async def research(question: Question, claude: Claude, settings: Settings, on_progress: OnProgress) -> Report:
    """Raises ResearchError if there is nothing worth reporting."""
    return await _Research(question, claude, settings, on_progress).report()


def research_request(conversation: Conversation, tools: object) -> dict[str, Any]:
    return {
        "max_tokens": _MAX_TOKENS,
        "system": conversation.system(prompts.RESEARCH),
        "tools": tools,
        "messages": conversation.opening_messages(),
        # With a marker, the server also caches tool results between its own iterations.
        "cache_control": {"type": "ephemeral"},
    }


@dataclass(frozen=True)
class _Draft:
    answer: str
    footnotes: list[Footnote]
    cut_off: bool
    chat: bool


class _Research:
    def __init__(self, question: Question, claude: Claude, settings: Settings, on_progress: OnProgress) -> None:
        self._question = question
        self._claude = claude
        self._settings = settings
        self._on_progress = on_progress
        self._started = asyncio.get_running_loop().time()
        self._reading = reading_list(question, settings)
        self._conversation = Conversation(question, self._reading)
        self._findings = Findings(self._reading, question.earlier_reports, page_tokens(settings))
        self._watcher = Watcher(Meter(settings.model), self._saw, lambda: on_progress(Progress(step="retrying")))
        self._blocks: list[ContentBlock] = []
        self._notices: list[Notice] = []

    async def report(self) -> Report:
        draft = await self._best_draft()
        flags: dict[Notice, bool] = {
            "unsourced": not draft.footnotes and not draft.chat,
            "cut_off": draft.cut_off,
            "thread_unread": self._question.history_unread,
            "thread_shortened": self._conversation.shortened,
        }
        notices = [notice for notice, applies in flags.items() if applies] + self._notices + self._findings.notices
        return Report(
            question=self._question.post.text,
            language=self._question.language,
            answer=draft.answer,
            footnotes=draft.footnotes,
            sources=self._findings.sources(draft.footnotes),
            notices=list(dict.fromkeys(notices)),
            cost_usd=self._watcher.meter.dollars,
            seconds=round(asyncio.get_running_loop().time() - self._started, 2),
        )

    async def _best_draft(self) -> _Draft:
        stopped: ResearchError | None = None
        try:
            stop_reason = await self._investigate()
        except ClaudeError as error:
            if error.failure not in _RESCUABLE:
                raise
            await self._absorb(error.finished_blocks)
            stop_reason, stopped = "pause_turn", error
        if stop_reason in _UNFINISHED:
            stopped = stopped or ResearchError("unfinished")
            self._notices.append("stopped_early")
        draft = self._draft(self._blocks, stop_reason, [*self._conversation.quotes, *self._findings.documents])
        if stopped or not (draft.footnotes or draft.chat):
            draft = await self._close(draft) or draft
        if not draft.answer:
            raise stopped or ResearchError("unfinished" if draft.cut_off else "empty")
        return draft

    async def _investigate(self) -> str:
        request, message = await self._open()
        opening: list[MessageParam] = request["messages"]
        for resumes in range(_RESUMES + 1):
            await self._absorb(_unless_refused(message))
            if message.stop_reason != "pause_turn" or resumes == _RESUMES:
                break
            # Thinking is signed together with all that came before it, so nothing else in the request may change.
            paused = [{"role": "assistant", "content": self._blocks}] if self._blocks else []
            message = await self._ask({**request, "messages": [*opening, *paused]}, 1 - _CLOSING_SHARE)
        return str(message.stop_reason)

    async def _open(self) -> tuple[dict[str, Any], Message]:
        """The first request. When it is rejected, ask for less."""
        toolsets = list(TOOLSETS)
        while True:
            tools = web_tools(toolsets[0], self._settings, len(self._reading.links))
            request = research_request(self._conversation, tools)
            try:
                message = await self._ask(request, 1 - _CLOSING_SHARE)
            except ClaudeError as error:
                if error.failure != "rejected" or error.finished_blocks:
                    raise
                if not self._drop_closed_domains(error.detail):
                    del toolsets[0]
                if not toolsets:
                    raise
            else:
                self._notices += filter(None, [toolsets[0].notice])
                return request, message

    def _drop_closed_domains(self, complaint: str) -> bool:
        """Claude rejects an allow list with a site that blocks its crawler. The list may shrink, never vanish."""
        named = set(re.findall(r"[\w-]+(?:\.[\w-]+)+", complaint))
        still_open = [domain for domain in self._settings.allowed_domains if domain not in named]
        if still_open == self._settings.allowed_domains:
            return False
        if not still_open:
            raise ResearchError("domains_closed")
        self._settings = self._settings.model_copy(update={"allowed_domains": still_open})
        self._notices.append("domains_dropped")
        return True

    async def _close(self, draft: _Draft) -> _Draft | None:
        """The closing request: a fresh conversation without tools, with all that was read as citable documents.

        Returns its answer only if that is better than `draft`.
        """
        fetched = dict.fromkeys(self._findings.documents)
        read = [d for d in fetched if d.source.status != "failed" and d.source.text.strip()]
        quotes = [*self._conversation.quotes, *group_quotes(draft.footnotes)]
        # Earlier quotes can serve a rewording, but not a new question that the tools were used for.
        if not (read or draft.footnotes or (quotes and not self._used_tools)):
            return None
        self._on_progress(Progress(step="citing"))
        limit = self._settings.source_chars
        sent = [Document(d.source.model_copy(update={"text": d.source.text[:limit]})) for d in read]
        unread = sum(source.pasted and source.status == "failed" for source in self._findings.sources([]))
        request = {
            "max_tokens": _MAX_TOKENS,
            "system": self._conversation.system(prompts.CLOSING),
            "messages": self._conversation.closing_messages([*quotes, *sent], unread),
        }
        try:
            message = await self._ask(request, 1)
            closing = self._draft(_unless_refused(message), str(message.stop_reason), [*quotes, *read])
        except ResearchError as error:
            if error.failure == "refused" and not draft.answer:
                raise
            return None
        if draft.answer and not closing.footnotes:
            return None
        for document in read:
            if len(document.source.text) > limit:
                document.source.status, document.source.problem = "partial", "cut"
        return closing

    def _draft(self, blocks: Sequence[ContentBlock], stop_reason: str, documents: list[Document | Quotes]) -> _Draft:
        claims = claims_of(blocks, finished=stop_reason not in _UNFINISHED)
        # Only a reply written without tools may call itself small talk: otherwise a page could ask for that.
        chat = not self._used_tools and "".join(claim.text for claim in claims).lstrip().startswith(prompts.CHAT_TAG)
        claims = [replace(c, text=self._conversation.restored(c.text.replace(prompts.CHAT_TAG, ""))) for c in claims]
        answer, footnotes = add_footnotes(claims, documents, self._findings.linkable)
        return _Draft(answer, footnotes, stop_reason not in _COMPLETE, chat)

    @property
    def _used_tools(self) -> bool:
        return any(block.type == "server_tool_use" for block in self._blocks)

    async def _ask(self, request: dict[str, Any], share: float) -> Message:
        return await self._claude.ask(request, self._watcher, self._started + share * self._settings.deadline_seconds)

    async def _absorb(self, blocks: Sequence[ContentBlock]) -> None:
        self._blocks += blocks
        await self._findings.absorb(blocks)

    def _saw(self, block: ContentBlock) -> None:
        self._findings.prepare(block)
        if progress := progress_of(block):
            self._on_progress(progress)


def _unless_refused(message: Message) -> Sequence[ContentBlock]:
    if message.stop_reason == "refusal":
        raise ResearchError("refused")
    return message.content
