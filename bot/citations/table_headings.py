"""Finding the headings of a table's columns. Where they are in doubt there are none, since wrong ones mislead."""

import re
from collections.abc import Iterator
from itertools import islice, zip_longest

from bot.citations.readable import Readable
from bot.citations.tables import cells_in, line_at
from bot.content import Content, Range
from bot.report import Source
from bot.text.characters import one_line

_RULE = re.compile(r"[ \t|:]*+-[-| \t:]*+\r?")
_BOLD_CELLS = re.compile(r"[|\s]*+(?:\*\*[^*|]++\*\*[|\s]*+)++")


def headings_above(source: Source, offset: int) -> list[str]:
    """The headings for the row that begins at this offset of the source's text."""
    content, needs_rule = source.content, source.kind != "message"
    marked = content.header_above(offset)
    header = marked or _header_line(content, offset, needs_rule=needs_rule)
    if not header:
        return []
    headings = _with_both_levels(content, header, offset)
    if not headings:
        headings = [] if _is_within_table(content.text, header) else _names(content, header)
    cells = len(cells_in(content.text, *line_at(content.text, offset), content.form_at(offset)))
    # A bar within a cell moves the later cells to the right. A merged cell that a converter dropped moves them left.
    is_shifted = cells > len(headings) or (cells < len(headings) and needs_rule and not marked)
    return headings if any(headings[1:]) and not is_shifted else []


def _names(content: Content, line: Range) -> list[str]:
    form = content.form_at(line[0])
    cells = cells_in(content.text, *line, form)
    return [one_line(Readable(content.text[slice(*cell)], form).text) for cell in cells]


def _header_line(content: Content, offset: int, *, needs_rule: bool) -> Range | None:
    """The line above a Markdown table's rule. If a converter left that line empty, the first row may be the header."""
    text, below = content.text, None
    while offset and text.find("|", *(line := line_at(text, offset - 1))) >= 0:
        if line[0] and _RULE.fullmatch(text, *line):
            header = line_at(text, line[0] - 1)
            if text[slice(*header)].strip("| \t\r"):
                return header
            return below if below and _looks_like_header(content, below) else None
        below, offset = line, line[0]
    return None if needs_rule else below


def _looks_like_header(content: Content, line: Range) -> bool:
    """Two plain cells are more often a key and its value, and cells with figures are more often data."""
    names = _names(content, line)
    is_bold = bool(_BOLD_CELLS.fullmatch(content.text, *line))
    return is_bold or (len(names) > 2 and not any(re.search(r"\d", name) for name in names))


def _is_within_table(text: str, header: Range) -> bool:
    """Converters also put a rule beneath a key and its value, in the middle of a table."""
    has_rule = header[1] < len(text) and _RULE.fullmatch(text, *line_at(text, header[1] + 1))
    return bool(has_rule) and header[0] > 0 and text[slice(*line_at(text, header[0] - 1))].strip().endswith("|")


def _with_both_levels(content: Content, header: Range, offset: int) -> list[str]:
    """The headings of a header of two rows, such as "2024 Price". `header` may be either. Empty if it is alone."""
    text, names = content.text, _names(content, header)
    above = list(islice(_rows_beside(text, header, upwards=True), 2))
    repeats = len(set(filter(None, names))) < len(list(filter(None, names)))
    if above and (repeats or len(above) == 1) and (joined := _joined(_names(content, above[0]), names)):
        return joined
    below = next(_rows_beside(text, header, upwards=False), None)
    if not below or below[0] >= offset:
        return []
    lower = _names(content, below)
    shares_corner = names and lower and (names[0] == lower[0] or not (names[0] and lower[0]))
    return _joined(names, lower) if shares_corner and all(re.search(r"[^\W\d]", name) for name in lower[1:]) else []


def _rows_beside(text: str, line: Range, *, upwards: bool) -> Iterator[Range]:
    """The table's next rows in one direction. Rules are passed over, and so is a blank line between two rows."""
    blank_lines = 0
    while blank_lines < 2 and 0 <= (offset := line[0] - 1 if upwards else line[1] + 1) < len(text):
        line = line_at(text, offset)
        if not text[slice(*line)].strip():
            blank_lines += 1
        elif text.find("|", *line) < 0:
            return
        elif not _RULE.fullmatch(text, *line):
            blank_lines = 0
            yield line


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Each lower heading after the upper one that spans it. Empty unless that gives each column a name of its own."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    groups: list[str] = []
    for name, _ in pairs[1:]:
        groups.append(name or "".join(groups[-1:]))
    if not any(groups) or len(set(groups)) == len(groups):
        return []
    columns = zip(["".join(upper[:1]), *groups], pairs, strict=True)
    names = [" ".join(dict.fromkeys(filter(None, (group, name)))) for group, (_, name) in columns]
    return names if len(set(names)) == len(names) else []
