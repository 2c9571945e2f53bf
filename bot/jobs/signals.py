"""Interrupting work when its request is stopped, edited or deleted, or when its job is given to another replica.

DBOS's own cancellation is not used: it takes a second, and the cancelled job overlaps the next of its conversation.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from bot.errors import StoreError
from bot.store.jobs import Job
from bot.store.requests import Requests

T = TypeVar("T")

_POLL_SECONDS = 0.4


class SignalWatcher:
    """Polls the store for the signals of this process's jobs, since a signal may be given on any replica."""

    def __init__(self, requests: Requests) -> None:
        self._requests = requests
        self._watched: dict[asyncio.Task[Any], Job] = {}
        self._woken = asyncio.Event()

    async def interruptible(self, job: Job, work: Coroutine[Any, Any, T]) -> T | None:
        """Returns None if a signal interrupted the work."""
        task = asyncio.create_task(work)
        self._watched[task] = job
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            task.cancel()
            await asyncio.wait([task])
            raise
        finally:
            del self._watched[task]
        return None if task.cancelled() else task.result()

    def look_now(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), _POLL_SECONDS)
            self._woken.clear()
            with suppress(StoreError):
                await self._interrupt_signalled()

    async def _interrupt_signalled(self) -> None:
        if watched := dict(self._watched):
            signals = await self._requests.signals(watched.values())
            for task, job in watched.items():
                if (job not in signals or signals[job]) and not task.cancelling():
                    task.cancel()
