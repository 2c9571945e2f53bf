"""What Claude is given of each source at the start of a conversation."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from bot.citations.extract import Extract
from bot.content import Heading, Picture
from bot.research.claude import prompts
from bot.research.library.shelf import Held, Shelf
from bot.settings import Settings
from bot.text.characters import one_line
from bot.text.urls import page_key

T = TypeVar("T")

_REQUEST_CHARS = 400_000
_FOCUSED_CHARS = 24_000  # Usually enough for the evidence. Claude can ask for the rest.
_OPENING_PASSAGES = 2  # They say what a document is, and define its terms.
_OUTLINE_SHARE = 0.1
_PASSAGE_SHARE = 0.995  # A name grows when it is broken: setup[.]py.
_FIRST_REQUEST_SHARE = 0.75  # of the cap: the rest is for the reading tool


@dataclass
class Handout:
    extracts: list[Extract] = field(default_factory=list)
    pictures: list[tuple[str, Picture]] = field(default_factory=list)
    catalogue: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # by page key, to stand in for a source's URL
    size: int = 0
    cut_for_cost: bool = False


def request_chars(settings: Settings) -> int:
    """The cap on all source text in one request."""
    return max(_REQUEST_CHARS, int(settings.source_chars / _FIRST_REQUEST_SHARE) + 1)


async def hand_out(
    shelf: Shelf,
    words: str,
    settings: Settings,
    affordable_bytes: int,
    *,
    earlier: Container[Held],
    listed: Container[Held],
) -> Handout:
    """A long `earlier` source gets fewer passages. A `listed` one is only named, until Claude asks for some."""
    shown = [held for held in shelf if held not in listed or held.asked_for]
    wants = {held: _wanted(held, settings.source_chars, held in earlier) for held in shown}
    allowed = min(int(request_chars(settings) * _FIRST_REQUEST_SHARE), sum(wants.values()))
    sample = "".join(held.source.text[:2_000] for held in shown) or " "
    affordable = affordable_bytes * len(sample) // len(sample.encode(errors="replace"))
    shares = shared_out(wants, min(allowed, affordable))
    handout = Handout(cut_for_cost=affordable < allowed)
    for held in shelf:
        held.given = set()
        share, outline = shares.get(held, 0), ""
        chosen = list(range(len(held.passages)))
        if len(held.source.text) > share:
            outline = _outline(held, int(share * _OUTLINE_SHARE))
            room = int(share * _PASSAGE_SHARE) - len(outline)
            chosen = (
                await _choose(held, words, room, fill=len(held.source.text) <= settings.source_chars) if share else []
            )
        handout.extracts += await held.give(chosen)
        handout.size += held.size_of(chosen) + len(outline)
        handout.pictures += [
            (held.name + (f", {held.source.content.unit or 'page'} {picture.page}" if picture.page else ""), picture)
            for picture in held.source.content.pictures
            if held in shown
        ]
        handout.catalogue.append("\n".join(filter(None, [_entry(held), outline])))
        handout.names[page_key(held.source.url)] = f"[source {held.number}]"
    return handout


def _wanted(held: Held, limit: int, earlier: bool) -> int:
    length = len(held.source.text)
    if length <= limit:
        return length
    focused = _FOCUSED_CHARS if earlier else max(_FOCUSED_CHARS, limit // 2)
    return min(length, limit, focused + held.size_of(held.asked_for))


def shared_out(wants: Mapping[T, int], room: int) -> dict[T, int]:
    """The short ones get what they want, and the others equal parts of the rest."""
    shares = {}
    for done, each in enumerate(sorted(wants, key=wants.__getitem__)):
        shares[each] = min(wants[each], room // (len(wants) - done))
        room -= shares[each]
    return shares


async def _choose(held: Held, words: str, room: int, *, fill: bool) -> list[int]:
    """`fill` is for a source that would have gone whole, had it been the only one."""
    matching, count = await held.matching(words), len(held.passages)
    opening = range(min(_OPENING_PASSAGES, count))
    # Where little matches, as in "summarise this", passages from all through are better than none.
    average = len(held.source.text) // max(count, 1)
    spread = range(0, count, max(count * average * 2 // max(room, 1), 1) + 1)
    return held.fitting(
        [*_pointed_at(held), *held.asked_for, *matching[:1], *opening, *matching, *spread, *range(count * fill)], room
    )


def _pointed_at(held: Held) -> list[int]:
    """The passages at the page or the line that the pasted link ends in."""
    content, anchor = held.source.content, held.source.url.partition("#")[2]
    if match := re.match(r"page=(\d{1,9})", anchor):
        return [index for index in range(len(held.passages)) if held.page_of(index) == int(match[1])]
    if content.anchors == "lines" and (match := re.match(r"L(\d{1,9})(?:C\d+)?(?:-L(\d{1,9}))?", anchor)):
        offsets = (len(content.text) - len(content.text.split("\n", int(line))[-1]) for line in match.groups(match[1]))
        first, last = map(held.index_at, offsets)
        return list(range(max(first - 1, 0), last + 1))
    return []


def _entry(held: Held) -> str:
    content = held.source.content
    if not held.passages:
        return f"{held.name}. {prompts.PICTURE}"
    size = f"{len(content.page_starts)} {content.unit}s, " if content.unit else ""
    given = prompts.WHOLE if held.all_given else prompts.PARTLY.format(given=len(held.given))
    remarks = [prompts.CUT] * (held.source.problem == "cut")
    remarks += [prompts.WAS_SCANNED] * (held.all_scanned and not held.all_given)
    remarks += [prompts.PICTURE_PAGES.format(count=content.unread_pages)] * bool(content.unread_pages)
    remarks += [prompts.SOME_PICTURES] * bool(content.pictures)
    return " ".join([f"{held.name}. {size}{len(held.passages)} passages. {given}", *remarks])


def _outline(held: Held, room: int) -> str:
    """As many levels of headings as fit. If not even the first does, headings from all through."""
    content = held.source.content
    sheets = zip(content.page_labels, content.page_starts, strict=False) if content.unit == "sheet" else ()
    headings = content.outline or [Heading(level=1, title=name, offset=start) for name, start in sheets]
    lines: list[str] = []
    for level in sorted({heading.level for heading in headings}):
        deeper = [heading for heading in headings if heading.level <= level]
        if lines and sum(len(heading.title) + 12 for heading in deeper) > room:
            break
        lines = _lines(held, deeper[:: len(deeper) * 40 // max(room, 1) + 1] if not lines else deeper)
    return "\n".join(lines)[:room].rpartition("\n")[0] if sum(map(len, lines)) + len(lines) > room else "\n".join(lines)


def _lines(held: Held, headings: Sequence[Heading]) -> list[str]:
    content, top = held.source.content, min(heading.level for heading in headings)
    lines = []
    for heading in headings:
        page = content.page_at(heading.offset)
        place = f"{content.unit} {page}" if page else f"passage {held.index_at(heading.offset) + 1}"
        lines.append(f"{' ' * (heading.level - top)}{one_line(heading.title, 100)} ({place})")
    return lines
