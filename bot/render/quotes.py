"""A report's footnotes, by source. Two copies of a page are two sources."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from bot.language.wording import Words
from bot.render.caveats import WARNING, how_much, web_url
from bot.report import Footnote, Report, Source
from bot.text.characters import one_line, printable
from bot.text.spans import LOOKALIKE, Block, Span, disarm_markers, marker_span, split_span
from bot.text.urls import page_key, short_url, site_of, strip_urls

_TITLE_CHARS = 70
_COLUMNS_CHARS = 600


@dataclass(frozen=True)
class Note:
    footnote: Footnote
    quote: Block  # its marker, its words, and in italics what a reader must know of it
    translation: list[Block]  # one or none

    def blocks(self) -> list[Block]:
        return [self.quote, *self.translation]


@dataclass(frozen=True)
class Group:
    heading: Block
    notes: list[Note]

    def blocks(self) -> list[Block]:
        return [self.heading, *(block for note in self.notes for block in note.blocks())]


def groups_of(report: Report, words: Words, *, in_context: bool = False) -> list[Group]:
    """`in_context` gives each quote in bold within its paragraph, and every source a date."""
    # A search snippet has no date, and stands under the first copy of its page.
    dates = {page_key(note.url): note.retrieved_at for note in reversed(report.footnotes) if note.retrieved_at}
    grouped: dict[object, list[Footnote]] = defaultdict(list)
    for footnote in report.footnotes:
        page, source = page_key(footnote.url), report.source_of(footnote)
        date = None if source and source.kind != "web" else footnote.retrieved_at or dates.get(page)
        grouped[page or footnote.title, date].append(footnote)
    groups = []
    for footnotes in grouped.values():
        dated = next((footnote for footnote in footnotes if footnote.retrieved_at), footnotes[0])
        source, all_snippets = report.source_of(dated), all(footnote.status == "snippet" for footnote in footnotes)
        if in_context:
            read_at = dated.retrieved_at or report.written_at
        else:
            read_at = None if source and source.kind != "web" else dated.retrieved_at
        heading = _heading(footnotes[0], source, None if all_snippets else read_at, all_snippets, words)
        notes = [
            Note(note, _quote(note, all_snippets, in_context, words), _translation(note, words)) for note in footnotes
        ]
        groups.append(Group(heading, notes))
    return groups


def _heading(
    first: Footnote, source: Source | None, read_at: datetime | None, all_snippets: bool, words: Words
) -> Block:
    title = one_line(strip_urls(first.title, hosts=False), _TITLE_CHARS)
    title = title or one_line(short_url(first.url) if first.link else site_of(first.url), _TITLE_CHARS)
    details = [site_of(first.url) if not source or source.kind == "web" else ""]
    if read_at:
        details.append(words("report.copy", date=words.date(read_at)))
    if source and source.checked:
        details.append(words("check.draft"))
    if all_snippets:
        details.append(words("report.snippet"))
    elif source and source.coverage and source.problem in (None, "passages"):
        details.append(how_much(source, words))
    elif source and source.problem and (source.status == "partial" or source.retrieved_at):
        details.append(words("report.partial"))  # or quoted from the teaser in front of a wall
    url = web_url(first.url) if first.link else None
    spans = [Span(disarm_markers(title) or words("report.untitled"), url, bold=True)]
    for index, detail in enumerate(filter(None, details)):
        spans += [Span(" · " if index else "  ", italic=bool(index)), Span(detail, italic=True)]
    return Block("paragraph", spans)


def _quote(footnote: Footnote, all_snippets: bool, in_context: bool, words: Words) -> Block:
    quote = _as_written(footnote.quote, bold=in_context)
    if in_context and (context := footnote.context):
        edges = pairwise([0, *(edge for quoted in context.quoted for edge in quoted), len(context.text)])
        pieces = (_as_written(context.text[slice(*piece)], bold=index % 2 == 1) for index, piece in enumerate(edges))
        quote = [span for piece in pieces for span in piece]
    marks = [_place(footnote, words)] if footnote.page else []
    if footnote.columns:
        key = "report.columns" if re.search(" [|…] ", footnote.columns) else "report.column"
        marks.append(words(key, columns=disarm_markers(one_line(footnote.columns, _COLUMNS_CHARS))))
    if not footnote.quote:
        marks.append(words("report.no_quote"))
    if footnote.status == "missing":
        marks.append(WARNING + words("report.missing"))
    elif footnote.status == "snippet" and not all_snippets:
        marks.append(words("report.snippet"))
    tail = [Span("  "), Span(" · ".join(marks), italic=True)] if marks else []
    return Block("quote", [marker_span(footnote.number, footnote.link), Span(" "), *quote, *tail])


def _as_written(text: str, *, bold: bool = False) -> list[Span]:
    """A page's own reference marks are quoted as they stand, but set as code so that they pass for none of ours."""
    return split_span(Span(printable(text), bold=bold), LOOKALIKE, lambda match: Span(match[0], bold=bold, code=True))


def _translation(footnote: Footnote, words: Words) -> list[Block]:
    if not footnote.translation:
        return []
    return [
        Block("quote", [Span(words("report.translation"), italic=True), Span(" "), *_as_written(footnote.translation)])
    ]


def _place(footnote: Footnote, words: Words) -> str:
    label = disarm_markers(one_line(footnote.page_label or "", _TITLE_CHARS))
    if footnote.unit == "sheet":
        return words("report.sheet", name=label or footnote.page)
    return words("report.printed_page" if label else f"report.{footnote.unit}", page=footnote.page, label=label)
