"""Recognising a file's format, and calling its parser. Every format is registered here, and nowhere else.

To add a format, write a `read_<format>` function that returns `Content`, usually through `builder.ContentBuilder`, in
a module or folder beside this one. Call it from `_read_zip` if it is a ZIP archive, from `_read_compound` if it is an
old Microsoft file, from `_read_binary` if its first bytes identify it, or else from `_read_text`. Import it there, when
it is first needed, to keep a worker's start short. If links should bring it in too, add it to `DOCUMENT_TYPE`.
"""

import re
from io import BytesIO

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.containers.unpacking import File, Unpacker, as_source_error
from bot.sources.extract.formatting import UNREAD_OBJECT

_ZIP, _COMPOUND, _RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf"
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

# A link is downloaded, and not left to Claude's web fetch, if it has one of these media types or first bytes.
DOCUMENT_TYPE = re.compile(
    r"pdf|officedocument|opendocument|ms-?(?:word|excel|powerpoint|outlook)|image/(?:png|jpeg|gif|webp|tiff)"
    r"|[/-]rtf|[/+-]zip|rfc822|mbox|ipynb"
)
DOCUMENT_OPENINGS = (b"%PDF-", _ZIP, _COMPOUND, _RTF, *_TIFF, b'{\n "cells": [', b'{\n  "cells": [', b'{"cells":')

# PDF viewers allow some bytes before a PDF's header, but a text that only mentions one is no PDF.
_PDF = re.compile(rb"\s*%PDF-|.{1,1024}?%PDF-\d\.\d\s+(%.{0,200}?)?\d+ \d+ obj.*%%EOF\s*\Z", re.DOTALL)
_IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)
# Formats that are not read, but may pass for text or for a PDF that they hold: tar, ar, RAR, 7z and HEIC.
_OTHER_BINARY = re.compile(rb".{257}ustar[\0 ]|!<arch>\n|Rar!\x1a|7z\xbc\xaf|\0\0..ftyp", re.DOTALL)
# The source code of a page is not what the page shows: PostScript, and office documents saved as one XML file.
_PAGE_SOURCE = re.compile(
    r"\x1b%-12345X|\x04?%!(?:PS|\s)|\s*+<\?xml[^>]*+>\s*+<(?:\?mso-application|office:document|w:wordDocument|pkg:package)"
)
# The records BOF, perhaps WriteProtect, and FilePass.
_LOCKED_XLS = re.compile(rb"\x09\x08\x10\x00\x00\x06\x05\x00.{12}(?:\x86\x00\x00\x00)?\x2f\x00", re.DOTALL)
_BINARY_SUFFIXES = {
    *(".pdf", ".doc", ".docx", ".odt", ".ppt", ".pptx", ".odp", ".xlsx", ".xlsb", ".ods", ".epub", ".msg", ".zip"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".tif", ".tiff"),
}
# Many programs keep their own format in a ZIP file. A plain archive has none of their names or their members.
_ARCHIVE_SUFFIX = re.compile(r"|\.(?:zip|bin|php|as[hp]x?|cgi|jsp|\d\w*)")
_PROGRAM_MEMBERS = {"mimetype", "[Content_Types].xml", "_rels/.rels", "META-INF/MANIFEST.MF", "AndroidManifest.xml"}
_APPLE_MEMBERS = {"Index/Document.iwa", "Index.zip", "buildVersionHistory.plist"}
_OPEN_DOCUMENT = re.compile(rb"application/vnd\.oasis\.opendocument\.(?:text|presentation)")

_RICH_TEXT = re.compile(rb"(?:\xef\xbb\xbf)?\s*+" + re.escape(_RTF))
_EMAIL_NAMES = {".eml", ".mht", ".mhtml", ".mbox", "message/rfc822", "application/mbox"}
_HEADER_LINE = re.compile(rb"[\s\xbb-\xff]*+(?:From |[!-9;-~]++:)")  # perhaps after a byte order mark
# Header lines, of which one is written only by mail programs. A memo may begin with "From:" and "To:" too.
_EMAIL = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:From .*+\n)?(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+){0,500}?"
    rb"(?i:MIME-Version: *1|Message-ID:\s*<|Received: (?:from|by) |Content-Transfer-Encoding:"
    rb"|Content-Type: *multipart/)"
)
_NOTEBOOK = re.compile(r'\s*+\{\s*+"(?:cells|metadata|nbformat)".*"cell_type"\s*+:', re.DOTALL)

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
    return _read(File(data, name, media_type, verbatim), Unpacker(_read))


def _read(file: File, unpacker: Unpacker) -> Content:
    with as_source_error():
        content = _read_binary(file, unpacker) or _read_email(file, unpacker) or _read_text(file)
    if not content.pictures and not content.text.replace(UNREAD_OBJECT, "").strip():
        raise SourceError("empty_file")
    return content


