import asyncio

import pytest

from bot.jobs.limiter import ConcurrencyLimiter


@pytest.mark.parametrize(
    ("crashes", "inside"),
    [
        ([0, 1, 1, 0], [0, 1, 2, 3]),
        ([2, 2, 2, 2, 0], [0, 1, 2, 4]),
        ([3, 0, 3, 2], [0, 1]),
        ([0, 4, 0], [0]),
        ([4, 0], [0]),
        ([0] * 7, [0, 1, 2, 3, 4]),
    ],
)
async def test_the_more_crashes_a_question_was_in_the_fewer_run_beside_it(crashes, inside):
    limiter, entered, leave = ConcurrencyLimiter(5), [], asyncio.Event()

    async def research(index):
        async with limiter.slot(f"U{index}", crashes[index], lambda: None):
            entered.append(index)
            await leave.wait()

    tasks = [asyncio.create_task(research(index)) for index in range(len(crashes))]
    for _ in range(20):
        await asyncio.sleep(0)
    assert entered == inside
    leave.set()
    await asyncio.gather(*tasks)
    assert len(entered) == len(crashes)


async def test_one_person_leaves_slots_free_for_others():
    limiter, entered, leave = ConcurrencyLimiter(10), [], asyncio.Event()

    async def research(person):
        async with limiter.slot(person, 0, lambda: None):
            entered.append(person)
            await leave.wait()

    tasks = [asyncio.create_task(research(person)) for person in ["heavy"] * 30 + ["other"]]
    for _ in range(20):
        await asyncio.sleep(0)
    assert entered == ["heavy"] * 8 + ["other"]
    leave.set()
    await asyncio.gather(*tasks)
