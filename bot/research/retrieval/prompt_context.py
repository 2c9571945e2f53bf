"""The prompt context: what Claude is sent of each source at the start of a conversation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from bot.citations.extract import Extract
from bot.content import NAMED_UNITS, Heading, Picture
from bot.language.parsing import asks_for_quote
from bot.research.claude import prompts
from bot.research.context import RunContext
from bot.research.retrieval.chunked import ChunkedSource
from bot.research.retrieval.sections import named_sections
from bot.research.retrieval.source_set import SourceSet
from bot.settings import Settings
from bot.text.characters import one_line
from bot.text.urls import page_key

T = TypeVar("T")

_REQUEST_CHARS = 400_000
_FOCUSED_CHARS = 24_000  # Usually enough for the evidence. Claude can ask for the rest.
_OPENING_PASSAGES = 2  # They say what a document is, and define its terms.
_OUTLINE_SHARE = 0.1
_UNCACHED_SHARE = 0.06  # of a source's cached passages: how much a follow-up adds to them at the full price
_LEAST_UNCACHED_CHARS = 1_300  # one passage
_PASSAGE_SHARE = 0.995  # Leaves room for the brackets that make addresses unfetchable.
_FIRST_REQUEST_SHARE = 0.75  # of the cap: the rest is for client tools


Material = Extract | tuple[str, Picture] | str  # passages, a picture with its name, or an outline


@dataclass
class PromptContext:
    """The passages and pictures for a first request, in the order in which they are sent, with a catalogue."""

    cached: list[Material] = field(default_factory=list)  # what an earlier request opened with
    to_cache: list[Material] = field(default_factory=list)  # what later requests will open with too
    uncached: list[Material] = field(default_factory=list)
    catalogue: list[str] = field(default_factory=list)  # describes every source
    names: dict[str, str] = field(default_factory=dict)  # by page key, to stand in for a source's URL
    size: int = 0  # characters


def request_chars(settings: Settings) -> int:
    """The cap on all source text in one request."""
    return max(_REQUEST_CHARS, int(settings.source_chars / _FIRST_REQUEST_SHARE) + 1)


async def build_prompt_context(context: RunContext, sources: SourceSet, query: str, *, closing: bool) -> PromptContext:
    """Chooses as much source text as the limits and the budget allow, and marks it as sent.

    A source that an earlier request opened with gets the same passages again, and then a few for this query.
    """
    included = [chunked for chunked in sources if chunked.origin != "background" or chunked.requested]
    shares, limit = _shares(context, included, sources.most_chars, closing), context.settings.source_chars
    result = PromptContext()
    for chunked in sources:
        chunked.sent = set()
        if share := shares.get(chunked, 0):
            if not closing and chunked.prefix is not None and chunked.size_of(chunked.prefix) <= share:
                await _send(chunked, chunked.prefix, result.cached, result)
                await _send_more(chunked, query, limit // 2, result)
            else:
                chosen = await _choose(chunked, query, share, limit)
                chunked.prefix = chunked.prefix if closing else chosen
                await _send(chunked, chosen, result.uncached if closing else result.to_cache, result)
        result.catalogue.append(_catalogue_entry(chunked, query))
        result.names[page_key(chunked.source.url)] = f"[source {chunked.number}]"
    return result


async def _send(chunked: ChunkedSource, indices: list[int], section: list[Material], result: PromptContext) -> None:
    """Adds a source's first passages to a section of `result`, with its outline if they are not all of it."""
    section += [*await chunked.send(indices), *chunked.named_pictures()]
    size = chunked.size_of(indices)
    if outline := "" if chunked.all_sent else _outline(chunked, int(size * _OUTLINE_SHARE)):
        section.append(f"{prompts.OUTLINE.format(number=chunked.number)}\n{outline}")
    result.size += size + len(outline)


