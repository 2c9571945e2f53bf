"""The layout of a report: what it shows and in what order. Every format is written from it."""

from collections import Counter
from dataclasses import dataclass

from bot.language.wording import Words
from bot.render.caveats import other_sources, warnings_of
from bot.render.marks import second_reading_line, with_marks
from bot.render.quotes import QuoteGroup, groups_of
from bot.report import Report
from bot.text.from_markdown import read_answer
from bot.text.spans import Block, Span, map_spans


@dataclass(frozen=True)
class Layout:
    """The sections of a report, in the order in which they are shown."""

    warnings: list[Block]
    answer: list[Block]
    groups: list[QuoteGroup]
    closing: list[Block]  # notes on other sources, the second reading, and the summary line

    @property
    def quotes(self) -> list[Block]:
        return [block for group in self.groups for block in group.blocks()]

    def blocks(self) -> list[Block]:
        """The whole report, with a divider between the answer and the quotes."""
        divider = [Block("divider")] if self.groups else []
        return [*self.warnings, *self.answer, *divider, *self.quotes, *self.closing]


def lay_out(report: Report, *, follow_up: bool = False, for_export: bool = False) -> Layout:
    """Lay out a report.

    `follow_up` adds the hint on how to follow up. `for_export` leaves out the time, the cost and advice to the asker.
    """
    words = Words(report.language)
    links = report.links()

    def linked(spans: list[Span]) -> list[Span]:
        return [span._replace(url=links.get(span.marker)) if span.marker else span for span in spans]

    summary = [_quote_counts(report, words)]
    if not for_export:
        summary += _time_and_cost(report, words)
    if follow_up:
        summary.append(words("report.follow_up"))
    small = (second_reading_line(report, words), " · ".join(filter(None, summary)))
    return Layout(
        warnings=warnings_of(report, words, advice=not for_export),
        answer=[] if report.failure else map_spans(with_marks(read_answer(report.answer), report, words), linked),
        groups=groups_of(report, words),
        closing=[*other_sources(report, words), *(Block("small", [Span(line)]) for line in small if line)],
    )


def _quote_counts(report: Report, words: Words) -> str:
    """How many quotes were found, were transcribed, are unchecked search snippets, or were not found."""
    count, total = Counter(footnote.status for footnote in report.footnotes), len(report.footnotes)
    parts = []
    if total > count["transcribed"] and not report.failure:
        parts.append(words(f"report.found_{'one' if total == 1 else 'many'}", found=count["found"], total=total))
    if transcribed := count["transcribed"]:
        parts.append(words(f"report.transcribed_{'one' if transcribed == 1 else 'many'}", count=transcribed))
    if snippets := count["snippet"]:
        parts.append(words(f"report.snippets_{'one' if snippets == 1 else 'many'}", count=snippets))
    if count["missing"]:
        parts.append(words("report.missing_count", count=count["missing"]))
    return "; ".join(parts)


def _time_and_cost(report: Report, words: Words) -> list[str]:
    dollars = report.cost_usd
    cost = f"${dollars:.{3 if 0 < dollars < 0.01 else 2}f}"
    return [words("report.seconds", seconds=max(1, round(report.seconds))), cost]
