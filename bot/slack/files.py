"""The bytes of an attached file."""

import re
from collections.abc import Sequence

import aiohttp
from yarl import URL

from bot.errors import Problem, SourceError
from bot.question import Attachment
from bot.slack.api import SlackApi
from bot.text.urls import SLACK_DOMAINS, is_under
from bot.transfer import MOST_REDIRECTS, TIMEOUT, as_written, check_size, read_body, redirect_of

_DELIVERY_DOMAINS = ("slack-edge.com", "slack-files.com")  # Slack's too, but they need no token.
_STATUS_PROBLEMS: dict[int, Problem] = {401: "file_access", 403: "file_access", 404: "file_gone", 410: "file_gone"}
_HTML = re.compile(rb"\s*(?:<!doctype html|<html)", re.IGNORECASE)
_SIGN_IN = re.compile(rb"type=.?password|<title>[^<]{0,80}\bSlack\s*</title>|\bsign in to\b", re.IGNORECASE)


class SlackFiles:
    def __init__(self, api: SlackApi, *, downloads: bool) -> None:
        """Without `downloads`, an endpoint that is not Slack's own is the only host to be contacted."""
        self._client = api.client
        self._beyond_endpoint = downloads or is_under(api.client.base_url, SLACK_DOMAINS)

    async def open(self, file: Attachment) -> bytes | str:
        """Returns the address instead where it is outside Slack, for a downloader that has no token."""
        check_size(file.size)
        if not file.download_url:
            raise SourceError("file_gone")
        try:
            return await self._follow(file)
        except (aiohttp.ClientError, ValueError):
            raise SourceError("not_accessible") from None

    async def _follow(self, file: Attachment) -> bytes | str:
        assert self._client.session
        url = file.download_url
        for _ in range(MOST_REDIRECTS + 1):
            target = as_written(url)
            trusted = target.origin() == as_written(self._client.base_url).origin() or self._is_in(
                target, SLACK_DOMAINS
            )
            if not trusted and not self._is_in(target, _DELIVERY_DOMAINS):
                return url
            headers = {"Authorization": f"Bearer {self._client.token}"} if trusted else {}
            async with self._client.session.get(
                target, headers=headers, allow_redirects=False, proxy=self._client.proxy, timeout=TIMEOUT
            ) as got:
                if url := redirect_of(got) or "":
                    continue
                if got.status != 200:
                    raise SourceError(_STATUS_PROBLEMS.get(got.status, "not_accessible"))
                data = await read_body(got)
            if _is_login_page(file, data, got):
                raise SourceError("file_access")
            return data
        raise SourceError("not_accessible")

    def _is_in(self, url: URL, domains: Sequence[str]) -> bool:
        return self._beyond_endpoint and url.scheme == "https" and is_under(str(url), domains)


def _is_login_page(file: Attachment, data: bytes, response: aiohttp.ClientResponse) -> bool:
    """Slack answers a token that may not read a file with status 200 and its login page."""
    if len(data) == file.size or not (response.content_type == "text/html" or _HTML.match(data)):
        return False
    may_be_html = re.search(r"html|slack-docs", file.media_type) or re.search(r"\.x?html?$", file.name, re.IGNORECASE)
    return not may_be_html or "redir" in response.url.query or bool(_SIGN_IN.search(data))
