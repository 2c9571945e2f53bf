"""Bytes as text."""

import re

import chardet

# A terminal's colours, cursor moves, links and titles are no part of a log's text, and make it look binary.
_ESCAPES = r"(?:\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)))++"
_COLOURS = re.compile(r"(?:\x1b\[[\d;:]*+[mK])++")


def decode(data: bytes) -> str | None:
    """None for binary data."""
    encoding = chardet.detect(
        re.sub(_ESCAPES.encode(), b"", data),
        max_bytes=len(data) + 1,
        # Given DOS, Mac and ISO code pages to choose from as well, it misreads short files from Windows more often.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    return re.sub(_ESCAPES, _gap, data.decode(encoding, errors="replace")) if encoding else None


def _gap(escapes: re.Match[str]) -> str:
    """A counter that is redrawn from 10 to 20 does not read 1020."""
    start, end = escapes.span()
    between_digits = escapes.string[start - 1 : start].isdigit() and escapes.string[end : end + 1].isdigit()
    return " " if between_digits and not _COLOURS.fullmatch(escapes[0]) else ""
