"""Pages that are only pictures, and which of them are worth showing."""

from collections.abc import Callable, Collection
from contextlib import suppress

from bot.content import Content, Picture
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.package import Package


def with_pictures(content: Content, pages: Collection[int], draw: Callable[[int], list[Picture]]) -> Content:
    """`pages` are counted from 1. The cover of a long text is not worth its time and tokens."""
    if pages and not content.text.strip():
        check_scan(len(pages))
        content = Content(title=content.title, form=content.form, unit=content.unit)
    content.unread_pages = len(pages)
    if len(content.page_starts) * limits.PICTURED_SHARE <= len(pages) <= limits.SCANNED_PAGES:
        for page in sorted(pages):
            if 0 < len(pictures := draw(page)) <= limits.SCANNED_PAGES - len(content.pictures):
                content.pictures += [picture.model_copy(update={"page": page}) for picture in pictures]
                content.unread_pages -= 1
    return content


def embedded_pictures(package: Package, parts: list[str]) -> list[Picture]:
    """Stops once there are too many."""
    from bot.sources.extract.images import read_image

    pictures: list[Picture] = []
    for part in parts:
        if len(pictures) <= limits.SCANNED_PAGES:
            with suppress(OSError, SourceError):  # A metafile or a broken image should not cost the rest.
                pictures += read_image(package.read(part)).pictures
    return pictures


def check_scan(pictures: int) -> None:
    if pictures > limits.SCANNED_PAGES:
        raise SourceError("long_scan")
