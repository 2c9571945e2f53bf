"""The table of pictures that have been uploaded to Slack."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "uploads",
        sa.Column("file_id", sa.String, primary_key=True),
        sa.Column("question_id", sa.String, sa.ForeignKey("reports.question_id", ondelete="SET NULL"), index=True),
        sa.Column("footnote", sa.Integer, nullable=False),
    )
