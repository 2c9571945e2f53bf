"""What the bot does for one request, from its progress message to its last reply.

Every step is safe to take again after a crash: neither the research nor a message is repeated.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bot.errors import SlackError, Withdrawn
from bot.jobs.delivery import deliver, post_failure, revise, warn
from bot.jobs.diversion import divert
from bot.jobs.export import export
from bot.jobs.researcher import Researcher
from bot.jobs.tasks import Tasks, persevere
from bot.logs import about
from bot.lull import lull
from bot.question import Progress
from bot.report import Report
from bot.settings import Settings
from bot.slack.api import Identity, SlackApi
from bot.slack.progress import PART, ProgressMessages
from bot.slack.replies import QUESTION_DELETED, Replies
from bot.store.changes import Changes
from bot.store.errands import Errands
from bot.store.questions import Store
from bot.store.reports import message_item
from bot.store.rows import Stored

logger = logging.getLogger(__name__)

_ENDING_WAITS, _REVIEW_WAITS = 3, 10  # seconds, for a lull
_GREETING_SECONDS = 0.05
_TRIES_WHILE_BEHIND = 5  # Its research could not begin anyway.


@dataclass
class Answerer:
    researcher: Researcher
    store: Store
    changes: Changes
    errands: Errands
    api: SlackApi
    me: Identity
    progress: ProgressMessages
    tasks: Tasks = field(default_factory=Tasks)
    take_up: Callable[[Stored], None] = field(init=False)  # a request that one of ours has given rise to
    in_hand: dict[str, asyncio.Event] = field(default_factory=dict)  # what this process's jobs are answering

    @property
    def settings(self) -> Settings:
        return self.researcher.services.settings

    async def greet(self, held: Stored) -> bool:
        """Show that a new question has been heard. Returns whether it is to be researched."""
        replies = await self._taken_up(held)
        for tries_left in reversed(range(_TRIES_WHILE_BEHIND if held.waits_for == "behind" else 1)):
            can_post = await persevere(
                partial(self.progress.show, replies, [Progress(step=held.waits_for or "started")])
            )
            if PART in replies.posted or not (can_post and tries_left):
                break
            await asyncio.sleep(1)
        if replies.orphaned:
            await self._note_deletion(held)
        elif not can_post:  # No research is paid for that nobody could be shown.
            await self._divert(held)
            await persevere(partial(self.store.advance, held, "finished", **_in_vain(held)))
            return False
        # If a post failed with its outcome unknown, whoever tidies up must look.
        progress_ts = None if replies.had_doubt else replies.posted.get(PART, "")
        held = await persevere(partial(self.store.greeted, held, progress_ts))
        if held.state == "closing":
            await self.close(held)
        return held.state == "queued"

    def job(self, request_id: str) -> asyncio.Task[None]:
        return self.tasks.start(request_id, self._answer_up_to(request_id))

    async def close(self, held: Stored) -> None:
        """For a request that needs no research, or no more."""
        if held.request.kind == "export":
            await export(held, self.store, self.api, self.me)
            return
        replies = await self._taken_up(held)
        await self._tidy(held, replies, await self._deliver(held, replies), resumed=True)

    @asynccontextmanager
    async def unless_broken(self, held: Stored) -> AsyncIterator[None]:
        """A fault of our own would only recur, and hold up the rest of the conversation."""
        try:
            yield
        except Withdrawn:
            raise
        except Exception:
            logger.exception("A request could not be handled, and is given up")
            with suppress(Exception):
                replies = self._replies(held)
                await replies.read_back()
                await post_failure("internal", replies, held.request.question.language, self.settings)
                await self.progress.remove(replies)
            await persevere(partial(self.store.advance, held, "finished", **_in_vain(held)))

    async def _answer_up_to(self, request_id: str) -> None:
        """A conversation's questions are answered in the order of their asking, whichever reached the queue first."""
        while True:
            held, claimed = await persevere(partial(self.store.claim, request_id, self.in_hand))
            if not held:
                return
            about.set(held.id)
            if not claimed:
                ended = self.in_hand.get(held.id)
                await (ended.wait() if ended else asyncio.sleep(_GREETING_SECONDS))
                continue
            ended = self.in_hand[held.id] = asyncio.Event()
            try:
                async with self.unless_broken(held):
                    await self._answer(held)
            finally:
                del self.in_hand[held.id]
                ended.set()
            if held.id == request_id:
                return

    async def _answer(self, held: Stored) -> None:
        replies, resumed, concluded = await self._taken_up(held), _is_resumed(held), bool(held.outcome)
        if replies.orphaned:
            await self._note_deletion(held)
            held = await persevere(partial(self.store.conclude, held, None))
        async with self.progress.following(replies, stale=resumed or bool(held.waits_for)) as on_progress:
            held = await self.researcher.settle(held, on_progress)
        posted = await self._deliver(held, replies)
        values = {} if posted else _in_vain(held)
        held = await persevere(partial(self.store.advance, held, "closing", _shown(replies), **values))
        await lull(_ENDING_WAITS)  # Others may still be waiting for their reports.
        # The job ends here, so that neither the next question nor a free place waits for a rate limit on deletions.
        self.tasks.start(held.id, self._tidy(held, replies, posted, resumed=concluded))

    def _replies(self, held: Stored) -> Replies:
        async def may_post() -> None:
            attempt, signal = await self.store.standing_of(held)
            if attempt != held.attempt:
                raise Withdrawn
            if signal == "deleted":
                raise SlackError(QUESTION_DELETED)

        # A new question was stored a moment ago, and its first feedback should not wait for another look.
        replies = Replies(
            self.api, self.me, held.request, None if held.state == "new" and not held.attempt else may_post
        )
        replies.disown = lambda ts: self.store.untie(held, message_item(held.request.channel, ts))
        replies.withheld = held.forgotten and held.state == "closing" and bool(held.report)
        unknown = held.state != "new" and held.request.kind == "question" and held.progress_ts is None
        replies.in_doubt = replies.had_doubt = unknown
        if held.progress_ts:
            replies.posted[PART] = held.progress_ts
        return replies

    async def _taken_up(self, held: Stored) -> Replies:
        """After a crash the thread tells what was posted. A question that Slack sent late may have been deleted."""
        replies = self._replies(held)
        if _is_resumed(held) or (held.request.late and held.state != "running"):
            await persevere(partial(replies.read_back, patient=_is_resumed(held)))
        return replies

    async def _note_deletion(self, held: Stored) -> None:
        await persevere(partial(self.changes.delete_message, held.request.channel, held.request.ts, None))

    async def _deliver(self, held: Stored, replies: Replies) -> Report | None:
        posted = await persevere(partial(deliver, held, replies, self.settings))
        if replies.orphaned:
            await self._note_deletion(held)
        elif replies.shut_out and not posted and not held.signal:
            await self._divert(held)
        return posted

    async def _divert(self, held: Stored) -> None:
        if successor := await persevere(partial(divert, held, self.errands, self.api, self.me)):
            self.take_up(successor)

    async def _tidy(self, held: Stored, replies: Replies, report: Report | None, *, resumed: bool) -> None:
        revising = [self._revise(held, report, replies, resumed)] if report else []
        await asyncio.gather(persevere(partial(self.progress.remove, replies)), *revising)
        if replies.had_doubt:
            await persevere(replies.delete_copies)
            await persevere(partial(self.progress.remove, replies))
        await persevere(partial(self.store.advance, held, "finished", _shown(replies)))

    async def _revise(self, held: Stored, report: Report, replies: Replies, resumed: bool) -> None:
        """The checked snippets and the second reading go in as one edit."""
        await lull(_REVIEW_WAITS)
        held = await self.researcher.review(held, report)
        reviewed, replies.withheld = held.report or report, held.forgotten
        shown = None if resumed else report  # A crash may have come between the saving and the edit.
        try:
            await asyncio.gather(
                *[persevere(partial(revise, reviewed, shown, replies, self.settings))] if reviewed is not shown else [],
                persevere(partial(warn, reviewed, replies)),
            )
        except Withdrawn:
            raise
        except Exception:
            logger.exception("The report could not be revised")


def _in_vain(held: Stored) -> dict[str, Any]:
    """An errand whose result nobody got may be asked for again."""
    return {"forget": True} if held.request.errand else {}


def _shown(replies: Replies) -> list[str]:
    """The messages that hold words of the report."""
    parts = replies.posted.items()
    return [
        message_item(replies.request.channel, ts) for part, ts in parts if part.startswith(("report", "contradiction"))
    ]


def _is_resumed(held: Stored) -> bool:
    """A job's own claim is the first attempt."""
    return held.attempt > (held.state == "running")
