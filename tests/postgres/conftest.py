"""Tests that need a PostgreSQL server, and start one: `make postgres`."""

from contextlib import closing

import pytest

from bot.settings import load_settings
from bot.store.database import Database
from tests.standins.postgres import Postgres
from tests.standins.process import Footnote


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def database(postgres):
    with closing(Database(load_settings(FOOTNOTE_DATABASE_URL=postgres.new_database()).database)) as opened:
        yield opened


@pytest.fixture
def replicas(postgres, tmp_path, slack, claude):
    """Two, not yet started."""
    url, bots = postgres.new_database(), [Footnote(tmp_path / name, slack, claude) for name in "ab"]
    for bot in bots:
        bot.folder.mkdir()
        bot.settings["FOOTNOTE_DATABASE_URL"] = url
    yield bots
    for bot in bots:
        bot.kill()
        assert "hunter2" not in bot.log
