"""The audience and the deadline of a question's research."""

import asyncio

from bot.question import Post, Question
from bot.research.agent import reviewed_report
from bot.research.services import research_services
from bot.settings import load_settings
from bot.sources.reader import Reader
from tests.samples import IDLE, STREAMS, html_page
from tests.standins.claude import API_KEY
from tests.standins.claude_script import say, search, snippet


async def test_time_spent_loading_files_counts_in_the_report_but_not_against_the_deadline(
    ask, claude, attach, monkeypatch
):
    deadline, read = 3, Reader.file

    async def slowly(*arguments, **options):
        await asyncio.sleep(deadline)
        return await read(*arguments, **options)

    monkeypatch.setattr(Reader, "file", slowly)
    claude.will(say("25 s", IDLE))
    report = await ask("idle?", files=[attach("a.txt", IDLE)], FOOTNOTE_DEADLINE_SECONDS=deadline)
    assert (report.answer, report.failure, report.notices) == ("25 s [1]", None, [])
    assert report.seconds >= deadline


async def test_loader_and_snippet_check_both_download_for_the_audience(claude, public, attach, monkeypatch):
    audiences, read = {}, Reader.link

    async def noted(reader, url, **options):
        audiences[url] = options["asker"], options["private"]
        return await read(reader, url, **options)

    monkeypatch.setattr(Reader, "link", noted)
    pasted, found = public.serve("/a", html_page(IDLE)), public.serve("/t", html_page(STREAMS))
    claude.will(search("x", found), say("60 s", snippet(found, STREAMS)))
    question = Question(post=Post(text=pasted, links=[pasted]), asker="U1", outsiders_see=True)
    settings = load_settings(ANTHROPIC_API_KEY=API_KEY, ANTHROPIC_BASE_URL=claude.url)
    async with research_services(settings, attach.files.open) as services:
        await reviewed_report(question, services, lambda progress: None)
    assert audiences == {pasted: ("U1", False), found: ("U1", False)}
