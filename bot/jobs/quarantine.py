"""Finding the question that crashes the process, among those that were only there when it did."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# By the crashes that a question has been in. Only those that it has all to itself get it given up.
_SUSPECT, _ALONE, GIVEN_UP = 2, 3, 5
_SUSPECTS_AT_ONCE = 3


class Quarantine:
    def __init__(self) -> None:
        self._changed = asyncio.Condition()
        self._inside: list[int] = []
        self._waiting_alone = 0

    @asynccontextmanager
    async def admit(self, crashes: int) -> AsyncIterator[None]:
        async with self._changed:
            self._waiting_alone += crashes >= _ALONE
            try:
                await self._changed.wait_for(lambda: self._has_room(crashes))
            finally:
                self._waiting_alone -= crashes >= _ALONE
                self._changed.notify_all()
            self._inside.append(crashes)
        try:
            yield
        finally:
            self._inside.remove(crashes)
            async with self._changed:
                self._changed.notify_all()

    def _has_room(self, crashes: int) -> bool:
        if crashes >= _ALONE:
            return not self._inside
        if self._waiting_alone or max(self._inside, default=0) >= _ALONE:
            return False
        return crashes < _SUSPECT or self._inside.count(_SUSPECT) < _SUSPECTS_AT_ONCE
