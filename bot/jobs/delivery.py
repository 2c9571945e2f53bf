"""Posting what a request is owed: its report and the report's revision, why there is none, or a short reply."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from bot.errors import Failure, FootnoteError, SlackError
from bot.question import Request
from bot.render.slack.buttons import report_buttons
from bot.render.slack.messages import Message, contradiction_messages, offer_message, reply_message, report_messages
from bot.report import Report
from bot.settings import Settings
from bot.slack.api import is_passing
from bot.slack.replies import QUESTION_DELETED, Replies
from bot.store.rows import Stored

logger = logging.getLogger(__name__)


async def deliver(held: Stored, replies: Replies, settings: Settings) -> Report | None:
    """Returns the report, if one was posted. Raises SlackError only if it is worth another try."""
    with unless_passing():
        if replies.in_doubt:
            await replies.read_back()
        return None if held.signal == "deleted" else await _post(held, replies, settings)
    return None


async def revise(report: Report, shown: Report | None, replies: Replies, settings: Settings) -> None:
    """`shown` is what the thread is known to hold. Raises SlackError only if it is worth another try."""
    before = _messages(shown, replies.request, settings) if shown else []
    with unless_passing():
        await replies.revise(_messages(report, replies.request, settings), "report", before)


async def warn(report: Report, replies: Replies) -> None:
    with unless_passing():
        await replies.post_all(contradiction_messages(report), "contradiction")


@contextmanager
def unless_passing() -> Iterator[None]:
    try:
        yield
    except SlackError as error:
        if is_passing(error):
            raise
        logger.log(
            logging.INFO if error.code == QUESTION_DELETED else logging.ERROR, "Nothing could be posted: %s", error.code
        )


def _messages(report: Report, request: Request, settings: Settings) -> list[Message]:
    buttons = report_buttons(report, request, settings.caps_in_words["deep_cap"])
    return report_messages(report, follow_up=not request.direct, buttons=buttons)


async def post_failure(failure: Failure, replies: Replies, language: str, settings: Settings) -> None:
    message = reply_message(f"failure.{failure}", language, **settings.caps_in_words)
    # The thread does not show whose errand, and so whose cap, it is.
    if replies.request.errand and failure == "daily_cap":
        await replies.whisper(message)
    else:
        await replies.post_all([message], "failure")


async def _post(held: Stored, replies: Replies, settings: Settings) -> Report | None:
    request, outcome = held.request, held.outcome
    language = request.question.language
    if request.kind == "thanks":
        await replies.react("+1")
    elif request.kind == "offer":
        await replies.post_all([offer_message(request)], "reply")
    elif not outcome:
        await replies.post_all([reply_message(f"reply.{request.kind}", language)], "reply")
    elif not isinstance(outcome, Report):
        await post_failure(outcome, replies, language, settings)
    elif failure := await _post_report(outcome, replies, settings):
        await post_failure(failure, replies, language, settings)
    else:
        return outcome
    return None


async def _post_report(report: Report, replies: Replies, settings: Settings) -> Failure | None:
    try:
        await replies.post_all(_messages(report, replies.request, settings), "report")
    except SlackError as error:
        if is_passing(error) or error.code == QUESTION_DELETED:
            raise
        logger.error("The report could not be posted: %s", error.code)
        return "undelivered"
    except FootnoteError:
        raise
    except Exception:
        logger.exception("The report could not be drawn")
        return "internal"
    return None
