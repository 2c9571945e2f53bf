"""One worker, as the bot sees it."""

import asyncio
import json
import logging
import os
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from subprocess import DEVNULL
from typing import cast, get_args

from bot.content import Content, Picture
from bot.errors import Problem, SourceError
from bot.sources.extract import limits
from bot.sources.extract.workers.protocol import HEAD, PIECE, Frame

logger = logging.getLogger(__name__)

# -P keeps the working folder off the path, so a checkout that is run without being installed has to be named.
_MAIN = "import sys; sys.path.append(sys.argv[1]); from bot.sources.extract.workers.main import main; main()"
COMMAND = (sys.executable, "-P", "-c", _MAIN, str(Path(__file__).parents[4]))
_SECRETS = ("ANTHROPIC_", "SLACK_", "FOOTNOTE_DATABASE_URL", "POSTGRES_", "PGPASS")


class WorkerProcess(asyncio.SubprocessProtocol):
    """Starts at once. `life` is done when the process and its pipes are gone."""

    def __init__(self) -> None:
        self._transport: asyncio.SubprocessTransport | None = None
        self._replies = asyncio.StreamReader()
        self._writable = asyncio.Event()
        self._gone = asyncio.Event()
        self._killed = False
        self.life = asyncio.create_task(self._live())

    @property
    def alive(self) -> bool:
        return not (self._killed or self._gone.is_set())

    def kill(self) -> None:
        self._killed = True
        if self._transport:
            self._transport.close()

    async def ask(self, data: bytes, hints: Mapping[str, object]) -> Content:
        try:
            await self._send(data, hints)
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
        if reply == "unpacks_too_large":  # It may have run out of memory, and hold on to all of it.
            self.kill()
        raise SourceError(reply)

    async def _live(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.upper().startswith(_SECRETS)}
        try:
            # In a process group of its own, the worker is out of reach of Ctrl-C even while it starts.
            self._transport, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self, *COMMAND, stderr=DEVNULL, env=environment, process_group=0
            )
            if self._killed:
                self.kill()
            self._writable.set()
            await self._gone.wait()
        except OSError as error:
            logger.error("Could not start a process to read files: %s", error)
        finally:
            if self._transport:
                self._transport.close()
            self.connection_lost(None)

    async def _send(self, data: bytes, hints: Mapping[str, object]) -> None:
        await self._write(Frame.HINTS.holding(json.dumps(hints).encode()) + HEAD.pack(Frame.FILE, len(data)))
        for start in range(0, len(data), PIECE):
            await self._write(data[start : start + PIECE])

    async def _write(self, piece: bytes) -> None:
        await self._writable.wait()
        if self._transport and not (pipe := self._transport.get_pipe_transport(0)).is_closing():  # type: ignore[union-attr]
            cast(asyncio.WriteTransport, pipe).write(piece)

    async def _receive(self) -> Content | Problem:
        """A file may have taken the worker over, so nothing that it sends is trusted."""
        pieces: list[str] = []
        pictures: list[Picture] = []
        room = 8 * limits.CHARACTERS
        while True:
            kind, length = HEAD.unpack(await self._replies.readexactly(HEAD.size))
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
        # Rust and PDFium abort when they are refused memory.
        return "unpacks_too_large" if status == -signal.SIGABRT else "damaged"

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if not self._gone.is_set():
            self._replies.feed_data(data)

    def pause_writing(self) -> None:
        self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._gone.set()
        self._writable.set()
        self._replies.feed_eof()
