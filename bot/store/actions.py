"""The requests that a button or the shortcut makes about a message. Each is carried out once, unless it fails."""

import sqlalchemy as sa

from bot.report import Report
from bot.request import ExportRequest, Request, ResearchRequest
from bot.store.database import Database, lock
from bot.store.jobs import enqueue
from bot.store.reports import add_references, items_in, load_contents, message_item, replace_report
from bot.store.requests import admit
from bot.store.rows import StoredRequest, insert_row, load, load_for_update, requests_about, update_request, update_row
from bot.store.tables import spending


class Actions:
    """The stored requests of buttons and the shortcut."""

    def __init__(self, database: Database, concurrency: int) -> None:
        self._database = database
        self._concurrency = concurrency

    async def add(self, action: ResearchRequest | ExportRequest) -> StoredRequest | None:
        """Returns None if the same action has been carried out, or is under way."""

        def update(db: sa.Connection) -> StoredRequest | None:
            lock(db, message_item(action.channel, action.ts))
            same = [each for each in requests_about(db, action.channel, action.ts) if _is_same(each.request, action)]
            if any(_is_duplicate(db, earlier, action) for earlier in same):
                return None
            request, taken = action.model_copy(update={"repeat": 0}), {earlier.id for earlier in same}
            # An expired request's spending is still on record under its id.
            while request.id in taken or db.scalar(sa.select(sa.exists().where(spending.c.question_id == request.id))):
                request.repeat += 1
            return admit(db, request, self._concurrency)

        return await self._database.write(update)

    async def move_to_direct_message(self, stored: StoredRequest, successor: ResearchRequest) -> StoredRequest | None:
        """Continues a request under another message, with its outcome if it has one.

        Returns None if that has been done before, or if the request's message has been deleted.
        """

        def update(db: sa.Connection) -> StoredRequest | None:
            current = load_for_update(db, stored.id)
            if not current or current.signal == "deleted":
                return None
            update_request(db, current.id, current.request, successor=successor.id)
            if not (outcome := stored.outcome):
                return admit(db, successor, self._concurrency)
            if not insert_row(db, successor, posted={}, failure=None if stored.report else outcome):
                return None
            if isinstance(outcome, Report):
                load_contents(db, stored.id, outcome)
                replace_report(db, successor.id, outcome)
                add_references(db, successor.id, items_in(outcome))
            update_row(db, successor.id, job_id=enqueue(db, "answer", successor.id))
            return load(db, successor.id)

        return await self._database.write(update)


def _is_same(one: Request, other: Request) -> bool:
    if isinstance(one, ResearchRequest) and isinstance(other, ResearchRequest):
        return (one.action, one.run) == (other.action, other.run)
    return isinstance(one, ExportRequest) and isinstance(other, ExportRequest) and one.subject == other.subject


def _is_duplicate(db: sa.Connection, earlier: StoredRequest, action: ResearchRequest | ExportRequest) -> bool:
    """Whether `earlier` makes `action` a duplicate.

    It does not if it failed, if its result is gone or went to someone else, or if the message had other words then.
    """
    if earlier.signal == "deleted":
        return True
    if not (isinstance(earlier.request, ResearchRequest) and isinstance(action, ResearchRequest)):
        return not (earlier.forgotten or earlier.outcome)
    successor = earlier.request.successor
    result = load_for_update(db, successor) if successor else earlier
    if not result or not isinstance(result.request, ResearchRequest) or result.forgotten:
        return False
    if (successor and earlier.request.user != action.user) or not action.question.says_the_same(
        result.request.question
    ):
        return False
    if report := result.report:
        return not (report.failure or "no_claims" in report.notices)
    return not (result.outcome or result.finished)
