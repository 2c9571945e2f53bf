"""The comments, text boxes and checkboxes of an .xls sheet, from its drawing records ([MS-XLS])."""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.sources.extract.formatting import BOXES
from bot.sources.extract.office.activex import record_text
from bot.sources.extract.sheets.cells import CellStyle, Font, split_runs
from bot.sources.extract.sheets.grid import Sheet

Record = tuple[int, bytes]  # its kind and content

_NOTE, CONTINUE, _OBJECT, _DRAWING, _TEXT = 0x1C, 0x3C, 0x5D, 0xEC, 0x1B6
OBJECT_RECORDS = {_NOTE, _OBJECT, _DRAWING, _TEXT}
_BUTTON, _PICTURE, _CHECKBOX, _OPTION, _LABEL, _GROUP_BOX, _COMMENT = 7, 8, 11, 12, 14, 19, 25  # kinds of object
_PICTURE_LINK, _OLD_BOX_STATE, _BOX_STATE = 0x09, 0x0A, 0x12  # kinds of field in an object
_ANCHOR = re.compile(rb"\x00\x00\x10\xf0\x12\x00\x00\x00..(.{16})", re.DOTALL)
_HIDDEN = re.compile(rb"\xbf\x03[\x02\x03\x0a\x0b].[\x02\x03\x0a\x0b]", re.DOTALL)  # the property, and its mask


@dataclass
class _Object:
    kind: int
    key: int
    fields: dict[int, bytes]
    drawing: bytes
    text: str = ""


def add_objects(sheet: Sheet, records: list[Record], fonts: Sequence[Font], controls: bytes) -> None:
    """Add the objects in `records`. `controls` is the stream that holds the ActiveX controls' properties."""
    objects = _objects(records, fonts)
    comments = {each.key: each.text for each in objects if each.kind == _COMMENT}
    for row, column, key in (struct.unpack_from("<HH2xH", data) for kind, data in records if kind == _NOTE):
        sheet.comments[row, column] = comments.get(key, "")
    for each in objects:
        if each.kind in (_COMMENT, _BUTTON) or _HIDDEN.search(each.drawing):
            continue
        text = _control_text(each, controls)
        if text and (anchors := _ANCHOR.findall(each.drawing)):
            column, x, top, top_y, _, _, bottom, bottom_y = struct.unpack("<8H", anchors[-1])
            heights = sheet.heights  # The offsets are fractions of the cells' sizes.
            y = heights.middle(top, top_y / 256 * heights.size(top), bottom, bottom_y / 256 * heights.size(bottom))
            sheet.add_control(top, column, x / 1024 * sheet.widths.size(column), y, text)
        else:
            sheet.text_boxes.append(text or each.text)


def _control_text(control: _Object, controls: bytes) -> str:
    if control.kind in (_CHECKBOX, _OPTION):
        state = control.fields.get(_BOX_STATE) or control.fields.get(_OLD_BOX_STATE) or b"\x02"
        return f"{BOXES[min(state[0], 2)]} {control.text}"
    if control.kind == _PICTURE and controls and (link := control.fields.get(_PICTURE_LINK)):
        place = link[2 + int.from_bytes(link[:2], "little") :][:8]
        start, size = struct.unpack("<II", place) if len(place) == 8 else (0, 0)
        return record_text(controls[start : start + size]) or ""
    return control.text if control.kind in (_LABEL, _GROUP_BOX) else ""


def _objects(records: list[Record], fonts: Sequence[Font]) -> list[_Object]:
    """Each object comes after the drawing that places it, and before its text."""
    objects: list[_Object] = []
    drawing: list[bytes] = []
    remaining = iter(records)
    for kind, data in remaining:
        if kind in (_DRAWING, CONTINUE):
            drawing.append(data)
        elif kind == _OBJECT:
            shape, key = struct.unpack_from("<4xHH", data)
            objects.append(_Object(shape, key, dict(_fields(data)), b"".join(drawing)))
            drawing = []
        elif kind == _TEXT and objects:
            objects[-1].text = _text(data, remaining, fonts)
    return objects


def _fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 4 <= len(data):
        kind, size = struct.unpack_from("<HH", data, at)
        yield kind, data[at + 4 : at + 4 + size]
        at += 4 + size


def _text(header: bytes, remaining: Iterator[Record], fonts: Sequence[Font]) -> str:
    """An object's text, whose characters and then runs are in the records after its header."""
    length, runs_size = struct.unpack_from("<HH", header, 10)
    units = runs = b""
    while len(units) < 2 * length:
        _, data = next(remaining)
        units += data[1:] if data[0] & 1 else data[1:].decode("latin-1").encode("utf-16-le")
    while length and len(runs) < runs_size:
        runs += next(remaining)[1]
    starts = list(struct.iter_unpack("<HH4x", runs[: len(runs) // 8 * 8]))
    return CellStyle().text(split_runs(units.decode("utf-16-le", "replace"), starts, fonts))
