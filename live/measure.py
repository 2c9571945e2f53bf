"""What is counted in a report, whichever side wrote it."""

from bot.citations.statements import prose_in
from bot.report import Report
from bot.research.claude import structured
from bot.research.claude.cost import Meter
from bot.research.review.second_reader import read_again

JUDGE_SHARE = 0.1  # of a question's cap


def counted(report):
    """Counts statements and quotes. Headings are left out, or the side that writes more would seem to cite less."""
    statements = [each for prose in prose_in(report.answer) if not prose.is_heading for each in prose.statements()]
    return {
        "statements": len(statements),
        "cited": sum(bool(statement.footnotes) for statement in statements),
        "quotes": len(report.footnotes),
        "found": sum(note.status == "found" for note in report.footnotes),
    }


async def judged(report, services):
    """A fresh second reading, which is not told whose answer it is. Empty if none could be made."""
    meter = Meter(services.settings, JUDGE_SHARE * services.settings.question_cap)

    async def get_meter(need):
        return meter if need <= meter.left else None

    bare = Report(**{name: getattr(report, name) for name in ("question", "language", "answer", "footnotes")})
    read = await read_again(bare, services, get_meter)
    reading = read.second_reading
    if not reading or reading.status != "made":
        return {}
    # "supported" and "no_claim" both leave no mark on a report, so only the reply itself tells them apart.
    opinion = structured.OPINION.parse(services.claude.replies[-1])
    findings = {each.statement: each.finding for each in opinion.judgements}
    claims = reading.judged - sum(findings.get(number + 1) == "no_claim" for number in range(reading.statements))
    return {
        "claims": claims,
        "supported": claims - len(read.doubts),
        "skipped": reading.statements - reading.judged,
        "doubts": [doubt.model_dump() for doubt in read.doubts],
    }
