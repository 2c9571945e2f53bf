"""`footnote serve`: where the bot's parts are built and joined."""

import asyncio
import gc
import logging
import signal
from contextlib import AsyncExitStack

from bot.errors import SettingsError
from bot.jobs.answer import Answerer
from bot.jobs.queue import running_jobs
from bot.research.services import research_services
from bot.settings import Settings
from bot.slack.api import slack_api
from bot.slack.files import SlackFiles
from bot.slack.listener import listening
from bot.slack.people import People
from bot.slack.tokens import check_app_token, check_bot_token, check_scopes
from bot.store.database import Database
from bot.store.questions import Store

logger = logging.getLogger(__name__)


async def serve(settings: Settings) -> None:
    bot_token, app_token = settings.require("slack_bot_token", "slack_app_token")
    me = await check_bot_token(bot_token, settings.slack_api_url)
    await check_app_token(app_token, settings.slack_api_url)
    for check in (lambda: check_scopes(me), lambda: settings.require("anthropic_api_key")):
        try:
            check()
        except SettingsError as error:
            logger.warning("%s", error)

    async with AsyncExitStack() as parts:
        database = Database(settings.database_path)
        parts.callback(database.close)
        api = await parts.enter_async_context(slack_api(bot_token, settings.slack_api_url))
        services = await parts.enter_async_context(
            research_services(settings, SlackFiles(api, downloads=settings.downloads).open)
        )
        jobs = await parts.enter_async_context(running_jobs(Answerer(services, Store(database), api, me, People(api))))
        await parts.enter_async_context(listening(settings, app_token, api, me, jobs.submit))
        logger.info("Listening as @%s in %s. Invite it to a channel and mention it.", me.name, me.team)
        gc.freeze()  # Or every full collection walks all the imported modules, and stalls the questions in hand.
        await _until_stopped()


async def _until_stopped() -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    await stop.wait()
