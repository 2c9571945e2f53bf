"""The heartbeats that tell which processes are alive. DBOS itself does not notice a dead one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from bot.errors import SettingsError
from bot.store.database import Database, clock, create_private, upsert
from bot.store.jobs import working_replicas
from bot.store.spending import release_all
from bot.store.tables import replicas

SILENCE_SECONDS = 15
_HANDOVER_SECONDS = 15  # for a bot that is being replaced to finish its drain


class Census(NamedTuple):
    """How many replicas are alive, and which of the dead still hold jobs."""

    alive: int
    dead_with_jobs: set[str]


class Replicas:
    """The table of heartbeats, as one replica uses it."""

    def __init__(self, database: Database, replica: str) -> None:
        self._database = database
        self._replica = replica

    async def beat(self) -> None:
        def update(db: sa.Connection) -> None:
            db.execute(upsert(db, replicas, "seen_at"), {"id": self._replica, "seen_at": clock(db)})

        await self._database.write(update)
        await self._database.checkpoint()

    async def census(self) -> Census:
        """Removes the replicas that have been silent too long, and frees the money that they had reserved."""

        def update(db: sa.Connection) -> Census:
            working = working_replicas(db)  # First, since a replica has a heartbeat before it has a job.
            # A SQLite file has one bot, so any other is dead.
            silent = replicas.c.seen_at < clock(db) - SILENCE_SECONDS if self._database.shared else sa.true()
            removed = db.scalars(
                sa.delete(replicas).where(silent, replicas.c.id != self._replica).returning(replicas.c.id)
            ).all()
            if removed:
                release_all(db, removed)
            alive = set(db.scalars(sa.select(replicas.c.id)))
            return Census(len(alive), working - alive)

        return await self._database.write(update)

    async def leave(self) -> None:
        """Removes this replica at once, so that the others need not wait before they take over its jobs."""

        def update(db: sa.Connection) -> None:
            db.execute(sa.delete(replicas).where(replicas.c.id == self._replica))
            release_all(db, [self._replica])

        await self._database.write(update)


@contextmanager
def sole_bot(location: Path | str) -> Iterator[None]:
    """Keeps a second bot away from a SQLite file. The system releases the lock however the process ends."""
    if isinstance(location, str):
        yield
        return
    path = location.with_name(location.name + ".lock")
    try:
        create_private(path)
        connection = sqlite3.connect(path, timeout=_HANDOVER_SECONDS)
    except (OSError, sqlite3.Error) as error:
        raise SettingsError(
            f"The database {location} cannot be opened: {error}. Fix that, or set FOOTNOTE_DATABASE_URL."
        ) from None
    with closing(connection):
        try:
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error:
            raise SettingsError(
                f"Another bot is using {location}. Stop it, or use PostgreSQL to run several."
            ) from None
        yield
