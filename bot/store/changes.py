"""Changes to a request from outside its job: Stop, edits, deletions and expiry."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from bot.question import Post
from bot.request import Offer, Request, ResearchRequest, without_words
from bot.store.database import Database, lock
from bot.store.jobs import enqueue, job_status
from bot.store.reports import delete_reports, item_of, message_item
from bot.store.rows import (
    Signal,
    StoredRequest,
    erase_results,
    insert_request,
    insert_row,
    load_for_update,
    requests_about,
    update_request,
    update_row,
)
from bot.store.spending import is_half_spent
from bot.store.stale import CurrentState, withdraw_stale
from bot.store.tables import questions, references, spending

_SPENDING_DAYS = 400  # so that a year can be compared with the one before
_BATCH = 50


class Changes:
    """Applies each change in one transaction. A running job learns of it by the signal in its request's row."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def stop(self, request_id: str) -> bool:
        """Stops a question's research, or its report's second reading. Returns False if it is too late for both."""
        return await self._database.write(
            lambda db: (stored := load_for_update(db, request_id)) is not None and _stop(db, stored)
        )

    async def retract(self, channel: str, ts: str) -> None:
        """For a message that was edited so that it no longer asks anything. Whatever it asked before is stopped."""

        def update(db: sa.Connection) -> None:
            for stored in requests_about(db, channel, ts):
                if isinstance(stored.request, ResearchRequest) and not stored.request.action:
                    _stop(db, stored)
            _mark_reworded(db, channel, ts)

        await self._database.write(update)

    async def cannot_post(self, request_id: str) -> None:
        """Keeps a question from being researched where nobody could be shown the answer."""

        def update(db: sa.Connection) -> None:
            if (stored := load_for_update(db, request_id)) and stored.signal != "deleted":
                _signal(db, stored, "cannot_post")

        await self._database.write(update)

    async def edit_question(self, edited: ResearchRequest) -> None:
        """Research that has not begun takes the new words, and research under way begins again, once.

        In any other case the bot offers to answer again.
        """

        def update(db: sa.Connection) -> None:
            lock(db, message_item(edited.channel, edited.ts))
            if not (found := _latest_version(requests_about(db, edited.channel, edited.ts))):
                return
            last, request = found
            is_newer = not edited.edited_at or edited.edited_at > request.edited_at
            restored = request.reworded and last.signal == "stopped"  # The mention was taken away, and is back.
            if (
                last.signal == "deleted"
                or not is_newer
                or (edited.question.says_the_same(request.question) and not restored)
            ):
                return
            words = {"question": edited.question, "edited_at": edited.edited_at}
            running = (
                last.job_id is not None and last.blocks_conversation and job_status(db, last.job_id).token is not None
            )
            # What is left of the cap might not pay for a restart. And deep research shows its cap before it begins.
            cannot_restart = running and (last.restarted or is_half_spent(db, last.id))
            dearer = edited.question.mode == "deep" and request.question.mode != "deep"
            if isinstance(request, Offer) or (
                last.blocks_conversation and not (last.outcome or cannot_restart or dearer)
            ):
                update_request(db, last.id, request, **words)
                update_row(db, last.id, signal=last.signal or ("edited" if running else None))
            else:
                _mark_reworded(db, edited.channel, edited.ts)
                insert_request(db, Offer.model_validate(edited.origin() | words | {"run": request.run + 1}))

        await self._database.write(update)

    async def delete_message(self, channel: str, ts: str, asked: Request | None = None) -> None:
        """Erases the text and reports of a deleted message's requests, and signals their jobs.

        `asked` is what the message asked of the bot. It is stored as a tombstone, so that a repeated event is ignored.
        """

        def update(db: sa.Connection) -> bool:
            lock(db, message_item(channel, ts))
            if asked:
                insert_row(db, without_words(asked), finished_at=datetime.now(UTC))
            affected = requests_about(db, channel, ts)
            asked_here = [each.request for each in affected if isinstance(each.request, ResearchRequest)]
            for successor in filter(
                None, [load_for_update(db, each.successor) for each in asked_here if each.successor]
            ):
                affected += requests_about(db, successor.request.channel, successor.request.ts)
            forgotten = _forget(db, message_item(channel, ts))
            delete_reports(db, [stored.id for stored in affected])
            for stored in affected:
                update_request(db, stored.id, without_words(stored.request))
                _signal(db, stored, "deleted", failure=None)
            return bool(affected) or forgotten

        if await self._database.write(update):
            await self._database.checkpoint(scrub=True)

    async def edit_message(self, channel: str, ts: str, post: Post) -> None:
        """For any message, whether or not it asks something of the bot. Reports that hold its old words lose them."""
        item = message_item(channel, ts)
        if request_ids := await self._database.read(lambda db: _referring_to(db, item)):
            current = CurrentState([post], lambda source: item_of(source.parent_url or source.url) == item)
            await self.withdraw(request_ids, current)

    async def withdraw(self, request_ids: Sequence[str], current: CurrentState) -> None:
        """Takes out of these requests' reports whatever has been edited away, deleted or blocked."""
        if any(await self._database.write(lambda db: [withdraw_stale(db, each, current) for each in request_ids])):
            await self._database.checkpoint(scrub=True)

    async def delete_file(self, file_id: str) -> None:
        def update(db: sa.Connection) -> bool:
            for stored in filter(None, [load_for_update(db, request_id) for request_id in _referring_to(db, file_id)]):
                if isinstance(stored.request, ResearchRequest):  # The file's name goes too.
                    for post in stored.request.question.post.with_forwards():
                        post.files = [file for file in post.files if file.id != file_id]
                    update_request(db, stored.id, stored.request)
            return _forget(db, file_id)

        if await self._database.write(update):
            await self._database.checkpoint(scrub=True)

    async def expire(self, days: float) -> None:
        now = datetime.now(UTC)
        old = sa.select(questions.c.id).where(questions.c.finished_at < now - timedelta(days=days)).limit(_BATCH)
        while await self._database.write(
            lambda db: db.execute(sa.delete(questions).where(questions.c.id.in_(old))).rowcount
        ):
            await self._database.checkpoint(scrub=True)
        long_ago = now.date() - timedelta(days=_SPENDING_DAYS)
        await self._database.write(lambda db: db.execute(sa.delete(spending).where(spending.c.day < long_ago)))


