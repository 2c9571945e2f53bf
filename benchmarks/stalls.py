"""The longest that awkward pages of just under 1 MB hold up the event loop, from their arrival to a report's messages.

Each page comes by web fetch, as an attached file and as a download, and is cited at its end. A task that asks to be
woken every millisecond measures the stall. The stand-ins run in a process of their own.
"""

import asyncio
import gc
import multiprocessing
import time
from contextlib import contextmanager
from functools import partial

from bot.cli import GARBAGE_THRESHOLD
from bot.question import Attachment, Post, Question
from bot.render.slack.messages import report_messages
from bot.research.agent import reviewed_report
from bot.research.services import research_services
from bot.settings import load_settings
from tests.samples import IDLE, SPEC
from tests.standins.claude import API_KEY, Claude
from tests.standins.claude_rules import tool, user_text
from tests.standins.claude_script import Page, Reply, fetch, say
from tests.standins.site import Site

MOST_SECONDS = 0.1
# In bytes: just under the longest page that is searched for a sign-in form, the longest sent whole, and 1 MB.
SIZES = (29_000, 99_000, 999_000)
UNITS = [
    "\n", "..#.\n", " ", "a", "a\n", "a\n\n", "word ", "A b. ", ".", "a, ", "1.5,", "- a\n", "a:\n", "| a | b |\n", "|",
    "[a](", "[a](/b) ", "[", "*a* ", "*", "`a` ", "```\n", "<a ", "<p>a", "&amp;", "\\*", "(", '"a ', "a.com ", "a.",
    "http://a", "# a\n", "> ", "subscri", "词。", "מילה ", "😀",
]  # fmt: skip


def page_of(unit, size):
    return f"Start\n{unit * (size // len(unit.encode()))} {IDLE}"


def _reply(answer, request):
    if SPEC not in user_text(request)[-500:] or "tools" not in request:
        return Reply([answer])
    del tool(request, "web_fetch")["max_content_tokens"]  # so that the page arrives uncut
    return Reply([fetch(SPEC), answer])


def _serve(connection):
    with Claude() as claude, Site() as site:
        connection.send((claude.url, site.url))
        while text := connection.recv():
            claude.web[SPEC] = Page(text)
            site.serve("/page", text, "text/html" if "<" in text else "text/plain")
            cited = {"type": "char_location", "cited_text": IDLE, "document_index": 0, "document_title": None}
            cited |= {"start_char_index": len(text) - len(IDLE), "end_char_index": len(text)}
            claude.requests.clear()
            claude.otherwise = partial(_reply, say('It closes "idle … seconds"', cited))
            connection.send(True)


@contextmanager
def _stand_ins():
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,))
    process.start()
    try:
        yield ours, *ours.recv()
    finally:
        ours.send("")
        process.join()


async def _longest_stall(post, services):
    async def answer():
        return report_messages(await reviewed_report(Question(post=post), services, lambda step: None))

    task, longest = asyncio.create_task(answer()), 0
    while not task.done():
        asleep = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - asleep)
    task.result()
    return longest


async def _stalls(units):
    with _stand_ins() as (connection, claude_url, site_url):
        text = ""

        async def open_file(_, destination):
            await destination.write(text.encode())

        ours = {"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": claude_url}
        fetching = load_settings(**ours, FOOTNOTE_DOWNLOADS=False)
        downloading = load_settings(**ours, FOOTNOTE_DOWNLOADS=True, FOOTNOTE_PRIVATE_HOSTS="127.0.0.1")
        ways = [
            (Post(text=f"Idle? {SPEC}", links=[SPEC]), fetching),
            (Post(text="Idle?", files=[Attachment(name="page.md", url="file:///page.md")]), fetching),
            (Post(text="Idle?", links=[f"{site_url}/page"]), downloading),
        ]
        for index, unit in enumerate([units[0], *units]):
            started, longest = time.perf_counter(), [0] * len(ways)
            for size in SIZES:
                connection.send(text := page_of(unit, size))
                connection.recv()
                for way, (post, settings) in enumerate(ways):
                    async with research_services(settings, open_file) as services:
                        longest[way] = max(longest[way], await _longest_stall(post, services))
            if index:
                yield unit, longest, time.perf_counter() - started
            else:  # The first round pays for imports, as a bot's first question does whatever its page.
                gc.freeze()
                gc.set_threshold(GARBAGE_THRESHOLD)


async def main(units=UNITS):
    """Returns how many pages stalled the loop for too long."""
    print("| Page of | Web fetch, ms | File, ms | Download, ms | Seconds in all |\n|---|---|---|---|---|")
    missed = 0
    async for unit, longest, seconds in _stalls(units):
        missed += (too_long := max(longest) >= MOST_SECONDS)
        figures = " | ".join(f"{each * 1000:.0f}" for each in longest)
        print(f"| {unit!r} | {figures} | {seconds:.1f}{' (too long a stall)' if too_long else ''} |", flush=True)
    return missed
