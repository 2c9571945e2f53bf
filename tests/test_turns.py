import asyncio

import pytest

from bot.turns import FairLimiter


class Jobs:
    """Jobs that each hold a turn until told to finish. The first letter of a job's name is its person."""

    def __init__(self, capacity, per_person=None):
        self.limiter = FairLimiter(capacity, per_person=per_person)
        self.started, self.waited, self.tasks, self._finish = [], [], {}, {}

    async def add(self, *names, weight=1):
        for name in names:
            self._finish[name] = asyncio.Event()
            self.tasks[name] = asyncio.create_task(self._run(name, weight))
        await settle()

    async def finish(self, *names):
        for name in names:
            self._finish[name].set()
            await settle()

    async def _run(self, name, weight):
        async with self.limiter.turn(name[0], weight, on_wait=lambda: self.waited.append(name)):
            self.started.append(name)
            await self._finish[name].wait()


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


async def test_people_alternate_and_each_keeps_their_own_order():
    jobs = Jobs(1)
    await jobs.add("a1", "a2", "a3", "b1", "b2", "c1")
    await jobs.finish("a1", "b1", "c1", "a2", "b2", "a3")
    assert jobs.started == ["a1", "b1", "c1", "a2", "b2", "a3"]
    assert jobs.waited == ["a2", "a3", "b1", "b2", "c1"]


async def test_next_turn_goes_to_the_person_who_holds_least():
    jobs = Jobs(3)
    await jobs.add("a1", "a2", "b1", "a3", "b2")
    await jobs.finish("b1")
    assert jobs.started == ["a1", "a2", "b1", "b2"]


async def test_people_who_keep_coming_back_do_not_starve_one_who_waits():
    jobs = Jobs(1)
    await jobs.add("a1", "a2", "b1", "c1")
    await jobs.finish("a1", "b1")
    await jobs.add("b2")
    await jobs.finish("c1")
    assert jobs.started == ["a1", "b1", "c1", "a2"]


async def test_heavy_turn_is_not_overtaken_and_may_exceed_the_capacity():
    jobs = Jobs(10)
    await jobs.add("a1", weight=4)
    await jobs.add("b1", weight=99)
    await jobs.add("c1")
    assert jobs.started == ["a1"]
    await jobs.finish("a1")
    assert jobs.started == ["a1", "b1"]
    await jobs.finish("b1")
    assert jobs.started == ["a1", "b1", "c1"]


async def test_person_at_their_share_waits_without_blocking_others():
    jobs = Jobs(4, per_person=2)
    await jobs.add("a1", "a2", "a3", "b1", "b2")
    assert jobs.started == ["a1", "a2", "b1", "b2"]
    await jobs.finish("b1")
    assert "a3" not in jobs.started
    await jobs.finish("a1")
    assert "a3" in jobs.started


async def test_cancelled_waiter_lets_those_behind_it_go():
    jobs = Jobs(2)
    await jobs.add("a1")
    await jobs.add("b1", weight=2)
    await jobs.add("c1")
    jobs.tasks["b1"].cancel()
    await settle()
    assert jobs.started == ["a1", "c1"]


@pytest.mark.parametrize("cancel_first", [True, False])
async def test_waiter_cancelled_just_as_its_turn_comes_passes_it_on(cancel_first):
    jobs = Jobs(1)
    async with jobs.limiter.turn("a"):
        await jobs.add("b1", "c1")
        if cancel_first:
            jobs.tasks["b1"].cancel()
    jobs.tasks["b1"].cancel()
    await settle()
    assert jobs.started == ["c1"]


async def test_failure_in_on_wait_leaves_nothing_in_the_queue():
    jobs = Jobs(1)
    await jobs.add("a1")
    with pytest.raises(ZeroDivisionError):
        async with jobs.limiter.turn("b", on_wait=lambda: 1 / 0):
            pass
    await jobs.add("c1")
    await jobs.finish("a1")
    assert jobs.started == ["a1", "c1"]
