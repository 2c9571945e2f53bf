"""What a report shows and in what order, for every format."""

from collections import Counter
from dataclasses import dataclass

from bot.language.wording import Words
from bot.render.caveats import other_sources, warnings_of
from bot.render.marks import marked, reading_line
from bot.render.quotes import QuoteGroup, groups_of
from bot.report import Report
from bot.text.from_markdown import read_answer
from bot.text.spans import Block, Span, map_spans


@dataclass(frozen=True)
class Layout:
    warnings: list[Block]
    answer: list[Block]
    groups: list[QuoteGroup]
    closing: list[Block]

    @property
    def quotes(self) -> list[Block]:
        return [block for group in self.groups for block in group.blocks()]

    def blocks(self) -> list[Block]:
        divider = [Block("divider")] if self.groups else []
        return [*self.warnings, *self.answer, *divider, *self.quotes, *self.closing]


def lay_out(report: Report, *, follow_up: bool = False, forwarded: bool = False) -> Layout:
    """A report that is to be `forwarded` has no time, no cost and no advice for its asker."""
    words = Words(report.language)
    links = report.links()

    def linked(spans: list[Span]) -> list[Span]:
        return [span._replace(url=links.get(span.marker)) if span.marker else span for span in spans]

    summary = [_tally(report, words), *_price(report, words) * (not forwarded), words("report.follow_up") * follow_up]
    small = (reading_line(report, words), " · ".join(filter(None, summary)))
    return Layout(
        warnings=warnings_of(report, words, advice=not forwarded),
        answer=[] if report.failure else map_spans(marked(read_answer(report.answer), report, words), linked),
        groups=groups_of(report, words),
        closing=[*other_sources(report, words), *(Block("small", [Span(line)]) for line in small if line)],
    )


def _tally(report: Report, words: Words) -> str:
    count, total = Counter(footnote.status for footnote in report.footnotes), len(report.footnotes)
    tally = [
        total
        and not report.failure
        and words(f"report.found_{'one' if total == 1 else 'many'}", found=count["found"], total=total),
        count["snippet"]
        and words(f"report.snippets_{'one' if count['snippet'] == 1 else 'many'}", count=count["snippet"]),
        count["missing"] and words("report.missing_count", count=count["missing"]),
    ]
    return "; ".join(part for part in tally if part)


def _price(report: Report, words: Words) -> list[str]:
    dollars = report.cost_usd
    cost = f"${dollars:.{3 if 0 < dollars < 0.01 else 2}f}"
    return [words("report.seconds", seconds=max(1, round(report.seconds))), cost]
