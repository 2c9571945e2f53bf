"""Files named on the command line."""

import asyncio
from pathlib import Path

from bot.errors import SourceError
from bot.question import Attachment
from bot.text.characters import encodable
from bot.transfer import MOST_BYTES, check_size


class NamedFiles:
    """Opens only what it was given by name."""

    def __init__(self) -> None:
        self._paths: dict[str, Path] = {}

    def attach(self, path: Path) -> Attachment:
        url = path.absolute().as_uri()
        self._paths[url] = path
        return Attachment(name=encodable(path.name), url=url)

    async def open(self, file: Attachment) -> bytes:
        return await asyncio.to_thread(_read, self._paths[file.url])


def _read(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        with path.open("rb") as stream:
            data = stream.read(MOST_BYTES + 1)  # A pipe has no size.
    except OSError:
        raise SourceError("file_gone") from None
    check_size(len(data))
    return data
