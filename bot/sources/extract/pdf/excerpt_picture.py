"""A picture of a PDF's page, cropped around a quote, with the quote highlighted.

The quote is looked for among the page's own characters, so the picture does not depend on how the text was extracted.
"""

import unicodedata
from contextlib import closing
from difflib import SequenceMatcher

from PIL import Image, ImageChops, ImageDraw
from pypdfium2 import PdfDocument, PdfTextPage, raw

from bot.content import Picture, Range
from bot.sources.extract.images import encoded

Box = tuple[int, int, int, int]  # left, top, right and bottom, in pixels

_SCALE, _LONG_SIDE = 2, 1700  # 144 dpi, but for a page that is larger than A4
_ABOVE, _BELOW, _BESIDE = 180, 110, 24  # pixels. A table's headings or a list's lead-in are above.
_HIGHLIGHT = (255, 236, 130)
_COLOURS = 128
# In letters and digits. A short run of the quote counts only near its longest run, and a long one anywhere.
_SHORT_RUN, _LONG_RUN = 3, 24


def draw_excerpt(data: bytes, page: int, quote: str) -> Picture:
    """`page` counts from 1. If the quote is not found on that page, as on a scan, the whole page is drawn."""
    with closing(PdfDocument(data)) as document:
        document.init_forms()
        drawn = document[page - 1]
        bitmap = drawn.render(scale=min(_SCALE, _LONG_SIDE / max(drawn.get_size())))
        image, to_pixels = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(drawn).to_bitmap
        boxes = []
        for left, bottom, right, top in _rectangles(drawn.get_textpage(), quote):
            (x1, x2), (y1, y2) = map(sorted, zip(to_pixels(left, top), to_pixels(right, bottom), strict=True))
            boxes.append((x1 - 2, y1 - 3, x2 + 2, y2 + 3))
    if boxes:
        picture = encoded(_highlighted(image, boxes).quantize(_COLOURS, Image.Quantize.FASTOCTREE), "PNG")
    else:
        picture = encoded(image, "JPEG", quality=60)
    return picture.model_copy(update={"page": page})


def _highlighted(image: Image.Image, boxes: list[Box]) -> Image.Image:
    """The band of the page around the boxes, without its blank side margins."""
    left, _, right, _ = ImageChops.invert(image).getbbox() or (0, 0, image.width, 0)
    ink = Image.new("RGB", image.size, "white")
    for box in boxes:
        ImageDraw.Draw(ink).rectangle(box, fill=_HIGHLIGHT)
    top, bottom = min(box[1] for box in boxes) - _ABOVE, max(box[3] for box in boxes) + _BELOW
    top, bottom = min(max(top, 0), image.height - 1), max(min(bottom, image.height), 1)
    band = max(left - _BESIDE, 0), top, min(right + _BESIDE, image.width), bottom
    return ImageChops.multiply(image, ink).crop(band)


def _rectangles(page: PdfTextPage, quote: str) -> list[tuple[float, float, float, float]]:
    """The rectangles that the quote covers on the page, in the page's coordinates."""
    characters = [_folded(chr(raw.FPDFText_GetUnicode(page, index))) for index in range(page.count_chars())]
    indices = [index for index, folded in enumerate(characters) for _ in folded]
    rectangles: list[tuple[float, float, float, float]] = []
    for start, end in _shared_runs("".join(characters), _folded(quote)):
        count = page.count_rects(indices[start], indices[end - 1] - indices[start] + 1)
        rectangles += map(page.get_rect, range(count))
    return rectangles


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _shared_runs(page: str, quote: str) -> list[Range]:
    """The ranges of `page` that hold the quote, in whatever order the page stores its pieces.

    The longest run that the two share is taken first, and then those of the quote's remaining pieces.
    """
    matcher = SequenceMatcher(None, quote, page, autojunk=False)
    pieces, runs = [(0, len(quote))], list[Range]()
    while pieces:
        first, last = pieces.pop()
        match = matcher.find_longest_match(first, last)
        if runs and match.size < _LONG_RUN:
            reach = last - first + _LONG_RUN
            low, high = min(start for start, _ in runs) - reach, max(end for _, end in runs) + reach
            match = matcher.find_longest_match(first, last, max(low, 0), min(high, len(page)))
        if match.size >= max(_SHORT_RUN, min(last - first, _LONG_RUN) // 2):
            runs.append((match.b, match.b + match.size))
            pieces += [(first, match.a), (match.a + match.size, last)]
    return runs
