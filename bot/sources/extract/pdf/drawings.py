"""What a page draws beside its text: rules, and the small shapes that may be checkboxes."""

from ctypes import c_float, c_int, c_uint, cast
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from bot.sources.extract.pdf.geometry import Box, Rule, upright
from bot.sources.extract.pdf.objects import Objects, matrix_of

_THICKEST_RULE, _SHORTEST_RULE, _LARGEST_CHECKBOX = 3.2, 2.5, 22  # points
_MOST_PARTS = 30_000  # rules and segments of other paths, on a page. One with more is a map or a plot.


class Shape(NamedTuple):
    """A small drawing or image."""

    box: Box
    is_hollow: bool  # an outline, or filled with a light colour
    is_closed: bool


@dataclass
class Drawings:
    """The drawings of one page."""

    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)

    def add_rule(self, box: Box) -> bool:
        """Add the box as a rule, if it is long and thin."""
        width, height = box.right - box.left, box.bottom - box.top
        if min(width, height) > _THICKEST_RULE or max(width, height) < max(_SHORTEST_RULE, 1.5 * min(width, height)):
            return False
        if width > height:
            self.horizontal.append(Rule((box.top + box.bottom) / 2, box.left, box.right))
        else:
            self.vertical.append(Rule((box.left + box.right) / 2, box.top, box.bottom))
        return True


def drawings_of(objects: list[Objects], turns: int) -> Drawings:
    drawings, room, edges = Drawings(), _MOST_PARTS, [c_float() for _ in range(4)]
    drawn = (each for each in objects if each.kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE))
    for item, matrix in ((cast(handle, raw.FPDF_PAGEOBJECT), each.matrix) for each in drawn for handle in each.handles):
        segments = raw.FPDFPath_CountSegments(item)  # -1 for an image
        raw.FPDFPageObj_GetBounds(item, *edges)
        left, bottom, right, top = matrix.on_rect(*(edge.value for edge in edges))
        box, side = upright(left, bottom, right, top, turns), max(right - left, top - bottom)
        is_simple = segments < 0 or side < _SHORTEST_RULE or (segments <= 5 and drawings.add_rule(box))
        if (room := room - (1 if is_simple else segments)) < 0:
            break
        if segments < 0:
            drawings.add_rule(box)
        elif not is_simple:
            is_closed = _add_path(drawings, item, matrix, turns)
            if side < _LARGEST_CHECKBOX:
                drawings.shapes.append(Shape(box, _is_hollow(item), is_closed))
    return drawings


def _add_path(drawings: Drawings, path: Any, matrix: PdfMatrix, turns: int) -> bool:
    """Add a path's straight strokes and thin fills as rules. Returns whether it ends where it began."""
    raw.FPDFPath_GetDrawMode(path, c_int(), is_stroked := c_int())
    is_closed = False
    for points in _subpaths(path, matrix_of(path).multiply(matrix)):
        xs, ys, _ = zip(*points, strict=True)
        is_closed = len(points) > 3 and abs(xs[0] - xs[-1]) + abs(ys[0] - ys[-1]) < 0.1
        if not drawings.add_rule(upright(min(xs), min(ys), max(xs), max(ys), turns)) and is_stroked.value:
            for (x0, y0, _), (x1, y1, is_straight) in pairwise(points):
                if is_straight and min(abs(x1 - x0), abs(y1 - y0)) < 0.5:
                    drawings.add_rule(upright(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1), turns))
    return is_closed


def _subpaths(path: Any, matrix: PdfMatrix) -> list[list[tuple[float, float, bool]]]:
    """The points of each part of a path, and whether a straight line leads to each."""
    subpaths: list[list[tuple[float, float, bool]]] = []
    x, y = c_float(), c_float()
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO or not subpaths:
            subpaths.append([])
        subpaths[-1].append((*matrix.on_point(x.value, y.value), kind == raw.FPDF_SEGMENT_LINETO))
    return subpaths


def _is_hollow(path: Any) -> bool:
    raw.FPDFPath_GetDrawMode(path, fill := c_int(), c_int())
    raw.FPDFPageObj_GetFillColor(path, *(colour := [c_uint() for _ in range(4)]))
    return fill.value == raw.FPDF_FILLMODE_NONE or min(part.value for part in colour[:3]) > 245
