"""Questions, reports and sources."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "questions",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("thread_ts", sa.String, nullable=False),
        sa.Column("ts", sa.String, nullable=False),
        sa.Column("request", sa.JSON, nullable=False),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), index=True),
        sa.Column("failure", sa.String),
    )
    op.create_index("ix_questions_thread", "questions", ["channel", "thread_ts"])
    op.create_table(
        "reports",
        sa.Column("question_id", sa.String, sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("report", sa.JSON, nullable=False),
    )
    op.create_table(
        "sources",
        sa.Column("question_id", sa.String, sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("page_starts", sa.JSON, nullable=False),
    )
