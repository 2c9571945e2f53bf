"""A source's page offsets become one part of its layout."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.alter_column("sources", "page_starts", new_column_name="layout")
    db = op.get_bind()
    sources = sa.Table("sources", sa.MetaData(), autoload_with=db)
    for question_id, position, starts in db.execute(sa.select(*sources.c["question_id", "position", "layout"])).all():
        values: dict[str, object] = {"layout": {}}
        if starts:  # A PDF, in which PDFium's marks stood for hyphens. The offsets hold.
            values["layout"] = {"form": "wrapped", "unit": "page", "page_starts": starts}
            values["text"] = sa.func.replace(sa.func.replace(sources.c.text, "\ufffe", "-"), "\x02", "-")
        row = (sources.c.question_id == question_id) & (sources.c.position == position)
        db.execute(sa.update(sources).where(row).values(values))
