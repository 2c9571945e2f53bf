"""Image files, scaled to the size that Claude uses."""

import math
from base64 import b64encode
from io import BytesIO

from PIL import Image, ImageOps

from bot.content import Content, Picture
from bot.errors import SourceError
from bot.sources.extract import limits

LONG_SIDE = 1568
_BYTES = 600_000
# Claude shrinks whatever is longer than LONG_SIDE, so a tall screenshot stays legible only in parts.
_TALL = 2.5
_MOST_PARTS = 8
_OVERLAP = 48

Image.MAX_IMAGE_PIXELS = None  # `limits.PIXELS` is checked below, before any pixel is decoded.


def read_image(data: bytes) -> Content:
    with Image.open(BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
        if image.width * image.height > limits.PIXELS:
            raise SourceError("unpacks_too_large")
        lossless = image.format in ("PNG", "GIF")
        image.draft("RGB", (LONG_SIDE, LONG_SIDE))
        ImageOps.exif_transpose(image, in_place=True)
        return Content(pictures=[as_picture(part, lossless=lossless) for part in _parts(image)])


def as_picture(image: Image.Image, *, lossless: bool) -> Picture:
    if lossless and len(data := _saved(image, "PNG")) <= _BYTES:
        return Picture(media_type="image/png", data=b64encode(data).decode())
    for quality in (85, 65, 45, 25):
        if len(data := _saved(image, "JPEG", quality=quality)) <= _BYTES:
            break
    return Picture(media_type="image/jpeg", data=b64encode(data).decode())


def _parts(image: Image.Image) -> list[Image.Image]:
    step = LONG_SIDE - _OVERLAP
    tall = image.height > _TALL * image.width
    if image.mode.startswith("I"):  # Converting 16 bits to 8 would clip them, not scale them.
        image = image.point(lambda value: value / 256).convert("L")
    if image.mode not in ("RGB", "RGBA", "L") or "transparency" in image.info:
        image = image.convert("RGBA")
    image.thumbnail((LONG_SIDE, step * _MOST_PARTS if tall else LONG_SIDE), Image.Resampling.LANCZOS)
    # A new image carries none of the file's metadata, such as where a photo was taken.
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    count = max(math.ceil((flat.height - _OVERLAP) / step), 1)
    height = math.ceil((flat.height - _OVERLAP) / count)
    tops = [part * height for part in range(count)]
    return [flat.crop((0, top, flat.width, min(top + height + _OVERLAP, flat.height))) for top in tops]


def _saved(image: Image.Image, kind: str, **options: int) -> bytes:
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()
