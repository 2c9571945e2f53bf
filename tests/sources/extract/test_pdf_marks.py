"""Raised figures, strike-outs, form fields and comments."""

import pytest

from bot.sources.extract.formats import extract
from tests.sources.extract.pdf_pages import annotated, at, column, read, rule

CLAUSE = at(50, 700, "They shall not be liable.")
STRUCK = "They shall [struck out: not] be liable.\n"
TURNS = ["", "0 1 -1 0 792 0 cm ", "-1 0 0 -1 612 792 cm ", "0 -1 1 0 0 612 cm "]


@pytest.mark.parametrize(
    ("before", "script", "rise", "expected"),
    [
        ("It held 10", "6", 4, "It held 10⁶ units"),
        ("It held 10", "-3", 4, "It held 10⁻³ units"),
        ("It cost $4.2", "3", 3, "It cost $4.2³ units"),
        ("Binary 101", "2", -2, "Binary 101₂ units"),
        ("Of CO", "2", -2, "Of CO2 units"),
        ("On the 4", "th", 4, "On the 4th units"),
        ("It held 10", "6", 0, "It held 106 units"),
    ],
)
def test_raised_and_lowered_figures_read_as_in_word(before, script, rise, expected):
    x = 50 + 5 * len(before)
    page = at(50, 700, before) + at(x, 700 + rise, script, size=6) + at(x + 3 * len(script), 700, " units")
    assert read(page).text == f"{expected}\n"


def test_raised_figure_that_is_drawn_last_still_joins_its_number():
    page = column(50, 700, "It held 10", "in each litre.") + at(100, 704, "6", size=6)
    assert read(page).text == "It held 10⁶\nin each litre.\n"


def test_drop_capital_begins_its_word():
    page = at(50, 676, "T", size=36) + column(68, 700, "he board met", "in the spring", "of that year.")
    assert read(page).text == "The board met\nin the spring\nof that year.\n"


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize("mark", [rule(105, 403, 120, 403), "105 402.6 15 0.7 re f "])
def test_rule_through_a_word_strikes_it_out(mark, turn):
    assert read(turn + at(50, 400, "They shall not be liable.") + mark).text == STRUCK


def test_strike_in_a_form_xobject_counts():
    assert extract(annotated(CLAUSE + rule(105, 703, 120, 703), in_form=True)).text == STRUCK


@pytest.mark.parametrize(
    "mark",
    [
        rule(105, 698.5, 120, 698.5),
        rule(105, 709, 120, 709),
        rule(20, 703, 590, 703),
        "1 1 0 rg 105 697 15 12 re f 0 g ",
    ],
)
def test_underline_overline_long_rule_and_highlight_are_no_strikes(mark):
    assert read(mark + CLAUSE).text == "They shall not be liable.\n"


def test_hebrew_word_is_struck_out():
    assert read(at(50, 700, "אשיי אל קפסה") + rule(75, 703, 85, 703)).text == "הספק [struck out: לא] יישא\n"


def test_strikeout_annotation_strikes_out():
    mark = "/Subtype /StrikeOut /Rect [105 698 120 708] /QuadPoints [105 708 120 708 105 698 120 698]"
    assert extract(annotated(CLAUSE, mark)).text == STRUCK


def test_comment_follows_its_sentence_and_names_its_words():
    page = column(50, 700, "They shall not be liable for", "any delay.", "Payment is monthly.")
    quads = "/Rect [105 698 120 708] /QuadPoints [105 708 120 708 105 698 120 698]"
    text = extract(annotated(page, f"/Subtype /Highlight {quads} /T (Dana) /Contents (Is this agreed?)")).text
    assert text.split("\n")[1:4] == ["any delay.", "[comment by Dana on “not”: Is this agreed?]", "Payment is monthly."]


@pytest.mark.parametrize(
    ("field", "shown"),
    [
        ("/FT /Tx /V (Dana Cohen)", " Dana Cohen"),
        ("/FT /Tx", ""),
        ("/FT /Tx /V (Dana Cohen) /F 2", ""),
        ("/FT /Tx /V (secret) /Ff 8192", ""),
        ("/FT /Ch /Ff 131072 /Opt [[(d) (Dana)] [(e) (Eli)]] /V (e)", " Eli"),
        ("/FT /Btn /V /Yes /AS /Yes", " ☒"),
        ("/FT /Btn /V /Off /AS /Off", " ☐"),
        ("/FT /Btn /Ff 65536", ""),
    ],
)
def test_field_reads_as_it_is_shown_beside_its_label(field, shown):
    widget = f"/Subtype /Widget /T (name) /Rect [150 696 300 710] {field}"
    assert extract(annotated(column(50, 700, "Employee:", "Signed."), widget)).text == f"Employee:{shown}\nSigned.\n"


def test_values_take_the_place_of_their_blanks():
    fields = (
        f"/Subtype /Widget /FT /Tx /T ({v}) /V ({v}) /Rect [{x} 697 {x + 48} 710]"
        for x, v in [(80, "Dana"), (165, "May")]
    )
    assert (
        extract(annotated(at(50, 700, "Name: __________ Date: __________"), *fields)).text == "Name: Dana Date: May\n"
    )


def test_drawn_boxes_are_ticked_or_empty_but_a_charts_key_is_neither():
    shapes = "50 699 9 9 re S 50 679 9 9 re S 52 683 m 54 681 l 58 686 l S 1 0 0 rg 50 659 9 9 re f 0 g "
    page = shapes + at(64, 700, "Certified") + at(64, 680, "Insured") + at(64, 660, "Sales")
    assert read(page).text == "☐ Certified\n☒ Insured\nSales\n"


def test_values_below_their_labels_each_follow_their_own():
    fields = (
        f"/Subtype /Widget /FT /Tx /T ({v}) /V ({v}) /Rect [{x} 680 {x + 140} 697]"
        for x, v in [(50, "Dana"), (200, "Cohen")]
    )
    text = extract(annotated(at(50, 700, "First name") + at(200, 700, "Last name"), *fields)).text
    assert text == "First name: Dana Last name: Cohen\n"
