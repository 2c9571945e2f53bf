"""Opening an Office file, which is a zip of XML parts, within the limits on its unpacked size."""

import posixpath
import sys
from collections.abc import Container, Iterator
from contextlib import suppress
from copy import copy
from functools import cache, cached_property
from io import BytesIO
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, iterparse, parse
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from bot.errors import SourceError
from bot.sources.extract import limits

ON = ("on", "1", "true")
_KINDS = {"word": "word", "ppt": "slides", "xl": "excel"}
_ODS = b"application/vnd.oasis.opendocument.spreadsheet"
_ENCRYPTED_FLAG = 1
_IMAGE_TAGS = ("blip", "imagedata")
_LINK_TAGS = ("hyperlink", "hlinkClick")


class Relation(NamedTuple):
    """A reference from one part to another, such as from a slide to its notes."""

    kind: str
    part: str


class Package:
    """An opened Office file. Its XML is given without namespaces, which differ between the standard's editions."""

    def __init__(self, data: bytes) -> None:
        self._zip = ZipFile(BytesIO(data))
        self._members = {member.filename.lower().replace("\\", "/"): member for member in self._zip.infolist()}
        if not self._members.keys() & {"_rels/.rels", "mimetype"}:
            raise SourceError("unsupported_file")
        self._check_size()
        self.main = self.related("", "officeDocument")
        self.kind = self._kind()

    def tree(self, part: str) -> Element:
        """A part's XML, or an empty element if it is missing. Each hyperlink gets its target as `href`."""
        if part not in self._members:
            return Element("")
        with self.open(part) as file:
            root = parse(file).getroot()
        links = []
        for element in root.iter():
            element.tag = local(element.tag)
            if element.keys():
                element.attrib = {_attribute_name(name): value for name, value in element.items()}
                if element.tag in _LINK_TAGS:
                    links.append(element)
        targets = {each.get("Id"): each.get("Target", "") for each in self._relationships(part)} if links else {}
        for link in links:
            link.set("href", targets.get(link.get("r:id"), ""))
        return root

    def main_tree(self) -> Element:
        if not (root := self.tree(self.main)).tag:
            raise SourceError("damaged")
        return root

    def stream(self, part: str, tag: str) -> Iterator[Element]:
        """Each `tag` element of a part too large to load. They keep their namespaces, and are emptied after use."""
        with self.open(part) as file:
            for _, element in iterparse(file):
                if local(element.tag) == tag:
                    yield element
                    element.clear()

    def relations(self, part: str) -> dict[str, Relation]:
        folder = posixpath.dirname(part)
        return {
            relation.get("Id", ""): Relation(
                relation.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, unquote(relation.get("Target", "")))).lstrip("/").lower(),
            )
            for relation in self._relationships(part)
        }

    def related(self, part: str, kind: str) -> str:
        return next((relation.part for relation in self.relations(part).values() if relation.kind == kind), "")

    def images(self, part: str, hidden: Container[str] = ()) -> list[str]:
        """The names of the image parts that `part` shows, in order, except by the relation ids in `hidden`."""
        relations = self.relations(part)
        keys = (item.get("r:embed") or item.get("r:id") for item in self.tree(part).iter() if item.tag in _IMAGE_TAGS)
        shown = dict.fromkeys(relations[key].part for key in keys if key in relations and key not in hidden)
        return [image for image in shown if image in self._members]

    def read(self, part: str) -> bytes:
        return self._zip.read(self._members[part])

    def media_type(self, part: str) -> str:
        """The media type that the file declares for a part, by its name or else by its suffix."""
        return self._media_types.get(f"/{part}") or self._media_types.get(part.rpartition(".")[2], "")

    def title(self) -> str:
        return self.tree(self.related("", "core-properties")).findtext("title", "")

    @cached_property
    def _media_types(self) -> dict[str, str]:
        return {
            (each.get("PartName") or each.get("Extension", "")).lower(): each.get("ContentType", "")
            for each in self.tree("[content_types].xml")
        }

    def _relationships(self, part: str) -> Element:
        folder, name = posixpath.split(part)
        return self.tree(posixpath.join(folder, "_rels", f"{name}.rels"))

    def _kind(self) -> str:
        if self.main.endswith(".bin"):
            return "other workbook"
        if kind := _KINDS.get(self.main.partition("/")[0]):
            return kind
        if "mimetype" in self._members and self.read("mimetype").startswith(_ODS):
            if b"encryption-data" in self._zip.read("META-INF/manifest.xml"):
                raise SourceError("encrypted")
            return "other workbook"
        raise SourceError("unsupported_file")

    def _check_size(self) -> None:
        members = self._zip.infolist()
        if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
            raise SourceError("encrypted")
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise SourceError("unsupported_file")  # zipfile unpacks the other kinds without a bound.
        if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
            raise SourceError("unpacks_too_large")
        room = limits.UNPACKED_BYTES
        for member in map(copy, members):
            member.file_size = sys.maxsize  # The declared size may be a lie, and zipfile would stop at it.
            with self._zip.open(member) as file:
                while piece := file.read(2**20):
                    if (room := room - len(piece)) < 0:
                        raise SourceError("unpacks_too_large")

    def open(self, part: str) -> IO[bytes]:
        with self._zip.open(self._members[part]) as file:
            _refuse_doctype(file)
        return self._zip.open(self._members[part])


def _refuse_doctype(file: IO[bytes]) -> None:
    """Refuse XML with a DOCTYPE. Office allows none, and without one there are no entities to expand or fetch."""

    def refuse(*_: object) -> None:
        raise SourceError("damaged")

    def stop(*_: object) -> None:
        raise StopIteration

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler, parser.StartElementHandler = refuse, stop
    with suppress(StopIteration):
        parser.ParseFile(file)


@cache
def local(name: str) -> str:
    return name.rpartition("}")[2]


@cache
def _attribute_name(name: str) -> str:
    """The name without its namespace, except that "r:" stays, since a slide has both an id and an r:id."""
    return f"r:{local(name)}" if "relationships}" in name else local(name)


def xml_value(element: Element | None, path: str) -> str | None:
    """The `val` attribute of the descendant at `path`: "on" if it has none, and None if it does not exist."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "on")


def children(element: Element) -> list[Element]:
    """The element's children. AlternateContent repeats its content for older programs, so only its first is taken."""
    return element[:1] if element.tag == "AlternateContent" else element[:]
