"""How many questions are researched side by side, in whose order, and how one that crashes the process is isolated."""

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext

from bot.turns import FairLimiter

# Counts of crashes that a question was in. From 2, at most three such questions run at once; from 3, one; from 4,
# nothing else runs. So a question is abandoned, at 5, only after it has crashed the process while running alone.
_SUSPECT, _SOLE_SUSPECT, _ALONE, ABANDONED = 2, 3, 4, 5
_SUSPECTS_AT_ONCE = 3


class ConcurrencyLimiter:
    """Gives people their turns at research. A fifth of the slots is kept from any one person, for the others."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._everyone = FairLimiter(slots)
        self._per_person = FairLimiter(sys.maxsize, per_person=slots - slots // 5)
        self._suspects = FairLimiter(_SUSPECTS_AT_ONCE)

    @asynccontextmanager
    async def slot(self, person: str, crashes: int, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        suspicion = _SUSPECTS_AT_ONCE if crashes >= _SOLE_SUSPECT else 1
        async with (
            self._suspects.turn(person, suspicion, on_wait) if crashes >= _SUSPECT else nullcontext(),
            self._per_person.turn(person, 1, on_wait),
            self._everyone.turn(person, self._slots if crashes >= _ALONE else 1, on_wait),
        ):
            yield
