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
    """Give each comment to the nearest span, with a label that names the words that it marks.

    One that is far from any text becomes a row of its own.
    """
    for box, label, text, marked in comments:
        words = one_line(" ".join(map(text_in, marked[:3])))
        is_named = words and words != text and not RTL_LETTER.search(words)
        named = f"{label} on “{one_line(words, _MARKED_CHARS)}”" if is_named else label
        anchor, comment = marked[-1] if marked else box, labelled(named, text)
        y = anchor.top + min((anchor.bottom - anchor.top) / 2, 8)
        index = bisect_left(rows, y, key=lambda row: row[0].y)
        if span := _nearest(rows[max(index - _NEAR_ROWS, 0) : index + _NEAR_ROWS], anchor, y):
            span.comments += (comment,)
        else:
            order = rows[index - 1][-1].order + 0.9 if index else -1
            rows.insert(index, [Span(comment, anchor.left, anchor.right, y + 3, 10, order)])


def _nearest(rows: list[Row], box: Box, y: float) -> Span | None:
    near = (span for row in rows for span in row if abs(span.y - y) < 2.5 * span.size)
    return min(near, key=lambda s: 10 * abs(s.y - y) + max(s.left - box.right, box.left - s.right, 0), default=None)
