import pytest

from bot.sources.extract.formats import extract
from tests.sources.extract.files import ods, row, xlsx

CLEAN = "Name | Price | Note\nCafé crème | 1,50 | said “très bien”\nThé |  | 007\n"
SEMICOLONS = "Name;Price;Note\r\nCafé crème;1,50;said “très bien”\r\nThé;;007\r\n"
COMMAS = 'Name, Price, Note\nCafé crème, "1,50","said\n“très bien”"\n,,\nThé,,007,,'


def header_lines(content):
    return [content.text[start:].partition("\n")[0] for start in content.header_rows]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", COMMAS.encode()),
        ("a.csv", SEMICOLONS.encode("utf-8-sig")),
        ("a.csv", SEMICOLONS.encode("cp1252")),
        ("a.csv", SEMICOLONS.replace("\r\n", "\r").encode()),
        ("a.csv", ("sep=~\r\n" + SEMICOLONS.replace(";", "~")).encode()),
        ("a.txt", SEMICOLONS.replace(";", "\t").encode("utf-16")),
        ("a.xls", SEMICOLONS.replace(";", "\t").encode()),
    ],
)
def test_table_reads_the_same_however_it_was_saved(name, data):
    content = extract(data, name=name)
    assert (content.text, content.form, content.header_rows) == (CLEAN, "lines", [0])


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("Sales, by region\n\nPrinted;today\nRegion;2023;2024\nNorth;1;2\nSouth;3;4", ["Region | 2023 | 2024"]),
        (",Total\nNorth,1\nSouth,2", [" | Total"]),
        ("Name\nNorth\nSouth", ["Name"]),
        ("2024-01-01,5\n2024-01-02,6", []),
    ],
)
def test_header_is_the_row_that_names_the_columns(text, header):
    assert header_lines(extract(text.encode(), media_type="text/csv")) == header


def test_each_visible_sheet_has_its_name_and_header():
    costs = row("", "Costs") + row() + row("", "Item", "Count") + row("", "Bolts", 5.0)
    sheets = {"Costs": costs, "Scratch": row("x"), "Empty": "", "Rates": row("Kind", "Rate") + row("VAT", 0.1 + 0.2)}
    content = extract(xlsx(sheets, hidden=["Scratch"]))
    assert content.text == "Costs\nItem | Count\nBolts | 5\n\n\nKind | Rate\nVAT | 0.3\n\n"
    assert (content.unit, content.page_labels) == ("sheet", ["Costs", "Empty", "Rates"])
    assert (content.page_starts, header_lines(content)) == ([0, 30, 31], ["Item | Count", "Kind | Rate"])


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("0%", 0.15, "15%"),
        ("0.0%", -0.07, "-7.0%"),
        ('"$"#,##0.00_);[Red]("$"#,##0.00)', -1234.505, "-$1,234.51"),
        ("#,##0\\ [$€-407]", 1200, "1,200 €"),
        ('0.0# "days"', 2, "2.0 days"),
        ("00000", 501, "00501"),
        ("#,##0,", 1234567, "1234567"),
        ("0.00E+00", 12345.6, "12345.6"),
        ("d/m/yy", 45352, "2024-03-01"),
        ("[$-409]mmm\\ d", 45352.75, "2024-03-01 18:00"),
        ("h:mm AM/PM", 0, "00:00"),
        ("[h]:mm", 1.5, "36:00:00"),
        ("yyyy", 1e12, "1000000000000"),
    ],
)
def test_number_is_shown_as_its_cell_shows_it(code, value, shown):
    sheet = f'<row><c s="1"><v>{value}</v></c></row>'
    assert extract(xlsx({"A": sheet}, number_format=code)).text.strip() == shown


def test_dates_may_count_from_1904():
    workbook = xlsx({"A": '<row><c s="2"><v>1</v></c></row>'}, options='<workbookPr date1904="1"/>')
    assert extract(workbook).text.strip() == "1904-01-02"


def test_every_kind_of_cell_is_read_in_its_column():
    strings = "<si><r><t>東</t></r><r><t>京_x000D_</t></r><rPh><t>とうきょう</t></rPh></si>"
    cells = '<c r="A1" t="s"><v>0</v></c><c r="C1" t="b"><v>1</v></c><c t="e"><v>#N/A</v></c>'
    cells += "<c><f>1+1</f><v>2</v></c><c><f>SUM(A2:A9)</f><v/></c>"
    text = extract(xlsx({"A": f"<row>{cells}</row>"}, strings)).text
    assert text.strip() == "東京 |  | TRUE | #N/A | 2 | =SUM(A2:A9)"


def test_cell_in_the_far_corner_costs_one_line():
    sheet = row("near") + '<row r="1048576"><c r="XFD1048576"><v>7</v></c></row>'
    assert extract(xlsx({"A": sheet})).text == "near\n" + " | " * 16383 + "7\n\n"


def test_open_document_workbook_is_read():
    content = extract(ods(["Day", "Count", "Paid"], [("date", "2024-03-01"), ("float", "5.0"), ("boolean", "true")]))
    assert (content.text, content.page_labels) == ("Day | Count | Paid\n2024-03-01 | 5 | TRUE\n\n", ["Costs"])


def test_workbook_that_is_really_html_is_read_as_html():
    assert extract(b"<table><tr><td>A<td>1</table>", name="export.xls").text == "| A | 1 |\n\n"
