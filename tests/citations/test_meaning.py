"""A quote keeps whatever decides its meaning: the start of its sentence, its lead-in, its row and its headings."""

import pytest

from bot.citations.evidence import Citation, CitedText, Document
from bot.citations.number import add_footnotes
from bot.content import Content
from bot.report import Source
from bot.sources.extract.formats import extract
from tests.samples import SPEC, filler


def footnote_in(content, cited, claim=None, form="markdown"):
    content = Content(text=content, form=form) if isinstance(content, str) else content
    start = content.text.rindex(cited)
    citation = Citation(cited, document=0, chars=(start, start + len(cited)))
    document = Document(Source(url=SPEC, status="read", content=content))
    return add_footnotes([CitedText(claim or cited, [citation])], [document], {})[1][0]


@pytest.mark.parametrize(
    ("page", "quote"),
    [
        ("Covered:\n\nFire\n\nNot covered\n\nWar\n\nFloods", "Covered: Fire\nNot covered\nWar\nFloods"),
        ("Covered:\n\nFire\n\n**Not covered**\n\nWar\n\nFloods", "Not covered\nWar\nFloods"),
        ("Not covered:\n\n**War**\n\n**Floods**", "Not covered: War\nFloods"),
        ("Covered:\n\n" + "Fire and smoke\n\n" * 80 + "Not covered\n\nFloods", "Floods"),
        ("Covered:\n\n1. Fire\n\n**Not covered**\n\n2. War\n3. Floods", "Not covered … Floods"),
        ("Covered:\n\n1. Fire\n\nThe rest is not.\n\n2. War\n3. Floods", "Covered: … The rest is not. … Floods"),
        ("Covered:\n\n- Fire\n- Not covered:\n- War\n- Floods", "Covered: … Not covered: … Floods"),
        ("Not covered:\n\n- War\n\nThat includes riots.\n\n- Floods", "Not covered: … That includes riots. Floods"),
        ("These are not covered. See below.\n\n- War\n- Floods", "These are not covered. See below. … Floods"),
        ("These are not covered.\n\nSee below.\n\n- War\n- Floods", "These are not covered. See below. … Floods"),
        ("## Not covered\n\nSee below.\n\n- War\n- Floods", "Not covered\nSee below. … Floods"),
        ("Not covered:\n\nWar damage.\n\nFloods of any kind.", "Not covered: War damage. Floods of any kind."),
    ],
)
def test_only_another_item_is_left_out_between_a_lead_in_and_its_item(page, quote):
    assert footnote_in(page, "Floods").quote == quote


def test_sub_heading_that_looks_like_the_last_line_of_a_wrapped_item_is_shown():
    page = "Covered:\n• Theft of goods that are kept in the insured building\nNot covered\n• War\n• Floods"
    assert footnote_in(page, "Floods", form="wrapped").quote.endswith("Not covered … • Floods")


@pytest.mark.parametrize("form", ["markdown", "wrapped", "lines"])
@pytest.mark.parametrize(
    "labels", [("I. ", "II. "), ("（一）", "（二）"), ("1、", "2、"), *((f"{bullet} ",) * 2 for bullet in "·o—☐➢")]
)
def test_item_has_its_lead_in_whatever_its_label(labels, form):
    page = f"Not covered:\n{labels[0]}War damage.\n{labels[1]}Flood damage."
    quote = footnote_in(page, "Flood damage.", form=form).quote
    assert (quote[:12], quote[-13:]) == ("Not covered:", "Flood damage.")


FOOTER = "[*] Some words on this page were omitted. They were filed with the Commission separately."


@pytest.mark.parametrize("form", ["markdown", "wrapped"])
@pytest.mark.parametrize(
    "sentence",
    [
        "No claim under Cal. Civ. Code § 1542 is waived.",
        "No action under Fed. R. Civ. Proc. 23 may be brought.",
        "Nothing permits Yahoo! Inc. to sell your data.",
        "There is no proof that Assoc. Prof. Lee took money.",
        "Neither Acme Intl. Group nor its agents are liable.",
        "Nobody at Acme Constr. Co. Holdings is liable.",
        "Do not exceed max. 5 tablets a day.",
        "IN NO EVENT\nSHALL THE\nAUTHORS BE LIABLE FOR ANY CLAIM.",
        "Nobody from\nAcme is liable.",
        "In no event shall the Company or any of its officers or\n\nAffiliates be liable for damages.",
        "In no event shall the Company or any of its officers or\n\n12\n\nAffiliates be liable for damages.",
        f"In no event {FOOTER} 3 4 shall the Company be liable.",
    ],
)
def test_sentence_is_not_cut_at_an_abbreviation_a_line_break_or_a_footer(sentence, form):
    quote = footnote_in(f"Prices are fixed. {sentence} Notices are written.", sentence[-7:], form=form).quote
    assert " ".join(sentence.split()) in " ".join(quote.split())


