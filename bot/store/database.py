"""Opening the SQLite file, and running transactions on it without blocking the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from bot.errors import SettingsError

T = TypeVar("T")


class Database:
    def __init__(self, path: Path) -> None:
        """Create the file if need be, for its owner's eyes only, and bring its tables up to date."""
        self._engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), hide_parameters=True)
        sa.event.listen(self._engine, "connect", _configure)
        # The driver would leave schema changes outside the transaction, and a migration half done.
        sa.event.listen(self._engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        try:
            create_private(path)
            with self._engine.begin() as connection:
                _migrate(connection)
        except (OSError, sa.exc.DBAPIError, CommandError) as error:
            self._engine.dispose()
            raise SettingsError(f"The database {path} cannot be opened: {_cause(error)}.") from None
        # SQLite has one writer at a time. Taking turns on one thread avoids its sleep-and-retry lock.
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="store")

    async def run(self, work: Callable[[sa.Connection], T]) -> T:
        def transaction() -> T:
            with self._engine.begin() as connection:
                return work(connection)

        return await asyncio.get_running_loop().run_in_executor(self._thread, transaction)

    def close(self) -> None:
        self._thread.shutdown()
        self._engine.dispose()


def create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


def _configure(connection: Any, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "bot.store:migrations")
    command.upgrade(config, "head")


def _cause(error: Exception) -> str:
    if isinstance(error, CommandError):
        return "a newer Footnote has written it. Upgrade this one"
    cause = error.strerror if isinstance(error, OSError) else getattr(error, "orig", error)
    return f"{cause}. Fix that, or set FOOTNOTE_DATABASE_URL"
