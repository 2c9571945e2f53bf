"""The bot's own downloads from the web, as opposed to Claude's web fetch."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from protego import Protego

from bot.errors import Problem, SourceError
from bot.settings import Settings
from bot.sources.addresses import PrivateAddress, public_socket
from bot.sources.rules import download_refusal_of, is_private_host, refusal_of
from bot.transfer import MOST_REDIRECTS, TIMEOUT, as_written, redirect_of

_AGENT = "Footnote"
_HEADERS = {"User-Agent": f"{_AGENT}/1 (a research bot that reads what a person asks about)", "Accept": "*/*"}
_ROBOTS_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB.
_ROBOTS_SECONDS, _ROBOTS_SITES = 3600, 256
_STATUS_PROBLEMS: dict[int, Problem] = {401: "sign_in", 402: "paywall"}


class Downloader:
    """An HTTP client that applies the URL rules, the address rules and robots.txt again at every redirect."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._robots: dict[str, tuple[float, Protego]] = {}
        # Two sessions, so that a connection kept open to a private host never serves a request that may not use it.
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    @asynccontextmanager
    async def open(self, url: str, *, private: bool, crawling: bool = True) -> AsyncIterator[aiohttp.ClientResponse]:
        """Give a successful response with its body unread. A failure, also while reading, raises SourceError.

        `private` admits the listed private hosts. Without `crawling`, robots.txt and one-time links do not apply.
        """
        if not self._settings.downloads:
            raise SourceError("downloads_off")
        try:
            async with await self._follow(url, private, crawling) as response:
                if response.status != 200:
                    raise SourceError(_STATUS_PROBLEMS.get(response.status, "not_accessible"))
                yield response
        except (aiohttp.ClientError, OSError, ValueError) as error:
            refused = isinstance(getattr(error, "os_error", None), PrivateAddress)
            raise SourceError("private_address" if refused else "not_accessible") from None

    async def _follow(self, url: str, private: bool, crawling: bool) -> aiohttp.ClientResponse:
        for _ in range(MOST_REDIRECTS + 1):
            if problem := refusal_of(url, self._settings) or (download_refusal_of(url) if crawling else None):
                raise SourceError(problem)
            target = as_written(url)
            if problem := refusal_of(str(target), self._settings):  # aiohttp may read the host differently.
                raise SourceError(problem)
            private = private and is_private_host(str(target), self._settings)  # A public host ends it for good.
            if crawling and not (await self._rules_of(str(target.origin()), private)).can_fetch(str(target), _AGENT):
                raise SourceError("robots")
            response = await self._session(private).get(target, allow_redirects=False)
            try:
                url = redirect_of(response) or ""
            except ValueError:
                response.close()
                raise
            if not url:
                return response
            response.release()
        raise SourceError("not_accessible")

    async def _rules_of(self, origin: str, private: bool) -> Protego:
        expires, rules = self._robots.get(origin, (0, None))
        if rules is None or expires < time.monotonic():
            rules = await asyncio.to_thread(Protego.parse, await self._robots_text(origin, private))
            self._robots[origin] = time.monotonic() + _ROBOTS_SECONDS, rules
            if len(self._robots) > _ROBOTS_SITES:
                del self._robots[next(iter(self._robots))]
        return rules

    async def _robots_text(self, origin: str, private: bool) -> str:
        """The site's robots.txt. By RFC 9309 a missing file allows everything, and a server error nothing."""
        body = bytearray()
        try:
            response = await self._follow(f"{origin}/robots.txt", private, crawling=False)
        except SourceError:  # It redirects endlessly, or to a forbidden URL.
            return ""
        async with response:
            if response.status >= 500 or response.status == 429:
                raise SourceError("not_accessible")
            while response.status == 200 and (chunk := await response.content.read(_ROBOTS_BYTES - len(body))):
                body += chunk
        return body.decode("utf-8-sig", "replace")

    def _session(self, private: bool) -> aiohttp.ClientSession:
        if private not in self._sessions:
            connector = aiohttp.TCPConnector(limit=0, socket_factory=None if private else public_socket)
            self._sessions[private] = aiohttp.ClientSession(
                connector=connector, cookie_jar=aiohttp.DummyCookieJar(), headers=_HEADERS, timeout=TIMEOUT
            )
        return self._sessions[private]
