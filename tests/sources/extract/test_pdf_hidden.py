"""Text that a PDF holds but its page does not show."""

import pytest

from bot.sources.extract.formats import extract
from tests.sources.extract.pdf_pages import annotated, at, read

SHOWN, SECRET = at(50, 700, "The fee is ten."), at(50, 650, "Secret words")
BOX = "40 640 100 25 re "
PICTURE = "q 100 0 0 25 40 640 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 20C0> EI Q "


@pytest.mark.parametrize(
    "hidden",
    [
        f"3 Tr {SECRET}",
        f"1 g {SECRET}",
        f"0 0 0.6 rg {BOX} f 1 g {BOX} f {SECRET}",
        f"1 1 0 rg {BOX} f {SECRET}",
        f"{SECRET} 1 g {BOX} f",
        f"0 0 20 20 re W n {SECRET}",
        at(700, 650, "Secret words"),
        at(50, -30, "Secret words"),
    ],
)
def test_text_that_does_not_show_is_left_out(hidden):
    assert read(SHOWN + hidden).text == "The fee is ten.\n"


@pytest.mark.parametrize(
    "page",
    [
        f"0 0 0.6 rg {BOX} f 1 g {SECRET}",
        f"{PICTURE} 1 g {SECRET}",
        f"{PICTURE} 3 Tr {SECRET}",
        f"{SECRET} {PICTURE}",
        f"1 g 1 Tr {SECRET}",
        f"{SECRET} {BOX} S",
        f"{SECRET} 1 g {BOX} f 0 g {SECRET}",
        f"40 640 55 25 re W n {SECRET}",
    ],
)
def test_text_that_shows_or_belongs_to_a_scan_stays(page):
    assert read(SHOWN + page).text == "The fee is ten.\nSecret words\n"


@pytest.mark.parametrize("page", [f"{SECRET} 48 645 34 16 re f", f"{PICTURE} 3 Tr {SECRET} 48 645 34 16 re f"])
def test_redacted_word_reads_as_black_blocks(page):
    assert read(SHOWN + page).text == "The fee is ten.\n██████ words\n"


def test_word_under_a_black_annotation_reads_as_black_blocks():
    square = "/Subtype /Square /Rect [46 643 84 663] /IC [0 0 0] /C [0 0 0]"
    assert extract(annotated(SHOWN + SECRET, square)).text == "The fee is ten.\n██████ words\n"


def test_text_that_is_whited_out_and_written_over_reads_as_the_new_text():
    page = at(50, 650, "Pay 100") + f"1 g {BOX} f 0 g " + at(52, 650, "Pay 975")
    assert read(page).text == "Pay 975\n"


def test_text_is_hidden_inside_a_form_xobject_and_on_a_turned_page():
    page = SHOWN + f"0 0 0.6 rg 40 590 100 25 re f 1 g {at(50, 600, 'On a band')} {SECRET}"
    assert extract(annotated(page, entries="/Rotate 90", in_form=True)).text == "The fee is ten.\nOn a band\n"


def test_text_outside_the_crop_box_is_left_out():
    assert extract(annotated(SHOWN + SECRET, entries="/CropBox [0 680 612 792]")).text == "The fee is ten.\n"
