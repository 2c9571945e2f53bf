"""Footnote's own requests, built by its own code. No recording covers them."""

from contextlib import closing

from PIL import Image, ImageDraw

from bot.content import Content
from bot.report import Source
from bot.research.claude import structured
from bot.research.loop import AgentLoop
from bot.research.modes.answer import AnswerMode
from bot.research.reply.draft import Reply
from bot.research.retrieval.scan import Scanner
from bot.research.retrieval.source_set import SourceSet
from bot.research.retrieval.web_results import WebResults
from bot.research.run import Run
from bot.research.tools import read_source
from bot.research.tools.server import ServerTools
from bot.sources.extract.images import as_picture
from live.checks import Check
from live.claude_checks import NOTE, refusal_of
from live.turns import context_of, question_of

RULE = "Maps may be borrowed for nine days."
_ASKED = "When does the reading room close?"
_FOR_THE_FAST_MODEL = (structured.SCAN, structured.TRANSCRIPT, structured.OPINION)


class _NewestToolsOnly(ServerTools):
    """Server tools without a fallback, so that a rejection shows."""

    def step_down(self):
        return False


def _file(name, text):
    return Source(url=f"file:///{name}", title=name, kind="file", status="read", content=Content(text=text))


async def _sources_with_note(question, settings):
    sources = SourceSet.of(question, settings)
    await sources.record(_file("hours.txt", NOTE))
    return sources


def _quoted(draft):
    return f"{sum(note.status == 'found' for note in draft.footnotes)} of {len(draft.footnotes)} quotes found"


async def research_request(services):
    """Claude takes the research request with the newest tools, beside a document, and the turns that follow."""
    more = f"For how long may maps be borrowed (use {read_source.NAME} on source 2)? By the web, what is RFC 2606?"
    question, context = question_of(f"{_ASKED} {more}"), context_of(services)
    mode, sources = AnswerMode.of(question), await _sources_with_note(question, services.settings)
    await sources.add(_file("loans.txt", RULE), "background")
    with closing(WebResults(context, sources)) as web_results:
        loop = AgentLoop(context, sources, mode, _NewestToolsOnly(services.settings), web_results, Scanner(context))
        if refused := await refusal_of(loop.run()):
            return False, f"request {len(services.claude.replies) + 1} was {refused}"
    used = ", ".join(sorted({block.name for block in loop.blocks if block.type.endswith("tool_use")})) or "none"
    draft = mode.parse(Reply(loop.blocks, loop.stop_reason, loop.documents, used_tools=True), sources)
    return True, f"requests accepted: {len(services.claude.replies)}; tools used: {used}; {_quoted(draft)}"


async def closing_request(services):
    """Claude takes the closing request, and cites its documents."""
    question, drafts = question_of(_ASKED), []
    run = Run(context_of(services), await _sources_with_note(question, services.settings))

    async def close():
        drafts.append(await run.closing_request(AnswerMode.of(question), []))

    if refused := await refusal_of(close()):
        return False, refused
    return any(note.status == "found" for note in drafts[0].footnotes), f"accepted; {_quoted(drafts[0])}"


def _pictured(text):
    image = Image.new("RGB", (1200, 60), "white")
    ImageDraw.Draw(image).text((10, 10), text, "black", font_size=24)
    return structured.image_block(as_picture(image, lossless=True))


async def structured_requests(services):
    """Claude takes each request for structured output, and replies in its shape."""
    context, seen = context_of(services), {}
    for name, kind in vars(structured).items():
        if isinstance(kind, structured.StructuredRequest):
            model = services.settings.fast_model if kind in _FOR_THE_FAST_MODEL else services.settings.model
            content = [_pictured(NOTE)] if kind is structured.TRANSCRIPT else f"{NOTE}\n{_ASKED}"
            refused = await refusal_of(context.ask(kind.request(content, model)))
            seen[name.lower()] = refused or ("read" if kind.parse(services.claude.replies[-1]) else "unreadable")
    return set(seen.values()) == {"read"}, "; ".join(f"{name}: {outcome}" for name, outcome in seen.items())


CHECKS = [Check(run, "claude") for run in (research_request, closing_request, structured_requests)]
