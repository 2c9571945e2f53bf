"""What reads alike in every format: white text, conditional formats, list labels, merged cells and unread objects."""

import struct
from base64 import b64encode

import pytest

from bot.errors import SourceError
from bot.sources.extract.formats import extract
from bot.sources.extract.sheets import conditional
from tests.sources.extract.attachments import atom, doc, open_document, ppt, ppt_shape, record, sprm
from tests.sources.extract.files import docx, paragraph, pptx, relations, row, run, shape
from tests.sources.extract.workbooks import ods, xls, xls_label, xls_record, xlsb, xlsb_record, xlsx

WHITE = run("Pay", '<w:color w:val="FFFFFF"/>')
NAVY = '<w:shd w:val="clear" w:fill="000080"/>'
COLOURS = r"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
WHITE_FONT = '<fonts><font><color theme="0"/></font></fonts>'
STRIKE = "<dxfs><dxf><font><strike/></font></dxf><dxf><numFmt/></dxf><dxf/></dxfs>"
NOTICE = "[embedded object, not read]"


def read(data):
    return [line for line in extract(data).text.splitlines() if line]


def html(body):
    return f"<!doctype html><body>{body}".encode()


def word_table(*rows, properties="", cell=""):
    cells = "".join(f"<w:tr><w:tc><w:tcPr>{cell}</w:tcPr>{paragraph(text)}</w:tc></w:tr>" for text in rows)
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr>{cells}</w:tbl>"


def white_odt(background):
    style = '<style:style style:name="w" style:family="paragraph"><style:text-properties fo:color="#ffffff"/>'
    style += f'<style:paragraph-properties fo:background-color="{background}"/></style:style>'
    return open_document('<text:p text:style-name="w">Pay</text:p>', style)


def white_ods(background):
    style = '<style:style style:name="w"><style:text-properties fo:color="#ffffff"/>'
    style += f'<style:table-cell-properties fo:background-color="{background}"/></style:style>'
    cell = '<table:table-cell table:style-name="w"><text:p>Pay</text:p></table:table-cell>'
    return ods(f'<table:table table:name="A"><table:table-row>{cell}</table:table-row></table:table>', style)


def rule(cells, formula, style=0):
    test = f'<cfRule type="expression" dxfId="{style}"><formula>{formula}</formula></cfRule>'
    return f'<conditionalFormatting sqref="{cells}">{test}</conditionalFormatting>'


@pytest.mark.parametrize(
    "data",
    [
        docx(paragraph(WHITE)),
        docx(word_table(WHITE)),
        doc(("Pay\r", sprm(0x6870, 0xFFFFFF, 4))),
        (COLOURS + r"\cf1 Pay}").encode(),
        white_odt("transparent"),
        white_ods("transparent"),
        xlsx(row("Pay"), f"{WHITE_FONT}<cellXfs><xf/></cellXfs>"),
        html("<p style='color:#FFF'>Pay"),
        html("<style>p{color:white} body{background:#fff}</style><p>Pay"),
        html("<font color=white>Pay</font>"),
    ],
    ids=lambda _: "",
)
def test_white_text_on_white_is_labelled(data):
    assert read(data) == ["[hidden: Pay]"]


@pytest.mark.parametrize(
    "data",
    [
        docx(paragraph(WHITE, NAVY)),
        docx(word_table(WHITE, cell=NAVY)),
        docx(
            word_table(WHITE, properties='<w:tblStyle w:val="T"/>'),
            styles=f'<w:style w:type="table" w:styleId="T"><w:tcPr>{NAVY}</w:tcPr></w:style>',
        ),
        docx(paragraph(WHITE + '<w:r><w:anchor behindDoc="1"/></w:r>')),
        doc(("Pay\r", sprm(0x6870, 0xFFFFFF, 4) + sprm(0x2A0C, 2))),
        (COLOURS + r"\cbpat2\cf1 Pay}").encode(),
        white_odt("#000080"),
        white_ods("#000080"),
        xlsx(row("Pay"), f'{WHITE_FONT}<cellXfs><xf fillId="2"/></cellXfs>'),
        xlsx(row("Pay"), f"{WHITE_FONT}<cellXfs><xf/></cellXfs>", table='<table ref="A1:B9"/>'),
        xlsx(row("Pay") + rule("A1", "B1", 2), f"{WHITE_FONT}<cellXfs><xf/></cellXfs>{STRIKE}"),
        html("<style>div{background:navy}</style><div><p style='color:#FFF'>Pay"),
        html("<table bgcolor=navy><td><font color=white>Pay</font></table>"),
        html("<link rel=stylesheet href=a.css><p style='color:#FFF'>Pay"),
        html("<p style='color:#FFF'><b style='color:red'>Pay"),
    ],
    ids=lambda _: "",
)
def test_white_text_that_may_have_a_colour_behind_it_is_not_labelled(data):
    assert read(data) == ["Pay"]


