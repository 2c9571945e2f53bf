"""Starting and stopping DBOS, the job engine. It holds only ids; the store holds the content.

Its async methods are avoided on the bot's event loop: they would make DBOS's few threads serve DNS look-ups too.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig

from bot.store.database import NO_ROOM, POSTGRES_TIMEOUTS, error_code, sqlite_engine
from bot.store.jobs import APPLICATION, QUEUE, SERIALIZER, VERSION

EXPIRY = "expiry"  # the name of that workflow, and of its schedule
_POLL_SECONDS = 0.5  # A job that this process enqueues does not wait for this: see `wake_queue`.
_CONNECTIONS = 6  # to PostgreSQL, and the threads that use them. Without a cap, a burst starts one for each question.
_ENDED = ["SUCCESS", "ERROR", "CANCELLED"]


@asynccontextmanager
async def running_engine(database: Path | str, replica: str) -> AsyncIterator[None]:
    """The workflows must have been registered."""
    config: DBOSConfig = {
        "name": APPLICATION,
        "application_version": VERSION,
        "executor_id": replica,
        "serializer": SERIALIZER,
        "log_level": "WARNING",
        "max_executor_threads": _CONNECTIONS,
        "use_listen_notify": False,
    }
    if isinstance(database, Path):
        config["system_database_engine"] = engine = _sqlite(database)
        config["system_database_url"] = engine.url.render_as_string()
    else:
        config |= {"system_database_url": database, "sys_db_pool_size": _CONNECTIONS}
        config["db_engine_kwargs"] = {"connect_args": dict(POSTGRES_TIMEOUTS)}
    DBOS(config=config)
    try:
        # From a thread, so that DBOS runs workflows on an event loop of its own. It starts them one at a time, each
        # after a turn of that loop, and under load a turn of the bot's loop is slow.
        await asyncio.to_thread(DBOS.launch)
        await asyncio.to_thread(
            DBOS.register_queue,
            QUEUE,
            partition_concurrency=1,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update",
        )
        yield
    finally:
        await asyncio.to_thread(DBOS.destroy, destroy_registry=True)


def wake_queue() -> None:
    """Has DBOS look for jobs now, and not at its next poll."""
    DBOS.wake_queue(QUEUE)


async def expire_now() -> None:
    """Has the expiry workflow run now, and not at its next time."""
    await asyncio.to_thread(DBOS.trigger_schedule, EXPIRY)
    wake_queue()


async def recover_jobs(dead_replicas: Collection[str]) -> int:
    """Puts their jobs back in the queue, and returns how many there were."""
    recovered = await asyncio.to_thread(DBOS.recover_workflows, list(dead_replicas))
    wake_queue()
    return len(recovered)


async def delete_ended_jobs() -> None:
    if ended := await asyncio.to_thread(DBOS.list_workflows, status=_ENDED, load_input=False, load_output=False):
        await asyncio.to_thread(DBOS.delete_workflows, [job.workflow_id for job in ended])


def _sqlite(path: Path) -> sa.Engine:
    """One connection: with several, DBOS's threads would take turns by sleeping on SQLite's lock."""
    engine = sqlite_engine(path, {"timeout": 30, "isolation_level": "IMMEDIATE"}, pool_size=1, max_overflow=0)

    @sa.event.listens_for(engine, "handle_error")
    def wait_for_room(context: sa.engine.ExceptionContext) -> None:
        """DBOS waits out a locked database, but would give a job up on a full disk."""
        if error_code(context.original_exception).startswith(NO_ROOM):
            raise sqlite3.OperationalError("the disk is full, so the database is locked")

    return engine
