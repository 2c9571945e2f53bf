"""The tables of the first release."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = None


def upgrade() -> None:
    _create_questions()
    op.create_table("reports", _question_id(), sa.Column("report", sa.JSON, nullable=False))
    op.create_table(
        "sources",
        _question_id(),
        sa.Column("position", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("url", "text")),
        sa.Column("layout", sa.JSON, nullable=False),
    )
    op.create_table("ties", _question_id(), sa.Column("item", sa.String, primary_key=True, index=True))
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


def _create_questions() -> None:
    op.create_table(
        "questions",
        sa.Column("id", sa.String, primary_key=True),
        *(sa.Column(name, sa.String, nullable=False) for name in ("channel", "thread_ts", "ts")),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), index=True),
        sa.Column("conversation", sa.String, nullable=False, server_default=""),
        sa.Column("state", sa.String, nullable=False, server_default="finished", index=True),
        *(sa.Column(name, sa.Integer, nullable=False, server_default="0") for name in ("run", "attempt", "crashes")),
        *(sa.Column(name, sa.String) for name in ("failure", "owner", "signal", "progress_ts", "waits_for")),
        *(sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()) for name in ("restarted", "forget")),
        sa.Index("ix_questions_thread", "channel", "thread_ts"),
        sa.Index("ix_questions_message", "channel", "ts"),
    )


def _question_id() -> sa.Column[str]:
    return sa.Column("question_id", sa.String, sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True)
