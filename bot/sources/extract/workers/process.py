"""Starting one worker process, sending it a file and reading its reply."""

import asyncio
import logging
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import IO, cast, get_args

from bot.content import Content, Picture
from bot.errors import Problem, SourceError
from bot.sources.extract import limits
from bot.sources.extract.workers.protocol import FRAME_HEADER, Frame, Request, request_channel, send_request

logger = logging.getLogger(__name__)

# -P keeps the working folder off the path, so a checkout that is run without being installed has to be named.
_MAIN = "import sys; sys.path.append(sys.argv[1]); from bot.sources.extract.workers.main import main; main()"
COMMAND = (sys.executable, "-P", "-c", _MAIN, str(Path(__file__).parents[4]))
_KILLED_BY_THE_SYSTEM = -9  # SIGKILL
_SECRETS = ("ANTHROPIC_", "SLACK_", "FOOTNOTE_DATABASE_URL", "POSTGRES_", "PGPASS")


class WorkerProcess(asyncio.SubprocessProtocol):
    """The bot's handle on one worker, which starts at once. `lifetime` is done when the process has ended."""

    def __init__(self) -> None:
        self._transport: asyncio.SubprocessTransport | None = None
        self._replies = asyncio.StreamReader()
        self._workers_end, self._requests = request_channel()
        self._gone = asyncio.Event()
        self._killed = False
        self.lifetime = asyncio.create_task(self._run())
        self.lifetime.add_done_callback(lambda _: self._close_channel())

    @property
    def alive(self) -> bool:
        return not (self._killed or self._gone.is_set())

    def kill(self) -> None:
        self._killed = True
        if self._transport:
            self._transport.close()

    async def extract(self, file: IO[bytes], request: Request) -> Content:
        """Have the worker parse `file`. Cancelling this kills the worker."""
        with suppress(OSError):  # A worker that has died is noticed below, by its missing reply.
            send_request(self._requests, file, request)
        try:
            reply = await self._receive()
        except asyncio.IncompleteReadError:
            raise SourceError(self._cause_of_death()) from None
        except ValueError:
            self.kill()
            raise SourceError("damaged") from None
        except BaseException:
            self.kill()
            raise
        if isinstance(reply, Content):
            return reply
        if reply == "unpacks_too_large":  # It may have run out of memory, and would keep all that it took.
            self.kill()
        raise SourceError(reply)

    async def _run(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.upper().startswith(_SECRETS)}
        try:
            # In a process group of its own, the worker is out of reach of Ctrl-C even while it starts.
            self._transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *COMMAND,
                stdin=self._workers_end.fileno(),
                stderr=DEVNULL,
                env=environment,
                process_group=0,
            )
            if self._killed:
                self.kill()
            await self._gone.wait()
        except OSError as error:
            logger.error("Could not start a process to read files: %s", error)
        finally:
            if self._transport:
                self._transport.close()
            self.connection_lost(None)

    def _close_channel(self) -> None:
        self._workers_end.close()
        self._requests.close()

    async def _receive(self) -> Content | Problem:
        """Read one reply. It is validated, since a malicious file may have taken control of the worker."""
        pieces: list[str] = []
        pictures: list[Picture] = []
        room = 8 * limits.CHARACTERS
        while True:
            kind, length = FRAME_HEADER.unpack(await self._replies.readexactly(FRAME_HEADER.size))
            if (room := room - length) < 0:
                raise ValueError("The reply is too long")
            body = await self._replies.readexactly(length)
            match Frame(kind):
                case Frame.TEXT:
                    pieces.append(body.decode())
                case Frame.PICTURE:
                    pictures.append(Picture.model_validate_json(body))
                case Frame.CONTENT:
                    content = Content.model_validate_json(body)
                    await asyncio.sleep(0)  # For a long book, each of these two steps takes some milliseconds.
                    content.text, content.pictures = "".join(pieces), pictures
                    return content
                case Frame.PROBLEM if body.decode() in get_args(Problem):
                    return cast(Problem, body.decode())
                case _:
                    raise ValueError("The frame is no part of a reply")

    def _cause_of_death(self) -> Problem:
        if self._killed or not self._transport:
            return "unavailable"
        status = self._transport.get_returncode()
        logger.warning("A process that was reading a file ended with status %s", status)
        if status == _KILLED_BY_THE_SYSTEM:  # The machine was short of memory, which may not be this file's fault.
            return "unavailable"
        # Rust and PDFium abort when they are refused memory.
        return "unpacks_too_large" if status == -signal.SIGABRT else "damaged"

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if not self._gone.is_set():
            self._replies.feed_data(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._gone.set()
        self._replies.feed_eof()
