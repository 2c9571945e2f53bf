"""The queue of jobs, in DBOS. Our tables hold the content and the state, and the job engine only ids."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, closing
from contextvars import Context
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

from bot.errors import SettingsError, StoreError
from bot.settings import Settings
from bot.store.database import POSTGRES_TIMEOUTS, create_private

Job = Callable[[str], asyncio.Task[None]]

_QUEUE = "questions"
# Left to DBOS, the version follows the workflow's source, and any edit strands the jobs in flight.
_VERSION = "1"
_POLL_SECONDS = 0.5  # A job that is enqueued here, or follows one that ended here, does not wait for this.
_WAKE_SECONDS = 0.02
_JOBS_A_PLACE = 4  # A job also waits for money, and for Slack.
_ENQUEUED_AT_ONCE = 4
_THREADS = 64  # which name look-ups share. Left alone, a burst starts one for each question.
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class _JobsConnection(sqlite3.Connection):
    """It does not wait for the disk. A job that a power cut loses is enqueued again by the sweep."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute("PRAGMA synchronous = NORMAL")


class Queue:
    def __init__(self, job: Job, file: Path | None) -> None:
        """`job` must be safe to run twice, even at once. DBOS never cancels it: that would overlap with the next."""
        self.paused = False
        self._file = file
        self._enqueueing = asyncio.Semaphore(_ENQUEUED_AT_ONCE)
        self._woken_at = 0.0  # last, or next
        self._closing = asyncio.Event()

        @DBOS.workflow(name="answer")
        async def answer(request_id: str) -> None:
            # It has no steps, since the store holds what has been done. And whatever happens, it ends well: DBOS would
            # store an error's text. The sweep sees what is left undone.
            if not self.paused:
                await asyncio.wait([Context().run(job, request_id)])
            if self.paused:
                await self._closing.wait()
            self._wake(after=_WAKE_SECONDS)

        self._workflow = answer

    async def enqueue(self, request_id: str, conversation: str) -> None:
        """Does nothing if the job exists. One conversation has one job running at a time, on any replica."""
        async with self._enqueueing:
            with SetWorkflowID(request_id), SetEnqueueOptions(queue_partition_key=conversation):
                await DBOS.enqueue_workflow_async(_QUEUE, self._workflow, request_id)
        self._wake()

    async def jobs(self) -> dict[str, str | None]:
        """Those that have not ended, each with the replica that is running it. The others are deleted."""
        found = await DBOS.list_workflows_async(load_input=False, load_output=False)
        if ended := [job.workflow_id for job in found if job.status in _ENDED]:
            await DBOS.delete_workflows_async(ended)
        return {
            job.workflow_id: job.executor_id if job.status == "PENDING" else None
            for job in found
            if job.status not in _ENDED
        }

    async def recover(self, replicas: Collection[str]) -> int:
        """Puts dead replicas' jobs back in the queue."""
        recovered = await DBOS.recover_workflows_async(list(replicas))
        self._wake()
        return len(recovered)

    async def check(self) -> None:
        """Raises StoreError if the engine's own file takes no write."""

        def write(file: Path) -> None:
            with closing(sqlite3.connect(file, timeout=2)) as connection:
                connection.execute("PRAGMA user_version = 0")

        try:
            if self._file:
                await asyncio.to_thread(write, self._file)
        except sqlite3.Error as error:
            raise StoreError(error.sqlite_errorname) from None

    def pause(self) -> None:
        """Jobs that DBOS hands us from now on are left for the next start, or another replica."""
        self.paused = True

    async def close(self) -> None:
        self.pause()
        # DBOS stops taking jobs at once, then waits for those that it has to end.
        destroyed = asyncio.ensure_future(
            asyncio.to_thread(DBOS.destroy, destroy_registry=True, workflow_completion_timeout_sec=2)
        )
        await asyncio.wait([destroyed], timeout=0.1)
        self._closing.set()
        await destroyed

    def _wake(self, after: float = 0) -> None:
        """Each waking costs a query, so those of a burst are made as one."""
        loop = asyncio.get_running_loop()
        if self._woken_at < loop.time() + after:
            self._woken_at = max(loop.time() + after, self._woken_at + _WAKE_SECONDS)
            loop.call_at(self._woken_at, lambda: self.paused or DBOS.wake_queue(_QUEUE))


def check_jobs_file(database: Path) -> Path:
    """With SQLite the engine has a file of its own, so that its writes never hold up an acknowledgement."""
    path = database.with_suffix(".jobs" + database.suffix)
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
async def running_queue(settings: Settings, replica: str, job: Job) -> AsyncIterator[Queue]:
    config: DBOSConfig = {
        "name": "footnote",
        "application_version": _VERSION,
        "executor_id": replica,
        "serializer": DBOSPortableJSONSerializer(),  # By default results are pickled.
        "log_level": "WARNING",
        "max_executor_threads": _THREADS,
    }
    file = None
    if isinstance(place := settings.database, Path):
        file = check_jobs_file(place)
        config["system_database_url"] = sa.URL.create("sqlite", database=str(file)).render_as_string()
        # With several connections, its threads would take turns by sleeping on SQLite's lock.
        config |= {"sys_db_pool_size": 1, "db_engine_kwargs": {"connect_args": {"factory": _JobsConnection}}}
    else:
        config |= {"system_database_url": place, "sys_db_pool_size": 6, "use_listen_notify": False}
        config["db_engine_kwargs"] = {"connect_args": dict(POSTGRES_TIMEOUTS)}
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # or it installs a handler that bypasses our formatter
    DBOS(config=config)
    queue = Queue(job, file)
    try:
        DBOS.launch()
        await DBOS.register_queue_async(
            _QUEUE,
            worker_concurrency=settings.concurrency * _JOBS_A_PLACE,
            partition_concurrency=1,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update",
        )
        yield queue
    finally:
        await queue.close()
