"""What a report shows and in what order, for every format."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from bot.render.wording import Words
from bot.report import Footnote, Report, Source
from bot.text.characters import one_line, printable
from bot.text.document import LOOKALIKE, Block, Span, disarm_markers, map_spans, marker_span, split_span
from bot.text.from_markdown import read_answer
from bot.text.urls import is_web_url, page_key, short_url, site_of, strip_urls

_TITLE_CHARS = 70
_LINK_CHARS = 60
_COLUMNS_CHARS = 200
_MOST_NAMED = 20
_FIRST = ("unsourced", "passages_only", "no_passages")
WARNING = "⚠ "


@dataclass(frozen=True)
class Layout:
    warnings: list[Block]
    answer: list[Block]
    quotes: list[Block]  # for each source a heading, then its quotes
    closing: list[Block]

    def blocks(self) -> list[Block]:
        divider = [Block("divider")] if self.quotes else []
        return [*self.warnings, *self.answer, *divider, *self.quotes, *self.closing]


def lay_out(report: Report, *, follow_up: bool = False) -> Layout:
    words = Words(report.language)
    links = {footnote.number: footnote.link for footnote in report.footnotes}

    def linked(spans: list[Span]) -> list[Span]:
        return [replace(span, url=links.get(span.marker)) if span.marker else span for span in spans]

    return Layout(
        warnings=_warnings(report, words),
        answer=[] if report.failure else map_spans(read_answer(report.answer), linked),
        quotes=_quotes(report, words),
        closing=[*_other_sources(report, words), _summary(report, words, follow_up)],
    )


def _warnings(report: Report, words: Words) -> list[Block]:
    unread: dict[str | None, list[Source]] = defaultdict(list)
    for source in report.sources:
        if source.pasted and source.status == "failed":
            unread[source.problem].append(source)
    lines = [[Span(words(f"notice.{notice}"))] for notice in report.notices if notice in _FIRST]
    if report.failure:
        lines[0].append(Span(" " + words(f"cause.{report.failure}")))
    lines += [_about(sources, "report.unread", words, remedy=words(f"remedy.{why}")) for why, sources in unread.items()]
    failed = {source.url for sources in unread.values() for source in sources}
    if unread and not report.failure and any(footnote.url not in failed for footnote in report.footnotes):
        lines[-1].append(Span(" " + words("report.other_sources")))
    if pictures := [source for source in report.sources if source.problem == "picture"]:
        lines.append(_about(pictures, "report.looked_at", words))
    lines += [[Span(words(f"notice.{notice}"))] for notice in report.notices if notice not in _FIRST]
    return [Block("paragraph", [Span(WARNING), *line]) for line in lines]


def reason_of(source: Source, words: Words) -> str:
    """Why a source was not read whole, and how much of it was."""
    problem = source.problem and source.problem != "passages" and words(f"reason.{source.problem}")
    return "; ".join(part for part in (problem, _how_much(source, words)) if part)


def _how_much(source: Source, words: Words) -> str:
    if not (coverage := source.coverage):
        return ""
    counts = {name: f"{getattr(coverage, name):,}" for name in ("total", "read", "scanned", "left_out")}
    kinds = ["all"] if coverage.scanned == coverage.total else ["read", *["scanned"] * bool(coverage.scanned)]
    keys = [*(f"{coverage.unit}_{kind}" for kind in kinds), *["left_out"] * bool(coverage.left_out)]
    return "; ".join(words(f"coverage.{key}", **counts) for key in keys)


def _about(sources: list[Source], key: str, words: Words, **values: str) -> list[Span]:
    """A sentence with the sources' names, and the reason that they share."""
    before, _, after = words(key, link="\0", reason=reason_of(sources[0], words), **values).partition("\0")
    named = [_name(source) for source in sources[:_MOST_NAMED]]
    if len(sources) > len(named):  # or the list would bury the answer
        named.append(Span(words("report.more", count=len(sources) - len(named))))
    names = [span for name in named for span in (Span(", "), name)][1:]
    return [Span(before), *names, Span(after)]


def _name(source: Source) -> Span:
    if source.kind == "file":
        return Span(disarm_markers(one_line(source.title, _LINK_CHARS)) or "?", _web_url(source.url))
    if not source.linkable:  # The model wrote this URL, so its path may carry anything.
        return Span(site_of(source.url) or one_line(source.title or source.url, _LINK_CHARS) or "?", code=True)
    return Span(disarm_markers(one_line(short_url(source.url), _LINK_CHARS)) or "?", source.url)


def _web_url(url: str) -> str | None:
    return url if is_web_url(url) else None


