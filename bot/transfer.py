"""Bringing in a file from Slack, the web or the disk: its size limit, its temporary file, and redirects."""

import asyncio
import hashlib
import logging
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import IO, Any, cast
from urllib.parse import quote, urljoin, urlsplit

import aiohttp
from yarl import URL

from bot.errors import SourceError
from bot.turns import FairLimiter

logger = logging.getLogger(__name__)

MOST_BYTES = 50 * 2**20  # of one file
TOTAL_BYTES = 10 * MOST_BYTES  # of all temporary files
BYTES_PER_PERSON = TOTAL_BYTES // 2
MOST_REDIRECTS = 8
TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10, sock_read=20)
_SMALLEST_RESERVATION = 2 * 2**20  # This bounds the number of open files too.
_REDIRECTS = (301, 302, 303, 307, 308)
_UNESCAPED = "%/:?[]@!$&'()*+,;="


class ReservationExceeded(Exception):
    """A file is within the size limit, but larger than the space that was reserved for it."""


class TempFile:
    """A temporary file that accepts no more bytes than were reserved for it."""

    def __init__(self, stream: IO[bytes], reserved: int) -> None:
        self.stream = stream
        self.size = 0
        self._reserved = reserved

    def expect(self, size: int | None) -> None:
        """Raise SourceError if `size` is over the limit, or ReservationExceeded if it is over the reservation."""
        check_size(size)
        if size and size > self._reserved:
            raise ReservationExceeded

    async def write(self, chunk: bytes) -> None:
        self.expect(self.size + len(chunk))
        self.size += len(chunk)
        await asyncio.to_thread(self._write, chunk)

    def head(self, length: int) -> bytes:
        """The first bytes of the finished file."""
        self.stream.seek(0)
        return self.stream.read(length)

    async def digest(self) -> str:
        """The SHA-256 of the finished file."""
        self.stream.seek(0)
        return (await asyncio.to_thread(hashlib.file_digest, cast(Any, self.stream), "sha256")).hexdigest()

    def _write(self, chunk: bytes) -> None:
        with _disk_errors():
            self.stream.write(chunk)
            self.stream.flush()


class TempFiles:
    """The process's budget of bytes for temporary files, which people get in turn.

    A file's space is reserved whole before its first byte is written, and never grows. So no file waits for space
    while it holds some, which could deadlock.
    """

    def __init__(self) -> None:
        self._budget = FairLimiter(TOTAL_BYTES, per_person=BYTES_PER_PERSON)

    @asynccontextmanager
    async def create(
        self, asker: str, size: int | None, on_wait: Callable[[], None] | None = None
    ) -> AsyncIterator[TempFile]:
        """Wait for `size` bytes, or for the size limit if it is None, and give an empty file.

        The file is owner-only and has no name, so the system frees it even if this process is killed.
        """
        check_size(size)
        reserved = MOST_BYTES if size is None else max(size, _SMALLEST_RESERVATION)
        async with self._budget.turn(asker, reserved, on_wait):
            with _disk_errors():
                stream = tempfile.TemporaryFile(prefix="footnote-")  # noqa: SIM115 (closed below)
            try:
                yield TempFile(stream, reserved)
            finally:
                with suppress(OSError):  # On a full disk, closing repeats the write that failed.
                    stream.close()


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        logger.error("Could not write a temporary file. Free some disk space, or set TMPDIR: %s", error)
        raise SourceError("no_space") from None


def check_size(size: int | None) -> None:
    if size and size > MOST_BYTES:
        raise SourceError("too_many_bytes")


async def save_body(response: aiohttp.ClientResponse, file: TempFile) -> None:
    """Write the unread rest of the body to `file`. The limits apply to the bytes after decompression."""
    file.expect(response.content_length)
    async for chunk in response.content.iter_any():
        await file.write(chunk)


def redirect_of(response: aiohttp.ClientResponse) -> str | None:
    """The URL that the response redirects to, if any. Raises ValueError if it is malformed."""
    location = response.headers.get("Location") if response.status in _REDIRECTS else None
    return location and urljoin(str(response.url), location.replace(" ", "%20"))


def as_written(url: str) -> URL:
    """The URL with its escapes kept, since rewriting them breaks a signed link. Raises ValueError if malformed."""
    parts = urlsplit(url)
    path, query = quote(parts.path or "/", safe=_UNESCAPED), quote(parts.query, safe=_UNESCAPED)
    return URL(f"{URL(url).origin()}{path}{'?' if query else ''}{query}", encoded=True)
