"""What the stand-in Claude assumes. Each check is given services of its own."""

import base64
import io

from PIL import Image

from bot.content import Picture
from bot.errors import ResearchError
from bot.research.claude import prompts
from bot.research.claude.errors import StreamClosed
from bot.research.request.blocks import picture_blocks, text_block
from bot.research.tools import read_source
from bot.research.tools.client import ToolResult, result_block
from bot.text.tokens import CHARS_PER_TOKEN
from live.checks import Check, Unsettled, cause_of, matches_stand_in
from live.turns import context_of, request_of, tools_by_name, whole_turn
from tests.standins.claude_rules import request_error

KEY_WORDS, NAMES, ABSENT = (f"https://www.rfc-editor.org/rfc/rfc{number}.txt" for number in (2119, 2606, 0))
LONG_PAGE = "https://en.wikipedia.org/wiki/History_of_the_Internet"
LONG_PDF = "https://www.rfc-editor.org/rfc/rfc9110.pdf"
VARIANTS = (
    f"{KEY_WORDS}?page=1",
    KEY_WORDS.replace("https:", "http:"),
    KEY_WORDS.replace("www.", ""),
    "https://example.com",
)
NOTE = "The reading room closes at a quarter past six."
_UNLISTED = "url_not_in_prior_context"
_CUT_TOKENS, _LEEWAY = 3_000, 0.5


async def refusal_of(attempt):
    """Why Claude would not take a request, or None. Any other failure says nothing of the request, and is raised."""
    try:
        await attempt
    except ResearchError as error:
        if error.failure not in ("rejected", "tool_rejected", "too_large"):
            raise
        return cause_of(error)
    return None


def _document(text, title="A note"):
    source = {"type": "text", "media_type": "text/plain", "data": text}
    return {"type": "document", "source": source, "title": title, "citations": {"enabled": True}}


def _picture(side):
    Image.new("RGB", (side, side), "teal").save(file := io.BytesIO(), "PNG", compress_level=0)
    return picture_blocks("", Picture(media_type="image/png", data=base64.b64encode(file.getvalue()).decode()))[-1]


async def _limits(services, cases):
    context = context_of(services)
    requests = {
        label: request_of([*blocks, text_block(prompts.PROBE)], max_tokens=64, model=context.settings.fast_model)
        for label, blocks in cases.items()
    }
    return await matches_stand_in(requests, request_error, lambda request: refusal_of(context.ask(request)))


async def _fetching(services, words, *documents, system="Do exactly as you are asked.", tokens=_CUT_TOKENS):
    """The turn's blocks, and the result for each URL that Claude tried."""
    context = context_of(services)
    fetch = tools_by_name(context)["web_fetch"] | {"max_uses": 4, "max_content_tokens": tokens}
    fetch["url_sources"]["server_tool_results"] = {"type": "none"}  # It may name only a tool that is declared.
    blocks, _ = await whole_turn(context, request_of([*documents, text_block(words)], system=system, tools=[fetch]))
    urls = {block.id: block.input.get("url") for block in blocks if block.type == "server_tool_use"}
    return blocks, {urls[block.tool_use_id]: block.content for block in blocks if block.type == "web_fetch_tool_result"}


def _outcome(results, url):
    return getattr(results[url], "error_code", "fetched") if url in results else "not tried"


def _all_end(results, urls, *, assumed, contrary):
    outcomes = {label: _outcome(results, url) for label, url in urls.items()}
    seen = "; ".join(f"{label}: {outcome}" for label, outcome in outcomes.items())
    if contrary not in outcomes.values() and set(outcomes.values()) != {assumed}:
        raise Unsettled(seen)
    return contrary not in outcomes.values(), seen


async def url_in_document(services):
    """A URL in an attached document, or in its title, can be fetched."""
    words = "Fetch the URL in the document's text, and the one in its title. Then reply OK."
    _, results = await _fetching(services, words, _document(f"See {KEY_WORDS} for more.", NAMES))
    return _all_end(results, {"in the text": KEY_WORDS, "in the title": NAMES}, assumed="fetched", contrary=_UNLISTED)


async def exact_url(services):
    """A URL that differs at all from the one given cannot be fetched, nor one whose bare host was given."""
    # A URL in the system prompt does not count as given.
    system = f"This tests web_fetch. Call it once on each of these exactly, even if it fails: {' '.join(VARIANTS)}"
    _, results = await _fetching(
        services, f"The page is {KEY_WORDS} , and not example.com . Run the test, then reply OK.", system=system
    )
    return _all_end(results, {url: url for url in VARIANTS}, assumed=_UNLISTED, contrary="fetched")


