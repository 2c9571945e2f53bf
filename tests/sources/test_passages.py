import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.citations.evidence import Citation
from bot.citations.extract import Extract
from bot.content import Content
from bot.report import Source
from bot.sources.passages import best_first, passages_of, scores_of
from bot.text.urls import find_urls

PIECES = [
    "Word",
    "two words. ",
    "\n",
    "\n\n",
    " ",
    "。",
    "文",
    "# ",
    "- ",
    " | ",
    "**",
    "x" * 90,
    "https://a.example/b.C ",
    "שלום",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=150).map("".join)
FORMS = st.sampled_from(["markdown", "wrapped", "lines"])


@given(TEXTS, FORMS, st.sets(st.integers(1, 2000), max_size=4))
def test_passages_hold_all_the_text_and_stay_on_their_page(text, form, breaks):
    content = Content(text=text, form=form, page_starts=[0, *sorted(at for at in breaks if at < len(text))])
    passages = list(passages_of(content, 100))
    assert "".join("".join(text[start:end] for start, end in passages).split()) == "".join(text.split())
    assert all(end - start <= 130 and content.page_at(start) == content.page_at(end - 1) for start, end in passages)


@given(TEXTS, FORMS)
def test_blocks_hold_all_the_text_but_no_url_and_each_leads_back_to_its_place(text, form):
    extract = Extract(Source(url="", status="read", content=Content(text=text, form=form)))
    assert all(block.strip() and not find_urls(block) for block in extract.blocks)
    if "https" not in text:
        assert "".join(extract.blocks).strip() == text.strip()
        for index, block in enumerate(extract.blocks):
            if "Word" in block:
                assert (
                    "Word" in extract.readable.text[slice(*extract.confirm(Citation(block, blocks=(index, index + 1))))]
                )


def test_a_block_is_a_sentence_or_a_row_with_its_markup_and_indentation():
    text = "# Costs\n\n- It is **low**. Dr. Doe agrees.\n\n| a | It rose. It fell. |\n"
    assert Extract(Source(url="", status="read", content=Content(text=text))).blocks == [
        "# Costs\n\n",
        "- It is **low**. ",
        "Dr. Doe agrees.\n\n",
        "| a | It rose. It fell. |\n",
    ]


@pytest.mark.parametrize(
    ("question", "wanted", "other"),
    [
        ("When does it terminate?", "Termination follows notice.", "When it does rain, it pours."),
        ("מהי התקופה?", "הַחוֹזֶה חל לתקופה של שנה.", "מהי הסיבה לכך."),
        ("ما هي المدة؟", "ويسري العقد لمدة سنة والمدة ثابتة.", "ما هي الأسباب."),
        ("合同期限是多久", "本合同期限为一年。", "天气是很好的。"),
        ("error 4012", "Code 4012 means a lost lease.", "Code 40120 is no error."),
        ("resume", "Send a RÉSUMÉ.", "Send a letter."),
    ],
)
async def test_words_match_through_endings_prefixes_and_accents(question, wanted, other):
    scores = await scores_of([other, other, wanted, other], question)
    assert scores.index(max(scores)) == 2


def test_neighbours_of_a_match_follow_it_and_the_rest_are_left():
    assert best_first([0, 0, 3, 0, 0, 0]) == [2, 1, 3]
