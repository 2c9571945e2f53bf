"""A stored request, and reading and writing its row.

The statements that every question needs are built once: building one takes longer than running it.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from bot.content import Content
from bot.errors import Failure
from bot.question import Post, Question, Request
from bot.report import Report
from bot.store.database import upsert
from bot.store.reports import delete_reports
from bot.store.tables import questions, replicas, reports

# new: its owner is posting the progress message. queued: it waits for a job. running: a job has it.
# closing: it holds up no other question, and its owner posts and tidies what is left. Only questions are ever queued.
State = Literal["new", "queued", "running", "closing", "finished"]
Signal = Literal["stopped", "edited", "deleted"]
Wait = Literal["behind", "crowded"]
Row = sa.Row[*tuple[Any, ...]]

IN_LINE = ("new", "queued", "running")
IS_OWN = questions.c.id == sa.bindparam("own")
IS_IN_LINE = sa.or_(*(questions.c.state == state for state in IN_LINE))
WITH_REPORT = sa.select(questions, reports.c.report).select_from(questions.outerjoin(reports))
_LOAD = WITH_REPORT.where(IS_OWN)
_LOCK = sa.select(questions).where(IS_OWN).with_for_update()
_CHANGE = sa.update(questions).where(IS_OWN)
_CHANGE_AND_LOAD = _CHANGE.returning(questions)
_NO_CONTENT = Content()
_OF_MESSAGE = sa.select(questions.c.id).where(
    questions.c.channel == sa.bindparam("place"), questions.c.ts == sa.bindparam("at")
)
_LINE = sa.select(
    sa.func.count().filter(questions.c.conversation == sa.bindparam("own")),
    sa.func.count(sa.distinct(questions.c.conversation)),
    sa.select(sa.func.count()).select_from(replicas).scalar_subquery(),
).where(IS_IN_LINE)


@dataclass(frozen=True)
class Stored:
    request: Request
    state: State = "new"
    attempt: int = 0
    crashes: int = 0
    signal: Signal | None = None
    progress_ts: str | None = None
    outcome: Report | Failure | None = None
    waits_for: Wait | None = None
    restarted: bool = False
    forgotten: bool = False  # Something that it quoted or posted has been deleted, edited or blocked.

    @property
    def id(self) -> str:
        return self.request.id

    @property
    def report(self) -> Report | None:
        return self.outcome if isinstance(self.outcome, Report) else None


def insert_request(db: sa.Connection, request: Request, replica: str, places: int) -> Stored | None:
    state: State = "new" if request.kind == "question" else "closing"
    row = request.model_dump(include={"channel", "thread_ts", "ts", "run"})
    row |= {"id": request.id, "conversation": request.conversation, "request": request.model_dump(mode="json")}
    row |= {"received_at": datetime.now(UTC), "state": state, "owner": replica}
    if not db.execute(upsert(db, questions), row, execution_options={"preserve_rowcount": True}).rowcount:
        return None
    same, conversations, count = db.execute(_LINE, {"own": request.conversation}).one()
    waits_for: Wait | None = "behind" if same > 1 else "crowded" if conversations > places * max(count, 1) else None
    return Stored(request, state, waits_for=waits_for)


def stored_in(row: Row, report: Report | None = None) -> Stored:
    """The `report` is in the row unless it is given."""
    failure: Failure | None = row.failure or ("stopped" if row.signal == "stopped" else None)
    outcome = report or (Report.model_validate(row.report) if row.report else failure)
    request = Request.model_validate(row.request)
    return Stored(
        request,
        row.state,
        row.attempt,
        row.crashes,
        row.signal,
        row.progress_ts,
        outcome,
        row.waits_for,
        row.restarted,
        row.forget or (isinstance(outcome, Report) and "withdrawn" in outcome.notices),
    )


def change(db: sa.Connection, request_id: str, **values: object) -> Stored:
    db.execute(_CHANGE, {"own": request_id, **values})
    return load(db, request_id)


def change_with(db: sa.Connection, request_id: str, report: Report, **values: object) -> Stored:
    """For a report that has just been written, and need not be read back. The text of its sources is let go."""
    sources = [source.model_copy(update={"content": _NO_CONTENT}) for source in report.sources]
    row = db.execute(_CHANGE_AND_LOAD, {"own": request_id, **values}).one()
    return stored_in(row, report.model_copy(update={"sources": sources}))


def locked_row(db: sa.Connection, request_id: str) -> Row | None:
    return db.execute(_LOCK, {"own": request_id}).first()


def load(db: sa.Connection, request_id: str) -> Stored:
    return stored_in(db.execute(_LOAD, {"own": request_id}).one())


def find(db: sa.Connection, request_id: str) -> Stored | None:
    return next(map(stored_in, db.execute(_LOAD, {"own": request_id})), None)


def locked(db: sa.Connection, request_id: str) -> Stored | None:
    return load(db, request_id) if locked_row(db, request_id) else None


def requests_of(db: sa.Connection, channel: str, ts: str) -> list[Stored]:
    """The newest first, and a question before the offer that led to it."""
    ids = db.scalars(_OF_MESSAGE, {"place": channel, "at": ts}).all()
    runs = filter(None, (locked(db, request_id) for request_id in sorted(ids)))
    return sorted(runs, key=lambda run: (-run.request.run, run.request.kind == "offer"))


def amend(db: sa.Connection, stored: Stored, **fields: object) -> None:
    change(db, stored.id, request=stored.request.model_copy(update=fields).model_dump(mode="json"))


def blank(request: Request) -> dict[str, Any]:
    """The request as it is stored once its words have been deleted."""
    question = Question(post=Post(text=""), language=request.question.language, mode=request.question.mode)
    return request.model_copy(update={"question": question}).model_dump(mode="json")


def erase_results(db: sa.Connection, request_ids: list[str]) -> None:
    """Deletes their reports. The words that a shortcut put up for checking go too, as they are not the asker's own."""
    delete_reports(db, request_ids)
    for stored in filter(None, (locked(db, request_id) for request_id in request_ids)):
        if stored.request.errand and stored.request.question.mode == "check":
            change(db, stored.id, request=blank(stored.request))
