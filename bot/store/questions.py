"""A request's way from its arrival to its last reply. Each step is one transaction, safe on any replica."""

from collections.abc import Collection, Container, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from bot.errors import Failure, Withdrawn
from bot.question import Request
from bot.report import Report
from bot.store.database import Database
from bot.store.reports import items_in, load_contents, tie, untie_all, write_report
from bot.store.rows import (
    IN_LINE,
    IS_IN_LINE,
    IS_OWN,
    WITH_REPORT,
    Row,
    Signal,
    State,
    Stored,
    change,
    change_with,
    erase_results,
    find,
    insert_request,
    load,
    locked_row,
    stored_in,
)
from bot.store.spending import release
from bot.store.tables import questions, reports, ties

# How much of a direct conversation a new message, outside any thread, is taken to continue.
_DIRECT_QUESTIONS = 5
_DIRECT_SECONDS = 24 * 3600

_IN_ORDER = questions.c.ts, questions.c.run, questions.c.received_at
_CONVERSATION = sa.select(questions.c.conversation).where(IS_OWN, IS_IN_LINE).scalar_subquery()
_FIRST_IN_LINE = (
    sa.select(questions.c.id, questions.c.state, questions.c.attempt)
    .where(questions.c.conversation == _CONVERSATION, IS_IN_LINE)
    .order_by(*_IN_ORDER)
    .limit(1)
    .with_for_update()
)
_STANDING = sa.select(questions.c.id, questions.c.attempt, questions.c.signal).where(
    questions.c.id.in_(sa.bindparam("ids", expanding=True))
)
_UPDATE_HELD = (
    sa.update(questions)
    .where(IS_OWN, questions.c.attempt == sa.bindparam("held"))
    .returning(questions.c.forget, questions.c.signal)
)


class Unfinished(NamedTuple):
    id: str
    conversation: str
    state: State
    owner: str | None


