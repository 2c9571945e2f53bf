"""Image files, scaled to the size that Claude uses."""

import math
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from typing import Literal

from PIL import Image, ImageOps, ImageSequence
from PIL.TiffImagePlugin import TiffImageFile

from bot.content import Content, Picture
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.builder import check_pages
from bot.sources.extract.scans import with_pictures

LONG_SIDE = 2576
_PIXELS = 3_650_000  # a little under Claude's 4,784 patches of 28 by 28
_BASE64_CHARS = 800_000
# Claude shrinks whatever is larger, so a tall screenshot stays legible only in parts.
_TALL = 2.5
_MOST_PARTS = 8
_OVERLAP = 48
_SUBFILE_TYPE, _THUMBNAIL = 254, 1  # a TIFF tag, and one of its flags

Image.MAX_IMAGE_PIXELS = None  # `limits.PIXELS` is checked below, before any pixel is decoded.


def read_image(data: bytes) -> Content:
    with Image.open(BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
        return Content(pictures=_pictures(image))


def read_tiff(data: bytes) -> Content:
    """Read a TIFF file as a scan. Its thumbnails are no pages."""
    with TiffImageFile(BytesIO(data)) as image:
        frames: list[int] = []
        for frame, _ in enumerate(ImageSequence.Iterator(image)):
            check_pages(frame + 1)
            if not frame or not image.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL:
                frames.append(frame)

        def draw(page: int) -> list[Picture]:
            image.seek(frames[page - 1])
            return _pictures(image)

        content = Content(text="\n" * len(frames), unit="page", page_starts=list(range(len(frames))))
        return with_pictures(content, range(1, len(frames) + 1), draw)


def embedded(images: Iterable[bytes]) -> list[Picture]:
    """The pictures of a document's images, read until they exceed the limit for a scan."""
    pictures: list[Picture] = []
    for data in images:
        if len(pictures) <= limits.SCANNED_PAGES:
            with suppress(OSError, SourceError):  # A metafile or a broken image is skipped.
                pictures += read_image(data).pictures
    return pictures


def scale_to_fit(width: float, height: float) -> float:
    """The scale at which something of this size is as large as Claude reads."""
    return min(LONG_SIDE / max(width, height), math.sqrt(_PIXELS / (width * height)))


def as_picture(image: Image.Image, *, lossless: bool) -> Picture:
    if lossless and len((picture := encoded(image, "PNG")).data) <= _BASE64_CHARS:
        return picture
    for quality in (85, 65, 45, 25):
        if len((picture := encoded(image, "JPEG", quality=quality)).data) <= _BASE64_CHARS:
            break
    return picture


def encoded(image: Image.Image, kind: Literal["PNG", "JPEG"], **options: int) -> Picture:
    image.save(file := BytesIO(), kind, **options)
    return Picture(media_type="image/png" if kind == "PNG" else "image/jpeg", data=b64encode(file.getvalue()).decode())


def _pictures(image: Image.Image) -> list[Picture]:
    if image.width * image.height > limits.PIXELS:
        raise SourceError("unpacks_too_large")
    lossless = image.format in ("PNG", "GIF") or image.mode == "1"
    image.draft("RGB", (LONG_SIDE, LONG_SIDE))
    ImageOps.exif_transpose(image, in_place=True)
    if image.format == "TIFF":  # Its next page is decoded into the same object, which must therefore keep its size.
        image = image.convert("L") if image.mode == "1" else image.copy()
        across, down = image.info.get("dpi", (1, 1))
        if 1.5 * down < across < 2.5 * down:  # A fax's dots are twice as tall as they are wide.
            image = image.resize((image.width, image.height * 2))
    return [as_picture(part, lossless=lossless) for part in _parts(image)]


def _parts(image: Image.Image) -> list[Image.Image]:
    step = LONG_SIDE - _OVERLAP
    tall = image.height > _TALL * image.width
    if image.mode.startswith("I"):  # Converting 16 bits to 8 would clip them, not scale them.
        image = image.point(lambda value: value / 256).convert("L")
    if image.mode not in ("RGB", "RGBA", "L") or "transparency" in image.info:
        image = image.convert("RGBA")
    side = int(max(image.size) * scale_to_fit(*image.size))
    size = (min(_PIXELS // LONG_SIDE, LONG_SIDE), step * _MOST_PARTS) if tall else (side, side)
    image.thumbnail(size, Image.Resampling.LANCZOS)
    # A new image carries none of the file's metadata, such as where a photo was taken.
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    count = max(math.ceil((flat.height - _OVERLAP) / step), 1)
    height = math.ceil((flat.height - _OVERLAP) / count)
    tops = [part * height for part in range(count)]
    return [flat.crop((0, top, flat.width, min(top + height + _OVERLAP, flat.height))) for top in tops]
