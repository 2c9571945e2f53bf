"""A page's annotations: the values and boxes of its form, its comments, and what a reviewer struck out."""

import re
from collections.abc import Callable, Iterator
from ctypes import c_ushort
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pypdfium2 import PdfPage, raw

from bot.sources.extract.pdf.geometry import Box, upright
from bot.text.characters import one_line

TICKED, EMPTY = "☒", "☐"
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_NO_REMARKS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_COVERING = (
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_HIGHLIGHT,
    raw.FPDF_ANNOT_REDACT,
)
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_NUMBER = re.compile(r"-?\d*\.?\d+")
_DRAWN_NUMBER = re.compile(r"\(((?:[ -'*-\[\]-~]|\\[()]){1,40})\)\s*Tj")


class Field(NamedTuple):
    """A form field that shows something."""

    box: Box
    text: str


class Comment(NamedTuple):
    """A comment, with the boxes of the words that it marks, if any."""

    box: Box
    label: str
    text: str
    marked: list[Box]


@dataclass
class Annotations:
    """The annotations of one page."""

    fields: list[Field] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
    covers: list[Box] = field(default_factory=list)  # of the markup that is drawn over the page, and may hide its text


def annotations_of(page: PdfPage, turns: int) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind not in _NO_REMARKS and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            raw.FPDFAnnot_GetRect(annotation, edges := raw.FS_RECTF())
            box = _box([edges.left, edges.right], [edges.bottom, edges.top], turns)
            if kind != raw.FPDF_ANNOT_WIDGET:
                _add_markup(found, annotation, box, turns)
            elif text := one_line(_value(page.formenv, annotation)):
                found.fields.append(Field(box, text))
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _add_markup(found: Annotations, annotation: Any, box: Box, turns: int) -> None:
    kind, marked = raw.FPDFAnnot_GetSubtype(annotation), list(_marked(annotation, turns))
    if kind in _COVERING:
        found.covers.append(box)
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        found.struck += marked or [box]
    text, author = one_line(_entry(annotation, b"Contents")), one_line(_entry(annotation, b"T"), 80)
    if text and _entry(annotation, b"IT") == "FreeTextTypeWriter":  # typed onto a form that has no fields
        found.fields.append(Field(box, text))
    elif text:
        label = "insertion" if kind == raw.FPDF_ANNOT_CARET else "comment"
        found.comments.append(Comment(box, f"{label} by {author}" if author else label, text, marked))


def _marked(annotation: Any, turns: int) -> Iterator[Box]:
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
        yield _box([quad.x1, quad.x2, quad.x3, quad.x4], [quad.y1, quad.y2, quad.y3, quad.y4], turns)


def _box(xs: list[float], ys: list[float], turns: int) -> Box:
    return upright(min(xs), min(ys), max(xs), max(ys), turns)


def _value(form: Any, widget: Any) -> str:
    """What a form field shows. A button and a password show nothing."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    state = _entry(widget, b"AS")
    if kind in _BOXES or (kind < 0 and state):
        is_ticked = (
            state != "Off" if state else _string(raw.FPDFAnnot_GetFormFieldValue, form, widget) not in ("", "Off")
        )
        return TICKED if is_ticked and (state or raw.FPDFAnnot_IsChecked(form, widget) or kind == _BOXES[0]) else EMPTY
    if kind < 0:  # The file lacks its list of fields, or this one is not in it.
        return _entry(widget, b"V")
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        chosen = (index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index))
        return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen) or value
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    return _formatted(widget, value) if kind == raw.FPDF_FORMFIELD_TEXTFIELD and not is_password else ""


def _formatted(widget: Any, value: str) -> str:
    """A number as its field draws it, such as 15% for 0.15."""
    if not _NUMBER.fullmatch(value):
        return value
    drawn = _DRAWN_NUMBER.findall(_string(raw.FPDFAnnot_GetAP, widget, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL))
    digits = re.sub(r"\D", "", value).strip("0")
    return drawn[0].replace("\\", "") if len(drawn) == 1 and digits in re.sub(r"\D", "", drawn[0]) else value


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(function: Callable[..., int], *arguments: object) -> str:
    size = function(*arguments, None, 0)
    function(*arguments, buffer := (c_ushort * (size // 2))(), size)
    return bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")
