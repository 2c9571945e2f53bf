"""Research for a stored question, and the review of its report: within the caps, open to a signal, and saved."""

import asyncio
import logging
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bot import metrics
from bot.errors import Failure, ResearchError, StoreError, Withdrawn
from bot.jobs.conversation import Conversations, note_carriers
from bot.jobs.places import GIVEN_UP, Places
from bot.jobs.tasks import persevere
from bot.question import Progress, Question
from bot.report import Report
from bot.research.agent import research, review
from bot.research.claude.cost import Meter
from bot.research.context import Audience, OnProgress
from bot.research.services import Services
from bot.store.questions import Store
from bot.store.reports import item_of, items_in
from bot.store.rows import Stored
from bot.store.spending import Allowance, Ledger

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 0.4
_BUDGET_SECONDS = 0.5
_REVIEWED_ATTEMPTS = 4  # Beyond these, the review itself may be what crashes the process.


@dataclass
class Researcher:
    services: Services
    store: Store
    ledger: Ledger
    conversations: Conversations
    places: Places
    _running: dict[asyncio.Task[Any], Stored] = field(default_factory=dict)

    async def settle(self, held: Stored, on_progress: OnProgress) -> Stored:
        """Returns once the question has its outcome, or has been deleted."""
        while not held.outcome and held.signal != "deleted":
            outcome = None if held.signal else await self._unless_interrupted(held, on_progress)
            held = await persevere(partial(self.store.conclude, held, outcome))  # It has been paid for.
            ended = "report" if isinstance(held.outcome, Report) else held.outcome or held.signal or "edited"
            metrics.QUESTIONS.labels(ended).inc()
            logger.info("Research ended", extra={"outcome": ended})
        return held

    async def review(self, held: Stored, report: Report) -> Stored:
        """Whatever happens, its report no longer says that the second reading is pending."""
        attempt, signal = await persevere(partial(self.store.standing_of, held))
        reviewed = report.not_read("stopped" if signal else "failed")
        if not signal and attempt == held.attempt and held.attempt <= _REVIEWED_ATTEMPTS:
            audience = Audience.of(held.request.question)
            task = asyncio.create_task(review(report, self.services, partial(self._fund, held), audience))
            await self._watched(task, held)
            if task.cancelled():
                reviewed = report.not_read("stopped")
            elif error := task.exception():
                logger.error("The report could not be reviewed", exc_info=error)
            else:
                reviewed = task.result()
                metrics.DOLLARS.inc(max((reviewed.cost_usd or 0) - (report.cost_usd or 0), 0))
        return held if reviewed is report else await persevere(partial(self.store.revise, held, reviewed))

    async def watch(self) -> None:
        """A signal may be given on any replica."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            with suppress(StoreError):
                await self.heed_signals()

    async def heed_signals(self) -> None:
        if running := dict(self._running):
            standing = await self.store.standing([held.id for held in running.values()])
            for task, held in running.items():
                if standing.get(held.id) != (held.attempt, None) and not task.cancelling():
                    task.cancel()

    async def _unless_interrupted(self, held: Stored, on_progress: OnProgress) -> Report | Failure | None:
        task = asyncio.create_task(self._outcome(held, on_progress))
        try:
            await self._watched(task, held)
        except asyncio.CancelledError:  # The bot is stopping, which is no crash.
            await self.store.conclude(held, None if task.cancelled() else task.result())
            raise
        return None if task.cancelled() else task.result()

    async def _watched(self, task: asyncio.Task[Any], held: Stored) -> None:
        """Returns once the task has ended, which a signal makes it do."""
        self._running[task] = held
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            task.cancel()
            await asyncio.wait([task])
            raise
        finally:
            del self._running[task]

    async def _outcome(self, held: Stored, on_progress: OnProgress) -> Report | Failure:
        if held.crashes >= GIVEN_UP:
            return "crashed"
        try:
            allowance = await self._allowance(held, on_progress)
            if not isinstance(allowance, Allowance):
                return allowance
            # Only now, so that those who wait for money keep nobody else waiting.
            async with self.places.take(held.crashes, partial(on_progress, Progress(step="crowded"))):
                on_progress(Progress(step="started"))
                return await self._research(held, allowance, on_progress)
        except ResearchError as error:
            return error.failure
        except Withdrawn:
            raise
        except Exception:
            logger.exception("Research failed")
            return "internal"

    async def _allowance(self, held: Stored, on_progress: OnProgress, need: float | None = None) -> Allowance | Failure:
        settings = self.services.settings
        if not settings.anthropic_api_key:
            return Allowance(0, settings.question_cap)
        while not (allowance := await persevere(partial(self.ledger.reserve, held.request, settings, need))):
            on_progress(Progress(step="budget"))
            await asyncio.sleep(_BUDGET_SECONDS * random.uniform(0.5, 1.5))
        return allowance

    async def _fund(self, held: Stored, need: float) -> Meter | None:
        allowance = await self._allowance(held, lambda step: None, need)
        return self._meter(held, allowance) if isinstance(allowance, Allowance) else None

    def _meter(self, held: Stored, allowance: Allowance) -> Meter:
        async def charge(dollars: float) -> None:
            await persevere(partial(self.ledger.charge, held.id, dollars))

        return Meter(self.services.settings, allowance.ceiling, allowance.spent, charge)

    async def _research(self, held: Stored, allowance: Allowance, on_progress: OnProgress) -> Report:
        await persevere(partial(self.store.begin, held))
        question = await self.conversations.question_of(held.request)
        held.request.question.language = question.language
        if items := set(_slack_items(question)):
            await persevere(partial(self.store.tie, held, items))
        meter = self._meter(held, allowance)
        try:
            with metrics.RESEARCHING.track_inprogress():
                report = await research(question, self.services, on_progress, meter)
        finally:
            await meter.record()
            metrics.DOLLARS.inc(max(meter.dollars - allowance.spent, 0))
        note_carriers(report, question)
        metrics.SECONDS.observe(report.seconds)
        figures = {"footnotes": len(report.footnotes), "seconds": report.seconds, "dollars": report.cost_usd}
        logger.info("A report was written", extra=figures)
        return report


def _slack_items(question: Question) -> Iterator[str]:
    """The messages and files that research may quote."""
    posts = question.all_posts
    urls = [*(post.url for post in posts[1:]), *(file.url for post in posts for file in post.files)]
    yield from filter(None, map(item_of, urls))
    for report in question.earlier_reports:
        yield from items_in(report)
