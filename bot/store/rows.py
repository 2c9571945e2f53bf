"""A stored request, and reading and writing its row.

The statements that every question needs are built once: building one takes longer than running it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from bot.errors import Failure
from bot.report import Report
from bot.request import ExportRequest, Request, ResearchRequest, parse_request, without_words
from bot.store.database import upsert
from bot.store.jobs import Workflow, enqueue, new_job_id
from bot.store.reports import delete_reports
from bot.store.tables import questions, reports

# Why research is to end early. "cannot_post" means that Slack has refused the bot that channel or thread.
Signal = Literal["stopped", "edited", "deleted", "cannot_post"]
# Why a question did not start at once: an earlier one in its conversation, or the concurrency limit.
Wait = Literal["behind", "crowded"]
Row = sa.Row[*tuple[Any, ...]]

HAS_ID = questions.c.id == sa.bindparam("request_id")
WITH_REPORT = sa.select(questions, reports.c.report).select_from(questions.outerjoin(reports))
_LOAD = WITH_REPORT.where(HAS_ID)
_LOCK = sa.select(questions).where(HAS_ID).with_for_update()
_UPDATE = sa.update(questions).where(HAS_ID)
_OF_MESSAGE = sa.select(questions.c.id).where(
    questions.c.channel == sa.bindparam("in_channel"), questions.c.ts == sa.bindparam("at")
)


@dataclass(frozen=True)
class StoredRequest:
    """A request and what has become of it. `tables.questions` describes the fields."""

    id: str
    request: Request
    job_id: str | None = None
    blocks_conversation: bool = False
    crashes: int = 0
    signal: Signal | None = None
    posted: Mapping[str, str] | None = None
    in_doubt: bool = False
    outcome: Report | Failure | None = None
    waits_for: Wait | None = None
    restarted: bool = False
    # Its report is erased or withdrawn: a source or a reply was deleted, edited or blocked, or the action failed.
    forgotten: bool = False

    @property
    def finished(self) -> bool:
        return self.job_id is None

    @property
    def report(self) -> Report | None:
        return self.outcome if isinstance(self.outcome, Report) else None


def insert_row(db: sa.Connection, request: Request, **values: object) -> bool:
    """Returns False if the request is there already."""
    row: dict[str, object] = {"id": request.id, "channel": request.channel, "ts": request.ts}
    row |= {"thread_ts": request.thread_ts, "conversation": request.conversation}
    row |= {"request": request.model_dump(mode="json")}
    row |= {"received_at": datetime.now(UTC), **values}
    return bool(db.execute(upsert(db, questions), row, execution_options={"preserve_rowcount": True}).rowcount)


def insert_request(db: sa.Connection, request: Request, *, waits_for: Wait | None = None) -> StoredRequest | None:
    """Stores the request and enqueues its job. Returns None if the request is there already."""
    is_question = isinstance(request, ResearchRequest)
    workflow: Workflow = "export" if isinstance(request, ExportRequest) else "answer"
    job_id = new_job_id(workflow, request.id)
    posted: dict[str, str] | None = None if is_question else {}  # Only a question gets a progress message.
    if not insert_row(db, request, job_id=job_id, blocks_conversation=is_question, posted=posted, waits_for=waits_for):
        return None
    enqueue(db, workflow, request.id, partition=request.conversation if is_question else None, job_id=job_id)
    return StoredRequest(request.id, request, job_id, is_question, posted=posted, waits_for=waits_for)


def from_row(row: Row, report: Report | None = None) -> StoredRequest:
    failure: Failure | None = row.failure or ("stopped" if row.signal == "stopped" else None)
    return StoredRequest(
        id=row.id,
        request=parse_request(row.request),
        job_id=row.job_id,
        blocks_conversation=row.blocks_conversation,
        crashes=row.crashes,
        signal=row.signal,
        posted=row.posted,
        in_doubt=row.in_doubt,
        outcome=report or failure,
        waits_for=row.waits_for,
        restarted=row.restarted,
        forgotten=row.forget or (report is not None and "withdrawn" in report.notices),
    )


def with_report(row: Row) -> StoredRequest:
    """For a row of `WITH_REPORT`."""
    return from_row(row, Report.model_validate(row.report) if row.report else None)


def update_row(db: sa.Connection, request_id: str, **values: object) -> None:
    db.execute(_UPDATE, {"request_id": request_id, **values})


def update_request(db: sa.Connection, request_id: str, request: Request, **fields: object) -> None:
    update_row(db, request_id, request=request.model_copy(update=fields).model_dump(mode="json"))


def locked_row(db: sa.Connection, request_id: str) -> Row | None:
    return db.execute(_LOCK, {"request_id": request_id}).first()


def load(db: sa.Connection, request_id: str) -> StoredRequest:
    return with_report(db.execute(_LOAD, {"request_id": request_id}).one())


def find(db: sa.Connection, request_id: str) -> StoredRequest | None:
    return next(map(with_report, db.execute(_LOAD, {"request_id": request_id})), None)


def load_for_update(db: sa.Connection, request_id: str) -> StoredRequest | None:
    return load(db, request_id) if locked_row(db, request_id) else None


def requests_about(db: sa.Connection, channel: str, ts: str) -> list[StoredRequest]:
    """Locks and returns every request about one message."""
    ids = db.scalars(_OF_MESSAGE, {"in_channel": channel, "at": ts}).all()
    return list(filter(None, (load_for_update(db, request_id) for request_id in sorted(ids))))


def erase_results(db: sa.Connection, request_ids: list[str]) -> None:
    """Deletes their reports. The words that a shortcut put up for checking go too, as they are not the asker's own."""
    delete_reports(db, request_ids)
    for stored in filter(None, (load_for_update(db, request_id) for request_id in request_ids)):
        request = stored.request
        if isinstance(request, ResearchRequest) and request.action and request.question.mode == "check":
            update_request(db, stored.id, without_words(request))
