import socket
import struct

import pytest

from bot.errors import SourceError
from bot.sources.extract.formats import extract
from tests.sources.extract.attachments import atom, doc, odp_slide, open_document, ppt, ppt_shape, record, sprm
from tests.sources.extract.files import PICTURE, drawn_pdf, image, tables, zipped

RAISED, STRUCK, HIDDEN, DELETED = sprm(0x2A48, 1), sprm(0x0837, 1), sprm(0x083C, 0x81), sprm(0x0800, 1)
IN_TABLE, ROW_END = sprm(0x2416, 1), sprm(0x2416, 1) + sprm(0x2417, 1)
FONTS = r"{\fonttbl{\f0\fcharset0 Segoe UI Symbol;}{\f1\fcharset2 Symbol;}{\f2\fcharset177 David;}}"
STYLES = "".join(
    f'<style:style style:name="{name}" style:family="{family}" {parent}><style:text-properties {look}/></style:style>'
    for name, family, parent, look in [
        ("up", "text", "", 'style:text-position="super 58%"'),
        ("heir", "text", 'style:parent-style-name="up"', ""),
        ("struck", "text", "", 'style:text-line-through-style="solid"'),
        ("symbol", "text", "", 'fo:font-family="Symbol"'),
        ("hidden", "paragraph", "", 'text:display="none"'),
    ]
) + (
    '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" '
    'style:num-suffix="."/><text:list-level-style-number text:level="2" style:num-format="1" text:display-levels="2"/>'
    '</text:list-style><style:style style:name="off" style:family="drawing-page">'
    '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
)


def lines_of(data):
    return extract(data).text.splitlines()


def rtf(body):
    return rf"{{\rtf1\ansi{FONTS}{body}}}".encode()


def p(text):
    return f"<text:p>{text}</text:p>"


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def listed(*items, attributes=""):
    inner = "".join(f"<text:list-item>{item}</text:list-item>" for item in items)
    return f'<text:list text:style-name="L" {attributes}>{inner}</text:list>'


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (["10", ("6", RAISED), " bacteria"], "10⁶ bacteria"),
        (["😀 within ", ("30", STRUCK), "45 days"], "😀 within [struck out: 30] 45 days"),
        (["shall ", ("not", sprm(0x2A53, 1)), " pay"], "shall [struck out: not] pay"),
        (["shall ", ("not ", DELETED), ("secretly ", HIDDEN), "pay"], "shall pay"),
        (["5 ", ("(", sprm(0x6A09, 0xF06D << 16 | 1, 4)), "g"], "5 µg"),
        (["See \x13 REF a \x13 PAGE \x149\x15\x14clause 4\x15."], "See clause 4."),
    ],
)
def test_doc_reads_as_its_page_shows(runs, text):
    fonts = b"".join(struct.pack("<B39x14s", 53, name.encode("utf-16-le")) for name in ("Arial", "Symbol"))
    assert lines_of(doc(*runs, "\r", structures={0x112: bytes(4) + fonts})) == [text]


@pytest.mark.parametrize(("state", "default", "box"), [(25, 0, "☐"), (25, 1, "☒"), (1, 0, "☒"), (0, 1, "☐")])
def test_doc_shows_its_checkboxes(state, default, box):
    field = struct.pack("<4xH62x4xH4x4xH", 68, state << 2 | 1, default)
    runs = "\x13 FORMCHECKBOX ", ("\x01", sprm(0x6A03, 0, 4)), "\x15 We hold a certificate.\r"
    assert lines_of(doc(*runs, data=field)) == [f"{box} We hold a certificate."]


def test_doc_numbers_its_clauses_in_tables_and_after_a_restart():
    level = struct.pack("<I24xH6s", 1, 3, "(\0)".encode("utf-16-le"))
    lists = struct.pack("<HI22xBx", 1, 7, 1), level
    instances = struct.pack("<II12xI8xB3x4x4xII", 2, 7, 7, 1, 9, 0x10)
    first, second = sprm(0x460B, 1, 2), sprm(0x460B, 2, 2)
    runs = [("One\r", b"", first), ("Gone\r", DELETED, first), ("Two\a", b"", first + IN_TABLE), ("\a", b"", IN_TABLE)]
    runs += [("x\a", b"", IN_TABLE), ("\a", b"", ROW_END), ("Nine\r", b"", second), ("Ten\r", b"", second)]
    data = doc(*runs, structures={0x2E2: lists, 0x2EA: instances})
    assert lines_of(data) == ["(1) One", "(2) Two |  | x", "(9) Nine", "(10) Ten"]


