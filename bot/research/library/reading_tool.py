"""The reading tool, by which Claude asks for more of a source."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from anthropic.types import ToolParam

from bot.citations.extract import Extract
from bot.research.claude import prompts
from bot.research.library.shelf import Held

NAME = "read_source"
TOOL: ToolParam = {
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

# The passages found, or None when no more scans may be made.
Scan = Callable[[Held, str], Awaitable[list[int] | None]]


@dataclass
class Reading:
    extracts: list[Extract] = field(default_factory=list)
    remark: str = ""
    is_error: bool = False
    size: int = 0


async def read(held: Held | None, arguments: Mapping[str, object], room: int, scan: Scan) -> Reading:
    asked = {name: str(value) for name, value in arguments.items() if value and name in prompts.READING_INPUTS}
    if not held or not held.passages:
        return Reading(remark=prompts.NO_SOURCE, is_error=True)
    if held.all_given:
        return Reading(remark=prompts.ALREADY_GIVEN)
    if room < held.size_of([0]):
        return Reading(remark=prompts.NO_ROOM, is_error=True)
    remark = ""
    if "scan" in asked:
        found = await scan(held, asked["scan"])
        if found is None:
            return Reading(remark=prompts.NO_MORE_SCANS, is_error=True)
        remark = prompts.SCANNED if held.all_scanned else prompts.SCAN_FAILED
    elif "pages" in asked or "passages" in asked:
        found = _in_range(held, asked.get("pages") or asked["passages"], by_page="pages" in asked)
    elif "words" in asked:
        found = held.fitting(matching := await held.matching(asked["words"]), min(room, _WORDS_CHARS)) or matching[:1]
    else:
        return Reading(remark=prompts.NO_MODE, is_error=True)
    return await _reading(held, found, min(room, _RANGE_CHARS), remark)


async def _reading(held: Held, found: list[int], room: int, remark: str) -> Reading:
    chosen = held.fitting(found, room)
    held.asked_for = list(dict.fromkeys([*chosen, *(index for index in found if index in held.given), *held.asked_for]))
    extracts = await held.give(chosen)
    left = [index + 1 for index in found if index not in held.given]
    remarks = [remark, prompts.LEFT_OUT.format(count=len(left), numbers=_spans(left)) if left else ""]
    if not chosen and not left:
        remarks.append(prompts.ALREADY_GIVEN if found else prompts.NOTHING_FOUND)
    return Reading(extracts, " ".join(filter(None, remarks)), size=held.size_of(chosen))


def _in_range(held: Held, ranges: str, *, by_page: bool) -> list[int]:
    """A source without pages is counted in passages either way."""
    wanted = [range(int(first), int(last or first) + 1) for first, last in _RANGE.findall(ranges)[:200]]
    number = held.page_of if by_page and held.source.content.unit else lambda index: index + 1
    return [index for index in range(len(held.passages)) if any((number(index) or 0) in span for span in wanted)]


def _spans(numbers: list[int]) -> str:
    """As in 3-5, 9."""
    spans: list[list[int]] = []
    for number in sorted(numbers):
        if spans and spans[-1][-1] == number - 1:
            spans[-1][1:] = [number]
        else:
            spans.append([number])
    return ", ".join("-".join(map(str, span)) for span in spans[:_MOST_NAMED]) + " …" * (len(spans) > _MOST_NAMED)
