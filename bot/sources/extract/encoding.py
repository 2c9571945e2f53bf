"""Bytes as text."""

import codecs
import re

import chardet

_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_CHARSET = re.compile(r"charset=[\"']?([\w-]+)")
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_HEAD = 4096


def decode(data: bytes, media_type: str = "") -> str | None:
    """None for binary data."""
    data = _COLOUR.sub(b"", data)  # A terminal's colours are no part of a log's text, and make it look binary.
    declared = _declared(media_type)
    encoding = chardet.detect(
        _sample(data),
        prefer_superset=True,
        compat_names=False,
        include_encodings=[declared, *_UNICODE] if declared else None,
        no_match_encoding=declared or "cp1252",
    )["encoding"]
    return data.decode(encoding, errors="replace") if encoding else None


def _sample(data: bytes) -> bytes:
    """chardet weighs only a file's beginning, so the ASCII between its head and the first other byte is left out."""
    first = _NOT_ASCII.search(data, _HEAD) if len(data) > chardet.DEFAULT_MAX_BYTES else None
    if not first or not data[:_HEAD].isascii():
        return data
    return data[:_HEAD] + data[max(first.start() // 4 * 4 - 64, _HEAD) :]


def _declared(media_type: str) -> str | None:
    """Servers call any file UTF-8 or Latin-1 without looking. Of a page that is believed, as in a browser."""
    try:
        name = codecs.lookup(_CHARSET.findall(media_type)[0]).name
    except LookupError:
        return None
    if name in ("ascii", "iso8859-1") or (name == "utf-8" and "html" not in media_type):
        return None
    return name