def _latest_version(requests: list[StoredRequest]) -> tuple[StoredRequest, ResearchRequest | Offer] | None:
    """The request that holds a message's newest words. An offer that was accepted gives way to its question."""
    versions = [
        (stored, request)
        for stored in requests
        if isinstance(request := stored.request, Offer) or (isinstance(request, ResearchRequest) and not request.action)
    ]
    return max(versions, key=lambda version: (version[1].run, version[1].kind == "question"), default=None)


def _mark_reworded(db: sa.Connection, channel: str, ts: str) -> None:
    """Notes on the questions that a message has asked, and on their deep research, that it has other words now."""
    for stored in requests_about(db, channel, ts):
        if isinstance(stored.request, ResearchRequest) and stored.request.action in (None, "deeper"):
            update_request(db, stored.id, stored.request, reworded=True)


def _stop(db: sa.Connection, stored: StoredRequest) -> bool:
    researching = stored.blocks_conversation and not stored.outcome
    reading = not stored.finished and stored.report is not None and stored.report.second_reading_pending
    if stoppable := (researching or reading) and stored.signal != "deleted":
        _signal(db, stored, "stopped")
    return stoppable


def _signal(db: sa.Connection, stored: StoredRequest, signal: Signal, **values: object) -> None:
    """Writes a signal to the request's row.

    A queued question does not poll for signals, so it gets a new job that does not wait for its conversation.
    """
    if stored.job_id and stored.blocks_conversation and not job_status(db, stored.job_id).starts:
        values |= {"job_id": enqueue(db, "answer", stored.id), "blocks_conversation": False}
    update_row(db, stored.id, signal=signal, **values)


def _referring_to(db: sa.Connection, item: str) -> Sequence[str]:
    request_id = references.c.question_id
    return db.scalars(sa.select(request_id).where(references.c.item == item).order_by(request_id)).all()


def _forget(db: sa.Connection, item: str) -> bool:
    """Deletes the reports and sources that refer to a Slack item. An unfinished request's go when it finishes."""
    referring = questions.c.id.in_(sa.select(references.c.question_id).where(references.c.item == item))
    marked = sa.update(questions).where(referring).values(forget=True)
    rows = db.execute(marked.returning(questions.c.id, questions.c.finished_at)).all()
    if rows:
        erase_results(db, [row.id for row in rows if row.finished_at])
    return bool(rows)
