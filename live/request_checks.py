"""Footnote's own requests, built by its own code. No recording covers them."""

from bot.content import Content
from bot.report import Source
from bot.research.claude import forms
from bot.research.exchange import Exchange
from bot.research.library import reading_tool
from bot.research.modes import answer
from bot.research.request.tools import TOOLSETS
from live.checks import Check
from live.claude_checks import NOTE, refusal_of
from live.turns import inquiry_of

RULE = "Maps may be borrowed for nine days."
_ASKED = "When does the reading room close?"
_FOR_THE_FAST_MODEL = (forms.SCAN, forms.OPINION)


async def _shelve(inquiry, name, text):
    source = Source(url=f"file:///{name}", title=name, kind="file", status="read", content=Content(text=text))
    return await inquiry.findings.record(source)


def _quoted(draft):
    return f"{sum(note.status == 'found' for note in draft.footnotes)} of {len(draft.footnotes)} quotes found"


async def research_request(services):
    """Claude takes the research request with the newest tools, beside a document, and the turns that follow."""
    more = f"For how long may maps be borrowed (use {reading_tool.NAME} on source 2)? By the web, what is RFC 2606?"
    inquiry = inquiry_of(f"{_ASKED} {more}", services)
    await _shelve(inquiry, "hours.txt", NOTE)
    inquiry.listed.append(await _shelve(inquiry, "loans.txt", RULE))
    exchange = Exchange(inquiry, [TOOLSETS[0]])  # With no smaller set to fall back on, a rejection shows.
    if refused := await refusal_of(exchange.run()):
        return False, f"request {len(services.claude.replies) + 1} was {refused}"
    used = ", ".join(sorted({block.name for block in exchange.blocks if block.type.endswith("tool_use")})) or "none"
    return True, f"requests accepted: {len(services.claude.replies)}; tools used: {used}; {_quoted(exchange.draft())}"


async def closing_request(services):
    """Claude takes the closing request, and cites its documents."""
    inquiry, drafts = inquiry_of(_ASKED, services), []
    await _shelve(inquiry, "hours.txt", NOTE)

    async def close():
        drafts.append(await answer.closing_request(inquiry, []))

    if refused := await refusal_of(close()):
        return False, refused
    return any(note.status == "found" for note in drafts[0].footnotes), f"accepted; {_quoted(drafts[0])}"


async def form_requests(services):
    """Claude takes each request for structured output, and replies in its shape."""
    inquiry, seen = inquiry_of(_ASKED, services), {}
    for name, form in vars(forms).items():
        if isinstance(form, forms.Form):
            model = services.settings.fast_model if form in _FOR_THE_FAST_MODEL else services.settings.model
            refused = await refusal_of(inquiry.ask(form.request(f"{NOTE}\n{_ASKED}", model)))
            seen[name.lower()] = refused or ("read" if form.read(services.claude.replies[-1]) else "unreadable")
    return set(seen.values()) == {"read"}, "; ".join(f"{name}: {outcome}" for name, outcome in seen.items())


CHECKS = [Check(run, "claude") for run in (research_request, closing_request, form_requests)]
