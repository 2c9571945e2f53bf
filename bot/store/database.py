"""Opening SQLite or PostgreSQL, and running transactions."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite

from bot.errors import SettingsError, StoreError
from bot.text.characters import one_line

T = TypeVar("T")

_CONNECTIONS = 6
_LOCK_SECONDS = 2  # Slack waits three for an acknowledgement.
_SCRUB_SECONDS = 0.2  # Writers wait meanwhile.
_SQLITE_SETTINGS = (
    "journal_mode = WAL",
    "synchronous = NORMAL",
    "foreign_keys = ON",
    "secure_delete = ON",
    "wal_autocheckpoint = 10000",
    "journal_size_limit = 8000000",
)
# Or a replica that freezes in mid-transaction would hold its locks for ever.
_POSTGRES_SETTINGS = ("idle_in_transaction_session_timeout = '10s'", "statement_timeout = '30s'")
_MEANINGS = {"25006": "read-only", "42501": "permission denied", "53100": "disk full"}
POSTGRES_TIMEOUTS = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}


class Database:
    def __init__(self, place: Path | str) -> None:
        """Brings the tables up to date. A SQLite file is created if need be, for its owner's eyes only."""
        self.shared = isinstance(place, str)
        try:
            self._engine = _postgres(place) if isinstance(place, str) else _sqlite(place)
        except (sa.exc.ArgumentError, ValueError):
            raise SettingsError("FOOTNOTE_DATABASE_URL is malformed. Escape any @ or / in its password.") from None
        self.name = (
            self._engine.url.set(query={}).render_as_string().replace("+psycopg", "") if self.shared else str(place)
        )
        try:
            if isinstance(place, Path):
                create_private(place)
            with self._engine.begin() as connection:
                _migrate(connection)
            if not self.shared:  # From now on `run` does the waiting.
                self._engine.dispose()
                sa.event.listen(self._engine, "connect", lambda opened, _: opened.execute("PRAGMA busy_timeout = 0"))
        except (OSError, sa.exc.DBAPIError, CommandError) as error:
            self._engine.dispose()
            raise SettingsError(f"The database {self.name} cannot be opened: {_cause(error)}.") from None
        self._threads = ThreadPoolExecutor(_CONNECTIONS, thread_name_prefix="store")
        self._checkpointing = asyncio.Lock()
        self._deletions = self._scrubbed = 0

    async def run(self, work: Callable[[sa.Connection], T]) -> T:
        """One transaction. Raises StoreError.

        SQLite's runs on the event loop: it takes less time than a thread would spend on winning the interpreter's lock.
        """
        loop = asyncio.get_running_loop()
        if self.shared:
            return await loop.run_in_executor(self._threads, self._transaction, work)
        deadline = loop.time() + _LOCK_SECONDS
        while True:
            try:
                return self._transaction(work)
            except StoreError as error:
                if not str(error).startswith("SQLITE_BUSY") or loop.time() > deadline:
                    raise
            await asyncio.sleep(0.005)

    def _transaction(self, work: Callable[[sa.Connection], T]) -> T:
        try:
            with self._engine.begin() as connection:
                return work(connection)
        except (sa.exc.IntegrityError, sa.exc.DataError):  # faults of ours, which waiting would not mend
            raise
        except sa.exc.DBAPIError as error:
            # Only the code: the driver's words can quote a row.
            code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None)
            raise StoreError(_MEANINGS.get(code, code) if code else "unreachable") from None

    async def check(self) -> None:
        """Raises SettingsError if it takes no write."""
        try:
            await self.run(lambda db: db.execute(sa.text("update alembic_version set version_num = version_num")))
        except StoreError as error:
            raise SettingsError(f"The database {self.name} cannot be written: {error}.") from None

    async def checkpoint(self, *, scrub: bool = False) -> None:
        """Moves SQLite's log into its file, which waits for the disk.

        Unless scrubbed, the log keeps deleted text. A scrub that a reader prevents is made up for by the next call.
        """

        def checkpoint(mode: str) -> bool:
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.name, timeout=_SCRUB_SECONDS)) as connection:
                return not connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]
            return False

        self._deletions += scrub
        if not self.shared:
            async with self._checkpointing:
                deletions = self._deletions
                mode = "TRUNCATE" if deletions > self._scrubbed else "PASSIVE"
                if await asyncio.get_running_loop().run_in_executor(self._threads, checkpoint, mode):
                    self._scrubbed = deletions

    def close(self) -> None:
        self._threads.shutdown()
        self._engine.dispose()


def upsert(db: sa.Connection, table: sa.Table, *replaced: str) -> sa.Insert:
    """Where its key is taken, a row replaces these columns, or with none is dropped."""
    return _upsert(db.dialect.name, table, replaced)


@cache
def _upsert(dialect: str, table: sa.Table, replaced: tuple[str, ...]) -> sa.Insert:
    new = postgresql.insert(table) if dialect == "postgresql" else sqlite.insert(table)
    if not replaced:
        return new.on_conflict_do_nothing()
    return new.on_conflict_do_update(
        index_elements=table.primary_key, set_={name: new.excluded[name] for name in replaced}
    )


def lock(db: sa.Connection, name: str) -> None:
    """Until the transaction ends. SQLite's transactions take turns as it is."""
    if db.dialect.name == "postgresql":
        db.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(f"footnote {name}"))))


def clock(db: sa.Connection) -> float:
    """The one that all replicas share."""
    if db.dialect.name == "postgresql":
        return float(db.scalar(sa.select(sa.extract("epoch", sa.func.now()))) or 0)
    return time.time()


def create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


def _sqlite(path: Path) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        hide_parameters=True,
        connect_args={"timeout": _LOCK_SECONDS},
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None
        for setting in _SQLITE_SETTINGS:
            connection.execute(f"PRAGMA {setting}")

    # The driver would leave schema changes outside the transaction, and a migration half done.
    sa.event.listen(engine, "begin", lambda connection: connection.connection.driver_connection.execute("BEGIN"))
    return engine


def _postgres(url: str) -> sa.Engine:
    if "@" in (sa.make_url(url).host or ""):  # The rest of the password would be shown as the host.
        raise ValueError
    engine = sa.create_engine(
        url, hide_parameters=True, pool_size=_CONNECTIONS, pool_pre_ping=True, connect_args=POSTGRES_TIMEOUTS
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for setting in _POSTGRES_SETTINGS:
            connection.execute(f"SET {setting}")
        connection.commit()

    return engine


def _migrate(connection: sa.Connection) -> None:
    lock(connection, "migrations")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "bot.store:migrations")
    command.upgrade(config, "head")


def _cause(error: Exception) -> str:
    if isinstance(error, CommandError):
        return "a newer Footnote has written it. Upgrade this one"
    cause = error.strerror if isinstance(error, OSError) else getattr(error, "orig", error)
    return f"{one_line(str(cause), 300)}. Fix that, or set FOOTNOTE_DATABASE_URL"
