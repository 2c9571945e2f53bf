import pytest

from bot.sources.extract.formats import extract
from tests.sources.extract.files import NAMESPACES, relations, shape, zipped

NUMBERED = '<a:buAutoNum type="arabicPeriod"/>'


def part(content, attributes=""):
    return f"<root {NAMESPACES} {attributes}>{content}</root>"


def deck(shapes, attributes="", timing="", **parts):
    """One slide, 100 units square, and a second that says "End". `parts` are named for their kinds of relation."""
    of_all = [(kind, f"{kind}.xml") for kind in parts if kind.lower().endswith("authors")]
    order = '<p:sldIdLst><p:sldId r:id="r0"/><p:sldId r:id="r1"/></p:sldIdLst><p:sldSz cx="100" cy="100"/>'
    files = {
        "_rels/.rels": relations(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": part(order),
        "ppt/_rels/presentation.xml.rels": relations(("slide", "1.xml"), ("slide", "2.xml"), *of_all),
        "ppt/1.xml": part(f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>{timing}", attributes),
        "ppt/2.xml": part(shape("End")),
        "ppt/_rels/1.xml.rels": relations(*[(kind, f"{kind}.xml") for kind in parts]),
        "ppt/_rels/slideLayout.xml.rels": relations(("slideMaster", "slideMaster.xml")),
    }
    return extract(zipped(files | {f"ppt/{kind}.xml": part(content) for kind, content in parts.items()}))


def read(shapes, **parts):
    return deck(shapes, **parts).text.removesuffix("\nEnd\n\n").splitlines()


def item(text, bullet="", level=0):
    return f'<a:p><a:pPr lvl="{level}">{bullet}</a:pPr><a:r><a:t>{text}</a:t></a:r></a:p>'


def box(content, placeholder="", names="", place=""):
    properties = f'<p:nvSpPr><p:cNvPr id="7" {names}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>'
    return f"<p:sp>{properties}<p:spPr>{place}</p:spPr><p:txBody>{content}</p:txBody></p:sp>"


def test_list_counts_on_past_inner_and_empty_items_and_restarts_after_plain_text():
    letters = '<a:buAutoNum type="alphaLcParenR"/>'
    items = [("A", NUMBERED), ("B", letters, 1), ("C", letters, 1), ("", NUMBERED), ("D", NUMBERED), ("E", letters, 1)]
    shapes = box("".join(item(*each) for each in [*items, ("F",), ("G", NUMBERED)])) + box(item("H", NUMBERED))
    assert read(shapes) == ["1. A", "a) B", "b) C", "2. D", "a) E", "F", "1. G", "1. H"]


@pytest.mark.parametrize(
    ("bullet", "marks"),
    [
        ('<a:buAutoNum type="romanUcParenBoth" startAt="4"/>', ["(IV) ", "(V) "]),
        ('<a:buAutoNum type="circleNumDbPlain"/>', ["① ", "② "]),
        ('<a:buFont typeface="Wingdings"/><a:buChar char="û"/>', ["✗ ", "✗ "]),
        ('<a:buFont typeface="Wingdings"/><a:buChar char="q"/>', ["", ""]),
    ],
)
def test_list_has_its_own_numerals_or_check_marks(bullet, marks):
    assert read(box(item("A", bullet) * 2)) == [f"{mark}A" for mark in marks]


LEVEL = f'<a:lvl1pPr>{NUMBERED}<a:defRPr strike="sngStrike"/></a:lvl1pPr>'


@pytest.mark.parametrize(
    ("own", "layout", "master"),
    [
        (f"<a:lstStyle>{LEVEL}</a:lstStyle>", "", ""),
        ("", box("", '<p:ph idx="1"/>') + box(f"<a:lstStyle>{LEVEL}</a:lstStyle>", '<p:ph idx="2"/>'), ""),
        ("", "", box(f"<a:lstStyle>{LEVEL}</a:lstStyle>", '<p:ph type="body"/>')),
        ("", "", f"<p:txStyles><p:bodyStyle>{LEVEL}</p:bodyStyle></p:txStyles>"),
    ],
)
def test_numbers_and_strike_outs_are_inherited(own, layout, master):
    shapes = shape("Title", "title") + box(own + item("A") + item("B", "<a:buNone/>"), '<p:ph idx="2"/>')
    lines = read(shapes + box(item("C")), slideLayout=layout, slideMaster=master)
    assert lines == ["Title", "1. [struck out: A]", "[struck out: B]", "C"]


def test_hidden_slide_is_left_out_and_keeps_its_number():
    content = deck(shape("Secret", "title"), 'show="0"', notesSlide=shape("Notes"))
    assert content.text == "[hidden slide, left out]\n\nEnd\n\n"
    assert (content.page_at(content.text.index("End")), content.outline) == (2, [])


BESIDE = box(item("Aside"), place='<a:xfrm><a:off x="101" y="0"/><a:ext cx="9" cy="9"/></a:xfrm>')


@pytest.mark.parametrize(
    "unseen",
    [
        box(item("Secret"), '<p:ph type="title"/>', 'hidden="1"'),
        f'<p:grpSp><p:nvGrpSpPr><p:cNvPr hidden="1"/></p:nvGrpSpPr>{shape("Secret")}</p:grpSp>',
        BESIDE,
    ],
)
def test_unseen_shape_is_left_out(unseen):
    assert read(unseen + shape("Shown")) == ["Shown"]


def test_shape_that_an_animation_brings_in_is_read():
    assert read(BESIDE, timing='<p:spTgt spid="7"/>') == ["Aside"]


def test_hidden_chart_is_left_out():
    frame = '<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr hidden="1"/></p:nvGraphicFramePr><chart r:id="r0"/>'
    assert read(f"{frame}</p:graphicFrame>{shape('Shown')}", chart=item("Secret")) == ["Shown"]


def test_merged_label_is_in_each_row_and_covered_cells_are_not_read():
    def row(*cells):
        return "<a:tr>{}</a:tr>".format(
            "".join(f"<a:tc {how}><a:txBody>{item(text)}</a:txBody></a:tc>" for text, how in cells)
        )

    table = row(("Asia", 'rowSpan="2"'), ("1", 'gridSpan="2"'), ("x", 'hMerge="1"'))
    table += row(("x", 'vMerge="1"'), ("2", ""), ("3", ""))
    assert read(f"<a:tbl>{table}</a:tbl>") == ["Asia | 1", "Asia | 2 | 3"]


def test_older_comment_is_labelled():
    comments, authors = '<p:cm authorId="0"><p:text>Too low</p:text></p:cm>', '<p:cmAuthor id="0" name="Dana"/>'
    assert read(shape("$5"), comments=comments, commentAuthors=authors) == ["$5", "[comment by Dana: Too low]"]


def test_modern_comment_comes_before_its_replies():
    reply = f'<replyLst><reply authorId="b"><txBody>{item("Agreed")}</txBody></reply></replyLst>'
    comments = f'<cm authorId="a">{reply}<txBody>{item("Too low")}</txBody></cm>'
    lines = read(shape("$5"), comments=comments, authors='<author id="a" name="Dana"/><author id="b" name="Lee"/>')
    assert lines == ["$5", "[comment by Dana: Too low]", "[comment by Lee: Agreed]"]
