"""Opening SQLite or PostgreSQL, and running transactions."""

import asyncio
import logging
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
from dbos import DBOS
from sqlalchemy.dialects import postgresql, sqlite

from bot.errors import SettingsError, StoreError, StoreFullError
from bot.text.characters import one_line

T = TypeVar("T")

_CONNECTIONS = 6
_LOCK_SECONDS = 2  # Slack waits three for an acknowledgement.
_BUSY_MILLISECONDS = 20  # for which the event loop stands still while DBOS ends a write of its own
_SCRUB_SECONDS = 0.2  # Writers wait meanwhile.
_SQLITE_SETTINGS = (
    "journal_mode = WAL",
    "synchronous = NORMAL",
    "foreign_keys = ON",
    "secure_delete = ON",
    "wal_autocheckpoint = 10000",
    "journal_size_limit = 8000000",
)
# Without these timeouts, a replica that freezes in mid-transaction would hold its locks for ever.
_POSTGRES_SETTINGS = ("idle_in_transaction_session_timeout = '10s'", "statement_timeout = '30s'")
_MEANINGS = {"25006": "read-only", "42501": "permission denied", "53100": "disk full"}
# A full disk, a quota, a value past the server's limit, and a write too large for the statement timeout.
NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR", "53100", "54000", "57014")
POSTGRES_TIMEOUTS = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}


class Database:
    """The one database that holds both Footnote's tables and DBOS's."""

    def __init__(self, location: Path | str) -> None:
        """Brings the tables up to date. A SQLite file is created if need be, readable by its owner only."""
        self.shared = isinstance(location, str)
        try:
            self._engine = _postgres(location) if isinstance(location, str) else _sqlite(location)
        except (sa.exc.ArgumentError, ValueError):
            raise SettingsError("FOOTNOTE_DATABASE_URL is malformed. Escape any @ or / in its password.") from None
        url = self._engine.url
        self.name = url.set(query={}).render_as_string().replace("+psycopg", "") if self.shared else str(location)
        try:
            if isinstance(location, Path):
                create_private(location)
            _migrate(self._engine)
        except (OSError, sa.exc.DBAPIError, CommandError) as error:
            raise SettingsError(f"The database {self.name} cannot be opened: {_cause(error)}.") from None
        finally:
            self._engine.dispose()
        if not self.shared:  # From now on `_run` does the waiting, without blocking the event loop.
            pragma = f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}"
            sa.event.listen(self._engine, "connect", lambda opened, _: opened.execute(pragma))
        self._threads = ThreadPoolExecutor(_CONNECTIONS, thread_name_prefix="store")
        self._checkpointing = asyncio.Lock()
        self._deletions = self._scrubbed = 0

    async def read(self, work: Callable[[sa.Connection], T]) -> T:
        """Runs one transaction that changes nothing. Raises StoreError."""
        return await self._run(work, "BEGIN")

    async def write(self, work: Callable[[sa.Connection], T]) -> T:
        """Runs one transaction. Raises StoreError."""
        try:
            return await self._run(work, "BEGIN IMMEDIATE")
        except StoreFullError:
            await self.checkpoint(scrub=True)  # The failed write has filled the disk with SQLite's log.
            raise

    async def _run(self, work: Callable[[sa.Connection], T], sqlite_begin: str) -> T:
        """A SQLite transaction runs on the event loop, since it takes less time than a handover to a thread."""
        loop = asyncio.get_running_loop()
        if self.shared:
            return await loop.run_in_executor(self._threads, self._transaction, work)
        deadline = loop.time() + _LOCK_SECONDS
        while True:
            try:
                return self._transaction(work, sqlite_begin)
            except StoreError as error:
                if not str(error).startswith("SQLITE_BUSY") or loop.time() > deadline:
                    raise
            await asyncio.sleep(_BUSY_MILLISECONDS / 1000)

    def _transaction(self, work: Callable[[sa.Connection], T], begin: str | None = None) -> T:
        try:
            with self._engine.begin() as connection:
                if begin:
                    connection.exec_driver_sql(begin)
                return work(connection)
        except (sa.exc.IntegrityError, sa.exc.DataError):  # Footnote's own faults, which waiting would not mend
            raise
        except sa.exc.DBAPIError as error:
            code = error_code(error.orig)  # Only the code: the driver's words can quote a row.
            kind = StoreFullError if code.startswith(NO_ROOM) else StoreError
            raise kind(_MEANINGS.get(code, code) or "unreachable") from None

    async def check(self) -> None:
        """Raises SettingsError if it takes no write."""
        try:
            await self.write(lambda db: db.execute(sa.text("update alembic_version set version_num = version_num")))
        except StoreError as error:
            raise SettingsError(f"The database {self.name} cannot be written: {error}.") from None

    async def checkpoint(self, *, scrub: bool = False) -> None:
        """Moves SQLite's log into its file, which waits for the disk.

        `scrub` also truncates the log, which holds deleted text. If a reader blocks that, the next call tries again.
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
    """An insert that, where the key exists, updates the `replaced` columns, or does nothing if none are named."""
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
    """Takes a named lock until the transaction ends. SQLite needs none, since it has one writer at a time."""
    if db.dialect.name == "postgresql":
        db.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(f"footnote {name}"))))


def clock(db: sa.Connection) -> float:
    """The time by the database's clock, which all replicas share."""
    if db.dialect.name == "postgresql":
        return float(db.scalar(sa.select(sa.extract("epoch", sa.func.now()))) or 0)
    return time.time()


def create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


def error_code(error: BaseException | None) -> str:
    """SQLite's name for a driver's error, or PostgreSQL's SQLSTATE. Empty if the database was not reached."""
    return getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""


def sqlite_engine(path: Path, connect_args: dict[str, Any], **options: Any) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(url, hide_parameters=True, connect_args=connect_args, **options)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for setting in _SQLITE_SETTINGS:
            connection.execute(f"PRAGMA {setting}")

    return engine


def _sqlite(path: Path) -> sa.Engine:
    """Transactions are begun explicitly, since the driver would leave reads and schema changes outside them."""
    return sqlite_engine(path, {"timeout": _LOCK_SECONDS, "isolation_level": None})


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


def _migrate(engine: sa.Engine) -> None:
    """DBOS's tables come first, since a migration of Footnote's may enqueue jobs."""
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # or DBOS adds a handler that bypasses our formatter
    with engine.connect():  # This names the cause if the database cannot be opened at all.
        DBOS.migrate(engine.url.render_as_string(hide_password=False))
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        lock(connection, "migrations")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "bot.store:migrations")
        command.upgrade(config, "head")


def _cause(error: Exception) -> str:
    if isinstance(error, CommandError):
        return "a newer Footnote has written it. Upgrade this one"
    cause = error.strerror if isinstance(error, OSError) else getattr(error, "orig", error)
    return f"{one_line(str(cause), 300)}. Fix that, or set FOOTNOTE_DATABASE_URL"
