"""A PDF's text page by page, and pictures of the pages that have none."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from ctypes import c_int, create_string_buffer
from functools import partial

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, PdfTextPage, raw

from bot.content import Content, Picture
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.builder import ContentBuilder, check_length, check_pages, clean
from bot.sources.extract.formatting import in_font
from bot.sources.extract.pdf.direction import in_logical_order
from bot.sources.extract.pdf.labels import page_labels
from bot.sources.extract.pdf.picture_pages import letters_of, text_over_picture, without_own_text
from bot.sources.extract.pdf.typesetting import undo_typesetting
from bot.sources.extract.scans import with_pictures

_FONT_SPECIFIC = re.compile("[\uf020-\uf0ff]")
_SYMBOL_FONT = re.compile(rb"symbol|wingdings(?![ -]?\d)", re.IGNORECASE)


def read_pdf(data: bytes) -> Content:
    with closing(_open(data)) as document:
        check_pages(len(document))
        builder = ContentBuilder("wrapped", "page")
        texts, picture_pages = _read_pages(document, builder.link)
        unread = without_own_text(picture_pages, len(texts))
        written = {number: text for number, text in enumerate(texts, 1) if text.strip()}
        if written.keys() <= unread and len(set(map(letters_of, written.values()))) == 1:  # only a watermark
            texts = [""] * len(texts)
        texts = undo_typesetting(texts)
        labels = page_labels([_or_blank(document.get_page_label, index) for index in range(len(texts))], texts)
        bookmarks = _bookmarks(document)
        for index, text in enumerate(texts):
            builder.start_page(labels[index] if labels else None)
            for level, title in bookmarks.get(index, []):
                builder.mark_heading(level, title, builder.length + _place_of(title, text))
            builder.write(text + "\n")
        content = builder.finish(_or_blank(document.get_metadata_value, "Title"))
        return with_pictures(content, unread, partial(_drawn, document))


def _open(data: bytes) -> PdfDocument:
    try:
        return PdfDocument(data)
    except PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise SourceError("encrypted" if locked else "damaged") from error


def _read_pages(document: PdfDocument, on_link: Callable[[str], None]) -> tuple[list[str], dict[int, str]]:
    """Each page's text, and for each picture-only page, by its number, any text stamped on it."""
    texts, picture_pages, length = [], {}, 0
    for index in range(len(document)):
        try:
            page = document[index]
        except PdfiumError:  # The other pages may still be readable.
            texts.append("")
            continue
        with closing(page):
            text_page = page.get_textpage()
            text = clean(_with_symbols(in_logical_order(text_page), text_page))
            if (body := text_over_picture(page, text_page, text)) is not None:
                picture_pages[index + 1] = body
            for target in _link_targets(document, page) if index < limits.LINKED_PAGES else ():
                on_link(target)
        texts.append(text)
        check_length(length := length + len(text))
    return texts, picture_pages


def _link_targets(document: PdfDocument, page: PdfPage) -> Iterator[str]:
    """The URLs of the page's link annotations."""
    position, link = c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            target = create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0))
            raw.FPDFAction_GetURIPath(document, action, target, len(target))
            try:
                yield target.value.decode()
            except UnicodeDecodeError:  # Any guess at its encoding could name another page.
                continue


def _with_symbols(text: str, page: PdfTextPage) -> str:
    """Replace private-use characters with the signs that their font, Symbol or Wingdings, draws for them."""
    for sign in set(_FONT_SPECIFIC.findall(text)):
        index = raw.FPDFText_GetCharIndexFromTextIndex(page, page.get_text_range().find(sign))
        raw.FPDFText_GetFontInfo(page, index, name := create_string_buffer(128), len(name), None)
        if font := _SYMBOL_FONT.search(name.value):
            text = text.replace(sign, in_font(sign, font[0].decode()))
    return text


def _drawn(document: PdfDocument, number: int) -> list[Picture]:
    from bot.sources.extract.images import LONG_SIDE, as_picture

    with closing(document[number - 1]) as page:
        image = page.render(scale=(LONG_SIDE - 1) / max(page.get_size())).to_pil()
        return [as_picture(image.convert("RGB"), lossless=False)]


def _bookmarks(document: PdfDocument) -> dict[int, list[tuple[int, str]]]:
    """The bookmarks' levels and titles, by the index of their page."""
    found: dict[int, list[tuple[int, str]]] = {}
    for bookmark in document.get_toc():
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            found.setdefault(index, []).append((bookmark.level + 1, _or_blank(bookmark.get_title)))
    return found


def _or_blank(read: Callable[..., str], *arguments: object) -> str:
    """The result of `read`, or "" if it cannot be decoded, as with a title cut in the middle of an emoji."""
    try:
        return read(*arguments)
    except UnicodeDecodeError:
        return ""


def _place_of(title: str, page: str) -> int:
    """The start of the line that is most like the heading, or else of the page."""
    title = title.strip()
    for wanted in (f"\n{title}\n", f" {title}\n", f"\n{title} "):
        if (found := f"\n{page}\n".find(wanted)) >= 0:
            return page.rfind("\n", 0, found) + 1
    return 0
