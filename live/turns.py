"""Requests that the checks build themselves, sent within the cap and the deadline of one question."""

from bot.errors import ResearchError
from bot.language.parsing import language_of
from bot.question import Post, Question
from bot.research.claude.cost import Meter
from bot.research.claude.errors import raise_if_refused
from bot.research.context import Audience, Deadline, RunContext
from bot.research.mode import ResearchMode
from bot.research.tools.registry import CLIENT_TOOLS
from bot.research.tools.server import ServerTools

_RESUMES = 5


def question_of(text):
    return Question(post=Post(text=text), language=language_of(text))


def ignore_progress(progress):
    pass


def context_of(services):
    deadline = Deadline.after(services.settings.deadline_seconds)
    return RunContext(services, Audience("", outsiders_see=False), Meter(services.settings), deadline, ignore_progress)


def tools_by_name(context, *, filtering=False):
    """The tool definitions, as Footnote declares them."""
    server_tools = ServerTools(context.settings.model_copy(update={"dynamic_filtering": filtering}))
    definitions = server_tools.definitions(ResearchMode.searches)
    return {tool["name"]: tool for tool in (*definitions, *(tool.definition for tool in CLIENT_TOOLS.values()))}


def request_of(content, **fields):
    return {"messages": [{"role": "user", "content": content}], **fields}


async def whole_turn(context, request):
    """The blocks and the stop reason, with pauses resumed."""
    blocks, opening = [], request["messages"]
    for _ in range(1 + _RESUMES):
        message = await context.ask(request)
        raise_if_refused(message)
        blocks = [*blocks, *message.content]
        if message.stop_reason != "pause_turn":
            return blocks, message.stop_reason
        request = request | {"messages": [*opening, {"role": "assistant", "content": blocks}]}
        request |= {"container": message.container.id} if message.container else {}
    raise ResearchError("unfinished")
