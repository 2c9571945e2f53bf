"""A report's caveats: the warnings above the answer, and the notes on sources that were not read in full."""

from collections import defaultdict

from bot.language.wording import Words
from bot.report import Report, Source
from bot.text.characters import one_line
from bot.text.spans import Block, Span, disarm_markers, map_spans, with_separator
from bot.text.urls import is_web_url, page_key, short_url, site_of

WARNING = "⚠ "
_LINK_CHARS = 60
_PAGES_CHARS = 300
_MAX_NAMED_SOURCES = 20
_LEADING_NOTICES = ("unsourced", "passages_only", "no_passages")


def warnings_of(report: Report, words: Words, *, advice: bool) -> list[Block]:
    """The warnings above the answer. With `advice`, one about an unread source also says what the asker can do."""
    unread: dict[str | None, list[Source]] = defaultdict(list)
    for source in report.sources:
        if source.pasted and source.status == "failed":
            unread[source.problem].append(source)
    lines = [[Span(words(f"notice.{notice}"))] for notice in report.notices if notice in _LEADING_NOTICES]
    if report.failure:
        lines[0].append(Span(" " + (words.get(f"cause.{report.failure}") or words("cause.other"))))
    for problem, sources in unread.items():
        remedy = [Span(" " + words(f"remedy.{problem}"))] if advice else []
        lines.append(_sentence_about(sources, "report.unread", words) + remedy)
    failed = {source.url for sources in unread.values() for source in sources}
    if unread and not report.failure and any(footnote.url not in failed for footnote in report.footnotes):
        lines[-1].append(Span(" " + words("report.other_sources")))
    for part in report.parts:
        if part.failure:
            cause = words.get(f"part.{part.failure}") or words("part.other")
            lines.append([Span(words("part.failed", question=disarm_markers(part.question), cause=cause))])
    if pictures := [source for source in report.sources if source.problem == "picture"]:
        lines.append(_sentence_about(pictures, "report.looked_at", words))
    lines += [
        [Span(words(f"notice.{notice}", model=report.fallback_model))]
        for notice in report.notices
        if notice not in _LEADING_NOTICES
    ]
    return [Block("paragraph", [Span(WARNING), *line]) for line in lines]


def reason_of(source: Source, words: Words) -> str:
    """Why a source was not read in full, and how much of it was read."""
    problem = source.problem and source.problem != "passages" and words(f"reason.{source.problem}")
    if source.pages_left and problem:
        problem += f" ({disarm_markers(one_line(', '.join(source.pages_left), _PAGES_CHARS))})"
    return "; ".join(part for part in (problem, coverage_text(source, words)) if part)


def coverage_text(source: Source, words: Words) -> str:
    """How much of a long source was read, as in "passages from 3 of 40 pages read". Empty for other sources."""
    if not (coverage := source.coverage):
        return ""
    counts = {name: f"{getattr(coverage, name):,}" for name in ("total", "read", "scanned", "left_out")}
    if coverage.scanned == coverage.total:
        kinds = ["all"]
    elif coverage.scanned:
        kinds = ["read", "scanned"]
    else:
        kinds = ["read"]
    keys = [f"{coverage.unit}_{kind}" for kind in kinds]
    if coverage.left_out:
        keys.append("left_out")
    return "; ".join(words(f"coverage.{key}", **counts) for key in keys)


def _sentence_about(sources: list[Source], key: str, words: Words) -> list[Span]:
    """The catalogue's sentence `key`, filled in with the sources' names and the problem that they share."""
    before, _, after = words(key, link="\0", reason=reason_of(sources[0], words)).partition("\0")
    named = [_source_name(source) for source in sources[:_MAX_NAMED_SOURCES]]
    if len(sources) > len(named):  # A longer list would bury the answer.
        named.append(Span(words("report.more", count=len(sources) - len(named))))
    return [Span(before), *with_separator(named, Span(", ")), Span(after)]


def _source_name(source: Source) -> Span:
    if source.kind == "file":
        return Span(disarm_markers(one_line(source.title, _LINK_CHARS)) or "?", web_url(source.url))
    if not source.linkable:  # The model wrote this URL, so its path may carry anything.
        return Span(site_of(source.url) or one_line(source.title or source.url, _LINK_CHARS) or "?", code=True)
    return Span(disarm_markers(one_line(short_url(source.url), _LINK_CHARS)) or "?", source.url)


def web_url(url: str) -> str | None:
    """`url` if it is an http or https URL, otherwise None."""
    return url if is_web_url(url) else None


def other_sources(report: Report, words: Words) -> list[Block]:
    """Closing notes on the sources whose problems appear neither in a warning nor in a heading above quotes."""
    quoted = {page_key(footnote.url) for footnote in report.footnotes}
    # An answer which says only that its sources lack something has no quotes, so its sources are named here.
    rests_on_reading = report.second_reading and not (quoted or report.verdicts or "unsourced" in report.notices)
    blocks = []
    for source in report.sources:
        if source.checked and report.mode == "check":
            if source.kind != "message":
                blocks.append(Block("paragraph", _sentence_about([source], "check.of", words)))
        elif source.status == "failed" and not source.pasted:
            blocks.append(Block("paragraph", _sentence_about([source], "report.also_unread", words)))
        elif source.status == "partial" and source.problem != "picture":
            if page_key(source.url) not in quoted or source.problem not in ("cut", "passages"):
                blocks.append(Block("paragraph", _sentence_about([source], "report.also_partial", words)))
        elif source.coverage and page_key(source.url) not in quoted:
            blocks.append(Block("paragraph", _sentence_about([source], "report.also_scanned", words)))
        elif rests_on_reading and source.status == "read":
            blocks.append(Block("paragraph", _sentence_about([source], "report.read_whole", words)))
    return map_spans(blocks, lambda spans: [span._replace(italic=True) for span in spans])