def _read_binary(file: File, unpacker: Unpacker) -> Content | None:
    data = file.data
    if data.startswith(_ZIP):
        return _read_zip(file, unpacker)
    if data.startswith(_COMPOUND):
        return _read_compound(file, unpacker)
    if _IMAGE.match(data) or data.startswith(_TIFF):
        from bot.sources.extract.images import read_image, read_tiff

        return read_tiff(data) if data.startswith(_TIFF) else read_image(data)
    if _OTHER_BINARY.match(data):
        raise SourceError("unsupported_file")
    if _PDF.match(data):
        from bot.sources.extract.pdf.document import read_pdf

        return read_pdf(data)
    return None


def _read_zip(file: File, unpacker: Unpacker) -> Content:
    from bot.sources.extract.containers.archive import Archive, read_archive

    archive = Archive(file.data, unpacker)
    names = archive.members.keys()
    if "META-INF/container.xml" in names and (b"epub" in archive.media_type or file.suffix == ".epub"):
        from bot.sources.extract.containers.epub import read_epub

        return read_epub(archive, unpacker)
    if _OPEN_DOCUMENT.match(archive.media_type):
        from bot.sources.extract.converted.opendocument import read_open_document

        return read_open_document(archive)
    if _ARCHIVE_SUFFIX.fullmatch(file.suffix) and names.isdisjoint(_PROGRAM_MEMBERS | _APPLE_MEMBERS):
        return read_archive(archive, unpacker)
    return _read_office(file.data)


def _read_office(data: bytes) -> Content:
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
    if package.main:
        from bot.sources.extract.sheets.xlsb import read_binary_excel

        return read_binary_excel(package)
    from bot.sources.extract.sheets.ods import read_ods

    return read_ods(package)


def _read_compound(file: File, unpacker: Unpacker) -> Content:
    from olefile import OleFileIO

    try:
        compound = OleFileIO(BytesIO(file.data))
    except (OSError, ValueError):
        if file.suffix in (".doc", ".ppt", ".msg"):
            raise
        compound = None
    if compound and compound.exists("WordDocument"):
        from bot.sources.extract.converted.doc import read_doc

        return read_doc(compound, file.data)
    if compound and compound.exists("PowerPoint Document"):
        from bot.sources.extract.ppt.slides import read_ppt

        return read_ppt(compound)
    if compound and compound.exists("__properties_version1.0"):
        from bot.sources.extract.containers.outlook import read_outlook

        return read_outlook(compound, unpacker)
    if _holds(file.data, "EncryptedPackage") or _LOCKED_XLS.search(file.data):
        raise SourceError("encrypted")
    if _holds(file.data, "WordDocument", "PowerPoint Document") or not _holds(file.data, "Workbook", "Book"):
        raise SourceError("unsupported_file")
    from bot.sources.extract.sheets.xls import read_xls

    return read_xls(file.data)


def _holds(compound: bytes, *streams: str) -> bool:
    """Whether a compound file names one of these streams. xlrd reads some files whose directory olefile refuses."""
    return any(f"{stream}\0".encode("utf-16-le") in compound for stream in streams)


def _read_email(file: File, unpacker: Unpacker) -> Content | None:
    """An email is parsed as bytes, since each of its parts declares its own encoding."""
    is_named = _EMAIL_NAMES & {file.suffix, file.bare_type} and _HEADER_LINE.match(file.data[:200].replace(b"\0", b""))
    if is_named or (not file.verbatim and _EMAIL.match(file.data)):
        from bot.sources.extract.containers.mime import read_mime

        return read_mime(file.data, unpacker)
    return None


def _read_text(file: File) -> Content:
    from bot.sources.extract.plain_text import decode, read_lines, read_markdown, read_plain

    if not file.verbatim and _RICH_TEXT.match(file.data):  # It declares its own encodings, and may hold binary data.
        from bot.sources.extract.converted.rtf import read_rtf

        return read_rtf(file.data)
    text, suffix = decode(file.data, file.media_type), file.suffix
    if text is None:
        raise SourceError("damaged" if suffix in _BINARY_SUFFIXES else "unsupported_file")
    if (suffix == ".ipynb" and text.lstrip().startswith("{")) or (_NOTEBOOK.match(text) and '"nbformat"' in text):
        from bot.sources.extract.notebooks import read_notebook

        return read_notebook(text)
    served = _KINDS.get(file.bare_type)
    kind = _KINDS.get(suffix, served)
    if file.verbatim:
        return read_markdown(text) if kind == "markdown" else read_lines(text)
    if _PAGE_SOURCE.match(text) or text.startswith("{\\rtf"):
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
