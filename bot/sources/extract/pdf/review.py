"""The marks of a review: which rules strike text out, and which text each comment belongs to."""

from bisect import bisect_left
from collections.abc import Callable

from bot.sources.extract.formatting import labelled
from bot.sources.extract.pdf.annotations import Comment
from bot.sources.extract.pdf.bidi import RTL_LETTER
from bot.sources.extract.pdf.geometry import Box, Rule, Rules
from bot.sources.extract.pdf.spans import Row, Span
from bot.text.characters import one_line

_MARKED_CHARS = 60
_NEAR_ROWS = 4


def strikes_of(lines: list[Span], rules: list[Rule], walls: Rules, marked: list[Box], turns: int) -> Rules:
    """A rule through each `marked` box, and the drawn rules that strike out these lines.

    A rule that runs far beyond the text, or from one vertical rule to another, is a table's or a chart's.
    """
    strikes = [Rule(box.top + 0.53 * (box.bottom - box.top), box.left, box.right) for box in marked]
    candidates, crossed = Rules(rules), dict[Rule, list[Span]]()
    for line in lines if rules else ():
        for rule in candidates.through(line.base, line.size) if line.turns == turns else ():
            if rule.start < line.right and line.left < rule.end:
                crossed.setdefault(rule, []).append(line)
    for rule, own in crossed.items():
        length = rule.end - rule.start
        overshoot = max(min(line.left for line in own) - rule.start, rule.end - max(line.right for line in own))
        is_border = all(walls.cross(end - 1.5, end + 1.5, rule.at) for end in (rule.start, rule.end))
        if overshoot < max(0.1 * length, min(1.5 * own[0].size, 0.4 * length)) and not is_border:
            strikes.append(rule)
    return Rules(strikes)


def attach_comments(comments: list[Comment], rows: list[Row], text_in: Callable[[Box], str]) -> None:
    """Give each comment to the nearest span, with a label that names the words that it marks."""
    for box, label, text, marked in comments:
        if not rows:
            rows.append([Span(" ", box.left, box.right, box.bottom, 10)])
        words = one_line(" ".join(map(text_in, marked[:3])))
        is_named = words and words != text and not RTL_LETTER.search(words)
        named = f"{label} on “{one_line(words, _MARKED_CHARS)}”" if is_named else label
        _nearest(rows, marked[-1] if marked else box).comments += (labelled(named, text),)


def _nearest(rows: list[Row], box: Box) -> Span:
    y = box.top + min((box.bottom - box.top) / 2, 8)
    index = bisect_left(rows, y, key=lambda row: row[0].y)
    near = (span for row in rows[max(index - _NEAR_ROWS, 0) : index + _NEAR_ROWS] for span in row)
    return min(near, key=lambda span: 10 * abs(span.y - y) + max(span.left - box.right, box.left - span.right, 0))
