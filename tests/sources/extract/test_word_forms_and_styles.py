import struct

import pytest

from bot.sources.extract.formats import extract
from tests.sources.extract.files import NAMESPACES, docx, paragraph, relations, run, tables


def read(body, **parts):
    return extract(docx(body, **parts)).text


def related(body, kind, name, data, **others):
    """A document whose relation r0 leads to `data`."""
    parts = {"word/_rels/document.xml.rels": relations((kind, name)), f"word/{name}": data}
    return extract(docx(body, others=parts | others))


def field(instruction, settings="", result=""):
    def mark(kind, content=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{content}</w:fldChar></w:r>'

    begin = mark("begin", settings and f"<w:ffData>{settings}</w:ffData>")
    saved = result and mark("separate") + run(result)
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{saved}{mark('end')}"


def control(properties, content):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def style(name, properties, based_on=""):
    return f'<w:style w:styleId="{name}"><w:basedOn w:val="{based_on}"/><w:rPr>{properties}</w:rPr></w:style>'


def row(*cells, properties=""):
    content = (cell if cell.startswith("<") else f"<w:tc>{paragraph(cell)}</w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(content)}</w:tr>"


def merged(text="", columns=1):
    merge = '<w:vMerge w:val="restart"/>' if text else "<w:vMerge/>"
    return f'<w:tc><w:tcPr><w:gridSpan w:val="{columns}"/>{merge}</w:tcPr>{paragraph(text)}</w:tc>'


COUNTRIES = '<w:listEntry w:val="Peru"/><w:listEntry w:val="Chad"/>'


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/></w:checkBox>'), "☐"),
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☒"),
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "☐"),
        (field("FORMDROPDOWN", f'<w:ddList><w:result w:val="1"/>{COUNTRIES}</w:ddList>'), "Chad"),
        (field("FORMDROPDOWN", f"<w:ddList>{COUNTRIES}</w:ddList>"), "Peru"),
        (field("FORMDROPDOWN", f"<w:ddList>{COUNTRIES}</w:ddList>", "Peru"), "Peru"),
        (field("FORMTEXT", '<w:textInput><w:default w:val="Name"/></w:textInput>', "Dana"), "Dana"),
        (field('SYMBOL 254 \\f "Wingdings" \\s 11'), "☑"),
        (field("MACROBUTTON Tick ☐"), "☐"),
        (control('<checkbox><checked val="1"/></checkbox>', run("a")), "☒"),
        (control('<checkbox><checked val="0"/></checkbox>', '<w:r><w:sym w:font="X" w:char="F041"/></w:r>'), "☐"),
        (control('<checkbox><checked val="0"/></checkbox>', ""), "☐"),
        (control("<w:dropDownList/>", run("Chad")), "Chad"),
        (control("<w:showingPlcHdr/>", run("Ch") + run("ad")), "[not filled in: Chad]"),
        (run("R£", '<w:rFonts w:ascii="Wingdings 2"/>') + run("x", '<w:rStyle w:val="Box"/>'), "☑☐☒"),
    ],
)
def test_form_control_reads_as_it_is_shown(runs, text):
    styles = style("Box", '<w:rFonts w:ascii="Wingdings"/>')
    assert read(paragraph(runs + run(" Yes")), styles=styles) == f"{text} Yes\n"


