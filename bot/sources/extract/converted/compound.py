"""Writing a compound file, the container of old Office files. olefile cannot change the length of a stream."""

import struct

_SECTOR = 4096  # No stream is shorter than this either, since shorter ones are stored in another way.
_FREE, _END, _TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
_LISTED_SECTORS = 109  # of the allocation table, in the header
_ROOT, _STREAM = 5, 2


def compound_file(streams: dict[str, bytes]) -> bytes:
    """A compound file of version 4 that holds a few streams, each padded with zeros."""
    names = sorted(streams, key=lambda name: (len(name), name.upper()))
    bodies = [_padded(streams[name]) for name in names]
    directory, chain = _entry("Root Entry", _ROOT, _FREE, 1, _END, 0), [_END]
    for index, (name, body) in enumerate(zip(names, bodies, strict=True), 1):
        directory += _entry(name, _STREAM, index + 1 if index < len(names) else _FREE, _FREE, len(chain), len(body))
        chain += [*range(len(chain) + 1, len(chain) + len(body) // _SECTOR), _END]
    table = range(len(chain), len(chain) + len(chain) // (_SECTOR // 4 - 1) + 1)
    chain += [_TABLE] * len(table)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x9I", 0x3E, 4, 0xFFFE, 12, 6, 1, len(table), 0, 0, _SECTOR, _END, 0, _END, 0
    )
    header += struct.pack(f"<{_LISTED_SECTORS}I", *table, *[_FREE] * (_LISTED_SECTORS - len(table)))
    directory += _entry("", 0, _FREE, _FREE, 0, 0) * ((_SECTOR - len(directory)) // 128)
    allocation = struct.pack(f"<{len(chain)}I", *chain).ljust(len(table) * _SECTOR, b"\xff")
    return b"".join([_padded(header), directory, *bodies, allocation])


def _entry(name: str, kind: int, sibling: int, child: int, start: int, size: int) -> bytes:
    encoded = name.encode("utf-16-le")
    length = len(encoded) + 2 if name else 0
    return struct.pack("<64sHBB3I36xIQ", encoded, length, kind, bool(name), _FREE, sibling, child, start, size)


def _padded(data: bytes) -> bytes:
    return data.ljust((len(data) // _SECTOR + 1) * _SECTOR, b"\0")
