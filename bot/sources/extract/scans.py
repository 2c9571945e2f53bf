"""Choosing which picture-only pages or slides are sent to Claude as images."""

from collections.abc import Callable, Collection

from bot.content import Content, Picture
from bot.errors import SourceError
from bot.sources.extract import limits


def with_pictures(content: Content, pages: Collection[int], draw: Callable[[int], list[Picture]]) -> Content:
    """Add images of the picture-only `pages`, counted from 1, or else count them as unread.

    A few such pages in a long text, such as its cover, are not worth their time and tokens.
    """
    if pages and not content.text.strip():
        check_scan(len(pages))
        content = Content(title=content.title, form=content.form, unit=content.unit)
    content.unread_pages = len(pages)
    if len(content.page_starts) * limits.PICTURE_PAGE_SHARE <= len(pages) <= limits.SCANNED_PAGES:
        for page in sorted(pages):
            if 0 < len(pictures := draw(page)) <= limits.SCANNED_PAGES - len(content.pictures):
                content.pictures += [picture.model_copy(update={"page": page}) for picture in pictures]
                content.unread_pages -= 1
    return content


def check_scan(pictures: int) -> None:
    if pictures > limits.SCANNED_PAGES:
        raise SourceError("long_scan")
