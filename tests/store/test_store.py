import asyncio
import sqlite3
import stat
from collections import Counter
from contextlib import closing
from datetime import date

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.content import Content
from bot.errors import OwnershipLostError, SettingsError
from bot.question import Post, Question
from bot.report import Source
from bot.request import ResearchRequest
from bot.settings import load_settings
from bot.store.changes import Changes
from bot.store.database import Database
from bot.store.jobs import Job
from bot.store.replicas import Replicas
from bot.store.requests import Requests
from bot.store.rows import insert_request
from bot.store.spending import Allowance, Ledger
from bot.store.tables import metadata
from tests.samples import SPEC, note, report_of


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "new" / "footnote.sqlite")) as opened:
        yield opened


async def started(database, request_id, token="first"):
    """Stands in for DBOS's queue, which gives each execution of a job a token."""
    job_id = (await Requests(database, 50).get(request_id)).job_id
    table = "dbos.workflow_status" if database.shared else "workflow_status"
    start = (
        f"update {table} set owner_xid = :token, recovery_attempts = recovery_attempts + 1 where workflow_uuid = :id"
    )
    await database.write(lambda db: db.execute(sa.text(start), {"token": token, "id": job_id}))
    return Job(job_id, request_id, token)


async def count(database, table):
    table = f"dbos.{table}" if database.shared and table == "workflow_status" else table
    return await database.read(lambda db: db.exec_driver_sql(f"select count(*) from {table}").scalar())


def request(second, channel="C1", thread=None):
    ts, thread_ts = (f"{1800000000 + offset}.000100" for offset in (second, second if thread is None else thread))
    question = Question(post=Post(text=f"'); drop table questions; -- {second}"))
    return ResearchRequest(
        channel=channel,
        ts=ts,
        thread_ts=thread_ts,
        user="U",
        direct=channel[0] == "D",
        question=question,
    )


async def test_migrations_give_the_declared_tables(database):
    def differences(db):
        ours = {"include_name": lambda name, kind, parents: kind != "table" or name in metadata.tables}
        return compare_metadata(MigrationContext.configure(db, opts=ours), metadata)

    assert await database.read(differences) == []


def test_only_the_owner_can_read_the_files(database, tmp_path):
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "new").iterdir()} == {0o600}


async def answered(database, asked, outcome):
    store = Requests(database, 50)
    stored = await store.add(asked)
    job = await started(database, asked.id)
    await store.save_outcome(job, stored, outcome)
    await store.finish(job)


async def test_request_is_stored_once_and_comes_back_with_its_report(database):
    store, asked, report = Requests(database, 50), request(0), report_of("שלום \0 [1]", note(1))
    await answered(database, asked, report)
    stored = await store.get(asked.id)
    assert (stored.request, stored.outcome, await store.count_unfinished()) == (asked, report, 0)
    assert await store.add(asked) is None


async def test_context_is_the_same_thread_or_the_recent_direct_messages(database):
    store = Requests(database, 50)
    earlier = [
        request(0),
        request(1),
        request(2, thread=0),
        request(9, thread=0),
        request(0, "D1"),
        request(90_000, "D1"),
    ]
    for asked in earlier:
        await answered(database, asked, "busy")

    async def context(asked):
        return [earlier.index(found) for found, _ in await store.answered_before(asked)]

    assert await context(request(5, thread=0)) == [0, 2]
    assert await context(request(5)) == []
    assert await context(request(90_001, "D1")) == [5]


async def test_request_and_its_job_are_stored_together_or_not_at_all(database):
    def fail(db):
        insert_request(db, request(0))
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        await database.write(fail)
    assert (await count(database, "questions"), await count(database, "workflow_status")) == (0, 0)
    await Requests(database, 50).add(request(0))
    assert (await count(database, "questions"), await count(database, "workflow_status")) == (1, 1)


