"""Background tasks, and retrying while the database or Slack is out of reach."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from bot.errors import SlackError, StoreError
from bot.logs import current_request_id

logger = logging.getLogger(__name__)

T = TypeVar("T")

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 15
_HANDOVER_SECONDS = 0.2  # for DBOS to start the job that follows one which has just ended


class Tasks:
    """The tasks that a stopping bot waits for, workflows among them."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, request_id: str, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        task = self._add(asyncio.create_task(_logged(request_id, work)))
        task.add_done_callback(lambda _: work.close())  # It may be cancelled before it has begun.
        return task

    def add_current(self) -> None:
        if task := asyncio.current_task():
            self._add(task)

    async def drain(self, seconds: float) -> None:
        """Gives the tasks so long to end, then cancels the rest."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._tasks:
                    await asyncio.wait(self._tasks)
                    await asyncio.sleep(_HANDOVER_SECONDS)
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=2)

    def _add(self, task: asyncio.Task[T]) -> asyncio.Task[T]:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


async def _logged(request_id: str, work: Awaitable[object]) -> None:
    current_request_id.set(request_id)
    try:
        await work
    except Exception:
        logger.exception("The work on a request failed")


async def retry(call: Callable[[], Awaitable[T]]) -> T:
    """Repeats the call for as long as it raises StoreError or SlackError. It must handle permanent ones itself."""
    wait = _FIRST_WAIT
    while True:
        try:
            return await call()
        except (StoreError, SlackError) as error:
            logger.warning("%s: %s. Trying again in %.1f s", type(error).__name__, error, wait)
        await asyncio.sleep(wait)
        wait = min(wait * 2, _LONGEST_WAIT)
