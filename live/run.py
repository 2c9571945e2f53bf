"""One run: consent, the checks, the comparison, and what came of them."""

from collections import Counter

from bot.errors import SettingsError
from bot.research.services import research_services
from bot.slack.api import slack_api
from bot.sources.disk import NamedFiles
from live.budget import Budget, OverBudget
from live.channel import Channel
from live.checks import FAILS, HOLDS, UNSETTLED, run_check
from live.compare import compare
from live.plan import plan_of
from live.results import Results, stand_in_warning
from live.table import table


async def run(options, settings, person):
    """Returns the exit status: 1 if an assumption does not hold, or the budget ended the comparison."""
    plan = plan_of(options, settings, person)
    async with research_services(settings, NamedFiles().open) as services:
        print("\n\n".join(filter(None, [stand_in_warning(settings), *plan.notices])), end="\n\n", flush=True)
        if not (options.yes or await _agrees(person)):
            print("Nothing was spent or posted.")
            return 0
        budget = Budget(plan.budget)
        results = Results(settings, budget)
        results.save()  # A folder that cannot be written should show before anything is spent.
        try:
            await _run_checks(plan, options.channel, person, services, budget, results)
            await compare(plan.questions, services, budget, results)
        except OverBudget:
            print("Stopped: what is left of the budget does not cover more.")
            return 1
        finally:
            results.save()
            _print_summary(plan, results, settings, budget)
    return int(any(check["verdict"] == FAILS for check in results.checks))


async def _agrees(person):
    if not person.present:
        raise SettingsError("There is no terminal to ask at, so nothing was spent or posted. To agree, give --yes.")
    return (await person.ask("Go ahead? [y/N]")).lower() in ("y", "yes")


async def _run_checks(plan, channel_id, person, services, budget, results):
    settings = services.settings
    for check, reason in plan.omitted:
        results.add_check(check, UNSETTLED, reason)
    for check in plan.checks:
        if check.part == "claude":
            targets = [budget.metered(services), person] if check.needs_person else [budget.metered(services)]
            results.add_check(check, *await run_check(check, *targets))
            continue
        async with slack_api(*settings.require("slack_bot_token"), settings.slack_api_url) as api:
            channel = Channel(channel_id, api, settings, person)
            try:
                results.add_check(check, *await run_check(check, channel))
                await channel.clear()
            finally:
                await channel.clear()  # An interruption may have come during the first.


def _print_summary(plan, results, settings, budget):
    if verdicts := Counter(check["verdict"] for check in results.checks):
        print("\nChecks: " + "; ".join(f"{verdict}: {verdicts[verdict]}" for verdict in (HOLDS, FAILS, UNSETTLED)))
    if warning := stand_in_warning(settings):
        print(f"\n{warning}")
    if complete := [entry for entry in results.questions if entry["complete"]]:
        print(f"\n{settings.model}, on {len(complete)} of {len(plan.questions)} questions\n{table(complete, settings)}")
    print(f"\nSpent ${budget.spent:.2f} of ${budget.limit:.2f}. The results and the answers are in {results.path}")
