import json

import pytest

from bot.errors import ResearchError
from bot.render.formats import render
from tests.samples import IDLE, READS, SPEC, html_page, long_pdf
from tests.sources.extract.files import image
from tests.standins.claude_script import DOWN

NO_KEY = {"ANTHROPIC_API_KEY": None}
LABEL = "This is not an answer, only the passages that best match your words."


async def test_without_a_key_files_and_ordinary_pages_give_their_best_passages(ask, claude, attach, public):
    url = public.serve("/retries", html_page(READS))
    files = [attach("manual.pdf", long_pdf(p40=IDLE))]
    report = await ask(f"Is an idle connection closed, are reads retried? {url}", files=files, **NO_KEY)

    assert {(note.page, note.status, note.url) for note in report.footnotes} == {
        (40, "found", files[0].url),
        (None, "found", url),
    }
    assert {IDLE, READS} == {note.quote for note in report.footnotes}
    assert render(report, "text").startswith(f"⚠ {LABEL} I have no Claude API key")
    assert json.loads(render(report, "json"))["answer"] == f"{LABEL} [1] [2]"
    assert (claude.requests, report.cost_usd, report.failure) == ([], 0, "no_key")


async def test_when_claude_stays_down_the_links_left_to_it_are_read_here(ask, claude, public):
    claude.otherwise = DOWN
    report = await ask(f"idle connection? {public.serve('/a', html_page(IDLE))}")
    assert (report.footnotes[0].quote, len(claude.requests)) == (IDLE, 1)
    assert f"{LABEL} Claude is overloaded" in render(report, "slack")


async def test_when_claude_stays_down_and_nothing_can_be_read_that_is_a_failure(ask, claude):
    claude.otherwise = DOWN
    with pytest.raises(ResearchError, match="busy"):
        await ask(SPEC)


async def test_no_match_is_said_and_so_is_each_source_that_could_not_be_read(ask, attach):
    files = [attach("a.txt", IDLE), attach("b.png", image((9, 9)))]
    report = await ask(f"Zebras? {SPEC}", files=files, **NO_KEY)
    assert (report.footnotes, report.notices) == ([], ["no_passages"])
    assert [source.problem for source in report.sources] == ["downloads_off", None, "needs_claude"]


async def test_question_without_words_gets_each_opening(ask, attach):
    report = await ask("", files=[attach("a.txt", IDLE), attach("b.txt", READS)], **NO_KEY)
    assert [footnote.quote for footnote in report.footnotes] == [IDLE, READS]
