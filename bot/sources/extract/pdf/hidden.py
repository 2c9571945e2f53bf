"""Finding the text that a page does not show: without ink, clipped, covered, or in its background's colour.

The objects' colours and places only raise a suspicion. Rendering the page with and without the text settles it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from ctypes import c_int, c_void_p, cast
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from pypdfium2 import PdfBitmap, PdfPage, raw

from bot.sources.extract.pdf import calls
from bot.sources.extract.pdf.characters import Characters
from bot.sources.extract.pdf.geometry import Box, upright
from bot.sources.extract.pdf.objects import Objects

if TYPE_CHECKING:
    from PIL.Image import Image

_LEFT_OUT, _BLACKED_OUT = "\n", "█"
_CUT_OFF = "\uffff"  # a clipped character or a covered sign, which is left out only if its whole word is
_WORD = re.compile(rf"[^\s{_BLACKED_OUT}]+")
_WHITE, _ALIKE, _DARK = 255, 12, 80  # levels of a colour's channel
_THINNEST_COVER = 4  # points
_MOST_PATHS, _MOST_COMPARISONS = 5_000, 500_000  # on a page. One with more is a map or a plot.
_SCALE, _MOST_PIXELS = 2, 2_400  # pixels to a point, and along the page's longer side
_INKLESS_MODES = {raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP}


class _Paint(NamedTuple):
    """A filled path, a picture or an annotation, which text may lie on or under."""

    box: Box
    place: float  # in the order of drawing
    colour: Sequence[int] | None = None  # None for a picture


class _Suspect(NamedTuple):
    """A text object that may be hidden, wholly or in part."""

    handle: calls.Handle
    box: Box
    window: Box  # outside which it is clipped
    has_ink: bool
    is_ocr: bool  # It lies unseen over or under a picture, and may be its text. Only blacking it out hides it.
    may_be_masked: bool  # by a later shape, or by a background of its own colour


def shown_text(page: PdfPage, characters: Characters, objects: list[Objects], covers: list[Box]) -> str:
    """The page's characters, with a line break or a black block in place of each hidden one.

    `covers` are the boxes of annotations. A word that is only cut short stays whole.
    """
    if not (hidden := _hidden_characters(page, characters, objects, covers)):
        return characters.text
    text = "".join(each if each.isspace() else hidden.get(index, each) for index, each in enumerate(characters.text))

    def restored(word: re.Match[str]) -> str:
        is_partly_shown = _CUT_OFF in word[0] and word[0].strip(_CUT_OFF)
        return characters.text[word.start() : word.end()] if is_partly_shown else word[0]

    return _WORD.sub(restored, text).replace(_CUT_OFF, _LEFT_OUT)


def _hidden_characters(
    page: PdfPage, characters: Characters, objects: list[Objects], covers: list[Box]
) -> dict[int, str]:
    paints = [*_paints(objects), *(_Paint(box, math.inf, (0, 0, 0)) for box in covers)]
    texts = [(place, each) for place, each in enumerate(objects) if each.kind == raw.FPDF_PAGEOBJ_TEXT]
    if len(paints) * len(texts) > _MOST_COMPARISONS:
        return {}
    suspects = [suspect for place, each in texts for suspect in _suspects(each, place, paints)]
    if not suspects:
        return {}
    indices: dict[int | None, list[int]] = defaultdict(list)
    text_page = cast(characters.page.raw, c_void_p)
    for index, address in enumerate(map(calls.object_of, repeat(text_page), range(len(characters.text)))):
        indices[address].append(index)
    # Of a text that is drawn twice PDFium reads only the first copy, though the second may be the one that shows.
    copies = [handle for _, each in texts for handle in each.handles if handle.value not in indices]
    rendering = _Rendering(page, [suspect.handle for suspect in suspects if suspect.may_be_masked] + copies)
    return {
        index: shown
        for suspect in suspects
        for index, shown in _hidden(suspect, indices[suspect.handle.value], characters, rendering)
    }


def _paints(objects: list[Objects]) -> Iterator[_Paint]:
    room = _MOST_PATHS
    for place, each in enumerate(objects):
        if each.kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING):
            yield from (_Paint(box, place) for box in each.boxes())
        elif each.kind == raw.FPDF_PAGEOBJ_PATH and (room := room - len(each.handles)) > 0:
            for handle, box in zip(each.handles, each.boxes(), strict=True):
                if min(box.right - box.left, box.bottom - box.top) > _THINNEST_COVER and _is_solid(handle):
                    yield _Paint(box, place, calls.fill_colours([handle])[:3])


def _is_solid(handle: calls.Handle) -> bool:
    """Whether a path is filled, or is one thick stroke as a marker pen's is."""
    path = cast(handle, raw.FPDF_PAGEOBJECT)
    raw.FPDFPath_GetDrawMode(path, fill := c_int(), c_int())
    return bool(fill.value != raw.FPDF_FILLMODE_NONE or raw.FPDFPath_CountSegments(path) == 2)


