"""Slack's Web API, with rate limits waited out and the SDK's errors translated."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.errors import SlackError
from bot.metrics import SLACK_ERRORS
from bot.slack.pacing import RateLimit

Json = dict[str, Any]

UNREACHABLE = "unreachable"
LATE_SECONDS = 3  # for which a post or a file may still appear after a call that gave no sure answer
_TIMEOUT_SECONDS = 30
_PATIENCE_SECONDS = 600
_ATTEMPTS = 3
# Slack says of these that "some aspect of the operation may have succeeded".
_OUTCOME_UNKNOWN = ("internal_error", "fatal_error", "service_unavailable", "request_timeout")
_PAGE = 200


@dataclass(frozen=True)
class Identity:
    """The bot's own user and workspace, as Slack reports them."""

    user_id: str
    bot_id: str
    team_id: str
    enterprise_id: str = ""
    name: str = ""
    team: str = ""
    url: str = "https://slack.com/"  # the workspace's
    scopes: frozenset[str] | None = None  # None where a gateway leaves the header out

    def is_outsider(self, home: str | None, *, shared: bool) -> bool:
        """`home` is a person's workspace, and `shared` whether the channel is shared with another organisation."""
        if not home:  # Where outsiders can write, someone of unknown origin counts as one.
            return shared
        # In Enterprise Grid, colleagues from sibling workspaces meet in channels that are not shared outside.
        return home not in (self.team_id, self.enterprise_id) and not (self.enterprise_id and not shared)


class SlackApi:
    """Calls Web API methods, and raises SlackError for whatever goes wrong."""

    def __init__(self, client: AsyncWebClient) -> None:
        self.client = client
        self._limits: dict[tuple[str, str], RateLimit] = {}

    async def call(
        self,
        method: str,
        *,
        wait: bool = True,
        attempts: int = _ATTEMPTS,
        before: Callable[[], Awaitable[None]] | None = None,
        **arguments: Any,
    ) -> AsyncSlackResponse:
        """Calls one Web API method. `before` is awaited before each try, and may raise to prevent it.

        `wait` sits out a rate limit. Only a call that is safe to repeat may have several `attempts`.
        """
        waited, failures = 0.0, 0
        # Only JSON carries blocks, and only a form is taken by every reading method.
        body: Json = {"json": arguments} if arguments.keys() & {"blocks", "view"} else {"params": arguments}
        # Posts are limited by channel, and the other methods each for the whole workspace.
        key = method, arguments["channel"] if method == "chat.postMessage" else ""
        limit = self._limits.get(key) or self._limits.setdefault(key, RateLimit())
        async with limit.queue(wait=wait) as turn:
            while True:
                await turn()
                if before:
                    await before()
                try:
                    return await self.client.api_call(method, **body)
                except SlackApiError as error:
                    code, pause = _cause(error)
                except (aiohttp.ClientError, TimeoutError):
                    code, pause = UNREACHABLE, 0.0
                SLACK_ERRORS.labels(method, code).inc()
                limit.pause_for(pause)
                if code == UNREACHABLE and (failures := failures + 1) < attempts:
                    await asyncio.sleep(0.5 * failures)
                elif code != "ratelimited" or not wait or (waited := waited + pause) > _PATIENCE_SECONDS:
                    raise SlackError(code)

    async def identity(self) -> Identity:
        found = await self.call("auth.test")
        scopes = found.headers.get("x-oauth-scopes")
        return Identity(
            user_id=found.get("user_id") or "",
            bot_id=found.get("bot_id") or "",
            team_id=found.get("team_id") or "",
            enterprise_id=found.get("enterprise_id") or "",
            name=found.get("user") or "",
            team=found.get("team") or "",
            url=(found.get("url") or Identity.url).rstrip("/") + "/",
            scopes=None if scopes is None else frozenset(map(str.strip, scopes.split(","))),
        )

    async def replies(self, channel: str, thread_ts: str, **filters: Any) -> list[Json]:
        """A thread's messages, oldest first. Slack repeats the thread's first message on every page."""
        return await self._messages("conversations.replies", channel=channel, ts=thread_ts, **filters)

    async def history(self, channel: str, **filters: Any) -> list[Json]:
        """A channel's messages outside threads, oldest first."""
        return await self._messages("conversations.history", channel=channel, **filters)

    async def _messages(self, method: str, **filters: Any) -> list[Json]:
        messages: dict[str, Json] = {}
        while True:
            page = await self.call(method, limit=_PAGE, **filters)
            messages |= {message["ts"]: message for message in page.get("messages") or []}
            cursor = (page.get("response_metadata") or {}).get("next_cursor")
            if not cursor or cursor == filters.get("cursor"):
                return sorted(messages.values(), key=lambda message: order_of(message["ts"]))
            filters["cursor"] = cursor


def is_transient(error: SlackError) -> bool:
    """Whether the same call may work later. Token errors count, since an operator can replace the token."""
    moving = ("team_added_to_org", "org_login_required")  # while a workspace joins an Enterprise organisation
    return error.code in (UNREACHABLE, "ratelimited", "invalid_auth", "token_revoked", "token_expired", *moving)


def is_posting_forbidden(error: SlackError) -> bool:
    """Whether the bot may not post in that channel or thread."""
    return error.code.startswith(
        ("channel_not_found", "not_in_channel", "is_archived", "restricted_action", "cannot_reply_to_message")
    )


def order_of(ts: str) -> tuple[int, ...]:
    return tuple(map(int, ts.split(".")))


def _cause(error: SlackApiError) -> tuple[str, float]:
    response = error.response
    if not isinstance(response, AsyncSlackResponse):  # The body was not JSON.
        return UNREACHABLE, 0.0
    code = response.data.get("error") if isinstance(response.data, dict) else None
    if response.status_code == 429 or code in ("ratelimited", "rate_limited"):
        pause = str(response.headers.get("Retry-After", ""))
        return "ratelimited", max(float(pause), 0.1) if pause.replace(".", "", 1).isdigit() else 1.0
    return UNREACHABLE if not code or code in _OUTCOME_UNKNOWN else str(code), 0.0


@asynccontextmanager
async def slack_api(token: str, url: str) -> AsyncIterator[SlackApi]:
    # One session keeps connections open between calls. The SDK's own retry would post a message twice.
    timeout = aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS)
    connector, no_cookies = aiohttp.TCPConnector(limit=0), aiohttp.DummyCookieJar()
    async with aiohttp.ClientSession(timeout=timeout, connector=connector, cookie_jar=no_cookies) as session:
        yield SlackApi(AsyncWebClient(token=token, base_url=url, session=session, retry_handlers=[]))
