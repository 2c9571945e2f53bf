"""What is written into an answer once it is finished: the doubts about its statements, and a fact-check's verdicts."""

from collections import Counter, deque
from dataclasses import replace

from bot.language.wording import Words
from bot.render.caveats import WARNING
from bot.report import Doubt, Report
from bot.text.safe import with_lookalikes_as_code
from bot.text.spans import Block, Span, cut_spans, map_spans, marker_span, plain

_SIGNS = {"supported": "✓", "contradicted": "✗", "mixed": "±", "no_evidence": "?"}
_BY_CODE = ("misquoted", "words_unchecked", "words_left_out")
_NO_BREAK = "\u00a0"  # At the start of a line, a sign would seem to mark what follows it.
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def marked(answer: list[Block], report: Report, words: Words) -> list[Block]:
    """With a sign after each doubted statement, and the reasons beneath. Several signs are numbered."""
    doubts = sorted(report.doubts, key=lambda doubt: doubt.position)
    signs = [WARNING.strip() + (str(n).translate(_RAISED) if doubts[1:] else "") for n in range(1, len(doubts) + 1)]
    due, passed = deque(zip(doubts, signs, strict=True)), 0

    def with_signs(spans: list[Span]) -> list[Span]:
        nonlocal passed
        signed: list[Span] = []
        end = passed + len(plain(spans))
        while spans + signed and due and due[0][0].position <= end:
            doubt, sign = due.popleft()
            before, spans = cut_spans(spans, doubt.position - passed)
            signed, passed = [*signed, *before, Span(_NO_BREAK), Span(sign, role="doubt_sign")], doubt.position
        passed = end
        return signed + spans

    reasons = [_reason(doubt, sign, words) for doubt, sign in zip(doubts, signs, strict=True)]
    return with_verdicts(map_spans(answer, with_signs) if doubts else answer, report, words) + reasons


def _reason(doubt: Doubt, sign: str, words: Words) -> Block:
    reason = f"“{doubt.reason}”" if doubt.kind == "words_left_out" else doubt.reason
    text = ": ".join(filter(None, [words(f"doubt.{doubt.kind}"), reason]))
    spans = with_lookalikes_as_code([Span(text, italic=True, role="doubt_reason")])
    return Block("paragraph", [Span(sign, role="doubt_sign"), Span(" "), *spans])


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
            statement = with_lookalikes_as_code([Span(label + doubt.statement)])
            reason = with_lookalikes_as_code([Span("\n"), Span(doubt.reason, italic=True)]) if doubt.reason else []
            items.append(Block("item", [*statement, *markers, *reason]))
    return [Block("paragraph", [Span(WARNING + words("reading.contradiction"))]), *items] if items else []
