"""For work that can wait: it goes on when the event loop has nothing else to do."""

import asyncio
from contextlib import suppress
from weakref import WeakKeyDictionary

_NAP_SECONDS, _LATE_SECONDS = 0.001, 0.002
_lines: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


async def lull(at_most: float) -> None:
    """A loop that wakes a sleeper on time is idle. Those who wait are let through one at a time, or after so long."""
    loop = asyncio.get_running_loop()
    with suppress(TimeoutError):
        async with asyncio.timeout(at_most), _lines.setdefault(loop, asyncio.Lock()):
            while True:
                due = loop.time() + _NAP_SECONDS
                await asyncio.sleep(_NAP_SECONDS)
                if loop.time() < due + _LATE_SECONDS:
                    return
