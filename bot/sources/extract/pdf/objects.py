"""The objects that a page draws, in their order, with those inside its form XObjects."""

from collections.abc import Iterator
from ctypes import c_float, c_void_p, cast
from itertools import groupby, repeat
from math import inf
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, PdfPage, raw

from bot.sources.extract.pdf import calls
from bot.sources.extract.pdf.geometry import Box, upright

_DEEPEST_FORM = 15
_EVERYWHERE = Box(-inf, -inf, inf, inf)
_MOST_CLIPS, _MOST_CLIP_POINTS = 8, 40


class Objects(NamedTuple):
    """Objects of one kind that are drawn one after the other."""

    kind: int
    mode: int  # how text is drawn, such as filled or invisibly
    handles: list[calls.Handle]
    matrix: PdfMatrix  # of the forms around them
    window: Box  # the part of the page to which those forms confine them

    def boxes(self) -> list[Box]:
        edges = calls.bounds(self.handles)
        rectangles = map(self.matrix.on_rect, edges[::4], edges[1::4], edges[2::4], edges[3::4])
        return [upright(*rectangle) for rectangle in rectangles]

    def extent(self) -> Box:
        edges = calls.bounds(self.handles)
        return upright(*self.matrix.on_rect(min(edges[::4]), min(edges[1::4]), max(edges[2::4]), max(edges[3::4])))

    def are_clipped(self) -> bool:
        return self.window != _EVERYWHERE or max(map(calls.count_clip_paths, map(calls.clip_of, self.handles))) > 0

    def windows(self) -> list[Box]:
        """The part of the page in which each object can show, given its clipping paths."""
        clips = list(map(calls.clip_of, self.handles))
        known: dict[tuple[int | None, ...], Box] = {}
        windows = []
        for clip, count in zip(clips, map(calls.count_clip_paths, clips), strict=True):
            paths = range(max(count - _MOST_CLIPS, 0), count)
            key = tuple(calls.clip_segment(clip, path, 0).value for path in paths)  # Objects share their paths.
            if key not in known:
                known[key] = self.window
                for path in paths:
                    known[key] &= self._clip_box(clip, path)
            windows.append(known[key])
        return windows

    def _clip_box(self, clip: calls.Handle, path: int) -> Box:
        count, x, y, points = calls.count_clip_segments(clip, path), c_float(), c_float(), []
        if not 0 < count <= _MOST_CLIP_POINTS:
            return self.window
        for index in range(count):
            raw.FPDFPathSegment_GetPoint(cast(calls.clip_segment(clip, path, index), raw.FPDF_PATHSEGMENT), x, y)
            points.append(self.matrix.on_point(x.value, y.value))
        xs, ys = zip(*points, strict=True)
        return upright(min(xs), min(ys), max(xs), max(ys))


def objects_of(page: PdfPage) -> list[Objects]:
    handles = map(calls.page_object, repeat(cast(page.raw, c_void_p)), range(raw.FPDFPage_CountObjects(page.raw)))
    return list(_flattened(list(handles), PdfMatrix(), _EVERYWHERE, 0))


def _flattened(handles: list[calls.Handle], matrix: PdfMatrix, window: Box, depth: int) -> Iterator[Objects]:
    for kind, mode, group in _alike(handles):
        objects = Objects(kind, mode, group, matrix, window)
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield objects
        elif depth < _DEEPEST_FORM:
            for handle, own in zip(objects.handles, objects.windows(), strict=True):
                form = cast(handle, raw.FPDF_PAGEOBJECT)
                inner = list(map(calls.form_object, repeat(handle), range(raw.FPDFFormObj_CountObjects(form))))
                yield from _flattened(inner, matrix_of(form).multiply(matrix), own, depth + 1)


def _alike(handles: list[calls.Handle]) -> Iterator[tuple[int, int, list[calls.Handle]]]:
    """The kind and render mode of each stretch of objects that share them. Only text has a render mode."""
    for mode, group in groupby(handles, calls.render_mode):
        if mode == raw.FPDF_TEXTRENDERMODE_UNKNOWN:
            yield from ((kind, mode, list(own)) for kind, own in groupby(group, calls.object_type))
        else:
            yield raw.FPDF_PAGEOBJ_TEXT, mode, list(group)


def matrix_of(item: Any) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)
