"""The registry of client tools."""

from bot.research.tools.client import ClientTool, ToolResult
from bot.research.tools.registry import CLIENT_TOOLS
from tests.samples import IDLE
from tests.standins.claude_script import read, say


async def test_registered_tool_is_offered_and_its_results_keep_the_order_of_the_calls(ask, claude, attach, monkeypatch):
    async def echo(inputs, environment, room):
        return [ToolResult(remark=arguments["text"]) for arguments in inputs]

    def call(text):
        return lambda turn: turn.content.append(
            {"type": "tool_use", "id": text, "name": "echo", "input": {"text": text}}
        )

    definition = {"name": "echo", "description": "Repeats a text.", "input_schema": {"type": "object"}}
    monkeypatch.setitem(CLIENT_TOOLS, "echo", ClientTool(definition, echo))
    claude.will(call("one"), read(1, words="idle"), call("two"))
    claude.will(say("25 s", IDLE))
    await ask("idle?", files=[attach("a.txt", IDLE)])
    assert claude.requests[0]["tools"][-1] == definition
    results = claude.requests[1]["messages"][-1]["content"]
    assert [result["content"] for result in results] == ["one", "You have those passages already.", "two"]
