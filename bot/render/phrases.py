"""What the catalogues tell of a question: its language, its mode, and whether it only thanks or asks for help."""

import re

from bot.render.wording import DEFAULT_LANGUAGE, catalogues
from bot.report import Mode
from bot.text.urls import strip_urls

_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|\[link\]|[@#]\w+", re.DOTALL)
_THANKING_EMOJI = re.compile(r":(?:pray|\+1|thumbsup|heart|raised_hands|clap|bow):|[🙏👍❤🙌👏]")
_WORD = re.compile(r"[^\W\d_]+")
# In bold, italics or code too, and after the comma or colon that some put behind a mention.
_FIRST_WORD = re.compile(r"[\s,:\u200e\u200f]*([*_`]*)([^\W\d_]+(?:[ -][^\W\d_]+)?)(?:\1 ?[:：]| ?[:：]\1)(?![:/])")


def _words_of(text: str) -> list[str]:
    return _WORD.findall(_NOT_PROSE.sub(" ", strip_urls(text, hosts=False)).casefold())


def language_of(*texts: str, default: str = DEFAULT_LANGUAGE) -> str:
    """The language of the first text that has words.

    A Hebrew question is often mostly English terms, so a third of the words, or the first, decide.
    """
    words = next(filter(None, map(_words_of, texts)), [])
    best, most = DEFAULT_LANGUAGE if words else default, 0
    for language, entries in catalogues().items():
        if pattern := entries.get("language.word"):
            hits = [bool(re.match(pattern, word)) for word in words]
            if sum(hits) > most and (sum(hits) * 3 > len(words) or hits[0]):
                best, most = language, sum(hits)
    return best


def said_in(text: str) -> str:
    """The words alone, without punctuation or emoji, which Slack spells :like_this:."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r":[a-z0-9_+-]+:|<3", " ", text.casefold())))


def mode_in(text: str) -> tuple[Mode, str]:
    """What a question's first word asks for, as in "check: …", and the rest."""
    if match := _FIRST_WORD.match(text):
        for mode in ("check", "deep"):
            if match[2].casefold() in _phrases(mode):
                return mode, text[match.end() :].strip()
    return "answer", text


def _phrases(kind: str) -> set[str]:
    listed = (entries.get(f"language.{kind}", "") for entries in catalogues().values())
    return {phrase.strip() for phrases in listed for phrase in phrases.split(",")} - {""}


def is_help(text: str) -> bool:
    return said_in(text) in _phrases("help")


def is_thanks(text: str) -> bool:
    """Whether `text` thanks, in any language that has a catalogue, and says nothing else."""
    words, thanks = set(said_in(text).split()), _phrases("thanks")
    return words <= thanks | _phrases("around_thanks") and bool(words & thanks or _THANKING_EMOJI.search(text))
