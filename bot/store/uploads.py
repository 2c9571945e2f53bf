"""The pictures that have been uploaded to Slack for In context, so that each is uploaded once and deleted again."""

import sqlalchemy as sa

from bot.store.database import Database
from bot.store.reports import disown_uploads
from bot.store.rows import load_for_update
from bot.store.tables import uploads


class Uploads:
    """The ids of the bot's private files in Slack. An upload whose report has gone is an orphan, to be deleted."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def of_report(self, request_id: str) -> dict[int, str]:
        """The files' ids, by footnote number."""
        query = sa.select(uploads.c.footnote, uploads.c.file_id).where(uploads.c.question_id == request_id)
        return await self._database.read(lambda db: dict(db.execute(query).all()))

    async def add(self, request_id: str, footnote: int, file_id: str) -> bool:
        """Returns False if the report has gone meanwhile, which makes the file an orphan."""

        def update(db: sa.Connection) -> bool:
            stored = load_for_update(db, request_id)
            owner = request_id if stored and stored.report and not stored.forgotten else None
            db.execute(sa.insert(uploads), {"file_id": file_id, "question_id": owner, "footnote": footnote})
            return owner is not None

        return await self._database.write(update)

    async def disown(self, request_id: str) -> None:
        await self._database.write(lambda db: disown_uploads(db, request_id))

    async def orphans(self) -> list[str]:
        query = sa.select(uploads.c.file_id).where(uploads.c.question_id.is_(None))
        return await self._database.read(lambda db: list(db.scalars(query)))

    async def remove(self, file_id: str) -> None:
        await self._database.write(lambda db: db.execute(sa.delete(uploads).where(uploads.c.file_id == file_id)))
