"""A report's quotes, grouped by source. Two copies of a page, read at different times, are two sources."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from bot.content import NAMED_UNITS
from bot.language.wording import Words
from bot.render.caveats import WARNING, coverage_text, web_url
from bot.report import Footnote, Report, Source
from bot.text.characters import one_line, printable
from bot.text.spans import LOOKALIKE, Block, Span, disarm_markers, marker_span, split_span, with_separator
from bot.text.urls import page_key, short_url, site_of, strip_urls

_TITLE_CHARS = 70
_COLUMNS_CHARS = 600


@dataclass(frozen=True)
class Quote:
    """One footnote, as a report shows it."""

    footnote: Footnote
    marker: Span
    words: list[Span]  # the source's own text
    remarks: list[str]  # what a reader must know about the quote: its page, its columns, that it was not found
    translation: list[Span]  # with its label; empty if the quote was not translated

    def blocks(self) -> list[Block]:
        """One block for the quote and its remarks, and another for its translation if it has one."""
        remarks = [Span("  "), _remark(" · ".join(self.remarks))] if self.remarks else []
        quote = Block("quote", [self.marker, Span(" "), *self.words, *remarks])
        return [quote, Block("quote", self.translation)] if self.translation else [quote]


@dataclass(frozen=True)
class QuoteGroup:
    """The quotes from one source, with the title and details that head them."""

    title: Span  # links to the source, if the source may be linked
    details: list[str]  # the site, the date of the copy, how much was read
    quotes: list[Quote]

    def blocks(self) -> list[Block]:
        """A paragraph for the title and details, followed by the blocks of each quote."""
        details = with_separator((Span(detail, italic=True) for detail in self.details), Span(" · ", italic=True))
        heading = Block("paragraph", [self.title, Span("  "), *details] if details else [self.title])
        return [heading, *(block for quote in self.quotes for block in quote.blocks())]


def groups_of(report: Report, words: Words, *, in_context: bool = False) -> list[QuoteGroup]:
    """Group a report's quotes by source.

    With `in_context`, each quote is in bold within its paragraph, and files and messages are dated like web pages.
    """
    groups = []
    for footnotes in _by_source(report):
        dated = next((footnote for footnote in footnotes if footnote.retrieved_at), footnotes[0])
        source, all_snippets = report.source_of(dated), all(footnote.status == "snippet" for footnote in footnotes)
        read_at = dated.retrieved_at
        if in_context:
            read_at = read_at or report.written_at
        elif source and source.kind != "web":
            read_at = None
        quotes = [
            Quote(
                footnote=footnote,
                marker=marker_span(footnote.number, footnote.link),
                words=_in_context(footnote) if in_context else _verbatim(footnote.quote),
                remarks=_remarks(footnote, all_snippets, words),
                translation=_translation(footnote, words),
            )
            for footnote in footnotes
        ]
        details = _details(footnotes[0], source, None if all_snippets else read_at, all_snippets, words)
        groups.append(QuoteGroup(_title(footnotes[0], words), details, quotes))
    return groups


def _by_source(report: Report) -> list[list[Footnote]]:
    # A search snippet has no date, so it is listed under the first copy of its page.
    dates = {page_key(note.url): note.retrieved_at for note in reversed(report.footnotes) if note.retrieved_at}
    grouped: dict[object, list[Footnote]] = defaultdict(list)
    for footnote in report.footnotes:
        page, source = page_key(footnote.url), report.source_of(footnote)
        date = None if source and source.kind != "web" else footnote.retrieved_at or dates.get(page)
        grouped[page or footnote.title, date].append(footnote)
    return list(grouped.values())


def _title(first: Footnote, words: Words) -> Span:
    title = one_line(strip_urls(first.title, hosts=False), _TITLE_CHARS)
    title = title or one_line(short_url(first.url) if first.link else site_of(first.url), _TITLE_CHARS)
    url = web_url(first.url) if first.link else None
    return Span(disarm_markers(title) or words("report.untitled"), url, bold=True)


def _details(
    first: Footnote, source: Source | None, read_at: datetime | None, all_snippets: bool, words: Words
) -> list[str]:
    details = [site_of(first.url) if not source or source.kind == "web" else ""]
    if read_at:
        details.append(words("report.copy", date=words.date(read_at)))
    if source and source.checked:
        details.append(words("check.draft"))
    if all_snippets:
        details.append(words("report.snippet"))
    elif source and source.coverage and source.problem in (None, "passages"):
        details.append(coverage_text(source, words))
    elif source and source.problem and (source.status == "partial" or source.retrieved_at):
        # A source that failed can still be quoted, from the teaser in front of its paywall or sign-in form.
        details.append(words("report.partial"))
    return [detail for detail in details if detail]


def _in_context(footnote: Footnote) -> list[Span]:
    """The quote's paragraph with the quoted words in bold, or the quote alone if its paragraph is not known."""
    if not (context := footnote.context):
        return _verbatim(footnote.quote, bold=True)
    edges = pairwise([0, *(edge for quoted in context.quoted for edge in quoted), len(context.text)])
    pieces = (_verbatim(context.text[start:end], bold=index % 2 == 1) for index, (start, end) in enumerate(edges))
    return [span for piece in pieces for span in piece]


def _remarks(footnote: Footnote, all_snippets: bool, words: Words) -> list[str]:
    remarks = [_location(footnote, words)] if footnote.page else []
    if footnote.columns:
        key = "report.columns" if re.search(" [|…] ", footnote.columns) else "report.column"
        remarks.append(words(key, columns=disarm_markers(one_line(footnote.columns, _COLUMNS_CHARS))))
    if not footnote.quote:
        remarks.append(words("report.no_quote"))
    if footnote.status == "missing":
        remarks.append(WARNING + words("report.missing"))
    elif footnote.status == "transcribed":
        remarks.append(words("report.transcribed"))
    elif footnote.status == "snippet" and not all_snippets:  # Otherwise the group's details say so, once.
        remarks.append(words("report.snippet"))
    return remarks


def _remark(text: str) -> Span:
    return Span(text, italic=True, role="remark")


def _verbatim(text: str, *, bold: bool = False) -> list[Span]:
    """A source's text as spans. Its own reference marks, such as [12], are set as code so as not to look like ours."""
    return split_span(Span(printable(text), bold=bold), LOOKALIKE, lambda match: Span(match[0], bold=bold, code=True))


def _translation(footnote: Footnote, words: Words) -> list[Span]:
    if not footnote.translation:
        return []
    return [_remark(words("report.translation")), Span(" "), *_verbatim(footnote.translation)]


def _location(footnote: Footnote, words: Words) -> str:
    """The page, slide, sheet or part that a quote is on."""
    label = disarm_markers(one_line(footnote.page_label or "", _TITLE_CHARS))
    if footnote.unit in NAMED_UNITS:
        return words(f"report.{footnote.unit}", name=label or footnote.page)
    return words("report.printed_page" if label else f"report.{footnote.unit}", page=footnote.page, label=label)