def _quotes(report: Report, words: Words) -> list[Block]:
    sources = {page_key(source.url): source for source in reversed(report.sources)}
    groups: dict[str, list[Footnote]] = defaultdict(list)
    for footnote in report.footnotes:
        groups[page_key(footnote.url) or footnote.title].append(footnote)
    blocks = []
    for key, footnotes in groups.items():
        all_snippets = all(footnote.status == "snippet" for footnote in footnotes)
        blocks.append(_heading(footnotes[0], sources.get(key), all_snippets, words))
        blocks += [_quote(footnote, all_snippets, words) for footnote in footnotes]
    return blocks


def _heading(first: Footnote, source: Source | None, all_snippets: bool, words: Words) -> Block:
    title = one_line(strip_urls(first.title, hosts=False), _TITLE_CHARS)
    title = title or one_line(short_url(first.url) if first.link else site_of(first.url), _TITLE_CHARS)
    details = [site_of(first.url) if not source or source.kind == "web" else ""]
    if source and source.retrieved_at and not all_snippets:
        details.append(words("report.copy", date=words.date(source.retrieved_at)))
    if all_snippets:
        details.append(words("report.snippet"))
    elif source and source.coverage and source.problem in (None, "passages"):
        details.append(_how_much(source, words))
    elif source and source.problem and (source.status == "partial" or source.retrieved_at):
        details.append(words("report.partial"))  # or quoted from the teaser in front of a wall
    url = _web_url(first.url) if first.link else None
    spans = [Span(disarm_markers(title) or words("report.untitled"), url, bold=True)]
    for index, detail in enumerate(filter(None, details)):
        spans += [Span(" · " if index else "  ", italic=bool(index)), Span(detail, italic=True)]
    return Block("paragraph", spans)


def _quote(footnote: Footnote, all_snippets: bool, words: Words) -> Block:
    # A page's own reference marks are quoted as they stand, but set as code so that they pass for none of ours.
    quote = split_span(Span(printable(footnote.quote)), LOOKALIKE, lambda match: Span(match[0], code=True))
    marks = [_place(footnote, words)] if footnote.page else []
    if footnote.columns:
        marks.append(words("report.columns", columns=disarm_markers(one_line(footnote.columns, _COLUMNS_CHARS))))
    if not footnote.quote:
        marks.append(words("report.no_quote"))
    if footnote.status == "missing":
        marks.append(WARNING + words("report.missing"))
    elif footnote.status == "snippet" and not all_snippets:
        marks.append(words("report.snippet"))
    tail = [Span("  "), Span(" · ".join(marks), italic=True)] if marks else []
    return Block("quote", [marker_span(footnote.number, footnote.link), Span(" "), *quote, *tail])


def _place(footnote: Footnote, words: Words) -> str:
    label = disarm_markers(one_line(footnote.page_label or "", _TITLE_CHARS))
    if footnote.unit == "sheet":
        return words("report.sheet", name=label or footnote.page)
    return words("report.printed_page" if label else f"report.{footnote.unit}", page=footnote.page, label=label)


def _other_sources(report: Report, words: Words) -> list[Block]:
    """The problems that neither a warning nor a source's heading has told."""
    quoted = {page_key(footnote.url) for footnote in report.footnotes}
    blocks = []
    for source in report.sources:
        if source.status == "failed" and not source.pasted:
            blocks.append(Block("paragraph", _about([source], "report.also_unread", words)))
        elif source.status == "partial" and source.problem != "picture":
            if page_key(source.url) not in quoted or source.problem not in ("cut", "passages"):
                blocks.append(Block("paragraph", _about([source], "report.also_partial", words)))
        elif source.coverage and page_key(source.url) not in quoted:
            blocks.append(Block("paragraph", _about([source], "report.also_scanned", words)))
    return map_spans(blocks, lambda spans: [replace(span, italic=True) for span in spans])


def _summary(report: Report, words: Words, follow_up: bool) -> Block:
    count, total = Counter(footnote.status for footnote in report.footnotes), len(report.footnotes)
    tally = [
        total
        and not report.failure
        and words(f"report.found_{'one' if total == 1 else 'many'}", found=count["found"], total=total),
        count["snippet"]
        and words(f"report.snippets_{'one' if count['snippet'] == 1 else 'many'}", count=count["snippet"]),
        count["missing"] and words("report.missing_count", count=count["missing"]),
    ]
    parts = [
        "; ".join(part for part in tally if part),
        words("report.seconds", seconds=max(1, round(report.seconds))),
        _dollars(report.cost_usd) if report.cost_usd is not None else words("report.cost_unknown"),
        words("report.follow_up") if follow_up else "",
    ]
    return Block("small", [Span(" · ".join(filter(None, parts)))])


def _dollars(amount: float) -> str:
    return f"${amount:.3f}" if 0 < amount < 0.01 else f"${amount:.2f}"
