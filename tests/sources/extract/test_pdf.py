import pytest

from bot.sources.extract.formats import extract
from bot.sources.extract.pdf.bidi import to_logical
from bot.sources.extract.pdf.typesetting import undo_typesetting
from tests.samples import pdf
from tests.sources.extract.files import drawn_pdf, lines

BODY = "The gateway closes idle connections.\nPings count as traffic.\nReads are retried."


def test_each_page_starts_where_its_text_does():
    content = extract(pdf("One\nTwo", "", "Three"), name="notes.txt")
    assert (content.text, content.page_starts) == ("One\nTwo\n\nThree\n", [0, 8, 9])
    assert (content.form, content.unit, content.page_labels, content.pages_left) == ("wrapped", "page", [], [])


@pytest.mark.parametrize(
    ("broken", "elsewhere", "expected"),
    [
        ("rea-\nsonable", "", "reasonable"),
        ("well-\nknown", "", "well-known"),
        ("re-\nsign", "", "re-sign"),
        ("Anglo-\nSaxon", "", "Anglo-Saxon"),
        ("COVID-\n19", "", "COVID-19"),
        ("state-of-\nthe-art", "", "state-of-the-art"),
        ("pre-\nand post-war", "", "pre- and post-war"),
        ("on-\nline", "on-line", "on-line"),
        ("work-\nplace", "work, place, workplace", "workplace"),
        ("water-\ncooled", "water is cooled", "water-cooled"),
    ],
)
def test_line_end_hyphen_stays_only_if_it_is_the_words_own(broken, elsewhere, expected):
    assert extract(pdf(f"It is {broken} here.", elsewhere)).text.startswith(f"It is {expected} here.\n")


def test_declared_labels_name_the_pages():
    labels = "/PageLabels << /Nums [0 << /S /r >> 2 << /S /D /St 7 /P (Sec1:) >>] >>"
    assert extract(drawn_pdf(*[lines("Text")] * 3, catalogue=labels)).page_labels == ["i", "ii", "7"]


@pytest.mark.parametrize(
    "layout", ["{body}\n{number}", "Journal 12, 2024 - {number}\n{body}", "{body}\nPage {number} of 90"]
)
def test_printed_numbers_name_the_pages_but_not_the_cover(layout):
    pages = [layout.format(body=BODY, number=number) for number in (41, 42, 43)]
    assert extract(pdf("Cover", *pages)).page_labels == ["", "41", "42", "43"]


@pytest.mark.parametrize("numbers", [(1, 2, 3, 4), (7, 30, 12, 13)])
def test_numbers_that_say_nothing_new_give_no_labels(numbers):
    assert extract(pdf(*[f"{BODY}\n{number}" for number in numbers])).page_labels == []


def test_bookmark_points_at_its_heading():
    inner = "<< /Title (Elsewhere) /Dest [10 0 R /Fit] >>"
    outline = f"/Outlines << /First << /Title (Retries) /Dest [12 0 R /Fit] /First {inner} >> >>"
    content = extract(drawn_pdf(lines("Cover"), lines("On Retries we say more.", "2 Retries"), catalogue=outline))
    found = [(heading.level, heading.title, content.text[heading.offset :][:5]) for heading in content.outline]
    assert found == [(2, "Elsewhere", "Cover"), (1, "Retries", "2 Ret")]


@pytest.mark.parametrize(
    ("title", "kept"),
    [("Annual report", True), ("Untitled-1", False), ("Microsoft Word - plan", False), ("paper.dvi", False)],
)
def test_title_is_kept_only_if_a_person_wrote_it(title, kept):
    assert extract(drawn_pdf(lines("Text"), title=title)).title == (title if kept else "")


def test_owner_password_is_no_obstacle():
    assert extract(drawn_pdf(lines("Open to all"), password="")).text == "Open to all\n"


def test_symbol_font_gives_its_signs():
    assert extract(drawn_pdf(lines("5 \uf06dm \uf0b3 1"), font_name="SymbolMT")).text == "5 µm ≥ 1\n"


