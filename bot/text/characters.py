"""Classes of characters, and the removal of those that are unsafe to show or to store."""

import re

# Scripts that put no spaces between words, for a character class.
CHINESE_AND_JAPANESE = "\u3040-\u30ff\u3400-\u9fff"
UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff{CHINESE_AND_JAPANESE}"
# The punctuation and full-width forms that go with Chinese and Japanese.
FULL_WIDTH = "\u3001-\u303f\uff01-\uff9f"
# The letters of Hebrew, Arabic, Syriac and Thaana.
RIGHT_TO_LEFT = "\u05d0-\u05f4\u0620-\u064a\u066e-\u06d5\u06fa-\u07a5\ufb1d-\ufdfb\ufe70-\ufefc"
# The signs that can end a sentence: those that a space follows, and the full-width ones, which none does.
SPACED_STOPS, WIDE_STOPS = ".!?؟।", "。！？"
STOPS = SPACED_STOPS + WIDE_STOPS
# Terminal controls, the overrides that reorder a line, lone surrogates, and the two that delimit our own markers.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0\ufdd1]")


def printable(text: str) -> str:
    """`text` without control characters, direction overrides and lone surrogates."""
    return _UNSAFE.sub("", text)


def one_line(text: str, limit: int | None = None) -> str:
    """`text` with its white space collapsed, and cut with an ellipsis to `limit` characters."""
    line = " ".join(printable(text.replace("\r", " ")).split())
    if limit is None or len(line) <= limit:
        return line
    space = line.rfind(" ", limit // 2, limit)
    return line[: space if space > 0 else limit - 1] + "…"


def encodable(text: str) -> str:
    """`text` with each lone surrogate replaced by "?", so that UTF-8 can encode it and offsets stay the same.

    A lone surrogate is left when text is cut in the middle of an emoji.
    """
    whole = text if text.isascii() else text.encode(errors="replace").decode()
    return text if whole == text else whole  # Returning an equal copy would keep a long page in memory twice.