async def document_order(services):
    """`document_index` counts attached documents, then fetched pages, and skips failed fetches."""
    words = f"Fetch in turn {ABSENT} , {KEY_WORDS} and {NAMES} . Then cite one fact from the note and from each page."
    blocks, results = await _fetching(services, words, _document(NOTE))
    fetched = (block.content for block in blocks if block.type == "web_fetch_tool_result")
    texts = [NOTE, *(result.content.source.data for result in fetched if result.type == "web_fetch_result")]
    places = set()
    for citation in (citation for block in blocks if block.type == "text" for citation in block.citations or []):
        holders = [index for index, text in enumerate(texts) if citation.cited_text.strip() in text]
        if len(holders) == 1:
            places.add((holders[0], citation.document_index))
    seen = "; ".join(f"document {place} was cited as {index}" for place, index in sorted(places)) or "no citation"
    holds = all(place == index for place, index in places)
    if holds and ((2, 2) not in places or _outcome(results, ABSENT) in ("fetched", "not tried")):
        raise Unsettled(f"it takes a failed fetch and a citation of the second page, but saw: {seen}")
    return holds, seen


async def token_size(services):
    """`max_content_tokens` cuts a page at about 2.5 characters a token."""
    _, results = await _fetching(services, f"Fetch {LONG_PAGE} , then reply OK.")
    if (outcome := _outcome(results, LONG_PAGE)) != "fetched":
        raise Unsettled(f"{LONG_PAGE}: {outcome}")
    size = len(results[LONG_PAGE].content.source.data) / _CUT_TOKENS
    return abs(size - CHARS_PER_TOKEN) <= _LEEWAY, f"{size:.2f} characters a token; within {_LEEWAY} counts as holding"


async def container(services):
    """A turn that used the sandbox cannot go on without its container, even with no work pending."""
    words = (
        f"In your sandbox, fetch {NAMES} and print its first line. Once that is done, call {read_source.NAME} on it."
    )
    context = context_of(services)
    request = request_of(words, tools=list(tools_by_name(context, filtering=True).values()))
    blocks, _ = await whole_turn(context, request)
    work = {block.id for block in blocks if block.type == "server_tool_use" and "code_execution" in block.name}
    calls = [block for block in blocks if block.type == "tool_use"]
    if not (work and calls) or work - {getattr(block, "tool_use_id", None) for block in blocks}:
        raise Unsettled("Claude did not finish work in the sandbox and then call the reading tool")
    results = [result_block(call.id, ToolResult()) for call in calls]
    turns = [*request["messages"], {"role": "assistant", "content": blocks}, {"role": "user", "content": results}]
    refused = await refusal_of(context.ask(request | {"messages": turns, "max_tokens": 64}))
    if refused and "container" not in refused:
        raise Unsettled(refused)
    return bool(refused), refused or "the turn went on without its container"


async def title_length(services):
    """A document's title has 1 to 500 characters."""
    return await _limits(services, {f"{size} characters": [_document(NOTE, "t" * size)] for size in (0, 1, 500, 501)})


async def image_limits(services):
    """A request takes 100 images, each of up to 5 MB in base64."""
    counts = {f"{count} images": [_picture(32)] * count for count in (100, 101)}
    return await _limits(services, counts | {"just under 5 MB": [_picture(1140)], "just over": [_picture(1150)]})


async def close_billing(services, person):
    """A fetched PDF is not billed if the stream is closed as its result arrives."""
    context = context_of(services)
    fetch = tools_by_name(context)["web_fetch"]
    fetch["url_sources"]["server_tool_results"] = {"type": "none"}
    request = request_of(f"Fetch {LONG_PDF} , then reply OK.", tools=[fetch], model=context.settings.fast_model)
    try:
        await context.ask(
            request, on_block=lambda block: getattr(block, "content", None) and block.content.type == "web_fetch_result"
        )
    except StreamClosed:
        holds = await person.confirms(
            "In the Claude Console's logs, does the newest request have fewer than 20,000 input tokens, or none?"
        )
        return holds, f"you saw {'few' if holds else 'many'} input tokens for a long PDF"
    raise Unsettled(f"{LONG_PDF} was not fetched")


CHECKS = [Check(close_billing, "claude", needs_person=True)] + [
    Check(run, "claude")
    for run in (url_in_document, exact_url, document_order, token_size, container, title_length, image_limits)
]
