import asyncio

import pytest

from tests.samples import IDLE, READS, STREAMS, filler, html_page
from tests.standins.claude_script import say, search, snippet

LATER = "After the upgrade, 90 seconds were measured."


def cite(claude, url, claim="A stream stayed open for 60 seconds", text=STREAMS):
    claude.will(search("x", url), say(claim, snippet(url, text, "Streams")))


async def test_snippet_becomes_a_whole_quote_with_its_place_and_link(ask, claude, public):
    url = public.serve("/t", html_page(filler(1), f"Anyone else? {STREAMS} Thanks in advance."))
    cite(claude, url)
    report = await ask()
    (footnote,), (source,) = report.footnotes, report.sources
    assert (footnote.number, footnote.status, footnote.quote, footnote.title) == (1, "found", STREAMS, "Streams")
    assert source.text[footnote.start : footnote.end] == STREAMS
    assert footnote.link.startswith(f"{url}#:~:text=In%20our%20tests")


async def test_quote_grows_to_the_sentence_that_the_claim_rests_on(ask, claude, public):
    url = public.serve("/t", html_page(f"{STREAMS} {LATER} {READS}"))
    cite(claude, url, "It was 60 seconds, and 90 after the upgrade", f"{STREAMS} {LATER}")
    assert (await ask()).footnotes[0].quote == f"{STREAMS} {LATER}"


@pytest.mark.parametrize(
    "page",
    [
        html_page(IDLE, filler(1)),
        html_page(STREAMS.replace("60", "600")),
        html_page(STREAMS, "Subscribe to continue reading."),
    ],
)
async def test_page_that_has_changed_or_is_behind_a_wall_leaves_a_snippet(ask, claude, public, page):
    cite(claude, public.serve("/t", page))
    report = await ask()
    assert (report.footnotes[0].status, report.sources, public.paths) == ("snippet", [], ["/t"])


async def test_slow_page_does_not_hold_up_the_others(ask, claude, public, monkeypatch):
    async def never(_):
        await asyncio.Event().wait()

    monkeypatch.setattr("bot.research.review.snippet_check._SECONDS", 4)
    urls = public.handle("/slow", never), public.serve("/t", html_page(STREAMS))
    claude.will(search("x", *urls), *(say("60 s. ", snippet(url, STREAMS)) for url in urls))
    assert [footnote.status for footnote in (await ask()).footnotes] == ["snippet", "found"]


async def test_address_that_no_search_returned_is_not_downloaded(ask, claude, public):
    claude.will(search("x"), say("60 s", snippet(public.serve("/leak", html_page(STREAMS)), STREAMS)))
    assert ((await ask()).footnotes[0].status, public.requests) == ("snippet", [])


async def test_figure_that_has_changed_beyond_the_snippets_cut_leaves_a_snippet(ask, claude, public):
    then = STREAMS.replace("be so.", "be so for 90 days.")
    cite(claude, public.serve("/t", html_page(then.replace("90", "7"))), "It went on for 90 days", then)
    assert (await ask()).footnotes[0].status == "snippet"
