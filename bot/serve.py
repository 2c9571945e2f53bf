"""`footnote serve`: where the bot's parts are built and joined."""

import asyncio
import gc
import logging
import secrets
import signal
from contextlib import AsyncExitStack, suppress

from bot.errors import SettingsError, StoreError
from bot.jobs.answer import Answerer
from bot.jobs.conversation import Conversations
from bot.jobs.desk import Desk
from bot.jobs.places import Places
from bot.jobs.queue import running_queue
from bot.jobs.researcher import Researcher
from bot.jobs.upkeep import Upkeep
from bot.research.services import research_services
from bot.settings import Settings
from bot.slack.api import Identity, slack_api
from bot.slack.files import SlackFiles
from bot.slack.history import History
from bot.slack.listener import Listener
from bot.slack.progress import ProgressMessages
from bot.slack.tokens import check_bot_token, check_scopes, check_way_in
from bot.status import Health, serving_port
from bot.store.changes import Changes
from bot.store.database import Database
from bot.store.errands import Errands
from bot.store.questions import Store
from bot.store.replicas import Replicas, sole_bot
from bot.store.spending import Ledger

logger = logging.getLogger(__name__)

_DRAIN_SECONDS = 5  # Docker kills a process ten seconds after asking it to stop.


async def serve(settings: Settings) -> None:
    me, replica = await _checked(settings), secrets.token_hex(6)
    async with AsyncExitStack() as parts:
        api = await parts.enter_async_context(slack_api(settings.require("slack_bot_token")[0], settings.slack_api_url))
        files = SlackFiles(api, downloads=settings.downloads)
        services = await parts.enter_async_context(research_services(settings, files.open))
        parts.enter_context(sole_bot(settings.database))
        database = Database(settings.database)
        parts.callback(database.close)
        replicas = Replicas(database, replica)
        await database.check()
        await replicas.beat()
        parts.push_async_callback(_leave, replicas)

        store, changes = Store(database, replica), Changes(database, replica)
        conversations = Conversations(settings, History(api, me), store, changes)
        researcher = Researcher(services, store, Ledger(database, replica), conversations, Places(settings.concurrency))
        progress = ProgressMessages(settings.caps_in_words["deep_cap"])
        errands = Errands(database, replica, settings.concurrency)
        answerer = Answerer(researcher, store, changes, errands, api, me, progress)
        queue = await parts.enter_async_context(running_queue(settings, replica, answerer.job))
        desk = Desk(settings, answerer, queue)
        listener = Listener(settings, api, me, desk.submit)
        parts.callback(asyncio.create_task(Upkeep(desk, replicas).run()).cancel)
        await parts.enter_async_context(serving_port(settings, listener, Health(listener, api, replicas, queue)))
        parts.push_async_callback(answerer.tasks.drain, _DRAIN_SECONDS)
        parts.callback(queue.pause)
        parts.push_async_callback(listener.close)
        stopped = _stop_signal()
        await listener.open()
        logger.info(
            "Listening as @%s in %s. Invite it to a channel and mention it.",
            me.name,
            me.team,
            extra={"replica": replica},
        )
        gc.freeze()  # Or every full collection walks all the imported modules, and stalls the questions in hand.
        await stopped.wait()
        logger.info("Stopping. What is not done in %d s is left to the next start or another replica.", _DRAIN_SECONDS)


async def _checked(settings: Settings) -> Identity:
    me = await check_bot_token(settings.require("slack_bot_token")[0], settings.slack_api_url)
    await check_way_in(settings)
    for check in (lambda: check_scopes(me), lambda: settings.require("anthropic_api_key")):
        try:
            check()
        except SettingsError as error:
            logger.warning("%s", error)
    return me


async def _leave(replicas: Replicas) -> None:
    with suppress(StoreError):
        await replicas.leave()


def _stop_signal() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop
