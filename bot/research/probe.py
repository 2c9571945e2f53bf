"""Small requests of the real shape, to learn what is wrong before anyone asks a question."""

import asyncio
from typing import Any

from bot.question import Post, Question
from bot.research.claude import forms, prompts
from bot.research.claude.client import Claude, ClaudeError, Watcher
from bot.research.exchange import research_request
from bot.research.library.handout import Handout
from bot.research.request.conversation import Conversation, Links
from bot.research.request.tools import TOOLSETS, Limits
from bot.settings import Settings


async def probe(settings: Settings) -> ClaudeError | None:
    conversation = Conversation(Question(post=Post(text=prompts.PROBE)))
    messages = conversation.opening(Handout(), Links()).messages
    request = research_request(conversation, messages, TOOLSETS[0], settings, Limits(links=0, uses=1)) | {
        "max_tokens": 64
    }
    return await _tried(request, settings)


async def probe_scan(settings: Settings) -> ClaudeError | None:
    return await _tried(forms.SCAN.request(prompts.PROBE, settings.fast_model), settings)


async def _tried(request: dict[str, Any], settings: Settings) -> ClaudeError | None:
    claude = Claude(settings)
    try:
        await claude.ask(request, Watcher(), asyncio.get_running_loop().time() + 60, attempts=1)
    except ClaudeError as error:
        return error
    finally:
        await claude.close()
    return None
