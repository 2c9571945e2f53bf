import pytest

from bot.sources.extract.formats import extract
from tests.sources.extract.files import docx, ods, paragraph, pptx, row, run, tables, xlsx

CLEAN = "Name | Price | Note\nCafé crème | 1,50 | said “très bien”\nThé |  | 007\n"
SEMICOLONS = "Name;Price;Note\r\nCafé crème;1,50;said “très bien”\r\nThé;;007\r\n"
COMMAS = 'Name, Price, Note\nCafé crème, "1,50","said\n“très bien”"\n,,\nThé,,007,,'


def header_lines(content):
    return [header for header, _ in tables(content)]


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
    assert (content.text, content.form, content.tables) == (CLEAN, "lines", [(0, len(CLEAN))])


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("Sales, by region\n\nPrinted;today\nRegion;2023;2024\nNorth;1;2\nSouth;3;4", ["Region | 2023 | 2024"]),
        (",Total\nNorth,1\nSouth,2", [" | Total"]),
        ("Name\nNorth\nSouth", ["Name"]),
        ("2024-01-01,5\n2024-01-02,6", []),
        ("alice,admin,london\nbob,user,paris\ncarol,admin,london", []),
        ("north,5.5\nsouth,-7\neast,1", []),
        ("name,role\nalice,admin\nbob,admin", ["name | role"]),
    ],
)
def test_header_is_the_row_that_names_the_columns(text, header):
    assert header_lines(extract(text.encode(), media_type="text/csv")) == header


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Item,Cost\nA,1\n\nB,2\nC,3\n\nSouth\nD,n/a\nE,5\n\nSource: the ledger", [("Item | Cost", "E | 5")]),
        ("Item,Cost\n\nA,1\n\nB,2", [("Item | Cost", "B | 2")]),
        ("Name,Role\nA,admin\n\nB,user\nC,guest", [("Name | Role", "C | guest")]),
        ("Item,Cost\nA,1\n\nStaff\nTeam,Size\nOps,4", [("Item | Cost", "A | 1"), ("Team | Size", "Ops | 4")]),
        ("Item,Cost\nA,1\n\nTeam,Site,Lead\nx,y,z", [("Item | Cost", "A | 1"), ("Team | Site | Lead", "x | y | z")]),
        ("Item,Cost\nA,1\n\n1,2,3\n4,5,6", [("Item | Cost", "A | 1")]),
    ],
)
def test_table_ends_where_another_begins(text, found):
    assert tables(extract(text.encode(), name="a.csv")) == found


def test_rows_that_a_workbook_leaves_out_are_blank():
    sheet = row("Item", "Cost") + row("A", 1) + row("Team", "Size").replace("<row", '<row r="9"') + row("Ops", 4)
    assert header_lines(extract(xlsx({"A": sheet}))) == ["Item | Cost", "Team | Size"]


def as_word(rows, look=""):
    cells = [[f"<w:tc>{paragraph(run(text, look * (row is rows[0])))}</w:tc>" for text in row] for row in rows]
    return docx(f"<w:tbl>{''.join('<w:tr>' + ''.join(row) + '</w:tr>' for row in cells)}</w:tbl>{paragraph('After')}")


def as_slide(rows, options=""):
    cells = [[f"<a:tc><a:p><a:r><a:t>{text}</a:t></a:r></a:p></a:tc>" for text in row] for row in rows]
    return pptx(f"<a:tbl>{options}{''.join('<a:tr>' + ''.join(row) + '</a:tr>' for row in cells)}</a:tbl>")


def as_page(rows):
    return f"<html><table>{''.join('<tr><td>' + '<td>'.join(row) for row in rows)}</table>After".encode()


KEYS = [["Owner", "Finance"], ["Status", "Open"]]


