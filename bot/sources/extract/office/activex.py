"""The values of ActiveX checkboxes, option buttons, text boxes and drop-downs, which [MS-OFORMS] describes."""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from uuid import UUID
from xml.etree.ElementTree import Element

from bot.sources.extract.formatting import BOXES
from bot.sources.extract.office.package import Package

# The controls' class ids begin so.
_BOXES = ("{8BD21D40", "{8BD21D50", "{8BD21D60")
_FIELDS = ("{8BD21D10", "{8BD21D20", "{8BD21D30")
# The size in bytes of each property of a MorphData record, in the order of the bits that say which are present.
_SIZES = (4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2, 0, 0, 4)
_NAMES = {9: "PasswordChar", 22: "Value", 23: "Caption"}
_HEADER_BYTES, _EXTENT_BIT, _EXTENT_BYTES = 12, 8, 8
_ONE_BYTE_CHARACTERS = 1 << 31


def controls(root: Element, package: Package, part: str) -> Iterator[tuple[Element, str]]:
    """Each ActiveX control in `root`, which is the XML of `part`, with what it shows."""
    found = {control.get("r:id", ""): control for control in reversed(list(root.iter("control")))}
    relations = package.relations(part) if found else {}
    for key in filter(relations.__contains__, reversed(found)):
        text = control_text(package, relations[key].part)
        yield found[key], "[form control, not read]" if text is None else text


def control_text(package: Package, part: str) -> str | None:
    """What the control in `part` shows. None for a kind that is not read, or a broken one."""
    control = package.tree(part)
    if binary := package.related(part, "activeXControlBinary"):
        return _text(control.get("classid", ""), lambda: _stored(package.read(binary)))
    return _text(control.get("classid", ""), lambda: {each.get("name", ""): each.get("value", "") for each in control})


def record_text(data: bytes) -> str | None:
    """The same for a control that is saved as its class id and its record, as in an .xls file."""
    return _text(f"{{{UUID(bytes_le=data[:16].ljust(16))}}}", lambda: _stored(data))


def _text(class_id: str, read_properties: Callable[[], dict[str, str]]) -> str | None:
    with suppress(OSError, KeyError, struct.error):
        if class_id.upper().startswith(_BOXES):
            values = read_properties()
            return f"{BOXES[{'0': 0, '1': 1}.get(values.get('Value', '0'), 2)]} {values.get('Caption', '')}".strip()
        if class_id.upper().startswith(_FIELDS):
            return "" if "PasswordChar" in (values := read_properties()) else values.get("Value", "")
    return None


def _stored(data: bytes) -> dict[str, str]:
    """The properties in a control's binary part, which is a compound file, or a class id and the record."""
    import olefile

    record = (
        olefile.OleFileIO(BytesIO(data)).openstream("contents").read() if data.startswith(olefile.MAGIC) else data[16:]
    )
    [present], offset = struct.unpack_from("<Q", record, 4), _HEADER_BYTES
    numbers: dict[str, int] = {}
    for bit, size in enumerate(_SIZES):
        if size and present >> bit & 1:
            offset += -offset % size
            if bit in _NAMES:
                numbers[_NAMES[bit]] = int.from_bytes(record[offset : offset + size], "little")
            offset += size
    offset += _EXTENT_BYTES if present >> _EXTENT_BIT & 1 else 0
    values = {"PasswordChar": "*"} if numbers.pop("PasswordChar", 0) else {}
    for name, number in numbers.items():
        offset += -offset % 4
        text = record[offset : (offset := offset + number % _ONE_BYTE_CHARACTERS)]
        values[name] = text.decode("latin-1" if number & _ONE_BYTE_CHARACTERS else "utf-16-le", "replace")
    return values
