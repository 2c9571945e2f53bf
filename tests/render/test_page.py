import pytest
from hypothesis import given
from selectolax.lexbor import LexborHTMLParser

from bot.render.export.page import write_page
from bot.report import Report, Source
from bot.text.characters import printable
from tests.render.sample_reports import (
    ANY_TEXT,
    MARKUP,
    SLACK_FILE,
    WRITTEN,
    fact_check,
    full_report,
    local_file,
    passages_only,
    report_filled_with,
)
from tests.samples import GUIDE, IDLE, SPEC, WRITES, note, report_of

OUR_TAGS = {
    *("html", "head", "meta", "link", "title", "style", "body", "header", "main", "section", "h1", "h2", "div", "p"),
    *("span", "a", "b", "bdi", "em", "strong", "mark", "code", "pre", "figure", "figcaption", "blockquote", "ul", "li"),
}


def page_of(report):
    return LexborHTMLParser(write_page(report))


def texts(node, selector):
    return [each.text().strip() for each in node.css(selector)]


def pairs(report):
    return [(texts(row, ".claim")[0], texts(row, ".number")) for row in page_of(report).css(".row:not(.columns)")]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("One [1]. Two [2].", [("One [1].", ["[1]"]), ("Two [2].", ["[2]"])]),
        ('One.[1][2] "Two" it is.', [("One.[1][2]", ["[1]", "[2]"]), ('"Two" it is.', [])]),
        ("One [1]. .NET too [2].", [("One [1].", ["[1]"]), (".NET too [2].", ["[2]"])]),
        ("One [1]. `two` [2].", [("One [1].", ["[1]"]), ("two [2].", ["[2]"])]),
        ("So. One [1], two [2] [1].", [("So. One [1], two [2] [1].", ["[1]", "[2]"])]),
        ("In the U.S. [1] and here [2].", [("In the U.S. [1] and here [2].", ["[1]", "[2]"])]),
        ("- One [1]. Two [2].", [("One [1].", ["[1]"]), ("Two [2].", ["[2]"])]),
        ("One [9].", [("One [9].", [])]),
    ],
)
def test_each_claim_is_beside_its_quotes(answer, expected):
    assert pairs(report_of(answer, note(1), note(2))) == expected


def test_doubt_stays_with_its_claim():
    assert pairs(full_report())[1][0].endswith("others [4].\xa0⚠")
    assert pairs(full_report())[-1] == ("⚠ goes beyond its source: the sheet names only east", [])


@pytest.mark.parametrize(
    "report", [full_report(), full_report("he"), passages_only(), report_of("", note(0), note(0, WRITES))]
)
def test_ids_are_unique_and_every_quote_is_shown(report):
    page = page_of(report)
    ids = [node.id for node in page.css("[id]")]
    assert len(ids) == len(set(ids))
    assert {link.attrs["href"][1:] for link in page.css('a[href^="#"]')} <= set(ids)
    assert all(footnote.quote in page.body.text() for footnote in report.footnotes)


def test_quote_is_highlighted_in_its_paragraph_the_first_time():
    page = page_of(full_report())
    assert texts(page, "#quote-1 mark") == [IDLE]
    assert texts(page, "#quote-1 blockquote") == [f"It sits before every service.[12] {IDLE} Pings count as traffic."]
    assert "copy of 9 Mar 2026" in texts(page, "#quote-1 figcaption")[0]
    assert texts(page, "#quote-1-2 blockquote") == [IDLE]
    links = [link.attrs["href"] for link in page.css("#quote-1-2 .remarks a")]
    assert links == [f"{SPEC}#:~:text=passage1", "#quote-1"]


def test_page_has_everything_in_the_layout_except_time_and_cost():
    text = page_of(full_report()).body.text()
    for said in ("I couldn't read", "marked 1 of 8", "Machine translation:", "⚠ not found", "p. 14", "5 of 7 quotes"):
        assert said in text
    assert "$" not in text
    assert "19 s" not in text


def test_fact_check_has_verdicts_and_the_whole_text_that_was_checked():
    page = page_of(report := fact_check())
    assert texts(page, "h1")[0].startswith("Fact-check: Idle connections")
    assert len(texts(page, "h1")[0]) < 200
    assert texts(page, ".claim h2")[1] == "✗ Contradicted: Writes are retried"
    assert " ".join(texts(page, ".question p")).split() == report.question.split()
    assert "memo.docx (private Slack link)" in page.body.text()


def test_passages_are_not_passed_off_as_an_answer():
    page = page_of(passages_only())
    assert "not an answer" in texts(page, ".warning")[0]
    assert texts(page, ".unnamed blockquote") == [IDLE, WRITES]
    assert "wrote this answer" not in page.body.text()


def test_bare_report_has_a_title_and_no_empty_sections():
    page = page_of(Report(question=" ", answer="Hello.", written_at=WRITTEN))
    assert page.body.text().split() == ["Research", "report", "9", "Mar", "2026", "Hello."]


def test_source_keeps_its_details_when_nothing_is_left_of_its_title():
    page = page_of(report_of("So [1].", note(1, title="\ufffe"), written_at=WRITTEN))
    assert texts(page, ".sources .detail") == ["example.org", "copy of 9 Mar 2026"]


def test_direction_follows_the_text():
    page = page_of(full_report("he"))
    assert page.css_first("html").attributes == {"lang": "he", "dir": "rtl"}
    quotes = [page.css_first(f"#quote-{number} blockquote").attrs for number in (1, 6)]
    assert [(each["dir"], each["lang"]) for each in quotes] == [("ltr", "en"), ("rtl", "he")]
    assert {claim.attrs["dir"] for claim in page.css(".claim")} == {"rtl"}


def test_links_are_explained():
    sources = [Source(url=(message := "https://chat.example.com/p1"), kind="message", status="read")]
    footnotes = [note(1, url=SLACK_FILE), note(2, url=message), note(3)]
    page = page_of(report_of(f"See [the **guide**]({GUIDE}) and <{SPEC}>.", *footnotes, sources=sources))
    assert texts(page, ".claim") == [f"See the guide ({GUIDE}) and {SPEC}."]
    assert [text.partition(".")[0] for text in texts(page, ".privacy")] == [
        "This is a private Slack file",
        "This is a private Slack message",
    ]


def test_local_path_is_left_out():
    assert "secret" not in write_page(local_file())


@given(ANY_TEXT | ANY_TEXT.map(MARKUP.__add__))
def test_no_text_is_lost_or_becomes_markup(text):
    html = write_page(report_filled_with(text))
    page, kept = LexborHTMLParser(html), printable(text).replace("\ufffe", "").replace("\uffff", "")
    assert html == printable(html)
    assert html.startswith("<!doctype html>")
    assert {node.tag for node in page.css("*")} <= OUR_TAGS
    assert len(page.css("link, style")) == 2
    assert "".join(mark.text() for mark in page.css("mark")) == kept
    assert "".join(quote.text() for quote in page.css("blockquote")) == kept * 3
