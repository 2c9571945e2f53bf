from io import BytesIO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import docx
import pytest
from hypothesis import given

from bot.render.export.word import write_word
from bot.render.export.word_direction import split_by_direction
from bot.report import Report
from bot.sources.extract.formats import extract
from bot.text.characters import printable
from bot.text.spans import Span
from tests.render.sample_reports import (
    ANY_TEXT,
    MARKUP,
    WRITTEN,
    fact_check,
    full_report,
    local_file,
    passages_only,
    report_filled_with,
)
from tests.samples import IDLE, SPEC, note, report_of

# The sequences of ECMA-376's schema, as far as they are used. Word refuses a file that departs from them.
ORDER = {
    "pPr": "pStyle keepNext widowControl numPr pBdr shd bidi spacing ind jc outlineLvl rPr",
    "rPr": "rStyle rFonts b bCs i iCs strike noProof color sz szCs u rtl lang",
    "tblPr": "tblStyle bidiVisual tblW tblInd tblBorders tblCellMar tblLook",
    "sectPr": "footerReference pgSz pgMar bidi",
    "style": "name basedOn qFormat pPr rPr tblPr tblStylePr",
    "lvl": "start numFmt lvlText lvlJc pPr",
    "numbering": "abstractNum num",
    "tbl": "tblPr tblGrid tr",
    "tr": "trPr tc",
    "tc": "tcPr p",
}


def opened(report):
    return docx.Document(BytesIO(write_word(report)))


def read(report):
    return unmarked(extract(write_word(report)).text)


def unmarked(text):
    return text.replace("\u200e", "").replace("\u200f", "")


def parts(report):
    with ZipFile(BytesIO(write_word(report))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def styled(document, name):
    return [paragraph for paragraph in document.paragraphs if paragraph.style.name == name]


def is_bidi(paragraph):
    return paragraph._p.xpath("w:pPr/w:bidi/@w:val") == ["1"]


def test_file_has_everything_in_the_layout_except_the_cost():
    text = read(report := full_report())
    assert text.startswith(f"{report.question}\nResearch report · 9 Mar 2026\n⚠ I couldn't read")
    for said in ("\n⚠ goes beyond its source", "marked 1 of 8", "Machine translation:", "Read | Twice [3]", "⚠ not"):
        assert said in text
    assert f"{SPEC}\n[1]\tfound in the source · Open the passage\n{IDLE}\n" in text
    assert all(footnote.quote in text for footnote in report.footnotes)
    assert text.count("only for members of the workspace") == 1
    assert "$" not in text


def test_fact_check_has_verdicts_for_headings():
    assert [heading.text for heading in styled(opened(fact_check()), "Heading 1")] == [
        "✓ Supported: Idle connections last 25 seconds",
        "✗ Contradicted: Writes are retried",
        "Footnotes",
        "About this report",
        "The text that was checked",
    ]


def test_markers_lead_to_footnotes_and_footnotes_to_passages():
    document = opened(report := full_report())
    body = document.element.body
    assert body.xpath("//w:hyperlink/@w:anchor") == [f"footnote_{number}" for number in (1, 4, 3, 2, 1, 6, 5, 7)]
    assert sorted(body.xpath("//w:bookmarkStart/@w:name")) == [f"footnote_{number}" for number in range(1, 8)]
    assert {footnote.link for footnote in report.footnotes} <= set(extract(write_word(report)).links)


@pytest.mark.parametrize(
    "lines",
    [
        ["3. a", "4. b"],
        ["1. a", "1. b", "3. c"],
        ["1. a", "   1. b", "   2. c", "2. d", "   1. e"],
        ["1. a", "2. b", "\nText\n", "1. c", "2. d"],
        ["123456. a"],
    ],
)
def test_lists_keep_their_numbers(lines):
    shown = [line.removeprefix("• ") for line in read(report_of("\n".join(lines))).splitlines()]
    assert shown[2:] == [line.strip() for line in lines]


def test_direction_follows_the_text():
    hebrew, english = opened(full_report("he")), opened(full_report())
    for document in (hebrew, english):
        assert [is_bidi(quote) for quote in styled(document, "Quote")] == [False] * 6 + [True]
        assert not is_bidi(styled(document, "Code Block")[0])
    assert all(map(is_bidi, styled(hebrew, "Title") + styled(hebrew, "List Paragraph")))
    assert hebrew.tables[0].table_direction
    assert not english.tables[0].table_direction
    first = styled(hebrew, "Normal")[0].runs[:2]
    assert [(run.text, run.font.rtl, run.font.cs_bold) for run in first] == [
        ("שלחו ", True, True),
        ("ping", None, True),
    ]


@pytest.mark.parametrize(
    ("text", "rtl", "against"),
    [
        ("השער (Gateway) סוגר אחרי 25 שניות.", True, ["Gateway"]),
        ("ראו Client guide (v2), וגם C# או HTTP 2.", True, ["Client guide (v2)", "C#", "HTTP 2"]),
        ("It says שלום, עולם (twice).", False, ["שלום, עולם"]),
    ],
)
def test_punctuation_runs_with_the_words_it_belongs_to(text, rtl, against):
    assert [run.span.text for run in split_by_direction([Span(text)], rtl) if run.rtl != rtl] == against


@pytest.mark.parametrize(
    "report", [full_report(), full_report("he"), fact_check(), passages_only(), Report(question="", answer="")]
)
def test_elements_are_in_the_order_of_the_schema_and_styles_exist(report):
    for element in (each for xml in parts(report).values() for each in fromstring(xml).iter()):
        if order := ORDER.get(element.tag.rpartition("}")[2]):
            places = [order.split().index(child.tag.rpartition("}")[2]) for child in element]
            assert places == sorted(places)
    document = opened(report)
    used = document.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")
    assert set(used) <= {style.style_id for style in document.styles}
    assert document.element.body[-1].tag.endswith("sectPr")
    assert styled(document.sections[0].footer, "Footer")


def test_properties_are_ours_and_within_their_limits():
    report = Report(question="😀" * 5000, answer="So.", written_at=WRITTEN)
    properties = opened(report).core_properties
    assert (properties.author, properties.created, properties.title) == ("Footnote", WRITTEN, "😀" * 127)
    assert "python" not in str(parts(report))


def test_table_too_wide_for_word_loses_no_cell():
    cells = [f"c{number}" for number in range(70)]
    report = report_of(f"|{'|'.join(cells)}|\n{'|-' * 70}|")
    assert len(opened(report).tables[0].columns) == 63
    assert read(report).replace("\\", "").splitlines()[2].replace("¦", "|").split(" | ") == cells


@pytest.mark.parametrize(
    ("link", "target"), [(f"{SPEC}#:~:text={'x' * 3000}", SPEC), (SPEC + '?a="{5%}"', SPEC + "?a=%22%7B5%25%7D%22")]
)
def test_link_is_one_that_word_opens(link, target):
    assert styled(opened(report_of("So [1].", note(1, link=link))), "Note")[0].hyperlinks[0].address == target


def test_local_path_is_left_out():
    assert "secret" not in str(parts(local_file()))


@given(ANY_TEXT | ANY_TEXT.map(MARKUP.__add__))
def test_no_text_is_lost_or_becomes_markup(text):
    kept = printable(text).replace("\ufffe", "").replace("\uffff", "")
    assert unmarked("".join(quote.text for quote in styled(opened(report_filled_with(text)), "Quote"))) == unmarked(
        kept
    )
