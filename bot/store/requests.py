"""A request's records, from its arrival to its last reply. Each method is one transaction, safe on any replica.

A method that takes a `Job` raises OwnershipLostError, and writes nothing, unless that job still owns its request.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from bot.content import Content
from bot.errors import Failure, OwnershipLostError
from bot.report import Report
from bot.request import Request, ResearchRequest
from bot.store.database import Database
from bot.store.jobs import Job, Workflow, enqueue, with_job
from bot.store.reports import add_references, clear_references, items_in, load_contents, write_report
from bot.store.rows import (
    HAS_ID,
    WITH_REPORT,
    Row,
    Signal,
    StoredRequest,
    Wait,
    erase_results,
    find,
    from_row,
    insert_request,
    load,
    locked_row,
    update_row,
    with_report,
)
from bot.store.spending import release
from bot.store.tables import questions, references, replicas, reports

# How much of a direct conversation a new message, outside any thread, is taken to continue.
_DIRECT_QUESTIONS = 5
_DIRECT_SECONDS = 24 * 3600

_NO_CONTENT = Content()
_LOCK_OWN = sa.select(questions).where(HAS_ID).with_for_update(of=questions)
_SIGNALS = sa.select(questions.c.job_id, questions.c.signal).where(
    questions.c.id.in_(sa.bindparam("ids", expanding=True))
)
# Unanswered questions in one conversation, conversations that have such a question, and replicas.
_QUEUE_COUNTS = sa.select(
    sa.func.count().filter(questions.c.conversation == sa.bindparam("conversation")),
    sa.func.count(sa.distinct(questions.c.conversation)),
    sa.select(sa.func.count()).select_from(replicas).scalar_subquery(),
).where(questions.c.blocks_conversation)


class Posts(NamedTuple):
    """What the bot has posted for a request."""

    parts: Mapping[str, str]  # the ts of each
    showing_report: list[str]  # the Slack items among them that hold words of the report
    in_doubt: bool  # whether the thread may hold more


class Requests:
    """The stored requests."""

    def __init__(self, database: Database, concurrency: int) -> None:
        self._database = database
        self._concurrency = concurrency

    async def add(self, request: Request) -> StoredRequest | None:
        """Stores the request and enqueues its job. Returns None if the request is there already."""
        return await self._database.write(lambda db: admit(db, request, self._concurrency))

    async def get(self, request_id: str) -> StoredRequest | None:
        return await self._database.read(lambda db: find(db, request_id))

    async def record_feedback(self, request_id: str, posted: Mapping[str, str], *, in_doubt: bool) -> Mapping[str, str]:
        """Records the progress message, unless another replica has recorded one. Returns what is on record."""

        def update(db: sa.Connection) -> Mapping[str, str]:
            row = locked_row(db, request_id)
            if row and row.posted is not None:
                return dict(row.posted)
            update_row(db, request_id, posted=posted, in_doubt=in_doubt)
            return posted

        return await self._database.write(update)

    async def open(self, job: Job) -> tuple[StoredRequest, int] | None:
        """The job's request, and how often DBOS has started the job. None if the job no longer owns the request."""

        def select(db: sa.Connection) -> tuple[StoredRequest, int] | None:
            with suppress(OwnershipLostError):
                row = _owned_row(db, job)  # Its lock waits for an edit or a Stop that saw this job as not yet started.
                return load(db, row.id), row.starts
            return None

        return await self._database.read(select)

    async def signals(self, jobs: Collection[Job]) -> dict[Job, Signal | None]:
        """The signal for each job that still owns its request. The other jobs are left out."""

        def select(db: sa.Connection) -> dict[Job, Signal | None]:
            rows = db.execute(with_job(db.dialect.name, _SIGNALS), {"ids": [job.request_id for job in jobs]})
            signals = {(row.job_id, row.token): row.signal for row in rows}
            return {job: signals[job.id, job.token] for job in jobs if (job.id, job.token) in signals}

        return await self._database.read(select)

    async def begin_research(self, job: Job, crashes: int) -> None:
        """Counts a crash in advance, since none can be counted afterwards. `save_outcome` takes it back."""

        def update(db: sa.Connection) -> None:
            _owned_row(db, job)
            update_row(db, job.request_id, crashes=crashes + 1)

        await self._database.write(update)

    async def add_references(self, request_id: str, items: Iterable[str]) -> None:
        """For Slack items that are about to be read. Once a report is saved, only the items that it holds remain."""
        await self._database.write(lambda db: add_references(db, request_id, items))

    async def remove_reference(self, request_id: str, item: str) -> None:
        """For a message that the bot is about to delete, so that this does not count as the report's deletion."""
        chosen = (references.c.question_id == request_id, references.c.item == item)
        await self._database.write(lambda db: db.execute(sa.delete(references).where(*chosen)))

    async def save_outcome(self, job: Job, stored: StoredRequest, outcome: Report | Failure | None) -> StoredRequest:
        """Saves how research ended; None if it was interrupted. A signal that came meanwhile outranks the outcome."""

        def update(db: sa.Connection) -> StoredRequest:
            row, values = _owned_row(db, job), dict[str, object](crashes=stored.crashes)
            report = outcome if isinstance(outcome, Report) and not row.signal else None
            # The second reading keeps the reservation, or it would wait for whoever reserved the money meanwhile.
            if not (report and report.second_reading_pending):
                release(db, stored.id)
            if row.signal == "edited":
                began = row.crashes > stored.crashes  # An edit that comes during a wait restarts nothing.
                values |= {"signal": None, "restarted": row.restarted or began}
            elif not row.signal:
                # Research has learnt the conversation's language, in which a failure is to be posted.
                question = row.request["question"] | {"language": stored.request.language}
                values |= {"request": row.request | {"question": question}, "failure": None if report else outcome}
            update_row(db, stored.id, **values)
            if not report:
                return load(db, stored.id)
            write_report(db, stored.id, report)
            clear_references(db, stored.id)
            add_references(db, stored.id, items_in(report))
            # The returned report omits the sources' text, to free memory. `load_contents` reads it back.
            sources = [source.model_copy(update={"content": _NO_CONTENT}) for source in report.sources]
            return from_row(locked_row(db, stored.id) or row, report.model_copy(update={"sources": sources}))

        return await self._database.write(update)

    async def enqueue_next_job(self, job: Job, workflow: Workflow, posts: Posts, *, forget: bool = False) -> None:
        """Passes a request whose reply is posted to another job, so that the next in its conversation can start."""

        def update(db: sa.Connection) -> None:
            row = _owned_row(db, job)
            values = {"posted": posts.parts, "in_doubt": posts.in_doubt, "forget": row.forget or forget}
            update_row(db, row.id, job_id=enqueue(db, workflow, row.id), blocks_conversation=False, **values)
            add_references(db, row.id, posts.showing_report)

        await self._database.write(update)

    async def revise(self, job: Job, report: Report) -> bool:
        """Saves the reviewed report. Returns whether it was forgotten meanwhile, in which case nothing is saved."""

        def update(db: sa.Connection) -> bool:
            row = _owned_row(db, job)
            forgotten = load(db, job.request_id).forgotten
            if row.signal != "deleted" and not forgotten:
                write_report(db, job.request_id, report)
            return forgotten

        return await self._database.write(update)

    async def finish(self, job: Job, showing_report: Iterable[str] = (), *, forget: bool = False) -> None:
        """Marks the request as finished and releases its reserved money. With `forget`, its report is deleted too.

        `showing_report` has the Slack item of each message or file that holds words of the report.
        """

        def update(db: sa.Connection) -> bool:
            erase = bool(_owned_row(db, job).forget or forget)
            update_row(
                db, job.request_id, job_id=None, blocks_conversation=False, finished_at=datetime.now(UTC), forget=erase
            )
            add_references(db, job.request_id, showing_report)
            release(db, job.request_id)
            if erase:
                erase_results(db, [job.request_id])
            return erase

        if await self._database.write(update):
            await self._database.checkpoint(scrub=True)

    async def count_unfinished(self) -> int:
        query = sa.select(sa.func.count()).select_from(questions).where(questions.c.finished_at.is_(None))
        return await self._database.read(lambda db: db.execute(query).scalar_one())

    async def answered_before(self, request: Request) -> list[tuple[ResearchRequest, Report | None]]:
        """The earlier questions of the same conversation, as they arrived. One that failed has no report."""
        query = WITH_REPORT.where(
            questions.c.channel == request.channel,
            questions.c.ts < request.ts,
            reports.c.report.is_not(None) | questions.c.failure.is_not(None),
        ).order_by(questions.c.ts.desc(), questions.c.received_at.desc())
        if request.in_thread:
            query = query.where(questions.c.thread_ts == request.thread_ts)
        elif request.direct:
            since = f"{float(request.ts) - _DIRECT_SECONDS:.6f}"
            query = query.where(questions.c.ts > since).limit(_DIRECT_QUESTIONS)
        else:
            return []

        def select(db: sa.Connection) -> list[tuple[ResearchRequest, Report | None]]:
            earlier = []
            for stored in map(with_report, sorted(db.execute(query), key=lambda row: row.received_at)):
                if report := stored.report:
                    load_contents(db, stored.id, report)
                if isinstance(stored.request, ResearchRequest):
                    earlier.append((stored.request, report))
            return earlier

        return await self._database.read(select)


def admit(db: sa.Connection, request: Request, concurrency: int) -> StoredRequest | None:
    """Like `insert_request`, but notes what a question will have to wait for, which its first feedback tells."""
    ahead, conversations, replica_count = db.execute(_QUEUE_COUNTS, {"conversation": request.conversation}).one()
    crowded = conversations >= concurrency * max(replica_count, 1)
    waits_for: Wait | None = "behind" if ahead else "crowded" if crowded else None
    return insert_request(db, request, waits_for=waits_for)


def _owned_row(db: sa.Connection, job: Job) -> Row:
    """Locks and returns the row of the job's request."""
    row = db.execute(with_job(db.dialect.name, _LOCK_OWN), {"request_id": job.request_id}).first()
    if not row or (row.job_id, row.token) != (job.id, job.token):
        raise OwnershipLostError
    return row
