"""Marks added to a finished answer: warning signs on doubted statements, and a fact-check's verdicts."""

from collections import Counter, deque
from dataclasses import replace

from bot.language.wording import Words
from bot.render.caveats import WARNING
from bot.report import Doubt, Report
from bot.text.safe import with_lookalikes_as_code
from bot.text.spans import Block, Span, cut_spans, map_spans, marker_span, plain

_VERDICT_SIGNS = {"supported": "✓", "contradicted": "✗", "mixed": "±", "no_evidence": "?"}
# Doubts that come from checking quoted words in code, and not from the second reader.
_QUOTE_CHECK_KINDS = ("misquoted", "words_unchecked", "words_left_out")
_NO_BREAK = "\u00a0"  # Keeps a sign with its statement. On the next line it would seem to mark what follows.
_SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def with_marks(answer: list[Block], report: Report, words: Words) -> list[Block]:
    """The answer with its verdicts, a warning sign after each doubted statement, and the reasons below it.

    If there are several signs, they are numbered.
    """
    doubts = sorted(report.doubts, key=lambda doubt: doubt.position)
    signs = [
        WARNING.strip() + (str(n).translate(_SUPERSCRIPT) if len(doubts) > 1 else "") for n in range(1, len(doubts) + 1)
    ]
    pending, offset = deque(zip(doubts, signs, strict=True)), 0

    def with_signs(spans: list[Span]) -> list[Span]:
        nonlocal offset
        signed: list[Span] = []
        end = offset + len(plain(spans))
        while spans + signed and pending and pending[0][0].position <= end:
            doubt, sign = pending.popleft()
            before, spans = cut_spans(spans, doubt.position - offset)
            signed, offset = [*signed, *before, Span(_NO_BREAK), Span(sign, role="doubt_sign")], doubt.position
        offset = end
        return signed + spans

    reasons = [_reason(doubt, sign, words) for doubt, sign in zip(doubts, signs, strict=True)]
    return with_verdicts(map_spans(answer, with_signs) if doubts else answer, report, words) + reasons


def _reason(doubt: Doubt, sign: str, words: Words) -> Block:
    reason = f"“{doubt.reason}”" if doubt.kind == "words_left_out" else doubt.reason
    text = ": ".join(filter(None, [words(f"doubt.{doubt.kind}"), reason]))
    spans = with_lookalikes_as_code([Span(text, italic=True, role="doubt_reason")])
    return Block("paragraph", [Span(sign, role="doubt_sign"), Span(" "), *spans])


def with_verdicts(answer: list[Block], report: Report, words: Words) -> list[Block]:
    """A fact-check's answer with a count of the verdicts on top, and each verdict in its claim's heading."""
    if not report.verdicts:
        return answer
    count = Counter[str](verdict.verdict for verdict in report.verdicts)
    tally = " · ".join(words(f"check.count_{name}", count=count[name]) for name in _VERDICT_SIGNS if name in count)
    verdicts = iter(report.verdicts)
    blocks = [Block("paragraph", [Span(words("check.tally", tally=tally), bold=True)])]
    for block in answer:
        if block.kind == "heading" and (verdict := next(verdicts, None)):
            blocks.append(replace(block, spans=[Span(_verdict_label(verdict.verdict, words)), *block.spans]))
            if not verdict.reached:
                blocks.append(Block("paragraph", [Span(WARNING + words("check.not_reached"), italic=True)]))
        else:
            blocks.append(block)
    return blocks


def _verdict_label(verdict: str, words: Words) -> str:
    return f"{_VERDICT_SIGNS[verdict]} {words(f'check.{verdict}')}: "


def second_reading_line(report: Report, words: Words) -> str:
    """The closing line that gives the second reading's status or result. Empty if there was nothing to judge."""
    if not (reading := report.second_reading):
        return ""
    if reading.status != "made":
        return words(f"reading.{reading.status}")
    count, skipped = (
        sum(doubt.kind not in _QUOTE_CHECK_KINDS for doubt in report.doubts),
        reading.statements - reading.judged,
    )
    made = words("reading.marked", count=count, total=reading.judged) if count else words("reading.unmarked")
    return f"{made} {words('reading.skipped', count=skipped)}" if skipped else made


def contradictions(report: Report, words: Words) -> list[Block]:
    """A list of the statements that the second reader found contradicted, or no blocks if there are none.

    It is posted as a new reply, because editing the report notifies nobody.
    """
    links = report.links()
    items = []
    for doubt in report.doubts:
        if doubt.kind in ("contradicted", "disputed"):
            label = _verdict_label("contradicted", words) if doubt.kind == "disputed" else ""
            markers = [span for number in doubt.footnotes for span in (Span(" "), marker_span(number, links[number]))]
            statement = with_lookalikes_as_code([Span(label + doubt.statement)])
            reason = with_lookalikes_as_code([Span("\n"), Span(doubt.reason, italic=True)]) if doubt.reason else []
            items.append(Block("item", [*statement, *markers, *reason]))
    return [Block("paragraph", [Span(WARNING + words("reading.contradiction"))]), *items] if items else []
