"""Telling a translation in quotation marks from a misquote. Neither is in the source word for word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import chardet

from bot.citations.languages import likely_languages
from bot.report import Footnote, Report
from bot.text.characters import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_SHARED_WORDS = 0.25  # An answer shares more with a source in its own language.
_FEWEST_WORDS, _SAMPLE, _SOURCE_SAMPLE = 8, 2_000, 20_000  # to tell a language by


def is_translation(words: str, report: Report, cited: Sequence[Footnote]) -> bool:
    """Whether the words are in another language than every cited passage. Names that they share do not count."""
    passages = [note.context.text if note.context else note.quote for note in cited]
    known = set(_WORD.findall(" ".join(passages).casefold()))
    own = " ".join(word for word in _WORD.findall(words) if not (_may_be_name(word) and word.casefold() in known))
    if not (script := _main_script(own)) or _share_in(own, " ".join(passages)) > 0.5:
        return False
    sources = (source.text[:_SOURCE_SAMPLE] if source else "" for source in map(report.source_of, cited))
    return bool(passages) and all(
        _lacks(passage, script) or _languages_differ(words, report.answer[:_SAMPLE], passage[:_SAMPLE], source)
        for passage, source in zip(passages, sources, strict=True)
    )


def _may_be_name(word: str) -> bool:
    return any(map(str.isupper, word))


def _lacks(passage: str, script: str) -> bool:
    """Whether the passage is not in this script. A few Latin words do not count, since every language borrows some."""
    if script == "LATIN":
        return _main_script(passage) not in ("", script)
    return bool(passage) and script not in map(_script_of, set(_WORD.findall(passage)))


def _main_script(text: str) -> str:
    """The script of most words. Those with a capital are not counted, since they may be names from another script."""
    words = _WORD.findall(text[:_SAMPLE])
    counted = [word for word in words if not _may_be_name(word)] or words
    return Counter(map(_script_of, counted)).most_common(1)[0][0] if counted else ""


def _script_of(word: str) -> str:
    script = unicodedata.name(word[0], "?").split()[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script


def _languages_differ(words: str, answer: str, passage: str, source: str) -> bool:
    """Whether the quoted words are in the answer's language, and the passage is in another of the same script."""
    quoted, theirs = likely_languages(words), likely_languages(passage, least=2)
    if quoted & likely_languages(passage):
        return False
    ours = likely_languages(answer)
    if theirs and quoted & ours and not theirs & ours:
        return True
    # Other languages are left to a detector. It needs longer texts, and these must also share few words.
    if min(len(answer.split()), len(passage.split())) < _FEWEST_WORDS or _main_script(answer) != _main_script(passage):
        return False
    if max(_share_in(text, f"{passage} {source}") for text in (answer, words)) > _SHARED_WORDS:
        return False
    in_answer = bool(quoted & ours) or _detected(words) == _detected(answer)
    return in_answer and _detected(answer) != _detected(passage)


def _detected(text: str) -> str | None:
    return chardet.detect(text[:_SAMPLE].encode(errors="replace"))["language"]


def _share_in(text: str, other: str) -> float:
    """The share of the text's words that the other has too."""
    words, known = _WORD.findall(text.casefold()), set(_WORD.findall(other.casefold()))
    return sum(word in known for word in words) / max(len(words), 1)
