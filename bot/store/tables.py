"""The tables as they are today. A change here needs a migration."""

import sqlalchemy as sa

metadata = sa.MetaData()

# One row for each request, of whatever kind.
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
    sa.Column("conversation", sa.String, nullable=False, server_default=""),
    sa.Column("job_id", sa.String),  # the DBOS workflow that is responsible for the request; null once it is finished
    # Whether the request is a question that the later ones of its conversation wait for.
    sa.Column("blocks_conversation", sa.Boolean, nullable=False, server_default=sa.false(), index=True),
    sa.Column("crashes", sa.Integer, nullable=False, server_default="0"),  # researches begun and not seen to end
    sa.Column("signal", sa.String),  # see `rows.Signal`
    sa.Column("restarted", sa.Boolean, nullable=False, server_default=sa.false()),  # by an edit
    # Whether the report is to be deleted as soon as it has been posted.
    sa.Column("forget", sa.Boolean, nullable=False, server_default=sa.false()),
    # The ts of each message that the bot has posted for it, by part. Null until the first feedback has been given.
    sa.Column("posted", sa.JSON(none_as_null=True)),
    # Whether the thread may hold messages of the bot's that `posted` does not.
    sa.Column("in_doubt", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("waits_for", sa.String),  # what the progress message first said; see `rows.Wait`
    sa.Index("ix_questions_thread", "channel", "thread_ts"),
    sa.Index("ix_questions_message", "channel", "ts"),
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

# The Slack messages and files whose words a report and its sources hold, so that deleting one deletes those.
references = sa.Table(
    "slack_references",
    metadata,
    sa.Column("question_id", sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("item", sa.String, primary_key=True, index=True),
)

# The pictures of a report's footnotes that are in Slack, as the bot's private files.
uploads = sa.Table(
    "uploads",
    metadata,
    sa.Column("file_id", sa.String, primary_key=True),
    sa.Column("question_id", sa.ForeignKey("reports.question_id", ondelete="SET NULL"), index=True),
    sa.Column("footnote", sa.Integer, nullable=False),
)

# Ids and amounts only. It outlives the questions, since the caps count by it.
spending = sa.Table(
    "spending",
    metadata,
    sa.Column("question_id", sa.String, primary_key=True),
    sa.Column("person", sa.String, nullable=False),
    sa.Column("channel", sa.String, nullable=False),
    sa.Column("day", sa.Date, nullable=False, index=True),
    sa.Column("dollars", sa.Float, nullable=False),
    sa.Column("ceiling", sa.Float, nullable=False),  # While research runs, what `dollars` may rise to. Otherwise 0.
    sa.Column("replica", sa.String, nullable=False),
)

# One row for each request to Claude, with the fields of a `StepCost`.
step_costs = sa.Table(
    "step_costs",
    metadata,
    sa.Column("question_id", sa.ForeignKey("spending.question_id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("step", sa.String, nullable=False),
    sa.Column("usd", sa.Float, nullable=False),
    sa.Column("input_tokens", sa.Integer, nullable=False),
    sa.Column("cached_tokens", sa.Integer, nullable=False),
)

replicas = sa.Table(
    "replicas",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("seen_at", sa.Float, nullable=False),  # seconds, by the database's clock
)
