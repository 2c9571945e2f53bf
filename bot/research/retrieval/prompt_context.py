"""The prompt context: what Claude is sent of each source at the start of a conversation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from bot.citations.extract import Extract
from bot.content import NAMED_UNITS, Heading, Picture
from bot.research.claude import prompts
from bot.research.context import RunContext
from bot.research.retrieval.chunked import ChunkedSource
from bot.research.retrieval.source_set import SourceSet
from bot.settings import Settings
from bot.text.characters import one_line
from bot.text.urls import page_key

T = TypeVar("T")

_REQUEST_CHARS = 400_000
_FOCUSED_CHARS = 24_000  # Usually enough for the evidence. Claude can ask for the rest.
_OPENING_PASSAGES = 2  # They say what a document is, and define its terms.
_OUTLINE_SHARE = 0.1
_PASSAGE_SHARE = 0.995  # Leaves room for the brackets that make addresses unfetchable: setup[.]py.
_FIRST_REQUEST_SHARE = 0.75  # of the cap: the rest is for client tools


@dataclass
class PromptContext:
    """The passages and pictures for a first request, with a catalogue that describes every source."""

    extracts: list[Extract] = field(default_factory=list)
    pictures: list[tuple[str, Picture]] = field(default_factory=list)
    catalogue: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # by page key, to stand in for a source's URL
    size: int = 0  # characters


def request_chars(settings: Settings) -> int:
    """The cap on all source text in one request."""
    return max(_REQUEST_CHARS, int(settings.source_chars / _FIRST_REQUEST_SHARE) + 1)


async def build_prompt_context(context: RunContext, sources: SourceSet, query: str, *, closing: bool) -> PromptContext:
    """Chooses as much source text as the limits and the budget allow, and marks it as sent."""
    included = [chunked for chunked in sources if chunked.origin != "background" or chunked.requested]
    shares, limit = _shares(context, included, closing), context.settings.source_chars
    result = PromptContext()
    for chunked in sources:
        chunked.sent = set()
        share, outline, content = shares.get(chunked, 0), "", chunked.source.content
        chosen = list(range(len(chunked.passages)))
        if len(content.text) > share:
            outline = _outline(chunked, int(share * _OUTLINE_SHARE))
            room = int(share * _PASSAGE_SHARE) - len(outline)
            chosen = await _choose(chunked, query, room, fill=len(content.text) <= limit) if share else []
        result.extracts += await chunked.send(chosen)
        result.size += chunked.size_of(chosen) + len(outline)
        result.pictures += chunked.named_pictures() if chunked in included else []
        result.catalogue.append("\n".join(filter(None, [_catalogue_entry(chunked), outline])))
        result.names[page_key(chunked.source.url)] = f"[source {chunked.number}]"
    return result


def _shares(context: RunContext, included: Sequence[ChunkedSource], closing: bool) -> dict[ChunkedSource, int]:
    """How many characters of each source may be sent."""
    wants = {chunked: _wanted_chars(chunked, context.settings.source_chars) for chunked in included}
    allowed = min(int(request_chars(context.settings) * _FIRST_REQUEST_SHARE), sum(wants.values()))
    # The budget is in bytes, so a sample of the text converts it to characters.
    sample = "".join(chunked.source.text[:2_000] for chunked in included) or " "
    affordable = context.meter.source_bytes(closing=closing) * len(sample) // len(sample.encode(errors="replace"))
    if affordable < allowed:
        context.meter.note_capped()
    return fair_shares(wants, min(allowed, affordable))


def _wanted_chars(chunked: ChunkedSource, limit: int) -> int:
    """All of a source within `limit`. Of a longer one a part, which is smaller if it was read before."""
    length = len(chunked.source.text)
    if length <= limit:
        return length
    focused = _FOCUSED_CHARS if chunked.origin == "earlier" else max(_FOCUSED_CHARS, limit // 2)
    return min(length, limit, focused + chunked.size_of(chunked.requested))


def fair_shares(wants: Mapping[T, int], room: int) -> dict[T, int]:
    """Divides `room`: small wants are met in full, and the others get equal parts of the rest."""
    shares = {}
    for done, each in enumerate(sorted(wants, key=wants.__getitem__)):
        shares[each] = min(wants[each], room // (len(wants) - done))
        room -= shares[each]
    return shares


async def _choose(chunked: ChunkedSource, query: str, room: int, *, fill: bool) -> list[int]:
    """The best passages that fit. `fill` uses up the room, for a source that would have been sent whole if alone."""
    matching, count = await chunked.matching(query), len(chunked.passages)
    opening = range(min(_OPENING_PASSAGES, count))
    # Where little matches, as in "summarise this", passages from all through are better than none.
    average = len(chunked.source.text) // max(count, 1)
    spread = range(0, count, max(count * average * 2 // max(room, 1), 1) + 1)
    return chunked.fitting(
        [
            *_linked_passages(chunked),
            *chunked.requested,
            *matching[:1],
            *opening,
            *matching,
            *spread,
            *range(count if fill else 0),
        ],
        room,
    )


def _linked_passages(chunked: ChunkedSource) -> list[int]:
    """The passages at the page or lines named in the pasted link's fragment, such as #page=3 or #L10-L20."""
    content, anchor = chunked.source.content, chunked.source.url.partition("#")[2]
    if match := re.match(r"page=(\d{1,9})", anchor):
        return [index for index in range(len(chunked.passages)) if chunked.page_of(index) == int(match[1])]
    if content.anchors == "lines" and (match := re.match(r"L(\d{1,9})(?:C\d+)?(?:-L(\d{1,9}))?", anchor)):
        offsets = (len(content.text) - len(content.text.split("\n", int(line))[-1]) for line in match.groups(match[1]))
        first, last = map(chunked.index_at, offsets)
        return list(range(max(first - 1, 0), last + 1))
    return []


