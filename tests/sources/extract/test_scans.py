import pytest

from bot.sources.extract import images, limits
from bot.sources.extract.formats import extract
from tests.sources.extract.files import PICTURE, SHOWN, docx, drawn_pdf, image, lines, pptx, relations, shape

TEXT = lines("Text")
LONG_STAMP = lines(*["Case 1:26-cv-01234 Document 12-3 Filed 03/04/26 Page 1 of 3 Exhibit C"] * 3)
WATERMARK = lines("Confidential", top=400)


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setattr(images, "LONG_SIDE", 100)


def shown(content):
    return [picture.page for picture in content.pictures], len(content.pages_left)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("stamp", ["", lines("Scanned with a phone"), LONG_STAMP, LONG_STAMP + WATERMARK])
def test_short_scan_becomes_pictures(stamp, count):
    content = extract(drawn_pdf(*[PICTURE + stamp] * count))
    assert (content.text.strip(), shown(content)) == ("", ([1, 2][:count], 0))


@pytest.mark.parametrize("text", [f"3 Tr {lines('Total 12.50')}", lines(*["A letter on headed paper."] * 9, top=500)])
def test_recognised_or_typed_text_over_a_picture_stays_text(text):
    content = extract(drawn_pdf(PICTURE + text))
    assert content.text.strip()
    assert shown(content) == ([], 0)


def test_pictured_pages_among_text_are_shown_but_blank_ones_are_not():
    content = extract(drawn_pdf(TEXT, PICTURE, "", PICTURE + lines("A title", top=400), PICTURE + LONG_STAMP))
    assert content.text.startswith("Text\n\n\nA title\n")
    assert shown(content) == ([2, 5], 0)


@pytest.mark.parametrize(("pictured", "written", "expected"), [(1, 30, ([1], 0)), (5, 0, ([1, 2, 3], 2))])
def test_pictured_pages_past_the_limit_are_left(pictured, written, expected, monkeypatch):
    monkeypatch.setattr(limits, "SCANNED_PAGES", 3)
    assert shown(extract(drawn_pdf(*[PICTURE] * pictured, *[TEXT] * written))) == expected
    assert (
        shown(extract(pptx(*[SHOWN] * pictured, *[shape("Text") + SHOWN] * written, picture=image((9, 9))))) == expected
    )


def test_deck_of_pictures_is_a_scan():
    content = extract(pptx(SHOWN, "", SHOWN, picture=image((9, 9))))
    assert (content.text.strip(), shown(content)) == ("", ([1, 3], 0))


def test_picture_that_cannot_be_opened_costs_only_its_slide():
    assert shown(extract(pptx(SHOWN, shape("Text"), picture=b"a metafile"))) == ([], 1)


def test_word_file_of_pictures_gives_them():
    parts = {"word/_rels/document.xml.rels": relations(("image", "a.png")), "word/a.png": image((9, 9))}
    assert shown(extract(docx(f"<w:p><w:r>{SHOWN * 2}</w:r></w:p>", others=parts))) == ([None], 0)
