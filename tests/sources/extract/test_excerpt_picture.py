"""The picture of a PDF's page around a quote."""

from base64 import b64decode
from io import BytesIO
from itertools import groupby

import pytest
from PIL import Image

from bot.errors import SourceError
from bot.settings import load_settings
from bot.sources.extract.pdf.excerpt_picture import _shared_runs, draw_excerpt
from bot.sources.reader import Reader
from tests.samples import IDLE, READS, WRITES, pdf
from tests.sources.extract.files import PICTURE, drawn_pdf, lines

PAGE = lines(WRITES, top=700) + lines(IDLE, top=600) + lines(READS, top=500)


def opened(picture):
    return Image.open(BytesIO(b64decode(picture.data))).convert("RGB")


def highlighted_lines(image):
    rows = (image.crop((0, y, image.width, y + 1)).getcolors(image.width) for y in range(image.height))
    is_yellow = (any(red > 240 and blue < 160 for _, (red, _, blue) in colours) for colours in rows)
    return sum(yellow for yellow, _ in groupby(is_yellow))


@pytest.mark.parametrize(
    ("quote", "count"), [(IDLE, 1), (f"{WRITES} … {READS}", 2), (f"{READS} It goes on overleaf.", 1)]
)
def test_page_is_cropped_around_the_quote_which_is_highlighted(quote, count):
    image = opened(draw_excerpt(drawn_pdf(lines("A cover"), PAGE), 2, quote))
    assert highlighted_lines(image) == count
    assert image.height < 350 + 400 * (count - 1)


@pytest.mark.parametrize("page", [PICTURE, lines(WRITES)])
def test_whole_page_is_drawn_unmarked_where_the_quote_has_no_place(page):
    image = opened(draw_excerpt(drawn_pdf(page), 1, IDLE))
    assert (image.size, highlighted_lines(image)) == ((1224, 1584), 0)


def test_quote_is_matched_around_our_labels_and_not_in_a_far_look_alike():
    page = "within30days" + "x" * 200 + "thetenantshallnotbeliableforanydamagewithin30days"
    runs = _shared_runs(page, "thetenantshallstruckoutnotbeliableforanydamagewithin30days")
    assert "".join(page[start:end] for start, end in sorted(runs)) == page[212:]


async def test_file_that_has_changed_since_it_was_read_is_not_drawn(attach, tmp_path):
    reader = Reader(load_settings(), attach.files.open)
    try:
        source = await reader.file(attach("a.pdf", pdf(IDLE)))
        async with reader.reopened(source, private=False, asker="") as draw_page:
            assert highlighted_lines(opened(await draw_page(1, IDLE))) == 1
        attach("a.pdf", pdf(READS))
        with pytest.raises(SourceError):
            async with reader.reopened(source, private=False, asker=""):
                pass
    finally:
        await reader.close()