SHOWN_AND_TYPED = [
    (".תוינש 25 ירחא רגוס )ישארה( תרשה", "השרת (הראשי) סוגר אחרי 25 שניות."),
    (".תוינש 25 ירחא רגוס (ישארה) תרשה", "השרת (הראשי) סוגר אחרי 25 שניות."),
    ("1,250.50-ל עיגהו ,2024 תנשב 15%-ב הלע", "עלה ב-15% בשנת 2024, והגיע ל-1,250.50"),
    (
        ".12.3.2021 זאמ Amazon Web Services (AWS)-ב םישמתשמ ונא",
        "אנו משתמשים ב-Amazon Web Services (AWS) מאז 12.3.2021.",
    ),
    ("קוחל )3()א(12 ףיעס יפל .1", "1. לפי סעיף 12(א)(3) לחוק"),
    ("ורצע 5 < ךרעה םא", "אם הערך < 5 עצרו"),
    ("The word םלוע םולש (peace) is a greeting.", "The word שלום עולם (peace) is a greeting."),
    (".2015-2010 يف %15 ةبسنب عفترا", "ارتفع بنسبة 15% في 2010-2015."),
]


@pytest.mark.parametrize(("shown", "typed"), SHOWN_AND_TYPED)
def test_right_to_left_line_reads_as_it_was_typed(shown, typed):
    assert extract(drawn_pdf(lines(shown, "Plain (English) line."))).text == f"{typed}\nPlain (English) line.\n"


@pytest.mark.parametrize("turn", ["0 1 -1 0 792 0", "-1 0 0 -1 612 792", "0 -1 1 0 -200 612"])
def test_turned_hebrew_page_reads_the_same(turn):
    shown, typed = SHOWN_AND_TYPED[2]
    assert extract(drawn_pdf(f"{turn} cm {lines(shown)}")).text == f"{typed}\n"


def test_footnote_number_does_not_become_part_of_a_year():
    page = lines("  1981 תנשמ קוחה") + "BT /F1 6 Tf 47 754 Td <0037> Tj ET"
    assert extract(drawn_pdf(page)).text == "החוק משנת 1981⁷\n"


def test_vowel_marks_stay_after_their_letters():
    assert to_logical([["ם", "וֹ", "ל", "שָׁ"]]) == ["שָׁלוֹם"]


def test_japanese_sentence_is_joined_but_headings_and_items_are_not():
    first, second = "接続が二十五秒のあいだ使われないとゲート", "ウェイはそれを閉じます。"
    rest = "読み取りは一秒おきに二回まで再試行される\n• 書き込みは再試行されません。"
    assert undo_typesetting([f"概要\n{first}\n{second}\n{rest}"]) == [f"概要\n{first}{second}\n{rest}"]


def test_ligatures_and_radicals_become_letters_but_powers_stay():
    assert undo_typesetting(["e\ufb03cient \u2f47本の社\u2ed1 10²"]) == ["efficient 日本の社長 10²"]


def test_title_cut_in_half_an_emoji_does_not_cost_the_text():
    assert extract(drawn_pdf(lines("Text"), title=r"\376\377\000A\330\075")).text == "Text\n"


def test_english_hyphen_on_a_hebrew_page_is_resolved():
    assert (
        extract(drawn_pdf(lines("םולש", "A docu-", "ment is a document."))).text == "שלום\nA document is a document.\n"
    )


def test_character_beyond_the_basic_plane_is_kept_and_shifts_nothing():
    cmap = b"begincmap 1 beginbfchar <40> <D835DC65> endbfchar endcmap"
    font = b"/BaseFont /Helvetica /ToUnicode 99 0 R >>\nendobj\n99 0 obj\n<< /Length %d >>\nstream\n%s\nendstream"
    data = pdf("Let @ be small\nand positive.").replace(b"/BaseFont /Helvetica >>", font % (len(cmap), cmap))
    assert extract(data).text == "Let \U0001d465 be small\nand positive.\n"
