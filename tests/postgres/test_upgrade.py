"""The upgrade tests, with the rows that 0.3.0 wrote copied into PostgreSQL."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from tests.store.test_upgrade import (  # noqa: F401
    RELEASE,
    test_old_reports_keep_their_buttons_files_and_spending,
    test_unfinished_questions_are_answered_once_and_in_order,
    upgraded,
)


@pytest.fixture
def old_store(replicas, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as database:
        database.executescript((RELEASE / "store.sql").read_text(encoding="utf-8"))
    url = replicas[0].settings["FOOTNOTE_DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:")
    source, target = (sa.create_engine(each, poolclass=sa.NullPool) for each in ("sqlite:///old.sqlite", url))
    with source.begin() as old, target.begin() as new:
        config = Config(attributes={"connection": new})
        config.set_main_option("script_location", "bot.store:migrations")
        command.upgrade(config, "0003")
        for name in ("questions", "reports", "sources", "ties", "spending"):
            rows = old.execute(sa.select(sa.Table(name, sa.MetaData(), autoload_with=old))).mappings().all()
            new.execute(sa.insert(sa.Table(name, sa.MetaData(), autoload_with=new)), rows)
    return replicas[0]
