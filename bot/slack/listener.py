"""Bolt's listeners, and the two ways in which Slack's requests reach them."""

import logging
import os
import re
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from aiohttp import ClientSession, ClientTimeout, TraceConfig, web
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError
from slack_sdk.signature import SignatureVerifier
from slack_sdk.web.async_client import AsyncWebClient

from bot.settings import Settings
from bot.slack.api import Identity, Json, SlackApi
from bot.slack.buttons import Press, read_press
from bot.slack.events import (
    Asked,
    Deletion,
    Edit,
    FileDeletion,
    Retraction,
    Shortcut,
    read_edit,
    read_event,
    read_removal,
    read_shortcut,
)

logger = logging.getLogger(__name__)

_REMEMBERED = 100
_HANDSHAKE_SECONDS = 20

Event = Asked | Edit | Deletion | FileDeletion | Retraction | Press | Shortcut
# Returns once the event's effect has been stored. If it raises, Slack gets no acknowledgement and sends it again.
Submit = Callable[[Event], Awaitable[None]]


class Listener:
    """Receives Slack's events, over Socket Mode or HTTP, and submits them."""

    def __init__(self, settings: Settings, api: SlackApi, me: Identity, submit: Submit) -> None:
        self._app = _app(settings, api, me, submit)
        self._settings = settings
        self._socket: AsyncSocketModeHandler | None = None
        self._open = False

    async def open(self) -> None:
        if token := self._settings.slack_app_token:
            self._socket = await _socket_handler(self._app, token.get_secret_value())
            await self._socket.connect_async()  # type: ignore[no-untyped-call]
        self._open = True

    async def close(self) -> None:
        self._open = False
        if self._socket:
            await self._socket.close_async()  # type: ignore[no-untyped-call]

    async def is_listening(self) -> bool:
        return self._open and (not self._socket or await self._socket.client.is_connected())

    async def handle_http(self, request: web.Request) -> web.Response:
        """The signature is checked before anything is parsed. Bolt's own check comes later, and has exceptions."""
        (secret,) = self._settings.require("slack_signing_secret")
        genuine = False
        with suppress(ValueError, TypeError):  # a timestamp that is no number, or bytes that are no text
            genuine = SignatureVerifier(secret).is_valid_request(await request.read(), dict(request.headers))
        if not genuine:
            logger.warning("A request with a wrong or stale signature was refused")
            return web.Response(status=401)
        if not self._open:
            return web.Response(status=503)
        return await to_aiohttp_response(await self._app.async_dispatch(await to_bolt_request(request)))


async def _socket_handler(app: AsyncApp, token: str) -> AsyncSocketModeHandler:
    """A Socket Mode address works once, but after a failed handshake the SDK tries the same one for ever.

    The SDK asks for a new address when it has none, so each is forgotten as its handshake starts.
    """
    handler, handshakes = AsyncSocketModeHandler(app, token), TraceConfig()

    async def forget_address(*_: object) -> None:
        handler.client.wss_uri = None

    handshakes.on_request_start.append(forget_address)
    await handler.client.aiohttp_client_session.close()
    handler.client.aiohttp_client_session = ClientSession(
        timeout=ClientTimeout(total=_HANDSHAKE_SECONDS), trace_configs=[handshakes]
    )
    return handler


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
        request_verification_enabled=False,  # Socket Mode has no signatures, and `handle_http` checks its own.
        ignoring_self_events_enabled=False,  # The deletion of a report is about one of our own messages.
    )

    app.event(re.compile("^(app_mention|message|file_deleted)$"))(_event_listener(settings, me, submit))

    @app.block_action(re.compile(""))
    async def on_press(body: Json, ack: AsyncAck) -> None:
        await submit(read_press(body))
        await ack()

    @app.message_shortcut(re.compile(""))
    async def on_shortcut(body: Json, ack: AsyncAck) -> None:
        await submit(read_shortcut(body, me))
        await ack()

    @app.error
    async def on_error(error: Exception) -> BoltResponse:
        if isinstance(error, BoltUnhandledRequestError):  # Unacknowledged, Slack would only send it again.
            return BoltResponse(status=200)
        logger.error("An event was not taken in, so Slack will send it again", exc_info=error)
        return BoltResponse(status=500)

    return app


def _event_listener(settings: Settings, me: Identity, submit: Submit) -> Callable[..., Awaitable[None]]:
    stored: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED)

    async def on_event(body: Json, request: AsyncBoltRequest) -> None:
        # A mention comes as two events, and the second need not even be read.
        event = body["event"]
        message = None if event.keys() & {"edited", "subtype", "file_id"} else (event.get("channel"), event.get("ts"))
        if message in stored:
            return
        late = request.headers.get("x-slack-retry-num", ["0"])[0] != "0"
        if found := read_removal(body, me, settings) or read_event(body, me, settings, late=late):
            await submit(found)
            stored.extend(filter(None, [message]))
        if edit := read_edit(body, me):
            await submit(edit)

    return on_event
