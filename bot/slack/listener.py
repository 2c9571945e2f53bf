"""The Socket Mode connection, and Bolt's listeners."""

import logging
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from slack_bolt import BoltResponse
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError
from slack_sdk.web.async_client import AsyncWebClient

from bot.report import Request
from bot.settings import Settings
from bot.slack.api import Identity, Json, SlackApi
from bot.slack.events import read_event

logger = logging.getLogger(__name__)

Submit = Callable[[Request], Awaitable[None]]


def _app(settings: Settings, api: SlackApi, me: Identity, submit: Submit) -> AsyncApp:
    # Bolt reads these behind our back, and the second would switch it to OAuth.
    for name in ("SLACK_BOT_TOKEN", "SLACK_CLIENT_ID"):
        os.environ.pop(name, None)

    async def authorize() -> AuthorizeResult:
        """Bolt's own would call auth.test again while the first question waits."""
        return AuthorizeResult(
            enterprise_id=me.enterprise_id, team_id=me.team_id, bot_id=me.bot_id, bot_user_id=me.user_id
        )

    app = AsyncApp(
        name="footnote",
        logger=logging.getLogger("slack_bolt"),
        client=AsyncWebClient(base_url=settings.slack_api_url, session=api.client.session),
        authorize=authorize,
        # By default Bolt acknowledges first, and a question that is not stored by then can be lost.
        process_before_response=True,
        raise_error_for_unhandled_request=True,
        request_verification_enabled=False,  # Socket Mode has no signatures.
    )

    @app.event(re.compile("^(app_mention|message)$"))
    async def on_message(body: Json) -> None:
        if request := read_event(body, me, allow_external=settings.allow_external):
            await submit(request)

    @app.error
    async def on_error(error: Exception) -> BoltResponse:
        if isinstance(error, BoltUnhandledRequestError):  # Unacknowledged, Slack would only send it again.
            return BoltResponse(status=200)
        logger.error("An event was not taken in, so Slack will send it again", exc_info=error)
        return BoltResponse(status=500)

    return app


@asynccontextmanager
async def listening(
    settings: Settings, app_token: str, api: SlackApi, me: Identity, submit: Submit
) -> AsyncIterator[None]:
    handler = AsyncSocketModeHandler(_app(settings, api, me, submit), app_token)
    try:
        await handler.connect_async()  # type: ignore[no-untyped-call]
        yield
    finally:
        await handler.close_async()  # type: ignore[no-untyped-call]