async def test_replica_that_has_been_taken_over_can_save_nothing(database):
    store, asked = Requests(database, 50), request(0)
    stored = await store.add(asked)
    old, new = await started(database, asked.id), await started(database, asked.id, "second")
    with pytest.raises(OwnershipLostError):
        await store.save_outcome(old, stored, report_of("Late"))
    assert (await store.open(old), await store.open(new)) == (None, (stored, 2))
    assert await store.signals([old, new]) == {new: None}


async def test_of_many_that_add_one_request_at_once_one_succeeds(database):
    added = await asyncio.gather(*(Requests(database, 50).add(request(0)) for _ in range(12)))
    assert (len(list(filter(None, added))), await count(database, "workflow_status")) == (1, 1)


async def test_reservations_made_at_once_never_pass_a_cap(database):
    ledger, settings = Ledger(database, "a"), load_settings()
    granted = await asyncio.gather(*(ledger.reserve(request(number), settings) for number in range(30)))
    assert Counter(granted) == {Allowance(0, 1): 10, None: 20}


async def test_dead_replicas_reservation_is_freed_and_its_spending_stays(database, monkeypatch):
    monkeypatch.setattr("bot.store.replicas.SILENCE_SECONDS", -1)
    settings, dead, live = load_settings(FOOTNOTE_DAILY_CAP_USD=1), Ledger(database, "dead"), Ledger(database, "live")
    await Replicas(database, "dead").beat()
    await dead.reserve(request(0), settings)
    await dead.charge(request(0).id, 0.25)
    assert await live.reserve(request(1), settings) is None
    assert await Replicas(database, "live").census() == (0, set())
    assert await live.reserve(request(0), settings) == Allowance(0.25, 1)


async def test_review_after_midnight_leaves_the_cost_in_the_day_of_its_research(database):
    ledger, day = Ledger(database), date(2020, 1, 31)
    await ledger.reserve(request(0), load_settings())
    await database.write(lambda db: db.execute(sa.update(metadata.tables["spending"]).values(day=day, dollars=0.5)))
    await ledger.reserve(request(0), load_settings(), need=0.01)
    assert await ledger.totals("day", day) == [("2020-01-31", 1, 0.5)]


async def test_finished_questions_expire_whole_and_their_spending_stays(database):
    store, source = Requests(database, 50), Source(url=SPEC, status="read", content=Content(text="A\0B"))
    await Ledger(database).reserve(request(0), load_settings())
    await answered(database, request(0), report_of("x", sources=[source]))
    await store.add(request(1))

    async def counts(days):
        await Changes(database).expire(days)
        return [await count(database, table) for table in ("questions", "reports", "sources", "spending")]

    assert (await counts(30), await counts(0)) == ([2, 1, 1, 1], [1, 0, 0, 1])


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
    store, content = (
        Requests(database, 50),
        Content(text="One.\nTwo.", unit="slide", page_starts=[0, 5], anchors="none"),
    )
    first, second = request(0), request(1, thread=0)
    await answered(database, first, report_of("x", sources=[Source(url=SPEC, status="read", content=content)]))
    ((_, loaded),) = await store.answered_before(second)
    assert loaded.sources[0].content == content

    await answered(database, second, loaded)
    assert await database.read(lambda db: db.exec_driver_sql("select count(*) from sources").scalar()) == 1


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


async def test_scrub_that_a_reader_prevents_is_made_up_for(tmp_path):
    database = Database(tmp_path / "footnote.sqlite")
    store = Requests(database, 50)
    await store.add(asked := request(1))
    with closing(sqlite3.connect(database.name)) as reader:
        reader.execute("begin")
        reader.execute("select * from questions").fetchall()
        await Changes(database).delete_message(asked.channel, asked.ts, None)
        assert b"drop table" in bytes_in(tmp_path)
    await Replicas(database, "one").beat()
    assert b"drop table" not in bytes_in(tmp_path)
    database.close()
