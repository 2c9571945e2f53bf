"""Taking out of stored reports the words that have since been edited away, deleted or blocked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from bot.question import Post
from bot.report import Report, Source
from bot.store.reports import item_of, load_contents, replace_report
from bot.store.rows import blank, change, locked, requests_of
from bot.text.characters import one_line
from bot.text.urls import page_key, slack_message


@dataclass(frozen=True)
class Present:
    """What is known to hold now: some Slack messages as they stand, and the domain rules."""

    posts: Sequence[Post]
    covers: Callable[[Source], bool]  # whether a message or file would be among the posts, if it still existed
    is_blocked: Callable[[str], bool] = lambda url: False

    def stale_pages(self, report: Report) -> set[str]:
        """The page keys of the sources that the report may no longer hold. Its sources have their text with them."""
        read = [source for source in report.sources if source.status != "failed"]
        from_slack = {source.url for source in report.sources if source.kind != "web"}
        web = {*(source.url for source in read), *(note.url for note in report.footnotes)} - from_slack
        urls = list(filter(self.is_blocked, web))
        urls += [
            source.url
            for source in read
            if source.kind != "web" and self.covers(source) and not self._stands(source, report)
        ]
        return set(map(page_key, urls))

    def versions_of(self, url: str) -> list[Post]:
        """A forward that has no address of its own shares that of the message which carries it."""
        return [part for post in self.posts for part in post.with_forwards() if item_of(part.url) == item_of(url)]

    def _stands(self, source: Source, report: Report) -> bool:
        if source.kind == "file":
            files = (file for post in self.posts for part in post.with_forwards() for file in part.files)
            return any(item_of(file.url) == item_of(source.url) for file in files)
        versions = self.versions_of(source.url)
        if source.text:
            # The names of people who are mentioned can change although the message does not.
            return any(
                one_line(post.text) == one_line(source.text) or ("@" in source.text and not post.edited)
                for post in versions
            )
        contexts = [note.context.text for note in report.footnotes if note.context and note.url == source.url]
        pieces = [one_line(piece) for context in contexts for piece in context.split("…")]
        return any(all(piece in one_line(post.text) for piece in pieces) for post in versions)


def withdraw_stale(db: sa.Connection, request_id: str, present: Present) -> bool:
    """Returns whether the request's report held anything stale."""
    stored = locked(db, request_id)
    if not stored or not (report := stored.report):
        return False
    load_contents(db, request_id, report)
    if not (pages := present.stale_pages(report)):
        return False
    replace_report(db, request_id, report.without(pages))
    for source in report.sources:
        if source.kind == "message" and page_key(source.url) in pages:
            _withdraw_question(db, source.url, present)
    return True


def _withdraw_question(db: sa.Connection, url: str, present: Present) -> None:
    """A quoted message may have been a question too, whose old words are stored with its own report."""
    message, current = slack_message(url), [one_line(post.text) for post in present.versions_of(url)]
    for run in requests_of(db, message.channel, message.ts) if message else ():
        if run.outcome and not any(one_line(run.request.question.post.text) in text for text in current):
            change(db, run.id, request=blank(run.request))
            if run.report:
                load_contents(db, run.id, run.report)
                replace_report(db, run.id, run.report.without_answer().model_copy(update={"question": ""}))
