"""Markdown read into blocks, and written back."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.citations.answer import write_answer
from bot.text.from_markdown import read_answer, read_markdown
from bot.text.spans import LOOKALIKE, Block, Span, plain
from bot.text.to_markdown import write_markdown
from bot.text.urls import page_key
from tests.samples import SPEC
from tests.strategies import ANSWERS, MARKDOWN, SIGNS, WORDS, in_order, letters, texts

LINKABLE = {page_key(SPEC): SPEC}
_RARELY = st.sampled_from([False, False, True])
SPANS = st.builds(
    Span,
    texts(WORDS, SIGNS, [*" #*_/.a1", " #"], most=3),
    st.sampled_from([None, None, None, SPEC]),
    _RARELY,
    _RARELY,
    _RARELY,
    _RARELY,
    marker=st.none(),
)


def visible(blocks):
    return "".join(plain(span for block in blocks for span in block.all_spans()).split())


def outline(blocks):
    """The kind and text of each block. Items count as paragraphs, since one under an empty item becomes its text."""
    return [(block.kind.replace("item", "paragraph"), visible([block])) for block in blocks if visible([block])]


@given(
    ANSWERS | texts(["\n", "\n\n", "  ", "- ", "1. ", "2. ", "> ", "# ", "```", "-", "="], ["a", " ", "\n- ", "\\#"])
)
def test_markdown_that_was_read_is_written_as_the_same_text(markdown):
    blocks = read_markdown(markdown)
    assert outline(read_markdown(write_markdown(blocks))) == outline(blocks)


@given(st.lists(SPANS, max_size=4), st.sampled_from(["paragraph", "heading", "item", "table"]))
def test_any_spans_read_back_as_the_same_text(spans, kind):
    block = Block(kind, rows=[[spans], [spans]]) if kind == "table" else Block(kind, spans)
    assert outline(read_markdown(write_markdown([block]))) == outline([block])


@given(ANSWERS, st.lists(st.integers(0, 60), max_size=3))
def test_markers_are_ours_and_links_allowed_wherever_the_citations_fall(text, cuts):
    edges = [0, *sorted(cuts), len(text) + 60]
    claims = [(text[edges[at] : edges[at + 1]], [at + 1] * (at < len(cuts))) for at in range(len(cuts) + 1)]
    answer = write_answer(claims, LINKABLE)
    spans = [span for block in read_answer(answer) for span in block.all_spans()]
    assert sorted(span.marker for span in spans if span.marker) == list(range(1, len(cuts) + 1))
    assert {span.url for span in spans} <= {None, SPEC}
    assert not re.search("[\ufdd0\ufdd1]", answer)
    for block in read_answer(answer):
        assert block.kind == "code" or not LOOKALIKE.search(
            plain(Span("x") if s.code or s.marker else s for s in block.spans)
        )
    for outer in MarkdownIt().enable("table").parse(answer):
        for token in [outer, *(outer.children or [])]:
            assert token.type not in ("html_block", "html_inline", "image") or token.content == "<br>"
            assert token.type != "link_open" or token.attrs["href"] == SPEC


@given(texts(["word", "מילה", "词语"], SIGNS, [piece for piece in MARKDOWN if not re.search("```|~~~|]\\(|&", piece)]))
def test_no_word_is_lost_or_moved(text):
    text = re.sub(r"(?<=])\(|(?<=```)|(?<=~~~)", "\n", text)  # A link's target and a fence's language are not shown.
    shown = visible(read_answer(write_answer([(text, [])], LINKABLE)))
    assert in_order(re.findall("word|מילה|词语", text), re.findall("word|מילה|词语", letters(shown)))


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("~~\\~5 ms~~", [("paragraph", "~5ms")]),
        ("# Press `#`", [("heading", "Press#")]),
        ("- a\n\n  -\n- b", [("paragraph", "a"), ("paragraph", "b")]),
        ("|`<br>`|\n|-|", [("table", "<br>")]),
        ("10. ```\n    a\n    ```", [("code", "a")]),
        ("> (**a**) **b**", [("paragraph", "(a)b")]),
        ("*" * 2000 + "word" + "*" * 2000, [("paragraph", "*" * 2000 + "word" + "*" * 2000)]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_awkward_markdown_keeps_its_text_and_its_kind(text, blocks):
    assert outline(read_answer(write_answer([(text, [])], {}))) == blocks


@pytest.mark.parametrize("sign", ["> ", "- ", "1. "])
def test_words_survive_any_depth(sign):
    assert visible(read_answer(write_answer([(sign * 120 + "word", [])], {}))).endswith("word")


def test_emphasis_that_markdown_cannot_express_is_dropped_without_forming_a_link():
    spans = [Span("https"), Span("://evil", bold=True), Span(".example/x")]
    assert write_markdown([Block("paragraph", spans)]) == "`https://evil.example/x`"


def test_code_in_a_line_is_written_on_one_line():
    assert write_markdown([Block("paragraph", [Span("a\n# b", code=True)])]) == "`a # b`"
