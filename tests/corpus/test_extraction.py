"""Files that other programs made: recorded ones, Debian's r-doc-pdf and debian-reference-ja, and LibreOffice's."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from bot.sources.extract.formats import extract

CONTRACT = """<h1>Terms</h1><ol><li>Payment<ol type="a"><li>Within 30 days</li><li>In euros</li></ol></li>
<li>Notice</li></ol><table><tr><td>Item</td><td></td><td>Price</td></tr></table>"""
RIGHT_TO_LEFT = [
    'המחיר עלה ב-15% בשנת 2024 (לפי סעיף 12(א)), והגיע ל-1,250.50 ש"ח.',
    "אנו משתמשים ב-Amazon Web Services (AWS) מאז 12.3.2021.",
    "يغلق الخادم (الرئيسي) كل اتصال بعد 25 ثانية، ولا يعيد المحاولة.",
    "ارتفع السعر بنسبة 15% في عام ٢٠٢٤ حسب تقرير World Bank الأخير.",
]


def read(path):
    if not Path(path).exists():
        pytest.skip(f"{path} is not installed")
    return extract(Path(path).read_bytes(), name=str(path))


def saved(text, name, kind, *options):
    """The text, opened in LibreOffice and saved as another kind of file."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    Path(name).write_text(text)
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    subprocess.run(["soffice", profile, *options, "--convert-to", kind, name], check=True, capture_output=True)
    return read(Path(name).with_suffix(f".{kind}"))


def written(body, kind):
    page = f'<html><meta charset="utf-8"><body>{body}</body></html>'
    return saved(page, "sample.html", kind, "--infilter=HTML (StarWriter)")


def test_manual_has_its_pages_labels_and_outline():
    content = read("/usr/share/R/doc/manual/R-exts.pdf")
    heading = next(heading for heading in content.outline if heading.title == "Using cmake")
    assert content.text.startswith("1.2.5 Using cmake\n", heading.offset)
    assert (len(content.page_starts), content.label_of(200)) == (236, "193")
    assert not re.search("[\r\x02\ufffe\ufb00-\ufb06]", content.text)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("page-break", ["written notice of at least\nninety days"]),
        ("table-with-gaps", ["Alvarez | 500 |  |  | 700\nBrandt |  | 500 | 700\nChen |  |  | 500 | 700"]),
        ("background-checks", ["Guam | 0 | 100 | 55 | 12 | 3 | 0 |", "California | 98 452 |", "| Rentals Handgun |"]),
        ("raised-figures", ["10⁶ bacteria", "$4.2³ million", "250⁴", "5%¹", "10⁻³ grams"]),
        ("struck-out", ["shall [struck out: not] be liable", "within [struck out: 30] 45 days"]),
        ("broken-words", ["reasonable", "examine", "well-known"]),
        ("filled-form", ["Employee: Dana Cohen", "Amount claimed: $1,840.00", "☐ The manager has approved"]),
    ],
)
def test_pdf_reads_as_its_page_shows_it(data, name, parts):
    text = read(data / f"misread-files/{name}.pdf").text
    assert [part for part in parts if part not in text] == []


def test_japanese_sentences_are_whole():
    text = read("/usr/share/debian-reference/debian-reference.ja.pdf").text
    assert "効率的なスタートポイントを提供" in text
    assert "\n編集指針\n" in text


def test_hebrew_bill_reads_as_printed(data):
    content = read(data / "pdf/knesset-bill.he.pdf")
    assert "(רישוי) (תיקון מס' 17) (סליקת עסקאות\nבכרטיסי חיוב), התשע\"א-2011" in content.text
    assert "אוגוסט 2005, בידי" in content.text
    assert content.label_of(2) == "468"


def test_hebrew_from_google_docs_has_its_brackets_facing_in(data):
    text = read(data / "pdf/heq-guidelines.he.pdf").text
    assert "קונקרטי (למשל: שם) שלא" in text
    assert not re.search(r" \)|\( ", text)


def test_every_recorded_page_has_text_and_no_script(data):
    for path in (data / "pages").glob("*.gz"):
        text = extract(gzip.decompress(path.read_bytes()), media_type="text/html; charset=utf-8").text
        assert len(text) > 300, path
        assert "googletag" not in text, path


def test_right_to_left_lines_come_back_as_typed():
    content = written("".join(f'<p dir="rtl">{line}</p>' for line in RIGHT_TO_LEFT), "pdf")
    assert content.text.strip().split("\n") == RIGHT_TO_LEFT


def test_word_file_has_its_numbers_and_table():
    content = written(CONTRACT, "docx")
    assert content.text == "Terms\n1. Payment\na. Within 30 days\nb. In euros\n2. Notice\nItem |  | Price\n"
    assert [heading.title for heading in content.outline] == ["Terms"]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_workbook_shows_values_and_not_serials(kind):
    table = "Day,Count,Share,Sum\n2024-03-01,5,15%,=0.1+0.2\n"
    content = saved(table, "costs.csv", kind, "--infilter=CSV:44,34,76,1,,1033,false,true")
    assert content.text.strip() == "Day | Count | Share | Sum\n2024-03-01 | 5 | 15.00% | 0.3"
    assert (content.page_labels, content.tables) == (["costs"], [(0, len(content.text) - 1)])
