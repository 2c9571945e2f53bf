"""Where sentences begin and end.

`sentences_in` cuts freely, for blocks that Claude can cite. `whole_sentences` is for quotes, and cuts only where it is
sure: a quote with a sentence too many is still true, and half a sentence may say the opposite of the whole.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from bot.citations.readable import BREAK, SENTENCE_END, Readable, trimmed
from bot.content import Range

REACH_CHARS = 20_000  # how far from a passage its sentence's ends, and its list's lead-in, are looked for
_WINDOW_CHARS, _STEP_CHARS = 5_000, 1_000
_INSIDE_NAME = re.compile(r"(?<![a-z]{2})\.[A-Za-z]|\.[A-Z][a-z]*[A-Z(_.]")  # .NET, os.Open()

_CLOSERS = r"[\"'”’»)\]」』）]{0,4}+(?:\[\w{1,3}\]){0,9}+"
_POSSIBLE_END = re.compile(rf"[.!?؟।]{_CLOSERS}(\s++)|[。！？]{_CLOSERS}(\s*+)|({BREAK}\s*+)")
_CONTEXT_CHARS = 400
# What is still open before a full stop, and what closes it after: brackets, and quotation marks.
_ENCLOSURES = [
    (re.compile(opened), re.compile(closed))
    for opened, closed in (
        (r"\([^()]*+\Z", r"[^()]*+\)"),
        (r"[“«「][^“”«»「」]*+\Z", r"[^“”«»「」]*+[”»」]"),
        (r'(?<![^\s(])"\w[^"]*+\Z', r'[^"]*+(?<=\S)"(?!\w)'),
    )
]
_SECTION_NUMBER = re.compile(r"\d++\.[\d.]*+\s+\W?[A-Z]")
_SECTION_WORD = re.compile(r"(?:abs|art|ch|cl|fig|no|nr|para?|sec|sect|ziff|[^\W\d_])\.", re.IGNORECASE)
_LAST_WORD = re.compile(r"[\w.'’]*\w\.\Z")
_SHORT_WORD = 5  # characters, with the full stop
# The languages whose abbreviations are tried on a short word. A source's own language is not known.
_LANGUAGES = ("en", "de", "es", "fr", "ru")
# One letter, a few without a vowel (Pty, bzw), and common ones that the splitter lacks.
_ABBREVIATION = re.compile(
    r"(?:[^\W\d_]|(?![AEIOUaeiou]|[bBmM]y)[A-Za-z][b-df-hj-np-tv-z]{1,3}|incl|excl|approx|gem|resp)\."
)
_FULL_LINE = 40  # characters. A shorter line of wrapped text is a heading or a paragraph's last.
_FURNITURE_CHARS = 80  # of the running header and the number between a sentence's halves on two pages
_CODE = re.compile(r"[={}\t]")


def sentences_in(text: str, start: int, stop: int) -> Iterator[Range]:
    for block in text[start:stop].split(BREAK):
        ends = _splitter_ends(block.replace("\n", " "))
        for begin, end in pairwise([0, *(end for end in ends if not _INSIDE_NAME.match(block, end - 1))]):
            first, last = trimmed(text, start + begin, start + end)
            if last > first:
                yield first, last
        start += len(block) + len(BREAK)


def _splitter_ends(block: str) -> Iterator[int]:
    """By windows, since the splitter's time can grow with the square of its input."""
    start = 0
    while True:
        ends = [start + end for end in _ends_in(block[start : start + _WINDOW_CHARS], "en")]
        if start + _WINDOW_CHARS >= len(block):
            yield from ends or [len(block)]
            return
        yield from ends[:-1]
        start = ends[-2] if len(ends) > 1 else start + _WINDOW_CHARS


def _ends_in(text: str, language: str) -> list[int]:
    return [found["end_index"] for found in get_sentence_boundaries(language, text)]


def whole_sentences(page: Readable, span: Range) -> list[Range]:
    """The sentences that the span touches, from the beginning of the first to the end of the last."""
    text, sentences = page.text, []
    start, limit = _sentence_start(page, span[0]), min(span[1] + REACH_CHARS, len(text))
    for gap in _gaps(text, start, limit):
        if _ends_sentence(page, *gap):
            sentences.append(trimmed(text, start, gap[0]))
            if (start := gap[1]) >= span[1]:
                break
    else:
        sentences.append(trimmed(text, start, limit))
    return [(first, last) for first, last in sentences if first < last and last > span[0]] or [span]


def _sentence_start(page: Readable, offset: int) -> int:
    limit = max(offset - REACH_CHARS, 0)
    for end in range(offset, limit, -_STEP_CHARS):  # The steps overlap, or a full stop could fall between two.
        for gap in reversed(list(_gaps(page.text, max(end - _STEP_CHARS - 50, limit), end))):
            if _ends_sentence(page, *gap):
                return gap[1]
    return limit


def _gaps(text: str, start: int, end: int) -> Iterator[Range]:
    """The white space at each place where a sentence could end."""
    return (found.span(found.lastindex or 0) for found in _POSSIBLE_END.finditer(text, start, end))


def _ends_sentence(page: Readable, end: int, start: int) -> bool:
    """Whether a sentence ends at `end`, and another begins at `start`."""
    text = page.text
    if not end or start == len(text):
        return True
    before, after = text[max(end - _CONTEXT_CHARS, 0) : end], text[start : start + _CONTEXT_CHARS].partition(BREAK)[0]
    block = before.rpartition(BREAK)[2]
    if BREAK in text[end:start]:
        if page.is_heading(end - 1) or page.is_heading(start) or page.label_at(start) or " | " in block + after:
            return True
        if not SENTENCE_END.search(block[-20:]):
            return not _runs_on(page, before, after)
        if not (block.endswith(".") and page.may_be_wrapped(end, start)):
            return True
    return not after[:1].islower() and not _is_enclosed(block, after) and not _is_abbreviation(block, after)


def _runs_on(page: Readable, before: str, after: str) -> bool:
    """Whether a block without a full stop goes on in the next, as across a page or in double-spaced text."""
    *above, block = before.split(BREAK)
    if page.form != "wrapped":
        is_prose = len(block) >= _FULL_LINE and re.search(r"[\w,]\Z", block) and not _CODE.search(block)
        return after[:1].islower() and bool(is_prose or block.endswith(","))
    skipped = 0
    while above and len(block) < _FULL_LINE and not SENTENCE_END.search(block):
        skipped, block = skipped + len(block), above.pop()
    unfinished = len(block) >= _FULL_LINE and not SENTENCE_END.search(block[-20:])
    return after[:1].islower() or (unfinished and skipped <= _FURNITURE_CHARS)


def _is_enclosed(before: str, after: str) -> bool:
    return any(opened.search(before) and closed.match(after) for opened, closed in _ENCLOSURES)


def _is_abbreviation(before: str, after: str) -> bool:
    """The splitter is shown only a word from each side: given more, it pairs quotation marks wrongly."""
    word = _LAST_WORD.search(before, max(len(before) - 20, 0))
    if not word or (_SECTION_NUMBER.match(after) and not _SECTION_WORD.match(word[0])):
        return False
    following = re.match(r"\w+", after)
    text = f"x {word[0]} {following[0] if following else 'X'} x"
    languages = _LANGUAGES if len(word[0]) <= _SHORT_WORD else _LANGUAGES[:1]
    splits = all(len(word[0]) + 3 in _ends_in(text, language) for language in languages)
    return not splits or bool(_ABBREVIATION.fullmatch(word[0]))
