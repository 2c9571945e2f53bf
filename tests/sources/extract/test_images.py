import math
import random
from base64 import b64decode
from io import BytesIO

import pytest
from PIL import Image

from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from tests.sources.extract.attachments import tiff
from tests.sources.extract.files import image


def shown(data):
    return [Image.open(BytesIO(b64decode(picture.data))) for picture in extract(data).pictures]


@pytest.mark.parametrize(("kind", "sent"), [("PNG", "PNG"), ("GIF", "PNG"), ("JPEG", "JPEG"), ("WEBP", "JPEG")])
def test_image_is_scaled_to_what_claude_uses(kind, sent):
    assert [(each.format, each.size) for each in shown(image((5152, 200), kind))] == [(sent, (2576, 100))]


@pytest.mark.parametrize("size", [(3000, 3000), (2480, 3508), (2000, 6000)])
def test_no_picture_has_more_patches_than_claude_reads(size):
    assert all(3_500 < math.ceil(each.width / 28) * math.ceil(each.height / 28) <= 4_784 for each in shown(image(size)))


def test_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112] = 6
    [photo] = shown(image((40, 20), "JPEG", exif=exif))
    assert (photo.size, dict(photo.getexif())) == ((20, 40), {})


@pytest.mark.parametrize(("mode", "colour", "seen"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 0x8000, 128)])
def test_transparent_and_deep_pixels_look_as_they_did(mode, colour, seen):
    assert shown(image((4, 4), mode=mode, colour=colour))[0].getpixel((0, 0)) == (seen,) * 3


def test_tall_screenshot_keeps_its_width_in_overlapping_parts():
    assert [part.size for part in shown(image((800, 4000)))] == [(800, 2024), (800, 2024)]


def test_noisy_png_is_sent_as_a_small_jpeg():
    Image.frombytes("RGB", (900, 900), random.Random(0).randbytes(900 * 900 * 3)).save(file := BytesIO(), "PNG")
    [picture] = extract(file.getvalue()).pictures
    assert picture.media_type == "image/jpeg"
    assert len(picture.data) <= 800_000


def test_tiff_is_a_scan_whose_later_pages_are_left(monkeypatch):
    monkeypatch.setattr(limits, "SCANNED_PAGES", 2)
    data = tiff(0, 255, 9, size=(2000, 100), compression="tiff_lzw")
    content = extract(data)
    assert (content.unit, len(content.page_starts), content.pages_left) == ("page", 3, [3])
    assert [picture.page for picture in content.pictures] == [1, 2]
    assert [page.getpixel((0, 0)) for page in shown(data)] == [(0, 0, 0), (255, 255, 255)]


def test_fax_is_stretched_to_its_true_shape():
    assert [page.size for page in shown(tiff(1, mode="1", compression="group3", dpi=(204, 98)))] == [(40, 40)]
