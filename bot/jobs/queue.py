"""From a stored request to a DBOS job. Our tables hold the content, and the job engine only ids."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

from bot.errors import SettingsError
from bot.jobs.answer import Answerer
from bot.report import Request
from bot.settings import Settings
from bot.store.database import create_private

logger = logging.getLogger(__name__)

_QUEUE = "questions"
# Left to DBOS, the version follows the workflow's source, and any edit strands the jobs in flight.
# Under one version the workflow's steps must stay the same.
_VERSION = "1"


class Jobs:
    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self._tasks: set[asyncio.Task[None]] = set()
        self._last_admitted: dict[str, asyncio.Task[None]] = {}

        @DBOS.step(name="respond")
        async def respond(request_id: str) -> None:
            try:
                await self._start(answerer.respond(request_id))
            except Exception:  # DBOS would store and log its text. The request stays unfinished for the next start.
                logger.exception("%s: the job failed", request_id)

        @DBOS.workflow(name="answer")
        async def answer(request_id: str) -> None:
            await respond(request_id)

        self._workflow = answer

    async def submit(self, request: Request) -> None:
        """Returns, for Slack's acknowledgement, as soon as the request is stored."""
        if await self._answerer.store.add(request):
            self._admit_soon(request, new=True)

    async def resume(self) -> None:
        """Take up what an earlier process stored. Enqueueing a job that exists does nothing."""
        for request in await self._answerer.store.unfinished():
            job = await DBOS.get_workflow_status_async(request.id)
            if job and job.status in ("SUCCESS", "ERROR", "CANCELLED"):  # It ended with its request unfinished.
                await DBOS.delete_workflow_async(request.id)
            self._admit_soon(request, new=False)

    async def abandon(self) -> None:
        """Leave the work in hand to the next start, before its connections close and it takes that for a failure."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _admit_soon(self, request: Request, *, new: bool) -> None:
        earlier = self._last_admitted.get(request.conversation)
        self._last_admitted[request.conversation] = self._start(self._admit(request, new, earlier))

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _admit(self, request: Request, new: bool, earlier: asyncio.Task[None] | None) -> None:
        try:
            # Enqueueing first would make a burst wait four times as long for a sign of life.
            if new:
                await self._answerer.greet(request)
            if request.kind != "question":
                await self._answerer.respond(request.id)
            if earlier:
                await earlier
            if request.kind == "question":
                await self._enqueue(request)
        except Exception:
            logger.exception("%s: could not be started; it is kept for the next start", request.id)
        finally:
            if self._last_admitted.get(request.conversation) is asyncio.current_task():
                del self._last_admitted[request.conversation]

    async def _enqueue(self, request: Request) -> None:
        with SetWorkflowID(request.id), SetEnqueueOptions(queue_partition_key=request.conversation):
            await DBOS.enqueue_workflow_async(_QUEUE, self._workflow, request.id)
        DBOS.wake_queue(_QUEUE)


def check_jobs_file(settings: Settings) -> Path:
    """The engine has a file of its own, so that its writes never hold up an acknowledgement."""
    path = settings.database_path.with_suffix(".jobs" + settings.database_path.suffix)
    try:
        create_private(path)
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
    except (OSError, sqlite3.Error) as error:
        raise SettingsError(
            f"The job file {path} cannot be opened: {error}. It holds only ids, so it is safe to delete."
        ) from None
    return path


@asynccontextmanager
async def running_jobs(answerer: Answerer) -> AsyncIterator[Jobs]:
    settings = answerer.services.settings
    path = check_jobs_file(settings)
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # or it installs a handler that bypasses our formatter
    DBOS(
        config={
            "name": "footnote",
            "system_database_url": sa.URL.create("sqlite", database=str(path)).render_as_string(),
            "application_version": _VERSION,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
        }
    )
    jobs = Jobs(answerer)
    try:
        DBOS.launch()
        await DBOS.register_queue_async(
            _QUEUE, worker_concurrency=settings.concurrency, partition_concurrency=1, on_conflict="always_update"
        )
        await jobs.resume()
        yield jobs
    finally:
        await asyncio.to_thread(DBOS.destroy, destroy_registry=True)
        await jobs.abandon()
