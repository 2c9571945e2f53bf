"""`footnote usage`: what has been spent, by person, channel, day and step."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import get_args

from bot.errors import SettingsError, StoreError
from bot.report import cached_share
from bot.settings import Settings
from bot.store.database import Database
from bot.store.spending import Grouping, Ledger


async def usage(settings: Settings, days: int | None, as_json: bool) -> None:
    """Print the spending of the last `days` days, or of this month if `days` is None."""
    today = datetime.now(UTC).date()
    since = today - timedelta(days=days - 1) if days else today.replace(day=1)
    if isinstance(settings.database, Path) and not settings.database.exists():
        raise SettingsError(f"There is no database at {settings.database}. Set FOOTNOTE_DATABASE_URL as for the bot.")
    with closing(Database(settings.database)) as database:
        try:
            groups = {name: await Ledger(database).totals(name, since) for name in get_args(Grouping)}
            steps = await Ledger(database).by_step(since)
        except StoreError as error:
            raise SettingsError(f"The database {database.name} cannot be read: {error}.") from None
    count, dollars = sum(row[1] for row in groups["day"]), sum(row[2] for row in groups["day"])
    if as_json:
        lists = {
            f"by_{name}": [dict(zip((name, "questions", "usd"), row, strict=True)) for row in rows]
            for name, rows in groups.items()
        }
        lists["by_step"] = [step.model_dump() | {"usd": round(step.usd, 6)} for step in steps]
        totals = {
            "since": str(since),
            "questions": count,
            "usd": round(dollars, 6),
            "cached_share": cached_share(steps),
        }
        print(json.dumps(totals | lists, indent=2))
        return
    cap = "" if days else f", of the month's ${settings.monthly_cap:,.2f}"
    print(f"Since {since} (UTC): ${dollars:,.2f}{cap}. Questions: {count:,}.")
    for name, rows in groups.items():
        if rows:
            print(f"\n{name.capitalize():14}{'Questions':>10}{'Spent':>12}")
            print(*(f"{label:14}{number:10,}{f'${spent:,.2f}':>12}" for label, number, spent in rows), sep="\n")
    if steps:
        print(f"\n{'Step':14}{'Cached':>10}{'Spent':>12}")
        for label, costs in (*((step.step, [step]) for step in steps), ("all", steps)):
            print(f"{label:14}{cached_share(costs):10.0%}{f'${sum(cost.usd for cost in costs):,.2f}':>12}")
