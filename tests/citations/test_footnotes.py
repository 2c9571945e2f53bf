from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.citations.evidence import Citation, CitedText, Document
from bot.citations.number import add_footnotes
from bot.citations.sentences import sentences_in
from bot.citations.signs import fold
from bot.content import Content
from bot.report import Source
from bot.text.urls import page_key
from tests.citations.test_readable import MARKUP
from tests.samples import GUIDE, IDLE, READS, SPEC, STREAMS, WRITES

LINKABLE = {page_key(url): url for url in (SPEC, GUIDE)}
FILLER = "".join(f"Sentence {word} fills the page with unrelated matter. " for word in ["one", "two", "six", "ten"])


def document(text, url=SPEC, **fields):
    return Document(Source(url=url, content=Content(text=text), **({"status": "read"} | fields)))


def cite(text, passage, index=0, start=None):
    start = text.index(passage) if start is None else start
    return Citation(passage, document=index, chars=(start, start + len(passage)))


def footnote_of(text, passage=None, claim="A claim", **fields):
    _, (footnote,) = add_footnotes(
        [CitedText(claim, [cite(text, passage or text)])], [document(text, **fields)], LINKABLE
    )
    return footnote


def from_search(cited, *documents):
    return add_footnotes([CitedText("A stream", [Citation(cited, url=SPEC, from_search=True)])], documents, LINKABLE)[1]


def test_numbers_follow_first_use_and_overlapping_passages_share_one():
    text = f"{IDLE} {WRITES} {READS}"
    passages = [READS, f"{IDLE} ", READS, f"{IDLE} {WRITES} "]
    answer, footnotes = add_footnotes(
        [CitedText(f"{name} ", [cite(text, p)]) for name, p in zip("abcd", passages, strict=True)], [document(text)], {}
    )
    assert answer == "a [1] b [2] c [1] d [2]"
    assert [text[footnote.start : footnote.end] for footnote in footnotes] == [READS, f"{IDLE} {WRITES}"]


@pytest.mark.parametrize("index", [0, 1, 7, None])
def test_wrong_document_index_is_corrected(index):
    documents = [document(IDLE), document(READS, GUIDE)]
    _, (footnote,) = add_footnotes([CitedText("a", [cite(READS, READS, index)])], documents, {})
    assert (footnote.url, footnote.status) == (GUIDE, "found")


def test_sentence_in_two_sources_goes_to_the_one_that_was_cited():
    _, (footnote,) = add_footnotes([CitedText("a", [cite(IDLE, IDLE, 1)])], [document(IDLE), document(IDLE, GUIDE)], {})
    assert footnote.url == GUIDE


@pytest.mark.parametrize("emoji_width", [1, 2])
def test_emoji_before_the_span_does_not_move_it_to_a_twin(emoji_width):
    text = "😀" * 80 + f" {IDLE} {IDLE} {IDLE}"
    start = 81 + len(IDLE) + 1
    claim = CitedText("a", [cite(text, IDLE, start=start + 80 * (emoji_width - 1))])
    _, (footnote,) = add_footnotes([claim], [document(text)], {})
    assert (footnote.start, footnote.quote) == (start, IDLE)


def test_quote_that_is_not_in_its_source_is_kept_and_marked():
    answer, (footnote,) = add_footnotes(
        [CitedText("a", [cite("", IDLE.replace("25", "2.5"), start=0)])], [document(IDLE)], {}
    )
    assert (answer, footnote.status, footnote.link, footnote.start) == ("a [1]", "missing", SPEC, None)


def test_search_result_and_block_citations_are_looked_up_by_their_words():
    citations = [Citation(READS, url=GUIDE, blocks=(0, 1)), Citation(IDLE, document=0, blocks=(3, 4))]
    _, footnotes = add_footnotes([CitedText("a", citations)], [document(f"{IDLE} {READS}"), document(READS, GUIDE)], {})
    assert [(footnote.url, footnote.status) for footnote in footnotes] == [(GUIDE, "found"), (SPEC, "found")]


def test_navigation_debris_is_left_out():
    text = (
        f"[![logo](/a.svg)![dark](/b.svg)](/)Home\n\nSearch...\n\n* [Try the gateway](/t)\n\nMenu\n\n# Docs\n\n{IDLE} "
    )
    footnote = footnote_of(text, text[text.index("[dark") :], "The gateway closes connections")
    assert footnote.quote == text[footnote.start : footnote.end] == IDLE


@pytest.mark.parametrize(
    ("text", "claim", "quote"),
    [
        (f"## Gateway\n\n{READS}", "Gateway: reads are retried", f"Gateway\n{READS}"),
        ("## Deprecated\n\nUse the v1 endpoint.", "Avoid it", "Deprecated\nUse the v1 endpoint."),
        ("**Don't**\n\nStore the key in git.", "Keep it out", "Don't\nStore the key in git."),
        ("## Unsupported\n\n- Windows 7\n\nAsk us about it.", "Old ones", "Unsupported\nWindows 7\nAsk us about it."),
        (f"[Learn more](/a)[## Gateway (Python)\n\n{READS}", "Gateway retries", f"Gateway (Python)\n{READS}"),
        ("Supported systems:\n\n* Linux\n* macOS", "שתי מערכות", "Supported systems: Linux\nmacOS"),
        ("| Plan | Price |\n|---|---|\n| Team | $12 |", "Team costs $12", "Team | $12"),
        (f"{FILLER}{IDLE} {FILLER}", "Idle connections are closed", IDLE),
        (f"{IDLE} {FILLER * 2}{READS}", "Idle connections close; reads are retried", f"{IDLE} … {READS}"),
        ("![A chart of idle time.](/c.png)", "A chart", "A chart of idle time."),
    ],
)
def test_excerpt_shows_what_bears_on_the_claim(text, claim, quote):
    footnote = footnote_of(text, "A chart of idle time." if text[0] == "!" else None, claim)
    assert (footnote.quote, footnote.status) == (quote, "found")


