"""Taking out of stored reports the words that have since been edited away, deleted or blocked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from bot.question import Post
from bot.report import Report, Source
from bot.request import Offer, ResearchRequest, without_words
from bot.store.reports import item_of, load_contents, replace_report
from bot.store.rows import load_for_update, requests_about, update_request
from bot.text.characters import one_line
from bot.text.urls import page_key, slack_message

_MENTION = re.compile(r"(?<!\w)@\w")


@dataclass(frozen=True)
class CurrentState:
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
            if source.kind != "web" and self.covers(source) and not self._is_unchanged(source, report)
        ]
        return set(map(page_key, urls))

    def versions_of(self, url: str) -> list[Post]:
        """The current posts with this permalink. A forward without its own permalink has its parent message's."""
        return [part for post in self.posts for part in post.with_forwards() if item_of(part.url) == item_of(url)]

    def _is_unchanged(self, source: Source, report: Report) -> bool:
        if source.kind == "file":
            files = (file for post in self.posts for part in post.with_forwards() for file in part.files)
            return any(item_of(file.url) == item_of(source.url) for file in files)
        versions = self.versions_of(source.url)
        if source.digest:  # The text would not do: it has people's names, which change although the message does not.
            return any(post.digest == source.digest for post in versions)
        if source.text and any(one_line(post.text) == one_line(source.text) for post in versions):
            return True
        if source.text:  # Stored without a digest. Where it names people, only Slack's mark can tell of an edit.
            return bool(_MENTION.search(source.text)) and any(not post.edited for post in versions)
        contexts = [note.context.text for note in report.footnotes if note.context and note.url == source.url]
        pieces = [one_line(piece) for context in contexts for piece in context.split("…")]
        return any(all(piece in one_line(post.text) for piece in pieces) for post in versions)


def withdraw_stale(db: sa.Connection, request_id: str, current: CurrentState) -> bool:
    """Returns whether the request's report held anything stale."""
    stored = load_for_update(db, request_id)
    if not stored or not (report := stored.report):
        return False
    load_contents(db, request_id, report)
    if not (pages := current.stale_pages(report)):
        return False
    replace_report(db, request_id, report.without(pages))
    for source in report.sources:
        if source.kind == "message" and page_key(source.url) in pages:
            _withdraw_question(db, source.url, current)
    return True


def _withdraw_question(db: sa.Connection, url: str, current: CurrentState) -> None:
    """A quoted message may have been a question too, whose old words are stored with its own report."""
    message, texts = slack_message(url), [one_line(post.text) for post in current.versions_of(url)]
    for stored in requests_about(db, message.channel, message.ts) if message else ():
        request = stored.request
        if not (stored.outcome and isinstance(request, ResearchRequest | Offer)):
            continue
        if not any(one_line(request.question.post.text) in text for text in texts):
            update_request(db, stored.id, without_words(request))
            if stored.report:
                load_contents(db, stored.id, stored.report)
                replace_report(db, stored.id, stored.report.without_answer().model_copy(update={"question": ""}))
