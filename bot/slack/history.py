"""What was said before a question."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.errors import SlackError
from bot.language.parsing import language_of
from bot.question import Post, Question
from bot.report import Report
from bot.request import ResearchRequest
from bot.slack.api import Identity, Json, SlackApi, order_of
from bot.slack.events import USER_MESSAGE_SUBTYPES
from bot.slack.people import People
from bot.slack.posts import attachment_of, is_from_bot, is_own, read_post
from bot.text.urls import SlackMessage, slack_message

logger = logging.getLogger(__name__)

Answered = Sequence[tuple[ResearchRequest, Report | None]]


@dataclass(frozen=True)
class Thread:
    """A conversation as Slack shows it now. If the thread cannot be read, it is built from the stored questions."""

    asked: Post
    earlier: dict[str, Post]  # by ts
    elsewhere: list[Post]  # of a direct conversation: other messages that its reports may have drawn on
    deleted: list[str]  # the ts of each stored question that Slack no longer has
    was_read: bool

    @property
    def posts(self) -> list[Post]:
        return [self.asked, *self.earlier.values(), *self.elsewhere]

    def question(self, request: ResearchRequest, answered: Answered) -> Question:
        """People's messages come from Slack. Ours come from `answered`, which has their footnotes whole."""
        posts = self.earlier
        if not request.in_thread:  # Earlier direct messages may be about something else: their links need not be read.
            posts = {ts: _as_background(post) for ts, post in posts.items()}
        history = _in_order(posts, [pair for pair in answered if pair[0].ts in posts])
        unread = request.in_thread and not self.was_read
        fields = {"post": self.asked, "asker": request.user, "history": history, "history_unread": unread}
        question = request.question.model_copy(update=fields)
        # A question without words of its own takes the conversation's language.
        said = [*self.asked.with_forwards(), *(post for post in reversed(question.earlier_posts) if not post.from_bot)]
        question.language = language_of(*(post.text for post in said), default=question.language)
        return question


class History:
    """Reads from Slack the messages that a question may build on."""

    def __init__(self, api: SlackApi, me: Identity) -> None:
        self._api = api
        self._me = me
        self._people = People(api)

    async def read(self, request: ResearchRequest, answered: Answered) -> Thread:
        stored = {earlier.ts: earlier.question.post for earlier, _ in answered}
        try:
            own, others = await asyncio.gather(self._own_thread(request), self._other_messages(request, answered))
        except SlackError as error:
            logger.warning("The thread could not be read: %s", error.code)
            own, others, was_read = [], [], False
        else:
            was_read = True
        live = {message["ts"]: message for message in (*others, *own) if message.get("subtype") != "tombstone"}
        posts = {
            ts: read_post(message, request.channel, self._me)
            for ts, message in live.items()
            if (message.get("subtype") in USER_MESSAGE_SUBTYPES or is_from_bot(message))
            and not is_own(message, self._me)
        }
        deleted = [ts for ts in stored if was_read and ts not in live]
        in_thread = {message["ts"] for message in own if order_of(message["ts"]) < order_of(request.ts)}
        earlier = {ts: post for ts, post in (stored | posts).items() if ts in in_thread or ts in stored}
        earlier = {ts: post for ts, post in earlier.items() if ts not in deleted}
        elsewhere = [post for ts, post in posts.items() if ts not in earlier]
        thread = Thread(request.question.post.model_copy(deep=True), earlier, elsewhere, deleted, was_read)
        await self._complete(thread)
        return thread

    async def _own_thread(self, request: ResearchRequest) -> list[Json]:
        if not request.in_thread:
            return []
        return await self._api.replies(request.channel, request.thread_ts, latest=request.ts)

    async def _other_messages(self, request: ResearchRequest, answered: Answered) -> list[Json]:
        """A direct conversation spans threads, so its earlier questions, and what they drew on, may be in any."""
        channel = request.channel
        carriers = (source.parent_url for _, report in answered if report for source in report.sources)
        asked = (SlackMessage(channel, earlier.ts, earlier.thread_ts) for earlier, _ in answered)
        places = [
            place
            for place in (*asked, *filter(None, map(slack_message, carriers)))
            if request.direct and place.channel == channel and place.thread_ts != request.thread_ts
        ]
        reads = [self._replies(channel, ts) for ts in {place.thread_ts for place in places if place.in_thread}]
        if top := [int(float(place.ts)) for place in places if not place.in_thread]:
            reads.append(self._api.history(channel, oldest=f"{min(top) - 1}.000000", latest=f"{max(top) + 1}.000000"))
        return [message for messages in await asyncio.gather(*reads) for message in messages]

    async def _replies(self, channel: str, thread_ts: str) -> list[Json]:
        try:
            return await self._api.replies(channel, thread_ts)
        except SlackError as error:
            if error.code != "thread_not_found":
                raise
            return []

    async def _complete(self, thread: Thread) -> None:
        """Adds what Slack's messages leave out: people's names, and some files' details."""
        parts, now = _parts([thread.asked, *thread.earlier.values()]), datetime.now(UTC).replace(microsecond=0)
        for part in parts:
            part.read_at = now
        # Only for those that can be cited: a lone question need not wait for its asker's name.
        named = [*parts[1:], *_parts(thread.elsewhere)]
        await asyncio.gather(self._people.name(named), *(_describe_files(part, self._api) for part in parts))


def _parts(posts: Iterable[Post]) -> list[Post]:
    return [part for post in posts for part in post.with_forwards()]


def _in_order(posts: dict[str, Post], answered: Answered) -> list[Post | Report]:
    """Each question is followed by its latest report.

    A report from a button or the shortcut goes after the newest question that was asked before it.
    """
    own: dict[str, Report | None] = {}
    later: dict[str, list[Post | Report]] = defaultdict(list)
    newest = "0"
    for earlier, stored in answered:
        newest = max(newest, earlier.ts, key=order_of)
        report = stored and stored.model_copy(update={"question": posts[earlier.ts].text})  # as it stands now
        if not earlier.action:
            own[earlier.ts] = report
        elif report:
            later[newest] += [report] if newest == earlier.ts else [Post(text=report.question), report]
    return [entry for ts in sorted(posts, key=order_of) for entry in (posts[ts], own.get(ts), *later[ts]) if entry]


async def _describe_files(post: Post, api: SlackApi) -> None:
    """In a shared channel a message gives only a file's id."""
    for index, file in enumerate(post.files):
        if file.id and not file.download_url:
            with suppress(SlackError):
                post.files[index] = attachment_of((await api.call("files.info", file=file.id)).get("file") or {})


def _as_background(post: Post) -> Post:
    forwards = list(map(_as_background, post.forwards))
    return post.model_copy(
        update={"links": [], "mentioned": post.links + post.mentioned, "files": [], "forwards": forwards}
    )
