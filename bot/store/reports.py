"""Reports, the content of their sources, and the Slack items that they are tied to."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

import sqlalchemy as sa

from bot.content import Content
from bot.report import Report
from bot.store.database import upsert
from bot.store.tables import reports, sources, ties

_MESSAGE = re.compile(r"/archives/(\w+)/p(\d+)(\d{6})$")
_FILE = re.compile(r"(?:^|/)(F[A-Z0-9]+)(?:/|$)")


def message_item(channel: str, ts: str) -> str:
    return f"{channel}/{ts}"


def item_of(permalink: str) -> str | None:
    """What Slack calls a message or a file when it is deleted."""
    path = urlsplit(permalink).path
    if message := _MESSAGE.search(path):
        return message_item(message[1], f"{message[2]}.{message[3]}")
    return file[1] if (file := _FILE.search(path)) else None


def items_in(report: Report) -> set[str]:
    return set(filter(None, (item_of(source.url) for source in report.sources if source.kind != "web")))


def tie(db: sa.Connection, question_id: str, items: Iterable[str]) -> None:
    if rows := [{"question_id": question_id, "item": item} for item in set(items)]:
        db.execute(upsert(db, ties).on_conflict_do_nothing(), rows)


def write_report(db: sa.Connection, question_id: str, report: Report) -> None:
    """A report may be written again. A source's content is stored only by the first report to read it."""
    row: dict[str, object] = {"report": report.model_dump(mode="json")}
    db.execute(
        upsert(db, reports)
        .values(question_id=question_id, **row)
        .on_conflict_do_update(index_elements=["question_id"], set_=row)
    )
    for position, source in enumerate(report.sources):
        if (source.text or source.content.pictures) and not source.stored:
            layout = source.content.model_dump(mode="json", exclude={"text"}, exclude_defaults=True)
            row = {
                "url": source.url,
                "text": source.text.replace("\0", " "),
                "layout": layout,
            }  # PostgreSQL holds no NUL.
            new = upsert(db, sources).values(question_id=question_id, position=position, **row)
            db.execute(new.on_conflict_do_update(index_elements=["question_id", "position"], set_=row))


def load_contents(db: sa.Connection, question_id: str, report: Report) -> None:
    for row in db.execute(sa.select(sources).where(sources.c.question_id == question_id)):
        source = report.sources[row.position]
        source.content, source.stored = Content.model_validate({**row.layout, "text": row.text}), True


def delete_reports(db: sa.Connection, question_ids: Iterable[str]) -> None:
    ids = list(question_ids)
    for table in (reports, sources, ties):
        db.execute(sa.delete(table).where(table.c.question_id.in_(ids)))
