"""One page's text in rows, with what its drawings and annotations add to it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, pairwise
from operator import attrgetter

from pypdfium2 import PdfPage

from bot.sources.extract.pdf.annotations import annotations_of
from bot.sources.extract.pdf.bidi import RTL_LETTER
from bot.sources.extract.pdf.characters import Characters, Line
from bot.sources.extract.pdf.direction import right_to_left_spans
from bot.sources.extract.pdf.drawings import Drawings, drawings_of
from bot.sources.extract.pdf.forms import with_fields
from bot.sources.extract.pdf.geometry import NOWHERE, SLANTED, Box, Rule, Rules, on_page, upright
from bot.sources.extract.pdf.hidden import shown_text
from bot.sources.extract.pdf.objects import Objects
from bot.sources.extract.pdf.review import attach_comments, strikes_of
from bot.sources.extract.pdf.spans import (
    ORDER,
    Row,
    Span,
    line_of,
    merged,
    rows_of,
    with_vertical_writing,
    write_styles,
)

_NEAR_GAP = 0.35  # ems, between spans that were not drawn one after the other
_CONTROLS = "".join(map(chr, range(33)))
_NO_RULES = Rules()


@dataclass
class Page:
    """A page's text and rules. One that reads from the right is mirrored, so that all read from the left."""

    rows: list[Row] = field(default_factory=list)
    box: Box = NOWHERE
    horizontal: Rules = field(default_factory=Rules)
    vertical: Rules = field(default_factory=Rules)
    turned: list[Span] = field(default_factory=list)  # text in other directions than most of it, or covered by it
    is_mirrored: bool = False
    has_tables: bool = False  # whether ruled tables were taken out of its rows

    def text(self, ends: int = 0) -> str:
        """The page's rows from the top down, or only so many at each end, and its turned text."""
        rows = self.rows[:ends] + self.rows[-ends:] if 0 < 2 * ends < len(self.rows) else self.rows
        lines = [line_of(row, mirrored=self.is_mirrored) for row in rows]
        return "\n".join(span.text for span in (lines if ends else lines + self.turned))


def read_page(page: PdfPage, characters: Characters, objects: list[Objects]) -> Page:
    annotations = annotations_of(page, 0)
    characters.text = shown_text(page, characters, objects, annotations.covers)
    lines = characters.lines()
    turns = _main_turns([line.span for line in lines])
    drawings, annotations = (
        drawings_of(objects if lines else [], turns),
        annotations_of(page, turns) if turns else annotations,
    )
    walls = Rules(drawings.vertical)
    strikes = strikes_of([line.span for line in lines], drawings.horizontal, walls, annotations.struck, turns)
    cuts = Rules([*walls, *(Rule(box.left + 1, box.top, box.bottom) for box, _ in annotations.fields)])
    spans = _spans(characters, lines, cuts, strikes, turns)
    spans = merged(with_vertical_writing(spans) if characters.has_ideographs else spans, cuts)
    left, bottom, right, top = page.get_bbox()
    views = [upright(left, bottom, right, top, each) for each in range(SLANTED + 1)]
    spans = _on_page(spans, views)
    if (written := _main_turns(spans)) != turns:  # Vertical writing shows only now.
        turns, drawings, annotations, walls, cuts = written, Drawings(), annotations_of(page, written), Rules(), Rules()
    result = Page([], views[turns], Rules(drawings.horizontal), walls)
    others = (span for span in spans if span.turns != turns or turns == SLANTED)
    result.turned = [span for span in others if span.turns == SLANTED or not _set_upright(span, walls, turns)]
    rows = rows_of(span for span in spans if span.turns == turns != SLANTED)
    if covered := _covered(rows):
        write_styles(covered)
        result.turned += [line_of(row, mirrored=False) for row in rows_of(covered)]
        rows = rows_of(span for row in rows for span in row if span not in covered)
    rows = [merged(_without_copies(row), cuts, _NEAR_GAP) if len(row) > 1 else row for row in rows]
    write_styles(spans)
    result.rows = with_fields(rows, annotations.fields, drawings.shapes)
    attach_comments(annotations.comments, result.rows, partial(characters.text_in, turns=turns))
    for order, span in enumerate(sorted(chain.from_iterable(result.rows), key=ORDER)):
        span.order = order
    return _mirrored(result) if characters.has_right_to_left and _reads_from_right(characters.text) else result


