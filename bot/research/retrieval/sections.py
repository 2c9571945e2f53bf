"""Finding the sections that a question names by number, such as "section 7.2"."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from bot.content import Content, Range

_KINDS = r"(?:(?:section|chapter|clause|article|schedule|part)s?|appendix|annex|§|סעיף|סעיפים|פרק|נספח)"
_NUMBER = r"(?:\d{1,3}(?:\.\d{1,3}){0,4}|(?-i:[A-Z]|[IVX]{2,5}))(?!\w|\.\d)"
# A kind of section and a list of numbers, or a request to quote a number that has a dot in it.
_NAMED = re.compile(
    rf"(?:{_KINDS}\s*|quote\s+(?=\d+\.\d))({_NUMBER}(?:(?:, ?| and | & | ו[-־]?)(?=\d){_NUMBER})*)", re.IGNORECASE
)
_HEADING = rf"^[#* \t]{{0,9}}(?:(?i:{_KINDS})\s*{{number}}|{{number}}(?=[.):]|\s+[^\W\da-z]))(?!\w|\.\d)"
_MOST_SECTIONS = 5


def named_sections(content: Content, question: str) -> Iterator[Range]:
    """The range of each section that the question names: by the outline, or else by the text's numbered lines."""
    numbers = (number for listed in _NAMED.findall(question) for number in re.findall(_NUMBER, listed))
    for number in list(dict.fromkeys(numbers))[:_MOST_SECTIONS]:
        if span := _in_outline(content, number) or _in_text(content.text, number):
            yield span


def _heading(number: str) -> re.Pattern[str]:
    return re.compile(_HEADING.replace("{number}", re.escape(number)), re.MULTILINE)


def _in_outline(content: Content, number: str) -> Range | None:
    """A bookmark often omits the number that its heading has on the page, so the text there is tried too."""
    heading = _heading(number)
    for index, entry in enumerate(content.outline):
        if heading.match(entry.title) or heading.match(content.text[entry.offset : entry.offset + 100]):
            later = (other.offset for other in content.outline[index + 1 :] if other.level <= entry.level)
            return entry.offset, next(later, len(content.text))
    return None


def _in_text(text: str, number: str) -> Range | None:
    """The longest stretch from a line with this number to one with the next. A table of contents has a short one."""
    if not number[-1].isdigit():
        return None
    parts = [int(part) for part in number.split(".")]
    successors = (".".join(map(str, [*parts[:depth], parts[depth] + 1])) for depth in range(len(parts)))
    ends = sorted(match.start() for successor in successors for match in _heading(successor).finditer(text))
    starts = [match.start() for match in _heading(number).finditer(text)]
    spans = [
        (start, min(ends[at] if (at := bisect_right(ends, start)) < len(ends) else len(text), following))
        for start, following in pairwise([*starts, len(text)])
    ]
    return max(spans, key=lambda span: span[1] - span[0], default=None)