@pytest.mark.parametrize(
    ("filler", "heart"), [("and so on ", "the ceiling is 4.75 percent "), ("还有别的事情", "上限是百分之五")]
)
def test_very_long_sentence_without_clauses_keeps_its_opening_and_the_claims_words(filler, heart):
    quote = footnote_of(f"Never {filler * 300}{heart}{filler * 300}", claim=heart).quote
    assert quote.startswith(f"Never {filler}")
    assert heart.strip() in quote
    assert len(quote) < 1_220


def test_snippet_of_a_fetched_page_grows_to_its_sentence():
    (footnote,) = from_search(STREAMS.replace("&", "&amp;")[10:146] + "...", document(f"{IDLE} {STREAMS} {READS}"))
    assert (footnote.quote, footnote.status) == (STREAMS, "found")


def test_stitched_snippet_is_found_part_by_part():
    page = document(f"{IDLE} {FILLER * 3}{READS}")
    assert [footnote.quote for footnote in from_search(f"1/2/27 · {IDLE} ... {READS[:33]}...", page)] == [IDLE, READS]


@pytest.mark.parametrize(
    ("documents", "status"),
    [
        ([], "snippet"),
        ([document(IDLE, status="partial")], "snippet"),
        ([document(IDLE)], "missing"),
        ([document("It costs 150 dollars & 15 cents.", GUIDE)], "snippet"),
    ],
)
def test_snippet_that_is_not_found_shows_only_whole_words(documents, status):
    (footnote,) = from_search("It costs 150 dollars &amp; 15...", *documents)
    assert (footnote.quote, footnote.status) == ("It costs 150 dollars & …", status)


@pytest.mark.parametrize(
    ("text", "passage", "url", "link"),
    [
        (IDLE, None, SPEC, "#:~:text=The gateway closes any,idle for 25 seconds."),
        ("Short and sweet.", None, SPEC + "#part:~:text=old", "#part:~:text=Short and sweet."),
        (
            f"The gateway closes any door. {IDLE}",
            IDLE,
            SPEC,
            "#:~:text=The gateway closes any connection,idle for 25 seconds.",
        ),
        ("It rose by two. Then it fell. It rose.", "It rose.", SPEC, "#:~:text=It rose."),
        ("Costs:\n\n* one [thing](/a)\n* another thing", None, SPEC, "#:~:text=Costs:,another thing"),
    ],
)
def test_link_names_the_passage(text, passage, url, link):
    assert unquote(footnote_of(text, passage, url=url).link) == SPEC + link


def test_repeated_passage_gets_a_prefix_and_separators_are_escaped():
    text = "Yes, so-so. Second time around. Yes, so-so."
    _, (footnote,) = add_footnotes([CitedText("a", [cite(text, "Yes, so-so.", start=32)])], [document(text)], {})
    assert footnote.link == f"{SPEC}#:~:text=Second%20time%20around.-,Yes%2C%20so%2Dso."


@given(MARKUP, st.data())
def test_any_span_gives_one_footnote_made_of_the_sources_letters(text, data):
    start = data.draw(st.integers(0, len(text)))
    passage = text[start : data.draw(st.integers(start, len(text)))]
    answer, (footnote,) = add_footnotes([CitedText("word", [cite(text, passage, start=start)])], [document(text)], {})
    assert answer == "word [1]"
    assert footnote.status == "found" or not passage
    letters = iter(fold(text))
    assert all(letter in letters for letter in fold(footnote.quote) if letter.isalpha())


def test_claim_in_another_language_gets_all_that_it_cites_or_the_neighbours_of_its_one_shared_word():
    claim, text = "השער של Acme סוגר חיבורים", f"Acme launched it in 2019. {IDLE} {FILLER * 3}".strip()
    assert footnote_of(text, claim=claim).quote == text
    quote = footnote_of(f"{text} {FILLER * 3}", claim=claim).quote
    assert (IDLE in quote, len(quote) < 350) == (True, True)


def test_same_words_in_two_places_are_two_passages():
    text = "Free plan. Support is extra. Team plan. Support is extra."
    claims = [CitedText("a ", [cite(text, "Support is extra.", start=start)]) for start in (11, 40)]
    assert add_footnotes(claims, [document(text)], {})[0] == "a [1] a [2]"


def test_snippet_is_not_found_when_the_part_that_the_claim_rests_on_has_changed():
    cited = Citation(f"{IDLE} ... It costs $20 per user a month.", url=SPEC, from_search=True)
    page = document(f"{IDLE} It costs $30 per user a month.")
    assert add_footnotes([CitedText("The price is $20", [cited])], [page], {})[1][0].status == "missing"


@pytest.mark.parametrize(
    ("cited", "quote", "words"),
    [
        ("... It opens at nine.", "… It opens at nine.", "It opens at nine."),
        ("&gt; 65: pass *args, a*b", "> 65: pass *args, a*b", "> 65: pass *args, a*b"),
        ("", "", ""),
    ],
)
def test_snippet_is_shown_verbatim_and_linked_without_its_dots(cited, quote, words):
    (footnote,) = from_search(cited)
    assert (footnote.quote, unquote(footnote.link.partition("text=")[2])) == (quote, words)


def test_dot_in_a_name_ends_no_sentence():
    text = "In calls to .C, .Call and os.Open() it fails. It was so.Then it ended."
    sentences = [text[start:end] for start, end in sentences_in(text, 0, len(text))]
    assert sentences == ["In calls to .C, .Call and os.Open() it fails.", "It was so.", "Then it ended."]
