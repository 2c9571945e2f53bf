"""Which links we download, which stay with web fetch, and what happens when either falls short."""

import asyncio
import json

import pytest
from aiohttp import web

from bot.sources.rewrites import Rewrite
from tests.samples import IDLE, READS, SPEC, filler, html_page, long_pdf, pdf
from tests.sources.extract.files import docx, paragraph
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import DOWN, Page, Refusal, fetch, pdf_quote, read, say, search, think

SMALL = {"FOOTNOTE_SOURCE_CHARS": 6_000}
LONG = [*map(filler, range(30)), IDLE]


def offered(claude, url):
    return url in user_text(claude.requests[0])


@pytest.mark.parametrize("content_type", ["application/pdf", "application/octet-stream", "text/html"])
async def test_pdf_is_known_by_its_type_or_bytes_and_kept_from_web_fetch(ask, claude, public, content_type):
    url = public.serve("/get?id=7", long_pdf(p40=IDLE), content_type)
    claude.will(say("25 s", IDLE))
    report = await ask(f"When is an idle connection closed, by {url}?", **SMALL)
    assert "closed, by [source 1]?" in user_text(claude.requests[0])
    assert (offered(claude, url), public.paths) == (False, ["/get?id=7"])
    assert report.footnotes[0].link.startswith(f"{url}#page=40:~:text=")
    assert report.sources[0].pasted


async def test_ordinary_page_stays_with_web_fetch_whatever_its_suffix_or_scripts(ask, claude, public):
    url = public.serve("/report.pdf", html_page(IDLE) + f"<script>{'var a = 1; ' * 9000}</script>")
    await ask(url, **SMALL)
    assert offered(claude, url)


async def test_page_over_the_limit_is_read_to_its_end(ask, claude, public):
    url = public.serve("/long", html_page(*LONG, title="Long"))
    claude.will(say("25 s", IDLE))
    report = await ask(f"idle connection? {url}", **SMALL)
    assert (offered(claude, url), report.footnotes[0].title) == (False, "Long")


async def test_link_into_a_long_page_is_not_made_of_words_that_stand_further_up(ask, claude, public):
    url = public.serve("/long", html_page(filler(99), filler(98), filler(97), "The gateway closes any day now.", *LONG))
    claude.will(say("25 s", IDLE))
    report = await ask(f"idle connection seconds? {url}", **SMALL)
    assert "text=The%20gateway%20closes%20any%20connection" in report.footnotes[0].link


async def test_address_too_long_for_web_fetch_and_a_private_host_are_ours(ask, claude, site):
    urls = site.serve("/a?q=" + "x" * 300, html_page(IDLE)), site.serve("/wiki", html_page(READS))
    claude.will(say("25 s", IDLE), say(" twice", READS))
    report = await ask(" ".join(urls), FOOTNOTE_DOWNLOADS=True, FOOTNOTE_PRIVATE_HOSTS="127.0.0.1")
    assert site.url not in json.dumps(claude.requests)
    assert tuple(footnote.url for footnote in report.footnotes) == urls


async def test_private_hosts_login_page_is_not_taken_for_the_page(ask, site):
    url = site.serve("/wiki", html_page("Email", "Password", "Forgot your password?", title="Sign in"))
    report = await ask(url, FOOTNOTE_DOWNLOADS=True, FOOTNOTE_PRIVATE_HOSTS="127.0.0.1")
    assert report.sources[0].problem == "sign_in"


async def test_links_are_probed_side_by_side_and_a_slow_one_is_left_to_web_fetch(ask, claude, public, monkeypatch):
    async def never(_):
        await asyncio.Event().wait()

    monkeypatch.setattr("bot.sources.reader.PROBE_SECONDS", 1.5)
    slow, quick = public.handle("/slow", never), public.serve("/quick", pdf(IDLE), "application/pdf")
    await ask(f"{slow} {quick}")
    assert (offered(claude, slow), offered(claude, quick)) == (True, False)


