import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.content import Content
from bot.errors import SettingsError
from bot.render.formats import render
from bot.report import Post, Question, Request, Source
from bot.store.database import Database
from bot.store.questions import Store
from bot.store.tables import metadata
from tests.samples import IDLE, SPEC, note, report_of


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "new" / "footnote.sqlite")) as opened:
        yield opened


def request(second, channel="C1", thread=None):
    ts, thread_ts = (f"{1800000000 + offset}.000100" for offset in (second, second if thread is None else thread))
    question = Question(post=Post(text=f"'); drop table questions; -- {second}"))
    return Request(
        kind="question",
        channel=channel,
        ts=ts,
        thread_ts=thread_ts,
        user="U",
        direct=channel[0] == "D",
        question=question,
    )


async def test_migrations_give_the_declared_tables(database):
    assert await database.run(lambda db: compare_metadata(MigrationContext.configure(db), metadata)) == []


def test_only_the_owner_can_read_the_files(database, tmp_path):
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "new").iterdir()} == {0o600}


async def test_request_is_stored_once_and_comes_back_with_its_report(database):
    store, asked, report = Store(database), request(0), report_of("שלום [1]", note(1))
    assert [await store.add(asked), await store.add(asked)] == [True, False]
    await store.save_report(asked.id, report)
    assert await store.unfinished() == [asked]
    await store.finish(asked.id)
    stored = await store.get(asked.id)
    assert (stored.request, stored.outcome, stored.finished, await store.unfinished()) == (asked, report, True, [])


async def test_context_is_the_same_thread_or_the_recent_direct_messages(database):
    store = Store(database)
    earlier = [
        request(0),
        request(1),
        request(2, thread=0),
        request(9, thread=0),
        request(0, "D1"),
        request(90_000, "D1"),
    ]
    for asked in earlier:
        await store.add(asked)
        await store.save_failure(asked.id, "busy")

    async def context(asked):
        return [earlier.index(found) for found, _ in await store.answered_before(asked)]

    assert await context(request(5, thread=0)) == [0, 2]
    assert await context(request(5)) == []
    assert await context(request(90_001, "D1")) == [5]


def test_file_that_is_no_database_or_is_newer_is_refused_and_left_alone(database, tmp_path):
    other = tmp_path / "notes.txt"
    other.write_text("Precious notes. " * 20)
    with pytest.raises(SettingsError, match="file is not a database"):
        Database(other)
    assert other.read_text() == "Precious notes. " * 20

    path = tmp_path / "new" / "footnote.sqlite"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("update alembic_version set version_num = '9999'")
    with pytest.raises(SettingsError, match="newer Footnote"):
        Database(path)


async def test_content_comes_back_for_a_follow_up_and_is_stored_once(database):
    store, content = Store(database), Content(text="One.\nTwo.", unit="slide", page_starts=[0, 5], anchors="none")
    first, second = request(0), request(1, thread=0)
    await store.add(first)
    await store.add(second)
    await store.save_report(first.id, report_of("x", sources=[Source(url=SPEC, status="read", content=content)]))
    ((_, loaded),) = await store.answered_before(second)
    assert loaded.sources[0].content == content

    await store.save_report(second.id, loaded)
    assert await database.run(lambda db: db.exec_driver_sql("select count(*) from sources").scalar()) == 1


async def test_store_of_the_first_release_opens_whole(tmp_path):
    path = tmp_path / "old.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(Path(__file__).with_name("release_0_1.sql").read_text(encoding="utf-8"))
    with closing(Database(path)) as database:
        store = Store(database)
        ((asked, report),) = await store.answered_before(request(5, thread=0))
        (waiting,) = await store.unfinished()

    page, paper, file = report.sources
    assert (asked.question.post.files[0].name, waiting.question.post.text) == ("notes.txt", "And then?")
    assert page.content == Content(text=f"# Gateway\n\n{IDLE}")
    assert paper.content == Content(text="One.\nWe re-sign it.\n", form="wrapped", unit="page", page_starts=[0, 5])
    assert paper.text[report.footnotes[0].start : report.footnotes[0].end] == "We re-sign it."
    assert file.problem == "attachment"
    assert "[1] We re-sign it.  p. 2" in render(report, "text")
