import pytest

from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from tests.samples import html_page, pdf
from tests.sources.extract.files import NAMESPACES, docx, paragraph, relations, run, shape, zipped

A, B, C, D = (f"https://example.org/{name}" for name in ("Report", "b?x=1%202", "c", "d"))


def linked(index, content="", extra=""):
    return f'<w:hyperlink r:id="r{index}" {extra}>{content or run("words")}</w:hyperlink>'


def field(*instruction, result=""):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    pieces = "".join(f"<w:r><w:instrText>{piece}</w:instrText></w:r>" for piece in instruction)
    return f"{begin}{pieces}{separate}{result or run('words')}{end}"


def hyperlinks(*urls):
    return [("hyperlink", url) for url in urls]


def word(content, *related):
    return extract(docx(paragraph(content), others={"word/_rels/document.xml.rels": relations(*related)}))


def test_word_gives_links_and_fields_in_order_and_once():
    simple = f"<w:fldSimple w:instr='hyperlink {D}'>{run('words')}</w:fldSimple>"
    content = word(linked(1) + field(" HYPER", f'LINK "{C}" ') + linked(0) + simple + linked(1), *hyperlinks(B, A))
    assert content.links == [A, C, B, D]
    assert content.text == "words" * 5 + "\n"


@pytest.mark.parametrize(
    ("content", "links"),
    [
        (linked(0, extra='w:anchor="part"'), [f"{A}#part"]),
        (field(f'HYPERLINK \\o "{C}" \\n "{B}" \\l "part"'), [f"{B}#part"]),
        (field(f'HYPERLINK "{B}"', result=field("PAGE")), [B]),
        (field('HYPERLINK \\l "_Toc1"'), []),
        (field(f'INCLUDEPICTURE "{B}"'), []),
        (field('HYPERLINK "file:///etc/passwd"'), []),
        ('<w:r><w:fldChar w:fldCharType="end"/><w:instrText>HYPERLINK</w:instrText></w:r>', []),
        (f"<w:del>{linked(0)}{field(f'HYPERLINK {B}')}</w:del>", []),
        (linked(0, f"<w:del>{run('gone')}</w:del>"), []),
        (linked(0, run("hidden", "<w:vanish/>")), []),
        ('<w:r><w:drawing><a:hlinkClick r:id="r0"/><a:blip r:link="r1"/></w:drawing></w:r>', []),
        (linked(9), []),
    ],
)
def test_word_gives_only_what_visible_words_link_to(content, links):
    assert word(run("Text") + content, ("hyperlink", A), ("image", C), ("attachedTemplate", D)).links == links


def test_word_notes_have_links_of_their_own():
    references = '<w:r><w:footnoteReference w:id="1"/><w:endnoteReference w:id="1"/></w:r>'
    note = '<w:{0} w:id="{1}">{2}</w:{0}>'.format
    data = docx(
        paragraph(run("Text") + references),
        footnotes=note("footnote", 1, paragraph(linked(0))) + note("footnote", 2, paragraph(linked(1))),
        endnotes=note("endnote", 1, paragraph(linked(0))),
        others={
            "word/_rels/footnotes.xml.rels": relations(*hyperlinks(A, D)),
            "word/_rels/endnotes.xml.rels": relations(*hyperlinks(B)),
        },
    )
    assert extract(data).links == [A, B]


def test_slides_give_the_links_of_words_shapes_and_notes_but_not_of_pictures():
    def words(index, role):
        return shape("Words", role).replace("<a:t>", f'<a:rPr><a:hlinkClick r:id="r{index}"/></a:rPr><a:t>')

    button = shape("Button").replace("<p:nvPr>", '<p:cNvPr><a:hlinkClick r:id="r1"/></p:cNvPr><p:nvPr>')
    picture = '<p:pic><p:nvPicPr><p:cNvPr><a:hlinkClick r:id="r2"/></p:cNvPr></p:nvPicPr></p:pic>'
    parts = {
        "_rels/.rels": relations(("officeDocument", "ppt/main.xml")),
        "ppt/main.xml": f'<p:presentation {NAMESPACES}><p:sldIdLst><p:sldId r:id="r0"/></p:sldIdLst></p:presentation>',
        "ppt/_rels/main.xml.rels": relations(("slide", "slide.xml")),
        "ppt/slide.xml": f"<p:sld {NAMESPACES}>{words(0, 'title')}{button}{picture}{words(3, 'body')}</p:sld>",
        "ppt/_rels/slide.xml.rels": relations(*hyperlinks(A, B, D), ("notesSlide", "notes.xml")),
        "ppt/notes.xml": f"<p:notes {NAMESPACES}>{words(0, 'body')}</p:notes>",
        "ppt/_rels/notes.xml.rels": relations(*hyperlinks(C)),
    }
    assert extract(zipped(parts)).links == [A, B, C]


def pdf_with(*pages):
    """Each page has a link for each of its actions."""
    pieces = pdf(*["Some words."] * len(pages)).split(b"/MediaBox")
    for index, actions in enumerate(pages):
        links = "".join(f"<< /Subtype /Link /Rect [0 0 9 9] {action} >>" for action in actions)
        pieces[index] += f"/Annots [{links}] ".encode()
    return b"/MediaBox".join(pieces)


def uri(url):
    return f"/A << /S /URI /URI ({url}) >>"


def test_pdf_gives_its_links_to_the_web():
    others = ["/Dest [4 0 R /Fit]", f"/A << /S /Launch /F ({D}) >>", uri("mailto:a@example.org"), uri(C + r"\351")]
    content = extract(pdf_with([uri(B), *others, uri("")], [], [uri(A), uri(B)]))
    assert content.links == [B, A]
    assert content.text == extract(pdf_with([], [], [])).text


def test_long_pdf_gives_the_links_of_its_first_pages():
    assert extract(pdf_with(*[[]] * (limits.LINKED_PAGES - 1), [uri(A)], [uri(B)])).links == [A]


def test_page_gives_the_absolute_links_that_it_shows():
    anchors = [f'href=" {B}\n"', 'href="/near"', 'href="javascript:go()"', "href", f'hidden href="{C}"', f'href="{A}"']
    page = html_page(*(f"<a {each}>Words</a>" for each in anchors), f'<img src="{D}"><template><a href="{D}">x</a>')
    assert extract(page.encode()).links == [B, A]


def test_links_are_limited_in_number_and_length():
    urls = [f"{A}/{'x' * limits.LINK_CHARACTERS}", *(f"{A}/{number}" for number in range(150))]
    assert extract(html_page(*(f'<a href="{url}">Words</a>' for url in urls)).encode()).links == urls[1:101]
