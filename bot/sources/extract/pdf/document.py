"""A PDF's text page by page, and pictures of the pages that have none."""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from ctypes import c_int, create_string_buffer
from functools import partial

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw

from bot.content import Content, Picture
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.builder import ContentBuilder, check_length, check_pages
from bot.sources.extract.pdf.characters import Characters
from bot.sources.extract.pdf.labels import page_labels
from bot.sources.extract.pdf.objects import objects_of
from bot.sources.extract.pdf.page import Page, read_page
from bot.sources.extract.pdf.picture_pages import letters_of, text_over_picture, without_own_text
from bot.sources.extract.pdf.writing import PageText, mark_tables, page_texts
from bot.sources.extract.scans import with_pictures

_Bookmarks = dict[int, list[tuple[int, str]]]

logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # It warns of every XFA form, whose plain fields serve here.


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """The pages' spans are many and form no cycles, so the collector would only go through them again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_cycle_collection()
def read_pdf(data: bytes) -> Content:
    with closing(open_pdf(data)) as document:
        check_pages(len(document))
        if document.get_formtype() != raw.FORMTYPE_NONE:
            document.init_forms()
        builder = ContentBuilder("wrapped", "page")
        pages, picture_pages = _read_pages(document, builder.link)
        unread = without_own_text(picture_pages, len(pages))
        written = {number: page for number, page in enumerate(pages, 1) if page.rows or page.turned}
        if written.keys() <= unread and len({letters_of(page.text()) for page in written.values()}) == 1:
            pages = [Page() for _ in pages]  # They have only a watermark.
        declared = [_or_blank(document.get_page_label, index) for index in range(len(pages))]
        labels = page_labels(declared, (page.text(ends=2) for page in pages))
        _write(builder, texts := page_texts(pages), labels, _bookmarks(document))
        content = builder.finish(_or_blank(document.get_metadata_value, "Title"))
        unsure = [number for number, text in enumerate(texts, 1) if text.is_unsure and number not in unread]
        for number in unsure[: limits.UNSURE_PAGES]:
            update = {"page": number, "has_text": True}
            content.pictures += [picture.model_copy(update=update) for picture in _drawn(document, number)]
        return with_pictures(content, unread, partial(_drawn, document))


def _write(builder: ContentBuilder, pages: list[PageText], labels: list[str], bookmarks: _Bookmarks) -> None:
    starts = []
    for index, page in enumerate(pages):
        builder.start_page(labels[index] if labels else None)
        for level, title in bookmarks.get(index, []):
            builder.mark_heading(level, title, builder.length + _place_of(title, page.text))
        starts.append(builder.length)
        builder.write(page.text)
    mark_tables(builder, pages, starts)


def open_pdf(data: bytes) -> PdfDocument:
    try:
        return PdfDocument(data)
    except PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise SourceError("encrypted" if locked else "damaged") from error


def _read_pages(document: PdfDocument, on_link: Callable[[str], None]) -> tuple[list[Page], dict[int, str]]:
    """The pages, and for each picture-only page, by its number, any text stamped on it."""
    pages, picture_pages, length = [], {}, 0
    for index in range(len(document)):
        try:
            page = document[index]
        except PdfiumError:  # The other pages may still be readable.
            pages.append(Page())
            continue
        with closing(page):
            text_page = page.get_textpage()
            check_length(length := length + text_page.count_chars())
            pages.append(read_page(page, characters := Characters(text_page), objects := objects_of(page)))
            if (body := text_over_picture(page, text_page, characters.text, objects)) is not None:
                picture_pages[index + 1] = body
            for target in _link_targets(document, page) if index < limits.LINKED_PAGES else ():
                on_link(target)
    return pages, picture_pages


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


def _drawn(document: PdfDocument, number: int) -> list[Picture]:
    from bot.sources.extract.images import as_picture, scale_to_fit

    with closing(document[number - 1]) as page:
        image = page.render(scale=scale_to_fit(*page.get_size()) * 0.999).to_pil()  # PDFium rounds the size up.
        return [as_picture(image.convert("RGB"), lossless=False)]


def _bookmarks(document: PdfDocument) -> _Bookmarks:
    """The bookmarks' levels and titles, by the index of their page."""
    found: _Bookmarks = {}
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
