import pytest

from bot.sources.extract.formats import extract
from bot.sources.extract.numerals import numeral
from tests.sources.extract.files import docx, paragraph, pptx, run, shape


def level(depth, kind, text, extra=""):
    settings = f'<w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/>{extra}'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


def item(text, depth=0, list_id=1, extra=""):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>{extra}')


def cell(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + level(0, "decimal", "%1.")
    + level(1, "decimal", "%1.%2", '<w:pStyle w:val="Clause"/>')
    + level(2, "lowerLetter", "(%3)")
    + level(3, "bullet", "o")
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
STYLES = (
    '<w:style w:styleId="Kop2"><w:name w:val="heading 2"/></w:style>'
    '<w:style w:styleId="Clause"><w:basedOn w:val="Kop2"/>'
    '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
)


def test_clauses_carry_the_numbers_that_word_shows():
    items = [("A", 0), ("B", 1), ("C", 2), ("D", 2), ("E", 3), ("F", 1), ("G", 2), ("H", 0), ("I", 0, 2), ("J", 0, 2)]
    text = extract(docx("".join(item(*each) for each in items), numbering=NUMBERING)).text
    assert text == "1. A\n1.1 B\n(a) C\n(b) D\n      • E\n1.2 F\n(a) G\n2. H\n1. I\n2. J\n"


def test_style_makes_a_numbered_heading():
    body = item("Terms") + paragraph("Pay *now*", '<w:pStyle w:val="Clause"/>')
    content = extract(docx(body, numbering=NUMBERING, styles=STYLES))
    assert (content.text, content.form) == ("1. Terms\n1.1 Pay *now*\n", "lines")
    assert [(heading.level, heading.title, heading.offset) for heading in content.outline] == [(2, "1.1 Pay *now*", 9)]


@pytest.mark.parametrize(
    ("number", "kind", "shown"),
    [(14, "lowerRoman", "xiv"), (28, "upperLetter", "BB"), (15, "hebrew1", "טו"), (17, "hebrew1", "יז"), (3, "?", "3")],
)
def test_numerals(number, kind, shown):
    assert numeral(number, kind) == shown


def test_tracked_changes_read_as_accepted():
    changed = f"{run('Pay in ')}<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>{run('60')}</w:ins>"
    deleted = item(f"<w:moveFrom>{run('Moved')}</w:moveFrom>", extra="<w:rPr><w:del/></w:rPr>")
    gone = f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr>{cell('Old')}</w:tr></w:tbl>"
    body = item(changed + run("unseen", "<w:vanish/>")) + deleted + gone + item("Next")
    assert extract(docx(body, numbering=NUMBERING)).text == "1. Pay in 60\n2. Next\n"


def test_table_has_a_row_a_line_and_merged_cells_keep_the_columns():
    wide = cell("Total", '<w:gridSpan w:val="2"/>')
    body = f"<w:tbl><w:tr>{cell('A')}{cell('')}{cell('C')}</w:tr><w:tr>{wide}{cell('9')}</w:tr></w:tbl>"
    assert extract(docx(body)).text == "A |  | C\nTotal |  | 9\n"


def test_text_box_is_read_once_and_content_controls_are_read():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    body = paragraph(f"<w:r>{both}</w:r>{run('Anchor')}")
    body += f"<w:sdt><w:sdtContent>{paragraph('Chosen')}</w:sdtContent></w:sdt>"
    assert extract(docx(body)).text == "Anchor\nBoxed\nChosen\n"


def test_notes_follow_the_text_and_powers_stay_raised():
    marks = '<w:r><w:footnoteReference w:id="5"/><w:endnoteReference w:id="5"/></w:r>'
    body = paragraph(run("10") + run("2", '<w:vertAlign w:val="superscript"/>') + marks)
    notes = {f"{kind}s": f'<w:{kind} w:id="5">{paragraph(kind)}</w:{kind}>' for kind in ("footnote", "endnote")}
    assert extract(docx(body, **notes)).text == "10²[1][i]\n[1] footnote\n[i] endnote\n"


def test_slides_come_in_the_order_shown_with_title_first_and_notes_last():
    first = f"<p:grpSp>{shape('Grouped')}</p:grpSp>{shape('Plan', 'title')}{shape('1', 'sldNum')}"
    cells = "".join(f"<a:tc><a:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></a:txBody></a:tc>" for text in "AB")
    content = extract(pptx(first, f"<a:tbl><a:tr>{cells}</a:tr></a:tbl>", notesSlide=shape("Say this")))
    assert content.text == "Plan\nGrouped\nSpeaker notes:\nSay this\n\nA | B\n\n"
    assert (content.unit, content.page_starts) == ("slide", [0, content.text.index("A | B")])
    assert [(heading.title, heading.offset) for heading in content.outline] == [("Plan", 0)]


def test_chart_gives_its_figures():
    names = '<cat><pt idx="0"><v>Q1</v></pt><pt idx="1"><v>Q2</v></pt></cat>'
    chart = f'<ser><tx><v>Sales</v></tx>{names}<val><pt idx="1"><v>4.4000000000000004</v></pt></val></ser>'
    assert extract(pptx("", chart=chart)).text == " | Q1 | Q2\nSales |  | 4.4\n\n"


def test_chart_shows_dates_shares_and_scattered_points():
    def points(axis, code, value):
        return f'<{axis}><numRef><formatCode>{code}</formatCode><pt idx="0"><v>{value}</v></pt></numRef></{axis}>'

    chart = f"<ser><tx><v>Churn</v></tx>{points('cat', 'm/d/yy', 46023)}{points('val', '0%', 0.15)}</ser>"
    chart += f"<ser><tx><v>Delay</v></tx>{points('xVal', 'General', 1.5)}{points('yVal', 'General', 22)}</ser>"
    content = extract(pptx("", chart=chart))
    assert (content.text, len(content.tables)) == (" | 2026-01-01\nChurn | 15%\n | 1.5\nDelay | 22\n\n", 2)


def math(tag, *parts):
    inner = "".join(f"<e>{part if part.startswith('<') else run(part)}</e>" for part in parts)
    return f"<{tag}>{inner}</{tag}>"


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (run("9", "<w:strike/>") + run("00", "<w:dstrike/>") + run("700"), "[struck out: 900] 700"),
        (run("9", '<w:rStyle w:val="Gone"/>') + run("7", '<w:strike w:val="0"/>'), "[struck out: 9] 7"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>' + run("m", '<w:rFonts w:ascii="Symbol"/>'), "≥µ"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Other" w:char="F041"/></w:r>', "☑\ufffd"),
        (f"<oMath>{run('3')}{math('f', '1', '2')}{run(' of ')}{math('sSup', '10', '6')}</oMath>", "3 1/2 of 10⁶"),
        (f"<oMath>{math('f', 'a+b', '2')}{math('rad', '3', '27')}{math('d', 'x')}</oMath>", "(a+b)/2 ³√27 (x)"),
        (f"<oMath>{math('nary', '0', '1', math('sSub', 'x', '1'))}</oMath>", "∫_0¹ x_1"),
    ],
)
def test_figures_keep_their_meaning(runs, text):
    styles = '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    assert extract(docx(paragraph(runs), styles=styles)).text == f"{text}\n"


def test_slide_s_figures_keep_their_meaning():
    runs = '<a:r><a:rPr strike="sngStrike"/><a:t>9</a:t></a:r>'
    runs += '<a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>7 \uf06dm </a:t></a:r>'
    runs += f"<m><oMath>{math('sSup', '10', '6')}</oMath></m>"
    assert extract(pptx(f"<a:p>{runs}</a:p>")).text == "[struck out: 9] 7 µm 10⁶\n\n"


def test_comments_headers_and_footers_are_labelled():
    body = paragraph(run("Pay 500.") + '<w:r><w:commentReference w:id="0"/></w:r>') + paragraph("Next")
    comments = f'<w:comment w:id="0" w:author="Legal">{paragraph("Too low")}</w:comment>'
    text = extract(docx(body, comments=comments, header=paragraph("Contract 47"), footer=paragraph("2"))).text
    assert text == "Pay 500.\n[comment by Legal: Too low]\nNext\nPage header: Contract 47\n"
