"""The client tools. To add one, define a `ClientTool` in a new module here and list it in `_TOOLS`."""

from collections.abc import Sequence

from anthropic.types import ToolUseBlock

from bot.research.tools import read_source
from bot.research.tools.client import ToolEnvironment, ToolResult

_TOOLS = [read_source.TOOL]
CLIENT_TOOLS = {tool.definition["name"]: tool for tool in _TOOLS}


async def run_calls(calls: Sequence[ToolUseBlock], environment: ToolEnvironment, room: int) -> list[ToolResult]:
    """Runs one turn's calls, which share `room` characters of source text equally. The results are in their order."""
    results: dict[str, ToolResult] = {}
    for name, tool in CLIENT_TOOLS.items():
        if own := [call for call in calls if call.name == name]:
            returned = await tool.run([call.input for call in own], environment, room // len(calls))
            results.update(zip((call.id for call in own), returned, strict=True))
    return [results[call.id] for call in calls]
