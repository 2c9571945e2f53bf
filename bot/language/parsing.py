"""Parses a question's text: its language, its mode, and whether it only says thanks or asks for help.

The keywords come from the [language] section of every catalogue.
"""

import re
from functools import cache

from bot.language.wording import DEFAULT_LANGUAGE, catalogues
from bot.report import Mode
from bot.text.urls import strip_urls

_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|\[link\]|[@#]\w+", re.DOTALL)
_THANKING_EMOJI = re.compile(r":(?:pray|\+1|thumbsup|heart|raised_hands|clap|bow):|[🙏👍❤🙌👏]")
_SAMPLE_CHARS, _STRAY_WORDS = 600, 0.1
_WORD = re.compile(r"[^\W\d_]+")
# One or two words and a colon, such as "check:". They may be in bold, italics or code, and may follow the comma or
# colon that some people type after a mention.
_MODE_PREFIX = re.compile(r"[\s,:\u200e\u200f]*([*_`]*)([^\W\d_]+(?:[ -][^\W\d_]+)?)(?:\1 ?[:：]| ?[:：]\1)(?![:/])")


def _words_of(text: str) -> list[str]:
    """The lower-case words of `text`, leaving out URLs, code, mentions and channel names."""
    return _WORD.findall(_NOT_PROSE.sub(" ", strip_urls(text, hosts=False)).casefold())


def language_of(*texts: str, default: str = DEFAULT_LANGUAGE) -> str:
    """Detect the language of the first text that has words. Return `default` if none has any.

    A Hebrew question is often mostly English terms, so a language is chosen if the first word, or more than a third of
    the words, belong to it.
    """
    words = next(filter(None, map(_words_of, texts)), [])
    best, most = DEFAULT_LANGUAGE if words else default, 0
    for language, entries in catalogues().items():
        if pattern := entries.get("language.word"):
            hits = [bool(re.match(pattern, word)) for word in words]
            if sum(hits) > most and (sum(hits) * 3 > len(words) or hits[0]):
                best, most = language, sum(hits)
    return best


def normalised_words(text: str) -> str:
    """Normalise `text` for comparison: lower-case words, without punctuation or emoji (:like_this: in Slack)."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r":[a-z0-9_+-]+:|<3", " ", text.casefold())))


def split_mode(text: str) -> tuple[Mode, str]:
    """Split a question into the mode that its prefix asks for, as in "check: …", and the remaining text."""
    if match := _MODE_PREFIX.match(text):
        for mode in ("check", "deep"):
            if match[2].casefold() in _keywords(mode):
                return mode, text[match.end() :].strip()
    return "answer", text


@cache
def _keywords(kind: str) -> set[str]:
    """The comma-separated keywords of the entry `language.<kind>`, from all catalogues together."""
    listed = (entries.get(f"language.{kind}", "") for entries in catalogues().values())
    return {phrase.strip() for phrases in listed for phrase in phrases.split(",")} - {""}


def is_help(text: str) -> bool:
    """Whether `text` is only a request for help, in any language that has a catalogue."""
    return normalised_words(text) in _keywords("help")


def is_thanks(text: str) -> bool:
    """Whether `text` says thanks and nothing else, in any language that has a catalogue."""
    words, thanks = set(normalised_words(text).split()), _keywords("thanks")
    return words <= thanks | _keywords("around_thanks") and bool(words & thanks or _THANKING_EMOJI.search(text))


def is_rework(text: str) -> bool:
    """Whether `text` only asks for the last answer in another form, such as "shorter" or "in Hebrew"."""
    words, forms = set(normalised_words(text).split()), _keywords("rework")
    return words <= forms | _keywords("around_rework") and bool(words & forms)


def asks_for_quote(text: str) -> bool:
    """Whether `text` opens by asking for a passage word for word, as in "Please quote section 7"."""
    words = (word for word in normalised_words(text[:200]).split() if word not in _keywords("around_rework"))
    return next(words, "") in _keywords("quote")


def language_of_answer(answer: str, asked_in: str) -> str:
    """The language that most of an answer's words are in. One full of English terms keeps the question's language."""
    words = _words_of(answer[:_SAMPLE_CHARS])
    shares = {
        language: sum(bool(re.match(pattern, word)) for word in words) / len(words)
        for language, entries in catalogues().items()
        if words and (pattern := entries.get("language.word"))
    }
    usual = DEFAULT_LANGUAGE if shares.get(asked_in, 1) < _STRAY_WORDS else asked_in
    return next((language for language, share in shares.items() if share > 0.5), usual)