async def _send_more(chunked: ChunkedSource, query: str, room: int, result: PromptContext) -> None:
    """Adds what was asked for by name, and the few best matches, to the passages that the cache holds."""
    if chunked.all_sent:
        return
    named = chunked.fitting(_named_passages(chunked, query), room)
    cached = chunked.size_of(chunked.sent)  # It is little if the earlier question asked only for one section.
    best_room = max(int(cached * _UNCACHED_SHARE), min(room, _FOCUSED_CHARS // 2) - cached, _LEAST_UNCACHED_CHARS)
    best = chunked.fitting(await chunked.matching(query), best_room)
    indices, shown = list({*named, *best}), chunked.named_pictures()
    result.uncached += await chunked.send(indices)
    result.uncached += [picture for picture in chunked.named_pictures() if picture not in shown]
    result.size += chunked.size_of(indices)


def _shares(
    context: RunContext, included: Sequence[ChunkedSource], most_chars: int | None, closing: bool
) -> dict[ChunkedSource, int]:
    """How many characters of each source may be sent."""
    wants = {chunked: _wanted_chars(chunked, context.settings.source_chars, closing) for chunked in included}
    allowed = min(most_chars or int(request_chars(context.settings) * _FIRST_REQUEST_SHARE), sum(wants.values()))
    # The budget is in bytes, so a sample of the text converts it to characters.
    sample = "".join(chunked.source.text[:2_000] for chunked in included) or " "
    affordable = context.meter.source_bytes(closing=closing) * len(sample) // len(sample.encode(errors="replace"))
    if affordable < allowed:
        context.meter.note_capped()
    return fair_shares(wants, min(allowed, affordable))


def _wanted_chars(chunked: ChunkedSource, limit: int, closing: bool) -> int:
    """All of a source within `limit`. Of a longer one a part, which is smaller if it was read before."""
    length = len(chunked.source.text)
    if length <= limit:
        return max(length, 1)  # A picture has no text, but must be sent.
    if chunked.prefix and not closing:
        return chunked.size_of(chunked.prefix)
    focused = _FOCUSED_CHARS if chunked.origin == "earlier" else max(_FOCUSED_CHARS, limit // 2)
    return min(length, limit, focused + chunked.size_of(chunked.requested))


def fair_shares(wants: Mapping[T, int], room: int) -> dict[T, int]:
    """Divides `room`: small wants are met in full, and the others get equal parts of the rest."""
    shares = {}
    for done, each in enumerate(sorted(wants, key=wants.__getitem__)):
        shares[each] = min(wants[each], room // (len(wants) - done))
        room -= shares[each]
    return shares


async def _choose(chunked: ChunkedSource, query: str, share: int, limit: int) -> list[int]:
    """All the passages if they fit, and otherwise the best. A source within `limit` uses up its share."""
    if (length := len(chunked.source.text)) <= share:
        return list(range(len(chunked.passages)))
    has_outline = chunked.source.content.outline or chunked.source.content.unit in NAMED_UNITS
    room, fill = int(share * _PASSAGE_SHARE / (1 + _OUTLINE_SHARE if has_outline else 1)), length <= limit
    if asks_for_quote(query) and any(named_sections(chunked.source.content, query)):
        return chunked.fitting(_named_passages(chunked, query), room)
    matching, count = await chunked.matching(query), len(chunked.passages)
    opening = range(min(_OPENING_PASSAGES, count))
    # Where little matches, as in "summarise this", passages from all through are better than none.
    average = len(chunked.source.text) // max(count, 1)
    spread = range(0, count, max(count * average * 2 // max(room, 1), 1) + 1)
    return chunked.fitting(
        [
            *_named_passages(chunked, query),
            *matching[:1],
            *opening,
            *matching,
            *spread,
            *range(count if fill else 0),
        ],
        room,
    )


def _named_passages(chunked: ChunkedSource, query: str) -> list[int]:
    """The passages that a link's anchor or the question names, and those that Claude has asked for."""
    sections = named_sections(chunked.source.content, query)
    in_sections = (index for start, end in sections for index in chunked.indices_in((start, end - 1)))
    return [*_linked_passages(chunked), *in_sections, *chunked.requested]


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


def _catalogue_entry(chunked: ChunkedSource, query: str) -> str:
    content = chunked.source.content
    if not chunked.passages:
        return f"{chunked.name}. {prompts.PICTURE}"
    size = f"{content.unit.capitalize()}s: {len(content.page_starts)}. " if content.unit else ""
    given = prompts.PARTLY.format(given=len(chunked.sent))
    if chunked.all_sent:
        given = "" if chunked.source.problem == "cut" else prompts.WHOLE
    sections = (chunked.indices_in((start, end - 1)) for start, end in named_sections(content, query))
    named = ", ".join(f"{indices[0] + 1}-{indices[-1] + 1}" for indices in sections if indices)
    read_at = chunked.source.retrieved_at if chunked.origin != "new" else None
    remarks = {
        given: given,
        prompts.NAMED_SECTIONS.format(passages=named): named and not chunked.all_sent,
        prompts.READ_ON.format(date=read_at) if read_at else "": read_at,
        prompts.CUT: chunked.source.problem == "cut",
        prompts.WAS_SCANNED: chunked.all_scanned and not chunked.all_sent,
        prompts.PICTURE_PAGES.format(pages=", ".join(chunked.source.pages_left)): content.pages_left,
        prompts.HAS_TRANSCRIPTS: content.transcripts,
        prompts.SOME_PICTURES: content.pictures,
    }
    applicable = (remark for remark, applies in remarks.items() if applies)
    return " ".join([f"{chunked.name}. {size}Passages: {len(chunked.passages)}.", *applicable])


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
