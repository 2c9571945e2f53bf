import pytest

from bot.errors import SourceError
from bot.sources.extract.html import cascade
from bot.sources.extract.html.page import read_html

HIDE = ".a{display:none}"
SCRIPT = "<script></script>"


def read(body, sheet=""):
    return read_html(f"<!doctype html><style>{sheet}</style><body>{body}").text.strip().replace("\n\n", "\n")


@pytest.mark.parametrize(
    ("sheet", "is_shown"),
    [
        (HIDE, False),
        (".A{display:none}", True),
        ("/* } */ q{content:'}'} .a { DISPLAY : None }", False),
        (f"{HIDE} .a{{display:inline}}", True),
        (f"#i{{display:inline}} {HIDE}", True),
        ("span{display:none!important} #i{display:inline}", False),
        (":where(#i){display:inline} span{display:none}", False),
        (":is(#i, q){display:inline} .a.b{display:none}", True),
        ("div > p .b, q{display:none}", False),
        (".absent, span:not(.absent){display:none}", False),
        (".absent{content:'}'} /* .absent */ .a{display:none}", False),
        ("b + span{display:none}", False),
        (".first ~ span{display:none}", False),
        ("[data-x='1 2']{display:none}", False),
        ("[data-x^='1']{display:none}", False),
        (r".md\:c{display:none}", False),
        (f"{HIDE} .a:lang(en){{display:inline}}", True),
        (".a::before{display:none} .a:after{display:none}", True),
        ("p:hover .a{display:none} .a:focus-within{display:none}", True),
        (f"{HIDE} p:hover .a{{display:inline}}", False),
        (".a:not(:focus-within){display:none}", False),
        (f"@media print{{{HIDE}}}", True),
        (f"@media not print{{{HIDE}}}", False),
        (f"@media print, screen{{{HIDE}}}", False),
        (f"@media only screen and (max-width: 600px){{{HIDE}}}", True),
        (f"@media (400px <= width < 60em){{{HIDE}}}", True),
        (f"@media (width >= 48rem){{{HIDE}}}", False),
        (f"{HIDE} @media (min-width:46.25em){{.a{{display:inline}}}}", True),
        (f"@media (prefers-color-scheme: dark){{{HIDE}}}", True),
        (f"@container (width < 9px){{{HIDE}}}", True),
        (f"{HIDE} @container (width > 9px){{.a{{display:inline}}}}", True),
        (f"@supports (display:grid){{{HIDE}}}", False),
        (f"@layer x{{#i{{display:inline}}}} {HIDE}", False),
        ("@layer x, y; @layer y{.a{display:inline}} @layer x{#i{display:none}}", True),
        ("p{color:red; .a{display:none}}", False),
        (".a{&.other{display:none} @media print{display:none}}", True),
        ("@keyframes a{span{display:none}}", True),
        (f"<![CDATA[ q{{}} {HIDE} ]]>", True),
        ("p{visibility:hidden} b{visibility:visible}", False),
        ("p{visibility:hidden} b, .a{visibility:visible}", True),
        ("body{display:none}", True),
    ],
)
def test_cascade_decides_what_a_desktop_reader_sees(sheet, is_shown):
    body = "<div lang=en><p><b class=first>Seen</b> <span id=i class='a b md:c' data-x='1 2'>maybe</span></div>"
    assert read(body, sheet) == ("Seen maybe" if is_shown else "Seen")


@pytest.mark.parametrize(
    ("sheet", "body", "text"),
    [
        (HIDE, "<p class=a style='display:block'>A", "A"),
        (".a{display:none!important}", "A<p class=a style='display:block'>B", "A"),
        ("", f"<style media=print>{HIDE}</style><p class=a>A", "A"),
        ("", f"<noscript><style>{HIDE}</style></noscript><p class=a>A", "A"),
        (HIDE, "<p aria-controls=x>Why?<p id=x class=a>So", "Why?\nSo"),
        ("[hidden]{display:none}", "<div hidden id=S:0>Streamed</div>", "Streamed"),
        (HIDE, f"{SCRIPT}<div class=a><h1>Title</h1><p class=a>Note</div>", "# Title"),
        (HIDE, f"{SCRIPT}<h1>Title</h1><article class=a>Old</article>", "# Title"),
        (".a{visibility:hidden}", f"{SCRIPT}<p class=a>Later", "[hidden: Later]"),
        (".a{position:absolute;left:-9999px}", "<p class=a>A", "[hidden: A]"),
        (".a{position:absolute;clip:rect(0,0,0,0)}", "<p class=a>A", "[hidden: A]"),
        (".a{opacity:0}", "<div class=a><p>A</div>", "[hidden: A]"),
        (".a{opacity:0}", f"{SCRIPT}<div class=a><p>A</div>", "A"),
        (".a{opacity:0;animation:in 1s forwards}", "<p class=a>A", "A"),
        (".a{font-size:0} b{font-size:9px}", "<p class=a><b>A</b><p class=a>B", "A\n[hidden: B]"),
    ],
)
def test_hidden_text_is_left_out_or_labelled(sheet, body, text):
    assert read(body, sheet) == text