class Store:
    def __init__(self, database: Database, replica: str) -> None:
        self._run, self._checkpoint = database.run, database.checkpoint
        self._replica = replica

    async def add(self, request: Request, places: int) -> Stored | None:
        """None if the request is already there. Each replica has so many `places` for questions."""
        return await self._run(lambda db: insert_request(db, request, self._replica, places))

    async def get(self, request_id: str) -> Stored | None:
        return await self._run(lambda db: find(db, request_id))

    async def greeted(self, held: Stored, progress_ts: str | None) -> Stored:
        """It joins the queue, unless it has been stopped meanwhile."""

        def update(db: sa.Connection) -> Stored:
            if _update_held(db, held, state="queued", progress_ts=progress_ts, waits_for=held.waits_for).signal:
                return change(db, held.id, state="closing")
            return replace(held, state="queued", progress_ts=progress_ts)

        return await self._run(update)

    async def claim(self, request_id: str, in_hand: Container[str] = ()) -> tuple[Stored | None, bool]:
        """The first in line of its conversation, which may be an earlier one that reached the queue later.

        And whether it was claimed: not if it is `new` or `in_hand`. None once the question has left the line.
        """

        def first_in_line(db: sa.Connection) -> tuple[Stored | None, bool]:
            first = db.execute(_FIRST_IN_LINE, {"own": request_id}).first()
            if not first or first.state == "new" or first.id in in_hand:
                return load(db, first.id) if first else None, False
            return change(db, first.id, state="running", owner=self._replica, attempt=first.attempt + 1), True

        return await self._run(first_in_line)

    async def begin(self, held: Stored) -> None:
        """Counts a crash in advance, since none can be counted afterwards."""
        await self._run(lambda db: _update_held(db, held, crashes=held.crashes + 1))

    async def tie(self, held: Stored, items: Iterable[str]) -> None:
        """They are about to be read. The report will keep only the ties to what it holds."""
        await self._run(lambda db: tie(db, held.id, items))

    async def untie(self, held: Stored, item: str) -> None:
        """We are about to delete a message of ours, which must not count as the report's deletion."""
        await self._run(
            lambda db: db.execute(sa.delete(ties).where(ties.c.question_id == held.id, ties.c.item == item))
        )

    async def conclude(self, held: Stored, outcome: Report | Failure | None) -> Stored:
        """Research has ended, or was interrupted. A signal that came in the meantime outranks its outcome."""

        def update(db: sa.Connection) -> Stored:
            row = _held_row(db, held)
            # The second reading would otherwise have to wait for whoever reserved the money meanwhile.
            if row.signal or not (isinstance(outcome, Report) and outcome.awaits_reading):
                release(db, held.id)
            values: dict[str, object] = {"crashes": held.crashes}
            if row.signal:
                return change(
                    db, held.id, **values, **({"signal": None, "restarted": True} if row.signal == "edited" else {})
                )
            # The conversation's language, for whoever posts a failure.
            values["request"] = row.request | {
                "question": row.request["question"] | {"language": held.request.question.language}
            }
            if not isinstance(outcome, Report):
                return change(db, held.id, failure=outcome, **values)
            write_report(db, held.id, outcome)
            untie_all(db, held.id)
            tie(db, held.id, items_in(outcome))
            return change_with(db, held.id, outcome, **values)

        return await self._run(update)

    async def revise(self, held: Stored, report: Report) -> Stored:
        def update(db: sa.Connection) -> Stored:
            row = _held_row(db, held)
            forgotten = load(db, held.id).forgotten
            if row.signal != "deleted" and not forgotten:
                write_report(db, held.id, report)
            return replace(held, outcome=report, forgotten=forgotten)

        return await self._run(update)

    async def advance(self, held: Stored, state: State, posted: Iterable[str] = (), **values: object) -> Stored:
        """`posted` has the item of each message or file that shows the report."""

        def update(db: sa.Connection) -> Stored:
            done = {"finished_at": datetime.now(UTC), "owner": None} if state == "finished" else {}
            row = _update_held(db, held, state=state, **done, **values)
            tie(db, held.id, posted)
            if state == "finished" and held.request.kind == "question":
                release(db, held.id)
            if state == "finished" and row.forget:
                erase_results(db, [held.id])
            return replace(held, state=state, signal=row.signal, forgotten=row.forget)

        advanced = await self._run(update)
        if state == "finished" and advanced.forgotten:
            await self._checkpoint(scrub=True)
        return advanced

    async def standing(self, request_ids: Collection[str]) -> dict[str, tuple[int, Signal | None]]:
        """The newest attempt at each, and its signal."""
        rows = await self._run(lambda db: db.execute(_STANDING, {"ids": list(request_ids)}).all())
        return {row.id: (row.attempt, row.signal) for row in rows}

    async def standing_of(self, held: Stored) -> tuple[int | None, Signal | None]:
        return (await self.standing([held.id])).get(held.id, (None, None))

    async def unfinished(self) -> list[Unfinished]:
        """Oldest first."""
        query = sa.select(*questions.c[Unfinished._fields]).where(questions.c.state.in_((*IN_LINE, "closing")))
        rows = await self._run(lambda db: db.execute(query.order_by(*_IN_ORDER)).all())
        return [Unfinished(*row) for row in rows]

    async def adopt(self, request_id: str, former: str | None) -> Stored | None:
        """Takes over what a dead replica was doing outside the queue. None if another replica was quicker."""

        def update(db: sa.Connection) -> Stored | None:
            row = locked_row(db, request_id)
            if not row or row.owner != former or row.state not in ("new", "closing"):
                return None
            return change(db, request_id, owner=self._replica, attempt=row.attempt + 1)

        return await self._run(update)

    async def answered_before(self, request: Request) -> list[tuple[Request, Report | None]]:
        """The earlier questions of the same conversation, as they arrived. One that failed has no report."""
        query = WITH_REPORT.where(
            questions.c.channel == request.channel,
            questions.c.ts < request.ts,
            reports.c.report.is_not(None) | questions.c.failure.is_not(None),
        )
        if request.in_thread:
            query = query.where(questions.c.thread_ts == request.thread_ts)
        elif request.direct:
            since = f"{float(request.ts) - _DIRECT_SECONDS:.6f}"
            query = query.where(questions.c.ts > since).limit(_DIRECT_QUESTIONS)
        else:
            return []

        def earlier_ones(db: sa.Connection) -> list[tuple[Request, Report | None]]:
            earlier = []
            rows = db.execute(query.order_by(*(column.desc() for column in _IN_ORDER))).all()
            for stored in map(stored_in, sorted(rows, key=lambda row: row.received_at)):
                if report := stored.report:
                    load_contents(db, stored.id, report)
                if stored.request.kind == "question":
                    earlier.append((stored.request, report))
            return earlier

        return await self._run(earlier_ones)


def _held_row(db: sa.Connection, held: Stored) -> Row:
    row = locked_row(db, held.id)
    if not row or row.attempt != held.attempt:
        raise Withdrawn
    return row


def _update_held(db: sa.Connection, held: Stored, **values: object) -> Row:
    row = db.execute(_UPDATE_HELD, {"own": held.id, "held": held.attempt, **values}).first()
    if not row:
        raise Withdrawn
    return row
