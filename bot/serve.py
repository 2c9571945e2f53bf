"""`footnote serve`: where the bot's parts are built and joined."""

import asyncio
import ctypes
import gc
import logging
import platform
import secrets
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from typing import NamedTuple

from bot.errors import SettingsError, StoreError
from bot.jobs.answer import Answerer
from bot.jobs.attempt import Attempts
from bot.jobs.buttons import Buttons
from bot.jobs.context_dialog import ContextDialog
from bot.jobs.conversation import Conversations
from bot.jobs.dispatcher import Dispatcher
from bot.jobs.engine import running_engine
from bot.jobs.export import Exporter
from bot.jobs.fallback import DirectMessageFallback
from bot.jobs.feedback import FirstFeedback
from bot.jobs.limiter import ConcurrencyLimiter
from bot.jobs.maintenance import Maintenance
from bot.jobs.researcher import Researcher
from bot.jobs.signals import SignalWatcher
from bot.jobs.tasks import Tasks
from bot.jobs.workflows import Workflows
from bot.research.services import Services, research_services
from bot.settings import Settings
from bot.slack.api import Identity, SlackApi, slack_api
from bot.slack.files import SlackFiles
from bot.slack.history import History
from bot.slack.listener import Listener
from bot.slack.progress import ProgressMessages
from bot.slack.tokens import check_bot_token, check_event_transport, check_scopes
from bot.status import Health, serving_port
from bot.store.actions import Actions
from bot.store.changes import Changes
from bot.store.database import Database
from bot.store.replicas import Replicas, sole_bot
from bot.store.requests import Requests
from bot.store.spending import Ledger
from bot.store.uploads import Uploads

logger = logging.getLogger(__name__)

_LOOKUP_THREADS = 64  # so that a few slow DNS look-ups hold up no others
_M_ARENA_MAX = -8
_DRAIN_SECONDS = 5  # Docker kills a process ten seconds after asking it to stop.


async def serve(settings: Settings) -> None:
    _share_one_heap()
    me, replica = await _checked(settings), secrets.token_hex(6)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_LOOKUP_THREADS))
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

        tasks = Tasks()
        jobs = _build_jobs(settings, api, me, services, database, replica, tasks)
        jobs.workflows.register()
        await parts.enter_async_context(running_engine(settings.database, replica))
        await jobs.workflows.schedule()
        listener = Listener(settings, api, me, jobs.dispatcher.dispatch)
        for loop in (jobs.maintenance.run(), jobs.signals.run()):
            parts.callback(asyncio.create_task(loop).cancel)
        await parts.enter_async_context(serving_port(settings, listener, Health(listener, api, replicas)))
        parts.push_async_callback(tasks.drain, _DRAIN_SECONDS)
        parts.callback(jobs.workflows.stop_answering)
        parts.push_async_callback(listener.close)
        stopped = _stop_signal()
        await listener.open()
        logger.info(
            "Listening as @%s in %s. Invite it to a channel and mention it.",
            me.name,
            me.team,
            extra={"replica": replica},
        )
        gc.freeze()  # Or every full collection walks all the imported modules, and stalls the running questions.
        await stopped.wait()
        logger.info("Stopping. What is not done in %d s is left to the next start or another replica.", _DRAIN_SECONDS)


class _Jobs(NamedTuple):
    dispatcher: Dispatcher
    workflows: Workflows
    signals: SignalWatcher
    maintenance: Maintenance


def _build_jobs(
    settings: Settings, api: SlackApi, me: Identity, services: Services, database: Database, replica: str, tasks: Tasks
) -> _Jobs:
    requests, actions = Requests(database, settings.concurrency), Actions(database, settings.concurrency)
    changes, ledger, signals = Changes(database), Ledger(database, replica), SignalWatcher(requests)
    progress = ProgressMessages(settings.formatted_caps["deep_cap"])
    feedback = FirstFeedback(api, me, requests, changes, progress, tasks)
    context_dialog = ContextDialog(api, uploads := Uploads(database))
    buttons = Buttons(settings, api, me, requests, actions, changes, feedback, context_dialog, tasks)

    conversations = Conversations(settings, History(api, me), requests, changes)
    limiter = ConcurrencyLimiter(settings.concurrency)
    researcher = Researcher(settings, services, requests, ledger, conversations, limiter, signals)
    fallback = DirectMessageFallback(api, me, actions, feedback)
    answerer = Answerer(settings, researcher, requests, changes, progress, fallback)
    attempts = Attempts(settings, api, me, requests, feedback, progress)
    return _Jobs(
        Dispatcher(requests, changes, buttons, feedback, signals, uploads),
        Workflows(attempts, answerer, Exporter(requests), changes, context_dialog, tasks, settings.retention_days),
        signals,
        Maintenance(Replicas(database, replica), requests, progress),
    )


async def _checked(settings: Settings) -> Identity:
    me = await check_bot_token(settings.require("slack_bot_token")[0], settings.slack_api_url)
    await check_event_transport(settings)
    for check in (lambda: check_scopes(me), lambda: settings.require("anthropic_api_key")):
        try:
            check()
        except SettingsError as error:
            logger.warning("%s", error)
    return me


def _share_one_heap() -> None:
    """Sets glibc's MALLOC_ARENA_MAX to 1. Otherwise each thread keeps the memory that it used in a burst."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


async def _leave(replicas: Replicas) -> None:
    with suppress(StoreError):
        await replicas.leave()


def _stop_signal() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop
