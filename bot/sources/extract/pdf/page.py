"""One page's text in rows, with what its drawings and annotations add to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from pypdfium2 import PdfPage

from bot.sources.extract.formatting import labelled
from bot.sources.extract.pdf.annotations import Comment, annotations_of
from bot.sources.extract.pdf.bidi import RTL_LETTER
from bot.sources.extract.pdf.characters import Characters, Line, main_turns
from bot.sources.extract.pdf.direction import right_to_left_spans
from bot.sources.extract.pdf.drawings import drawings_of
from bot.sources.extract.pdf.forms import with_fields
from bot.sources.extract.pdf.geometry import SLANTED, Box, Rule, Rules, on_page, upright
from bot.sources.extract.pdf.spans import LEFT, ORDER, Row, Span, line_of, merged, rows_of, write_styles
from bot.text.characters import one_line

_NEAR_GAP = 0.35  # ems, between spans that were not drawn one after the other
_CONTROLS = "".join(map(chr, range(33)))
_NO_RULES = Rules()
_MARKED_CHARS = 60
_MOST_PAIRS = 2_000_000  # of comments and spans to compare on one page


@dataclass
class Page:
    """A page's text and rules. One that reads from the right is mirrored, so that all read from the left."""

    rows: list[Row] = field(default_factory=list)
    box: Box = Box(0, 0, 0, 0)
    horizontal: Rules = field(default_factory=Rules)
    vertical: Rules = field(default_factory=Rules)
    turned: list[Span] = field(default_factory=list)  # text in other directions than most of it
    is_mirrored: bool = False

    def text(self, ends: int = 0) -> str:
        """The page's rows from the top down, or only so many at each end, and its turned text."""
        rows = self.rows[:ends] + self.rows[-ends:] if 0 < 2 * ends < len(self.rows) else self.rows
        lines = [line_of(row, mirrored=self.is_mirrored) for row in rows]
        return "\n".join(span.text for span in (lines if ends else lines + self.turned))


def read_page(page: PdfPage, characters: Characters) -> Page:
    lines = characters.lines()
    turns = main_turns(lines)
    drawings, annotations = drawings_of(page, turns) if lines else None, annotations_of(page, turns)
    horizontal, walls = (Rules(drawings.horizontal), Rules(drawings.vertical)) if drawings else (Rules(), Rules())
    strikes = _strikes(lines, drawings.horizontal if drawings else [], walls, annotations.struck, turns)
    boxes = [upright(*bounds, each) for bounds in [page.get_bbox()] for each in range(SLANTED + 1)]
    cuts = Rules([*walls, *(Rule(box.left + 1, box.top, box.bottom) for box, _ in annotations.fields)])
    spans = merged(_spans(characters, lines, cuts, strikes, turns), cuts)
    spans = [span for span in spans if span.text.strip(_CONTROLS) and _is_on_page(span, boxes[span.turns])]
    others = [span for span in spans if span.turns != turns or turns == SLANTED]
    rows = rows_of(span for span in spans if span.turns == turns != SLANTED)
    rows = [merged(_without_copies(row), cuts, _NEAR_GAP) if len(row) > 1 else row for row in rows]
    write_styles(spans)
    rows = with_fields(rows, annotations.fields, drawings.shapes if drawings else [])
    for comment in annotations.comments:
        _attach(comment, rows, characters, turns, len(annotations.comments))
    for order, span in enumerate(sorted((span for row in rows for span in row), key=ORDER)):
        span.order = order
    result = Page(rows, boxes[turns], horizontal, walls, others)
    result.turned = [span for span in others if span.turns == SLANTED or not _put_in_cell(span, result, turns)]
    if len(result.turned) < len(others):
        result.rows = rows_of(span for row in result.rows for span in row)
    return _mirrored(result) if characters.has_right_to_left and _reads_from_right(characters.text) else result


def _spans(characters: Characters, lines: list[Line], walls: Rules, strikes: Rules, turns: int) -> list[Span]:
    spans: list[Span] = []
    if characters.has_right_to_left:
        spans, taken = right_to_left_spans(characters, walls, strikes)
        lines = [line for line in lines if line.start not in taken]
    for line in lines:
        span = line.span
        through = strikes and span.turns == turns and strikes.through(span.base, span.size)
        is_walled = walls and span.turns == turns and walls.cross(span.left, span.right, span.y)
        if line.is_level and not (line.has_gaps or through or is_walled):
            spans.append(span)
        else:
            spans += characters.parts(line, walls if is_walled else _NO_RULES, strikes if through else _NO_RULES)
    return sorted(spans, key=ORDER)


def _is_on_page(span: Span, box: Box) -> bool:
    """Whether any of the span is within the page. One cut from a spread still holds its neighbour's text."""
    return span.right > box.left and span.left < box.right and box.top < span.base < box.bottom + span.size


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


def _strikes(lines: list[Line], rules: list[Rule], walls: Rules, marked: list[Box], turns: int) -> Rules:
    """The rules that may strike text out. One that runs far beyond the text is a table's or a chart's."""
    strikes = [Rule(box.top + 0.53 * (box.bottom - box.top), box.left, box.right) for box in marked]
    candidates, crossed = Rules(rules), dict[Rule, list[Span]]()
    for line in lines if rules else ():
        span = line.span
        for rule in candidates.through(span.base, span.size) if span.turns == turns else ():
            if rule.start < span.right and span.left < rule.end:
                crossed.setdefault(rule, []).append(span)
    for rule, spans in crossed.items():
        length, left, right = rule.end - rule.start, min(map(LEFT, spans)), max(span.right for span in spans)
        overshoot = max(left - rule.start, rule.end - right)
        is_within = overshoot < max(0.1 * length, min(1.5 * spans[0].size, 0.4 * length))
        is_border = all(walls.cross(end - 1.5, end + 1.5, rule.at) for end in (rule.start, rule.end))
        strikes += [rule] if is_within and not is_border else []
    return Rules(strikes)


def _attach(comment: Comment, rows: list[Row], characters: Characters, turns: int, count: int) -> None:
    """Give a comment to the nearest span. Its label names the words that it marks."""
    label, box = comment.label, (comment.marked or [comment.box])[-1]
    marked = one_line(" ".join(characters.text_in(each, turns) for each in comment.marked[:3]))
    if marked and marked != comment.text and not RTL_LETTER.search(marked):
        label += f" on “{one_line(marked, _MARKED_CHARS)}”"
    if not rows:
        rows.append([Span("", box.left, box.right, box.bottom, 10)])
    y = box.top + min((box.bottom - box.top) / 2, 8)
    near = (span for row in rows[: max(_MOST_PAIRS // count, 1)] for span in row)
    span = min(near, key=lambda span: 5 * abs(span.y - y) + max(span.left - box.right, box.left - span.right, 0) / 2)
    span.comments += (labelled(label, comment.text),)


def _put_in_cell(span: Span, page: Page, turns: int) -> bool:
    """Move turned text to the page's rows if rules enclose it, as they do a narrow column's heading."""
    box = upright(*on_page(Box(span.left, span.base - span.size, span.right, span.base), span.turns), turns)
    x, y, reach = (box.left + box.right) / 2, (box.top + box.bottom) / 2, 4 * span.size
    if not (page.rows and page.vertical.cross(x - reach, x, y) and page.vertical.cross(x, x + reach, y)):
        return False
    span.left, span.right, span.base, span.turns, span.order = box.left, box.right, y + 0.3 * span.size, turns, -1
    page.rows.append([span])
    return True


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
