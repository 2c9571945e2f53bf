"""What a run is going to do, and the most that it may spend."""

import argparse
import math
import re
from dataclasses import dataclass

from bot.errors import SettingsError
from live import claude_checks, person_checks, request_checks, slack_checks
from live.compare import QUESTIONS, most_for_a_question

# Those that need a person come first, so that they can then walk away.
CHECKS = [*person_checks.CHECKS, *slack_checks.CHECKS, *request_checks.CHECKS, *claude_checks.CHECKS]
_PARTS = ("slack", "claude", "compare")
_POSTING = """\
The Slack checks post test messages in {channel} and nowhere else, and remove them. Choose a quiet channel that the bot
is in: all the checks together post about 140, most of them in threads, and Slack's rate limits make that take minutes.
Stop the bot first. A running one would compete for Slack's events, and answer those meant for the checks."""
_SPENDING = """\
This may spend up to ${budget:.2f} on Claude, at list prices. By FOOTNOTE_QUESTION_CAP_USD:
  checks: {checks} × ${cap:.2f}; questions: {questions} × ${each:.2f}, for both sides and their judge.
It stops at that budget. A request cannot be capped once it is sent, so the last one can go beyond it."""


def read_options(arguments=None):
    listed = "\n".join(f"  {c.name:<18}{c.assumption}{' (needs you)' if c.needs_person else ''}" for c in CHECKS)
    parser = argparse.ArgumentParser(
        prog="python -m live",
        description="Settle what the stand-ins assume, then compare Footnote with plain Claude. Asks before spending.",
        epilog=f"checks:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add, names = parser.add_argument, [*_PARTS, *(check.name for check in CHECKS)]
    add("--channel", metavar="ID", help="the channel that the Slack checks may post in, like C0123ABCD")
    add("--only", nargs="+", choices=names, default=_PARTS, metavar="NAME", help="slack, claude, compare, or a check")
    add("--questions", type=int, default=len(QUESTIONS), metavar="N", help="compare only the first N questions")
    add("--budget", type=float, default=math.inf, metavar="DOLLARS", help="stop sooner than the caps would")
    add("--yes", action="store_true", help="spend and post without asking")
    options = parser.parse_args(arguments)
    if options.questions < 1 or not options.budget > 0:
        parser.error("--questions and --budget must be above zero")
    if options.channel is not None and not re.fullmatch(r"[CG][A-Z0-9]+", options.channel):
        parser.error("--channel takes an id like C0123ABCD, which Slack shows in the channel's details")
    return options


@dataclass(frozen=True)
class Plan:
    """The checks and questions of a run, its budget, and the notices shown before asking for consent."""

    checks: list
    omitted: list  # pairs of a check and the reason why it cannot run
    questions: list
    budget: float
    notices: list


def plan_of(options, settings, person):
    reasons = {check: _obstacle(check, options, settings, person) for check in CHECKS if _is_chosen(check, options)}
    checks = [check for check, reason in reasons.items() if not reason]
    questions, notices = QUESTIONS[: options.questions] if "compare" in options.only else [], []
    if questions and not settings.anthropic_api_key:
        questions, notices = [], ["The comparison is left out: ANTHROPIC_API_KEY is not set."]
    if not (checks or questions):
        obstacles = (f"A check cannot run: {reason}." for reason in dict.fromkeys(reasons.values()))
        raise SettingsError("\n".join([*obstacles, *notices]))
    notices += [f"Some checks are left out: {reason}." for reason in dict.fromkeys(reasons.values()) if reason]
    paid, cap, each = sum(c.part == "claude" for c in checks), settings.question_cap, most_for_a_question(settings)
    budget = min(options.budget, paid * cap + len(questions) * each)
    if questions and budget < each:
        raise SettingsError(f"A question needs a --budget of ${each:.2f}, or a lower FOOTNOTE_QUESTION_CAP_USD.")
    if paid < len(checks):
        notices.append(_POSTING.format(channel=options.channel))
    if budget:
        notices.append(_SPENDING.format(budget=budget, checks=paid, cap=cap, questions=len(questions), each=each))
    return Plan(checks, [pair for pair in reasons.items() if pair[1]], questions, budget, notices)


def _is_chosen(check, options):
    return check.part in options.only or check.name in options.only


def _obstacle(check, options, settings, person):
    if check.part == "claude" and not settings.anthropic_api_key:
        return "ANTHROPIC_API_KEY is not set"
    if check.part == "slack" and not settings.slack_bot_token:
        return "SLACK_BOT_TOKEN is not set"
    if check.part == "slack" and not options.channel:
        return "no --channel is named"
    return "nobody is at a terminal" if check.needs_person and not person.present else None