async def test_document_may_take_longer_than_the_probe_but_not_for_ever(ask, claude, public, monkeypatch):
    def dripping(seconds):
        async def handler(request):
            response = web.StreamResponse(headers={"Content-Type": "application/pdf"})
            await response.prepare(request)
            await asyncio.sleep(seconds)
            await response.write(pdf(IDLE))
            return response

        return handler

    monkeypatch.setattr("bot.sources.reader.PROBE_SECONDS", 1.5)
    monkeypatch.setattr("bot.sources.reader._DOWNLOAD_SECONDS", 3.5)
    late, endless = public.handle("/late", dripping(1.6)), public.handle("/endless?" + "x" * 250, dripping(99))
    report = await ask(f"{late} {endless}")
    assert [source.problem for source in report.sources] == [None, "too_slow"]


@pytest.mark.parametrize("path", ["/missing.pdf", "/get?token=abc", "/closed.pdf"])
async def test_web_fetch_is_the_fallback_for_what_we_cannot_get(ask, claude, public, path):
    public.serve("/robots.txt", "User-agent: *\nDisallow: /closed", "text/plain")
    url = public.url + path
    claude.web[url] = Page(pdf(IDLE))
    claude.will(fetch(url), say("25 s", pdf_quote(IDLE, 1)))
    report = await ask(url)
    assert (report.footnotes[0].status, report.sources[0].status) == ("found", "read")
    assert public.paths == [path] * (path == "/missing.pdf")


async def test_file_that_we_got_and_cannot_read_is_not_handed_to_web_fetch(ask, claude, public):
    url = public.serve("/a.pdf", pdf(*["x"] * 3001), "application/pdf")
    report = await ask(url)
    assert (offered(claude, url), report.sources[0].problem) == (False, "too_many_pages")


async def test_long_pdf_from_web_fetch_is_never_sent_again(ask, claude):
    url = "https://example.org/manual.pdf"
    claude.web[url] = Page(long_pdf(p40=IDLE, p55=READS))
    claude.will(think, search("manual", url), fetch(url), stop="pause_turn")
    claude.will(think, fetch(SPEC), read(1, pages="55"))
    claude.will(say("Twice", READS), say(" pings", "Pings count as traffic."))
    report = await ask(f"idle connection? {SPEC}", **SMALL)

    assert "base64" not in json.dumps(claude.requests)
    assert IDLE in user_text(claude.requests[1])
    assert [(footnote.url, footnote.page) for footnote in report.footnotes] == [(url, 55), (SPEC, None)]
    assert [source.status for source in report.sources] == ["read", "partial"]
    assert report.notices == []


async def test_closing_request_has_the_passages_of_a_long_fetched_pdf_and_not_its_beginning(ask, claude):
    claude.web[SPEC] = Page(long_pdf(p40=IDLE))
    claude.will(fetch(SPEC), say("It is 25 s."))
    claude.will(say("25 s", IDLE))
    assert (await ask(f"idle connection? {SPEC}", **SMALL)).footnotes[0].page == 40


@pytest.fixture
def unprobed(public, claude):
    """A long page that looks short at the first request."""
    bodies = iter([html_page("Loading soon."), html_page(*LONG)])

    async def handler(_):
        return web.Response(text=next(bodies), content_type="text/html")

    url = public.handle("/long", handler)
    claude.web[url] = Page("\n\n".join(LONG))
    return url


@pytest.mark.parametrize("error", [None, "content_too_large", "unsupported_content_type"])
async def test_pasted_page_that_web_fetch_cut_or_refused_is_downloaded_and_the_answer_written_anew(
    ask, claude, unprobed, error
):
    claude.will(fetch(unprobed, error), say("No idea."))
    claude.will(say("25 s", IDLE))
    report = await ask(f"idle connection? {unprobed}", **SMALL)
    (footnote,), (source,) = report.footnotes, report.sources
    assert (report.answer, source.problem, source.pasted) == ("25 s [1]", "passages", True)
    assert source.text[footnote.start : footnote.end] == IDLE


