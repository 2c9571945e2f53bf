"""Files named on the command line."""

import asyncio
from pathlib import Path

from bot.errors import SourceError
from bot.question import Attachment
from bot.text.characters import encodable
from bot.transfer import TempFile

_CHUNK_BYTES = 2**20


class NamedFiles:
    """The local files that the user named. No other path can be opened through it."""

    def __init__(self) -> None:
        self._paths: dict[str, Path] = {}

    def attach(self, path: Path) -> Attachment:
        url = path.absolute().as_uri()
        self._paths[url] = path
        return Attachment(name=encodable(path.name), url=url)

    async def open(self, file: Attachment, destination: TempFile) -> None:
        """Copy the file to `destination`. It may be a pipe, which has no size and can be read only once."""
        if not (path := self._paths.get(file.url)):
            raise SourceError("file_gone")
        try:
            if not path.is_file():
                del self._paths[file.url]
            destination.expect(path.stat().st_size)
            with await asyncio.to_thread(lambda: path.open("rb", buffering=0)) as stream:
                while chunk := await asyncio.to_thread(stream.read, _CHUNK_BYTES):
                    await destination.write(chunk)
        except OSError:
            raise SourceError("file_gone") from None