def _catalogue_entry(chunked: ChunkedSource) -> str:
    content = chunked.source.content
    if not chunked.passages:
        return f"{chunked.name}. {prompts.PICTURE}"
    size = f"{len(content.page_starts)} {content.unit}s, " if content.unit else ""
    given = prompts.WHOLE if chunked.all_sent else prompts.PARTLY.format(given=len(chunked.sent))
    remarks = {
        prompts.CUT: chunked.source.problem == "cut",
        prompts.WAS_SCANNED: chunked.all_scanned and not chunked.all_sent,
        prompts.PICTURE_PAGES.format(pages=", ".join(chunked.source.pages_left)): content.pages_left,
        prompts.HAS_TRANSCRIPTS: content.transcripts,
        prompts.SOME_PICTURES: content.pictures,
    }
    applicable = (remark for remark, applies in remarks.items() if applies)
    return " ".join([f"{chunked.name}. {size}{len(chunked.passages)} passages. {given}", *applicable])


def _outline(chunked: ChunkedSource, room: int) -> str:
    """As many levels of headings as fit. If not even the top level does, an even sample of it."""
    content = chunked.source.content
    named = zip(content.page_labels, content.page_starts, strict=False) if content.unit in NAMED_UNITS else ()
    headings = content.outline or [Heading(level=1, title=name, offset=start) for name, start in named]
    lines: list[str] = []
    for level in sorted({heading.level for heading in headings}):
        deeper = [heading for heading in headings if heading.level <= level]
        if lines and sum(len(heading.title) + 12 for heading in deeper) > room:
            break
        lines = _outline_lines(chunked, deeper[:: len(deeper) * 40 // max(room, 1) + 1] if not lines else deeper)
    return "\n".join(lines)[:room].rpartition("\n")[0] if sum(map(len, lines)) + len(lines) > room else "\n".join(lines)


def _outline_lines(chunked: ChunkedSource, headings: Sequence[Heading]) -> list[str]:
    content, top = chunked.source.content, min(heading.level for heading in headings)
    lines = []
    for heading in headings:
        page = content.page_at(heading.offset)
        place = f"{content.unit} {page}" if page else f"passage {chunked.index_at(heading.offset) + 1}"
        lines.append(f"{' ' * (heading.level - top)}{one_line(heading.title, 100)} ({place})")
    return lines
