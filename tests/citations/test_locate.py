"""Finding quotes, snippets and quoted words in any page."""

import html
import re
import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bot.citations.evidence import Citation, CitedText
from bot.citations.locate import Locator
from bot.citations.number import add_footnotes
from bot.citations.quoted_words import misquotes
from bot.citations.signs import fold
from bot.citations.snippets import find_snippet, snippet_footnote
from bot.content import Content
from bot.report import Report, Source
from tests.citations.test_footnotes import document
from tests.samples import SPEC, note, report_of
from tests.strategies import ANSWERS, SIGNS, WORDS, in_order, letters, texts

# A sign at a token's edge may belong to a number in the next token, which then cannot be quoted without it.
SIGN_AT_EDGE = re.compile(r"^\s*[$€%]|[<>$€]\s*$")
TOKEN = texts(WORDS, WORDS, [*"-.,<>$€%()"], most=3).filter(
    lambda token: fold(token) and not SIGN_AT_EDGE.search(token)
)
TOKENS = st.lists(TOKEN, min_size=1, max_size=8)
FIGURES = texts([*"1250"], [*".,- "], [" mg", "x"], most=8)


def run_of(tokens, data):
    first = data.draw(st.integers(0, len(tokens) - 1))
    return " ".join(tokens[first : first + data.draw(st.integers(1, 5))])


@given(TOKENS, st.sampled_from([0, 390, 395, 398]), st.data())
def test_passage_of_the_text_is_found_where_its_letters_are(tokens, margin, data):
    text, quote = " ".join(["z" * margin, *tokens]), run_of(tokens, data)
    assume(fold(quote))
    span = Locator(text).find(quote, near=data.draw(st.integers(0, len(text))))
    assert span
    assert fold(quote) in fold(text[slice(*span)])
    assert not unicodedata.combining(text[span[1] : span[1] + 1] or " ")


@given(FIGURES, st.data())
def test_found_quote_has_the_sources_numbers_in_their_order(text, data):
    quote = "".join(data.draw(st.sampled_from([sign, "", *".,- "])) if sign in ".,- " else sign for sign in text)
    if span := Locator(text).find(quote):
        numbers = re.compile(r"\d+(?:[.,]\d+)*")
        assert numbers.findall(text[slice(*span)]) == numbers.findall(quote)
        assert set(numbers.findall(quote)) <= set(numbers.findall(text))


