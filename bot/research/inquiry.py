"""What the steps of one question's research share."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from anthropic.types import ContentBlock, Message

from bot.citations.evidence import Claim, Document, Quotes
from bot.citations.number import add_footnotes
from bot.errors import ResearchError
from bot.question import Post, Progress, Question
from bot.report import Notice, Part
from bot.research.claude import prompts
from bot.research.claude.client import ClaudeError, Watcher
from bot.research.claude.cost import Meter
from bot.research.library.findings import Findings, progress_of
from bot.research.library.handout import Handout, hand_out
from bot.research.library.intake import Intake
from bot.research.library.scan import scan
from bot.research.library.shelf import Held
from bot.research.reply.claims import claims_of, runs_of
from bot.research.reply.draft import DENIAL, TAGS, Draft
from bot.research.reply.verdicts import read_verdicts
from bot.research.request.conversation import Conversation, Links, restored, words_of
from bot.research.services import Services
from bot.sources.links import ReadingList, reading_list
from bot.sources.rewrites import rewrite_of
from bot.threads import in_thread

OnProgress = Callable[[Progress], None]

UNFINISHED = ("pause_turn", "tool_use")
_COMPLETE = ("end_turn", "stop_sequence")
_RESEARCH_SHARE = 0.8  # of the deadline. The rest is kept back, so that what was read can still be answered from.
_DEEP_TIME = 2  # times the deadline
_SCANS = 10
_SOUGHT_CHARS = 4_000


class Inquiry:
    def __init__(
        self,
        question: Question,
        services: Services,
        on_progress: OnProgress,
        meter: Meter,
        reading: ReadingList | None = None,
    ) -> None:
        self.question = question
        self.settings = services.settings
        self.on_progress = on_progress
        self.reading = reading or reading_list(question, services.settings)
        self.conversation = Conversation(question)
        self.findings = Findings(self.reading, question.earlier_reports, services)
        self.intake = Intake(question, self.findings, services, on_progress)
        self.meter = meter
        meter.pages_in = self.findings.pages_in
        self.notices: list[Notice] = []
        self.used_tools = False
        self.earlier: list[Held] = []  # pasted in this thread, and read for an earlier question
        self.listed: list[Held] = []  # read for an earlier question, and offered only through the reading tool
        self.claims: list[str] = []  # that a fact-check is of
        self.parts: list[Part] = []  # of deep research
        self._services = services
        self._allowed_seconds = self.settings.deadline_seconds * (_DEEP_TIME if question.mode == "deep" else 1)
        self._started = asyncio.get_running_loop().time()
        self._scans = 0

    @property
    def seconds(self) -> float:
        return asyncio.get_running_loop().time() - self._started

    @property
    def words(self) -> str:
        """What passages are chosen by."""
        asked = self.claims or map(words_of, self.question.post.with_forwards())
        return " ".join([*asked, *(part.question for part in self.parts)])

    @property
    def unopened(self) -> list[str]:
        return [url for url in self.reading.due if not self.findings.known(url)]

    async def gather(self, *, probing: bool) -> None:
        await self.intake.take_in(self.reading.files, self.reading.due, probing=probing)
        for shelved, sources in ((self.earlier, self.reading.kept), (self.listed, self.reading.background)):
            for source in sources:
                if self.intake.has_room_for(source) and (source.text or shelved is self.earlier):
                    # What an earlier question left unread, this one may read.
                    fresh = {"status": "read", "problem": None} if source.problem == "passages" else {}
                    shelved.append(await self.findings.shelf.add(source.model_copy(update=fresh)))

    def branch(self, post: Post, reading: ReadingList, meter: Meter, on_progress: OnProgress) -> "Inquiry":
        """For one part of this question, with the same audience, sources and deadline."""
        question = self.question.model_copy(update={"post": post, "mode": "answer", "history": []})
        part = Inquiry(question, self._services, on_progress, meter, reading)
        part._started, part._allowed_seconds = self._started, self._allowed_seconds
        part.findings.linkable |= self.findings.linkable
        for held in self.findings.shelf:
            (part.listed if held in self.listed else part.earlier).append(part.findings.shelf.borrow(held))
        return part

    async def handout(self, *, closing: bool) -> Handout:
        """With as much text as can be afforded."""
        shelf, affordable = self.findings.shelf, self.meter.source_bytes(closing=closing)
        handout = await hand_out(shelf, self.words, self.settings, affordable, earlier=self.earlier, listed=self.listed)
        self.meter.capped |= handout.cut_for_cost
        return handout

    def links(self, *, fetchable: bool) -> Links:
        unread = sum(source.pasted for source in self.findings.unread())
        if not fetchable:
            return Links(unread=unread + len(self.unopened))
        due, optional = (
            [
                rewrite.url if (rewrite := rewrite_of(url, self.settings)) else url
                for url in urls
                if not self.findings.known(url)
            ]
            for urls in (self.reading.due, self.reading.optional)
        )
        return Links(due, optional, unread)

    async def ask(self, request: dict[str, Any], *, closing: bool = False) -> Message:
        """Only the `closing` request may go beyond the cap."""
        if not closing and not self.meter.allows(request):
            raise ClaudeError("question_cap")
        request = {"max_tokens": self.meter.max_tokens()} | request
        watcher = Watcher(self.meter, self._saw, lambda: self.on_progress(Progress(step="retrying")))
        share = 1 if closing else _RESEARCH_SHARE
        return await self._services.claude.ask(request, watcher, self._started + share * self._allowed_seconds)

    async def scan(self, held: Held, sought: str) -> list[int] | None:
        if self._scans == _SCANS:
            return None
        self._scans += 1
        self.on_progress(Progress(step="scanning", subject=held.source.title or held.name))
        # With the question itself, so that "all pages scanned" holds for it whatever Claude was after.
        earlier = [prompts.AFTER.format(question=report.question) for report in self.question.earlier_reports[-1:]]
        sought = prompts.FOR_QUESTION.format(sought=sought, question=" ".join([self.words, *earlier])[:_SOUGHT_CHARS])
        return await scan(held, sought, self.settings.fast_model, self.ask)

    async def draft(
        self, blocks: Sequence[ContentBlock], stop_reason: str, documents: Sequence[Document | Quotes]
    ) -> Draft:
        return await in_thread(self._checked if self.claims else self._answered, blocks, stop_reason, documents)

    def _answered(
        self, blocks: Sequence[ContentBlock], stop_reason: str, documents: Sequence[Document | Quotes]
    ) -> Draft:
        claims = claims_of(blocks, finished=stop_reason not in UNFINISHED)
        # Only a reply written without tools or sources may call itself small talk: otherwise a page could ask for that.
        unprompted = not self.used_tools and not self.reading.files and len(self.unopened) == len(self.reading.due)
        written = "".join(claim.text for claim in claims)
        chat = unprompted and written.lstrip().startswith(prompts.CHAT_TAG)
        answer, footnotes = add_footnotes(self._as_written(claims, documents), documents, self.findings.linkable)
        # It matters only where a source is not all in view, or is not this question's own.
        may_hide = self.earlier or not all(held.all_given for held in self.findings.shelf)
        denies = not chat and bool(may_hide) and bool(DENIAL.search(written.lower()))
        sources = self.findings.sources(footnotes, documents, idle=denies or not (footnotes or chat))
        return Draft(answer, footnotes, sources, stop_reason not in _COMPLETE, chat, denies)

    def _checked(
        self, blocks: Sequence[ContentBlock], stop_reason: str, documents: Sequence[Document | Quotes]
    ) -> Draft:
        findings = self.findings
        runs = [self._as_written(run, documents) for run in runs_of(blocks)]
        checked = [source for source in findings.sources([]) if source.checked]
        answer, footnotes, verdicts, open_claims = read_verdicts(
            runs, self.claims, documents, findings.linkable, checked
        )
        denies = any(each.verdict == "no_evidence" for each in verdicts)
        sources = findings.sources(footnotes, documents, idle=denies)
        cut_off = stop_reason not in _COMPLETE
        return Draft(answer, footnotes, sources, cut_off, denies=denies, verdicts=verdicts, open_claims=open_claims)

    def _as_written(self, claims: Sequence[Claim], documents: Sequence[Document | Quotes]) -> list[Claim]:
        return [replace(claim, text=restored(TAGS.sub("", claim.text), documents, self.question)) for claim in claims]

    def _saw(self, block: ContentBlock) -> None:
        self.findings.prepare(block)
        if progress := progress_of(block):
            self.on_progress(progress)


def unless_refused(message: Message) -> Sequence[ContentBlock]:
    if message.stop_reason == "refusal":
        raise ResearchError("refused")
    return message.content
