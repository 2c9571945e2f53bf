"""A scan: the fast model reads a whole source in parallel slices, and names the passages that matter."""

import asyncio
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from bot.question import Progress
from bot.research.claude import prompts, structured
from bot.research.claude.errors import ClaudeError
from bot.research.claude.tags import tagged
from bot.research.context import RunContext
from bot.research.retrieval.chunked import ChunkedSource

_SLICE_CHARS = 60_000  # In any script, under the 100,000 tokens at which the fast model's price rises.
_AT_ONCE = 12
_MOST_SCANS = 10
_QUERY_CHARS = 4_000


class Scanner:
    """Runs the scans of one run, up to a fixed number."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._scans = 0

    async def scan(self, chunked: ChunkedSource, sought: str, *, query: str) -> list[int] | None:
        """Returns the indices of the passages found, best first, or None if no more scans are allowed."""
        if self._scans == _MOST_SCANS:
            return None
        self._scans += 1
        self._context.on_progress(Progress(step="scanning", subject=chunked.source.title or chunked.name))
        # The query is sought too, so that "all pages scanned" is true of the question whatever Claude looked for.
        sought = prompts.FOR_QUESTION.format(sought=sought, question=query[:_QUERY_CHARS])
        return await _scan(self._context, chunked, sought)


async def _scan(context: RunContext, chunked: ChunkedSource, sought: str) -> list[int]:
    """Returns each slice's best passage, then each one's second best, and so on. A failed slice stays unscanned."""
    slots, stopped, model = asyncio.Semaphore(_AT_ONCE), False, context.settings.fast_model

    async def scan_slice(indices: range) -> list[int]:
        nonlocal stopped
        async with slots:
            try:
                picked = (
                    None
                    if stopped
                    else await context.ask_for(structured.SCAN, _request(chunked, indices, sought, model))
                )
            except ClaudeError as error:
                stopped |= error.failure not in ("too_large", "refused")  # It was retried, so the rest would fail too.
                return []
        if not picked:
            return []
        chunked.scanned.update(indices)
        return [number - 1 for number in picked.passages if number - 1 in indices]

    found = await asyncio.gather(*map(scan_slice, _slices(chunked)))
    chunked.scan_hits.update(*found)
    return list(dict.fromkeys(index for rank in zip_longest(*found) for index in rank if index is not None))


def _slices(chunked: ChunkedSource) -> Iterator[range]:
    first = 0
    for index, (_, end) in enumerate(chunked.passages):
        if end - chunked.passages[first][0] > _SLICE_CHARS:
            yield range(first, index)
            first = index
    yield range(first, len(chunked.passages))


def _request(chunked: ChunkedSource, indices: range, sought: str, model: str) -> dict[str, Any]:
    header = chunked.source.content.header_above(chunked.passages[indices[0]][0])
    lines = [chunked.source.text[slice(*header)]] if header else []
    for index in indices:
        lines.append(tagged("passage", chunked.text_of(index).strip(), number=index + 1))
    return structured.SCAN.request("\n".join([*lines, prompts.SOUGHT.format(sought=sought)]), model)
