"""The comparison: each question is answered by Footnote and by plain Claude, and both answers are judged."""

import time
import tomllib
from pathlib import Path

from live.budget import OverBudget
from live.checks import cause_of
from live.measure import JUDGE_SHARE, counted, judged
from live.sides import SIDES

QUESTIONS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))["questions"]


def most_for_a_question(settings):
    return len(SIDES) * settings.question_cap * (1 + JUDGE_SHARE)


async def compare(questions, services, budget, results):
    """Starts a question only if the budget covers both sides, so that the first cannot starve the second."""
    for number, text in enumerate(questions, 1):
        budget.require(most_for_a_question(services.settings))
        print(f"{number}/{len(questions)} {text}", flush=True)
        results.questions.append(entry := {"question": text, "complete": False})
        for name, side in SIDES.items():
            report, entry[name] = await _answered(side, text, budget.metered(services))
            results.save()
            if report:
                entry[name] |= await _judgement_or_failure(judged(report, budget.metered(services)))
            print(results.without_secrets(f"    {name}: {_in_brief(entry[name])}"), flush=True)
        entry["complete"] = True
        results.save()


async def _answered(side, text, services):
    started = time.monotonic()
    try:
        report, seconds = await side(text, services)
        outcome = counted(report) | {"report": report.model_dump(mode="json")}
    except OverBudget:
        raise
    except Exception as error:
        report, seconds, outcome = None, time.monotonic() - started, {"failure": cause_of(error)}
    return report, {"dollars": services.claude.dollars, "seconds": seconds} | outcome


async def _judgement_or_failure(judging):
    try:
        return await judging
    except OverBudget:
        raise
    except Exception as error:
        return {"unjudged": cause_of(error)}


def _in_brief(outcome):
    ending = f"failed ({outcome['failure']})" if "failure" in outcome else "answered"
    return f"{ending}, ${outcome['dollars']:.3f}, {outcome['seconds']:.0f} s"
