"""The state and caption of an ActiveX checkbox or option button, from its saved properties ([MS-OFORMS] 2.2.5)."""

import struct
from uuid import UUID
from xml.etree.ElementTree import Element

from bot.sources.extract.sheets.cells import BOXES

_CLASSES = ("8bd21d40-ec42-11ce-9e0d-00aa006002f3", "8bd21d50-ec42-11ce-9e0d-00aa006002f3")
# The size in bytes of the property for each bit of the mask.
_SIZES = (4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2, 0, 0, 4)
_EXTENT, _VALUE, _CAPTION = 8, 22, 23
_ONE_BYTE_CHARACTERS = 2**31


def activex_text(data: bytes) -> str:
    """A box and its caption. Empty for any other kind of control."""
    if not data.startswith(tuple(UUID(name).bytes_le for name in _CLASSES)):
        return ""
    [mask] = struct.unpack_from("<Q", data, 20)
    at, properties = 28, {}
    for bit, size in enumerate(_SIZES):
        if size and mask >> bit & 1:
            at += -at % size
            properties[bit] = int.from_bytes(data[at : at + size], "little")
            at += size
    at += 8 if mask >> _EXTENT & 1 else 0
    texts = []
    for bit in (_VALUE, _CAPTION):
        is_narrow, size = divmod(properties.get(bit, 0), _ONE_BYTE_CHARACTERS)
        at += -at % 4
        texts.append(data[at : at + size].decode("latin-1" if is_narrow else "utf-16-le", "replace"))
        at += size
    return _box(*texts)


def listed_activex_text(control: Element) -> str:
    """The same for a control whose properties are listed in XML."""
    if control.get("classid", "").strip("{}").lower() not in _CLASSES:
        return ""
    properties = {each.get("name"): each.get("value", "") for each in control}
    return _box(properties.get("Value", ""), properties.get("Caption", ""))


def _box(value: str, caption: str) -> str:
    return f"{BOXES[{'0': 0, '1': 1}.get(value, 2)]} {caption}"