def test_bound_control_shows_its_data_and_not_its_saved_text():
    bound = control('<w:dataBinding w:xpath="/n:order[1]/n:price[2]"/><w:text/>', run("1") + run("0"))
    data = '<order xmlns="urn:a"><price>5</price><price>70</price></order>'
    assert related(paragraph(bound), "customXml", "item.xml", data).text == "70\n"


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        ("8BD21D40", "1", "☒ Paid"),
        ("8BD21D50", "0", "☐ Paid"),
        ("8BD21D10", "7", "7"),
        ("0", "1", "[form control, not read]"),
    ],
)
def test_activex_control_shows_its_value(kind, value, text):
    present = 1 << 1 | 1 << 6 | 1 << 8 | 1 << 22 | 1 << 23  # a colour, a style, the size, the value and the caption
    record = struct.pack("<4xQ4xB3xII8x4s", present, 4, 1 << 31 | 1, 8, value.encode()) + "Paid".encode("utf-16-le")
    others = {"word/_rels/x.xml.rels": relations(("activeXControlBinary", "x.bin")), "word/x.bin": bytes(16) + record}
    body = paragraph('<w:r><w:object><w:control r:id="r0"/></w:object></w:r>')
    assert related(body, "control", "x.xml", f'<ocx classid="{{{kind}-EC42}}"/>', **others).text == f"{text}\n"


@pytest.mark.parametrize(
    ("level", "text"),
    [
        ('<w:numFmt w:val="bullet"/><w:lvlText w:val="\uf0a8"/><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>', "☐ A"),
        ('<w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/><w:rPr><w:vanish/></w:rPr>', "A"),
    ],
)
def test_list_shows_its_boxes_and_not_its_hidden_numbers(level, text):
    numbering = f'<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    assert read(paragraph("A", '<w:numPr><w:numId w:val="1"/></w:numPr>'), numbering=numbering) == f"{text}\n"


STYLES = (
    style("Hidden", "<w:vanish/>")
    + style("Note", "", based_on="Hidden")
    + style("Shown", '<w:vanish w:val="0"/>', based_on="Hidden")
    + style("Struck", "<w:strike/>")
    + style("Raised", '<w:vertAlign w:val="superscript"/>')
    + style("Power", "", based_on="Raised")
)


def styled(text, name):
    return run(text, f'<w:rStyle w:val="{name}"/>')


@pytest.mark.parametrize(
    ("name", "runs", "text"),
    [
        ("Note", run("a") + run("b", '<w:vanish w:val="0"/>'), "b"),
        ("Shown", run("a") + styled("b", "Note"), "a"),
        ("Hidden", run("a") + styled("b", "Hidden"), "b"),
        ("Hidden", f"<oMath>{run('x')}</oMath>" + styled("b", "Hidden"), "b"),
        ("Struck", run("a") + styled("b", "Struck"), "[struck out: a] b"),
        ("", run("10") + styled("6", "Power"), "10⁶"),
        ("Raised", run("10", '<w:vertAlign w:val="baseline"/>') + run("6"), "10⁶"),
        ("", run("10") + run("6", '<w:position w:val="8"/>'), "10⁶"),
        ("", run("10") + run("6", '<w:position w:val="1"/>'), "106"),
        ("", run("106", '<w:position w:val="8"/>'), "106"),
        ("", run("m") + styled("2", "Raised") + styled("</w:t><w:footnoteReference/><w:t>", "Raised"), "m²[1]"),
    ],
)
def test_styles_hide_strike_and_raise_text(name, runs, text):
    assert read(paragraph(runs, f'<w:pStyle w:val="{name}"/>'), styles=STYLES) == f"{text}\n"


def test_paragraph_without_a_style_has_the_default_one():
    styles = '<w:style w:styleId="A" w:type="paragraph" w:default="1"><w:rPr><w:strike/></w:rPr></w:style>'
    assert read(paragraph("Old"), styles=styles) == "[struck out: Old]\n"


def test_merged_label_is_in_each_row_that_it_covers():
    rows = row(merged("Asia", 2), "1", merged("net")) + row(merged("", 2), "2", merged()) + row("A", "B", "3", "")
    assert read(f"<w:tbl>{rows}</w:tbl>") == "Asia |  | 1 | net\nAsia |  | 2 | net\nA | B | 3\n"


def test_long_merged_cell_is_referred_to():
    rows = row(merged("word " * 100), "1") + row(merged(), "2")
    assert read(f"<w:tbl>{rows}</w:tbl>").endswith("word | 1\n[as above] | 2\n")


