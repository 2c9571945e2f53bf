"""Reading a link or an attached file: it is downloaded to a temporary file, and a worker extracts its content."""

import asyncio
import re
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import aiohttp

from bot.content import Content, Picture
from bot.errors import Problem, SourceError
from bot.question import Attachment
from bot.report import Source
from bot.settings import Settings
from bot.sources.download import Downloader
from bot.sources.extract.formats import DOCUMENT_OPENINGS, DOCUMENT_TYPE
from bot.sources.extract.workers.pool import Extractor
from bot.sources.pages import page_tokens, reached_limit, visible_text, wall_of
from bot.sources.rewrites import Rewrite, rewrite_of
from bot.text.characters import one_line
from bot.threads import in_thread
from bot.transfer import ReservationExceeded, TempFile, TempFiles, save_body

# Writes an attachment to the temporary file, or returns the URL outside Slack at which it is kept.
OpenFile = Callable[[Attachment, TempFile], Awaitable[str | None]]
# Draws the page with this number, around this quote.
DrawPage = Callable[[int, str], Awaitable[Picture]]

TITLE_CHARS = 300
PROBE_SECONDS = 1.0
_DOWNLOAD_SECONDS = 60
_LONGEST_LOGIN_PAGE = 3_000  # characters. An article may have a login box beside it.
_PROBED_BYTES = 4 * 2**20
_USUAL_PAGE_BYTES = 4 * 2**20  # reserved for a page or text that does not announce its length
_TEXT_TYPE = re.compile(r"text/|json|xml")


class LeaveToWebFetch(Exception):
    """A probed link is an ordinary page, or was too slow to tell. Claude's web fetch should read it."""


class _MustWait(Exception):
    """There is no temporary space for a download whose connection is already open."""


class Reader:
    """Turns links and attached files into sources, and raises SourceError for what cannot be read.

    People take turns at temporary space and at the workers. The time limits do not count the wait for either.
    """

    def __init__(self, settings: Settings, open_file: OpenFile) -> None:
        self._settings = settings
        self._open_file = open_file
        self._downloader = Downloader(settings)
        self._temp_files = TempFiles()
        self._extractor = Extractor(self._temp_files)

    async def close(self) -> None:
        await self._downloader.close()
        await self._extractor.close()

    async def file(self, file: Attachment, *, asker: str = "") -> Source:
        self._extractor.warm()
        try:
            content = await self._file_content(file, asker, file.size)
        except ReservationExceeded:  # Slack understated the size.
            content = await self._file_content(file, asker, None)
        if _is_login_form(content) and not re.search(r"html?$", file.name, re.IGNORECASE):
            raise SourceError("sign_in")  # Someone saved a login page under the document's name.
        # A permalink opens Slack's preview, which takes no anchor. A browser opens a PDF on the disk at its page.
        content.anchors = "words" if file.url.startswith("file:") and content.unit == "page" else "none"
        read = {"retrieved_at": datetime.now(UTC), "download_url": file.download_url}
        return with_content(unread_file(file).model_copy(update=read), content)

    @asynccontextmanager
    async def reopened(self, pdf: Source, *, private: bool, asker: str) -> AsyncIterator[DrawPage]:
        """Download a PDF again, and give a function that draws its pages. Raises SourceError if it has changed."""
        async with self._temp_files.create(asker, None) as body:
            if pdf.kind == "file":
                await self._download_file(Attachment(name=pdf.title, url=pdf.url, download_url=pdf.download_url), body)
            else:
                rewrite = rewrite_of(pdf.url, self._settings)
                await self._download_to(body, rewrite.url if rewrite else pdf.url, private)
            if await body.digest() != pdf.digest:
                raise SourceError("file_gone")
            yield partial(self._extractor.draw_page, body, asker)

    async def pdf(self, data: bytes, *, asker: str = "") -> Content:
        """Extract a PDF that is already in memory, as one that web fetch returned."""
        return await self._extractor.extract(data, asker=asker, media_type="application/pdf")

    async def link(
        self,
        url: str,
        *,
        private: bool,
        asker: str = "",
        probing: bool = False,
        begun: Callable[[], None] = lambda: None,
    ) -> Source:
        """Download and extract a link. `private` admits the hosts that the settings list as private.

        With `probing`, this raises LeaveToWebFetch unless the link soon proves to be a document or a long page.
        `begun` is called once the download is going ahead.
        """
        rewrite = rewrite_of(url, self._settings)
        target = rewrite.url if rewrite else url
        async with AsyncExitStack() as cleanup:
            try:
                body, response = await self._download_now(
                    target, private, asker, probing and not rewrite, begun, cleanup
                )
            except (_MustWait, ReservationExceeded):
                await cleanup.aclose()
                body = await cleanup.enter_async_context(self._temp_files.create(asker, None))
                response = await self._download_to(body, target, private)
            name = _file_name(url, response)
            content = await self._extractor.extract_file(
                body,
                asker=asker,
                name=name,
                media_type=response.headers.get("Content-Type", ""),
                verbatim=bool(rewrite and rewrite.anchors == "lines"),
            )
        return await _web_source(url, name, response, content, rewrite)

    async def _file_content(self, file: Attachment, asker: str, size: int | None) -> Content:
        async with self._temp_files.create(asker, size) as body:
            await self._download_file(file, body)
            return await self._extractor.extract_file(body, asker=asker, name=file.name, media_type=file.media_type)

    async def _download_file(self, file: Attachment, body: TempFile) -> None:
        async with _download_time_limit():
            if url := await self._open_file(file, body):
                async with self._downloader.open(url, private=False, crawling=False) as response:
                    await save_body(response, body)

    async def _download_now(
        self, url: str, private: bool, asker: str, probing: bool, begun: Callable[[], None], cleanup: AsyncExitStack
    ) -> tuple[TempFile, aiohttp.ClientResponse]:
        """Connect first, then reserve the size that the response announces. `cleanup` takes the temporary file.

        Raises _MustWait if that space is not free, since a server would drop a connection that waited for it.
        """

        def hang_up() -> None:
            raise _MustWait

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
                self._extractor.warm()
                body = await cleanup.enter_async_context(self._temp_files.create(asker, _size_of(response), hang_up))
                await body.write(opening)
                await save_body(response, body)
                return body, response
        except TimeoutError:
            raise LeaveToWebFetch if probing else SourceError("too_slow") from None

    async def _download_to(self, body: TempFile, url: str, private: bool) -> aiohttp.ClientResponse:
        async with _download_time_limit(), self._downloader.open(url, private=private) as response:
            await save_body(response, body)
            return response

    async def _probe(self, response: aiohttp.ClientResponse) -> bytes:
        """Read until the link proves to be a document or a long page, and return those bytes, or else raise."""
        if DOCUMENT_TYPE.search(response.content_type):
            return b""
        body, judged = bytearray(), 0
        while len(body) < _PROBED_BYTES and not response.content.at_eof():
            body += await response.content.readany()
            if body.startswith(DOCUMENT_OPENINGS):
                return bytes(body)
            if len(body) > 8 and not _TEXT_TYPE.search(response.content_type):
                break
            if len(body) > 2 * judged or response.content.at_eof():
                judged, text = len(body), body.decode(errors="ignore")
                words = await in_thread(visible_text, text) if "html" in response.content_type else text
                if reached_limit(words, page_tokens(self._settings)):
                    return bytes(body)
        raise LeaveToWebFetch


