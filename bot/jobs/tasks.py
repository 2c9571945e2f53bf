"""Work in the background, and trying again while the database or Slack is out of reach."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from bot.errors import SlackError, StoreError, Withdrawn
from bot.logs import about

logger = logging.getLogger(__name__)

T = TypeVar("T")

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 15


class Tasks:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, request_id: str, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        task = asyncio.create_task(_logged(request_id, work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # It may be cancelled before it has begun.
        return task

    async def drain(self, seconds: float) -> None:
        """Gives them so long to end, then cancels the rest."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._tasks:
                    await asyncio.wait(self._tasks)
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=2)


async def _logged(request_id: str, work: Awaitable[object]) -> None:
    about.set(request_id)
    try:
        await work
    except Withdrawn:
        logger.warning("Another replica has taken the question over")
    except Exception:
        logger.exception("The work on a request failed")


async def persevere(attempt: Callable[[], Awaitable[T]]) -> T:
    """`attempt` lets out only the errors that may pass."""
    wait = _FIRST_WAIT
    while True:
        try:
            return await attempt()
        except (StoreError, SlackError) as error:
            logger.warning("%s: %s. Trying again in %.1f s", type(error).__name__, error, wait)
        await asyncio.sleep(wait)
        wait = min(wait * 2, _LONGEST_WAIT)
