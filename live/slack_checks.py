"""What the stand-in Slack assumes, where the Web API's replies can settle it. Each check is given the channel."""

import asyncio

from bot.errors import SlackError
from bot.render.slack.blocks import block_kit
from bot.text.spans import Block, Span
from live.channel import message_of, paragraph, refusal_of
from live.checks import Check, Unsettled, matches_stand_in
from tests.standins.slack_rules import BLOCK_BYTES, message_error
from tests.standins.slack_service import PAGE, RATES

_SITE = "https://example.com/"


async def _limits(channel, messages):
    return await matches_stand_in(messages, message_error, lambda message: refusal_of(channel.post(message)))


async def _pages(channel, replies, limit):
    """Makes a thread. Returns its parent's ts, and those of each page's messages."""
    parent, pages, more = await channel.say(), [], {}
    for number in range(replies):
        await channel.say(f"Reply {number + 1}", thread_ts=parent)
    for _ in range(replies + 1):
        page = await channel.api.call("conversations.replies", channel=channel.id, ts=parent, limit=limit, **more)
        pages.append([message["ts"] for message in page["messages"]])
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            break
        more = {"cursor": cursor}
    return parent, pages


async def post_burst(channel):
    """Slack takes as many posts as the stand-in's sliding window: ten at once, every ten seconds."""
    (most, seconds), parent, taken = RATES["chat.postMessage"], await channel.say(), []
    for _ in range(2):
        await asyncio.sleep(seconds)
        posts = (channel.say(thread_ts=parent, wait=False) for _ in range(most))
        errors = [each for each in await asyncio.gather(*posts, return_exceptions=True) if isinstance(each, Exception)]
        for error in errors:
            if not (isinstance(error, SlackError) and error.code == "ratelimited"):
                raise error
        taken.append(most - len(errors))
    return taken == [most, most], f"{taken[0]} of {most} posts were taken, and {seconds} s later {taken[1]} of {most}"


async def message_size(channel):
    """Slack takes blocks of 11,000 bytes, whether of Latin letters, Hebrew or URLs."""
    thousands = {
        "Latin": {"type": "text", "text": "word " * 200},
        "Hebrew": {"type": "text", "text": "מילה, " * 100},
        "URLs": {"type": "link", "text": "link ", "url": _SITE.ljust(995, "a")},
    }
    messages = {}
    for label, element in thousands.items():
        section = {"type": "rich_text_section", "elements": [element] * (BLOCK_BYTES // 1_000)}
        messages[label] = message_of([{"type": "rich_text", "elements": [section]}])
    return await _limits(channel, messages)


async def metadata_type(channel):
    """A message whose metadata has a dot in its event type is refused."""
    message = message_of(paragraph(Span("Metadata")))
    marked = {
        name: message | {"metadata": {"event_type": name, "event_payload": {"part": "test"}}}
        for name in ("footnote_test", "footnote.test")
    }
    return await _limits(channel, marked)


async def list_indent(channel):
    """A list may be indented by 8 at most."""
    messages = {}
    for indent in (8, 9):
        blocks = block_kit([Block("item", [Span("An item")])], False)
        blocks[0]["elements"][0]["indent"] = indent
        messages[f"indent {indent}"] = message_of(blocks)
    return await _limits(channel, messages)


async def link_length(channel):
    """A link's URL may have 3,000 characters at most."""
    links = {f"{size} characters": Span("A link", _SITE.ljust(size, "a")) for size in (3_000, 3_001)}
    return await _limits(channel, {label: message_of(paragraph(link)) for label, link in links.items()})


async def parent_leads(channel):
    """Every page of a thread begins with its parent."""
    parent, pages = await _pages(channel, replies=4, limit=2)
    if len(pages) < 2:
        raise Unsettled("the thread came as one page")
    led = sum(page[:1] == [parent] for page in pages)
    return led == len(pages), f"the parent led {led} of {len(pages)} pages"


async def short_pages(channel):
    """A thread of over 100 replies comes in pages that are shorter than `limit`."""
    _, pages = await _pages(channel, replies=PAGE + 1, limit=2 * PAGE)
    return len(pages) > 1, f"with a limit of {2 * PAGE}, messages on each page: {[len(page) for page in pages]}"


CHECKS = [
    Check(run, "slack")
    for run in (post_burst, message_size, metadata_type, list_indent, link_length, parent_leads, short_pages)
]