@pytest.mark.parametrize(
    ("rules", "lines"),
    [
        (rule("A1:A2", '$B1="DONE"'), ["[struck out: 5] | done", "7 | open"]),
        (rule("A:A", '$B$2="done"'), ["5 | done", "7 | open"]),
        (rule("A1:A2", "$C1=TRUE"), ["5 | done", "7 | open"]),
        (rule("A2", "A2&gt;TODAY()"), ["5 | done", "[perhaps struck out: 7] | open"]),
        (rule("A1:B1", "A1&gt;1", 1), ["[perhaps shown otherwise: 5] | done", "7 | open"]),
        (rule("A1:B2", "A1&gt;1", 2), ["5 | done", "7 | open"]),
    ],
)
def test_conditional_format_labels_the_cells_that_it_may_change(rules, lines):
    assert read(xlsx(row(5, "done") + row(7, "open") + rules, STRIKE)) == lines


def test_rules_that_cover_too_many_cells_count_for_the_whole_sheet(monkeypatch):
    monkeypatch.setattr(conditional, "_MOST_STEPS", 0)
    assert read(xlsx(row(5) + row(7) + rule("A1", "B1"), STRIKE)) == [
        "[perhaps struck out: 5]",
        "[perhaps struck out: 7]",
    ]


def test_conditional_strike_out_is_labelled_in_the_other_workbooks():
    ranges, strike = xls_record(0x1B0, "12xH4H", 1, 0, 0, 0, 0), xls_record(0x1B1, "6xI70xB49x", 1 << 26, 0x80)
    assert read(xls(xls_label(0, 0, "Pay"), ranges, strike)) == ["[perhaps struck out: Pay]"]
    cells = xlsb_record(0, "I4xH2x", 0, 300) + xlsb_record(6, "8x", text="Pay")
    book = xlsb(
        cells, xlsb_record(461, "8xI16x", 1), xlsb_record(463, "12x"), conditional=xlsb_record(507, "6xHHB", 0x1D, 5, 1)
    )
    assert read(book) == ["[perhaps struck out: Pay]"]
    style = '<style:style style:name="s" style:display-name="Old">'
    style += '<style:text-properties style:text-line-through-style="solid"/></style:style>'
    table = (
        '<table:table table:name="A b"><table:table-row><table:table-cell><text:p>Pay</text:p></table:table-cell>'
        """</table:table-row><calcext:conditional-format calcext:target-range-address="'A b'.A1:'A b'.A9">"""
        """<calcext:condition calcext:apply-style-name="Old" calcext:value='formula-is([.$A1]="pay")' """
        'calcext:base-cell-address="B.A1"/></calcext:conditional-format></table:table>'
    )
    assert read(ods(table, style)) == ["[struck out: Pay]"]


def test_table_style_strikes_out_and_hides():
    last = '<w:tblStylePr w:type="lastRow"><w:rPr><w:vanish/></w:rPr></w:tblStylePr>'
    styles = f'<w:style w:type="table" w:styleId="T"><w:rPr><w:strike/></w:rPr>{last}</w:style>'
    for look, lines in (("0040", ["[struck out: A]"]), ("0020", ["[struck out: A]", "[struck out: B]"])):
        table = word_table("A", "B", properties=f'<w:tblStyle w:val="T"/><w:tblLook w:val="{look}"/>')
        assert read(docx(table, styles=styles)) == lines


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("<ol type=a start=2><li>X<li type=I>Y</ol>", ["b. X", "III. Y"]),
        ("<style>ol{list-style:lower-roman inside}</style><ol type=A><li>X<li>Y</ol>", ["i. X", "ii. Y"]),
        ("<ol reversed><li>X<li>Y</ol><ol start=0><li>Z</ol>", ["2. X", "1. Y", "0. Z"]),
        ("""<ul style='list-style-type:"☐ "'><li>X</ul>""", ["- ☐ X"]),
        ("5 <font face=Symbol><i>m</i></font>g <span style='font-family:Wingdings'>þ</span>", ["5 µg ☑"]),
        ("<span style='font-family:Symbol'>·<span style='font:7pt Times'>&nbsp;</span></span>5", ["•\xa05"]),
        ("<div style='font-family:Symbol'><p style='font-family:Arial'>Plain words</div>", ["Plain words"]),
        (
            "<p onclick=a()>Why?<div hidden>Refunds take thirty days.</div>",
            ["Why?", "[hidden: Refunds take thirty days.]"],
        ),
        ("<p>Why?<div hidden>Refunds take thirty days.</div>", ["Why?"]),
        ("<p onclick=a()>Menu<div hidden><a>Products and all services</a></div>", ["Menu"]),
        (
            "<table><tr><th>Plan<th>Terms<tr><td>Basic<td><p>A<p>B<p>C<tr><td>Pro<td><table><td>D<td>E</table></table>",
            ["| Plan | Terms |", "| Basic | A B C |", "| Pro | D E |"],
        ),
    ],
)
def test_web_page_reads_as_it_is_shown(body, lines):
    assert read(html(body)) == lines


