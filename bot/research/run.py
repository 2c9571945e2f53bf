"""The steps that every mode shares: agent loops, a scan for what an answer says is missing, the closing request."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.errors import ResearchError
from bot.question import Progress
from bot.report import Footnote, Notice
from bot.research.claude import prompts
from bot.research.claude.errors import UNAVAILABLE, ClaudeError, raise_if_refused
from bot.research.context import RunContext
from bot.research.loop import AgentLoop
from bot.research.mode import ResearchMode
from bot.research.reply.draft import UNFINISHED, Draft, Reply
from bot.research.request.conversation import group_quotes
from bot.research.retrieval.loader import download_fuller_copies
from bot.research.retrieval.prompt_context import build_prompt_context
from bot.research.retrieval.scan import Scanner
from bot.research.retrieval.source_set import SourceSet
from bot.research.retrieval.web_results import WebResults
from bot.research.tools.server import ServerTools
from bot.settings import Settings
from bot.text.urls import page_key
from bot.threads import in_thread

_MOST_LOOPS = 12  # Each must have brought a new source, and the cap and the deadline bound them too.
# After these failures, the closing request may still answer from what was read.
_RECOVERABLE = ("rejected", "tool_rejected", "too_large", "question_cap", *UNAVAILABLE)
_LONGEST_AUTOMATIC_SCAN = 6_000_000  # characters: a few thousand pages


@dataclass(frozen=True)
class FirstDraft:
    """The result of research before any closing request."""

    draft: Draft
    stopped_by: ResearchError | None = None  # what ended the research early
    scan_found_more: bool = False  # A scan has since found passages that Claude did not see.


class Run:
    """Claude's research over one source set, for a question or for one part of deep research. Close it after use."""

    def __init__(self, context: RunContext, sources: SourceSet) -> None:
        self._context = context
        self._sources = sources
        self._server_tools = ServerTools(context.settings)
        self._web_results = WebResults(context, sources)
        self._scanner = Scanner(context)
        self._used_tools = False
        self.notices: list[Notice] = []

    def close(self) -> None:
        self._web_results.close()

    @property
    def web_settings(self) -> Settings:
        """The settings, without any allowed domain that Claude has refused during this run."""
        return self._server_tools.settings

    async def best_draft(self, mode: ResearchMode) -> Draft:
        """The first draft, or the closing request's if that is better. Raises ResearchError if neither answers."""
        first = await self.first_draft(mode)
        draft = first.draft
        improvable = (
            first.scan_found_more or draft.open_claims or not (draft.footnotes or draft.chat or draft.only_absence)
        )
        # Improving an answer that is already complete does not justify exceeding the cap.
        if first.stopped_by or (improvable and (not draft.answer or self._context.meter.allows())):
            draft = await self._improved(mode, draft)
        if not draft.answer:
            raise first.stopped_by or ResearchError("unfinished" if draft.cut_off else "empty")
        return draft

    async def first_draft(self, mode: ResearchMode) -> FirstDraft:
        first = await self.use_tools(mode)
        if first.stopped_by and first.stopped_by.failure != "question_cap":
            self.notices.append("stopped_early")
        return (
            await self._verify_absence(mode, first.draft)
            if first.draft.claims_absence and not first.stopped_by
            else first
        )

    async def use_tools(self, mode: ResearchMode) -> FirstDraft:
        """Runs the agent loop, and again if web fetch brought in too much text, or too little of a pasted page."""
        self._server_tools.reset()
        complete: Draft | None = None
        for loops_left in reversed(range(_MOST_LOOPS)):
            loop = AgentLoop(self._context, self._sources, mode, self._server_tools, self._web_results, self._scanner)
            known = self._sources.results_count
            try:
                await self._run_loop(loop)
            except ClaudeError as error:
                if error.failure == "refused" and self._fall_back():
                    return await self.use_tools(mode)
                never_began = error.failure in UNAVAILABLE and not (loop.blocks or self._used_tools)
                if error.failure not in _RECOVERABLE or never_began:
                    raise
                return FirstDraft(complete) if complete else FirstDraft(await self._draft_of(loop, mode), error)
            draft, unfinished = await self._draft_of(loop, mode), loop.stop_reason in UNFINISHED
            complete = draft if draft.answer and not unfinished else complete
            links = self._sources.required_links if loops_left else []
            copies = [*loop.fuller_copies, *await download_fuller_copies(self._context, self._sources, links)]
            if not (copies or (unfinished and loop.too_large and self._sources.results_count > known)):
                break
            for copy in copies:
                await self._sources.record(copy, replace=True)
        return FirstDraft(
            complete if unfinished and complete else draft, ResearchError("unfinished") if unfinished else None
        )

    async def closing_request(self, mode: ResearchMode, quoted: Sequence[Footnote]) -> Draft:
        """Asks for an answer in a fresh conversation without tools, with all that was read as citable documents."""
        while True:
            prompt_context = await build_prompt_context(self._context, self._sources, mode.query, closing=True)
            links = self._sources.links_without_fetch()
            opening = await in_thread(mode.prompt_builder.opening, prompt_context, links, group_quotes(quoted))
            request = {
                "system": mode.system(closing=True),
                "messages": opening.messages,
                "output_config": {"effort": "low"},
            }
            try:
                raise_if_refused(message := await self._context.ask(request, step="closing"))
            except ClaudeError as error:
                shortened = error.failure == "too_large" and self._sources.halve_text(prompt_context.size)
                if not (shortened or (error.failure == "refused" and self._fall_back())):
                    raise
            else:
                reply = Reply(message.content, str(message.stop_reason), opening.documents, self._used_tools)
                return await in_thread(mode.parse, reply, self._sources)

    def _fall_back(self) -> bool:
        """Hands the rest of the run, with all that was read, to the fallback model. False if there is none."""
        if model := self._context.settings.fallback_for(self._context.model):
            self._context = replace(self._context, fallback_model=model)
            self.notices.append("fallback_model")
        return model is not None

    async def _run_loop(self, loop: AgentLoop) -> None:
        try:
            await loop.run()
        finally:
            self.notices += loop.notices
            self._used_tools |= any(block.type in ("server_tool_use", "tool_use") for block in loop.blocks)

    async def _draft_of(self, loop: AgentLoop, mode: ResearchMode) -> Draft:
        reply = Reply(loop.blocks, loop.stop_reason, loop.documents, self._used_tools)
        return await in_thread(mode.parse, reply, self._sources)

    async def _verify_absence(self, mode: ResearchMode, draft: Draft) -> FirstDraft:
        """Scans the partly read sources of a draft which says that they lack something, and updates their coverage.

        Claude is told to scan before it says so, but does not always.
        """
        used = {page_key(source.url) for source in draft.sources}
        unscanned = [
            chunked
            for chunked in self._sources
            if page_key(chunked.source.url) in used
            and not (chunked.all_sent or chunked.scanned)
            and len(chunked.source.text) <= _LONGEST_AUTOMATIC_SCAN
        ]
        sought = prompts.AGAINST.format(answer=draft.answer[:2_000])
        scans = await asyncio.gather(*(self._scanner.scan(each, sought, query=mode.scan_query) for each in unscanned))
        for chunked, found in zip(unscanned, scans, strict=True):
            chunked.requested[:0] = found or []
        scanned = {page_key(chunked.source.url): chunked.with_coverage() for chunked in unscanned}
        sources = [scanned.get(page_key(source.url), source) for source in draft.sources]
        found_more = any(chunked.scan_hits - chunked.sent for chunked in unscanned)
        return FirstDraft(replace(draft, sources=sources), scan_found_more=found_more)

    async def _improved(self, mode: ResearchMode, draft: Draft) -> Draft:
        """The closing request's draft if there is something to answer from and it is better, or else `draft`."""
        read_now = any(chunked.passages and chunked.was_sought for chunked in self._sources)
        # Earlier material can serve a rewording or a summary, but not a new question for which tools were used.
        has_earlier = mode.prompt_builder.has_citable_history or self._sources.had_earlier_text
        if not (read_now or draft.footnotes or (has_earlier and not self._used_tools)):
            return draft
        self._context.on_progress(Progress(step="citing"))
        try:
            closed = await self.closing_request(mode, draft.footnotes)
        except ResearchError as error:
            if error.failure == "refused" and not draft.answer:
                raise
            return draft
        return closed if (closed.footnotes and closed.open_claims <= draft.open_claims) or not draft.answer else draft
