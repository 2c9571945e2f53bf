"""What a client tool is given, and what it returns. The tools themselves are listed in `registry`."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from anthropic.types import SearchResultBlockParam, ToolParam, ToolResultBlockParam

from bot.citations.extract import Extract
from bot.report import Source
from bot.research.claude import prompts
from bot.research.context import RunContext
from bot.research.request.blocks import text_block
from bot.research.retrieval.chunked import ChunkedSource
from bot.research.retrieval.source_set import SourceSet

ToolInput = Mapping[str, object]
# Scans a source for what is described. Returns the passages found, or None if no more scans are allowed.
Scan = Callable[[ChunkedSource, str], Awaitable[list[int] | None]]


@dataclass(frozen=True)
class ToolEnvironment:
    """What a client tool can use."""

    context: RunContext
    sources: SourceSet
    scan: Scan


@dataclass(frozen=True)
class ToolResult:
    """The result of one call: citable passages, a remark for Claude, or both."""

    extracts: list[Extract] = field(default_factory=list)
    remark: str = ""
    is_error: bool = False
    size: int = 0  # characters of source text


@dataclass(frozen=True)
class ClientTool:
    """A tool that we run for Claude.

    `run` gets the inputs of all of one turn's calls to the tool, and the characters of source text that each call may
    return. It returns a result for each input.
    """

    definition: ToolParam
    run: Callable[[Sequence[ToolInput], ToolEnvironment, int], Awaitable[list[ToolResult]]]


class FullerCopiesFound(Exception):
    """Raised by a tool that has downloaded more of a page than the conversation holds, so that it must start anew."""

    def __init__(self, copies: list[Source]) -> None:
        super().__init__()
        self.copies = copies


def result_block(call_id: str, result: ToolResult) -> ToolResultBlockParam:
    """The API allows nothing beside passages in a result, so a remark is appended to the last passage's `source`."""
    if not result.extracts:
        return {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": result.remark or prompts.NOTHING_FOUND,
            "is_error": result.is_error,
        }
    passages: list[SearchResultBlockParam] = [
        {
            "type": "search_result",
            "source": extract.title.partition(":")[0],
            "title": extract.title,
            "content": list(map(text_block, extract.blocks)),
            "citations": {"enabled": True},
        }
        for extract in result.extracts
    ]
    if result.remark:
        passages[-1]["source"] += f" ({result.remark})"
    return {"type": "tool_result", "tool_use_id": call_id, "content": passages}
