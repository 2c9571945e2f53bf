"""What people do to a question after asking it: stop it, edit it, delete it. And what time does to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from bot.question import Post, Request
from bot.store.database import Database, lock
from bot.store.reports import delete_reports, item_of, message_item
from bot.store.rows import (
    IN_LINE,
    Signal,
    Stored,
    amend,
    blank,
    change,
    erase_results,
    insert_request,
    locked,
    requests_of,
)
from bot.store.spending import is_half_spent
from bot.store.stale import Present, withdraw_stale
from bot.store.tables import questions, spending, ties

_SPENDING_DAYS = 400  # so that a year can be compared with the one before
_BATCH = 50


@dataclass(frozen=True)
class Change:
    """A request that now needs looking after. One that is `closing` has become this replica's to close."""

    stored: Stored
    adopted: bool = False


class Changes:
    def __init__(self, database: Database, replica: str) -> None:
        self._database = database
        self._replica = replica

    async def stop(self, request_id: str, *, reworded: bool = False) -> Change | None:
        """Its research, or its report's second reading. None if it is too late for both."""

        def update(db: sa.Connection) -> Change | None:
            stored = locked(db, request_id)
            if not stored or stored.signal == "deleted":
                return None
            if reworded:
                amend(db, stored, reworded=True)
            researching = stored.state in IN_LINE and not stored.outcome
            reading = stored.state != "finished" and stored.report and stored.report.awaits_reading
            return self._signal(db, stored, "stopped") if researching or reading else None

        return await self._database.run(update)

    async def edit(self, edited: Request) -> Change | None:
        """Research that has not begun takes the new words, and research under way begins again, once.

        Otherwise the change is an offer to answer again.
        """

        def update(db: sa.Connection) -> Change | None:
            lock(db, message_item(edited.channel, edited.ts))
            runs = [run for run in requests_of(db, edited.channel, edited.ts) if not run.request.errand]
            last = next((run for run in runs if run.request.kind in ("question", "offer")), None)
            if not last or last.signal == "deleted" or (edited.edited_at or "~") <= last.request.edited_at:
                return None
            if edited.question.says_the_same(last.request.question):
                return None
            request = edited.model_copy(update={"kind": last.request.kind, "run": last.request.run})
            running = last.state == "running"
            # What is left might not pay for a restart. And deep research shows its cap before it begins.
            runs_on = running and (last.restarted or is_half_spent(db, last.id))
            dearer = edited.question.mode == "deep" != last.request.question.mode
            has_run = last.outcome or last.state not in IN_LINE or runs_on or dearer
            if last.request.kind == "offer" or not has_run:
                signal = "edited" if running else last.signal
                return Change(change(db, last.id, request=request.model_dump(mode="json"), signal=signal))
            amend(db, last, reworded=True)
            offer = request.model_copy(update={"kind": "offer", "run": request.run + 1})
            added = insert_request(db, offer, self._replica, 1)
            return Change(added, adopted=True) if added else None

        return await self._database.run(update)

    async def delete_message(self, channel: str, ts: str, asked: Request | None) -> list[Change]:
        """`asked` is what the message asked of us. Its id is kept, or Slack's retry would bring it back."""

        def update(db: sa.Connection) -> list[Change] | None:
            lock(db, message_item(channel, ts))
            if asked and insert_request(db, Request.model_validate(blank(asked)), self._replica, 1):
                change(db, asked.id, state="finished", finished_at=datetime.now(UTC), owner=None)
            runs = requests_of(db, channel, ts)
            for successor in filter(None, [locked(db, run.request.successor) for run in runs if run.request.successor]):
                runs += requests_of(db, successor.request.channel, successor.request.ts)
            forgotten = _forget(db, message_item(channel, ts))
            delete_reports(db, [run.id for run in runs])
            changes = [self._signal(db, run, "deleted", request=blank(run.request), failure=None) for run in runs]
            return changes if runs or forgotten else None

        changes = await self._database.run(update)
        if changes is not None:
            await self._database.checkpoint(scrub=True)
        return changes or []

    async def edit_message(self, channel: str, ts: str, post: Post) -> None:
        """Any message, whether or not it asks something of us. Reports that hold its old words lose them."""
        item = message_item(channel, ts)
        if tied := await self._database.run(lambda db: _tied_to(db, item)):
            present = Present([post], lambda source: item_of(source.carrier or source.url) == item)
            await self.withdraw(tied, present)

    async def withdraw(self, request_ids: Sequence[str], present: Present) -> None:
        """Takes out of these requests' reports whatever no longer stands."""
        if any(await self._database.run(lambda db: [withdraw_stale(db, each, present) for each in request_ids])):
            await self._database.checkpoint(scrub=True)

    async def delete_file(self, file_id: str) -> None:
        def update(db: sa.Connection) -> bool:
            for request_id in _tied_to(db, file_id):
                if stored := locked(db, request_id):  # Its name goes too.
                    for post in stored.request.question.post.with_forwards():
                        post.files = [file for file in post.files if file.id != file_id]
                    amend(db, stored)
            return _forget(db, file_id)

        if await self._database.run(update):
            await self._database.checkpoint(scrub=True)

    async def expire(self, days: float) -> None:
        now = datetime.now(UTC)
        old = sa.select(questions.c.id).where(questions.c.finished_at < now - timedelta(days=days)).limit(_BATCH)
        while await self._database.run(
            lambda db: db.execute(sa.delete(questions).where(questions.c.id.in_(old))).rowcount
        ):
            await self._database.checkpoint(scrub=True)
        long_ago = now.date() - timedelta(days=_SPENDING_DAYS)
        await self._database.run(lambda db: db.execute(sa.delete(spending).where(spending.c.day < long_ago)))

    def _signal(self, db: sa.Connection, stored: Stored, signal: Signal, **values: object) -> Change:
        """One that only waits would not see its signal until its turn came."""
        if adopted := stored.state == "queued":
            values |= {"state": "closing", "owner": self._replica}
        return Change(change(db, stored.id, signal=signal, **values), adopted)


def _tied_to(db: sa.Connection, item: str) -> Sequence[str]:
    return db.scalars(sa.select(ties.c.question_id).where(ties.c.item == item).order_by(ties.c.question_id)).all()


def _forget(db: sa.Connection, item: str) -> bool:
    """Deletes the reports and sources that are tied to the item. One that is still to be posted goes after that."""
    tied = questions.c.id.in_(sa.select(ties.c.question_id).where(ties.c.item == item))
    rows = db.execute(
        sa.update(questions).where(tied).values(forget=True).returning(questions.c.id, questions.c.state)
    ).all()
    if rows:
        erase_results(db, [row.id for row in rows if row.state == "finished"])
    return bool(rows)
