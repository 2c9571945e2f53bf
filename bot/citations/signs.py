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
    | dict.fromkeys("✔✅☑", "✓")
    | dict.fromkeys("✘❌✕✖☒", "✗")
    | {"⬆": "↑", "⬇": "↓", "⬅": "←", "➡": "→"}
)
_CURRENCY = _characters("Sc", 0x24, 0x20CF)
# Punctuation that is a sign only in some places is replaced there with one of these, so that it counts.
_DECIMAL_POINT, _AMOUNT_BRACKET = "⋅", "∥"
_MINUS = re.compile(
    rf"(?:(?<![\w)\]%])|(?<=[{UNSPACED}]))-(?=[{_CURRENCY}]?{_DECIMAL_POINT}?\d| [\d.,]{{1,20}} ?[%°])"  # -5, -$5, - 5%
    r"|(?<!\S)-(?=\w)|(?<=\d)-(?=\d)|(?<=\d )-(?= \d)|(?<=\de)-(?=\d)"  # -x, 1-2, 5 - 3, 1e-3
)
_LEADING_POINT = re.compile(r"(?<![\w.)\]%\"”’])\.(?=\d)")  # .5 mg
_TRAILING_MINUS = re.compile(rf"([\d%]|\b[A-Z]{{1,3}})[-‐‑‒–](?=[.,;:)](?!\d)|\Z| (?![\d{_CURRENCY}]))")  # 5%-, AA-
# Accounts put a loss in brackets: (5.2). Right-to-left PDFs often have their brackets reversed.
_BRACKETED_AMOUNT = re.compile(rf"[()]([{_CURRENCY}]?\d[\d.,]{{0,20}}+(?:%|[a-zA-Z]{{0,2}}))[()]")
_SYMBOLS = "\u2190-\u22ff▲△▼▽\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff"  # arrows, operators, ticks, emoji
_SIGN = re.compile(rf"[-—−+<>=%‰‱×÷¬\u0338{_SYMBOLS}{_CURRENCY}]|!(?==)|(?<!~)~(?!~)|(?<=\d)[/:*^](?=\d)")
_DASH = re.compile("[-—]+")
_BEFORE_NUMBER = re.compile(
    rf"(?:[−+{_DECIMAL_POINT}]|(?:[<>!]=|\+−|(?<![-=])>|[<~≈↑↓▲▼{_CURRENCY}]) ?){{1,4}}\Z",
)
_AFTER_NUMBER = re.compile(rf"(?:\s?[%‰‱{_CURRENCY}](?!\d))?(?:\++(?!\w)|−(?![\w{_CURRENCY}{_DECIMAL_POINT}]))?")
_AFTER_WORD = re.compile(r"(?:\++|−)(?!\w)")  # C++, AA−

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
    marked, edge = _with_punctuation_as_signs(before + passage + after), len(before) + len(passage)
    before, passage, after = map(_normalized, (marked[: len(before)], marked[len(before) : edge], marked[edge:]))
    source = _with_minus_signs(before + passage + after)
    quoted = _with_minus_signs(_normalized(_with_punctuation_as_signs(quote)))
    start, end = _letters_within(source, len(before), len(before) + len(passage))
    first, last = _letters_within(quoted, 0, len(quoted))
    ours, theirs = dict(_gaps(quoted, first, last)), dict(_gaps(source, start, end))
    if not all(ours.get(place, {""}) & theirs.get(place, {""}) for place in ours | theirs):
        return False
    lead = _BEFORE_NUMBER.search(source, 0, start) if source[start : start + 1].isdigit() else None
    tail = None if cut else (_AFTER_NUMBER if source[end - 1 : end].isdigit() else _AFTER_WORD).match(source, end)
    opening = len(source) - _gap_end(source[::-1], len(source) - start)
    return _opens(
        _reversed(_readings(quoted, 0, first)),
        _reversed(_readings(source, opening, start)),
        _reversed(_readings(source, lead.start() if lead else start, start)),
    ) and _opens(
        _readings(quoted, last, len(quoted)),
        _readings(source, end, _gap_end(source, end)),
        _readings(source, end, tail.end() if tail else end),
    )


def _numbers(text: str) -> list[str]:
    """The text's numbers. `fold` loses where they end, but 1-2 is not 12, nor 10² the same as 102."""
    return _NUMBER.findall(unicodedata.normalize("NFKD", _POWER_OR_FRACTION.sub(r" \g<0>", text)))


def _with_punctuation_as_signs(text: str) -> str:
    """The text at the same length, with a sign for each point, dash or bracket that changes a number or a grade."""
    text = _BRACKETED_AMOUNT.sub(rf"{_AMOUNT_BRACKET}\1{_AMOUNT_BRACKET}", text)
    return _TRAILING_MINUS.sub(r"\1−", _LEADING_POINT.sub(_DECIMAL_POINT, text))


def _normalized(text: str) -> str:
    """The text with one spelling for each sign, and one space for each run of white space."""
    text = unicodedata.normalize("NFKD", text).casefold().translate(_VARIANTS)
    return re.sub(r"\s+", " ", text).replace("=\u0338", "!=").replace("+/-", "+−")


def _with_minus_signs(text: str) -> str:
    return _MINUS.sub("−", text)


def _gap_end(text: str, start: int) -> int:
    return gap.end() if (gap := _GAP.match(text, start)) else start


def _letters_within(text: str, start: int, end: int) -> tuple[int, int]:
    """The span from the first letter or digit of the range to its last."""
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
