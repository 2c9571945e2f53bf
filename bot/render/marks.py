"""What is written into an answer once it is finished: the doubts about its statements, and a fact-check's verdicts."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace

from bot.render.caveats import WARNING
from bot.render.wording import Words
from bot.report import Doubt, Report
from bot.text.spans import Block, Span, disarm_markers, map_spans, marker_span

_SIGNS = {"supported": "✓", "contradicted": "✗", "mixed": "±", "no_evidence": "?"}
_BY_CODE = ("misquoted", "words_unchecked")


def marked(answer: list[Block], report: Report, words: Words) -> list[Block]:
    doubts, passed = deque(sorted(report.doubts, key=lambda doubt: doubt.position)), 0

    def with_doubts(spans: list[Span]) -> Iterator[Span]:
        nonlocal passed
        for span in spans:
            start, done, passed = passed, 0, passed + len(span.text)
            while doubts and doubts[0].position <= passed:
                doubt = doubts.popleft()
                piece, done = span.text[done : doubt.position - start], doubt.position - start
                if piece:
                    yield span._replace(text=piece)
                yield from (Span(" "), Span(f"({_mark(doubt, words)})", italic=True))
            if span.text[done:]:
                yield span._replace(text=span.text[done:])

    blocks = map_spans(answer, lambda spans: list(with_doubts(spans))) if doubts else answer
    return with_verdicts(blocks, report, words)


def with_verdicts(answer: list[Block], report: Report, words: Words) -> list[Block]:
    if not report.verdicts:
        return answer
    count = Counter[str](verdict.verdict for verdict in report.verdicts)
    tally = " · ".join(words(f"check.count_{name}", count=count[name]) for name in _SIGNS if name in count)
    verdicts = iter(report.verdicts)
    blocks = [Block("paragraph", [Span(words("check.tally", tally=tally), bold=True)])]
    for block in answer:
        if block.kind == "heading" and (verdict := next(verdicts, None)):
            blocks.append(replace(block, spans=[Span(_label(verdict.verdict, words)), *block.spans]))
            blocks += [Block("paragraph", [Span(WARNING + words("check.not_reached"), italic=True)])] * (
                not verdict.reached
            )
        else:
            blocks.append(block)
    return blocks


def _label(verdict: str, words: Words) -> str:
    return f"{_SIGNS[verdict]} {words(f'check.{verdict}')}: "


def reading_line(report: Report, words: Words) -> str:
    if not (reading := report.second_reading):
        return ""
    if reading.status != "made":
        return words(f"reading.{reading.status}")
    count, skipped = sum(doubt.kind not in _BY_CODE for doubt in report.doubts), reading.statements - reading.judged
    made = words("reading.marked", count=count, total=reading.judged) if count else words("reading.unmarked")
    return " ".join([made, *[words("reading.skipped", count=skipped)] * bool(skipped)])


def contradictions(report: Report, words: Words) -> list[Block]:
    """For a reply of their own, since an edit notifies nobody."""
    links = report.links()
    items = []
    for doubt in report.doubts:
        if doubt.kind in ("contradicted", "disputed"):
            label = _label("contradicted", words) * (doubt.kind == "disputed")
            markers = [span for number in doubt.footnotes for span in (Span(" "), marker_span(number, links[number]))]
            reason = [Span("\n"), Span(disarm_markers(doubt.reason), italic=True)] * bool(doubt.reason)
            items.append(Block("item", [Span(label + disarm_markers(doubt.statement)), *markers, *reason]))
    return [Block("paragraph", [Span(WARNING + words("reading.contradiction"))]), *items] if items else []


def _mark(doubt: Doubt, words: Words) -> str:
    return WARNING + ": ".join(filter(None, [words(f"doubt.{doubt.kind}"), disarm_markers(doubt.reason)]))