@given(ANSWERS, st.booleans(), st.data())
def test_cited_passage_is_shown_from_its_offsets(text, with_offsets, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    citation = Citation(text[start:end], document=0, chars=(start, end) if with_offsets else None)
    _, (footnote,) = add_footnotes([CitedText("word", [citation])], [document(text)], {})
    assert footnote.status == "found" or start == end
    assert Report.model_validate_json(report_of("", footnote).model_dump_json()).footnotes == [footnote]
    if footnote.context:
        assert in_order(letters(footnote.quote), text[footnote.start : footnote.end])
        marked = "".join(footnote.context.text[slice(*run)] for run in footnote.context.quoted)
        assert letters(marked) == letters(footnote.quote)
        assert re.fullmatch(rf"{SPEC}(#:~:text=[\w%,.~-]+)?", footnote.link, re.ASCII)


@given(TOKENS, st.data())
def test_snippet_of_a_page_is_found_in_it(tokens, data):
    page = document(" ".join(["Start", *tokens, "end."]))
    snippet = run_of(page.readable.text.split(" "), data)
    assume(fold(snippet) and not snippet.endswith(("…", "...")))
    spans = find_snippet(html.escape(snippet), "", page)
    assert fold(snippet) in fold(" ".join(page.readable.text[slice(*span)] for span in spans))


@given(texts(WORDS, SIGNS, ["...", " ... ", " · ", "&#x27;", "&#1", "&#xD800;", "**a**", "](/a)"]))
def test_any_snippet_can_be_shown(snippet):
    footnote = snippet_footnote(Citation(snippet, url=SPEC, from_search=True), linkable=True)
    assert footnote.model_dump_json()
    assert in_order(letters(footnote.quote), html.unescape(snippet))


@given(TOKENS, st.sampled_from(['""', "“”", "«»", "「」"]), st.data())
def test_sources_own_words_are_never_called_a_misquote(tokens, marks, data):
    text = " ".join(["Start", *tokens, "end."])
    source = Source(url=SPEC, status="read", content=Content(text=text, form="lines"))
    answer = f"It says {marks[0]}{run_of(tokens, data)}{marks[1]} [1]."
    assert misquotes(report_of(answer, note(1, text), sources=[source])) == []


@pytest.mark.parametrize(
    ("text", "quote"),
    [("ages 1-11 only", "ages 11-1 only"), ("It is 10² m", "is 102 m"), ("add 1½ cups", "add 11/2 cups")],
)
def test_same_digits_are_not_the_same_numbers(text, quote):
    assert not Locator(text).find(quote)
    assert Locator(text).find(text)


@pytest.mark.parametrize("quote", ["< - end", "Price (in 000) -- $", "≥   5 years"])
def test_quote_is_found_although_its_sign_stands_far_from_its_letters(quote):
    assert Locator(f"Start {quote} more").find(quote)


@pytest.mark.parametrize("margin", range(4))
def test_numbers_are_found_in_a_page_of_nothing_else(margin):
    text = "x" * margin + " " + "1.5," * 25_000 + "2 7.25"
    assert Locator(text).find("7.25") == (len(text) - 4, len(text))
    assert Locator(text).find(text) == (int(not margin), len(text))


PIECES = [
    "the", "rate", "is", "not", "well-known", "co-operative", "שיעור", "काम", "5", "12.5", "-5%", "−3.2%", "+7%", "$20",
    "€1,200", "-$4", "<5", ">9", "≤10", "≥2", "x = y", "a ≠ b", "3-4", "10‰", "“so-called”", "it's", "COVID-19", "1/2",
]  # fmt: skip
SENTENCES = st.lists(st.sampled_from(PIECES), min_size=2, max_size=7).map(" ".join)
SIGN = re.compile(r"[+<>≤≥=≠%‰$€−/]|(?<![A-Za-z])-")
OTHER_WORDS = {"not": "now", "is": "was", "rate": "rates", "the": "a", "שיעור": "שיעורי", "x": "z"}


def changes_of_meaning(text):
    for sign in SIGN.finditer(text):
        others = {"+", "-", "<", ">", "≥", "=", "≠", "%", "$", "£", ""} - {sign[0], sign[0].replace("−", "-")}
        yield from (text[: sign.start()] + other + text[sign.end() :] for other in sorted(others))
    for digit in re.finditer(r"\d", text):
        yield text[: digit.start()] + str((int(digit[0]) + 1) % 10) + text[digit.end() :]
    for number in re.finditer(r"(?<!\S)\d", text):
        yield text[: number.start()] + "-" + text[number.start() :]
    for word in re.finditer(r"\S+", text):
        if word[0] in OTHER_WORDS:
            yield text[: word.start()] + OTHER_WORDS[word[0]] + text[word.end() :]
    yield text.replace("काम", "कम", 1)


def is_found(words, page):
    """By both ways in: as the text that Claude cites, and as words that the answer puts in quotation marks."""
    _, (footnote,) = add_footnotes([CitedText("a", [Citation(words, document=0)])], [document(page)], {})
    source = Source(url=SPEC, status="read", content=Content(text=page))
    marks = misquotes(report_of(f"It says 「{words}」 [1].", note(1, page), sources=[source]))
    return footnote.status == "found", not marks


@given(SENTENCES, st.data())
def test_quotation_with_one_sign_digit_or_word_changed_is_never_found(sentence, data):
    changed = [text for text in changes_of_meaning(sentence) if text != sentence]
    assume(changed)
    words = f"Start {data.draw(st.sampled_from(changed))} end"
    assert is_found(words, f"Start {sentence} end.") == (False, False)


@given(SENTENCES, st.data())
def test_quotation_with_other_white_space_quotation_marks_or_hyphenation_is_always_found(sentence, data):
    variants = {
        " ": [" ", "  ", "\n", "\u00a0", "\u2009"],
        "[“”]": ['"', "'", "«", "„", ""],
        "'": ["’", "'"],
        "(?<=[A-Za-z])-": ["-", "‐", "‑", " ", "", "-\n", "\u00ad", " - "],
        "(?<=ra)(?=te)": ["", "-\n", "\u00ad"],
        "(?<=\\d)(?=%)|(?<=[$€<>≤≥])(?=\\d)": ["", " "],
        "−|(?<![A-Za-z])-": ["-", "−", "–"],
    }
    choices = list(variants.values())
    pattern = "|".join(f"({each})" for each in variants)
    words = re.sub(pattern, lambda match: data.draw(st.sampled_from(choices[match.lastindex - 1])), sentence)
    assert Locator(f"Start {sentence} end.").find(words)
    assert is_found(" ".join(f"Start {words} end".split()), f"Start {sentence} end.") == (True, True)
