"""From a link or a file to a source with its content."""

import asyncio
import re
import warnings
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import aiohttp

from bot.content import Content
from bot.errors import SourceError
from bot.question import Attachment
from bot.report import Source
from bot.settings import Settings
from bot.sources.download import Downloader
from bot.sources.extract.workers.pool import Extractor
from bot.sources.pages import page_tokens, reached_limit, visible_text, wall_of
from bot.sources.rewrites import rewrite_of
from bot.text.characters import one_line
from bot.threads import in_thread
from bot.transfer import read_body

# A file's bytes, or the URL outside Slack at which they are kept.
OpenFile = Callable[[Attachment], Awaitable[bytes | str]]

TITLE_CHARS = 300
PROBE_SECONDS = 1.0
_DOWNLOAD_SECONDS = 60
_LONGEST_LOGIN_PAGE = 3_000  # characters. An article may have a login box beside it.
_PROBED_BYTES = 4 * 2**20
_DOCUMENT_TYPE = re.compile(
    r"pdf|officedocument|opendocument|ms-?(?:word|excel|powerpoint)|image/(?:png|jpeg|gif|webp)"
)
_DOCUMENT_OPENINGS = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # for servers that give no type, or a wrong one
_TEXT_TYPE = re.compile(r"text/|json|xml")


class Ordinary(Exception):
    """The link is better left to web fetch, or did not show in time that it is not."""


class Reader:
    """Each method raises SourceError for what cannot be read."""

    def __init__(self, settings: Settings, open_file: OpenFile) -> None:
        self._settings = settings
        self._open_file = open_file
        self._downloader = Downloader(settings)
        self.extractor = Extractor()

    async def close(self) -> None:
        await self._downloader.close()
        await self.extractor.close()

    async def file(self, file: Attachment, *, asker: str = "") -> Source:
        self.extractor.warm()
        try:
            async with asyncio.timeout(_DOWNLOAD_SECONDS):
                data = await self._open_file(file)
                if isinstance(data, str):
                    async with self._downloader.open(data, private=False, crawling=False) as response:
                        data = await read_body(response)
        except TimeoutError:
            raise SourceError("too_slow") from None
        content = await self.extractor.extract(data, name=file.name, media_type=file.media_type)
        if _is_login_form(content) and not re.search(r"html?$", file.name, re.IGNORECASE):
            raise SourceError("sign_in")  # What was saved under the document's name is the page in front of it.
        # A permalink opens Slack's preview, which takes no anchor. A browser opens a PDF on the disk at its page.
        content.anchors = "words" if file.url.startswith("file:") and content.unit == "page" else "none"
        return with_content(unread_file(file).model_copy(update={"retrieved_at": datetime.now(UTC)}), content)

    async def link(
        self,
        url: str,
        *,
        private: bool,
        asker: str = "",
        probing: bool = False,
        begun: Callable[[], None] = lambda: None,
    ) -> Source:
        """`probing` raises Ordinary unless the link soon proves to be a document or a long page.

        `begun` is called once the download is going ahead.
        """
        rewrite = rewrite_of(url, self._settings)
        data, response = await self._download(rewrite.url if rewrite else url, private, probing and not rewrite, begun)
        with warnings.catch_warnings(action="ignore"):  # aiohttp would print a malformed header, file name and all.
            disposition = response.content_disposition
        name = (disposition and disposition.filename) or PurePosixPath(unquote(urlsplit(url).path)).name
        content = await self.extractor.extract(
            data,
            name=name,
            media_type=response.headers.get("Content-Type", ""),
            verbatim=bool(rewrite and rewrite.anchors == "lines"),
        )
        is_page = "html" in response.content_type and not content.unit and not content.pictures
        if _is_login_form(content):
            raise SourceError("sign_in")
        if is_page and (wall := await in_thread(wall_of, str(response.url), content.title, content.text)):
            raise SourceError(wall)
        content.links = []  # A site wrote them, so they are never read.
        if rewrite:
            content = rewrite.placed(content)
        elif not (is_page or content.unit == "page" or response.content_type == "text/plain"):
            content.anchors = "none"  # A browser only saves such a file.
        title = one_line(content.title or ("" if is_page else name), TITLE_CHARS)
        return with_content(Source(url=url, title=title, status="read", retrieved_at=datetime.now(UTC)), content)

    async def _download(
        self, url: str, private: bool, probing: bool, begun: Callable[[], None]
    ) -> tuple[bytes, aiohttp.ClientResponse]:
        deadline = asyncio.get_running_loop().time() + _DOWNLOAD_SECONDS
        try:
            async with (
                asyncio.timeout(PROBE_SECONDS if probing else _DOWNLOAD_SECONDS) as limit,
                self._downloader.open(url, private=private) as response,
            ):
                opening = await self._probe(response) if probing else b""
                probing = False
                limit.reschedule(deadline)
                begun()
                self.extractor.warm()
                return await read_body(response, opening), response
        except TimeoutError:
            raise Ordinary if probing else SourceError("too_slow") from None

    async def _probe(self, response: aiohttp.ClientResponse) -> bytes:
        """What had to be read to learn that this is no ordinary page."""
        if _DOCUMENT_TYPE.search(response.content_type):
            return b""
        body, judged = bytearray(), 0
        while len(body) < _PROBED_BYTES and not response.content.at_eof():
            body += await response.content.readany()
            if body.startswith(_DOCUMENT_OPENINGS):
                return bytes(body)
            if len(body) > 8 and not _TEXT_TYPE.search(response.content_type):
                break
            if len(body) > 2 * judged or response.content.at_eof():
                judged, text = len(body), body.decode(errors="ignore")
                words = await in_thread(visible_text, text) if "html" in response.content_type else text
                if reached_limit(words, page_tokens(self._settings)):
                    return bytes(body)
        raise Ordinary


def _is_login_form(content: Content) -> bool:
    return content.asks_for_password and len(content.text) < _LONGEST_LOGIN_PAGE


def unread_file(file: Attachment) -> Source:
    title = one_line(file.name, TITLE_CHARS)
    return Source(url=file.url, title=title, kind="file", status="failed", pasted=True, linkable=":/" in file.url)


def with_content(source: Source, content: Content) -> Source:
    source.content = content
    source.problem = "picture_pages" if content.unread_pages else "picture" if content.pictures else None
    source.status = "partial" if source.problem else "read"
    return source
