"""The requests that a button or the shortcut makes about a message."""

import sqlalchemy as sa

from bot.question import Request
from bot.store.database import Database, lock
from bot.store.reports import items_in, message_item, tie, write_report
from bot.store.rows import Stored, amend, change, insert_request, locked, requests_of
from bot.store.tables import spending


class Errands:
    def __init__(self, database: Database, replica: str, places: int) -> None:
        self._run = database.run
        self._replica = replica
        self._places = places

    async def add(self, errand: Request) -> Stored | None:
        """None if it has been done, or is being done."""

        def update(db: sa.Connection) -> Stored | None:
            lock(db, message_item(errand.channel, errand.ts))
            runs = requests_of(db, errand.channel, errand.ts)
            same = [run for run in runs if (run.request.errand, run.request.run) == (errand.errand, errand.run)]
            if any(_serves(db, run, errand) for run in same):
                return None
            request = errand.model_copy(update={"repeat": max((run.request.repeat + 1 for run in same), default=0)})
            # What one that has expired spent is still on record under its id.
            while db.scalar(sa.select(spending.c.question_id).where(spending.c.question_id == request.id)):
                request.repeat += 1
            return insert_request(db, request, self._replica, self._places)

        return await self._run(update)

    async def hand_over(self, held: Stored, successor: Request) -> Stored | None:
        """With its outcome, if it has one. None if that has been done before, or its message has been deleted."""

        def update(db: sa.Connection) -> Stored | None:
            current = locked(db, held.id)
            if not current or current.signal == "deleted":
                return None
            amend(db, current, successor=successor.id)
            added = insert_request(db, successor, self._replica, self._places)
            if not added or not held.outcome:
                return added
            if held.report:
                write_report(db, added.id, held.report)
                tie(db, added.id, items_in(held.report))
            return change(db, added.id, state="closing", progress_ts="", failure=None if held.report else held.outcome)

        return await self._run(update)


def _serves(db: sa.Connection, run: Stored, errand: Request) -> bool:
    """It does not if it failed, if its result is gone or went to someone else, or if it was of other words."""
    if run.signal == "deleted":
        return True
    result = locked(db, run.request.successor) if run.request.successor else run
    if not result or (run.request.successor and run.request.user != errand.user):
        return False
    return errand.question.says_the_same(result.request.question) and _has_result(result)


def _has_result(run: Stored) -> bool:
    if report := run.report:
        return not (run.forgotten or report.failure or "no_claims" in report.notices)
    return not (run.forgotten or run.outcome or (run.state == "finished" and run.request.kind == "question"))