def _suspects(texts: Objects, place: int, paints: list[_Paint]) -> Iterator[_Suspect]:
    colours = calls.fill_colours(texts.handles)
    if paints:
        extent = texts.extent()
        paints = [paint for paint in paints if paint.box.overlaps(extent)]
    is_dark = min(set(colours[3::4])) > _ALIKE and max(set(colours[2::4])) < _WHITE - _ALIKE  # by alpha and blue
    is_plain = is_dark and texts.mode not in _INKLESS_MODES
    if is_plain and not paints and not texts.are_clipped():
        return
    if len(paints) * len(texts.handles) > _MOST_COMPARISONS:
        return
    for index, (handle, box, window) in enumerate(zip(texts.handles, texts.boxes(), texts.windows(), strict=True)):
        *colour, alpha = colours[4 * index : 4 * index + 4]
        inner = _inner(box)
        near = [paint for paint in paints if paint.box.overlaps(inner)]
        has_ink = texts.mode not in _INKLESS_MODES and (alpha > 0 or texts.mode != raw.FPDF_TEXTRENDERMODE_FILL)
        is_ocr = any(paint.colour is None and (paint.place > place or not has_ink) for paint in near)
        if is_ocr:
            may_be_masked = any(paint.colour and paint.place > place for paint in near)
        else:
            may_be_masked = has_ink and (alpha <= _ALIKE or _may_be_masked(inner, colour, place, near))
        if may_be_masked or not (has_ink or is_ocr) or not window.contains(box):
            yield _Suspect(handle, box, window, has_ink, is_ocr, may_be_masked)


def _inner(box: Box) -> Box:
    """A text's box without the rim that its neighbours' backgrounds may touch."""
    rim = min(box.right - box.left, box.bottom - box.top) / 4
    return Box(box.left + rim, box.top + rim, box.right - rim, box.bottom - rim)


def _may_be_masked(box: Box, colour: Sequence[int], place: int, near: list[_Paint]) -> bool:
    """Whether a shape is drawn over the text, or something of its own colour may be directly behind it."""
    for paint in reversed(near):
        if paint.place > place or (paint.colour and _are_alike(paint.colour, colour)):
            return True
        if paint.box.contains(box):
            return False
    return min(colour) >= _WHITE - _ALIKE


def _are_alike(levels: Sequence[int], others: Sequence[int]) -> bool:
    return levels == others or all(abs(one - other) <= _ALIKE for one, other in zip(levels, others, strict=True))


