"""Outlook's .msg files, as [MS-OXMSG] describes them."""

import codecs
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from typing import Any

from compressed_rtf import decompress
from olefile import OleFileIO

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.containers.message import add_message, is_logo
from bot.sources.extract.containers.parts import Member, Parts
from bot.sources.extract.containers.unpacking import File, Unpacker
from bot.sources.extract.converted.rtf import read_rtf
from bot.sources.extract.html.page import read_html
from bot.sources.extract.plain_text import decode, read_plain

# The numbers of properties.
_CLASS, _SUBJECT, _SENT, _RECEIVED = 0x001A, 0x0037, 0x0039, 0x0E06
_PLAIN_BODY, _RTF_BODY, _HTML_BODY = 0x1000, 0x1009, 0x1013
_INTERNET_CODE_PAGE, _CODE_PAGE = 0x3FDE, 0x3FFD
_RECIPIENT_TYPE, _DISPLAY_NAME = 0x0C15, 0x3001
_DATA, _SHORT_NAME, _LONG_NAME, _MEDIA_TYPE, _CONTENT_ID = 0x3701, 0x3704, 0x3707, 0x370E, 0x3712
# A person's name, and then the properties that may hold their address.
_AUTHOR, _SENDER, _RECIPIENT = (0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F), (_DISPLAY_NAME, 0x39FE, 0x3003)
_RECIPIENT_TYPES = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}  # each with the property of its names
_MEETING = {"Start": 0x0060, "End": 0x0061}
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_CHARSETS = {20866: "koi8-r", 21866: "koi8-u", 50220: "iso-2022-jp", 51932: "euc-jp", 54936: "gb18030"}


class _Storage:
    """The properties of a message, a recipient or an attachment."""

    def __init__(self, compound: OleFileIO, entry: Any, unpacker: Unpacker, code_page: int = 0) -> None:
        self._compound, self._unpacker = compound, unpacker
        self._entries = {child.name.upper(): child for child in entry.kids}
        table = self._stream("__PROPERTIES_VERSION1.0")
        # A header of 8, 24 or 32 bytes comes before the records. A message's holds only small counts.
        records = struct.iter_unpack("<HHI8s", table[len(table) % 16 :])
        self._fixed = {number: value for kind, number, _, value in records if number and kind}
        self._code_page = self.number(_CODE_PAGE) or code_page

    def number(self, key: int) -> int:
        return int.from_bytes(self._fixed.get(key, b"")[:4], "little")

    def date(self, key: int) -> str:
        ticks = int.from_bytes(self._fixed.get(key, b""), "little")
        return format_datetime(_EPOCH + timedelta(microseconds=ticks // 10)) if ticks else ""

    def binary(self, key: int) -> bytes:
        return self._stream(f"__SUBSTG1.0_{key:04X}0102")

    def text(self, key: int) -> str:
        if wide := self._stream(f"__SUBSTG1.0_{key:04X}001F"):
            return wide.decode("utf-16-le", "replace").rstrip("\0")
        narrow = self._stream(f"__SUBSTG1.0_{key:04X}001E").rstrip(b"\0")
        return (narrow and decode(narrow, _media_type(self._code_page))) or ""

    def person(self, keys: tuple[int, ...]) -> str:
        name, *addresses = map(self.text, keys)
        address = next((address for address in addresses if "@" in address and address[0] != "/"), "")
        return f"{name} <{address}>" if name and address and address not in name else name or address

    def storages(self, prefix: str) -> Iterator["_Storage"]:
        for name in sorted(name for name in self._entries if name.startswith(prefix)):
            yield _Storage(self._compound, self._entries[name], self._unpacker, self._code_page)

    def _stream(self, name: str) -> bytes:
        if not (entry := self._entries.get(name)):
            return b""
        self._unpacker.count(entry.size)  # Streams can share their sectors, and so add up to more than the file.
        return bytes(self._compound._open(entry.isectStart, entry.size).read())


def read_outlook(compound: OleFileIO, unpacker: Unpacker) -> Content:
    return _read(_Storage(compound, compound.root, unpacker), unpacker)


def _read(message: _Storage, unpacker: Unpacker) -> Content:
    headers = {"From": message.person(_AUTHOR) or message.person(_SENDER)}
    if "@" not in headers["From"] and message.text(_AUTHOR[0]) == message.text(_SENDER[0]):
        headers["From"] = message.person(_SENDER)
    recipients = [(each.number(_RECIPIENT_TYPE) & 3, each.person(_RECIPIENT)) for each in message.storages("__RECIP_")]
    for name, (wanted, names) in _RECIPIENT_TYPES.items():
        headers[name] = ", ".join(person for kind, person in recipients if kind == wanted) or message.text(names)
    headers |= {"Date": message.date(_SENT) or message.date(_RECEIVED), "Subject": message.text(_SUBJECT)}
    headers |= {name: message.date(key) for name, key in _MEETING.items()}
    parts = Parts()
    add_message(parts, headers, [_body(message)], _attachments(message, unpacker), unpacker)
    return parts.finish(headers["Subject"])


def _body(message: _Storage) -> Content:
    """The richest of the message's bodies. The plain one loses strike-outs, powers and cell borders."""
    if data := message.binary(_HTML_BODY):
        html = decode(data, _media_type(message.number(_INTERNET_CODE_PAGE))) or ""
    else:
        html = message.text(_HTML_BODY)
    if (content := read_html(html)).text:
        return content
    plain = message.text(_PLAIN_BODY)
    if packed := message.binary(_RTF_BODY):
        rtf = decompress(packed)
        if not (plain and b"\\fromtext" in rtf[:100]) and (content := read_rtf(rtf)).text.strip():
            return content
    return read_plain(plain, "")


def _attachments(message: _Storage, unpacker: Unpacker) -> Iterator[Member]:
    for attachment in message.storages("__ATTACH_"):
        name = next(filter(None, map(attachment.text, (_LONG_NAME, _SHORT_NAME, _DISPLAY_NAME))), "attachment")
        file = File(attachment.binary(_DATA), name, attachment.text(_MEDIA_TYPE))
        if inner := next(attachment.storages(f"__SUBSTG1.0_{_DATA:04X}000D"), None):
            yield name, partial(_read_embedded, inner, unpacker)
        elif not is_logo(file.media_type, len(file.data), is_inline=bool(attachment.text(_CONTENT_ID))):
            yield name, partial(unpacker.read, file)


def _read_embedded(storage: _Storage, unpacker: Unpacker) -> Content:
    if not storage.text(_CLASS):  # It is another program's object, and no message.
        raise SourceError("unsupported_file")
    return _read(storage, unpacker)


def _media_type(code_page: int) -> str:
    """A media type that declares a Windows code page, or that declares nothing if the code page is unknown."""
    name = _CHARSETS.get(code_page) or (
        f"iso-8859-{code_page - 28590}" if code_page // 100 == 285 else f"cp{code_page}"
    )
    with suppress(LookupError):
        return f"text/plain; charset={codecs.lookup(name).name}"
    return ""