def test_doc_has_its_notes_comments_and_text_boxes():
    structures = {
        0xAA: struct.pack("<2IH", 3, 99, 1),
        0xB2: struct.pack("<2I", 0, 8),
        0xBA: struct.pack("<2I30x", 4, 99),
        0xC2: struct.pack("<2I", 0, 6),
        0x1BA: b"\x04\0" + "Dana".encode("utf-16-le"),
    }
    data = doc("Net\x02\x05\r\x02No VAT\r\x05Why?\rBoxed\r", stories=(8, 0, 0, 6, 0, 6), structures=structures)
    assert lines_of(data) == ["Net[1]", "[comment by Dana: Why?]", "Boxed", "[1] No VAT"]


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (r"10{\super 6} and 10\super -3\nosupersub  g, 101{\sub 2}", ["10⁶ and 10⁻³ g, 101₂"]),
        (r"10{\up8 6} {\up2 2024}", ["10⁶ 2024"]),
        (r"shall {\strike not} {\deleted never }\v secretly \v0 pay", ["shall [struck out: not] pay"]),
        (r"\v One\par Two\par\plain Three", ["Three"]),
        (r"{\f0 m} 5 {\f1 m}g {\f1\'b3} {\f2\'f9\'ec\'e5\'ed} \u321?", ["m 5 µg ≥ שלום Ł"]),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1}}g', ["5 µg"]),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres0}}}{\fldrslt}} Yes", ["☐ Yes"]),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}{\fldrslt}} Yes", ["☒ Yes"]),
        (r"In {\field{\*\fldinst FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl EU}{\*\ffl US}}}}{\fldrslt}}", ["In US"]),
        (r"{\listtext 4.2\tab}\ls1 Fees\par", ["4.2 Fees"]),
        (
            r"{\header Draft\par}{\footer 1\par}Net{\super\chftn{\footnote 10 m}}",
            ["Net[1]", "[1] 10 m", "Page header: Draft"],
        ),
        (r"Net{\*\atnauthor Dana}{\*\annotation Why?} price", ["Net price", "[comment by Dana: Why?]"]),
        (r"Net {\shp{\*\shpinst{\shptxt Boxed\par}}}price", ["Net price", "Boxed"]),
        (r"\trowd\cellx10\cellx200\cellx400\intbl a\cell{\v b}\cell c\cell\row", ["a |  | c"]),
        (r"A{\*\blob\bin3 }\v}B", ["AB"]),
    ],
)
def test_rtf_reads_as_its_page_shows(body, lines):
    assert lines_of(rtf(body)) == lines


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (p(f"10{span('up', 6)} 10{span('heir', 7)} 5 {span('symbol', 'm')}g"), ["10⁶ 10⁷ 5 µg"]),
        (p(span("struck", "not<text:s/>ever") + " now"), ["[struck out: not ever] now"]),
        (
            f'<text:p text:style-name="hidden">x</text:p>'
            f'<text:section text:display="none">{p("x")}</text:section>{p("A")}',
            ["A"],
        ),
        (f"<text:tracked-changes><text:deletion>{p('x')}</text:deletion></text:tracked-changes>{p('A')}", ["A"]),
        (
            p(f"Net<office:annotation><office:creator>Dana</office:creator>{p('Why?')}</office:annotation> price"),
            ["Net price", "[comment by Dana: Why?]"],
        ),
        (p(f"Net<text:note><text:note-body>{p('No VAT')}</text:note-body></text:note>"), ["Net[1]", "[1] No VAT"]),
        (f"<draw:rect>{p('Boxed')}</draw:rect>", ["Boxed"]),
        (
            '<office:forms><form:form><form:checkbox form:id="c" form:label="Certified"/></form:form></office:forms>'
            + p('<draw:control draw:control="c"/>'),
            ["☐ Certified"],
        ),
        (
            listed(p("A") + listed(p("B")), attributes='xml:id="a"')
            + p("Between")
            + listed(listed(p("C")), p("D"), attributes='text:continue-list="a"')
            + listed(p("E")),
            ["1. A", "1.1 B", "Between", "1.2 C", "2. D", "1. E"],
        ),
        (
            f'<table:table><table:table-row><table:table-cell table:number-rows-spanned="2">{p("EU")}'
            "</table:table-cell>"
            f"<table:table-cell>{p(1)}</table:table-cell></table:table-row><table:table-row><table:covered-table-cell/>"
            f"<table:table-cell>{p(2)}</table:table-cell></table:table-row></table:table>",
            ["EU | 1", "EU | 2"],
        ),
    ],
)
def test_odt_reads_as_its_page_shows(body, lines):
    assert lines_of(open_document(body, STYLES)) == lines


