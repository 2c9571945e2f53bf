import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.sources.extract.sheets.cell_formats import BUILT_IN, formatter, text_formatter

THOUSANDS_OR_MILLIONS = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 0.00001, "0.00001"),
        ('General" kg"', -2.5, "-2.5 kg"),
        ("@", 12.5, "12.5"),
        ("0%", 0.15, "15%"),
        ("0.0%", -0.07, "-7.0%"),
        ("0\\%", 15, "15%"),
        ("0.00", -0.001, "0.00"),
        ("#.##", 0.5, ".5"),
        (".00", 12.345, "12.35"),
        (BUILT_IN[5], 1200, "$1,200"),
        (BUILT_IN[8], -1200, "($1,200.00)"),
        (BUILT_IN[44], 1200, "$1,200.00"),
        ('"$"#,##0.00_);[Red]("$"#,##0.00)', -1234.505, "($1,234.51)"),
        ("#,##0\\ [$€-407]", 1200, "1,200 €"),
        ("[$USD] #,##0", 1200, "USD 1,200"),
        ("0 days", 3, "3 days"),
        ('0.0# "days"', 2, "2.0 days"),
        ('0" a;b"', 3, "3 a;b"),
        ("+0%;-0%", -0.05, "-5%"),
        ("+0%;-0%;0%", 0, "0%"),
        ('0" CR";0" DR"', -50, "50 DR"),
        ('[<0]0" DR";0" CR"', -50, "50 DR"),
        ('0.00;-0.00;"-"??', 0, "-"),
        ('"Yes";"Yes";"No"', -1, "Yes"),
        (";;;", 3, ""),
        (THOUSANDS_OR_MILLIONS, 2_500_000, "2.5M"),
        (THOUSANDS_OR_MILLIONS, 2500, "2.5K"),
        (THOUSANDS_OR_MILLIONS, -25, "-25"),
        ("#,##0,", 4_250_000, "4,250"),
        ("00000", 501, "00501"),
        ("0,000", 5, "0,005"),
        ("[<=9999999]###-####;(###) ###-####", 5551234567, "(555) 123-4567"),
        ("0.00E+00", 12345.6, "1.23E+04"),
        ("0.0E+0", 0.00999, "1.0E-2"),
        ("##0.0E+0", 12345, "12.3E+3"),
        ("# ?/?", -1.5, "-1 1/2"),
        ("# ??/??", 2, "2"),
        ("?/8", 1.26, "10/8"),
        ("mmm-yy", 45352, "Mar-24"),
        ("[$-409]dddd, mmmm\\ d", 45352.75, "Friday, March 1"),
        ("h:mm AM/PM", 0, "12:00 AM"),
        ("mm:ss.0", 61.26 / 86400, "01:01.3"),
        ("[h]:mm", 1.5, "36:00"),
        ("[mm]:ss", -0.05, "-72:00"),
        ("yyyy", 1e12, "1000000000000"),
    ],
)
def test_number_is_shown_as_its_format_says(code, value, shown):
    assert formatter(code)(repr(value)) == shown


def test_number_that_is_negative_only_by_its_colour_gets_a_minus():
    assert formatter("$0.0;[Red]$0.0")("-2") == "-$2.0"


@pytest.mark.parametrize("code", ["d/m/yy", "mm/dd/yyyy", "dd.mm.yyyy", BUILT_IN[14]])
def test_date_in_figures_is_written_year_first(code):
    assert formatter(code)("45352") == "2024-03-01"


@pytest.mark.parametrize(("code", "shown"), [('"Mr "@', "Mr Lee"), (";;;", ""), ('0;0;0;"none"', "none")])
def test_text_is_shown_as_its_format_says(code, shown):
    assert text_formatter(code)("Lee") == shown


@given(st.text('0#?.,%;/ Ee+-"\\[]<=1$ymdhs@_*', max_size=14), st.floats())
def test_no_format_code_is_an_error(code, value):
    assert isinstance(formatter(code)(repr(value)), str)