@asynccontextmanager
async def _download_time_limit() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_DOWNLOAD_SECONDS):
            yield
    except TimeoutError:
        raise SourceError("too_slow") from None


def _size_of(response: aiohttp.ClientResponse) -> int | None:
    """The space to reserve for the body, or None for the size limit. A compressed body's length says little."""
    if response.content_length is not None and "Content-Encoding" not in response.headers:
        return response.content_length
    return (
        _USUAL_PAGE_BYTES
        if _TEXT_TYPE.search(response.content_type) and not DOCUMENT_TYPE.search(response.content_type)
        else None
    )


def _file_name(url: str, response: aiohttp.ClientResponse) -> str:
    with warnings.catch_warnings(action="ignore"):  # aiohttp would print a malformed header, file name and all.
        disposition = response.content_disposition
    return (disposition and disposition.filename) or PurePosixPath(unquote(urlsplit(url).path)).name


async def _web_source(
    url: str, name: str, response: aiohttp.ClientResponse, content: Content, rewrite: Rewrite | None
) -> Source:
    """The source for a downloaded link. Raises SourceError if it is only a login page, a paywall or the like."""
    is_page = "html" in response.content_type and not content.unit and not content.pictures
    if _is_login_form(content):
        raise SourceError("sign_in")
    if is_page and (wall := await in_thread(wall_of, str(response.url), content.title, content.text)):
        raise SourceError(wall)
    content.links = []  # Links that a site wrote are never followed.
    if rewrite:
        content = rewrite.placed(content)
    elif not (is_page or content.unit == "page" or response.content_type == "text/plain"):
        content.anchors = "none"  # A browser saves such a file, so a link cannot point into it.
    title = one_line(content.title or ("" if is_page else name), TITLE_CHARS)
    return with_content(Source(url=url, title=title, status="read", retrieved_at=datetime.now(UTC)), content)


def _is_login_form(content: Content) -> bool:
    return content.asks_for_password and len(content.text) < _LONGEST_LOGIN_PAGE


def unread_file(file: Attachment) -> Source:
    """The source for an attachment, before it has any content."""
    title = one_line(file.name, TITLE_CHARS)
    return Source(url=file.url, title=title, kind="file", status="failed", pasted=True, linkable=":/" in file.url)


def with_content(source: Source, content: Content) -> Source:
    """Put `content` in `source`, and mark it as read, or as partly read if some of it gave no text."""
    source.content, source.digest = content, content.digest
    source.pages_left = content.names_of(content.pages_left)
    unquotable = any(not (picture.has_text and content.text.strip()) for picture in content.pictures)
    problems: dict[Problem, object] = {
        "picture_pages": content.pages_left,
        "unread_parts": content.has_unread_parts,
        "picture": unquotable,
    }
    source.problem = next((problem for problem, applies in problems.items() if applies), None)
    source.status = "partial" if source.problem else "read"
    return source
