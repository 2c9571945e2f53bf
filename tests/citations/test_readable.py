import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.citations.locate import Locator
from bot.citations.readable import Readable
from bot.citations.signs import fold

MARKUP = st.lists(
    st.sampled_from(
        [*"[]()*_`#|\\!>-1. \n", "](/a)", "**", "```\n", "\n\n", "word", "מילה", "😀", "&amp;", "<br>", "\r\n"]
    ),
    max_size=40,
).map("".join)


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        ('A [link](https://x.example/a_(b) "t") and **bold** *text*.', "A link and bold text."),
        ("[![logo](/l.png)](/)Home", "Home"),
        ("Learn more](/a)[## Title\n\nBody.\n\nMore](/b)", "Learn more\n\nTitle\n\nBody.\n\nMore"),
        ("2*3*4, 5 * 6, 2**8 and 2**9, snake_case_name, __init__", None),
        ("Call `a[0](/x) **y**` or handlers[0](event).", "Call a[0](/x) **y** or handlers[0](event)."),
        ("10<sup>2</sup> and ~~$5~~ $4", None),
        ("- 5% is the change", None),
        (">65 years: halve it.\n\n>= 3.11 is needed.", None),
        ("Die Frist endet:\n\n31. Dezember 2026", None),
        ("1. One\n2. Two", "One\n\nTwo"),
        ("Match *.py and *.txt, src/*/test/*.js, char *p = *q, \\d+\\.\\d+, arr[i][j](x)", None),
        ("Energy is ![E=mc^2](a.svg) here.", "Energy is … here."),
        ("Fish \\& chips &amp; peas<sup>[3]</sup>", "Fish & chips & peas[3]"),
        ("See [<sup>a</sup>](#n) and x<sup>(n)</sup>", "See a and x<sup>(n)</sup>"),
        ("It pays [*] now, [*] later and [***] or [***] last.", None),
        ("A line that is\nwrapped.\nA new paragraph.", "A line that is wrapped.\n\nA new paragraph."),
        ("| a | b |\n| 1 | 2 |", "a | b\n\n1 | 2"),
        ("> ```\n> x\n> ```\n> A [link](/a).", None),
    ],
)
def test_markup_goes_and_the_words_stay(raw, words):
    text = Readable(raw).text
    assert text.endswith("A link.") if raw.startswith("> ") else text == (words or raw)


def test_only_markdown_has_markup_and_only_wrapped_lines_are_joined():
    raw = "A *starred* line that is long enough to be wrapped\nand its end"
    assert Readable(raw, "wrapped").text == raw
    assert Readable(raw, "lines").text == raw.replace("\n", "\n\n")


@given(MARKUP)
def test_every_letter_leads_back_to_itself(raw):
    readable = Readable(raw)
    for offset, character in enumerate(readable.text):
        if character.isalnum():
            start, end = readable.to_raw(offset, offset + 1)
            assert raw[start:end] == character
            assert readable.from_raw(start, end) == (offset, offset + 1)


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        ("It costs 1.5 million.", "costs 15 million", None),
        ("Take 15 mg daily.", "5 mg daily", None),
        ("Take 0.5 mg daily.", "5 mg daily", None),
        ("It rose 1.5 points.", "It rose 1", None),
        ("Take 1-2 tablets.", "Take 12 tablets", None),
        ("We found p > 0.05 here.", "found p < 0.05", None),
        ("It costs $20 a month.", "costs €20 a month", None),
        ("It costs $20 a month.", "$20 a month", "$20 a month."),
        ("Growth was -5% then. Growth was 5% then.", "Growth was 5% then.", "Growth was 5% then."),
        ("It is unsafe to drink.", "safe to drink", None),
        ("It fell to -5 degrees.", "5 degrees", None),
        ("The “ﬁnal” café—closed.", 'the "final" cafe - closed', "The “ﬁnal” café—closed."),
        ("החוק )תיקון( אושר.", "החוק (תיקון) אושר", "החוק )תיקון( אושר."),
        ("他说今天下雨。然后走了。", "今天下雨", "今天下雨。"),
        ("Anything", "...", None),
    ],
)
def test_loose_match_gives_the_sources_own_characters(text, quote, found):
    span = Locator(text).find(quote)
    assert (span and text[span[0] : span[1]]) == found


@given(
    st.lists(st.sampled_from(["ab", "Straße", "1.5", "15", "ﬁn", "שלום", "😀", "é,", "x" * 90]), min_size=1), st.data()
)
def test_any_run_of_words_is_found(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    text, quote = " ".join(words), " ".join(words[first : first + data.draw(st.integers(1, 8))])
    span = Locator(text).find(quote, near=data.draw(st.integers(0, len(text))))
    assert (fold(text[span[0] : span[1]]) if span else "") == fold(quote)