def test_footer_before_a_capital_is_known_by_its_repetition():
    page = f"Prices are {FOOTER} 2 fixed. {filler(1, 9)} In no event is {FOOTER} 3 Acme liable."
    assert "In no event is" in footnote_in(page, "Acme liable").quote


def test_sentence_is_whole_among_others_whose_ends_are_doubtful():
    others = "The goods, the parts, the tools and the papers are sent to Acme. " * 12
    sentence = f"In no event is it so: {'the buyer pays, ' * 50}the seller is liable; {'and so on, ' * 20}to Acme."
    assert sentence in footnote_in(f"{others}{sentence} {others}", "seller is liable").quote


def table(*rows):
    first, *others = (f"| {row} |" for row in rows)
    return "\n".join([first, "|---" * first.count(" |") + "|", *others])


@pytest.mark.parametrize(
    ("rows", "cited", "claim"),
    [
        (["Plan | Feature | Included | Since", "Free | SSO | No | 2020"], None, "The Free plan lacks SSO"),
        (["Drug | Adult | Child | Warning", "Aspirin | 500 mg | 100 mg | Never under 16"], "100 mg", "100 mg"),
        (["Area | Plan | Price | Seats | Term | Tax", "EU | Pro | 20 | 9 | 2y | No"], None, "The price is 20"),
    ],
)
def test_short_row_is_whole_with_its_headings(rows, cited, claim):
    footnote = footnote_in(table(*rows), cited or rows[1], claim)
    assert [footnote.columns, footnote.quote] == rows


def test_cell_of_a_wide_row_has_enough_of_a_label_to_tell_the_row_from_others():
    rows = ["Area | Plan | Term | Price | Seats | Tax", "EU | Basic | 1y | 10 | 5 | No", "EU | Pro | 1y | 20 | 9 | No"]
    footnote = footnote_in(table(*rows), "20")
    assert (footnote.quote, footnote.columns) == ("EU | Pro … 20 …", "Price")


LEVELS = "Plan | 2023 Price | 2023 Seats | 2024 Price | 2024 Seats"
TWO_LEVELS = (
    b"<table><tr><th rowspan=2>Plan<th colspan=2>2023<th colspan=2>2024<tr><th>Price<th>Seats<th>Price<th>Seats"
    b"<tr><td>Pro<td>10<td>5<td>200<td>6</table>"
)


@pytest.mark.parametrize(
    ("page", "columns"),
    [
        (table(" | ", "Name | Acme", "Staff | 200"), None),
        (table(" |  | ", "Free | 10 | 1", "Pro | 200 | 5"), None),
        (table(" |  | ", "Plan | Price | Seats", "Pro | 200 | 5"), "Plan | Price | Seats"),
        (table("Acme | ", "Staff | 200"), None),
        (table("Acme | ", " | ") + "\n" + table("Industry | Tools", "Staff | 200"), None),
        (table("Plan | Area | Price | Seats", "Pro | EU | US | 200 | 5"), None),
        (table("Area | Plan | Price", "EU | Free | 0", "Pro | 200"), None),
        (table("Plan | 2023 | | 2024 | ", " | Price | Seats | Price | Seats", "Pro | 10 | 5 | 200 | 6"), LEVELS),
        (TWO_LEVELS, LEVELS),
    ],
)
def test_row_has_the_right_headings_or_none(page, columns):
    content = extract(page, name="plans.html") if isinstance(page, bytes) else page
    assert footnote_in(content, "200").columns == columns


def test_link_opens_the_cited_words_and_not_what_the_quote_grew_into():
    footnote = footnote_in("Each of the things that follow is left out of the cover:\n\nWar\n\nRiver floods", "floods")
    assert footnote.link == f"{SPEC}#:~:text=River%20floods"
    footnote = footnote_in(
        table("A | B", f"{'Home, ' * 90} | It is dry. It rains. {filler(1, 9)}".replace("\n", " ")), "It rains."
    )
    assert footnote.link == f"{SPEC}#:~:text=It%20rains."


def test_sentence_across_two_pages_has_the_page_of_the_cited_words():
    text = "Prices are fixed. In no event is\n1\nthe seller liable."
    footnote = footnote_in(Content(text=text, form="wrapped", page_starts=[0, text.index("the")]), "seller liable")
    assert (footnote.quote[:11], footnote.page) == ("In no event", 2)


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("It is wrapped\n    here and floods", "It%20is%20wrapped,here%20and%20floods"),
        ("[It floods.", "It%20floods."),
    ],
)
def test_link_has_no_line_break_or_bracket_that_the_page_may_lack(page, words):
    assert footnote_in(page, "floods").link == f"{SPEC}#:~:text={words}"


def test_row_of_a_table_is_no_lead_in():
    assert footnote_in(table("A | B", "One | Two") + "\n\n- Floods", "Floods").quote == "Floods"
