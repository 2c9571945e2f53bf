"""How the bot and a worker talk.

A request is an open temporary file with hints about its format or a page to draw, sent to the worker's standard input.
The reply comes on its standard output as frames, each of them a kind, a length and that many bytes.
"""

import json
import os
import socket
import struct
import sys
from collections.abc import Iterator
from enum import IntEnum
from typing import IO, TypedDict

FRAME_HEADER = struct.Struct("!BI")
# A long text is sent in pieces, so that decoding one does not stall the bot's event loop.
PIECE_CHARS = 2**18
# Hints and quotes are cut to these lengths, so that a request fits the system's buffer and sending it never blocks.
HINT_CHARS, QUOTE_CHARS = 150, 2_000
_REQUEST_BYTES = 2**15


class Hints(TypedDict):
    """The keyword arguments of `formats.extract`."""

    name: str
    media_type: str
    verbatim: bool


class Excerpt(TypedDict):
    """A request for the picture of a PDF's page, which comes back as the only picture of an empty content."""

    page: int
    quote: str


Request = Hints | Excerpt


class Frame(IntEnum):
    """The kinds of frame in a reply."""

    TEXT = 1  # a piece of the text, in UTF-8
    PICTURE = 2  # JSON
    CONTENT = 3  # the other fields, as JSON; ends a reply
    PROBLEM = 4  # why the file cannot be read; ends a reply

    def pack(self, body: bytes) -> bytes:
        return FRAME_HEADER.pack(self, len(body)) + body


if sys.platform != "win32":

    def request_channel() -> tuple[socket.socket, socket.socket]:
        """The worker's end and the bot's. It is a socket, which can carry the descriptor of a file without a name."""
        return socket.socketpair()

    def send_request(channel: socket.socket, file: IO[bytes], request: Request) -> None:
        socket.send_fds(channel, [json.dumps(request).encode()], [file.fileno()])

    def receive_requests() -> Iterator[tuple[int, Request]]:
        """Each request's file descriptor and fields, until the bot has gone."""
        channel = socket.socket(fileno=sys.stdin.fileno())
        while True:
            message, descriptors, _, _ = socket.recv_fds(channel, _REQUEST_BYTES, 1)
            if not message:
                return
            yield descriptors[0], json.loads(message)

else:  # Windows cannot send descriptors. Its temporary files have a name, and are deleted with their last handle.

    def request_channel() -> tuple[IO[bytes], IO[bytes]]:
        workers_end, bots_end = os.pipe()
        return os.fdopen(workers_end, "rb"), os.fdopen(bots_end, "wb", buffering=0)

    def send_request(channel: IO[bytes], file: IO[bytes], request: Request) -> None:
        channel.write(json.dumps([file.name, request]).encode() + b"\n")

    def receive_requests() -> Iterator[tuple[int, Request]]:
        for path, request in map(json.loads, sys.stdin.buffer):
            yield os.open(path, os.O_RDONLY | os.O_BINARY | os.O_TEMPORARY), request
