import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.citations.context import SIDE_CHARS, context_of
from bot.citations.evidence import Citation, Document
from bot.citations.readable import Readable
from bot.content import Content
from bot.report import Source
from tests.samples import IDLE, SPEC, filler


def bracketed(context):
    text = context.text
    for start, end in reversed(context.quoted):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    return text


def shown(text, window=None, form="markdown"):
    document = Document(Source(url=SPEC, status="read", content=Content(text=text, form=form)), window)
    return bracketed(document.footnote([document.in_source(document.search(Citation(IDLE)))], [IDLE]).context)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"It is **not** so that: {IDLE} See [the guide](/g).", f"«It is not so that: {IDLE}» See the guide."),
        (f"Far above.\n\n# Myths\n\n- {IDLE}\n\nNext.\n\nFar below.", f"Far above.\n«Myths\n{IDLE}»\nNext."),
        (f"{'Long. ' * 70}\n\n{IDLE}\n\n{'Long. ' * 70}", f"«{IDLE}»"),
        (f"Above.\n\n{'It goes on. ' * 20}{IDLE}", f"{'It goes on. ' * 20}«{IDLE}»"),
        (f"Not true:\n\n1. One.\n2. Two.\n3. {IDLE}\n\n# Facts", f"«Not true:»\nOne.\nTwo.\n«{IDLE}»"),
        (f"It is long. Not true:\n\n- {IDLE}", f"«It is long. Not true:\n{IDLE}»"),
    ],
)
def test_quote_stands_in_its_paragraph_and_a_bare_one_between_short_neighbours(text, expected):
    assert shown(text) == expected


def test_long_paragraph_is_cut_between_sentences():
    text = shown(" ".join([*filler(1, 30).splitlines(), IDLE, *filler(2, 30).splitlines()]))
    assert (text[:8], text[-12:]) == ("… Lot 1x", "in spring. …")
    assert len(text) < 2 * SIDE_CHARS + len(IDLE) + 10


@pytest.mark.parametrize("form", ["markdown", "wrapped"])
def test_paragraph_runs_on_outside_the_passage_that_claude_was_given(form):
    text = f"This was wrong. {IDLE} It never did."
    assert shown(text, (16, 16 + len(IDLE)), form) == f"This was wrong. «{IDLE}» It never did."


@given(
    st.lists(st.sampled_from(["word ", "End. ", "\n\n", "\n", "词", "- ", "# ", "x" * 700, "\x1b"]), min_size=1),
    st.data(),
)
def test_marked_words_are_the_quotes_own(pieces, data):
    page = Readable("".join([*pieces, "Last."]))
    text = page.text
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)), min_size=2, max_size=6)))
    runs = list(zip(edges[::2], edges[1::2], strict=False))
    context = context_of(page, runs)
    marked = [context.text[start:end].split() for start, end in context.quoted]
    assert marked == [text[start:end].replace("\x1b", "").split() for start, end in runs]
