"""The pictures of pages or slides that have no text, which are to be transcribed."""

from collections.abc import Callable, Collection

from bot.content import Content, Picture
from bot.errors import SourceError
from bot.sources.extract import limits


def with_pictures(content: Content, pages: Collection[int], draw: Callable[[int], list[Picture]]) -> Content:
    """Add pictures of the first picture-only `pages`, counted from 1, and list the others as left."""
    drawn: list[Picture] = []
    for page in sorted(pages):
        room = limits.SCANNED_PAGES - len(drawn)
        if room and 0 < len(pictures := draw(page)) <= room:
            drawn += [picture.model_copy(update={"page": page}) for picture in pictures]
        else:
            content.pages_left.append(page)
    content.pictures += drawn
    return content


def check_scan(pictures: int) -> None:
    """Refuse too many pictures in a file without pages, of which no part could be named as left."""
    if pictures > limits.SCANNED_PAGES:
        raise SourceError("long_scan")
