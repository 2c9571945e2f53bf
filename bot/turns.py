"""A limit on concurrent work that serves people in turn, so that one person's backlog does not delay the others."""

import asyncio
import itertools
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class _Waiter:
    weight: int
    arrival: int
    granted: asyncio.Event = field(default_factory=asyncio.Event)


class FairLimiter:
    """A weighted semaphore with one queue for each person.

    The next turn goes to the waiting person who holds the least, and in a tie to the one served longest ago. Each
    person's own turns come in order of arrival. A heavy turn that is next is not overtaken by lighter ones.
    With `per_person`, nobody holds more than that at once, which keeps some capacity free for the others.
    """

    def __init__(self, capacity: int, *, per_person: int | None = None) -> None:
        self._capacity = capacity
        self._per_person = per_person or capacity
        self._in_use: Counter[str] = Counter()
        self._queues: dict[str, deque[_Waiter]] = {}
        self._last_served: dict[str, int] = {}
        self._clock = itertools.count(1)

    @asynccontextmanager
    async def turn(
        self, person: str, weight: int = 1, on_wait: Callable[[], None] | None = None
    ) -> AsyncIterator[None]:
        """Wait for `weight` of the capacity, and hold it until the block ends.

        A weight is capped at what one person may hold. `on_wait` is called once if the turn does not come at once.
        """
        waiter = _Waiter(min(weight, self._per_person), next(self._clock))
        self._queues.setdefault(person, deque()).append(waiter)
        try:
            self._grant_turns()
            if on_wait and not waiter.granted.is_set():
                on_wait()
            await waiter.granted.wait()
            yield
        finally:
            if waiter.granted.is_set():
                self._in_use -= Counter({person: waiter.weight})
            else:
                self._dequeue(person, waiter)
            self._grant_turns()

    def _grant_turns(self) -> None:
        while eligible := [person for person in self._queues if self._is_within_share(person)]:
            person = min(eligible, key=self._priority)
            waiter = self._queues[person][0]
            if self._in_use.total() + waiter.weight > self._capacity:
                return
            self._dequeue(person, waiter)
            self._in_use[person] += waiter.weight
            self._last_served[person] = next(self._clock)
            waiter.granted.set()
        if not self._queues:  # The history matters only among people who wait or hold a turn.
            self._last_served = {person: self._last_served[person] for person in self._in_use}

    def _is_within_share(self, person: str) -> bool:
        return self._in_use[person] + self._queues[person][0].weight <= self._per_person

    def _priority(self, person: str) -> tuple[int, int, int]:
        return self._in_use[person], self._last_served.get(person, 0), self._queues[person][0].arrival

    def _dequeue(self, person: str, waiter: _Waiter) -> None:
        self._queues[person].remove(waiter)
        if not self._queues[person]:
            del self._queues[person]
