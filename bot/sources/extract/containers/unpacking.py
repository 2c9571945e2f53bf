"""Reading the files within a file, under one limit on their size and their depth."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import NamedTuple

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract import limits


class File(NamedTuple):
    """A file's bytes, with hints about its format."""

    data: bytes
    name: str = ""
    media_type: str = ""  # with its charset, if one was declared
    verbatim: bool = False

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def bare_type(self) -> str:
        return self.media_type.partition(";")[0].strip().lower()


class Unpacker:
    """Reads the files that one source holds, and counts their bytes and their depth against the limits."""

    def __init__(self, read: Callable[[File, "Unpacker"], Content]) -> None:
        self._read = read
        self._bytes = 0
        self._depth = 0

    def read(self, file: File) -> Content:
        return self._read(file, self)

    def count(self, size: int) -> None:
        """Add unpacked bytes to the total, or raise SourceError if the total is too large."""
        self._bytes += size
        if self._bytes > limits.UNPACKED_BYTES:
            raise SourceError("unpacks_too_large")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        """The scope in which a container's members are read."""
        if self._depth >= limits.NESTING:
            raise SourceError("unpacks_too_large")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1


@contextmanager
def as_source_error() -> Iterator[None]:
    """Turn whatever a parser raises into a SourceError."""
    try:
        yield
    except (SourceError, ImportError):
        raise
    except MemoryError:
        raise SourceError("unpacks_too_large") from None
    except Exception as error:  # Parsers answer a broken file with errors of every kind.
        raise SourceError("damaged") from error
