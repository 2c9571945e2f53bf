"""Decoding text files, and reading those that are kept as written: Markdown, prose, logs and code."""

import re

import chardet
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom, to_unicode

from bot.content import Content, Form
from bot.sources.extract.builder import ContentBuilder, clean
from bot.sources.extract.tables import TableRow, row_line

# A terminal's colours, cursor moves, links and titles are no part of a log's text, and make it look binary.
_ESCAPES = r"(?:\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)))++"
_COLOURS = re.compile(r"(?:\x1b\[[\d;:]*+[mK])++")
_MARKUP = re.compile(rb"\s*+<")
_SAMPLE = 100_000  # characters
_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x7f]")  # but not those of old text files, such as backspace and Ctrl-Z
# A line of base64 or of uuencode. Checksums and gene sequences lack small letters, capitals or digits.
_ENCODED_LINE = re.compile(
    r"^(?:data:[\w/+.-]++;base64,)?(?=[\w+/-]{60}[\w+/=-]*+\r?$)(?=.*?[a-z])(?=.*?[A-Z])(?=.*?\d).++"
    r"|^M[!-`]{60}\r?$",
    re.MULTILINE | re.ASCII,
)
_PROSE_SUFFIXES = {"", ".txt", ".text", ".rst", ".adoc"}
_NOT_PROSE = re.compile(r"^\W{0,2}(\d{4}-\d\d-\d\d|\w{3} +\d+ \d\d:|\d\d:\d\d|[A-Z]{4,7}\b[]:])|[{}=]|\S\t|;$")
_BLOCK = re.compile(
    r"\A---\n(?s:.*?)\n---$"
    r"|^ {0,3}(?P<fence>`{3,}+|~{3,}+)[^`\n]*+$(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
    r"|^ {0,3}(?P<signs>#{1,6})[ \t]++(?P<title>.*)"
    r"|^(?P<header>[^|\n]*+\|.*+)\n(?=[^|\n]*+\|)[ \t|:]*+-[-| \t:]*+$(?P<body>(?:\n[^|\n]*+\|.*+)++\n?)"
    r"|(?:\A|(?<=\n\n))(?P<underlined>\w.*+)\n(?P<rule>=++|--++)[ \t]*+$",
    re.MULTILINE,
)


def decode(data: bytes, media_type: str = "") -> str | None:
    """The text in its declared encoding, or else its detected one, without terminal escapes. None for binary data."""
    if encoding := _declared(data, media_type):
        text = to_unicode(data, encoding)
    elif encoding := _detected(data):
        text = data.decode(encoding, errors="replace")
    else:
        return None
    text = without_escapes(text)
    return None if _is_data(text) else text


def without_escapes(text: str) -> str:
    return re.sub(_ESCAPES, _gap, text)


def _declared(data: bytes, media_type: str) -> str | None:
    if read_bom(data)[0]:  # A byte order mark outranks the rest. chardet obeys it, and unlike w3lib knows UTF-32's.
        return None
    is_markup = _MARKUP.match(data)  # Any other text only mentions a <meta> tag.
    return http_content_type_encoding(media_type) or (html_body_declared_encoding(data) if is_markup else None)


def _detected(data: bytes) -> str | None:
    return chardet.detect(
        re.sub(_ESCAPES.encode(), b"", data),
        max_bytes=len(data) + 1,
        # Given DOS, Mac and ISO code pages to choose from as well, it misreads short files from Windows more often.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]


def _is_data(text: str) -> bool:
    """Whether a decoded file is no text after all: it has many control characters, or is nearly all base64."""
    sample = text[:_SAMPLE].rstrip("\0")
    controls = len(_CONTROL.findall(sample))
    encoded = sum(len(line) for line in _ENCODED_LINE.findall(text))
    return controls > 2 + len(sample) // 50 or encoded > 0.8 * len(text)


def _gap(escapes: re.Match[str]) -> str:
    """What replaces an escape: a space between digits, so that a counter redrawn from 10 to 20 does not read 1020."""
    start, end = escapes.span()
    between_digits = escapes.string[start - 1 : start].isdigit() and escapes.string[end : end + 1].isdigit()
    return " " if between_digits and not _COLOURS.fullmatch(escapes[0]) else ""


def read_lines(text: str) -> Content:
    return _line_for_line(text, "lines").finish()


def read_plain(text: str, suffix: str) -> Content:
    prose = suffix in _PROSE_SUFFIXES and _is_prose(text[:20_000])
    return _line_for_line(text, "wrapped" if prose else "lines").finish()


def read_markdown(text: str) -> Content:
    builder = _line_for_line(text, "markdown")
    content = builder.finish()
    for block in _BLOCK.finditer(content.text):
        if block["signs"]:
            title = block["title"].rstrip()
            unclosed = title.rstrip("#")
            builder.mark_heading(len(block["signs"]), unclosed if unclosed.endswith(" ") else title, block.start())
        elif block["header"]:
            rows = [TableRow(row_line(block["header"].split("|")), is_header=True), TableRow("body", is_header=False)]
            builder.mark_tables(rows, [block.span("header"), block.span("body")])
        elif block["rule"]:
            builder.mark_heading(1 if "=" in block["rule"] else 2, block["underlined"], block.start())
    return builder.finish()


def _line_for_line(text: str, form: Form) -> ContentBuilder:
    if "\n" in text:  # As in an editor, a lone carriage return (from a progress bar) then starts no new line.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", " ")
    builder = ContentBuilder(form)
    builder.write(text)
    return builder


def _is_prose(sample: str) -> bool:
    lines = [line for line in map(str.strip, clean(sample).split("\n")) if line]
    wordy = [line for line in lines if sum(map(str.isalpha, line)) * 2 > len(line) and not _NOT_PROSE.search(line)]
    return sum(map(len, wordy)) >= 0.7 * sum(map(len, lines))
