"""A PDF's printed page numbers, from its metadata or else from its headers and footers."""

import re
from collections import defaultdict
from collections.abc import Iterable

_NUMBER = re.compile(r"(?<![\w.,:])\d{1,5}(?!\w|[.,:]\d)")
_SECTION = re.compile(r"^[^\W\d]+\d+:")  # InDesign's Sec1:468 is printed as 468.
_MARGIN_LINES = 2
_MARGIN_LINE_LENGTH = 120


def page_labels(declared: list[str], pages: Iterable[str]) -> list[str]:
    """A label for each page, or an empty list if the labels would only count from 1."""
    if any(label not in ("", str(place)) for place, label in enumerate(declared, 1)):
        return [_SECTION.sub("", label) for label in declared]
    places_by_offset = defaultdict(list)
    for place, page in enumerate(pages, 1):
        for number in _numbers_in_margins(page):
            places_by_offset[number - place].append(place)
    offset, places = max(places_by_offset.items(), key=lambda item: (len(item[1]), -abs(item[0])), default=(0, []))
    if offset == 0 or len(places) < max(3, len(declared) // 2):
        return []
    # A chapter's first page often leaves its number out, but a cover has none.
    return [str(place + offset) if places[0] <= place <= places[-1] else "" for place in range(1, len(declared) + 1)]


def _numbers_in_margins(page: str) -> set[int]:
    """Possible page numbers: those at either end of a header or footer, or before the total in "3 of 12"."""
    lines = page.strip().split("\n")
    numbers: set[int] = set()
    for line in lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:]:
        if len(line) <= _MARGIN_LINE_LENGTH:
            words = line.split()
            numbers.update(map(int, _NUMBER.findall(" ".join(words[:2] + words[-3:]))))
    return numbers
