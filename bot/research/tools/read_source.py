"""The `read_source` client tool, by which Claude asks for more passages of a source."""

import asyncio
import re
from collections.abc import Sequence

from anthropic.types import ToolParam

from bot.content import number_ranges
from bot.research.claude import prompts
from bot.research.retrieval.chunked import ChunkedSource
from bot.research.retrieval.loader import download_fuller_copies
from bot.research.retrieval.source_set import SourceSet
from bot.research.tools.client import ClientTool, FullerCopiesFound, Scan, ToolEnvironment, ToolInput, ToolResult

NAME = "read_source"
_DEFINITION: ToolParam = {
    "name": NAME,
    "description": prompts.READING_TOOL,
    "input_schema": {
        "type": "object",
        "properties": {name: {"type": "string", "description": text} for name, text in prompts.READING_INPUTS.items()},
        "required": ["source"],
    },
}
_WORDS_CHARS = 12_000
_RANGE_CHARS = 50_000
_RANGE = re.compile(r"(\d{1,9})(?:\s*(?:[-–]|to)\s*(\d{1,9}))?")
_MOST_NAMED = 60


async def _run(inputs: Sequence[ToolInput], environment: ToolEnvironment, room: int) -> list[ToolResult]:
    context, sources = environment.context, environment.sources
    urls = [_url_in(arguments, sources) for arguments in inputs]
    if copies := await download_fuller_copies(context, sources, urls):
        raise FullerCopiesFound(copies)
    named = [sources.find(url) for url in urls]
    # Calls that name the same source share the limit for one source.
    reads = (
        _read(chunked, arguments, min(room, context.settings.source_chars // named.count(chunked)), environment.scan)
        for chunked, arguments in zip(named, inputs, strict=True)
    )
    return await asyncio.gather(*reads)


TOOL = ClientTool(_DEFINITION, _run)


def _url_in(arguments: ToolInput, sources: SourceSet) -> str:
    name = sources.pasted_url(str(arguments.get("source", "")))
    return chunked.source.url if (chunked := sources.find(name)) else name


async def _read(chunked: ChunkedSource | None, arguments: ToolInput, room: int, scan: Scan) -> ToolResult:
    asked = {name: str(value) for name, value in arguments.items() if value and name in prompts.READING_INPUTS}
    if not chunked or not chunked.passages:
        return ToolResult(remark=prompts.NO_SOURCE, is_error=True)
    if chunked.all_sent:
        return ToolResult(remark=prompts.ALREADY_GIVEN)
    if room < chunked.size_of([0]):
        return ToolResult(remark=prompts.NO_ROOM, is_error=True)
    remark = ""
    if "scan" in asked:
        found = await scan(chunked, asked["scan"])
        if found is None:
            return ToolResult(remark=prompts.NO_MORE_SCANS, is_error=True)
        remark = prompts.SCANNED if chunked.all_scanned else prompts.SCAN_FAILED
    elif "pages" in asked or "passages" in asked:
        found = _in_range(chunked, asked.get("pages") or asked["passages"], by_page="pages" in asked)
    elif "words" in asked:
        found = (
            chunked.fitting(matching := await chunked.matching(asked["words"]), min(room, _WORDS_CHARS)) or matching[:1]
        )
    else:
        return ToolResult(remark=prompts.NO_MODE, is_error=True)
    return await _result(chunked, found, min(room, _RANGE_CHARS), remark)


async def _result(chunked: ChunkedSource, found: list[int], room: int, remark: str) -> ToolResult:
    chosen = chunked.fitting(found, room)
    chunked.requested = list(
        dict.fromkeys([*chosen, *(index for index in found if index in chunked.sent), *chunked.requested])
    )
    extracts = await chunked.send(chosen)
    left = [index + 1 for index in found if index not in chunked.sent]
    remarks = [remark, prompts.LEFT_OUT.format(count=len(left), numbers=_as_ranges(left)) if left else ""]
    if not chosen and not left:
        remarks.append(prompts.ALREADY_GIVEN if found else prompts.NOTHING_FOUND)
    return ToolResult(extracts, " ".join(filter(None, remarks)), size=chunked.size_of(chosen))


def _in_range(chunked: ChunkedSource, ranges: str, *, by_page: bool) -> list[int]:
    """The passages within ranges such as "3-5, 9". For a source without pages, page numbers count passages."""
    wanted = [range(int(first), int(last or first) + 1) for first, last in _RANGE.findall(ranges)[:200]]
    number = chunked.page_of if by_page and chunked.source.content.unit else lambda index: index + 1
    return [index for index in range(len(chunked.passages)) if any((number(index) or 0) in span for span in wanted)]


def _as_ranges(numbers: list[int]) -> str:
    """Writes numbers as ranges, such as "3-5, 9"."""
    spans = number_ranges(sorted(numbers), "-")
    return ", ".join(spans[:_MOST_NAMED]) + (" …" if len(spans) > _MOST_NAMED else "")
