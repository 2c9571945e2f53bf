"""Research for a stored question, and the review of its report, within the spending caps and the concurrency limit."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from bot import metrics
from bot.content import Content
from bot.errors import Failure, OwnershipLostError, ResearchError, StoreFullError
from bot.jobs.conversation import Conversations, note_origins
from bot.jobs.limiter import ABANDONED, ConcurrencyLimiter
from bot.jobs.signals import SignalWatcher
from bot.jobs.tasks import retry
from bot.question import Progress, Question
from bot.report import Report, StepCost
from bot.request import ResearchRequest
from bot.research.agent import research, review
from bot.research.claude.cost import Meter
from bot.research.context import Audience, OnProgress
from bot.research.services import Services
from bot.settings import Settings
from bot.store.jobs import Job
from bot.store.reports import item_of, items_in
from bot.store.requests import Requests
from bot.store.rows import StoredRequest
from bot.store.spending import Allowance, Ledger

logger = logging.getLogger(__name__)

T = TypeVar("T")

_BUDGET_POLL_SECONDS = 0.2
_REVIEW_ATTEMPTS = 3  # Beyond these, the review itself may be what crashes the process.


@dataclass(frozen=True)
class Researcher:
    """Runs `bot.research` for a job, and saves the outcome."""

    settings: Settings
    services: Services
    requests: Requests
    ledger: Ledger
    conversations: Conversations
    limiter: ConcurrencyLimiter
    signals: SignalWatcher
    _budget_locks: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)  # by person

    async def research(self, job: Job, stored: StoredRequest, on_progress: OnProgress) -> StoredRequest:
        """Returns once the question has its outcome, or needs none. An edit makes the research begin again."""
        while not stored.outcome and stored.signal in (None, "edited"):
            outcome = None
            try:
                if not stored.signal:
                    outcome = await self.signals.interruptible(job, self._outcome(job, stored, on_progress))
            except asyncio.CancelledError:  # The bot is stopping, which is not to count as a crash.
                await self.requests.save_outcome(job, stored, None)
                raise
            stored = await retry(partial(self._save, job, stored, outcome))
            ended = "report" if stored.report else stored.outcome or stored.signal or "edited"
            metrics.QUESTIONS.labels(ended).inc()
            logger.info("Research ended", extra={"outcome": ended})
        return stored

    async def review(self, job: Job, stored: StoredRequest, report: Report, attempt_number: int) -> Report:
        """Whatever happens, the report that is returned no longer says that its second reading is pending."""
        request = stored.request
        assert isinstance(request, ResearchRequest)
        if stored.signal or attempt_number > _REVIEW_ATTEMPTS:
            return report.without_second_reading("stopped" if stored.signal else "failed")
        audience = Audience(request.user, request.question.outsiders_see)
        work = review(report, self.services, partial(self._fund, request), audience)
        try:
            reviewed = await self.signals.interruptible(job, work) or report.without_second_reading("stopped")
        except Exception:
            logger.exception("The report could not be reviewed")
            return report.without_second_reading("failed")
        metrics.DOLLARS.inc(max(reviewed.cost_usd - report.cost_usd, 0))
        return reviewed

    async def save_review(self, job: Job, reviewed: Report) -> bool:
        """Returns whether the report was forgotten meanwhile."""
        return await retry(partial(_saving_what_fits, partial(self.requests.revise, job), reviewed))

    async def _save(self, job: Job, stored: StoredRequest, outcome: Report | Failure | None) -> StoredRequest:
        save = partial(self.requests.save_outcome, job, stored)
        return await (_saving_what_fits(save, outcome) if isinstance(outcome, Report) else save(outcome))

    async def _outcome(self, job: Job, stored: StoredRequest, on_progress: OnProgress) -> Report | Failure:
        request = stored.request
        assert isinstance(request, ResearchRequest)
        if stored.crashes >= ABANDONED:
            return "crashed"
        try:
            allowance = await self._allowance(request, on_progress)
            if not isinstance(allowance, Allowance):
                return allowance
            # The slot is taken only now, so that a question which waits for money keeps nobody else waiting.
            async with self.limiter.slot(request.user, stored.crashes, partial(on_progress, Progress(step="crowded"))):
                on_progress(Progress(step="started"))
                await retry(partial(self.requests.begin_research, job, stored.crashes))
                return await self._report(request, allowance, on_progress)
        except ResearchError as error:
            return error.failure
        except OwnershipLostError:
            raise
        except Exception:
            logger.exception("Research failed")
            return "internal"

    async def _allowance(
        self, request: ResearchRequest, on_progress: OnProgress, need: float | None = None
    ) -> Allowance | Failure:
        """Waits while other questions have reserved the money. Only one of a person's waiting questions polls."""
        if not self.settings.anthropic_api_key:
            return Allowance(0, self.settings.question_cap)
        reserve = partial(retry, partial(self.ledger.reserve, request, self.settings, need))
        if allowance := await reserve():
            return allowance
        on_progress(Progress(step="budget"))
        async with self._budget_locks.setdefault(request.user, asyncio.Lock()):
            while not (allowance := await reserve()):  # noqa: ASYNC110 - another replica may free the money
                await asyncio.sleep(_BUDGET_POLL_SECONDS)
        return allowance

    async def _fund(self, request: ResearchRequest, need: float) -> Meter | None:
        """Reserves `need` dollars for the second reading. Returns its meter, or None if a cap has been reached."""
        allowance = await self._allowance(request, lambda step: None, need)
        return self._meter(request, allowance) if isinstance(allowance, Allowance) else None

    def _meter(self, request: ResearchRequest, allowance: Allowance) -> Meter:
        async def charge(dollars: float, costs: Sequence[StepCost]) -> None:
            await retry(partial(self.ledger.charge, request.id, dollars, costs))

        return Meter(self.settings, allowance.ceiling, allowance.spent, charge)

    async def _report(self, request: ResearchRequest, allowance: Allowance, on_progress: OnProgress) -> Report:
        question = await self.conversations.question_of(request)
        request.question.language = question.language  # Progress and failures follow the conversation's language.
        if items := set(_slack_items(question)):
            await retry(partial(self.requests.add_references, request.id, items))
        meter = self._meter(request, allowance)
        try:
            with metrics.RESEARCHING.track_inprogress():
                report = await research(question, self.services, on_progress, meter)
        finally:
            await meter.record()
            metrics.DOLLARS.inc(max(meter.dollars - allowance.spent, 0))
        note_origins(report, question)
        metrics.SECONDS.observe(report.seconds)
        figures = {"footnotes": len(report.footnotes), "seconds": report.seconds, "dollars": report.cost_usd}
        logger.info("A report was written", extra=figures)
        return report


async def _saving_what_fits(save: Callable[[Report], Awaitable[T]], report: Report) -> T:
    """Saves a report. It has been paid for, so where its sources do not fit it is saved without their text."""
    try:
        return await save(report)
    except StoreFullError as error:
        logger.error("A report's sources could not be saved: %s", error)
    sources = [source.model_copy(update={"content": Content()}) for source in report.sources]
    notices = list(dict.fromkeys([*report.notices, "sources_not_saved"]))
    return await save(report.model_copy(update={"sources": sources, "notices": notices}))


def _slack_items(question: Question) -> Iterator[str]:
    """The messages and files that research may quote."""
    posts = question.all_posts
    urls = [*(post.url for post in posts[1:]), *(file.url for post in posts for file in post.files)]
    yield from filter(None, map(item_of, urls))
    for report in question.earlier_reports:
        yield from items_in(report)
