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
from bot.text.characters import SPACED_STOPS, WIDE_STOPS

REACH_CHARS = 20_000  # how far from a passage its sentence's ends, and its list's lead-in, are looked for
_WINDOW_CHARS, _STEP_CHARS = 5_000, 1_000
_INSIDE_NAME = re.compile(r"(?<![a-z]{2})\.[A-Za-z]|\.[A-Z][a-z]*[A-Z(_.]")  # .NET, os.Open()

_CLOSERS = r"[\"'”’»)\]」』）]{0,4}+(?:\[\w{1,3}\]){0,9}+"
_POSSIBLE_END = re.compile(rf"[{SPACED_STOPS}]{_CLOSERS}(\s++)|[{WIDE_STOPS}]{_CLOSERS}(\s*+)|({BREAK}\s*+)")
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
# A short word with a capital may be any abbreviation (Cal. Civ. Code), and a longer one may be before another such
# word. Names end in exclamation marks too (Yahoo!). Each pattern is matched with a NUL between the two sides.
_DOUBTFUL_STOP = re.compile(
    r"(?<![\w'’])(?=(?P<initial>[^\W\d_]))(?:[\w'’]{1,5}\.\0|\w{6,9}\.\0(?=\w{1,5}\.\s|[\d§])|\w++!\0)"
)
_BEFORE_FIGURE = re.compile(r"(?<!\w)[^\W\d_]{1,5}\.\0[\d§$€£]|\.\.\.\0")  # max. 5, and an ellipsis
_PAGE_NUMBER = re.compile(r"\.(?:\s++(?:-\s?)?\d{1,4}(?:\s?-)?){1,2}\s++(?=(?P<next>[^\W\d_]))")
_FOOTER_CHARS, _REPEATED_CHARS, _PAGE_CHARS = 250, 40, 8_000
_FULL_LINE = 40  # characters. A shorter line of wrapped text is a heading or a paragraph's last.
_MARGIN_CHARS = 80  # of the running header and the page number between a sentence's halves on two pages
_NUMBER_LINE = re.compile(r"\D{0,6}\d{1,4}(?:\D{1,4}\d{1,4})?\W{0,3}")  # 12, - 12 -, Page 3 of 9
_HAS_STOP = re.compile(rf"[{SPACED_STOPS}](?!\w)|[{WIDE_STOPS}]")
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
    at_break = BREAK in text[end:start]
    if at_break:
        if page.is_heading(end - 1) or page.is_heading(start) or page.label_at(start) or " | " in block + after:
            return True
        if not SENTENCE_END.search(block[-20:]):
            return not _runs_on(page, (end, start), before, after)
    if _is_in_footer(text, end):
        return False
    if at_break and not (block.endswith((".", "!")) and page.may_be_wrapped(end, start)):
        return True
    return not (after[:1].islower() or _is_enclosed(block, after) or _is_abbreviation(block, after))


def _is_in_footer(text: str, end: int) -> bool:
    """Whether the stop before `end` may belong to a page's footer, which can stand in the middle of a sentence.

    A footer ends in a page number. Either the text goes on in lower case after it, or another page has the same footer.
    """
    number = _PAGE_NUMBER.search(text, end - 1, end + _FOOTER_CHARS)
    if not number:
        return False
    stop = number.start() + 1
    words = text[max(stop - _REPEATED_CHARS, 0) : stop]
    # One number within a line may also begin a sentence, as in "12 issues cost £9", so only its own stop is in doubt.
    stands_apart = "\n" in number[0] or len(number[0].split()) > 2
    if number["next"].islower() and (stands_apart or stop == end):
        return True
    return text.count(words, max(stop - _PAGE_CHARS, 0), stop + _PAGE_CHARS) > 1


def _runs_on(page: Readable, gap: Range, before: str, after: str) -> bool:
    """Whether a block without a full stop goes on in the next, as across a page or in double-spaced text."""
    *above, line = before.split(BREAK)
    form = page.form_at(gap[1])
    is_words = bool(re.search(r"[\w,]\Z", line[-1:])) and not _CODE.search(line)
    if after[:1].islower() and (form == "wrapped" or line.endswith(",") or (is_words and len(line) >= _FULL_LINE)):
        return True
    if form == "lines" or any(page.is_code(at) for at in (gap[0] - 1, gap[1])):
        return False
    if form == "markdown" and _stands_alone(page, (gap[0] - len(line), gap[0])):
        return False
    is_prose = len(after) >= _FULL_LINE or bool(_HAS_STOP.search(after))
    # Text in capitals does not show where a sentence begins.
    if is_words and line.split()[-1].isupper() and after[:3].isupper():
        return True
    if is_words and page.may_be_wrapped(*gap) and (is_prose or _ends_like_prose(line)):
        return True
    if form == "markdown":
        line = above[-1] if above and _NUMBER_LINE.fullmatch(line) else line
        return _ends_like_prose(line) and (is_prose or bool(_NUMBER_LINE.fullmatch(after)))
    skipped = 0
    while above and len(line) < _FULL_LINE and not SENTENCE_END.search(line):
        skipped, line = skipped + len(line), above.pop()
    return len(line) >= _FULL_LINE and not SENTENCE_END.search(line[-20:]) and skipped <= _MARGIN_CHARS


def _stands_alone(page: Readable, block: Range) -> bool:
    """Whether a block of Markdown is complete without a full stop, as a link or a bulleted item is."""
    label = page.label_at(block[0])
    return page.is_apart(*block) or (label is not None and not label.style)


def _ends_like_prose(line: str) -> bool:
    """Whether a line without a full stop reads as half a sentence: it is long, or is several words in lower case."""
    words = line.split()
    if not words or not (line[-1].isalnum() or line[-1] == ",") or _CODE.search(line):
        return False
    return len(line) >= _FULL_LINE or (len(words) > 3 and words[-1].islower())


def _is_enclosed(before: str, after: str) -> bool:
    return any(opened.search(before) and closed.match(after) for opened, closed in _ENCLOSURES)


def _is_abbreviation(before: str, after: str) -> bool:
    """Whether the stop that ends `before` may be that of an abbreviation or a name."""
    word = _LAST_WORD.search(before, max(len(before) - 20, 0))
    if _SECTION_NUMBER.match(after) and not (word and _SECTION_WORD.match(word[0])):
        return False
    both_sides = f"{before[-20:]}\0{after[:20]}"
    doubtful = _DOUBTFUL_STOP.search(both_sides)
    if (doubtful and doubtful["initial"].isupper()) or _BEFORE_FIGURE.search(both_sides):
        return True
    if not word:
        return False
    # The splitter is shown only a word from each side: given more, it pairs quotation marks wrongly.
    following = re.match(r"\w+", after)
    text = f"x {word[0]} {following[0] if following else 'X'} x"
    languages = _LANGUAGES if len(word[0]) <= _SHORT_WORD else _LANGUAGES[:1]
    splits = all(len(word[0]) + 3 in _ends_in(text, language) for language in languages)
    return not splits or bool(_ABBREVIATION.fullmatch(word[0]))