def _main_turns(spans: list[Span]) -> int:
    """The quarter turns of most of the text."""
    counts = Counter[int]()
    for span in spans if any(map(attrgetter("turns"), spans)) else ():
        counts[span.turns] += len(span.text)
    return max(counts, key=counts.__getitem__, default=0)


def _spans(characters: Characters, lines: list[Line], walls: Rules, strikes: Rules, turns: int) -> list[Span]:
    spans: list[Span] = []
    if characters.has_right_to_left:
        spans, taken = right_to_left_spans(characters, walls, strikes)
        lines = characters.lines(without=taken)
    for line in lines:
        span = line.span
        through = strikes and span.turns == turns and strikes.through(span.base, span.size)
        is_walled = walls and span.turns == turns and walls.cross(span.left, span.right, span.y)
        if line.is_level and not (line.has_gaps or through or is_walled):
            spans.append(span)
        else:
            spans += characters.parts(line, walls if is_walled else _NO_RULES, strikes if through else _NO_RULES)
    return sorted(spans, key=ORDER) if characters.has_right_to_left else spans


def _on_page(spans: list[Span], views: list[Box]) -> list[Span]:
    """The spans that are not blank and at least partly on the page. `views` are its box by each quarter turn."""
    kept = []
    for span in spans:
        left, top, right, bottom = views[span.turns]
        if (
            top < span.base < bottom + span.size
            and left < span.right
            and span.left < right
            and span.text.strip(_CONTROLS)
        ):
            kept.append(span)
    return kept


def _covered(rows: list[Row]) -> set[Span]:
    """The text over several of whose lines other text was drawn later."""
    pairs = (pair for row in rows if len(row) > 1 for pair in pairwise(row))
    orders = sorted(
        min(one.order, other.order)
        for one, other in pairs
        if min(one.right, other.right) - other.left > 4 * other.size and other.left - one.left > other.size
    )
    if len(orders) < 3:
        return set()
    return {span for row in rows for span in row if orders[0] - 1 < span.order < orders[-1] + 1}


def _without_copies(row: Row) -> Row:
    """The row without the spans that only repeat words drawn in the same place, as a shadow does."""
    kept = row[:1]
    for span in row[1:]:
        last = kept[-1]
        is_over = min(last.right, span.right) - span.left > 0.7 * min(last.right - last.left, span.right - span.left)
        if is_over and last.text in span.text:
            kept[-1] = span
        elif not (is_over and span.text in last.text):
            kept.append(span)
    return kept


def _set_upright(span: Span, walls: Rules, turns: int) -> bool:
    """Treat turned text as upright if it stands between two rules, as a narrow column's heading does."""
    box = upright(*on_page(Box(span.left, span.base - span.size, span.right, span.base), span.turns), turns)
    x, y, reach = (box.left + box.right) / 2, (box.top + box.bottom) / 2, 4 * span.size
    if walls.cross(x - reach, x, y) and walls.cross(x, x + reach, y):
        span.left, span.right, span.base, span.turns = box.left, box.right, y + 0.3 * span.size, turns
    return span.turns == turns


def _reads_from_right(text: str) -> bool:
    return 2 * len(RTL_LETTER.findall(text)) > sum(map(str.isalpha, text))


def _mirrored(page: Page) -> Page:
    for row in page.rows:
        row.reverse()
        for span in row:
            span.left, span.right = -span.right, -span.left
    page.horizontal = Rules(Rule(at, -end, -start) for at, start, end in page.horizontal)
    page.vertical = Rules(Rule(-at, start, end) for at, start, end in page.vertical)
    page.is_mirrored = True
    return page
