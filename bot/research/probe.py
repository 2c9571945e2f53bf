"""One small request of the real shape, to learn what is wrong before anyone asks a question."""

import asyncio

from bot.report import Post, Question
from bot.research import prompts
from bot.research.agent import research_request
from bot.research.claude import Claude, ClaudeError, Watcher
from bot.research.conversation import Conversation
from bot.research.cost import Meter
from bot.research.tools import TOOLSETS, web_tools
from bot.settings import Settings
from bot.sources.links import ReadingList


async def probe(settings: Settings) -> ClaudeError | None:
    conversation = Conversation(Question(post=Post(text=prompts.PROBE)), ReadingList())
    request = research_request(conversation, web_tools(TOOLSETS[0], settings, links=0)) | {"max_tokens": 64}
    claude = Claude(settings)
    try:
        await claude.ask(request, Watcher(Meter(settings.model)), asyncio.get_running_loop().time() + 60, attempts=1)
    except ClaudeError as error:
        return error
    finally:
        await claude.close()
    return None
