"""Comparing two texts' words: white space, punctuation and hyphenation do not count, but signs do."""

import re
import unicodedata
from collections.abc import Iterator

from bot.text.characters import UNSPACED


def _characters(category: str, first: int, last: int) -> str:
    return "".join(sign for sign in map(chr, range(first, last + 1)) if unicodedata.category(sign).startswith(category))


# In the scripts of South and East Asia a combining mark makes another word. Elsewhere writers often leave it out.
_VOWEL_SIGNS = _characters("M", 0x900, 0x17FF) + "\u3099\u309a"
# A point or comma between digits is part of the number: 1.5 is not 15.
_GAP = re.compile(rf"(?:[^\w.,{_VOWEL_SIGNS}]|_|(?<!\d)[.,]|[.,](?!\d))+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_POWER_OR_FRACTION = re.compile(r"(?<=\d)[²³¹⁰⁴-⁹₀-₉¼-¾⅐-⅞]")

_VARIANTS = str.maketrans(
    dict.fromkeys("‐‒–־", "-")
    | dict.fromkeys("≤≦⩽", "<=")
    | dict.fromkeys("≥≧⩾", ">=")
    | {"±": "+−", "٪": "%", "∼": "~", "〜": "~", "⁄": "/", "∕": "/", "➖": "−", "➕": "+"}
)
_CURRENCY = _characters("Sc", 0x24, 0x20CF)
_MINUS = re.compile(
    rf"(?:(?<![\w)\]%])|(?<=[{UNSPACED}]))-(?=[{_CURRENCY}]?\.?\d| [\d.,]{{1,20}} ?[%°])"  # -5, -$5, - 5%
    r"|(?<!\S)-(?=\w)|(?<=\d)-(?=\d)|(?<=\d )-(?= \d)|(?<=\de)-(?=\d)"  # -x, 1-2, 5 - 3, 1e-3
)
_SIGN = re.compile(
    rf"[-—−+<>=%‰‱×÷¬\u0338\u2200-\u22ff{_CURRENCY}]|!(?==)|(?<!~)~(?!~)|(?<=\d)[/:*^](?=\d)",
)
_DASH = re.compile("[-—]+")
_BEFORE_NUMBER = re.compile(rf"(?:[−+~≈<>]|[<>!]=|[{_CURRENCY}] ?){{1,4}}\Z")
_AFTER_NUMBER = re.compile(rf"\s?[%‰‱{_CURRENCY}](?!\d)|\++(?!\w)")

Readings = set[str]  # What the signs between two letters may be. A dash is a minus or no sign, unless its place tells.


def fold(text: str) -> str:
    """The letters and digits alone, by which a quote is looked for."""
    return _GAP.sub("", unicodedata.normalize("NFKD", text).casefold())


def same_words(one: str, other: str) -> bool:
    return one == other or (fold(one) == fold(other) and signs_agree(one, "", other, ""))


def signs_agree(quote: str, before: str, passage: str, after: str, *, cut: bool = False) -> bool:
    """Whether a quote has the numbers and signs of a passage that has its letters.

    `before` and `after` are the source's text around the passage. The quote may stop short of a sign there, unless the
    sign belongs to a number that is quoted. The end of a `cut` quote may fall anywhere.
    """
    if _numbers(quote) != _numbers(passage):
        return False
    before, passage, after = map(_normalized, (before, passage, after))
    source, quoted = _with_minus_signs(before + passage + after), _with_minus_signs(_normalized(quote))
    start, end = _letters_within(source, len(before), len(before) + len(passage))
    first, last = _letters_within(quoted, 0, len(quoted))
    ours, theirs = dict(_gaps(quoted, first, last)), dict(_gaps(source, start, end))
    if not all(ours.get(place, {""}) & theirs.get(place, {""}) for place in ours | theirs):
        return False
    lead = _BEFORE_NUMBER.search(source, 0, start) if source[start : start + 1].isdigit() else None
    tail = None if cut else _AFTER_NUMBER.match(source, end)
    opening = len(source) - _gap_end(source[::-1], len(source) - start)
    return _opens(
        _reversed(_readings(quoted, 0, first)),
        _reversed(_readings(source, opening, start)),
        _reversed(_readings(source, lead.start() if lead else start, start)),
    ) and _opens(
        _readings(quoted, last, len(quoted)),
        _readings(source, end, _gap_end(source, end)),
        _readings(source, end, tail.end() if tail and (source[end - 1].isdigit() or "+" in tail[0]) else end),
    )


def _numbers(text: str) -> list[str]:
    """Folding loses where they end: 1-2 is not 12, nor 10² the same as 102."""
    return _NUMBER.findall(unicodedata.normalize("NFKD", _POWER_OR_FRACTION.sub(r" \g<0>", text)))


def _normalized(text: str) -> str:
    """With one spelling for each sign, and one space for each run of white space."""
    text = unicodedata.normalize("NFKD", text).casefold().translate(_VARIANTS)
    return re.sub(r"\s+", " ", text).replace("=\u0338", "!=").replace("+/-", "+−")


def _with_minus_signs(text: str) -> str:
    return _MINUS.sub("−", text)


def _gap_end(text: str, start: int) -> int:
    return gap.end() if (gap := _GAP.match(text, start)) else start


def _letters_within(text: str, start: int, end: int) -> tuple[int, int]:
    """From the first letter or digit of the range to its last."""
    piece = text[start:end]
    first = _gap_end(piece, 0)
    return start + first, start + max(len(piece) - _gap_end(piece[::-1], 0), first)


def _gaps(text: str, start: int, end: int) -> Iterator[tuple[int, Readings]]:
    """Each gap's signs, by the number of letters before it."""
    for gap in _GAP.finditer(text, start, end):
        if gap[0] != " ":
            yield gap.start() - start, _readings(text, *gap.span())
        start += len(gap[0])


def _readings(text: str, start: int, end: int) -> Readings:
    signs = "".join(sign[0] for sign in _SIGN.finditer(text, start, end + 1) if sign.start() < end)
    return {_DASH.sub("", signs), _DASH.sub("−", signs)}


def _reversed(readings: Readings) -> Readings:
    return {signs[::-1] for signs in readings}


def _opens(quoted: Readings, available: Readings, required: Readings) -> bool:
    """Whether the signs at a quote's edge are the first of those that the source has there, and enough of them."""
    return any(
        whole.startswith(signs) and signs.startswith(part)
        for signs in quoted
        for whole in available
        for part in required
    )
