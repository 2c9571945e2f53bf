"""The progress message: posted at once, edited sparingly, removed at the end."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiolimiter import AsyncLimiter

from bot.errors import SlackError
from bot.render.slack import progress_message
from bot.report import Progress
from bot.slack.replies import Replies

logger = logging.getLogger(__name__)

_PART = "progress"
_EDIT_SECONDS = 3


class ProgressMessages:
    """A progress message is a courtesy: no failure of one stops an answer."""

    def __init__(self) -> None:
        # Slack allows a workspace 50 edits a minute. A full bucket and a minute's refill come to that.
        self._budget = AsyncLimiter(10, 15)
        self._paused_until = 0.0

    async def show(self, replies: Replies, language: str) -> None:
        try:
            await replies.post(progress_message([], language), _PART, wait=False)
        except SlackError as error:
            logger.warning("A progress message could not be posted: %s", error.code)

    @asynccontextmanager
    async def following(self, replies: Replies, language: str) -> AsyncIterator[Callable[[Progress], None]]:
        steps: list[Progress] = []
        editor = asyncio.create_task(self._keep_current(replies, steps, language))
        try:
            yield steps.append
        finally:
            editor.cancel()

    async def remove(self, replies: Replies) -> None:
        if replies.in_doubt and _PART not in replies.posted:
            await replies.read_back()
        try:
            if _PART in replies.posted:
                await replies.delete(_PART)
        except SlackError as error:
            logger.warning("A progress message could not be removed: %s", error.code)

    async def _keep_current(self, replies: Replies, steps: list[Progress], language: str) -> None:
        clock, shown = asyncio.get_running_loop().time, 0
        while True:
            await asyncio.sleep(_EDIT_SECONDS)
            if _PART not in replies.posted or len(steps) == shown or clock() < self._paused_until:
                continue
            await self._budget.acquire()
            count = len(steps)
            try:
                await replies.edit(_PART, progress_message(list(dict.fromkeys(steps)), language))
                shown = count
            except SlackError as error:
                self._paused_until = max(self._paused_until, clock() + error.retry_after)
                logger.debug("A progress message could not be edited: %s", error.code)
