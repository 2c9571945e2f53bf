"""Recognising a file's format, and calling its parser.

To add a format, write a `read_<format>` function that returns `Content`, usually through `builder.ContentBuilder`, in
a module or folder beside this one. Call it from `_read_zip` if it is a ZIP archive, from `_read_binary` if its first
bytes identify it, or else from `_read_text`. Import it there, when it is first needed, to keep a worker's start short.
docs/sources.md has the remaining steps.
"""

import re
from pathlib import PurePosixPath

from bot.content import Content
from bot.errors import SourceError

# PDF viewers allow some bytes before a PDF's header, but a text that only mentions one is no PDF.
_PDF = re.compile(rb"\s*%PDF-|.{1,1024}?%PDF-\d\.\d\s+(%.{0,200}?)?\d+ \d+ obj.*%%EOF\s*\Z", re.DOTALL)
_IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_BINARY_SUFFIXES = {".pdf", ".docx", ".pptx", ".xlsx", ".xlsb", ".ods", ".png", ".jpg", ".jpeg", ".gif", ".webp"}

_HTML = re.compile(r"\s*(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
_HTML_PART = re.compile(r"\s*<(?:table|div|p|h1|meta|title|style)[\s>]", re.IGNORECASE)
# Tab-separated rows, which is what a spreadsheet saves as .txt.
_TABBED = re.compile(r"(?:[^\t\n]++\t[^\n]*+\n){3,200}+(?:\s*+\Z|[^\t\n]++\t)")
_TAG = re.compile(r"<[a-zA-Z][^<>]*>")
_KINDS = {
    **dict.fromkeys([".md", ".markdown", ".mdx", "text/markdown", "text/x-markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml", "text/html", "application/xhtml+xml"], "html"),
    **dict.fromkeys([".csv", ".tsv", ".tab", ".xls", ".xlsx", "text/csv", "text/tab-separated-values"], "table"),
    "application/vnd.ms-excel": "table",
}


def extract(data: bytes, *, name: str = "", media_type: str = "", verbatim: bool = False) -> Content:
    """Parse a file, or raise SourceError. Its bytes decide the format; `name` and `media_type` are only hints."""
    suffix = PurePosixPath(name).suffix.lower()
    try:
        content = _read_binary(data) or _read_text(data, suffix, media_type.lower(), verbatim)
    except (SourceError, ImportError):
        raise
    except MemoryError:
        raise SourceError("unpacks_too_large") from None
    except Exception as error:  # Parsers answer a broken file with errors of every kind.
        raise SourceError("damaged") from error
    if not content.pictures and (not content.text or content.text.isspace()):
        raise SourceError("empty_file")
    return content


def _read_binary(data: bytes) -> Content | None:
    if data.startswith(_ZIP):
        return _read_zip(data)
    if data.startswith(_COMPOUND):
        from bot.sources.extract.sheets.other_workbooks import read_compound_file

        return read_compound_file(data)
    if _IMAGE.match(data):
        from bot.sources.extract.images import read_image

        return read_image(data)
    if _PDF.match(data):
        from bot.sources.extract.pdf.document import read_pdf

        return read_pdf(data)
    return None


def _read_zip(data: bytes) -> Content:
    from bot.sources.extract.office.package import Package

    package = Package(data)
    if package.kind == "word":
        from bot.sources.extract.office.word.document import read_word

        return read_word(package)
    if package.kind == "slides":
        from bot.sources.extract.office.slides import read_slides

        return read_slides(package)
    if package.kind == "excel":
        from bot.sources.extract.sheets.xlsx import read_excel

        return read_excel(package)
    from bot.sources.extract.sheets.other_workbooks import read_workbook

    return read_workbook(data)


def _read_text(data: bytes, suffix: str, media_type: str, verbatim: bool) -> Content:
    from bot.sources.extract.plain_text import decode, read_lines, read_markdown, read_plain

    text = decode(data)
    if text is None:
        raise SourceError("damaged" if suffix in _BINARY_SUFFIXES else "unsupported_file")
    served = _KINDS.get(media_type.partition(";")[0].strip())
    kind = _KINDS.get(suffix, served)
    if verbatim:
        return read_markdown(text) if kind == "markdown" else read_lines(text)
    if text.startswith(("{\\rtf", "%!PS")):
        raise SourceError("unsupported_file")
    if _is_html(text[:65536], kind, served):
        from bot.sources.extract.html.page import read_html

        return read_html(text)
    if kind == "table" or (suffix == ".txt" and _TABBED.match(text)):
        from bot.sources.extract.sheets.delimited import read_delimited

        return read_delimited(text)
    return read_markdown(text) if kind == "markdown" else read_plain(text, suffix)


def _is_html(head: str, kind: str | None, served: str | None) -> bool:
    if _HTML.match(head):
        return True
    if "html" in (kind, served):
        return bool(_TAG.search(head))
    return kind == "table" and bool(_HTML_PART.match(head))
