import pytest

from bot.citations.readable import Readable
from bot.sources.extract import limits
from bot.sources.extract.formats import extract

HEBREW = "השרת סוגר כל חיבור שלא היה בשימוש במשך עשרים וחמש שניות.\n"
LOG = "2024-03-01 12:00:00 INFO the connection was closed\n"


def page(body):
    return extract(f"<!doctype html><title>A  page</title><body>{body}".encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1255"])
def test_text_reads_the_same_in_any_encoding(encoding):
    assert extract((HEBREW * 2).replace("\n", "\r\n").encode(encoding)).text == HEBREW * 2


@pytest.mark.parametrize("encoding", ["utf-8", "cp1255"])
def test_letters_after_a_megabyte_of_ascii_are_read(encoding):
    assert extract((LOG * 25_000 + HEBREW).encode(encoding)).text.endswith(HEBREW)


@pytest.mark.parametrize(
    ("data", "media_type", "text"),
    [
        ("да".encode("koi8-r"), "text/plain; charset=KOI8-R", "да"),
        (HEBREW.encode(), "text/plain; charset=windows-1251", HEBREW),
        (HEBREW.encode("cp1255"), "text/plain; charset=utf-8", HEBREW),
        (HEBREW.encode(), "text/plain; charset=nonsense", HEBREW),
        (HEBREW.encode(), "text/plain; charset=zlib", HEBREW),
        (HEBREW.encode() + b"\xff.", "text/html; charset=utf-8", HEBREW + "\ufffd."),
    ],
)
def test_declared_charset_is_a_hint(data, media_type, text):
    assert extract(data, media_type=media_type).text == text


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
        ("<ol start=3><li><p>Three<ul><li>Inner</ul><li>Four</ol>", ["3. Three", "- Inner", "4. Four"]),
        ("<table><tr><th colspan=2>A<th>B<tr><td><p>1<p>2<td><td>3</table>", ["| A |  | B |", "| 1 2 |  | 3 |"]),
        ("<table><tr><td>Side<td><h1>Title</h1>Text</table>", ["Side", "# Title", "Text"]),
        ("<pre>if a:\n  <b>b</b> *= 2</pre>One<br>Two", ["```\nif a:\n  b *= 2\n```", "One", "Two"]),
        ("10<sup>2</sup> m<sup>2</sup>", ["10^2 m2"]),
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
