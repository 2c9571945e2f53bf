"""Apart from deliberate markup and what safety forbids, the reader gets each character that Claude wrote."""

import io
import json
import re

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from bot.citations.answer import write_answer
from bot.render.export.word import write_word
from bot.render.formats import render
from bot.text.from_markdown import read_answer
from bot.text.spans import plain
from tests.samples import report_of
from tests.standins.slack_rules import shown, walk

LITERALS = [
    r"C:\Users\sam\.ssh\config", r"\\server\share\_old\*.txt", "D:\\", r"^\d+\.\d*$", r"\(x\)", r"\[a\]", r"\\",
    "COUNT(*)", "$.a[*].b[*]", "*.py", "**/build/**", "2*3*4", "x**2", "f(*args)", "**kwargs", '"*"', "A*", "/*c*/",
    r"$\hat{a}_{i}", r"\hat{b}_{j}$", "$x^*y^*$", r"$\|x\|$", "_id", "class_", "__init__", "__FILE__", "a_b_c",
    "sys.argv[1]", "m[2][3]", "handlers[0](event)", "<std::vector>", "List<T>", "&nbsp;", "&amp;", "~5", ">=3", "C#",
]  # fmt: skip


def report_saying(text, **fields):
    return report_of(write_answer([(text, [])], {}), **fields)


def as_read(markdown):
    return "\n".join(plain(block.all_spans()) for block in read_answer(markdown))


def in_each_format(report):
    word = docx.Document(io.BytesIO(write_word(report)))
    texts = {
        "text": render(report, "text").replace("`", ""),
        "markdown": as_read(render(report, "markdown")),
        "json": as_read(json.loads(render(report, "json"))["answer"]),
        "slack": "".join(map(shown, json.loads(render(report, "slack")))),
        "html": LexborHTMLParser(render(report, "html")).body.text(),
        "word": "".join(word.element.body.xpath("//w:t/text()")),
    }
    return {name: re.sub("[\u200e\u200f]", "", text) for name, text in texts.items()}


@pytest.mark.parametrize(
    "text",
    [
        r"It is in C:\Users\sam\.ssh\config now",
        "COUNT(*) counts every row, so prefer COUNT(*)",
        "Read sys.argv[1] first",
        r"$\hat{a}_{i} + \hat{b}_{j}$",
        ">>> print(x)",
        "* * * * * backup.sh",
        "2**10 and 3**4",
        "Use **kwargs or width**2",
        "char *p and char* q",
        "# of users: 5",
    ],
)
def test_symbols_reach_the_reader_in_every_format(text):
    assert [name for name, written in in_each_format(report_saying(text)).items() if text not in written] == []


@given(
    st.lists(st.sampled_from([*LITERALS, "word", "and"]), min_size=1, max_size=6).map(" ".join),
    st.sampled_from(["{}", "- {}", "## {} now", "**Use {} now** and *not* that", "|a|b|\n|-|-|\n| c | {} |"]),
)
def test_no_character_is_lost_but_deliberate_markup(words, frame):
    words = words.replace(r"$\|x\|$", "x") if "|" in frame else words  # In a table, \| is how a bar is written.
    report = report_saying(frame.format(f"See {words}"))
    assert [name for name, written in in_each_format(report).items() if f"See {words}" not in written] == []
    assert "**Use" not in as_read(report.answer) or "**kwargs" in words


@pytest.mark.parametrize(
    ("text", "bold", "italic"),
    [
        ("**Use COUNT(*)**, *not* **a*b**.", "Use COUNT(*)a*b", "not"),
        ("***All*** and **bold *both***", "Allbold both", "Allboth"),
        ("***Both** italic* (**API**s)", "BothAPI", "Bothitalic"),
        ('**Pass *args** or *"this"*', "Pass *args", '"this"'),
        ("ה**ספר** **a**/**b**", "ספרab", ""),
        ("**10**x faster, **$1.2**M and **5**GB", "10$1.25", ""),
        ("**Section 5**(a) and **Total**(net)", "Section 5Total", ""),
        ("Python**很好**，使用**Python**3版本", "很好Python", ""),
        ("**$5/month*** or **Pro plan***: billed annually", "$5/monthPro plan", ""),
        ("**Use n**k here**", "Use n**k here", ""),
    ],
)
def test_deliberate_emphasis_is_kept(text, bold, italic):
    (block,) = read_answer(report_saying(text).answer)
    assert [plain(span for span in block.spans if getattr(span, style)) for style in ("bold", "italic")] == [
        bold,
        italic,
    ]


@pytest.mark.parametrize("item", ["+ 5%", "- 5%", "# of users"])
@pytest.mark.parametrize("bullet", ["-", "1."])
def test_sign_that_opens_an_item_is_kept(bullet, item):
    assert [block.text for block in read_answer(report_saying(f"{bullet} {item}").answer)] == [item]


def test_index_that_looks_like_a_footnote_is_set_as_code():
    assert report_saying("Read sys.argv[1] or [2].").answer == "Read `sys.argv[1]` or `[2]`."


@pytest.mark.parametrize("cell", ["`int | None`", r"`int \| None`", "P(A|B)", "the |x| norm"])
def test_bar_in_a_cell_moves_no_other_cell(cell):
    (table,) = read_answer(report_saying(f"| Name | Type | Use |\n|---|---|---|\n| a | {cell} | b |").answer)
    assert list(map(plain, table.rows[1])) == ["a", cell.replace("`", "").replace("\\", ""), "b"]


@pytest.mark.parametrize("indent", ["  ", "   ", "    ", "\t", " " * 8])
def test_sub_list_stays_under_its_item_however_far_it_is_indented(indent):
    lines = ["1. One", "@- Inner", "@@- Deep", "@- Next", "2. Two", "@```", "@  - code", "@```"]
    text = "\n".join(lines).replace("@", indent)
    blocks = read_answer(report_saying(text).answer)
    assert [(block.text.strip(), block.depth) for block in blocks] == [
        *(("One", 0), ("Inner", 1), ("Deep", 2), ("Next", 1), ("Two", 0), ("- code", 1))
    ]


@pytest.mark.parametrize("name", ["Corio", "**Corio**", "Windows 11"])
def test_figure_after_a_latin_name_stays_beside_its_hebrew_unit(name):
    report = report_saying(f"- {name}: 5 שנים", language="he")
    (message,) = json.loads(render(report, "slack"))
    texts = [
        "".join(part["text"] for part in walk(message["blocks"]) if part.get("type") == "text"),
        LexborHTMLParser(render(report, "html")).body.text(),
        "".join(docx.Document(io.BytesIO(write_word(report))).element.body.xpath("//w:t/text()")),
    ]
    assert all(f"{name.strip('*')}\u200f: 5 שנים" in text for text in texts)