def test_odt_has_its_outline_links_and_header():
    body = '<text:h text:outline-level="2">Fees</text:h>' + p(
        '<text:a xmlns:l="http://www.w3.org/1999/xlink" l:href="https://example.com/a">See</text:a>'
    )
    content = extract(
        open_document(body, masters=f"<style:master-page><style:header>{p('Draft')}</style:header></style:master-page>")
    )
    assert (content.text, content.links) == ("Fees\nSee\nPage header: Draft\n", ["https://example.com/a"])
    assert [(heading.level, heading.title) for heading in content.outline] == [(2, "Fees")]


def slides_of(content):
    assert content.unit == "slide"
    return [
        content.text[start:end].strip()
        for start, end in zip(content.page_starts, [*content.page_starts[1:], None], strict=True)
    ]


def test_odp_is_read_slide_by_slide_without_its_hidden_slides():
    picture = '<draw:image xmlns:l="http://www.w3.org/1999/xlink" l:href="a.png"/>'
    body = odp_slide(listed(p("Plan"), p(""), p(f"10{span('up', 6)}"))) + odp_slide(p("$900,000"), "off")
    body += f"<draw:page><draw:frame>{picture}</draw:frame></draw:page>"
    content = extract(open_document(body, STYLES, "presentation", **{"a.png": image((9, 9))}))
    assert slides_of(content) == ["1. Plan\n2. 10⁶", "[hidden slide, left out]", ""]
    assert [picture.page for picture in content.pictures] == [3]


def test_ppt_is_read_slide_by_slide_without_its_hidden_slides():
    power = struct.pack("<IHI", 4, 0, 0) + struct.pack("<II", 2, 0) + struct.pack("<IIh", 2, 1 << 19, 30)
    rule = record(0xF011, atom(0x0FAC, "<I3H8x", 3 << 24, 1, 8, 2))
    numbered = ppt_shape("Plan\rTrain", rule, kind=1)
    hidden = atom(0x03F9, "<10xH", 4) + ppt_shape("$900,000")
    content = extract(ppt(ppt_shape("106", styles=power) + ppt_shape("Title", kind=0), hidden, numbered))
    assert slides_of(content) == ["Title\n10⁶", "[hidden slide, left out]", "(b) Plan\n(c) Train"]
    assert [heading.title for heading in content.outline] == ["Title"]


def test_ppt_table_keeps_its_empty_and_merged_cells():
    cells = [("Region", 0, 0, 1), ("Q1", 1, 0, 1), ("Q2", 2, 0, 1), ("EU", 0, 1, 3), ("5", 2, 1, 2), ("7", 1, 2, 3)]
    shapes = (ppt_shape(text, atom(0xF00F, "<4i", x * 99, y * 99, x * 99 + 99, end * 99)) for text, x, y, end in cells)
    content = extract(ppt(record(0xF003, record(0xF004, atom(0xF122, "<HI", 0x39F, 1, instance=1)), *shapes)))
    assert content.text == "Region | Q1 | Q2\nEU |  | 5\nEU | 7\n\n"
    assert tables(content) == [("Region | Q1 | Q2", "EU | 7")]


def test_nothing_is_sent_to_hosted_ocr_whatever_the_environment_says(monkeypatch):
    scan = drawn_pdf(PICTURE)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        for name, value in {"FIRECRAWL_API_URL": url, "FIRECRAWL_API_KEY": "key", "ANYDOC_OCR": "hosted"}.items():
            monkeypatch.setenv(name, value)
        linked = f'<draw:frame><draw:image xmlns:l="http://www.w3.org/1999/xlink" l:href="{url}/a.png"/></draw:frame>'
        assert extract(scan, name="scan.doc").pictures
        assert extract(zipped({"scan.pdf": scan})).pictures
        assert extract(rtf(rf"{{\pict\pngblip {image((9, 9)).hex()}}}")).pictures
        with pytest.raises(SourceError, match="empty_file"):
            extract(open_document(p(linked)))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
