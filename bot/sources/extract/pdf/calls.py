"""The PDFium functions that are called for each word or object, without ctypes' checks of their arguments.

The checks take longer than the calls. A handle must be passed as a `c_void_p`, and a result's place by `byref`.
"""

from array import array
from collections import deque
from collections.abc import Sequence
from ctypes import PYFUNCTYPE, byref, c_char, c_double, c_float, c_int, c_void_p, cast
from itertools import repeat
from typing import Any

from pypdfium2 import raw

_BATCH = 1024
_EDGES = array("f", bytes(16 * _BATCH))
_UNSET = array("f", array("I", [0, 0, 0, 255]).tobytes())  # what a failed call leaves: black, or an empty box
_PLACES = [byref(c_float.from_buffer(_EDGES, 16 * index)) for index in range(_BATCH)]
_FOURS = [[byref(c_float.from_buffer(_EDGES, 16 * index + 4 * part)) for index in range(_BATCH)] for part in range(4)]


class Handle(c_void_p):
    """A result that ctypes leaves as a pointer, ready to be passed on."""


def _unchecked(function: Any, result: Any = c_int) -> Any:
    call = cast(function, PYFUNCTYPE(result))
    call.argtypes = None  # type: ignore[assignment]
    return call


unicode_of = _unchecked(raw.FPDFText_GetUnicode)
_text = _unchecked(raw.FPDFText_GetText)
font_size = _unchecked(raw.FPDFText_GetFontSize, c_double)
matrix_of = _unchecked(raw.FPDFText_GetMatrix)
origin_of = _unchecked(raw.FPDFText_GetCharOrigin)
object_of = _unchecked(raw.FPDFText_GetTextObject, c_void_p)
count_rectangles = _unchecked(raw.FPDFText_CountRects)
rectangle = _unchecked(raw.FPDFText_GetRect)
page_object = _unchecked(raw.FPDFPage_GetObject, Handle)
form_object = _unchecked(raw.FPDFFormObj_GetObject, Handle)
object_type = _unchecked(raw.FPDFPageObj_GetType)
clip_of = _unchecked(raw.FPDFPageObj_GetClipPath, Handle)
count_clip_paths = _unchecked(raw.FPDFClipPath_CountPaths)
count_clip_segments = _unchecked(raw.FPDFClipPath_CountPathSegments)
clip_segment = _unchecked(raw.FPDFClipPath_GetPathSegment, Handle)
_bounds = _unchecked(raw.FPDFPageObj_GetBounds)
_fill_colour = _unchecked(raw.FPDFPageObj_GetFillColor)
_loose_box = _unchecked(raw.FPDFText_GetLooseCharBox)
render_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)


def text_of(text_page: c_void_p, total: int) -> str:
    """The text of a page that has `total` characters."""
    buffer = bytearray(4 * total + 2)
    length = _text(text_page, 0, total, byref(c_char.from_buffer(buffer)))
    return buffer[: 2 * max(length - 1, 0)].decode("utf-16-le", "ignore")


def boxes(text_page: c_void_p, indices: Sequence[int]) -> "array[float]":
    """The left, top, right and bottom of each of these characters, in one flat array."""
    edges = array("f")
    for start in range(0, len(indices), _BATCH):
        batch = indices[start : start + _BATCH]
        deque(map(_loose_box, repeat(text_page), batch, _PLACES), maxlen=0)
        edges += _EDGES[: 4 * len(batch)]
    return edges


def bounds(objects: Sequence[Handle]) -> "array[float]":
    """The left, bottom, right and top of each of these objects, in one flat array."""
    return array("f", _four_each(_bounds, objects))


def fill_colours(objects: Sequence[Handle]) -> "array[int]":
    """The red, green, blue and alpha of each of these objects, in one flat array."""
    return array("I", _four_each(_fill_colour, objects))


def _four_each(function: Any, objects: Sequence[Handle]) -> bytes:
    results = []
    for start in range(0, len(objects), _BATCH):
        batch = objects[start : start + _BATCH]
        _EDGES[: 4 * len(batch)] = _UNSET * len(batch)
        deque(map(function, batch, *_FOURS), maxlen=0)
        results.append(_EDGES[: 4 * len(batch)])
    return b"".join(results)


def is_invisible(text_object: int | None) -> bool:
    """Whether this is the invisible text that OCR lays over a picture."""
    return bool(render_mode(c_void_p(text_object)) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)
