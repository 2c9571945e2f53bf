"""What holds for every file that is brought in, whether from Slack, the web or the disk."""

from urllib.parse import quote, urljoin, urlsplit

import aiohttp
from yarl import URL

from bot.errors import SourceError

MOST_BYTES = 50 * 2**20
MOST_REDIRECTS = 8
TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10, sock_read=20)
_REDIRECTS = (301, 302, 303, 307, 308)
_AS_WRITTEN = "%/:?[]@!$&'()*+,;="


def check_size(size: int | None) -> None:
    if size and size > MOST_BYTES:
        raise SourceError("too_many_bytes")


async def read_body(response: aiohttp.ClientResponse, begun: bytes = b"") -> bytes:
    """Counts the bytes after decompression, whatever length was announced."""
    check_size(response.content_length)
    chunks, size = [begun], len(begun)
    async for chunk in response.content.iter_any():
        check_size(size := size + len(chunk))
        chunks.append(chunk)
    return b"".join(chunks)


def redirect_of(response: aiohttp.ClientResponse) -> str | None:
    """Raises ValueError if the target is malformed."""
    location = response.headers.get("Location") if response.status in _REDIRECTS else None
    return location and urljoin(str(response.url), location.replace(" ", "%20"))


def as_written(url: str) -> URL:
    """Left alone, aiohttp rewrites escapes, which breaks a signed link. Raises ValueError for a malformed URL."""
    parts = urlsplit(url)
    path, query = quote(parts.path or "/", safe=_AS_WRITTEN), quote(parts.query, safe=_AS_WRITTEN)
    return URL(f"{URL(url).origin()}{path}{'?' * bool(query)}{query}", encoded=True)
