"""An email as a mail program shows it, whichever way it was saved: its header lines, its body and its attachments."""

from collections.abc import Iterable, Mapping

from bot.content import Content
from bot.sources.extract.containers.parts import Member, Parts
from bot.sources.extract.containers.unpacking import Unpacker

HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_LARGEST_LOGO = 8_000  # bytes


def add_message(
    parts: Parts,
    headers: Mapping[str, str],
    bodies: Iterable[Content],
    attachments: Iterable[Member],
    unpacker: Unpacker,
    label: str = "message",
) -> None:
    parts.note([f"{name}: {value}" for name, value in headers.items() if value.strip()], label)
    for body in bodies:
        parts.add(body)
    parts.add_members(attachments, unpacker, "attachment")


def is_logo(media_type: str, size: int, *, is_inline: bool) -> bool:
    """Whether an attachment is a small picture within the body, as in a signature. A pasted screenshot is larger."""
    return is_inline and media_type.startswith("image/") and size <= _LARGEST_LOGO
