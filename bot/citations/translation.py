"""Telling a translation in quotation marks from a misquote. Neither is in the source word for word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import chardet

from bot.report import Footnote, Report
from bot.text.characters import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_SHARED_WORDS = 0.25  # An answer shares more with a source in its own language.
_FEWEST_WORDS, _SAMPLE, _SOURCE_SAMPLE = 8, 2_000, 20_000  # to tell a language by


def is_translation(words: str, report: Report, cited: Sequence[Footnote]) -> bool:
    """Whether the words are in another language than a cited passage. Names that they share with it do not count."""
    passages = [note.context.text if note.context else note.quote for note in cited]
    if not (script := _main_script(words)) or _share_in(words, " ".join(passages)) > 0.5:
        return False
    sources = (source.text[:_SOURCE_SAMPLE] if source else "" for source in map(report.source_of, cited))
    return any(
        _lacks(passage, script) or _languages_differ(report.answer[:_SAMPLE], passage[:_SAMPLE], source)
        for passage, source in zip(passages, sources, strict=True)
    )


def _lacks(passage: str, script: str) -> bool:
    """Every language borrows names and terms in Latin letters, so a few of those do not count."""
    if script == "LATIN":
        return _main_script(passage) not in ("", script)
    return bool(passage) and script not in map(_script_of, set(_WORD.findall(passage)))


def _main_script(text: str) -> str:
    """By words, and not by those with a capital, which may be names from another script."""
    words = _WORD.findall(text[:_SAMPLE])
    counted = [word for word in words if not word[0].isupper()] or words
    return Counter(map(_script_of, counted)).most_common(1)[0][0] if counted else ""


def _script_of(word: str) -> str:
    script = unicodedata.name(word[0], "?").split()[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script


def _languages_differ(answer: str, passage: str, source: str) -> bool:
    """Within one script. A short text's language is only a guess, so the two must also share few words."""
    if min(len(answer.split()), len(passage.split())) < _FEWEST_WORDS or _main_script(answer) != _main_script(passage):
        return False
    if _share_in(answer, f"{passage} {source}") > _SHARED_WORDS:
        return False
    return len({chardet.detect(text.encode(errors="replace"))["language"] for text in (answer, passage)}) > 1


def _share_in(text: str, other: str) -> float:
    """The share of the text's words that the other has too."""
    words, known = _WORD.findall(text.casefold()), set(_WORD.findall(other.casefold()))
    return sum(word in known for word in words) / max(len(words), 1)
