"""Which questions may be researched side by side: so many, and fewer of those that may be what crashes the process."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

# By the crashes that a question has been in. Only one that it has all to itself gets it given up.
_SUSPECT, _SOLE_SUSPECT, _ALONE, GIVEN_UP = 2, 3, 4, 5
_SUSPECTS_AT_ONCE = 3


class Places:
    def __init__(self, count: int) -> None:
        self._count = count
        self._inside: list[int] = []
        self._waiting: dict[asyncio.Event, int] = {}  # in the order of their coming

    @asynccontextmanager
    async def take(self, crashes: int, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        admitted = asyncio.Event()
        self._waiting[admitted] = crashes
        self._admit()
        try:
            if not admitted.is_set():
                on_wait()
            await admitted.wait()
            yield
        finally:
            if admitted.is_set():
                self._inside.remove(crashes)
            else:
                del self._waiting[admitted]
            self._admit()

    def _admit(self) -> None:
        for admitted, crashes in list(self._waiting.items()):
            if self._has_room(crashes):
                self._inside.append(self._waiting.pop(admitted))
                admitted.set()
            elif crashes >= _ALONE or len(self._inside) == self._count:  # or its turn would never come
                return

    def _has_room(self, crashes: int) -> bool:
        together = [*self._inside, crashes]
        suspects = sum(each >= _SUSPECT for each in together)
        most_suspects = 1 if max(together) >= _SOLE_SUSPECT else _SUSPECTS_AT_ONCE
        return len(together) <= (1 if max(together) >= _ALONE else self._count) and suspects <= most_suspects
