"""Small test requests of the real shape, which find a wrong key, model or tool setting before anyone asks."""

import asyncio
from typing import Any

from bot.question import Post, Question
from bot.research.claude import prompts, structured
from bot.research.claude.client import Claude, ClaudeError, RequestHooks
from bot.research.loop import research_request
from bot.research.modes.answer import AnswerMode
from bot.research.retrieval.prompt_context import PromptContext
from bot.research.retrieval.source_set import OfferedLinks
from bot.research.tools.server import ServerTools, ToolLimits
from bot.settings import Settings


async def probe(settings: Settings) -> ClaudeError | None:
    mode = AnswerMode.of(Question(post=Post(text=prompts.PROBE)))
    messages = mode.prompt_builder.opening(PromptContext(), OfferedLinks()).messages
    request = research_request(mode, messages, ServerTools(settings), ToolLimits(links=0, affordable_uses=1))
    return await _error_of(request | {"max_tokens": 64}, settings)


async def probe_scan(settings: Settings) -> ClaudeError | None:
    return await _error_of(structured.SCAN.request(prompts.PROBE, settings.fast_model), settings)


async def _error_of(request: dict[str, Any], settings: Settings) -> ClaudeError | None:
    claude = Claude(settings)
    try:
        await claude.ask(request, RequestHooks(), asyncio.get_running_loop().time() + 60, attempts=1)
    except ClaudeError as error:
        return error
    finally:
        await claude.close()
    return None
