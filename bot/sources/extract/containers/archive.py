"""ZIP archives."""

import re
from functools import partial
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.builder import check_pages
from bot.sources.extract.containers.unpacking import File, Unpacker

_ENCRYPTED_FLAG = 1
# Folders, and what systems and programs leave in them.
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.git/|\._|~\$|\.~lock\.|(?:\.DS_Store|Thumbs\.db|desktop\.ini)?$)")


class Archive:
    """An opened ZIP file. Its members' declared sizes count as unpacked, and no member is read beyond its own."""

    def __init__(self, data: bytes, unpacker: Unpacker) -> None:
        try:
            self._zip = ZipFile(BytesIO(data), metadata_encoding="utf-8")  # macOS writes that without saying so.
        except UnicodeDecodeError:
            self._zip = ZipFile(BytesIO(data))
        self.members = {member.filename.replace("\\", "/"): member for member in self._zip.infolist()}
        unpacker.count(sum(member.file_size for member in self._zip.infolist()))
        self.media_type = self.read("mimetype").strip() if "mimetype" in self.members else b""

    def read(self, name: str) -> bytes:
        member: ZipInfo = self.members[name]
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise SourceError("encrypted")
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise SourceError("unsupported_file")  # zipfile unpacks the other kinds without a bound.
        with self._zip.open(member) as file:
            return file.read(member.file_size + 1)

    def tree(self, name: str) -> Element:
        """A member's XML, or an empty element if it is missing."""
        data = self.read(name) if name in self.members else b"<missing/>"
        if b"<!ENTITY" in data:
            raise SourceError("damaged")
        return fromstring(data.lstrip())


def read_archive(archive: Archive, unpacker: Unpacker) -> Content:
    from bot.sources.extract.containers.parts import Parts

    def read(name: str) -> Content:
        return unpacker.read(File(archive.read(name), name))

    names = [name for name in archive.members if not _LITTER.search(name)]
    check_pages(len(names))
    parts = Parts()
    parts.add_members(((name, partial(read, name)) for name in names), unpacker, "file")
    if len(parts.problems) == len(names) and len(set(parts.problems)) <= 1:
        raise SourceError(parts.problems[0] if names else "empty_file")
    return parts.finish()
