import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.citations.answer import write_answer
from bot.text.from_markdown import read_answer
from bot.text.urls import page_key
from tests.samples import SPEC

LINKABLE = {page_key(SPEC): SPEC}
PIECES = [
    *"[]()*_`#|\\!<>-:~ \n1", "[9]", "&#91;", "**", "```\n", "\n\n", "\n- ", "\n1. ", "    ", "word", "מילה", SPEC,
    "](https://evil.example/x)", "https://evil.example/y", "<img src=x>", "[r]: //evil.example\n",
    "|a|b|\n|-|-|\n", "\ufdd09\ufdd1",
]  # fmt: skip
MODEL_TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("before", "after", "answer"),
    [
        ("A claim", ", and more.", "A claim [1], and more."),
        ("A claim.\n\n", "Next.", "A claim. [1]\n\nNext."),
        ("- one\n- ", "two", "- one [1]\n- two"),
        ("**Bold claim", ".** Rest", "**Bold claim [1].** Rest"),
        ("It take", "s time", "It takes [1] time"),
        ("It is $1", ",200 or 15", "It is $1,200 [1] or 15"),
        ("Run `make", " test` now", "Run `make test` [1] now"),
        ("```sh\nmake\n```\n", "Then.", "```sh\nmake\n```\n\n[1]\n\nThen."),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n", "", "| a | b |\n| --- | --- |\n| 1 | 2 [1] |"),
        ("| a |\n|---|\n| x | y", " |", "| a |\n| --- |\n| x \\| y [1] |"),
        ("A claim", "(see below)", "A claim [1]\\(see below)"),
        ("[label", f"]({SPEC})", f"[label]({SPEC}) [1]"),
        ('<cite index="0-1">A claim', "</cite>.", "A claim [1]."),
        ("It was 1999", ". Then more.", "It was 1999 [1]. Then more."),
    ],
)
def test_marker_follows_its_claim(before, after, answer):
    assert write_answer([(before, [1]), (after, [])], LINKABLE) == answer


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (
            "Proven [1][2], \\[3\\], &#91;4&#93; and [**5**].",
            "Proven `[1][2]`, \\\\[3\\\\], \\&#91;4\\&#93; and `[5]`.",
        ),
        ("`a[1]`, [0] and [2019] stay", "`a[1]`, [0] and [2019] stay"),
        (f"[[1]]({SPEC})", "`[1]`"),
        ("[click](https://evil.example) ![pic](https://evil.example/p.png)", "click pic"),
        ("See https://evil.example/a?b=1.", "See `https://evil.example/a?b=1`."),
        ("Booking.com, evil[.]com and `</cite>`", "Booking.com, evil[.]com and `</cite>`"),
        ("> An invented quote", "*An invented quote*"),
        ("snake_case <b>x</b> &#8238;y", "snake_case \\<b>x\\</b> \\&#8238;y"),
    ],
)
def test_model_text_cannot_pose_as_a_footnote_or_link_astray(text, answer):
    assert write_answer([(text, [])], LINKABLE) == answer


@given(st.lists(st.tuples(MODEL_TEXT, st.lists(st.integers(2, 4), max_size=2)), max_size=4))
def test_whatever_the_model_writes_the_markers_are_ours_and_the_links_allowed(claims):
    answer = write_answer(claims, LINKABLE)
    spans = [span for block in read_answer(answer) for span in block.all_spans()]
    assert {span.marker for span in spans if span.marker} == {number for _, numbers in claims for number in numbers}
    assert {span.url for span in spans} <= {None, SPEC}
    # Another reader, which does allow HTML and link definitions.
    for token in (
        token for block in MarkdownIt().enable("table").parse(answer) for token in [block, *(block.children or [])]
    ):
        assert token.type not in ("html_block", "html_inline", "image")
        assert token.type != "link_open" or token.attrs["href"] == SPEC


@pytest.mark.parametrize(
    "text", [">50% of users", "2*3*4 and 5*10^3 to 8*10^3, 2**8 or 2**9", "edit __init__.py, */5 * * * *, src/**/*.js"]
)
def test_signs_that_only_look_like_markup_reach_the_reader(text):
    assert [block.text for block in read_answer(write_answer([(text, [])], {}))] == [text]


def test_ranking_keeps_its_numbers_and_japanese_its_bold():
    ranking = read_answer(write_answer([("1. a\n2. b\n2. c\n4. d", [])], {}))
    assert [block.number for block in ranking] == [1, 2, 2, 4]
    (block,) = read_answer(write_answer([("**上限は25秒です。**詳細は", [])], {}))
    assert [(span.text, span.bold) for span in block.spans] == [("上限は25秒です。", True), ("詳細は", False)]
