"""The two sides' figures, side by side."""

from statistics import mean, median

from live.sides import SIDES

_NOTES = """\
Shares are of all answers together. Cost and time include failed questions; cost is at list prices.
Statements leave out headings. A quote is found only if code located it in its source's text.
Footnote's cost and time include its own second reading and page look-ups. Plain Claude is charged for no look-up.
The judge, {judge}, is charged to neither. It is Footnote's second reader, run afresh on each answer, and sees only
quotes and the text around those found. What it calls no claim, or does not judge, is in neither part of its share."""
_NO_DOWNLOADS = (
    "FOOTNOTE_DOWNLOADS is false, so no snippet was looked up and none of plain Claude's quotes can be found."
)


def table(questions, settings):
    """The comparison table, for the questions that both sides have attempted."""
    columns = [_figures([entry[name] for entry in questions]) for name in SIDES]
    rows = [("", *SIDES), *((label, *(column[label] for column in columns)) for label in columns[0])]
    lines = [f"{label:<42}" + "".join(f"{cell:>18}" for cell in cells) for label, *cells in rows]
    notes = [_NOTES.format(judge=settings.fast_model), *([] if settings.downloads else [_NO_DOWNLOADS])]
    return "\n".join([*lines, "", *notes])


def _figures(outcomes):
    def total(name):
        return sum(outcome.get(name, 0) for outcome in outcomes)

    def share(part, whole):
        return f"{total(part) / total(whole):.0%} ({total(part)}/{total(whole)})" if total(whole) else "none"

    answered = [outcome for outcome in outcomes if "failure" not in outcome]
    return {
        "Questions failed": f"{len(outcomes) - len(answered)} of {len(outcomes)}",
        "Statements cited": share("cited", "statements"),
        "Quotes found": share("found", "quotes"),
        "Claims judged supported (model-labelled)": share("supported", "claims"),
        "  answers not judged": sum("claims" not in outcome for outcome in answered),
        "  statements that the judge skipped": total("skipped"),
        "Cost of a question, mean": f"${mean(outcome['dollars'] for outcome in outcomes):.3f}",
        "Time for a question, median": f"{median(outcome['seconds'] for outcome in outcomes):.1f} s",
    }
