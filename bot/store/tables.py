"""The tables as they are today. A change here needs a migration."""

import sqlalchemy as sa

metadata = sa.MetaData()

questions = sa.Table(
    "questions",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("channel", sa.String, nullable=False),
    sa.Column("thread_ts", sa.String, nullable=False),
    sa.Column("ts", sa.String, nullable=False),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
    sa.Column("finished_at", sa.DateTime(timezone=True), index=True),
    sa.Column("failure", sa.String),
    sa.Index("ix_questions_thread", "channel", "thread_ts"),
)

reports = sa.Table(
    "reports",
    metadata,
    sa.Column("question_id", sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("report", sa.JSON, nullable=False),
)

# The text that a report's offsets point into. `position` is the source's index in the report.
sources = sa.Table(
    "sources",
    metadata,
    sa.Column("question_id", sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("layout", sa.JSON, nullable=False),  # all of a `Content` but its text
)
