"""A quote within its paragraph."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from bot.citations.readable import BREAK, Readable
from bot.content import Range
from bot.report import Context
from bot.text.characters import SPACED_STOPS, WIDE_STOPS, printable

SIDE_CHARS = 600
# A quote that is nearly all of its paragraph gets those beside it too.
_BARE_CHARS, _NEIGHBOUR_CHARS = 120, 300
_CUTS = [re.compile(pattern) for pattern in (rf"[{SPACED_STOPS}][\"'”’»)]*\s+|[{WIDE_STOPS}]", r"\s+")]
_SPACE = re.compile(r"\s+")


def context_of(page: Readable, runs: Sequence[Range]) -> Context:
    """The paragraph around a quote. `runs` are the stretches of the page's text that the quote shows."""
    text = page.text
    pieces = [_before(page, runs[0][0]), text[slice(*runs[0])]]
    for (_, end), run in pairwise(runs):
        gap = text[end : run[0]]
        if len(gap) > 2 * SIDE_CHARS:
            gap = f"{_after(page, end).removesuffix(' …')}{BREAK}…{BREAK}{_before(page, run[0]).removeprefix('… ')}"
        pieces += [gap, text[slice(*run)]]
    pieces = [_tidy(piece) for piece in (*pieces, _after(page, runs[-1][1]))]
    pieces[0], pieces[-1] = pieces[0].lstrip(), pieces[-1].rstrip()
    ends = list(accumulate(map(len, pieces)))
    return Context(text="".join(pieces), quoted=list(zip(ends[:-1:2], ends[1::2], strict=True)))


def _before(page: Readable, start: int) -> str:
    near = page.text[max(start - SIDE_CHARS, 0) : start]
    *others, own = near.split(BREAK)
    if not others and start > SIDE_CHARS:
        return _from_a_sentence(near)
    if page.label_at(start - len(own)):  # What introduces a list is in the quote, and the item above is no context.
        return own
    return others[-1] + BREAK + own if others and _shows_neighbour(others[-1], own) else own


def _from_a_sentence(text: str) -> str:
    return "… " + text[next((found.end() for cut in _CUTS if (found := cut.search(text.rstrip()))), 0) :]


def _after(page: Readable, end: int) -> str:
    near = page.text[end : end + SIDE_CHARS]
    own, *others = near.split(BREAK)
    if not others and end + SIDE_CHARS < len(page.text):
        ends = next(filter(None, ([found.end() for found in cut.finditer(near)] for cut in _CUTS)), [len(near)])
        return near[: ends[-1]].rstrip() + " …"
    following = end + len(own) + len(BREAK)
    belongs = others and others[0] and _shows_neighbour(others[0], own) and not page.is_heading(following)
    return own + BREAK + others[0] if belongs else own


def _shows_neighbour(neighbour: str, own: str) -> bool:
    return len(own) < _BARE_CHARS and len(neighbour) <= _NEIGHBOUR_CHARS


def _tidy(piece: str) -> str:
    return printable(_SPACE.sub(lambda space: "\n" if BREAK in space[0] else " ", piece))
