"""What the bot and a worker say to each other: frames of a kind, a length and that many bytes."""

import struct
from enum import IntEnum

HEAD = struct.Struct("!BI")
# Long texts and files travel in pieces, so that no one step holds up the bot's event loop.
PIECE = 2**18


class Frame(IntEnum):
    HINTS = 1  # JSON; begins a request
    FILE = 2  # ends a request
    TEXT = 3  # a piece of the text, in UTF-8
    PICTURE = 4  # JSON
    CONTENT = 5  # the other fields, as JSON; ends a reply
    PROBLEM = 6  # ends a reply

    def holding(self, body: bytes) -> bytes:
        return HEAD.pack(self, len(body)) + body