async def test_first_answer_stands_if_the_second_cannot_be_had(ask, claude, unprobed):
    claude.will(fetch(unprobed), say("Amber", "Lot 0x0 has amber"))
    claude.otherwise = DOWN
    report = await ask(unprobed, **SMALL)
    assert (report.answer, report.sources[0].problem) == ("Amber [1]", "cut")


async def test_first_answer_stands_if_the_second_never_ends(ask, claude, unprobed):
    claude.will(fetch(unprobed), say("Amber", "Lot 0x0 has amber"))
    for _ in range(4):
        claude.will(search("more"), stop="pause_turn")
    claude.otherwise = Refusal(400, "invalid_request_error")
    assert (await ask(unprobed, **SMALL)).answer == "Amber [1]"


async def test_cut_search_result_is_downloaded_only_when_claude_asks_for_more(ask, claude, public):
    url = public.serve("/long", html_page(*LONG))
    claude.web[url] = Page("\n\n".join(LONG))
    claude.will(search("x", url), fetch(url), say("Amber", "Lot 0x0 has amber"))
    await ask("idle connection?", **SMALL)
    assert not public.requests

    claude.will(search("x", url), fetch(url), read(url, words="idle"))
    claude.will(say("25 s", IDLE))
    assert (await ask("idle connection?", **SMALL)).footnotes[0].quote == IDLE


async def test_github_file_is_read_raw_and_its_footnotes_link_to_lines(ask, claude, public, monkeypatch):
    shown = "https://github.com/o/r/blob/main/limits.html"
    code = f"{filler(1, 400)}\n<p>\n    IDLE_SECONDS = 25\n    RETRIES = 2\n{filler(2, 400)}"
    raw = Rewrite(public.serve("/raw", code, "text/plain"), "lines", shown)
    monkeypatch.setattr("bot.sources.reader.rewrite_of", lambda *_: raw)
    claude.will(say("25 s and twice", "    IDLE_SECONDS = 25\n    RETRIES = 2"))
    report = await ask(f"What is this? {shown}#L402", **SMALL)
    assert report.footnotes[0].link == f"{shown}#L402-L403"


async def test_web_fetch_is_given_the_rewritten_address_and_the_report_the_pasted_one(ask, claude):
    pasted, paper = "https://arxiv.org/abs/2605.06635", "https://arxiv.org/pdf/2605.06635"
    claude.web[paper] = Page(pdf("Title", IDLE))
    claude.will(fetch(paper), say("25 s", pdf_quote(IDLE, 2)))
    report = await ask(pasted)
    assert [(source.url, source.status) for source in report.sources] == [(pasted, "read")]
    assert report.footnotes[0].link.startswith(f"{paper}#page=2")


async def test_one_time_link_is_opened_by_nobody(ask, claude, public):
    url = public.serve("/confirm?confirmation_token=abc", "Confirmed.")
    report = await ask(url)
    assert (offered(claude, url), public.requests, report.sources[0].problem) == (False, [], "one_time_link")


async def test_password_form_is_a_sign_in_in_any_language_unless_it_only_stands_beside_an_article(ask, attach, site):
    form = "<form><input placeholder=Kennung><input type=password></form>"
    page = (
        html_page("Nur berechtigte Personen dürfen dieses System benutzen, und alles wird aufgezeichnet. " * 6) + form
    )
    urls = site.redirect("/report.pdf", site.serve("/session/new", page)), site.serve("/a", html_page(*LONG) + form)
    files = [attach("saved.pdf", page), attach("form.html", page)]
    report = await ask(" ".join(urls), files=files, FOOTNOTE_DOWNLOADS=True, FOOTNOTE_PRIVATE_HOSTS="127.0.0.1")
    assert [source.problem for source in report.sources] == ["sign_in", None, "sign_in", None]


async def test_office_file_is_known_by_its_type_and_linked_without_an_anchor(ask, claude, public):
    word = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    url = public.serve(
        "/get", docx(paragraph(IDLE)), word, headers={"Content-Disposition": "attachment; filename=a.docx"}
    )
    claude.will(say("25 s", IDLE))
    (footnote,) = (await ask(url)).footnotes
    assert (offered(claude, url), footnote.title, footnote.link) == (False, "a.docx", url)
