"""Text for property tests, built from the pieces that each parser gives a meaning to."""

from hypothesis import strategies as st

from tests.samples import SPEC

WORDS = [
    "word", "Two", "a", "15", "1.5", "2,000", "מילה", "שָׁלוֹם", "词语", "です", "한글", "ไม้", "😀", "👩‍💻", "é",
    "e\u0301", "Straße", "ﬁn", "İ", "½", "²", "٣", "…", "。", "\u200f", "\u00a0", "\u2028", "\u3000",
]  # fmt: skip
SIGNS = [*"[]()*_`#|\\!<>-+=:~&;.,\"'/$% \t\n", " ", " ", ". "]
MARKDOWN = [
    "**", "~~", "``", "```\n", "~~~\n", "\n\n", "\n- ", "\n  - ", "\n1. ", "\n7) ", "\n> ", "\n# ", "\n---\n", "    ",
    "|a|b|\n|-|-|\n", "<br>", "[9]", "[9", "9]", "&#91;", "&#10;", "&#32;", "&amp;", "![", f"]({SPEC})", SPEC,
    "](https://evil.example/x)", "https://evil.example/y", "www.evil.com", "<img src=x>", "<!channel>", "<@U1>",
]  # fmt: skip


def texts(*pieces, most=14):
    """Each list of pieces is drawn from as often as any other."""
    return st.lists(st.one_of(*map(st.sampled_from, pieces)), max_size=most).map("".join)


def letters(text):
    return "".join(filter(str.isalnum, text))


def in_order(wanted, within):
    rest = iter(within)
    return all(each in rest for each in wanted)


def _nested(inner):
    forms = ["**{}**", "*{}*", "~~{}~~", "`{}`", f"[{{}}]({SPEC})", "[{}](//evil.example)", "{}", "{}"]
    return st.lists(st.builds(str.format, st.sampled_from(forms), inner), min_size=1, max_size=3).map("".join)


PROSE = texts(WORDS, SIGNS)
_INLINE = _nested(texts(WORDS, SIGNS, most=3) | _nested(texts(WORDS, SIGNS, most=2)))
_BLOCKS = [
    "{}{}",
    "# {}\n{}",
    "- {}\n  - {}",
    "3. {}\n\n   {}",
    "> {}\n> {}",
    "```\n{}\n```\n{}",
    "|h|{}|\n|-|-|\n|{}|c|",
]
_WELL_FORMED = st.lists(st.builds(str.format, st.sampled_from(_BLOCKS), _INLINE, _INLINE), max_size=2)
ANSWERS = texts(WORDS, SIGNS, MARKDOWN) | _WELL_FORMED.map("\n\n".join)
