"""Requests of our own making, within the cap and the deadline of one question."""

from bot.errors import ResearchError
from bot.language.parsing import language_of
from bot.question import Post, Question
from bot.research.claude.cost import Meter
from bot.research.inquiry import Inquiry, unless_refused
from bot.research.request.tools import TOOLSETS, Limits, tools_of

_RESUMES = 5


def question_of(text):
    return Question(post=Post(text=text), language=language_of(text))


def unwatched(progress):
    pass


def inquiry_of(text, services):
    return Inquiry(question_of(text), services, unwatched, Meter(services.settings))


def tools_by_name(inquiry, *, filtering=False):
    """As Footnote declares them."""
    settings = inquiry.settings.model_copy(update={"dynamic_filtering": filtering})
    return {tool["name"]: tool for tool in tools_of(TOOLSETS[0], settings, Limits(0, inquiry.meter.tool_uses()))}


def asking(content, **fields):
    return {"messages": [{"role": "user", "content": content}], **fields}


async def whole_turn(inquiry, request):
    """The blocks and the stop reason, with pauses resumed."""
    blocks, opening = [], request["messages"]
    for _ in range(1 + _RESUMES):
        message = await inquiry.ask(request)
        blocks = [*blocks, *unless_refused(message)]
        if message.stop_reason != "pause_turn":
            return blocks, message.stop_reason
        request = request | {"messages": [*opening, {"role": "assistant", "content": blocks}]}
        request |= {"container": message.container.id} if message.container else {}
    raise ResearchError("unfinished")
