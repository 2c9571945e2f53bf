"""A loopback HTTP server on a thread of its own, so that plain and async tests can both use it."""

import asyncio
import socket
import threading
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from aiohttp import web


class Server:
    host = "127.0.0.1"

    def routes(self):
        raise NotImplementedError

    def __enter__(self):
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()
        self.run(self._start())
        return self

    def __exit__(self, *_):
        self.run(self._stop())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(30)

    async def _start(self):
        app = web.Application(client_max_size=64 * 2**20)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, shutdown_timeout=0.05, handler_cancellation=True, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, self.host, 0, backlog=1024).start()
        self.url = f"http://{self.host}:{self._runner.addresses[0][1]}"

    async def _stop(self):
        await self._runner.cleanup()
        await self.loop.shutdown_default_executor()


def wait_for(condition, seconds=30):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def http(url, body=None, headers=None):
    """The status and the text of the response."""
    try:
        response = urlopen(Request(url, body, headers or {}), timeout=30)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()
