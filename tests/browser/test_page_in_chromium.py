"""The exported page, opened from a file as its reader would."""

import shutil
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdfium2 import PdfDocument

from bot.render.export.page import write_page
from tests.render.sample_reports import MARKUP, context_of, full_report, report_filled_with
from tests.samples import note, report_of

WIDE, PHONE = {"width": 1200, "height": 400}, {"width": 360, "height": 640}
EMPTY_ICON = "'data:,'"  # It keeps a browser from asking for /favicon.ico, and the policy refuses even that.


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need Chromium: apt-get install chromium"
    loopback_only = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*loopback_only, "--no-proxy-server"])


@pytest.fixture
def site():
    """A local server. Yields its address, and a list of the path and referrer of each request that reaches it."""
    reached = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reached.append((self.path, self.headers["Referer"]))
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", reached
        server.shutdown()


@pytest.fixture
def show(browser, tmp_path):
    """A function that opens HTML. It returns the page, and a list of its other requests and its console messages."""
    with browser.new_context() as context:

        def show(html, viewport=WIDE):
            (file := tmp_path / "report.html").write_text(html, encoding="utf-8")
            page, noticed = context.new_page(), []
            page.on("request", lambda request: request.url == file.as_uri() or noticed.append(request.url))
            page.on("console", lambda message: EMPTY_ICON in message.text or noticed.append(message.text))
            page.set_viewport_size(viewport)
            page.goto(file.as_uri(), wait_until="networkidle")
            return page, noticed

        yield show


def printed(page):
    with closing(PdfDocument(page.pdf(format="A4"))) as document:
        return "".join("".join(sheet.get_textpage().get_text_range().split()) for sheet in document)


@pytest.mark.parametrize("language", ["en", "he"])
def test_markers_lead_to_their_quotes(show, language):
    page, noticed = show(write_page(report := full_report(language)))
    quotes = {f"[{footnote.number}]": footnote.quote for footnote in report.footnotes}
    markers = page.locator("a.marker").all()
    assert len(markers) == 15
    for marker in markers:
        marker.click()
        expect(page.locator(":target blockquote")).to_contain_text(quotes[marker.inner_text()])
        expect(page.locator(":target blockquote")).to_be_in_viewport()
    assert noticed == []


@pytest.mark.parametrize("language", ["en", "he"])
def test_quote_is_beside_its_claim_or_on_a_phone_below_it(show, language):
    page, _ = show(write_page(full_report(language)))
    claim, quote = page.locator(".claim").first, page.locator("#quote-1")
    assert claim.bounding_box()["y"] == quote.bounding_box()["y"]
    assert (claim.bounding_box()["x"] < quote.bounding_box()["x"]) == (language == "en")
    page.set_viewport_size(PHONE)
    assert quote.bounding_box()["y"] >= claim.bounding_box()["y"] + claim.bounding_box()["height"]


def test_source_full_of_markup_stays_text_and_requests_nothing(show, site):
    address, reached = site
    page, noticed = show(write_page(report_filled_with(markup := MARKUP.format(address))))
    assert page.locator("mark").inner_text() == page.locator("pre").inner_text() == markup
    assert page.locator("script, img, link[rel=stylesheet]").count() == 0
    assert page.title().startswith("</blockquote></title>")
    assert (noticed, reached) == ([], [])


def test_fixtures_notice_the_requests_of_an_unescaped_page(show, site):
    address, reached = site
    page, noticed = show(MARKUP.format(address).replace("alert(1)", ""))
    assert page.title() == "ran"
    assert f"{address}/pixel" in noticed
    assert {path for path, _ in reached} == {"/pixel", "/style"}


def test_policy_would_stop_markup_that_got_in(show, site):
    address, reached = site
    page, noticed = show(write_page(full_report()).replace("<main>", "<main>" + MARKUP.format(address) + "-->"))
    assert page.title() == full_report().question
    assert any("Content Security Policy" in each for each in noticed)
    assert reached == []


def test_source_is_contacted_only_by_a_click(show, site):
    address, reached = site
    page, _ = show(write_page(report_of("So [1].", note(1, url=f"{address}/source"))))
    assert reached == []
    with page.expect_navigation():
        page.get_by_text("Open the passage").click()
    assert reached[0] == ("/source", None)


def test_print_has_every_quote_and_address(show):
    page, _ = show(write_page(report := full_report()))
    text = printed(page)
    for footnote in report.footnotes:
        assert footnote.url in text
        assert not footnote.quote.isascii() or "".join(footnote.quote.split()) in text


def test_long_and_wide_things_are_not_cut(show):
    word, cells = "x" * 300, "|".join(f"heading{number}" for number in range(14))
    answer = f"{word} [1].\n\n```\n{word}\n```\n\n|{cells}|\n{'|-' * 14}|"
    footnote = note(1, word, f"https://example.org/{word}", context=context_of("Before. " * 1500, word, " The end."))
    page, _ = show(write_page(report_of(answer, footnote)), PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    text = printed(page)
    assert (text.count(word), text.count("Before.")) == (4, 1500)
    assert "heading13" in text
