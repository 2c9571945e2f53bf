"""Small requests of the real shape, which find a wrong key, model or tool setting before anyone asks."""

import asyncio
from typing import Any

from anthropic.types import Message

from bot.question import Attachment, Post, Question
from bot.report import Report
from bot.research.agent import research
from bot.research.claude import prompts, structured
from bot.research.claude.client import Claude, RequestHooks
from bot.research.claude.cost import Meter
from bot.research.loop import research_request
from bot.research.modes.answer import AnswerMode
from bot.research.retrieval.prompt_context import PromptContext
from bot.research.retrieval.source_set import OfferedLinks
from bot.research.services import research_services
from bot.research.tools.server import ServerTools
from bot.settings import Settings
from bot.sources.rules import refusal_of
from bot.transfer import TempFile

PAGE = "https://www.rfc-editor.org/rfc/rfc2119.txt"  # short, and never changed
NOTE = "The reading room closes at a quarter past six."
_SECONDS, _DOLLARS = 60, 0.25


async def probe(settings: Settings) -> None:
    """Sends the research request with a trivial question. Raises ClaudeError if it is not taken."""
    mode = AnswerMode.of(Question(post=Post(text=prompts.PROBE)))
    messages = mode.prompt_builder.opening(PromptContext(), OfferedLinks()).messages
    await _send(research_request(mode, messages, ServerTools(settings)) | {"max_tokens": 64}, settings)


async def probe_structured(settings: Settings) -> bool:
    """Whether the fast model's reply to a scan has the right shape. Raises ClaudeError."""
    request = structured.SCAN.request(prompts.PROBE_SCAN.format(text=NOTE), settings.fast_model)
    return await structured.SCAN.reply(lambda each: _send(each, settings), request, settings) is not None


async def probe_citations(settings: Settings) -> Report:
    """Researches a question on an attached note and, if the domain rules allow it, a page that Claude must fetch."""

    async def write_note(_: Attachment, file: TempFile) -> None:
        await file.write(NOTE.encode())

    links = [] if refusal_of(PAGE, settings) else [PAGE]
    text = " ".join([prompts.PROBE_NOTE, *(prompts.PROBE_PAGE.format(url=url) for url in links)])
    post = Post(text=text, links=links, files=[Attachment(name="hours.txt", url="hours.txt")])
    settings = settings.model_copy(update={"downloads": False, "deadline_seconds": 2 * _SECONDS})
    async with research_services(settings, write_note) as services:
        return await research(Question(post=post), services, lambda progress: None, Meter(settings, _DOLLARS))


async def _send(request: dict[str, Any], settings: Settings) -> Message:
    claude = Claude(settings)
    try:
        return await claude.ask(request, RequestHooks(), asyncio.get_running_loop().time() + _SECONDS, retry=False)
    finally:
        await claude.close()
