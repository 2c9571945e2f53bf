"""Which processes are alive. Nothing tells of a dead one but its silence."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from bot.errors import SettingsError
from bot.store.database import Database, clock, create_private, upsert
from bot.store.spending import release_all
from bot.store.tables import replicas

SILENCE_SECONDS = 15
_HANDOVER_SECONDS = 15  # for a bot that is being replaced to finish its drain


class Replicas:
    def __init__(self, database: Database, replica: str) -> None:
        self._database = database
        self._replica = replica

    async def beat(self) -> None:
        def update(db: sa.Connection) -> None:
            db.execute(upsert(db, replicas, "seen_at"), {"id": self._replica, "seen_at": clock(db)})

        await self._database.run(update)
        await self._database.checkpoint()

    async def alive(self) -> set[str]:
        """Strikes off the silent ones, and frees the money that they had reserved."""

        def update(db: sa.Connection) -> set[str]:
            # A SQLite file has one bot, so any other is dead.
            silent = replicas.c.seen_at < clock(db) - SILENCE_SECONDS if self._database.shared else sa.true()
            struck = db.scalars(
                sa.delete(replicas).where(silent, replicas.c.id != self._replica).returning(replicas.c.id)
            ).all()
            if struck:
                release_all(db, struck)
            return set(db.scalars(sa.select(replicas.c.id)))

        return await self._database.run(update)

    async def leave(self) -> None:
        """So that the others need not wait out the silence."""

        def update(db: sa.Connection) -> None:
            db.execute(sa.delete(replicas).where(replicas.c.id == self._replica))
            release_all(db, [self._replica])

        await self._database.run(update)


@contextmanager
def sole_bot(place: Path | str) -> Iterator[None]:
    """Keeps a second bot away from a SQLite file. The system releases the lock however the process ends."""
    if isinstance(place, str):
        yield
        return
    path = place.with_name(place.name + ".lock")
    try:
        create_private(path)
        connection = sqlite3.connect(path, timeout=_HANDOVER_SECONDS)
    except (OSError, sqlite3.Error) as error:
        raise SettingsError(
            f"The database {place} cannot be opened: {error}. Fix that, or set FOOTNOTE_DATABASE_URL."
        ) from None
    with closing(connection):
        try:
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error:
            raise SettingsError(f"Another bot is using {place}. Stop it, or use PostgreSQL to run several.") from None
        yield
