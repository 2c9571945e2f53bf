"""What a report says of its own gaps: the warnings above the answer, and the sources that were not read whole."""

from collections import defaultdict

from bot.language.wording import Words
from bot.report import Report, Source
from bot.text.characters import one_line
from bot.text.spans import Block, Span, disarm_markers, map_spans, with_separator
from bot.text.urls import is_web_url, page_key, short_url, site_of

WARNING = "⚠ "
_LINK_CHARS = 60
_MOST_NAMED = 20
_FIRST = ("unsourced", "passages_only", "no_passages")


def warnings_of(report: Report, words: Words, *, advice: bool) -> list[Block]:
    unread: dict[str | None, list[Source]] = defaultdict(list)
    for source in report.sources:
        if source.pasted and source.status == "failed":
            unread[source.problem].append(source)
    lines = [[Span(words(f"notice.{notice}"))] for notice in report.notices if notice in _FIRST]
    if report.failure:
        lines[0].append(Span(" " + (words.get(f"cause.{report.failure}") or words("cause.other"))))
    for why, sources in unread.items():
        lines.append(_about(sources, "report.unread", words) + [Span(" " + words(f"remedy.{why}"))] * advice)
    failed = {source.url for sources in unread.values() for source in sources}
    if unread and not report.failure and any(footnote.url not in failed for footnote in report.footnotes):
        lines[-1].append(Span(" " + words("report.other_sources")))
    for part in report.parts:
        if part.failure:
            cause = words.get(f"part.{part.failure}") or words("part.other")
            lines.append([Span(words("part.failed", question=disarm_markers(part.question), cause=cause))])
    if pictures := [source for source in report.sources if source.problem == "picture"]:
        lines.append(_about(pictures, "report.looked_at", words))
    lines += [[Span(words(f"notice.{notice}"))] for notice in report.notices if notice not in _FIRST]
    return [Block("paragraph", [Span(WARNING), *line]) for line in lines]


def reason_of(source: Source, words: Words) -> str:
    """Why a source was not read whole, and how much of it was."""
    problem = source.problem and source.problem != "passages" and words(f"reason.{source.problem}")
    return "; ".join(part for part in (problem, how_much(source, words)) if part)


def how_much(source: Source, words: Words) -> str:
    if not (coverage := source.coverage):
        return ""
    counts = {name: f"{getattr(coverage, name):,}" for name in ("total", "read", "scanned", "left_out")}
    kinds = ["all"] if coverage.scanned == coverage.total else ["read", *["scanned"] * bool(coverage.scanned)]
    keys = [*(f"{coverage.unit}_{kind}" for kind in kinds), *["left_out"] * bool(coverage.left_out)]
    return "; ".join(words(f"coverage.{key}", **counts) for key in keys)


def _about(sources: list[Source], key: str, words: Words) -> list[Span]:
    """A sentence with the sources' names, and the reason that they share."""
    before, _, after = words(key, link="\0", reason=reason_of(sources[0], words)).partition("\0")
    named = [_name(source) for source in sources[:_MOST_NAMED]]
    if len(sources) > len(named):  # or the list would bury the answer
        named.append(Span(words("report.more", count=len(sources) - len(named))))
    return [Span(before), *with_separator(named, Span(", ")), Span(after)]


def _name(source: Source) -> Span:
    if source.kind == "file":
        return Span(disarm_markers(one_line(source.title, _LINK_CHARS)) or "?", web_url(source.url))
    if not source.linkable:  # The model wrote this URL, so its path may carry anything.
        return Span(site_of(source.url) or one_line(source.title or source.url, _LINK_CHARS) or "?", code=True)
    return Span(disarm_markers(one_line(short_url(source.url), _LINK_CHARS)) or "?", source.url)


def web_url(url: str) -> str | None:
    return url if is_web_url(url) else None


def other_sources(report: Report, words: Words) -> list[Block]:
    """The problems that neither a warning nor a source's heading has told."""
    quoted = {page_key(footnote.url) for footnote in report.footnotes}
    blocks = []
    for source in report.sources:
        if source.checked and report.mode == "check":
            if source.kind != "message":
                blocks.append(Block("paragraph", _about([source], "check.of", words)))
        elif source.status == "failed" and not source.pasted:
            blocks.append(Block("paragraph", _about([source], "report.also_unread", words)))
        elif source.status == "partial" and source.problem != "picture":
            if page_key(source.url) not in quoted or source.problem not in ("cut", "passages"):
                blocks.append(Block("paragraph", _about([source], "report.also_partial", words)))
        elif source.coverage and page_key(source.url) not in quoted:
            blocks.append(Block("paragraph", _about([source], "report.also_scanned", words)))
    return map_spans(blocks, lambda spans: [span._replace(italic=True) for span in spans])