def test_box_that_is_a_bullet_is_kept():
    level = '<text:list-level-style-bullet text:level="1" text:bullet-char="o">'
    level += '<style:text-properties fo:font-family="Wingdings"/></text:list-level-style-bullet>'
    items = '<text:list text:style-name="L"><text:list-item><text:p>Audited</text:p></text:list-item></text:list>'
    assert read(open_document(items, f'<text:list-style style:name="L">{level}</text:list-style>')) == ["☐ Audited"]
    assert read(ppt(ppt_shape("Audited", styles=struct.pack("<IHIHH", 8, 0, 0x81, 1, ord("☐"))))) == ["☐ Audited"]


@pytest.mark.parametrize(
    "data",
    [
        docx(paragraph("Fees") + paragraph("<w:r><w:object><w:OLEObject/></w:object></w:r>")),
        pptx(shape("Fees") + "<p:graphicFrame><p:oleObj/></p:graphicFrame>"),
        doc("Fees\r\x13 EMBED Excel.Sheet.8 \x14\x01\x15\r"),
        rb"{\rtf1 Fees\par{\object\objemb{\*\objdata 00}}}",
        ppt(ppt_shape("Fees") + record(0xF004, record(0xF011, atom(0x0BC1, "<I", 1)))),
        open_document("<text:p>Fees</text:p><text:p><draw:frame><draw:object/></draw:frame></text:p>"),
    ],
    ids=lambda _: "",
)
def test_embedded_object_is_said_to_be_unread(data):
    assert read(data) == ["Fees", NOTICE]


def test_file_with_only_an_embedded_object_is_refused():
    with pytest.raises(SourceError) as refusal:
        extract(doc("\x13 EMBED Excel.Sheet.8 \x14\x01\x15\r"))
    assert refusal.value.problem == "empty_file"


def test_ppt_leaves_out_fields_and_shapes_beside_the_slide():
    size = atom(0x03E9, "<2I", 5760, 4320)
    beside = ppt_shape("Draft", atom(0xF010, "<4h", 0, 6000, 7000, 100))
    number = record(0xF004, record(0xF00D, atom(0x0F9F, "<I", 4), atom(0x0FA8, "1s", b"*"), atom(0x0FD8, "<I", 0)))
    assert read(ppt(ppt_shape("Fees") + beside + number, document=size)) == ["Fees"]


@pytest.mark.parametrize(
    ("name", "data", "line"),
    [
        ("a.rtf", rb"{\rtf1\ansi\ansicpg1252 {\strike 9} \'a37 10{\super 6}}", "[struck out: 9] £7 10⁶"),
        (
            "a.mht",
            b"MIME-Version: 1.0\r\nContent-Type: text/html; charset=windows-1255\r\n"
            b"Content-Transfer-Encoding: base64\r\n\r\n" + b64encode("<p>₪5".encode("cp1255")),
            "₪5",
        ),
        ("a.mht", b"MIME-Version: 1.0\r\nContent-Type: text/html\r\n\r\n<meta charset=iso-8859-15><p>\xa45", "€5"),
    ],
)
def test_imported_part_is_read_in_its_own_encoding(name, data, line):
    parts = {"word/_rels/document.xml.rels": relations(("aFChunk", name)), f"word/{name}": data}
    assert read(docx('<w:altChunk r:id="r0"/>', others=parts)) == [line]


def test_large_initial_stays_in_its_word():
    assert read(docx(paragraph("N", '<w:framePr w:dropCap="drop"/>') + paragraph("ever pay."))) == ["Never pay."]


def test_rtf_header_does_not_take_the_strike_out_before_it():
    assert read(rb"{\rtf1\strike{\header Draft}Old}") == ["[struck out: Old]", "Page header: Draft"]


def test_open_document_formula_is_read_and_not_taken_for_an_unread_object():
    frame = '<draw:frame><draw:object xmlns:x="http://www.w3.org/1999/xlink" x:href="./Object 1"/></draw:frame>'
    formula = '<math xmlns="http://www.w3.org/1998/Math/MathML"><mi>y</mi></math>'
    assert read(open_document(f"<text:p>Let {frame}</text:p>", **{"Object 1/content.xml": formula})) == ["Let y"]