@pytest.mark.parametrize(
    ("declarations", "text"),
    [
        ("text-decoration:underline line-through red", "10[struck out: 6]"),
        ("text-decoration-line:line-through", "10[struck out: 6]"),
        ("text-decoration-line:line-through;text-decoration:none", "106"),
        ("vertical-align:super", "10⁶"),
        ("vertical-align:sub", "10₆"),
        ("vertical-align:top;font-size:60%", "10⁶"),
        ("vertical-align:.4em", "10⁶"),
        ("position:relative;top:-.5em", "10⁶"),
        ("position:relative;bottom:-3pt", "10₆"),
        ("font-variant-position:super", "10⁶"),
        ("vertical-align:middle;top:-9px", "106"),
    ],
)
def test_style_strikes_raises_and_lowers(declarations, text):
    assert read("10<span class=a>6</span>", f".a{{{declarations}}}") == text
    assert read(f"10<span style='{declarations}'>6</span>") == text


@pytest.mark.parametrize(
    ("sheet", "body", "text"),
    [
        ("td{vertical-align:super}", "<table><tr><td>1<td>2</table>", "| 1 | 2 |"),
        ("b{position:relative;top:-1px}", "Only <b>20</b>", "Only 20"),
        ("b{vertical-align:top;display:inline-block}", "<b>$</b><b>20</b>", "$20"),
        ("sup{vertical-align:baseline}", "10<sup>6</sup>", "10⁶"),
        ("s{text-decoration:none}", "<s>9</s>", "9"),
        ("b{text-decoration:none}", "<s><b>9</b></s>", "[struck out: 9]"),
        ("b{display:inline-block}", "<s>9 <b>7</b></s>", "[struck out: 9] 7"),
    ],
)
def test_style_changes_text_only_where_it_changes_its_meaning(sheet, body, text):
    assert read(body, sheet) == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<input type=checkbox>Yes <input type=CHECKBOX checked>No", "☐ Yes ☒ No"),
        ("<input type=radio value=1>Yes <input type=radio checked>No", "☐ Yes ☒ No"),
        ("<input type=checkbox class=a id=x><label for=x>Audited</label>", "☐ Audited"),
        ("<label><input type=checkbox checked style='opacity:0'>Audited</label>", "☒ Audited"),
        ("<input type=checkbox class=a>Menu", "Menu"),
        ("<span role=checkbox aria-checked=false>Audited</span>", "☐ Audited"),
        ("In<select><option>Peru<optgroup><option selected>Chad</select>", "In Chad"),
        ("In<select><option>Peru<option>Chad</select>", "In Peru"),
        ("In<select multiple><option selected>A<option>B<option selected>C</select>", "In A, C"),
        ("Sum<input value=12><input value=34><input placeholder=56>", "Sum 12 34"),
        ("Key<input type=password value=a><input type=hidden value=b><input class=a value=c>", "Key"),
    ],
)
def test_form_control_reads_as_it_is_shown(body, text):
    assert read(body, HIDE) == text


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ("<tr><td>1<td rowspan=2>net<tr><td>2<tr><td>3<td>gross", ["1 | net", "2 | net", "3 | gross"]),
        ("<tr><td>1<td>a<td rowspan=2>net<tr><td>2", ["1 | a | net", "2 |  | net"]),
        ("<tr><td rowspan=0>A<td>1<tr><td>2<tbody><tr><td>B<td>3", ["A | 1", "A | 2", "B | 3"]),
        (f"<tr><td rowspan=2>{'a' * 99}<td>1<tr><td>2", [f"{'a' * 99} | 1", f"{'a' * 99} | 2"]),
        ("<tr><td>SSO<td><img class=a alt=Yes><img alt=No>", ["SSO | No"]),
    ],
)
def test_row_has_the_cells_that_are_seen_in_it(rows, lines):
    assert read(f"<table>{rows}</table>", HIDE).split("\n") == [f"| {line} |" for line in lines]


def test_password_field_that_a_sheet_hides_is_not_asked_for():
    assert not read_html(f"<style>{HIDE}</style>Text<form class=a><input type=password></form>").asks_for_password


def test_selectors_are_tried_only_where_they_can_match(monkeypatch):
    monkeypatch.setattr(cascade, "_MOST_VISITS", 200_000)
    body = "<div id=app>" + "".join(f"<p class=c{n}>A<b>B</b>" for n in range(1000))
    assert read(body, "".join(f"#app .c{n} b{{display:none}}" for n in range(1000))).split() == ["A"] * 1000
    with pytest.raises(SourceError) as refusal:
        read(body, "".join(f"p:nth-child({n}){{display:none}}" for n in range(1000)))
    assert refusal.value.problem == "too_slow"
