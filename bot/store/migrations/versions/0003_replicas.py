"""A question's state and owner; ties, spending and replicas."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("questions", sa.Column("conversation", sa.String, nullable=False, server_default=""))
    op.add_column("questions", sa.Column("state", sa.String, nullable=False, server_default="finished"))
    for name in ("run", "attempt", "crashes"):
        op.add_column("questions", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    for name in ("owner", "signal", "progress_ts", "waits_for"):
        op.add_column("questions", sa.Column(name, sa.String))
    for name in ("restarted", "forget"):
        op.add_column("questions", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_questions_state", "questions", ["state"])
    op.create_index("ix_questions_message", "questions", ["channel", "ts"])
    op.create_table(
        "ties",
        sa.Column("question_id", sa.String, sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("item", sa.String, primary_key=True, index=True),
    )
    op.create_table(
        "spending",
        sa.Column("question_id", sa.String, primary_key=True),
        *(sa.Column(name, sa.String, nullable=False) for name in ("person", "channel", "replica")),
        *(sa.Column(name, sa.Float, nullable=False) for name in ("dollars", "ceiling")),
        sa.Column("day", sa.Date, nullable=False, index=True),
    )
    op.create_table(
        "replicas", sa.Column("id", sa.String, primary_key=True), sa.Column("seen_at", sa.Float, nullable=False)
    )
    _carry_over()


def _carry_over() -> None:
    db, found = op.get_bind(), sa.MetaData()
    questions, reports, spending = (sa.Table(n, found, autoload_with=db) for n in ("questions", "reports", "spending"))
    for row in db.execute(sa.select(questions, reports.c.report).select_from(questions.outerjoin(reports))).all():
        values = {"conversation": row.channel if row.request["direct"] else f"{row.channel}-{row.thread_ts}"}
        if not row.finished_at:  # What it has posted is unknown, as after any attempt.
            values |= {"state": "queued" if row.request["kind"] == "question" else "closing", "attempt": 1}
        db.execute(sa.update(questions).where(questions.c.id == row.id).values(values))
        if dollars := (row.report or {}).get("cost_usd"):
            spent = {"person": row.request["user"], "channel": row.channel, "day": row.received_at.date()}
            db.execute(sa.insert(spending).values(question_id=row.id, dollars=dollars, ceiling=0, replica="", **spent))
