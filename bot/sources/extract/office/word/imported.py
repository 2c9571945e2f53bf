"""A file that a Word document imports whole (an altChunk): a web page, a web archive, text or another document."""

import re
from collections.abc import Iterator
from email import message_from_bytes

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.builder import Block, add_link
from bot.sources.extract.formats import extract
from bot.sources.extract.office.package import Package
from bot.sources.extract.tables import TableRow

Part = tuple[Block, int | None]  # a paragraph or table, and its level if it is a heading

_ARCHIVE_TYPES = ("message/rfc822", "multipart/related")
_ARCHIVE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,9}?MIME-Version:", re.IGNORECASE)
_UNREADABLE = ("damaged", "encrypted", "unsupported_file")
_NOT_READ = "[imported part, not read]"
_LINE = re.compile(r"^(```|~~~)\n(?P<code>(?s:.*?))\n\1$|.+", re.MULTILINE)
_MARKUP = re.compile(r"^#{1,6} |^\| | \|$|\\(?=[*`_\[\]#|~<>&!-])")


def imported_parts(package: Package, part: str, links: list[str]) -> Iterator[Part]:
    """The paragraphs and tables of the file in `part`. Its links are added to `links`."""
    try:
        content = _read(package.read(part), part, package.media_type(part))
    except KeyError:
        yield _NOT_READ, None
    except SourceError as error:
        if error.problem in _UNREADABLE:
            yield _NOT_READ, None
        elif error.problem != "empty_file":
            raise
    else:
        for link in content.links:
            add_link(links, link)
        yield from _parts(content)


def _read(data: bytes, name: str, media_type: str) -> Content:
    if media_type in _ARCHIVE_TYPES or _ARCHIVE.match(data):
        for page in message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip()).walk():
            if page.get_content_subtype() == "html" and isinstance(body := page.get_payload(decode=True), bytes):
                return extract(body, media_type=str(page["Content-Type"]))
        raise SourceError("unsupported_file")
    return extract(data, name=name, media_type=media_type)


def _parts(content: Content) -> Iterator[Part]:
    """The lines of `content` without Markdown's signs, with its headings and tables kept."""
    levels = {heading.offset: heading.level for heading in content.outline}
    table_ends = dict(content.tables)
    rows: list[TableRow] = []
    end = 0
    for line in _LINE.finditer(content.text):
        text = (line["code"] or _MARKUP.sub("", line[0])) if content.form == "markdown" else line[0]
        if rows and line.start() >= end:
            yield rows, None
            rows = []
        end = table_ends.get(line.start(), end)
        if line.start() < end:
            rows.append(TableRow(text, is_header=not rows))
        else:
            yield text, levels.get(line.start())
    yield rows, None
