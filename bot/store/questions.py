"""Questions, their reports and their sources."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from bot.content import Content
from bot.errors import Failure
from bot.report import Report, Request
from bot.store.database import Database
from bot.store.tables import questions, reports, sources

# How much of a direct conversation a new message, outside any thread, is taken to continue.
_DIRECT_QUESTIONS = 5
_DIRECT_SECONDS = 24 * 3600

_WITH_REPORT = sa.select(
    questions.c.request, reports.c.report, questions.c.failure, questions.c.finished_at
).select_from(questions.outerjoin(reports))


@dataclass(frozen=True)
class Stored:
    request: Request
    outcome: Report | Failure | None
    finished: bool


class Store:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    async def add(self, request: Request) -> bool:
        """False if the request is already there."""
        row = {
            "id": request.id,
            "channel": request.channel,
            "thread_ts": request.thread_ts,
            "ts": request.ts,
            "request": request.model_dump(mode="json"),
            "received_at": datetime.now(UTC),
        }
        return await self._run(lambda db: db.execute(insert(questions).on_conflict_do_nothing(), row).rowcount == 1)

    async def get(self, request_id: str) -> Stored:
        query = _WITH_REPORT.where(questions.c.id == request_id)
        row = await self._run(lambda db: db.execute(query).one())
        return Stored(Request.model_validate(row.request), _report_in(row) or row.failure, row.finished_at is not None)

    async def unfinished(self) -> list[Request]:
        query = sa.select(questions.c.request).where(questions.c.finished_at.is_(None)).order_by(questions.c.id)
        return [Request.model_validate(found) for found in await self._run(lambda db: db.scalars(query).all())]

    async def answered_before(self, request: Request) -> list[tuple[Request, Report | None]]:
        """The earlier questions of the same conversation, oldest first. One that failed has no report."""
        query = _WITH_REPORT.where(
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
        query = query.add_columns(questions.c.id).order_by(questions.c.ts.desc())

        def load(db: sa.Connection) -> list[tuple[Request, Report | None]]:
            rows = reversed(db.execute(query).all())
            return [(Request.model_validate(row.request), _with_contents(db, row.id, _report_in(row))) for row in rows]

        return await self._run(load)

    async def save_report(self, request_id: str, report: Report) -> None:
        """A report may be saved again. A source's content is stored only by the first report to read it."""
        key = {"question_id": request_id}

        def save(db: sa.Connection) -> None:
            row = {"report": report.model_dump(mode="json")}
            db.execute(insert(reports).values(key | row).on_conflict_do_update(index_elements=list(key), set_=row))
            for position, source in enumerate(report.sources):
                if (source.text or source.content.pictures) and not source.stored:
                    layout = source.content.model_dump(mode="json", exclude={"text"}, exclude_defaults=True)
                    content = {"position": position, "url": source.url, "text": source.text, "layout": layout}
                    place = ["question_id", "position"]
                    db.execute(
                        insert(sources).values(key | content).on_conflict_do_update(index_elements=place, set_=content)
                    )

        await self._run(save)

    async def save_failure(self, request_id: str, failure: Failure) -> None:
        await self._set(request_id, failure=failure)

    async def finish(self, request_id: str) -> None:
        await self._set(request_id, finished_at=datetime.now(UTC))

    async def _set(self, request_id: str, **values: object) -> None:
        await self._run(lambda db: db.execute(sa.update(questions).where(questions.c.id == request_id).values(values)))


def _report_in(row: sa.Row[*tuple[Any, ...]]) -> Report | None:
    return Report.model_validate(row.report) if row.report else None


def _with_contents(db: sa.Connection, request_id: str, report: Report | None) -> Report | None:
    if report:
        for row in db.execute(sa.select(sources).where(sources.c.question_id == request_id)):
            source = report.sources[row.position]
            source.content, source.stored = Content.model_validate({**row.layout, "text": row.text}), True
    return report
