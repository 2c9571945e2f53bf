"""Bytes as text."""

import re
from functools import partial
from io import BytesIO
from itertools import islice

import chardet
from chardet.registry import lookup_encoding

_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
_CHARSET = re.compile(r"charset=[\"']?([\w-]+)")
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_LINE_BYTES = 1000
_SAMPLE_LINES = 5000


def decode(data: bytes, media_type: str = "") -> str | None:
    """None for binary data."""
    data = _COLOUR.sub(b"", data)  # A terminal's colours are no part of a log's text, and make it look binary.
    declared = _declared(media_type)
    encoding = chardet.detect(
        _sample(data),
        # Given DOS and Mac code pages to choose from as well, it misreads short files from Windows more often.
        encoding_era=chardet.EncodingEra.ALL if declared else chardet.EncodingEra.MODERN_WEB,
        include_encodings=[declared, *_UNICODE] if declared else None,
        no_match_encoding=declared or "cp1252",
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    return data.decode(encoding, errors="replace") if encoding else None


def _sample(data: bytes) -> bytes:
    """The lines that tell. chardet weighs only a file's beginning, where plain ASCII would outweigh them."""
    if data.isascii() or b"\0" in data[:_LINE_BYTES]:  # UTF-16 cannot be cut at a byte.
        return data
    lines = iter(partial(BytesIO(data).readline, _LINE_BYTES), b"")
    return b"".join(islice((line for line in lines if not line.isascii() or b"charset" in line), _SAMPLE_LINES))


def _declared(media_type: str) -> str | None:
    """Servers call any file UTF-8 or Latin-1 without looking. A page is believed to be UTF-8, as in a browser."""
    name = lookup_encoding(match[1]) if (match := _CHARSET.search(media_type)) else None
    return None if name in ("ascii", "iso8859-1") or (name == "utf-8" and "html" not in media_type) else name
