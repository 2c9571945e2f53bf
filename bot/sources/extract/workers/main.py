"""The worker process: files in on standard input, their content out on standard output."""

import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue

from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from bot.sources.extract.workers.protocol import HEAD, PIECE, Frame

_NICENESS = 10
_PR_SET_PDEATHSIG = 1
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def main() -> None:
    _confine()
    bodies: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=[bodies], daemon=True).start()
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # What a library prints must not pass for a reply.
        while True:
            replies.writelines(_reply(hints=bodies.get(), data=bodies.get()))
            replies.flush()


def _confine() -> None:
    import ctypes

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        import resource

        os.nice(_NICENESS)
        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, limits.MEMORY_BYTES)):
            with suppress(ValueError, OSError):  # The limit is lower already, or this is macOS.
                resource.setrlimit(kind, (most, most))
    if sys.platform == "linux":  # `_listen` cannot act while a parser holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _listen(bodies: SimpleQueue[bytes]) -> None:
    """Ends the process, even in mid-file, when the bot has gone."""
    try:
        while head := sys.stdin.buffer.read(HEAD.size):
            bodies.put(sys.stdin.buffer.read(HEAD.unpack(head)[1]))
    finally:
        os._exit(0)


def _reply(hints: bytes, data: bytes) -> Iterator[bytes]:
    try:
        content = extract(data, **json.loads(hints))
    except SourceError as error:
        yield Frame.PROBLEM.holding(error.problem.encode())
        return
    for start in range(0, len(content.text), PIECE):
        yield Frame.TEXT.holding(content.text[start : start + PIECE].encode())
    for picture in content.pictures:
        yield Frame.PICTURE.holding(picture.model_dump_json().encode())
    yield Frame.CONTENT.holding(content.model_dump_json(exclude={"text", "pictures"}).encode())
