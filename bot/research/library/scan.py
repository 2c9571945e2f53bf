"""A scan: the fast model reads a whole source in parallel slices, and names the passages that matter."""

import asyncio
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from bot.research.claude import forms, prompts
from bot.research.claude.client import Ask, ClaudeError
from bot.research.claude.tags import tagged
from bot.research.library.shelf import Held

_SLICE_CHARS = 60_000  # In any script, under the 100,000 tokens at which the fast model's price rises.
_AT_ONCE = 12


async def scan(held: Held, sought: str, model: str, ask: Ask) -> list[int]:
    """Each slice's best passage, then each one's second best, and so on. Only a slice that was answered is scanned."""
    slots, stopped = asyncio.Semaphore(_AT_ONCE), False

    async def look_through(indices: range) -> list[int]:
        nonlocal stopped
        async with slots:
            try:
                message = None if stopped else await ask(_request(held, indices, sought, model))
            except ClaudeError as error:
                stopped = stopped or error.failure != "too_large"  # It has been retried, so the rest would fail too.
                return []
        if not (picked := message and forms.SCAN.read(message)):
            return []
        held.scanned.update(indices)
        return [number - 1 for number in picked.passages if number - 1 in indices]

    found = await asyncio.gather(*map(look_through, _slices(held)))
    held.picked.update(*found)
    return list(dict.fromkeys(index for rank in zip_longest(*found) for index in rank if index is not None))


def _slices(held: Held) -> Iterator[range]:
    first = 0
    for index, (_, end) in enumerate(held.passages):
        if end - held.passages[first][0] > _SLICE_CHARS:
            yield range(first, index)
            first = index
    yield range(first, len(held.passages))


def _request(held: Held, indices: range, sought: str, model: str) -> dict[str, Any]:
    header = held.source.content.header_above(held.passages[indices[0]][0])
    lines = [held.source.text[slice(*header)]] if header else []
    for index in indices:
        lines.append(tagged("passage", held.text_of(index).strip(), number=index + 1))
    return forms.SCAN.request("\n".join([*lines, prompts.SOUGHT.format(sought=sought)]), model)
