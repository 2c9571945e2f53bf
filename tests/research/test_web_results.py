"""The results of web search and web fetch as sources."""

import threading
from typing import get_args

import pytest
from anthropic.types import WebFetchToolResultErrorCode, WebSearchToolResultErrorCode

from bot.citations.readable import Readable
from bot.language.wording import Words
from bot.render.formats import render
from tests.samples import FORUM, GUIDE, IDLE, READS, SPEC, STREAMS, WIKI, note, pdf, report_of
from tests.standins.claude_script import Page, fetch, fetch_call, fetch_result, pdf_quote, say, search, snippet


@pytest.mark.parametrize("code", [*get_args(WebFetchToolResultErrorCode), "not_yet_invented"])
async def test_every_fetch_error_becomes_a_plain_reason_beside_its_url(ask, claude, code):
    claude.will(fetch(SPEC, code), search("x", GUIDE), fetch(GUIDE, code), say("No luck."))
    report = await ask(SPEC)
    reason = Words("en")(f"reason.{report.sources[0].problem}")
    assert (report.sources[0].problem == "unavailable") == (code in ("unavailable", "not_yet_invented"))
    assert f"⚠ I couldn't read example.org/gateway ({SPEC}): {reason}." in render(report, "text")
    assert f"Not read: docs.example.com/retries ({GUIDE}): {reason}." in render(report, "text")


@pytest.mark.parametrize("code", [*get_args(WebSearchToolResultErrorCode), "not_yet_invented"])
async def test_every_search_error_is_told(ask, claude, code):
    claude.will(search("x", error=code), say("No luck."))
    assert "so something may be missing" in render(await ask(), "text")


async def test_quotes_reach_their_source_across_failures_repeats_and_parallel_calls(ask, claude):
    gone = "https://example.org/gone"
    claude.will(
        fetch_call(gone), fetch_call(GUIDE), fetch_result(gone), fetch_result(GUIDE), fetch(GUIDE), fetch(SPEC),
        say("a", IDLE), say(" b", READS),
    )  # fmt: skip
    report = await ask(f"{gone} {GUIDE} {SPEC}")
    assert [(footnote.url, footnote.status) for footnote in report.footnotes] == [(SPEC, "found"), (GUIDE, "found")]
    assert [(source.url, source.status) for source in report.sources] == [
        (gone, "failed"),
        (GUIDE, "read"),
        (SPEC, "read"),
    ]


async def test_link_that_fails_and_then_opens_counts_as_read(ask, claude):
    claude.will(fetch(SPEC, "too_many_requests"), fetch(SPEC), fetch(SPEC, "unavailable"), say("a", IDLE))
    assert [source.status for source in (await ask(SPEC)).sources] == ["read"]


async def test_pasted_link_that_claude_never_tried_is_named(ask):
    assert [source.problem for source in (await ask(SPEC)).sources] == ["not_opened"]


async def test_wall_is_not_read_and_no_evidence_for_the_closing_request(ask, claude):
    claude.will(fetch(WIKI), say("I could not read it."))
    assert [(source.status, source.problem) for source in (await ask(WIKI)).sources] == [("failed", "sign_in")]
    assert len(claude.requests) == 1


async def test_page_at_the_token_limit_is_partly_read(ask, claude):
    claude.web[SPEC] = Page(f"{IDLE} " + "More words follow here. " * 400)
    claude.will(fetch(SPEC), say("a", IDLE))
    report = await ask(SPEC, FOOTNOTE_SOURCE_CHARS=4000)
    assert report.sources[0].status == "partial"
    assert "· partly read" in render(report, "text")


async def test_pdf_quote_is_found_on_its_page(ask, claude):
    url = "https://example.org/spec.pdf"
    claude.web[url] = Page(pdf(IDLE, "Other words.", IDLE.replace("that has", "that\nhas")))
    claude.will(fetch(url), say("a", pdf_quote(IDLE.replace("been ", "been\r\n"), 3)))
    (footnote,) = (await ask(url)).footnotes
    assert (footnote.quote, footnote.page, footnote.status) == (IDLE, 3, "found")
    assert footnote.link.startswith(f"{url}#page=3:~:text=")


async def test_damaged_pdf_leaves_its_quotes_unconfirmed(ask, claude):
    claude.web[SPEC] = Page(b"%PDF-1.4 and no more")
    claude.will(fetch(SPEC), say("a", pdf_quote(IDLE, 1)))
    report = await ask(SPEC)
    assert report.footnotes[0].status == "missing"
    assert "no text could be taken from the PDF" in render(report, "text")


async def test_null_titles_and_half_an_emoji_do_no_harm(ask, claude):
    claude.web |= {SPEC: Page(f"\ud83d {IDLE}"), FORUM: Page("")}
    claude.will(search("x", SPEC, FORUM), fetch(SPEC), say("a", IDLE), say(" b", snippet(FORUM, STREAMS)))
    report = await ask()
    assert [footnote.status for footnote in report.footnotes] == ["found", "snippet"]
    assert "forum.example.net/t/streams" in render(report, "text").encode().decode()


async def test_search_result_citation_is_found_in_the_source_that_it_names(ask, claude):
    place = {"search_result_index": 0, "start_block_index": 0, "end_block_index": 1}
    cited = {"type": "search_result_location", "cited_text": READS, "source": GUIDE, "title": None, **place}
    claude.web[SPEC] = Page(f"{IDLE} {READS}")
    claude.will(fetch(SPEC), fetch(GUIDE), say("Twice", cited))
    (footnote,) = (await ask(f"{SPEC} {GUIDE}")).footnotes
    assert (footnote.url, footnote.quote, footnote.status) == (GUIDE, READS, "found")


@pytest.mark.parametrize(
    ("cited", "quotes"), [(f"{IDLE} {READS}", [IDLE, READS]), ("Reads are retried twice", [READS])]
)
async def test_earlier_quotes_are_found_by_their_words_when_the_blocks_are_miscounted(ask, claude, cited, quotes):
    place = {"document_index": 0, "document_title": None, "start_block_index": 7, "end_block_index": 8}
    claude.will(say("As before", {"type": "content_block_location", "cited_text": cited, **place}))
    report = await ask("shorter", [report_of("a [1] b [2]", note(1), note(2, READS))])
    assert [(footnote.quote, footnote.status) for footnote in report.footnotes] == [(q, "found") for q in quotes]


async def test_pages_are_read_and_quoted_off_the_event_loop(ask, claude, attach, monkeypatch):
    threads, read = set(), Readable.__init__

    def noted(*arguments):
        threads.add(threading.current_thread())
        read(*arguments)

    monkeypatch.setattr(Readable, "__init__", noted)
    claude.will(fetch(SPEC), say('It is "idle"', IDLE), say(" and read", READS))
    assert len((await ask(SPEC, files=[attach("a.txt", READS)])).footnotes) == 2
    assert threads
    assert threading.current_thread() not in threads
