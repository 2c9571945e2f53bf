"""What each question has spent, and what it may still spend."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Literal

import sqlalchemy as sa

from bot.report import Request
from bot.settings import Settings
from bot.store.database import Database, lock, upsert
from bot.store.tables import spending

Grouping = Literal["person", "channel", "day"]
Cap = Literal["question_cap", "deep_cap", "daily_cap", "monthly_cap"]

_LEAST_SHARE = 0.1  # of a question's cap. With less, research could not begin.


@dataclass(frozen=True)
class Allowance:
    spent: float  # by earlier attempts at the question
    ceiling: float


class Ledger:
    def __init__(self, database: Database, replica: str = "") -> None:
        self._run = database.run
        self._replica = replica

    async def reserve(self, request: Request, settings: Settings, need: float | None = None) -> Allowance | Cap | None:
        """Sets aside all that the question may cost, which is known only afterwards, or else one small `need`.

        Returns the cap that has been reached, or None if the question fits only once others have finished.
        """

        mode = request.question.mode

        def update(db: sa.Connection) -> Allowance | Cap | None:
            lock(db, "spending")
            today, own = datetime.now(UTC).date(), spending.c.question_id == request.id
            spent = db.scalar(sa.select(spending.c.dollars).where(own)) or 0.0
            day = _totals(db, ~own & (spending.c.day == today) & (spending.c.person == request.user))
            month = _totals(db, ~own & (spending.c.day >= today.replace(day=1)))
            caps: dict[Cap, tuple[float, float]] = {
                "monthly_cap": (settings.monthly_cap - month[0], month[1]),
                "daily_cap": (settings.daily_cap - day[0], day[1]),
                "deep_cap" if mode == "deep" else "question_cap": (settings.cap_of(mode), 0),
            }
            least = need or _LEAST_SHARE * min(settings.cap_of(mode), settings.daily_cap, settings.monthly_cap)
            for name, (left, _) in caps.items():
                if left - spent < least:
                    return name
            ceiling = spent + need if need else min(left for left, _ in caps.values())
            if any(round(left - reserved - ceiling, 6) < 0 for left, reserved in caps.values()):
                return None
            held = {"day": today, "ceiling": ceiling, "replica": self._replica}
            row = {"question_id": request.id, "person": request.user, "channel": request.channel, "dollars": 0}
            db.execute(
                upsert(db, spending).values(row | held).on_conflict_do_update(index_elements=["question_id"], set_=held)
            )
            return Allowance(spent, ceiling)

        return await self._run(update)

    async def charge(self, request_id: str, dollars: float) -> None:
        """Adds to what the question has spent. A refund is for an estimate that proved too high."""
        update = sa.update(spending).where(spending.c.question_id == request_id)
        await self._run(lambda db: db.execute(update.values(dollars=spending.c.dollars + dollars)))

    async def totals(self, grouping: Grouping, since: date) -> list[tuple[str, int, float]]:
        """Each group's name, count of questions and dollars: the days in order, and others the dearest first."""
        name, dollars = spending.c[grouping], sa.func.sum(spending.c.dollars)
        query = sa.select(name, sa.func.count(), dollars).where(spending.c.day >= since).group_by(name)
        query = query.order_by(name) if grouping == "day" else query.order_by(dollars.desc(), name)
        return [(str(row[0]), row[1], round(row[2], 6)) for row in await self._run(lambda db: db.execute(query).all())]


def release(db: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    db.execute(sa.update(spending).where(which, spending.c.ceiling > 0).values(ceiling=0))


def is_half_spent(db: sa.Connection, request_id: str) -> bool:
    half = spending.c.dollars * 2 > spending.c.ceiling
    return bool(db.scalar(sa.select(half).where(spending.c.question_id == request_id, spending.c.ceiling > 0)))


def _totals(db: sa.Connection, where: sa.ColumnElement[bool]) -> tuple[float, float]:
    """What finished research has spent, and what research under way has reserved or already overshot."""
    dollars, ceiling = spending.c.dollars, spending.c.ceiling
    settled = sa.func.sum(dollars).filter(ceiling == 0)
    reserved = sa.func.sum(sa.case((dollars > ceiling, dollars), else_=ceiling)).filter(ceiling > 0)
    row = db.execute(sa.select(settled, reserved).where(where)).one()
    return row[0] or 0.0, row[1] or 0.0