@pytest.mark.parametrize("saved", [as_word, as_slide, as_page])
@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ([["Item", "Cost"], ["A", "1"], ["B", "2"]], [("Item | Cost", "B | 2")]),
        ([["Team", "Site", "Lead"], ["x", "y", "z"]], [("Team | Site | Lead", "x | y | z")]),
        ([["a", "admin", "london"], ["b", "admin", "paris"]], []),
        ([["Menu", "A long column of prose. " * 5, "Links"], ["x", "y", "z"]], []),
        (KEYS, []),
    ],
)
def test_documents_have_the_same_tables(saved, rows, found):
    assert [(first.strip("| "), last.strip("| ")) for first, last in tables(extract(saved(rows)))] == found


@pytest.mark.parametrize(
    ("data", "count"),
    [
        (as_word(KEYS, "<w:b/>"), 1),
        (as_slide(KEYS, '<a:tblPr firstRow="1"/>'), 1),
        (b"<html><table><tr><th>Owner<th>Status<tr><td>Finance<td>Open</table>", 1),
        (b"<html><table><tr><th>Owner<td>Finance<tr><th>Staff<td>4</table>", 0),
    ],
    ids=["bold", "first row", "heads", "keys"],
)
def test_file_may_say_which_row_is_the_header(data, count):
    assert len(extract(data).tables) == count


def test_markdown_table_needs_column_names_and_no_fence():
    text = "Intro\n| A | B |\n|:--|--:|\n| x | y |\nAfter\n\n| | |\n|-|-|\n|k|v|\n\n```\nC | D\n--|--\n1 | 2\n```"
    assert tables(extract(text.encode(), name="a.md")) == [("| A | B |", "| x | y |")]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('A\t"Best" one\nB\t"open\nC\t5"\nD\t"two\nlines"', 'A | "Best" one\nB | "open\nC | 5"\nD | two lines\n'),
        ('A,"open\nB,"x, ""y"""\nC,"Good, cheap" one', 'A | "open\nB | x, "y"\nC | "Good, cheap" one\n'),
    ],
)
def test_stray_quotation_mark_is_part_of_its_cell(text, shown):
    assert extract(text.encode(), name="a.csv").text == shown


def test_cell_shows_what_is_struck_raised_or_commented():
    strings = "<si><r><rPr><strike/></rPr><t>9</t></r><r><t>10</t></r>"
    strings += '<r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r></si>'
    cells = '<row><c r="A1" s="3"><v>900</v></c><c r="B1" t="s"><v>0</v></c><c r="C1"><v>5</v></c></row>'
    notes = '<comment ref="C1"><t>Notice</t></comment><comment ref="D9"><t>Still to come</t></comment>'
    thread = '<threadedComment ref="C1"><text>Without VAT</text></threadedComment>'
    assert extract(xlsx({"A": cells}, strings, comments=notes, threadedComment=thread)).text == (
        "[struck out: 900] | [struck out: 9] 10³ | 5 [comment: Without VAT]\n[comment on D9: Still to come]\n\n"
    )


def test_each_visible_sheet_has_its_name_and_header():
    costs = row("", "Costs") + row() + row("", "Item", "Count") + row("", "Bolts", 5.0)
    sheets = {"Costs": costs, "Scratch": row("x"), "Empty": "", "Rates": row("Kind", "Rate") + row("VAT", 0.1 + 0.2)}
    content = extract(xlsx(sheets, hidden=["Scratch"]))
    assert content.text == "Costs\nItem | Count\nBolts | 5\n\n\nKind | Rate\nVAT | 0.3\n\n"
    assert (content.unit, content.page_labels) == ("sheet", ["Costs", "Empty", "Rates"])
    assert (content.page_starts, header_lines(content)) == ([0, 30, 31], ["Item | Count", "Kind | Rate"])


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


def test_short_windows_text_is_not_taken_for_an_iso_code_page():
    assert extract("Add ½ cup of sugar.\r\n".encode("cp1252"), name="a.txt").text == "Add ½ cup of sugar.\n"
