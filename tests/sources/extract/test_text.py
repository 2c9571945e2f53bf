import pytest

from bot.citations.readable import Readable
from bot.sources.extract import limits
from bot.sources.extract.formats import extract

HEBREW = "השרת סוגר כל חיבור שלא היה בשימוש במשך עשרים וחמש שניות.\n"
LOG = "2024-03-01 12:00:00 INFO the connection was closed\n"


def page(body):
    return extract(f"<!doctype html><title>A  page</title><body>{body}".encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1255"])
def test_text_reads_the_same_in_any_encoding(encoding):
    assert extract((HEBREW * 2).replace("\n", "\r\n").encode(encoding)).text == HEBREW * 2


@pytest.mark.parametrize(("text", "encoding"), [(HEBREW, "utf-8"), ("Café: £5\n", "cp1252")])
def test_letters_after_a_megabyte_of_ascii_are_read(text, encoding):
    assert extract((LOG * 25_000 + text).encode(encoding)).text.endswith(text)


@pytest.mark.parametrize(
    ("data", "media_type"),
    [
        (b"\xa3\xf3d\xbc", "text/plain; charset=ISO-8859-2"),
        (b"<meta charset=utf-8><p>\xa3\xf3d\xbc", "text/html; charset=iso-8859-2"),
        (b"<html><meta charset=iso-8859-2><p>\xa3\xf3d\xbc", ""),
        (b'<?xml version="1.0" encoding="iso-8859-2"?><city>\xa3\xf3d\xbc</city>', ""),
        ("Łódź".encode("utf-8-sig"), "text/plain; charset=iso-8859-2"),
        ("In Łódź, write <meta charset=iso-8859-2>.".encode(), ""),
        ("Łódź".encode(), "text/plain; charset=unknown"),
    ],
)
def test_declared_charset_wins_in_a_browser_s_order(data, media_type):
    assert "Łódź" in extract(data, media_type=media_type).text


@pytest.mark.parametrize("line", ["ACGT" * 20, "0a1b" * 16, "Key: " + "aB3d" * 20, "a\bb\f"])
def test_text_that_only_resembles_encoded_data_is_read(line):
    assert extract(f"{line}\n".encode() * 9, media_type="text/plain; charset=utf-8").text == f"{line}\n" * 9


def test_units_in_a_windows_text_are_not_taken_for_another_script():
    text = "The measured values are listed here for each sample.\n" * 10 + "5 µm ± 1\n"
    assert extract(text.encode("cp1252")).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_cursor_moves_are_no_part_of_a_log(encoding):
    log = "\x1b[?25l\x1b]0;npm\x07\x1b[1A\x1b[2Kstep 1\x1b[1m0\x1b[6G20\n" * 20
    assert extract(log.encode(encoding)).text == "step 10 20\n" * 20


def test_letters_whose_bytes_look_like_an_escape_stay():
    assert extract("\ufeff父；子".encode("utf-16-be")).text == "父；子"


def test_colours_and_nuls_are_no_part_of_a_log():
    assert extract(f"\x1b[31m{LOG}\x1b[0m{LOG * 5}\0".encode()).text == LOG * 6


@pytest.mark.parametrize(
    ("name", "text", "form"),
    [
        ("notes.txt", "The gateway closes any connection that\nhas been idle for 25 seconds.", "wrapped"),
        ("out.txt", LOG * 3, "lines"),
        ("", '{"timeout": 25}', "lines"),
        ("tool.py", "import this", "lines"),
        ("notes.txt", "Every PDF begins with %PDF-1.4 or the like.", "wrapped"),
    ],
)
def test_only_prose_is_wrapped(name, text, form):
    assert extract(text.encode(), name=name).form == form


def test_markdown_is_kept_and_its_headings_are_found():
    text = "---\n# note\nkey: 1\n---\n# C#\n\n```sh\n# comment\n```\n\nUsage\n-----\n\n### Flags ###\n#hashtag"
    content = extract(text.encode(), name="README.md")
    assert (content.text, content.form) == (text, "markdown")
    assert [(heading.level, heading.title, heading.offset) for heading in content.outline] == [
        (1, "C#", text.index("# C#")),
        (2, "Usage", text.index("Usage")),
        (3, "Flags", text.index("### Flags")),
    ]


def test_long_outline_loses_its_deepest_level(monkeypatch):
    monkeypatch.setattr(limits, "HEADINGS", 3)
    outline = extract(b"# A\n## a\n## b\n# B\n", name="a.md").outline
    assert [heading.title for heading in outline] == ["A", "B"]


@pytest.mark.parametrize(("name", "form"), [("a.html", "lines"), ("a.csv", "lines"), ("a.md", "markdown")])
def test_verbatim_file_keeps_its_line_numbers(name, form):
    content = extract(b"<html>\r\n\r\na,b\rc\n", name=name, verbatim=True)
    assert (content.text, content.form) == ("<html>\n\na,b c\n", form)


def test_page_has_its_title_and_outline():
    content = page("<p>Intro<h2>The <a href=/x>timeout</a></h2><img src=a.png alt=Logo>It is <b>25</b>\n s.")
    assert (content.text, content.title) == ("Intro\n\n## The timeout\n\nIt is 25 s.\n\n", "A page")
    assert [(heading.level, heading.title, heading.offset) for heading in content.outline] == [(2, "The timeout", 7)]


@pytest.mark.parametrize(
    ("body", "blocks"),
    [
        ("<script>x</script><style>x</style><p hidden>x<p style='DISPLAY: none'>x<p>Seen<!-- x -->", ["Seen"]),
        ("<nav><a href=/>Home</a></nav><aside>Aside</aside><footer>Footer</footer>", ["Aside", "Footer"]),
        ("<nav><a href=/>Home</a><p>The article, in a tag left open.", ["Home", "The article, in a tag left open."]),
        ("<div hidden id=S:0>Streamed</div><p hidden=until-found>Folded", ["Streamed", "Folded"]),
        ("<div id=app></div><noscript><p>The whole thread</p></noscript>", ["The whole thread"]),
        ("<ol start=3><li><p>Three<ul><li>Inner</ul><li>Four</ol>", ["3. Three", "  - Inner", "4. Four"]),
        ("<table><tr><th colspan=2>A<th>B<tr><td><p>1<p>2<td><td>3</table>", ["| A |  | B |", "| 1 2 |  | 3 |"]),
        ("<table><tr><td>Side<td><h1>Title</h1>Text</table>", ["Side", "# Title", "Text"]),
        ("<pre>if a:\n  <b>b</b> *= 2</pre>One<br>Two", ["```\nif a:\n  b *= 2\n```", "One", "Two"]),
        ("10<sup>-3</sup> m<sup>2</sup> 2<sup>n</sup> 10<sup>2.5</sup>", ["10⁻³ m² 2^n 10^(2.5)"]),
        ("4<sup>th</sup> CO<sub>2</sub> 101<sub>2</sub><sup>[1]</sup>", ["4th CO2 101₂[1]"]),
        ("<math><mn>3</mn><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>", ["3 1/(x²)"]),
        ("<del>9<b>00</b></del><ins>700</ins> <s>a</s>", ["[struck out: 900] 700 [struck out: a]"]),
        ("<div style='text-decoration: line-through'><p>A<p>B</div>C", ["[struck out: A]", "[struck out: B]", "C"]),
        ("<s>One. Two.</s>", ["[struck out: One.] [struck out: Two.]"]),
        ("<table><tr><td rowspan=2>A<td>1<tr><td>2<tr><td>B<td>3</table>", ["| A | 1 |", "| A | 2 |", "| B | 3 |"]),
        ("<table><tr><td>EU | US<td>20</table>", ["| EU ¦ US | 20 |"]),
        (
            "<table><tr><td><img alt=Logo>SSO<td><img alt=Yes><td><svg aria-label=No></svg></table>",
            ["| SSO | Yes | No |"],
        ),
        ("<p role=tabpanel hidden>Tab<p aria-controls=a>Why?<p id=a style=display:none>So", ["Tab", "Why?", "So"]),
        ("<p aria-controls=a>Open<p id=a role=dialog hidden>Cookies", ["Open"]),
        pytest.param("<font>" * 3000 + "Deep", ["Deep"], id="deep"),
    ],
)
def test_page_gives_what_a_browser_shows(body, blocks):
    assert page(body).text == "".join(f"{block}\n\n" for block in blocks)


@pytest.mark.parametrize(
    "text", ["*a* _b_ `c` snake_case [1](/x)", "# “No” heading… 1\u00a0km", "- 5 <br> &amp; C:\\_x\\*", "> a | b"]
)
def test_quote_from_a_page_has_the_page_s_own_characters(text):
    assert Readable(page(text.replace("&", "&amp;").replace("<", "&lt;")).text).text == text


@pytest.mark.parametrize(
    ("body", "asks"),
    [
        ("<input type=PASSWORD>", True),
        ("<input type=text>", False),
        ("<input type=password hidden>", False),
        ("<a aria-controls=f></a><form id=f style='display: none'><p><input type=password></form>", False),
    ],
)
def test_page_asks_for_a_password_only_if_the_field_is_in_sight(body, asks):
    assert page(f"<h1>Welcome</h1>{body}").asks_for_password is asks


def test_every_part_of_a_long_struck_sentence_is_labelled():
    parts = page(f"<s>{'word ' * 100}</s>").text.split("[struck out: ")
    assert max(map(len, parts)) < 130
    assert "".join(parts).replace("]", "").split() == ["word"] * 100
