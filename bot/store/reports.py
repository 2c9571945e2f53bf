"""Reports, the content of their sources, and their references to Slack items.

An item is a message or a file, named as Slack names it when it is deleted.
"""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

import sqlalchemy as sa

from bot.content import Content
from bot.report import Report
from bot.store.database import upsert
from bot.store.tables import references, reports, sources, uploads
from bot.text.urls import slack_message

_CLEAR_REFERENCES = sa.delete(references).where(references.c.question_id == sa.bindparam("request_id"))
_FILE = re.compile(r"(?:^|/)(F[A-Z0-9]+)(?:/|$)")


def message_item(channel: str, ts: str) -> str:
    return f"{channel}/{ts}"


def item_of(permalink: str) -> str | None:
    if message := slack_message(permalink):
        return message_item(message.channel, message.ts)
    return file[1] if (file := _FILE.search(urlsplit(permalink).path)) else None


def items_in(report: Report) -> set[str]:
    urls = (url for source in report.sources if source.kind != "web" for url in (source.url, source.parent_url))
    return set(filter(None, map(item_of, urls)))


def add_references(db: sa.Connection, question_id: str, items: Iterable[str]) -> None:
    if rows := [{"question_id": question_id, "item": item} for item in set(items)]:
        db.execute(upsert(db, references), rows)


def clear_references(db: sa.Connection, question_id: str) -> None:
    db.execute(_CLEAR_REFERENCES, {"request_id": question_id})


def write_report(db: sa.Connection, question_id: str, report: Report) -> None:
    """A report may be written again. A source's content is stored only by the first report to read it."""
    db.execute(upsert(db, reports, "report"), {"question_id": question_id, "report": report.model_dump(mode="json")})
    rows = [
        {
            "question_id": question_id,
            "position": position,
            "url": source.url,
            "text": source.text.replace("\0", " "),  # PostgreSQL holds no NUL.
            "layout": source.content.model_dump(mode="json", exclude={"text"}, exclude_defaults=True),
        }
        for position, source in enumerate(report.sources)
        if (source.text or source.content.pictures) and not source.stored
    ]
    if rows:
        db.execute(upsert(db, sources, "url", "text", "layout"), rows)


def replace_report(db: sa.Connection, question_id: str, report: Report) -> None:
    """Writes a report and all its sources anew. The sources must have their content with them."""
    db.execute(sa.delete(sources).where(sources.c.question_id == question_id))
    disown_uploads(db, question_id)
    unstored = [source.model_copy(update={"stored": False}) for source in report.sources]
    write_report(db, question_id, report.model_copy(update={"sources": unstored}))


def disown_uploads(db: sa.Connection, question_id: str) -> None:
    """Marks the report's pictures in Slack as to be deleted. Deleting the report does the same, by its foreign key."""
    db.execute(sa.update(uploads).where(uploads.c.question_id == question_id).values(question_id=None))


def load_contents(db: sa.Connection, question_id: str, report: Report) -> None:
    for row in db.execute(sa.select(sources).where(sources.c.question_id == question_id)):
        source = report.sources[row.position]
        source.content, source.stored = Content.model_validate({**row.layout, "text": row.text}), True


def delete_reports(db: sa.Connection, question_ids: Iterable[str]) -> None:
    ids = list(question_ids)
    for table in (reports, sources, references):
        db.execute(sa.delete(table).where(table.c.question_id.in_(ids)))
