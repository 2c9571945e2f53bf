"""Which of a PDF's pages are only pictures, whatever is stamped on them."""

import re
from collections import Counter

from pypdfium2 import PdfObject, PdfPage, PdfTextPage, raw

_WATERMARK_LENGTH = 80
_SIDE_MARGIN, _END_MARGIN = 0.06, 0.15  # of the page
_DRAWING_OBJECTS = 20  # more than the rules and backgrounds of a blank page
_OUTER_OBJECTS = 5


def text_over_picture(page: PdfPage, text_page: PdfTextPage, text: str) -> str | None:
    """For a picture-only page, any short text stamped inside its margins. None for any other page."""
    if not text.strip():
        drawn = (
            item.type == raw.FPDF_PAGEOBJ_IMAGE or n > _DRAWING_OBJECTS for n, item in enumerate(page.get_objects())
        )
        return "" if any(drawn) else None
    if len(text) >= _WATERMARK_LENGTH and not _may_be_scan(page):
        return None
    left, bottom, right, top = page.get_bbox()
    across, down = (right - left) * _SIDE_MARGIN, (top - bottom) * _END_MARGIN
    body: str = text_page.get_text_bounded(left + across, bottom + down, right - across, top - down)
    if len(body) >= _WATERMARK_LENGTH:
        return None
    objects = list(page.get_objects())
    covered = sum(_area(item) for item in objects if item.type == raw.FPDF_PAGEOBJ_IMAGE)
    return body if covered * 2 > (right - left) * (top - bottom) and not any(map(_is_ocr_text, objects)) else None


def without_own_text(bodies: dict[int, str], page_count: int) -> set[int]:
    """The pages whose stamped text is empty or a watermark. A watermark repeats; a slide's title does not."""
    words = {page: letters_of(body) for page, body in bodies.items()}
    counts = Counter(words.values())
    return {page for page in bodies if not words[page] or counts[words[page]] > 1 or page_count == 1}


def letters_of(text: str) -> str:
    return re.sub(r"[\W\d]+", "", text)


def _may_be_scan(page: PdfPage) -> bool:
    """Whether an image is among the page's first or last objects, as a scan is. Checking them all is too slow."""
    indices = range(raw.FPDFPage_CountObjects(page))
    outer = {*indices[:_OUTER_OBJECTS], *indices[-_OUTER_OBJECTS:]}
    kinds = {raw.FPDFPageObj_GetType(raw.FPDFPage_GetObject(page, index)) for index in outer}
    return bool(kinds & {raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM})


def _area(image: PdfObject) -> float:
    """An image's area on the page: a unit square, scaled by its own matrix and those of the forms around it."""
    matrix = image.get_matrix()
    return float(abs(matrix.a * matrix.d - matrix.b * matrix.c) * (_area(image.container) if image.container else 1))


def _is_ocr_text(item: PdfObject) -> bool:
    """Whether this is the invisible text that OCR lays over a picture."""
    return bool(raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)