def test_hidden_rows_are_left_out():
    rows = row(merged("A"), "1") + row(merged(), "2", properties="<w:hidden/>")
    rows += row(merged(), f"<w:tc>{paragraph(run('3', '<w:vanish/>'))}</w:tc>") + row(merged(), "4")
    assert read(f"<w:tbl>{rows}</w:tbl>") == "A | 1\nA | 4\n"


def test_label_does_not_pass_a_hidden_row_that_starts_another():
    rows = row(merged("A"), "1") + row(merged("B"), "2", properties="<w:hidden/>") + row(merged(), "3")
    assert read(f"<w:tbl>{rows}</w:tbl>") == "A | 1\n | 3\n"


BOX = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"


@pytest.mark.parametrize(
    ("shape", "text"),
    [
        (f'<w:drawing><anchor><docPr hidden="1"/>{BOX}</anchor></w:drawing>', "Text"),
        (f'<w:pict><shape style="top:0;visibility:hidden">{BOX}</shape></w:pict>', "Text"),
        (f'<w:pict><shape style="visibility:visible">{BOX}</shape></w:pict>', "Text\nBoxed"),
        ('<w:pict><shape><textpath string="DRAFT"/></shape></w:pict>', "DRAFT Text"),
        (f"<w:drawing><a:txBody>{paragraph('1')}{paragraph('2')}</a:txBody></w:drawing>", "Text\n1\n2"),
    ],
)
def test_shape_is_read_unless_it_is_hidden(shape, text):
    assert read(paragraph(f"<w:r>{shape}</w:r>{run('Text')}")) == f"{text}\n"


@pytest.mark.parametrize(("switch", "text"), [("<w:titlePg/>", "Text\nPage header: Draft\n"), ("", "Text\n")])
def test_first_page_header_is_read_only_if_it_is_switched_on(switch, text):
    section = f'<w:sectPr><w:headerReference w:type="first" r:id="r0"/>{switch}</w:sectPr>'
    assert read(paragraph("Text") + section, header=paragraph("Draft")) == text


IMPORT = paragraph("Before") + '<w:altChunk r:id="r0"/>' + paragraph("After")
ARCHIVE = (
    'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\n'
    "Content-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    "<p>We=E2=80=99ve paid =E2=82=AC1=\r\n2,500</p>\r\n--b--\r\n"
)


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("a.htm", "<p>- 2*3 <s>9</s> C:\\_x<pre># a\\*</pre>", "- 2*3 [struck out: 9] C:\\_x\n# a\\*\n"),
        ("a.mht", ARCHIVE, "We’ve paid €12,500\n"),
        ("a.txt", "# One\nTwo", "# One\nTwo\n"),
        ("a.docx", docx(paragraph("Inner")), "Inner\n"),
        ("a.html", "<html></html>", ""),
        ("a.docx", docx(paragraph("Inner"))[:-50], "[imported part, not read]\n"),
    ],
    ids=["page", "archive", "text", "document", "empty", "damaged"],
)
def test_imported_file_is_read_in_its_place(name, data, text):
    assert related(IMPORT, "aFChunk", name, data).text == f"Before\n{text}After\n"


def test_imported_page_keeps_its_headings_tables_and_links():
    page = "<h2>Fees</h2><table><tr><th>Plan<th>Fee<tr><td><a href=https://a.example/>Basic</a><td>9</table>"
    types = f'<Types {NAMESPACES}><Override PartName="/word/a.dat" ContentType="text/html"/></Types>'
    content = related(IMPORT, "aFChunk", "a.dat", page, **{"[Content_Types].xml": types})
    assert content.text == "Before\nFees\nPlan | Fee\nBasic | 9\nAfter\n"
    assert [(heading.level, heading.title, heading.offset) for heading in content.outline] == [(2, "Fees", 7)]
    assert (tables(content), content.links) == ([("Plan | Fee", "Basic | 9")], ["https://a.example/"])
