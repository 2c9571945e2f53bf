"""`footnote doctor`: every check, each with its remedy."""

from contextlib import closing

from bot.errors import SettingsError
from bot.onboarding.claude_check import check_claude, check_fast_model, check_footnotes
from bot.research.claude.cost import check_prices
from bot.settings import Settings
from bot.slack.tokens import check_bot_token, check_event_transport, check_scopes
from bot.store.database import Database
from bot.text.characters import one_line


async def doctor(settings: Settings) -> int:
    status = 0
    for check in (_bot_token, check_event_transport, _database, _claude):
        try:
            print("ok      ", one_line(await check(settings)))
        except SettingsError as error:
            print("PROBLEM ", error)
            status = 2
    return status


async def _bot_token(settings: Settings) -> str:
    (token,) = settings.require("slack_bot_token")
    me = await check_bot_token(token, settings.slack_api_url)
    check_scopes(me)
    scopes = "Slack did not list its scopes" if me.scopes is None else "it has every scope"
    return f"SLACK_BOT_TOKEN is @{me.name} in {me.team}, and {scopes}."


async def _database(settings: Settings) -> str:
    with closing(Database(settings.database)) as database:
        await database.check()
        return f"The database is {database.name}."


async def _claude(settings: Settings) -> str:
    await check_claude(settings)
    check_prices(settings)
    await check_fast_model(settings)
    return f"{await check_footnotes(settings)} {settings.fast_model} took a structured request."
