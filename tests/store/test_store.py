import asyncio
import sqlite3
import stat
from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.content import Content
from bot.errors import SettingsError, Withdrawn
from bot.question import Post, Question, Request
from bot.render.formats import render
from bot.report import Source
from bot.settings import load_settings
from bot.store.changes import Changes
from bot.store.database import Database
from bot.store.questions import Store
from bot.store.replicas import Replicas
from bot.store.spending import Allowance, Ledger
from bot.store.tables import metadata
from tests.samples import IDLE, SPEC, note, report_of


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "new" / "footnote.sqlite")) as opened:
        yield opened


async def claimed(store, request_id):
    return (await store.claim(request_id))[0]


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


async def answered(store, asked, outcome):
    await store.greeted(await store.add(asked, 50), "")
    held = await store.conclude(await claimed(store, asked.id), outcome)
    await store.advance(held, "finished")


async def test_request_is_stored_once_and_comes_back_with_its_report(database):
    store, asked, report = Store(database, "a"), request(0), report_of("שלום \0 [1]", note(1))
    await answered(store, asked, report)
    stored = await store.get(asked.id)
    assert (stored.request, stored.outcome, await store.unfinished()) == (asked, report, [])
    assert await store.add(asked, 50) is None


async def test_context_is_the_same_thread_or_the_recent_direct_messages(database):
    store = Store(database, "a")
    earlier = [
        request(0),
        request(1),
        request(2, thread=0),
        request(9, thread=0),
        request(0, "D1"),
        request(90_000, "D1"),
    ]
    for asked in earlier:
        await answered(store, asked, "busy")

    async def context(asked):
        return [earlier.index(found) for found, _ in await store.answered_before(asked)]

    assert await context(request(5, thread=0)) == [0, 2]
    assert await context(request(5)) == []
    assert await context(request(90_001, "D1")) == [5]


async def test_job_takes_the_earliest_question_of_its_conversation_whichever_arrived_first(database):
    store, first, second = Store(database, "a"), request(1, thread=0), request(2, thread=0)
    await store.greeted(await store.add(second, 50), "")
    greeting = await store.add(first, 50)
    assert (await claimed(store, second.id)).state == "new"
    await store.greeted(greeting, "")
    held = await claimed(store, second.id)
    assert (held.id, held.state) == (first.id, "running")
    await store.advance(held, "closing")
    assert (await claimed(store, first.id), (await claimed(store, second.id)).id) == (None, second.id)


async def test_replica_that_has_been_taken_over_can_save_nothing(database):
    old, new, asked = Store(database, "old"), Store(database, "new"), request(0)
    await old.greeted(await old.add(asked, 50), "")
    overtaken = await claimed(old, asked.id)
    await new.claim(asked.id)
    with pytest.raises(Withdrawn):
        await old.conclude(overtaken, report_of("Late"))
    assert (await new.get(asked.id)).outcome is None


async def test_of_many_that_add_one_request_at_once_one_succeeds(database):
    added = await asyncio.gather(*(Store(database, str(number)).add(request(0), 50) for number in range(12)))
    assert len(list(filter(None, added))) == 1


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
    assert await Replicas(database, "live").alive() == set()
    assert await live.reserve(request(0), settings) == Allowance(0.25, 1)


async def test_finished_questions_expire_whole_and_their_spending_stays(database):
    store, source = Store(database, "a"), Source(url=SPEC, status="read", content=Content(text="A\0B"))
    await Ledger(database).reserve(request(0), load_settings())
    await answered(store, request(0), report_of("x", sources=[source]))
    await store.add(request(1), 50)

    async def counts(days):
        await Changes(database, "a").expire(days)
        queries = [f"select count(*) from {table}" for table in ("questions", "reports", "sources", "spending")]
        return await database.run(lambda db: [db.exec_driver_sql(query).scalar() for query in queries])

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
    store, content = Store(database, "a"), Content(text="One.\nTwo.", unit="slide", page_starts=[0, 5], anchors="none")
    first, second = request(0), request(1, thread=0)
    await answered(store, first, report_of("x", sources=[Source(url=SPEC, status="read", content=content)]))
    ((_, loaded),) = await store.answered_before(second)
    assert loaded.sources[0].content == content

    await answered(store, second, loaded)
    assert await database.run(lambda db: db.exec_driver_sql("select count(*) from sources").scalar()) == 1


async def test_store_of_the_first_release_opens_whole(tmp_path):
    path = tmp_path / "old.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(Path(__file__).with_name("release_0_1.sql").read_text(encoding="utf-8"))
    with closing(Database(path)) as database:
        store = Store(database, "a")
        ((asked, report),) = await store.answered_before(request(5, thread=0))
        waiting = (await claimed(store, (await store.unfinished())[0].id)).request
        assert (await Ledger(database).totals("person", date.min)) == [("U", 1, 0.11)]

    page, paper, file = report.sources
    assert (asked.question.post.files[0].name, waiting.question.post.text) == ("notes.txt", "And then?")
    assert page.content == Content(text=f"# Gateway\n\n{IDLE}")
    assert paper.content == Content(text="One.\nWe re-sign it.\n", form="wrapped", unit="page", page_starts=[0, 5])
    assert paper.text[report.footnotes[0].start : report.footnotes[0].end] == "We re-sign it."
    assert file.problem == "attachment"
    assert "[1] We re-sign it.  p. 2" in render(report, "text")


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


async def test_scrub_that_a_reader_prevents_is_made_up_for(tmp_path):
    database = Database(tmp_path / "footnote.sqlite")
    store = Store(database, "one")
    await store.add(asked := request(1), 1)
    with closing(sqlite3.connect(database.name)) as reader:
        reader.execute("begin")
        reader.execute("select * from questions").fetchall()
        await Changes(database, "one").delete_message(asked.channel, asked.ts, None)
        assert b"drop table" in bytes_in(tmp_path)
    await Replicas(database, "one").beat()
    assert b"drop table" not in bytes_in(tmp_path)
    database.close()
