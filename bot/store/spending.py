"""What each question has spent, and what it may still spend."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Literal

import sqlalchemy as sa

from bot.report import StepCost
from bot.request import ResearchRequest
from bot.settings import Settings
from bot.store.database import Database, lock, upsert
from bot.store.tables import spending, step_costs

Grouping = Literal["person", "channel", "day"]
Cap = Literal["question_cap", "deep_cap", "daily_cap", "monthly_cap"]

_LEAST_SHARE = 0.1  # of a question's cap. With less, research could not begin.


def _totals(*among: sa.ColumnElement[bool]) -> list[sa.ColumnElement[float]]:
    """What finished research has spent, and what research under way has reserved or already overshot."""
    dollars, ceiling = spending.c.dollars, spending.c.ceiling
    reserved = sa.case((dollars > ceiling, dollars), else_=ceiling)
    return [sa.func.sum(dollars).filter(ceiling == 0, *among), sa.func.sum(reserved).filter(ceiling > 0, *among)]


_IS_OWN = spending.c.question_id == sa.bindparam("own")
_OWN = sa.select(spending.c.dollars, spending.c.ceiling).where(_IS_OWN)
_CHARGE = sa.update(spending).where(_IS_OWN).values(dollars=spending.c.dollars + sa.bindparam("more"))
_ADD_COST = sa.insert(step_costs)
_RELEASE = sa.update(spending).where(spending.c.ceiling > 0).values(ceiling=0)
_RELEASE_OWN = _RELEASE.where(_IS_OWN)
_OTHERS = sa.select(
    *_totals(), *_totals(spending.c.person == sa.bindparam("asker"), spending.c.day == sa.bindparam("today"))
).where(~_IS_OWN, spending.c.day >= sa.bindparam("first"))


@dataclass(frozen=True)
class Allowance:
    """How many dollars a question has spent, and how far that may rise."""

    spent: float  # by earlier attempts at the question
    ceiling: float


class Ledger:
    """The spending table, by which the caps are enforced across all replicas."""

    def __init__(self, database: Database, replica: str = "") -> None:
        self._database = database
        self._replica = replica

    async def reserve(
        self, request: ResearchRequest, settings: Settings, need: float | None = None
    ) -> Allowance | Cap | None:
        """Sets aside all that the question may cost, which is known only afterwards, or else one small `need`.

        Returns the cap that has been reached, or None if the question fits only once others have finished.
        """

        def update(db: sa.Connection) -> Allowance | Cap | None:
            lock(db, "spending")
            spent, reserved = db.execute(_OWN, {"own": request.id}).first() or (0.0, 0.0)
            # What is still set aside from the research needs no second look at the caps.
            ceiling = (
                spent + need if need and spent + need <= reserved else _ceiling(db, request, settings, spent, need)
            )
            if not isinstance(ceiling, float):
                return ceiling
            row = {"question_id": request.id, "person": request.user, "channel": request.channel, "dollars": 0}
            now = {"day": datetime.now(UTC).date(), "ceiling": ceiling, "replica": self._replica}
            replaced = ("ceiling", "replica") if need else now  # A review after midnight stays in its research's day.
            db.execute(upsert(db, spending, *replaced), row | now)
            return Allowance(spent, ceiling)

        return await self._database.write(update)

    async def charge(self, request_id: str, dollars: float, costs: Sequence[StepCost] = ()) -> None:
        """Adds to what the question has spent, and records its ended requests. A refund corrects a high estimate."""

        def update(db: sa.Connection) -> None:
            if db.execute(_CHARGE, {"own": request_id, "more": dollars}).rowcount and costs:
                db.execute(_ADD_COST, [{"question_id": request_id, **cost.model_dump()} for cost in costs])

        await self._database.write(update)

    async def by_step(self, since: date) -> list[StepCost]:
        """Each step's cost, the dearest first."""
        sums = [sa.func.sum(step_costs.c[name]).label(name) for name in ("usd", "input_tokens", "cached_tokens")]
        query = sa.select(step_costs.c.step, *sums).join(spending).where(spending.c.day >= since)
        query = query.group_by(step_costs.c.step).order_by(sums[0].desc())
        return await self._database.read(lambda db: [StepCost(**row) for row in db.execute(query).mappings()])

    async def totals(self, grouping: Grouping, since: date) -> list[tuple[str, int, float]]:
        """Each group's name, count of questions and dollars: the days in order, and others the dearest first."""
        name, dollars = spending.c[grouping], sa.func.sum(spending.c.dollars)
        query = sa.select(name, sa.func.count(), dollars).where(spending.c.day >= since).group_by(name)
        query = query.order_by(name) if grouping == "day" else query.order_by(dollars.desc(), name)
        rows = await self._database.read(lambda db: db.execute(query).all())
        return [(str(row[0]), row[1], round(row[2], 6)) for row in rows]


def release(db: sa.Connection, request_id: str) -> None:
    db.execute(_RELEASE_OWN, {"own": request_id})


def release_all(db: sa.Connection, replicas: Sequence[str]) -> None:
    db.execute(_RELEASE.where(spending.c.replica.in_(replicas)))


def is_half_spent(db: sa.Connection, request_id: str) -> bool:
    half = spending.c.dollars * 2 > spending.c.ceiling
    return bool(db.scalar(sa.select(half).where(spending.c.question_id == request_id, spending.c.ceiling > 0)))


def _ceiling(
    db: sa.Connection, request: ResearchRequest, settings: Settings, spent: float, need: float | None
) -> float | Cap | None:
    today, mode = datetime.now(UTC).date(), request.question.mode
    asked = {"own": request.id, "today": today, "first": today.replace(day=1), "asker": request.user}
    month, month_reserved, day, day_reserved = (total or 0.0 for total in db.execute(_OTHERS, asked).one())
    caps: dict[Cap, tuple[float, float]] = {
        "monthly_cap": (settings.monthly_cap - month, month_reserved),
        "daily_cap": (settings.daily_cap - day, day_reserved),
        "deep_cap" if mode == "deep" else "question_cap": (settings.cap_of(mode), 0),
    }
    least = need or _LEAST_SHARE * min(settings.cap_of(mode), settings.daily_cap, settings.monthly_cap)
    for name, (left, _) in caps.items():
        if left - spent < least:
            return name
    ceiling = float(spent + need if need else min(left for left, _ in caps.values()))
    return ceiling if all(round(left - reserved - ceiling, 6) >= 0 for left, reserved in caps.values()) else None