class _Rendering:
    """A page's pixels, as it is and without some of its objects. It is rendered only when they are asked for."""

    def __init__(self, page: PdfPage, left_out: list[calls.Handle]) -> None:
        self._page, self._left_out = page, [cast(handle, raw.FPDF_PAGEOBJECT) for handle in left_out]
        self.box = upright(*page.get_bbox())

    def _render(self) -> "Image":
        scale = min(_SCALE, _MOST_PIXELS / max(self._page.get_size()))
        image: Image = self._page.render(scale, may_draw_forms=False, rev_byteorder=True, prefer_bgrx=True).to_pil()
        return image

    @cached_property
    def _whole(self) -> "Image":
        return self._render()

    @cached_property
    def _without(self) -> "Image":
        for item in self._left_out:
            raw.FPDFPageObj_SetIsActive(item, False)
        image = self._render()
        for item in self._left_out:
            raw.FPDFPageObj_SetIsActive(item, True)
        return image

    def _pixels(self, image: "Image", box: Box) -> bytes:
        """The red, green and blue of each pixel in a box."""
        box, corners = box & self.box, []
        for x, y in (box.left, -box.top), (box.right, -box.bottom):
            raw.FPDF_PageToDevice(self._page, 0, 0, *image.size, 0, x, y, across := c_int(), down := c_int())
            corners.append((across.value, down.value))
        (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
        return image.crop((left, top, max(right, left + 1), max(bottom, top + 1))).tobytes("raw", "RGB")

    def is_blank(self, box: Box) -> bool:
        pixels = self._pixels(self._whole, box)
        return all(max(pixels[channel::3]) - min(pixels[channel::3]) <= _ALIKE for channel in range(3))

    def is_dark(self, box: Box) -> bool:
        return max(self._pixels(self._whole, box)) < _DARK

    def is_unchanged(self, box: Box) -> bool:
        return _are_alike(self._pixels(self._whole, box), self._pixels(self._without, box))

    def has_glyphs(self, text: calls.Handle) -> bool:
        """Whether a text object draws anything by itself. It does not if its font is missing."""
        left, bottom, right, top = calls.bounds([text])
        item, scale = cast(text, raw.FPDF_PAGEOBJECT), 400 / max(right - left, top - bottom, 1)
        bitmap = raw.FPDFTextObj_GetRenderedBitmap(self._page.pdf, self._page, item, scale)
        return bool(bitmap) and PdfBitmap.from_raw(bitmap).to_pil().getbbox() is not None


def _hidden(
    suspect: _Suspect, indices: list[int], characters: Characters, rendering: _Rendering
) -> list[tuple[int, str]]:
    """The suspect's hidden characters, and what each reads as."""
    if not suspect.window.overlaps(suspect.box):
        return [(index, _CUT_OFF) for index in indices]
    if not (suspect.has_ink or suspect.is_ocr) and rendering.is_blank(suspect.box & suspect.window):
        return [(index, _LEFT_OUT) for index in indices]
    hidden, masked = [], []
    for index in indices:
        box = _core(upright(*characters.page.get_charbox(index)), characters.text[index])
        if not suspect.window.overlaps(box):
            hidden.append((index, _CUT_OFF))
        elif not (suspect.may_be_masked and rendering.box.contains(box)):
            continue
        elif suspect.is_ocr:
            wide = box._replace(left=box.left - 1, right=box.right + 1)  # wider than any stroke of a scanned letter
            hidden += [(index, _BLACKED_OUT)] if rendering.is_dark(wide) else []
        elif rendering.is_unchanged(box := box & suspect.window):
            unseen = _LEFT_OUT if characters.text[index].isalnum() else _CUT_OFF
            masked.append((index, _BLACKED_OUT if rendering.is_dark(box) else unseen))
    return hidden + masked if masked and rendering.has_glyphs(suspect.handle) else hidden


def _core(box: Box, character: str) -> Box:
    """A letter's box without its top and bottom, which may stick out of what hides it. A sign's whole box."""
    inset = (box.bottom - box.top) / 4 if character.isalnum() and character < "\u2e80" else 0
    return box._replace(top=box.top + inset, bottom=box.bottom - inset)
