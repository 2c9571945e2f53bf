"""The bot's port: /healthz, /metrics, and in HTTP mode Slack's requests."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.errors import SettingsError, SlackError, StoreError
from bot.settings import Settings
from bot.slack.api import SlackApi
from bot.slack.listener import Listener
from bot.slack.manifest import EVENTS_PATH
from bot.store.replicas import Replicas

_HTTP_MODE_PORT = 3000
_CHECK_SECONDS = 2.5
_FRESH_SECONDS = 1  # so that callers of /healthz cannot make us flood Slack or the database


class Health:
    """Answers /healthz, by checking Slack, the database and the listener."""

    def __init__(self, listener: Listener, api: SlackApi, replicas: Replicas) -> None:
        self._listener = listener
        self._api = api
        self._replicas = replicas
        self._checking = asyncio.Lock()
        self._checked_at = -float(_FRESH_SECONDS)
        self._found: dict[str, str] = {}

    async def handle(self, _: web.Request) -> web.Response:
        clock = asyncio.get_running_loop().time
        async with self._checking:
            if clock() - self._checked_at >= _FRESH_SECONDS:
                # A write, since a full disk can still be read.
                slack, database = await asyncio.gather(
                    _verdict(self._api.call("auth.test", wait=False, attempts=1)),
                    _verdict(self._replicas.beat()),
                )
                self._found, self._checked_at = {"slack": slack, "database": database}, clock()
        found = dict(self._found)
        if found["slack"] in ("ok", "ratelimited"):
            found["slack"] = "ok" if await self._listener.is_listening() else "not listening"
        return web.json_response(found, status=200 if set(found.values()) == {"ok"} else 503)


async def _verdict(check: Awaitable[object]) -> str:
    try:
        await asyncio.wait_for(check, _CHECK_SECONDS)
    except (SlackError, StoreError) as error:
        return str(error)
    except TimeoutError:
        return "timeout"
    return "ok"


async def _metrics(_: web.Request) -> web.Response:
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})


@asynccontextmanager
async def serving_port(settings: Settings, listener: Listener, health: Health) -> AsyncIterator[None]:
    over_http = not settings.slack_app_token
    if not (over_http or settings.port):
        yield
        return
    app = web.Application(client_max_size=8 * 2**20)
    app.add_routes([web.get("/healthz", health.handle), web.get("/metrics", _metrics)])
    if over_http:
        app.add_routes([web.post(EVENTS_PATH, listener.handle_http)])
    runner, port = web.AppRunner(app, access_log=None, shutdown_timeout=1), settings.port or _HTTP_MODE_PORT
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, port, backlog=1024).start()
        except OSError as error:
            cause = f"Port {port} cannot be opened on {settings.host}: {error.strerror}"
            raise SettingsError(f"{cause}. Set FOOTNOTE_PORT or FOOTNOTE_HOST.") from None
        yield
    finally:
        await runner.cleanup()
