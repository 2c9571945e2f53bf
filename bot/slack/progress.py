"""The progress message: posted at once, edited sparingly, removed at the end."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from weakref import WeakKeyDictionary

from aiolimiter import AsyncLimiter

from bot.errors import FootnoteError, SlackError
from bot.question import Progress
from bot.render.slack.messages import Message
from bot.render.slack.progress import progress_message
from bot.request import ResearchRequest
from bot.slack.api import is_transient
from bot.slack.replies import PROGRESS, QUESTION_DELETED, Replies

logger = logging.getLogger(__name__)

_EDIT_SECONDS = 3
_BURST = 8


class ProgressMessages:
    """Posts, edits and removes progress messages. They never make an answer fail or wait."""

    def __init__(self, deep_cap: str) -> None:
        self._deep_cap = deep_cap
        # Slack allows a workspace 50 edits a minute. Progress uses at most 40, which leaves ten for reports.
        self._budget = AsyncLimiter(_BURST, 15)
        self._posts_in_flight: WeakKeyDictionary[Replies, asyncio.Task[None]] = WeakKeyDictionary()
        self._replicas = 1

    def share_budget(self, replicas: int) -> None:
        """Slack's limit on edits is the workspace's, so each replica takes a share."""
        self._replicas = max(replicas, 1)

    async def show(self, replies: Replies, steps: list[Progress]) -> bool:
        """Posts the message, if Slack takes it at once. Returns False if nothing can ever be posted there."""
        try:
            if replies.in_doubt:
                await replies.read_back(retry_transient=False)
            if not replies.in_doubt:
                await replies.post(self._message(steps, replies), PROGRESS, wait=False)
        except SlackError as error:
            level = logging.DEBUG if error.code == "ratelimited" else logging.WARNING
            logger.log(level, "A progress message could not be posted: %s", error.code)
            return not (error.code == QUESTION_DELETED or replies.posting_refused)
        return True

    @asynccontextmanager
    async def following(self, replies: Replies, *, needs_refresh: bool) -> AsyncIterator[Callable[[Progress], None]]:
        """Yields a callback for each step of research, and keeps the message up to date until the block ends.

        With `needs_refresh`, the message says that the question waits, or shows the steps of an earlier attempt.
        """
        steps: list[Progress] = []

        def note(step: Progress) -> None:
            if step not in steps[-1:]:
                steps.append(step)

        editor = asyncio.create_task(self._keep_current(replies, steps, needs_refresh))
        try:
            yield note
        finally:
            editor.cancel()

    async def settle(self, replies: Replies) -> None:
        """Waits for a progress message that is still being posted, so that `replies` knows of it."""
        if in_flight := self._posts_in_flight.pop(replies, None):
            await asyncio.wait([in_flight])

    async def remove(self, replies: Replies) -> None:
        """Raises SlackError if it is worth another try."""
        if replies.in_doubt and PROGRESS not in replies.posted:
            await replies.read_back()
        try:
            if PROGRESS in replies.posted:
                await replies.delete(PROGRESS)
        except SlackError as error:
            if is_transient(error):
                raise
            logger.warning("A progress message could not be removed: %s", error.code)

    def _message(self, steps: list[Progress], replies: Replies) -> Message:
        assert isinstance(replies.request, ResearchRequest)
        return progress_message(steps, replies.request, self._deep_cap)

    async def _keep_current(self, replies: Replies, steps: list[Progress], needs_refresh: bool) -> None:
        shown = None if needs_refresh else self._message([], replies)
        await asyncio.sleep(0.5 if needs_refresh else _EDIT_SECONDS)
        while True:
            if PROGRESS not in replies.posted:
                # A post that is cancelled half way could still arrive, after the tidying up.
                in_flight = self._posts_in_flight[replies] = asyncio.create_task(self._show_late(replies, steps))
                await asyncio.shield(in_flight)
            elif self._message(steps, replies) != shown:
                await self._budget.acquire(min(self._replicas, _BURST))
                with suppress(SlackError):
                    await replies.edit(PROGRESS, current := self._message(steps, replies))
                    shown = current
            await asyncio.sleep(_EDIT_SECONDS)

    async def _show_late(self, replies: Replies, steps: list[Progress]) -> None:
        with suppress(FootnoteError):
            await self.show(replies, steps)
