"""Telling a hyphen that breaks a word at a line's end from one that belongs to the word."""

import re
from itertools import pairwise

from bot.sources.extract.pdf.bidi import RTL_LETTER

_BREAK = re.compile(r"-\n(?<=\w-\n)(?=\w)")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
# Turns ASCII's digits and punctuation into spaces, which is many times quicker than a search for words.
_WORD_BYTES = re.sub(rb"[^\0a-z\x80-\xff-]", b" ", bytes(range(256)).lower())
_PART = re.compile(r"[\w-]*")
_LONGEST_WORD = 40
_FEWEST_BREAKS = 6  # that show whether a document breaks words at all
# English words that begin or end compounds, and seldom a plain word; and words that mean another thing when joined.
_FIRST_PARTS = re.compile(
    "well|self|non|half|cross|third|high|low|long|short|full|all|ill|so|two|three|four|five|six|seven|eight|nine"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|quasi|e|x"
)
_LAST_PARTS = re.compile(
    "based|related|specific|known|free|term|time|level|scale|wide|owned|party|year|month|day|like|driven|oriented"
    "|friendly|making|up|off|side|defined|dependent|than"
)
_JOINED_ANYWAY = re.compile(r"(?:all|so|low|high|short|long|full|ill)(?:ow|o?c|l[uvi]|ur|er|est|ly|ing|ness|us|met|on)")
_OTHER_MEANING = re.compile(r"re-(?:sign|creat|sent$|form$|cover$|lease$|treat$|count$)|un-ion|co-op$")
_ENDING = re.compile(
    r"[a-z]?(?:ion|ment|ness|less|ab[il]|ib[il]|ing|it[iy]|ship|ful|al|an[ct]|en[ct]|ous|at[eio]|i[sz]|ive).*"
)
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "och", "og"}


def join_broken_words(texts: list[str]) -> list[str]:
    """The texts without their line breaks after a hyphen, and without the hyphen where it only broke a word.

    The document's own spelling decides where it has the word elsewhere.
    """
    texts = [text.replace("\xad\n", "").replace("‐\n", "-\n") for text in texts]
    breaks = [_halves(found) for text in texts for found in _BREAK.finditer(text)]
    if not breaks:
        return texts
    words = _words_of(texts)
    whole = sum((head.rpartition("-")[2] + tail.partition("-")[0]).lower() in words for head, tail in breaks)
    apart = sum(f"{head}-{tail}".lower() in words or {head.lower(), tail.lower()} <= words for head, tail in breaks)
    hyphenates = whole > 0 or len(breaks) < _FEWEST_BREAKS or apart * 3 < len(breaks)

    def joint(found: re.Match[str]) -> str:
        return _joint(*_halves(found), words, hyphenates=hyphenates, is_shown=whole > 0)

    return [_BREAK.sub(joint, text) for text in texts]


def _words_of(texts: list[str]) -> set[str]:
    """The words that are not broken, in lower case. A compound also gives its parts, and each pair of them."""
    tokens: set[bytes] = set()
    for text in texts:
        tokens.update(text.encode(errors="ignore").replace(b"-\n", b"\0").translate(_WORD_BYTES).split())
    words = set(_WORD.findall(b" ".join([token for token in tokens if 0 not in token]).decode().lower()))
    pairs = {f"{one}-{other}" for word in words if "-" in word for one, other in pairwise(word.split("-"))}
    return words | pairs | {part for pair in pairs for part in pair.split("-")}


def _halves(found: re.Match[str]) -> tuple[str, str]:
    text, (start, end) = found.string, found.span()
    head, tail = (
        _PART.match(text[max(start - _LONGEST_WORD, 0) : start][::-1]),
        _PART.match(text, end, end + _LONGEST_WORD),
    )
    return head[0][::-1] if head else "", tail[0] if tail else ""


def _joint(before: str, after: str, words: set[str], *, hyphenates: bool, is_shown: bool) -> str:
    """What stands between the two halves: nothing, or a hyphen.

    `hyphenates` is whether the document may break words at all, and `is_shown` whether it is seen to break one.
    """
    head, tail = before.rpartition("-")[2], after.partition("-")[0]
    if not (head[-1:].isalpha() and tail[:1].isalpha()) or RTL_LETTER.match(tail):
        return "-"
    changes_case = tail[0].isupper() != head.isupper() and (tail[0].isupper() or len(head) > 1)
    is_code = (head + tail).isupper() and len(head + tail) < 6  # EUC-JP
    head, tail = head.lower(), tail.lower()
    if f"{head}-{tail}" in words and (head + tail not in words or _OTHER_MEANING.match(f"{head}-{tail}")):
        return "-"
    if head + tail in words:
        return ""
    if tail in _CONJUNCTIONS and (head in words or tail != "or"):  # pre- and post-war
        return "- "
    if changes_case or is_code or not hyphenates or _OTHER_MEANING.match(f"{head}-{tail}"):
        return "-"
    is_compound = (_FIRST_PARTS.fullmatch(head) and not _JOINED_ANYWAY.match(head + tail)) or (
        len(head) > 2 and _LAST_PARTS.fullmatch(tail)
    )
    are_words = (
        (head in words or head.endswith("ed"))
        and tail in words
        and min(len(head), len(tail)) > 2
        and len(head + tail) > 7
    )
    is_compound = is_compound or (not is_shown and _looks_compound(head, tail, words))
    return "-" if is_compound or are_words or "-" in before + after.rstrip("-") else ""


def _looks_compound(head: str, tail: str, words: set[str]) -> bool:
    """Whether one half is a word of the document's, and the other is long enough for a word and no mere ending."""
    if min(len(head), len(tail)) < 4 or not (head + tail).isascii() or _ENDING.fullmatch(tail):
        return False
    return head in words or tail in words
