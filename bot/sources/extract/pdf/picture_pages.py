"""Which of a PDF's pages are only pictures, whatever is stamped on them."""

import re
from collections import Counter

from pypdfium2 import PdfPage, PdfTextPage, raw

from bot.sources.extract.pdf.objects import Objects

_WATERMARK_LENGTH = 80
_SIDE_MARGIN, _END_MARGIN = 0.06, 0.15  # of the page
_DRAWING_OBJECTS = 20  # more than the rules and backgrounds of a blank page


def text_over_picture(page: PdfPage, text_page: PdfTextPage, text: str, objects: list[Objects]) -> str | None:
    """For a picture-only page, any short text stamped inside its margins. None for any other page."""
    images = [each for each in objects if each.kind == raw.FPDF_PAGEOBJ_IMAGE]
    if not text.strip():
        return "" if images or sum(len(each.handles) for each in objects) > _DRAWING_OBJECTS else None
    if not images:
        return None
    left, bottom, right, top = page.get_bbox()
    across, down = (right - left) * _SIDE_MARGIN, (top - bottom) * _END_MARGIN
    body: str = text_page.get_text_bounded(left + across, bottom + down, right - across, top - down)
    if len(body) >= _WATERMARK_LENGTH:
        return None
    covered = sum((box.right - box.left) * (box.bottom - box.top) for each in images for box in each.boxes())
    has_ocr = any(each.mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE for each in objects)
    return body if covered * 2 > (right - left) * (top - bottom) and not has_ocr else None


def without_own_text(bodies: dict[int, str], page_count: int) -> set[int]:
    """The pages whose stamped text is empty or a watermark. A watermark repeats; a slide's title does not."""
    words = {page: letters_of(body) for page, body in bodies.items()}
    counts = Counter(words.values())
    return {page for page in bodies if not words[page] or counts[words[page]] > 1 or page_count == 1}


def letters_of(text: str) -> str:
    return re.sub(r"[\W\d]+", "", text)
