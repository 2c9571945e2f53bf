"""Honouring Slack's Retry-After, for all the calls of this process that share the limit."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from bot.errors import SlackError


class RateLimit:
    """One Slack rate limit. Calls run concurrently until a Retry-After arrives, and then one at a time, in order."""

    def __init__(self) -> None:
        self._paused_until = 0.0
        self._turns = asyncio.Lock()
        self._waiting = 0

    @property
    def is_clear(self) -> bool:
        return not self._waiting and self._remaining() <= 0

    def pause_for(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, asyncio.get_running_loop().time() + seconds)

    @asynccontextmanager
    async def queue(self, *, wait: bool) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        """Yields what to await before each try. Without `wait`, a call gives way to all that do wait."""
        async with AsyncExitStack() as stack:
            queued = False

            async def turn() -> None:
                nonlocal queued
                if not queued and not self.is_clear:
                    if not wait:
                        raise SlackError("ratelimited")
                    queued = True
                    self._waiting += 1
                    stack.callback(self._leave)
                    await stack.enter_async_context(self._turns)
                while (seconds := self._remaining()) > 0:  # noqa: ASYNC110 - another call's refusal can extend it
                    await asyncio.sleep(seconds)

            yield turn

    def _leave(self) -> None:
        self._waiting -= 1

    def _remaining(self) -> float:
        return self._paused_until - asyncio.get_running_loop().time()
