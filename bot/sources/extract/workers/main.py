"""The main loop of a worker process: it parses each file that the bot sends, and replies with the content."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import cast

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from bot.sources.extract.workers.protocol import PIECE_CHARS, Excerpt, Frame, Request, receive_requests

_NICENESS = 10
_PR_SET_PDEATHSIG = 1
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def main() -> None:
    _confine()
    requests: SimpleQueue[tuple[int, Request]] = SimpleQueue()
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # What a library prints must not be taken for a reply.
        threading.Thread(target=_listen, args=[requests], daemon=True).start()
        while True:
            replies.writelines(_reply(*requests.get()))
            replies.flush()


def _confine() -> None:
    """Lower this process's priority, cap its memory, and have it die with the bot."""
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


def _listen(requests: SimpleQueue[tuple[int, Request]]) -> None:
    """Queue the bot's requests. When the bot has gone, end the process, even in the middle of a file."""
    try:
        for request in receive_requests():
            requests.put(request)
    finally:
        os._exit(0)


def _read_and_close(descriptor: int) -> bytes:
    with open(descriptor, "rb", buffering=0) as file:
        file.seek(0)
        return file.readall()


def _content(data: bytes, request: Request) -> Content:
    if "page" not in request:
        return extract(data, **request)
    from bot.sources.extract.pdf.excerpt_picture import draw_excerpt

    return Content(pictures=[draw_excerpt(data, **cast(Excerpt, request))])


def _reply(descriptor: int, request: Request) -> Iterator[bytes]:
    try:
        content = _content(_read_and_close(descriptor), request)
    except SourceError as error:
        yield Frame.PROBLEM.pack(error.problem.encode())
        return
    for start in range(0, len(content.text), PIECE_CHARS):
        yield Frame.TEXT.pack(content.text[start : start + PIECE_CHARS].encode())
    for picture in content.pictures:
        yield Frame.PICTURE.pack(picture.model_dump_json().encode())
    yield Frame.CONTENT.pack(content.model_dump_json(exclude={"text", "pictures"}).encode())
