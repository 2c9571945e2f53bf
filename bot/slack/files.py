"""Downloading a file that is attached to a Slack message."""

import re
from collections.abc import Sequence

import aiohttp
from yarl import URL

from bot.errors import Problem, SourceError
from bot.question import Attachment
from bot.slack.api import SlackApi
from bot.text.urls import SLACK_DOMAINS, is_in_domains
from bot.transfer import MOST_REDIRECTS, TIMEOUT, TempFile, as_written, redirect_of, save_body

_DELIVERY_DOMAINS = ("slack-edge.com", "slack-files.com")  # Slack's too, but they need no token.
_STATUS_PROBLEMS: dict[int, Problem] = {401: "file_access", 403: "file_access", 404: "file_gone", 410: "file_gone"}
_LOGIN_PAGE_BYTES = 2**19  # how much of a download is searched for signs of a login page
_HTML = re.compile(rb"\s*(?:<!doctype html|<html)", re.IGNORECASE)
_SIGN_IN = re.compile(rb"type=.?password|<title>[^<]{0,80}\bSlack\s*</title>|\bsign in to\b", re.IGNORECASE)


class SlackFiles:
    """A downloader for attachments, which sends the bot's token to Slack's hosts only."""

    def __init__(self, api: SlackApi, *, downloads: bool) -> None:
        """If `downloads` is off and the API's URL is not Slack's own, no other host is contacted."""
        self._client = api.client
        self._may_use_other_hosts = downloads or is_in_domains(api.client.base_url, SLACK_DOMAINS)

    async def open(self, file: Attachment, destination: TempFile) -> str | None:
        """Download the file to `destination`. If it is kept outside Slack, return its URL instead."""
        if not file.download_url:
            raise SourceError("file_gone")
        try:
            return await self._follow(file, destination)
        except (aiohttp.ClientError, ValueError):
            raise SourceError("not_accessible") from None

    async def _follow(self, file: Attachment, destination: TempFile) -> str | None:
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
            ) as response:
                if url := redirect_of(response) or "":
                    continue
                if response.status != 200:
                    raise SourceError(_STATUS_PROBLEMS.get(response.status, "not_accessible"))
                await save_body(response, destination)
            if _is_login_page(file, destination, response):
                raise SourceError("file_access")
            return None
        raise SourceError("not_accessible")

    def _is_in(self, url: URL, domains: Sequence[str]) -> bool:
        return self._may_use_other_hosts and url.scheme == "https" and is_in_domains(str(url), domains)


def _is_login_page(file: Attachment, body: TempFile, response: aiohttp.ClientResponse) -> bool:
    """Whether Slack sent its login page, as it does with status 200 when the token may not read the file."""
    if body.size == file.size:
        return False
    data = body.head(_LOGIN_PAGE_BYTES)
    if not (response.content_type == "text/html" or _HTML.match(data)):
        return False
    may_be_html = re.search(r"html|slack-docs", file.media_type) or re.search(r"\.x?html?$", file.name, re.IGNORECASE)
    return not may_be_html or "redir" in response.url.query or bool(_SIGN_IN.search(data))
