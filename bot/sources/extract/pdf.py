"""A PDF's text page by page, or pictures of its pages if it is a scan."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import closing

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.draft import Draft, check_length, check_pages, clean
from bot.sources.extract.pdf_direction import in_logical_order
from bot.sources.extract.pdf_labels import page_labels
from bot.sources.extract.pdf_text import mend

_STAMP_LENGTH = 80
_DRAWING_OBJECTS = 20  # more than the rules and backgrounds of a blank page


def read_pdf(data: bytes) -> Content:
    with closing(_open(data)) as document:
        check_pages(len(document))
        texts, pictured = _read_pages(document)
        unread = _without_own_text(texts, pictured)
        if unread and all(index in unread or not text.strip() for index, text in enumerate(texts)):
            return _read_scan(document)
        texts = mend(texts)
        labels = page_labels([_or_blank(document.get_page_label, index) for index in range(len(texts))], texts)
        bookmarks = _bookmarks(document)
        draft = Draft("wrapped", "page")
        for index, text in enumerate(texts):
            draft.start_page(labels[index] if labels else None)
            for level, title in bookmarks.get(index, []):
                draft.mark_heading(level, title, draft.length + _place_of(title, text))
            draft.write(text + "\n")
        content = draft.finish(_or_blank(document.get_metadata_value, "Title"))
    content.unread_pages = len(unread)
    return content


def _open(data: bytes) -> PdfDocument:
    try:
        return PdfDocument(data)
    except PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise SourceError("encrypted" if locked else "damaged") from error


def _read_pages(document: PdfDocument) -> tuple[list[str], set[int]]:
    """Each page's text, and which pages show a picture with next to none."""
    texts, pictured, length = [], set(), 0
    for index in range(len(document)):
        try:
            page = document[index]
        except PdfiumError:  # One broken page should not cost the others.
            texts.append("")
            continue
        with closing(page):
            text = clean(in_logical_order(page.get_textpage()))
            if len(text) < _STAMP_LENGTH and _is_picture(page, bare=not text.strip()):
                pictured.add(index)
        texts.append(text)
        check_length(length := length + len(text))
    return texts, pictured


def _is_picture(page: PdfPage, bare: bool) -> bool:
    """Any image will do on a page that has no text. Beside text, it must fill most of the page."""
    width, height = page.get_size()
    for count, item in enumerate(page.get_objects()):
        if bare and (item.type == raw.FPDF_PAGEOBJ_IMAGE or count > _DRAWING_OBJECTS):
            return True
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            if (right - left) * (top - bottom) * 2 > width * height:
                return True
    return False


def _without_own_text(texts: list[str], pictured: set[int]) -> set[int]:
    """A page number or a scanner's stamp comes again on other pages; the title on a slide's background does not."""
    words = {index: re.sub(r"[\W\d]+", "", texts[index]) for index in pictured}
    counts = Counter(words.values())
    return {index for index in pictured if not words[index] or counts[words[index]] > 1 or len(texts) == 1}


def _read_scan(document: PdfDocument) -> Content:
    from bot.sources.extract.images import LONG_SIDE, as_picture

    if len(document) > limits.SCANNED_PAGES:
        raise SourceError("long_scan")
    content = Draft("wrapped", "page").finish(_or_blank(document.get_metadata_value, "Title"))
    for page in document:
        with closing(page):
            image = page.render(scale=(LONG_SIDE - 1) / max(page.get_size())).to_pil()
            content.pictures.append(as_picture(image.convert("RGB"), lossless=False))
    return content


def _bookmarks(document: PdfDocument) -> dict[int, list[tuple[int, str]]]:
    """Levels and titles, by the index of their page."""
    found: dict[int, list[tuple[int, str]]] = {}
    for bookmark in document.get_toc():
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            found.setdefault(index, []).append((bookmark.level + 1, _or_blank(bookmark.get_title)))
    return found


def _or_blank(read: Callable[..., str], *arguments: object) -> str:
    """A title that was cut in the middle of an emoji should not cost the document."""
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
