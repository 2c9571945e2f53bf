"""Columns, margins, and sentences that cross a page."""

import pytest

from bot.citations.evidence import Citation, CitedText, Document
from bot.citations.number import add_footnotes
from bot.report import Source
from bot.sources.extract.formats import extract
from tests.sources.extract.pdf_pages import annotated, at, column, read, rows

LEFT = [
    "The supplier delivers the goods",
    "within the period that the order",
    "states, and tells the customer",
    "of any delay that it can",
]
RIGHT = [
    "foresee, giving the reason and",
    "the day on which the goods are",
    "now expected to arrive at the",
    "place that the order names.",
]
START, END = "Either party may end this agreement by giving notice of at least", "ninety days to the other party."
OPENING = "This agreement sets out the terms of supply."


def footnote(content, cited):
    document = Document(Source(url="https://example.com/a.pdf", status="read", content=content))
    return add_footnotes([CitedText(cited, [Citation(cited, document=0)])], [document], {})[1][0]


def page(number, *lines, below=""):
    header = at(50, 760, "Acme Ltd supply agreement, confidential draft of March 2026")
    return header + at(300, 40, str(number)) + column(50, 700, *lines) + below


@pytest.mark.parametrize(
    "drawn",
    [
        column(50, 700, *LEFT) + column(230, 700, *RIGHT),
        column(230, 700, *RIGHT) + column(50, 700, *LEFT),
        column(230, 695, *RIGHT) + column(50, 700, *LEFT),
        rows([50, 230], 700, *zip(LEFT, RIGHT, strict=True)),
    ],
)
def test_columns_read_in_order_however_they_were_drawn(drawn):
    title = "The terms on which the supplier delivers its goods"
    assert read(drawn + at(100, 740, title)).text.splitlines() == [title, *LEFT, *RIGHT]


def test_lines_read_from_the_top_whichever_was_drawn_first():
    assert (
        read(at(50, 676, "Third.") + at(50, 700, "First.") + at(50, 688, "Second.")).text == "First.\nSecond.\nThird.\n"
    )


def test_rotated_page_reads_the_same():
    drawn = "0 1 -1 0 612 0 cm " + column(230, 500, *RIGHT) + column(50, 500, *LEFT)
    assert extract(annotated(drawn, entries="/Rotate 90")).text.splitlines() == LEFT + RIGHT


def test_covered_text_does_not_mix_with_what_is_drawn_over_it():
    assert read(column(50, 700, *RIGHT) + column(90, 700, *LEFT)).text.splitlines() == LEFT + RIGHT


@pytest.mark.parametrize("cited", [f"{START} {END}", "giving notice of at least", "ninety days"])
@pytest.mark.parametrize("note", ["", at(50, 80, "1 As amended last winter.", size=8)])
def test_sentence_that_crosses_a_page_is_quoted_whole(cited, note):
    content = read(page(7, OPENING, START, below=note), page(8, END), page(9, "Signed."))
    found = footnote(content, cited)
    assert (found.status, found.quote) == ("found", f"{START} {END}")
    assert (found.page, found.page_label) == ((2, "8") if cited == "ninety days" else (1, "7"))


def test_pages_note_stays_on_its_page_and_its_header_is_kept_once():
    content = read(page(1, OPENING, START, below=at(50, 80, "1 As amended last winter.", size=8)), page(2, END))
    assert footnote(content, "As amended last winter").page == 1
    assert content.text.count("Page header: Acme Ltd") == content.text.count("Acme") == 1
    assert footnote(content, "terms of supply").quote == OPENING


def test_footer_keeps_the_words_that_differ_between_pages():
    pages = [
        column(50, 700, f"On {name}.") + at(50, 40, name) + at(500, 40, str(n))
        for n, name in enumerate(["Tax", "Law"], 1)
    ]
    assert read(*pages).text == "On Tax.\nPage footer: Tax\nOn Law.\nPage footer: Law\n"


def test_word_broken_at_a_pages_end_is_joined():
    content = read(page(1, OPENING, "The committee found that the delay was rea-"), page(2, "sonable in the event."))
    assert (
        footnote(content, "was reasonable").quote == "The committee found that the delay was reasonable in the event."
    )


def test_table_at_a_pages_top_does_not_interrupt_a_sentence():
    table = rows([50, 200, 300], 700, ["Plan", "Users", "Price"], ["Basic", "5", "10"], ["Team", "50", "80"])
    content = read(page(1, OPENING, START), page(2, below=table + at(50, 600, END)))
    assert footnote(content, "ninety days").quote == f"{START} {END}"


def test_blocks_side_by_side_are_each_read_whole():
    text = read(column(50, 700, "Acme Ltd", "1 Mill Road") + column(300, 700, "Brandt AG", "Bonn")).text
    assert text.splitlines() == ["Acme Ltd", "1 Mill Road", "Brandt AG", "Bonn"]


OPEN, REST = "The supplier shall deliver the goods and shall not", "be liable for any delay."


def test_small_running_header_close_above_the_text_stays_out_of_the_sentence():
    header = at(50, 712, "Supply Agreement", size=8)
    content = read(header + column(50, 700, "It is agreed.", OPEN), header + column(50, 700, REST, "So it ends."))
    assert f"{OPEN}\n{REST}" in content.text


def test_footer_of_the_first_page_alone_stays_out_of_the_sentence():
    content = read(column(50, 92, "It is agreed.", OPEN) + at(50, 40, "Acme Ltd, London"), at(50, 700, REST))
    assert f"{OPEN}\n{REST}" in content.text
    assert "Page footer: Acme Ltd, London" in content.text


@pytest.mark.parametrize(
    ("head", "tail", "word"), [("customer", "facing", "customer-facing"), ("agree", "ment", "agreement")]
)
def test_hyphen_stays_after_a_known_word_unless_an_ending_follows(head, tail, word):
    assert word in read(column(50, 700, f"We agree with the customer on {head}-", f"{tail} work.")).text


def test_signature_blocks_side_by_side_keep_their_own_headings():
    left = at(50, 700, "For Acme Ltd") + column(50, 670, "Name: Ann Lee", "Title: Director")
    right = at(300, 700, "For Beta GmbH") + column(300, 670, "Name: Bo Chen", "Title: Counsel")
    expected = "For Acme Ltd\nName: Ann Lee\nTitle: Director\nFor Beta GmbH\nName: Bo Chen\nTitle: Counsel\n"
    assert read(left + right).text == expected
