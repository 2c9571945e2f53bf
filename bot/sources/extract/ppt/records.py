"""The tree of records that a .ppt file consists of."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from olefile import OleFileIO

from bot.errors import SourceError

_HEADER = struct.Struct("<HHI")
_USER_EDIT, _ENCRYPTED_TOKEN = 0x0FF5, 0xF3D1C4DF
_CONTAINER, _TAG_DATA = 0xF, 0x138B


class Record(NamedTuple):
    """A record of some kind, whose body holds either data or further records."""

    kind: int = 0
    instance: int = 0
    body: memoryview = memoryview(b"")
    is_container: bool = False

    def number(self, at: int, size: int = 4, *, signed: bool = False) -> int:
        return int.from_bytes(self.body[at : at + size], "little", signed=signed)

    def string(self) -> str:
        return str(self.body, "utf-16-le", "replace")

    def children(self, kind: int | None = None) -> Iterator["Record"]:
        at = 0
        while self.is_container and at + _HEADER.size <= len(self.body):
            child = record_at(self.body, at)
            at += _HEADER.size + len(child.body)
            if kind in (None, child.kind):
                yield child

    def child(self, kind: int) -> "Record":
        """The first child of a kind, or an empty record."""
        return next(self.children(kind), Record())

    def find_all(self, kind: int) -> Iterator["Record"]:
        """The outermost descendants of a kind."""
        for child in self.children():
            yield from [child] if child.kind == kind else child.find_all(kind)


def record_at(stream: memoryview, at: int) -> Record:
    flags, kind, length = _HEADER.unpack_from(stream, at)
    body = stream[at + _HEADER.size : at + _HEADER.size + length]
    return Record(kind, flags >> 4, body, flags & 0xF == _CONTAINER or kind == _TAG_DATA)


def current_records(compound: OleFileIO) -> tuple[Record, dict[int, Record]]:
    """The document's record, and the slides and notes by their ids. The file also keeps those of earlier saves."""
    stream = memoryview(compound.openstream("PowerPoint Document").read())
    user = Record(body=memoryview(compound.openstream("Current User").read()))
    if user.number(12) == _ENCRYPTED_TOKEN:
        raise SourceError("encrypted")
    at = user.number(16)
    if not 0 < at < len(stream) - _HEADER.size or (latest := record_at(stream, at)).kind != _USER_EDIT:
        raise SourceError("unsupported_file" if compound.exists("Header") else "damaged")  # PowerPoint 95 has one.
    offsets: dict[int, int] = {}
    seen: set[int] = set()
    while at and (edit := record_at(stream, at)).number(12) not in seen:
        seen.add(edit.number(12))
        directory, place = record_at(stream, edit.number(12)), 0
        while place < len(directory.body):
            count, first = divmod(directory.number(place), 2**20)
            for index in range(min(count, (len(directory.body) - place) // 4)):
                offsets.setdefault(first + index, directory.number(place + 4 + 4 * index))
            place += 4 + 4 * count
        at = edit.number(8)
    records = {key: record_at(stream, at) for key, at in offsets.items() if at + _HEADER.size <= len(stream)}
    return records[latest.number(16)], records
