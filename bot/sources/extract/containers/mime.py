"""MIME files: an email (.eml), a mailbox of them (.mbox), or a saved web page (.mht)."""

import re
from base64 import b64decode
from collections.abc import Iterator
from copy import deepcopy
from email import message_from_bytes, policy
from email.message import Message
from functools import partial
from quopri import decodestring
from typing import cast

from w3lib.encoding import read_bom

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.builder import check_pages
from bot.sources.extract.containers.message import HEADERS, add_message, is_logo
from bot.sources.extract.containers.parts import Member, Parts
from bot.sources.extract.containers.unpacking import File, Unpacker
from bot.sources.extract.html.page import read_html
from bot.sources.extract.plain_text import decode, read_plain

_NEXT_MESSAGE = re.compile(rb"^From \S++ .{0,40}\d\d:\d\d.*+\n(?=[!-9;-~]++:)", re.MULTILINE)
_BODY_TYPES = ("text/plain", "text/html")
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_LONGEST_HEADER = 20_000  # The parser's time grows faster than a header's length.


class _AsWritten(policy.Compat32):
    """Gives headers with their raw bytes, for which the standard policies put replacement characters."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value.strip()


def read_mime(data: bytes, unpacker: Unpacker) -> Content:
    if read_bom(data)[0]:  # An editor has saved it.
        data = (decode(data) or "").encode()
    data = (data if b"\n" in data else data.replace(b"\r", b"\n")).lstrip()
    sources = _NEXT_MESSAGE.split(data)[1:] if _NEXT_MESSAGE.match(data) else [data]
    check_pages(len(sources))
    return _read([message_from_bytes(source, policy=_AsWritten()) for source in sources], unpacker)


def _read(messages: list[Message], unpacker: Unpacker) -> Content:
    parts = Parts()
    for number, message in enumerate(messages, 1):
        leaves = [(part, _is_body(part)) for part in _shown(message)]
        bodies = (_body(part) for part, is_body in leaves if is_body)
        attachments = (_attachment(part, unpacker) for part, is_body in leaves if not is_body)
        label = f"message {number}" if len(messages) > 1 else "message"
        add_message(parts, {name: _header(message, name) for name in HEADERS}, bodies, attachments, unpacker, label)
    return parts.finish(_header(messages[0], "Subject") if len(messages) == 1 else "")


def _shown(part: Message) -> Iterator[Message]:
    """The parts that a mail program shows or offers. Of alternatives, that is the richest one that has a body."""
    kind = part.get_content_type()
    if not (kind.startswith("multipart/") and part.is_multipart()) or kind in _ENCRYPTED_TYPES:
        if not is_logo(
            kind, len(str(part.get_payload())), is_inline="Content-ID" in part or "Content-Location" in part
        ):
            yield part
        return
    children = cast(list[Message], part.get_payload())
    if kind == "multipart/alternative":
        choices = [list(_shown(child)) for child in children]
        yield from max(choices, key=_richness, default=[])
        return
    for child in children[:1] if kind == "multipart/signed" else children:
        if not (kind == "multipart/related" and child.get_content_type() == "text/css"):
            yield from _shown(child)


def _richness(parts: list[Message]) -> tuple[bool, bool]:
    kinds = {part.get_content_type() for part in parts if _is_body(part) and _body(part).text.strip()}
    return "text/html" in kinds, bool(kinds)


def _is_body(part: Message) -> bool:
    is_file = part.get_content_disposition() == "attachment" or part.get_filename()
    return part.get_content_type() in _BODY_TYPES and not is_file


def _body(part: Message) -> Content:
    file = _file(part)
    text = decode(file.data, file.media_type)
    if text is None:
        return read_plain("[text not read, unsupported file]", "")
    if part.get_content_type() == "text/html":
        return read_html(text)
    if str(part.get_param("format")).lower() == "flowed":  # A space at a line's end marks a break made for transport.
        gap = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!^--) \r?\n(?=[^>\r\n]) ?", gap, text, flags=re.MULTILINE)
    return read_plain(text, "")


def _attachment(part: Message, unpacker: Unpacker) -> Member:
    kind = part.get_content_type()
    name = _decoded(part.get_filename() or "")
    if kind == "message/rfc822":
        messages = cast(list[Message], part.get_payload())
        if part.get("Content-Transfer-Encoding") != "base64":
            return name or _header(messages[0], "Subject") or kind, partial(_read, messages, unpacker)
        return name or kind, lambda: read_mime(b64decode(str(messages[0].get_payload())), unpacker)

    def read() -> Content:
        if kind in _ENCRYPTED_TYPES and part.get_param("smime-type") != "signed-data":
            raise SourceError("encrypted")
        return unpacker.read(_file(part, name))

    return name or kind, read


def _file(part: Message, name: str = "") -> File:
    if part.is_multipart():  # a delivery report, which the parser takes for groups of headers
        return File(b"".join(group.as_bytes() for group in cast(list[Message], part.get_payload())), "report.log")
    charset = part.get_content_charset()
    media_type = part.get_content_type() + (f"; charset={charset}" if charset else "")
    if part.get("Content-Transfer-Encoding", "").lower() == "quoted-printable":
        # Mail servers may pad a line, and Python would then show its soft break as "=".
        part = deepcopy(part)
        part.replace_header("Content-Transfer-Encoding", "8bit")
        data = decodestring(re.sub(rb"=[ \t]++(?=\r?\n)", b"=", cast(bytes, part.get_payload(decode=True))))
        return File(data, name, media_type)
    return File(cast(bytes, part.get_payload(decode=True)), name, media_type)


def _header(message: Message, name: str) -> str:
    return ", ".join(_decoded(value) for value in message.get_all(name, []))


def _decoded(header: str) -> str:
    """A header's text as it was written, with its encoded words and its raw bytes decoded."""
    text = decode(header[:_LONGEST_HEADER].encode(errors="surrogateescape")) if not header.isascii() else header
    return str(policy.default.header_factory("Subject", " ".join((text or "")[:_LONGEST_HEADER].split())))
