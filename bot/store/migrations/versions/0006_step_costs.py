"""The table of what each request to Claude cost."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    question = sa.ForeignKey("spending.question_id", ondelete="CASCADE")
    op.create_table(
        "step_costs",
        sa.Column("question_id", sa.String, question, nullable=False, index=True),
        sa.Column("step", sa.String, nullable=False),
        sa.Column("usd", sa.Float, nullable=False),
        sa.Column("input_tokens", sa.Integer, nullable=False),
        sa.Column("cached_tokens", sa.Integer, nullable=False),
    )
