"""Putting a form's values and checkboxes among a page's text, each beside its label."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter

from bot.sources.extract.pdf.annotations import EMPTY, TICKED, Field
from bot.sources.extract.pdf.drawings import Shape
from bot.sources.extract.pdf.geometry import Box
from bot.sources.extract.pdf.spans import Row, Span, rows_of

_WORD = re.compile(r"[^\W\d]{2}")
_USUAL_SIZE = 10
_TICKS, _BOXES = tuple("xX✓✔✗✘×√●•■"), tuple("☐□❏❑◻○")
_MOST_SHAPES = 1_000  # A page with more is a plot.


def with_fields(rows: list[Row], fields: list[Field], shapes: list[Shape]) -> list[Row]:
    """The rows with a span for each field, and for each checkbox that is only drawn."""
    if not fields and not shapes:
        return rows
    spans = sorted((span for row in rows for span in row), key=attrgetter("y"))
    drawn = _drawn_boxes(shapes, spans) if len(shapes) <= _MOST_SHAPES else ()
    fields = fields + [each for each in drawn if not any(box.holds(*_middle(each.box)) for box, _ in fields)]
    covered = {span for field in fields for span in _near(spans, field.box) if _is_covered(span, field)}
    labels = [span for span in spans if span not in covered]
    tops = {(round(box.left), round(box.top / 4) + step) for box, _ in fields for step in (-1, 0, 1)}
    values = [_as_span(each, labels, (round(each.box.left), round(each.box.bottom / 4)) in tops) for each in fields]
    return rows_of([*labels, *filter(None, values)]) if fields else rows


def _middle(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def _near(spans: list[Span], box: Box, above: float = 0) -> list[Span]:
    """The spans that are level with the box, or as far above it as is given."""
    first, last = (bisect_left(spans, y, key=attrgetter("y")) for y in (box.top - above - 1, box.bottom + 1))
    return spans[first:last]


def _is_covered(span: Span, field: Field) -> bool:
    """Whether the span is the printed blank, box or value over which the field lies."""
    box = field.box
    if field.text in (TICKED, EMPTY):
        return span.text in (*_TICKS, *_BOXES) and box.left < span.x < box.right
    return span.left < box.right and box.left < span.right and span.text.strip("_") in ("", field.text)


def _drawn_boxes(shapes: list[Shape], spans: list[Span]) -> Iterator[Field]:
    """The squares and circles of about a letter's height that have words beside them."""
    taken: list[Box] = []
    for shape in sorted(shapes, key=lambda shape: (shape.box.left - shape.box.right, not shape.is_hollow)):
        box, side = shape.box, shape.box.right - shape.box.left
        if not shape.is_closed or abs(box.bottom - box.top - side) > 0.1 * side:
            continue
        level = _near(spans, box)
        inside = [span.text for span in level if span.left < box.right - 1 and box.left + 1 < span.right]
        beside = (span for span in level if -1 < max(span.left - box.right, box.left - span.right) < 1.5 * span.size)
        if not any(0.65 < side / span.size < 1.9 and _WORD.search(span.text) for span in beside):
            continue
        if any(text not in _TICKS for text in inside) or any(other.holds(*_middle(box)) for other in taken):
            continue
        within = [other for other in shapes if other is not shape and box.holds(*_middle(other.box))]
        if any(max(abs(a - b) for a, b in zip(other.box, box, strict=True)) > side for other in within):
            continue  # a diagram's arrow
        frames = [other for other in within if other.is_closed and other.box.right - other.box.left > 0.8 * side]
        is_ticked = bool(inside) or len(within) > len(frames)
        if is_ticked or all(other.is_hollow for other in (shape, *frames)):  # A plain coloured one is a chart's key.
            taken.append(box)
            yield Field(box, TICKED if is_ticked else EMPTY)


def _as_span(field: Field, labels: list[Span], is_in_column: bool) -> Span | None:
    """The field as text on its label's line. None if it was added to a label above it, which only it has."""
    box, is_box = field.box, field.text in (TICKED, EMPTY)
    size = min(_USUAL_SIZE, max(box.bottom - box.top, 4))
    right = box.right if is_box else min(box.right, box.left + 0.5 * size * len(field.text))
    base = box.top + min((box.bottom - box.top) / 2, size) + 0.3 * size
    span = Span(field.text, box.left, right, base, size, float("inf"), is_field=True)
    level = [label for label in _near(labels, box) if label.x < box.left or label.x > box.right]

    def distance(label: Span) -> float:
        away = max(label.left - box.right, box.left - label.right, 0) + abs(label.y - span.y)
        return away if is_box or label.x < box.left else away + 1_000

    beside = min(level, key=distance, default=None)
    above = (label for label in _near(labels, box, 2 * size) if label.y < span.y - 0.5 * size)
    over = [label for label in above if box.left - size < label.left < box.right]
    if beside and (
        not over
        or is_box
        or distance(beside) < 3 * size
        or (beside.x < box.left and beside.text.endswith((":", "?", ".")))
    ):
        span.base, span.size = beside.base, beside.size
        span.order = beside.order + (0.25 if beside.x < box.left else -0.25) + box.left / 1e6
    elif over and not is_box and not is_in_column:
        label = min(over, key=lambda label: (-round(label.base), label.left))
        label.text = f"{label.text.rstrip(':')}: {field.text}"
        return None
    elif earlier := over or _near(labels, box, 1e9):
        span.order = earlier[-1].order + 0.5 + box.top / 1e6
    return span
