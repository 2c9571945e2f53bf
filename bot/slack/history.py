"""What was said before a question."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from bot.errors import SlackError
from bot.question import Post, Question, Request
from bot.render.phrases import language_of
from bot.report import Report
from bot.slack.api import Identity, SlackApi, order_of
from bot.slack.events import SPOKEN_SUBTYPES
from bot.slack.people import People
from bot.slack.posts import attachment_of, is_from_bot, is_own, read_post

logger = logging.getLogger(__name__)


class History:
    def __init__(self, api: SlackApi, me: Identity) -> None:
        self._api = api
        self._me = me
        self._people = People(api)

    async def around(self, request: Request, answered: Sequence[tuple[Request, Report | None]]) -> Question:
        """People's messages come from Slack. Ours come from `answered`, which has their footnotes whole."""
        posts: dict[str, Post] = {earlier.ts: earlier.question.post for earlier, _ in answered}
        unread = False
        if request.in_thread:
            try:
                messages = await self._api.replies(request.channel, request.thread_ts, latest=request.ts)
            except SlackError as error:
                logger.warning("The thread could not be read: %s", error.code)
                messages, unread = [], True
            posts |= {
                message["ts"]: read_post(message, request.channel, self._me)
                for message in messages
                if order_of(message["ts"]) < order_of(request.ts)
                and (message.get("subtype") in SPOKEN_SUBTYPES or is_from_bot(message))
                and not is_own(message, self._me)
            }
        else:  # Earlier direct messages are context, but may be about something else: their links need not be read.
            posts = {ts: _as_background(post) for ts, post in posts.items()}
        history = _in_order(posts, answered)
        question = request.question.model_copy(deep=True)
        question.history, question.history_unread = history, unread
        # A question without words of its own takes the conversation's language.
        said = [
            *question.post.with_forwards(),
            *(post for post in reversed(question.earlier_posts) if not post.from_bot),
        ]
        question.language = language_of(*(post.text for post in said), default=question.language)
        posts_read = question.all_posts
        # Only those that can be cited: a lone question need not wait for its asker's name.
        await asyncio.gather(
            self._people.name(posts_read[1:]), *(_describe_files(post, self._api) for post in posts_read)
        )
        return question


def _in_order(posts: dict[str, Post], answered: Sequence[tuple[Request, Report | None]]) -> list[Post | Report]:
    """A question has its latest report. That of an errand follows the questions that had been asked by then."""
    own = {earlier.ts: report for earlier, report in answered if not earlier.errand}
    later: dict[str, list[Post | Report]] = defaultdict(list)
    newest = "0"
    for earlier, report in answered:
        newest = max(newest, earlier.ts, key=order_of)
        if earlier.errand and report:
            later[newest] += [*[Post(text=posts[earlier.ts].text)] * (newest != earlier.ts), report]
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
