"""Every unfinished request gets a DBOS job in the same database, and requests are stored by kind."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import op

from bot.store.jobs import Workflow, enqueue

revision = "0004"
down_revision = "0003"

_IN_LINE = ("new", "queued", "running")


def upgrade() -> None:
    op.add_column("questions", sa.Column("job_id", sa.String))
    op.add_column("questions", sa.Column("posted", sa.JSON(none_as_null=True)))
    for name in ("blocks_conversation", "in_doubt"):
        op.add_column("questions", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_questions_blocks_conversation", "questions", ["blocks_conversation"])
    op.drop_index("ix_ties_item", "ties")
    op.rename_table("ties", "slack_references")
    op.create_index("ix_slack_references_item", "slack_references", ["item"])

    db = op.get_bind()
    _delete_old_jobs(db)
    questions, reports = (sa.Table(name, sa.MetaData(), autoload_with=db) for name in ("questions", "reports"))
    has_report = sa.exists().where(reports.c.question_id == questions.c.id).label("has_report")
    in_order = questions.c.ts, questions.c.run, questions.c.received_at
    for row in db.execute(sa.select(questions, has_report).order_by(*in_order)).all():
        values = {"request": _by_kind(row.request), **({} if row.state == "finished" else _new_job(db, row))}
        db.execute(sa.update(questions).where(questions.c.id == row.id).values(values))

    op.drop_index("ix_questions_state", "questions")
    for name in ("state", "owner", "attempt", "progress_ts", "run"):
        op.drop_column("questions", name)


def _delete_old_jobs(db: sa.Connection) -> None:
    """They hold only ids. With SQLite they were in a file of their own."""
    if db.dialect.name == "sqlite":
        path = Path(db.engine.url.database or "")
        for ending in ("", "-wal", "-shm"):
            Path(f"{path.with_suffix('.jobs' + path.suffix)}{ending}").unlink(missing_ok=True)
    else:
        db.execute(sa.text("delete from dbos.workflow_status where application_version = '1'"))
        db.execute(sa.text("delete from dbos.queues where name = 'questions'"))


def _by_kind(request: dict[str, Any]) -> dict[str, Any]:
    origin = {name: request[name] for name in ("kind", "channel", "ts", "thread_ts", "user", "direct")}
    worded = origin | {name: request[name] for name in ("question", "run", "edited_at", "reworded")}
    if request["kind"] == "question":
        return (
            worded
            | {name: request[name] for name in ("repeat", "late", "successor")}
            | {"action": request["errand"] or None}
        )
    if request["kind"] == "offer":
        return worded
    subject = {"subject": request["subject"], "repeat": request["repeat"]} if request["kind"] == "export" else {}
    return origin | subject | {"language": request["question"]["language"]}


def _new_job(db: sa.Connection, row: Any) -> dict[str, Any]:
    """What the request has posted is not known, so its job reads the thread back."""
    blocks_conversation = row.state in _IN_LINE
    workflow: Workflow = "answer"
    if row.request["kind"] == "export":
        workflow = "export"
    elif row.has_report and not blocks_conversation:
        workflow = "review"
    job_id = enqueue(db, workflow, row.id, partition=row.conversation if blocks_conversation else None)
    posted = {"progress": row.progress_ts} if row.progress_ts else {}
    return {"job_id": job_id, "blocks_conversation": blocks_conversation, "posted": posted, "in_doubt": True}
