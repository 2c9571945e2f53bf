"""A question with its conversation, once the stored reports have been compared with Slack as it is now."""

from dataclasses import dataclass
from functools import partial

from bot.jobs.tasks import retry
from bot.question import Question
from bot.report import Report, Source
from bot.request import ResearchRequest
from bot.settings import Settings
from bot.slack.history import History
from bot.sources.rules import refusal_of
from bot.store.changes import Changes
from bot.store.reports import item_of
from bot.store.requests import Requests
from bot.store.stale import CurrentState
from bot.text.characters import one_line
from bot.text.urls import slack_message


@dataclass(frozen=True)
class Conversations:
    """Reads a question's conversation.

    Slack does not repeat an edit or a deletion that the bot missed, so each follow-up looks for them.
    """

    settings: Settings
    history: History
    requests: Requests
    changes: Changes

    async def question_of(self, request: ResearchRequest) -> Question:
        answered = await retry(partial(self.requests.answered_before, request))
        thread = await self.history.read(request, answered)
        now = CurrentState(thread.posts, partial(_is_from, request), self._is_blocked)
        stale = [earlier.id for earlier, report in answered if report and now.stale_pages(report)]
        if thread.was_read and (stale or thread.deleted):
            for ts in thread.deleted:
                await retry(partial(self.changes.delete_message, request.channel, ts))
            await retry(partial(self.changes.withdraw, stale, now))
            answered = await retry(partial(self.requests.answered_before, request))
        # What could not be compared stays in the store, but is not sent.
        current = [(earlier, report and report.without(now.stale_pages(report))) for earlier, report in answered]
        return thread.question(request, current)

    def _is_blocked(self, url: str) -> bool:
        return refusal_of(url, self.settings) == "domain_rule"


def _is_from(request: ResearchRequest, source: Source) -> bool:
    """Whether a file or message came from where the request was made. In a channel, only its thread is ever read."""
    parent = slack_message(source.parent_url)
    return parent.channel == request.channel if parent else not request.direct


def note_origins(report: Report, question: Question) -> None:
    """Records on each file and message the Slack message that attached or forwarded it, with which it is deleted.

    A message also gets the digest of its words.
    """
    parent_urls = {
        item_of(url): post.url
        for post in (question.post, *reversed(question.earlier_posts))
        for part in post.with_forwards()
        for url in (part.url, *(file.url for file in part.files))
    }
    digests = {(post.url, one_line(post.text)): post.digest for post in question.all_posts}
    for source in report.sources:
        if source.kind == "message":
            source.digest = source.digest or digests.get((source.url, one_line(source.text)), "")
        if source.kind != "web":
            source.parent_url = source.parent_url or parent_urls.get(item_of(source.url), "")
