"""Posting what a request is owed: its report and the report's revision, why there is none, or a short reply."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from bot.errors import Failure, FootnoteError, SlackError
from bot.render.slack.buttons import report_buttons
from bot.render.slack.messages import Message, contradiction_messages, offer_message, reply_message, report_messages
from bot.report import Report
from bot.request import Offer, Request, ResearchRequest
from bot.settings import Settings
from bot.slack.api import is_transient
from bot.slack.replies import QUESTION_DELETED, Replies
from bot.store.rows import StoredRequest

logger = logging.getLogger(__name__)


async def deliver(stored: StoredRequest, replies: Replies, settings: Settings) -> bool:
    """Returns whether a report was posted. Raises SlackError only if it is worth another try."""
    with ignoring_permanent_errors():
        if replies.in_doubt:
            await replies.read_back()
        return stored.signal not in ("deleted", "cannot_post") and await _post(stored, replies, settings)
    return False


async def revise(report: Report, shown: Report | None, replies: Replies, settings: Settings) -> None:
    """`shown` is what the thread is known to hold. Raises SlackError only if it is worth another try."""
    if report is not shown:
        before = _messages(shown, replies.request, settings) if shown else []
        with ignoring_permanent_errors():
            await replies.revise(_messages(report, replies.request, settings), "report", before)


async def post_contradictions(report: Report, replies: Replies) -> None:
    """Posts the contradictions that the second reader found as a new reply, since an edit notifies nobody."""
    with ignoring_permanent_errors():
        await replies.post_all(contradiction_messages(report), "contradiction")


@contextmanager
def ignoring_permanent_errors() -> Iterator[None]:
    try:
        yield
    except SlackError as error:
        if is_transient(error):
            raise
        logger.log(
            logging.INFO if error.code == QUESTION_DELETED else logging.ERROR, "Nothing could be posted: %s", error.code
        )


def _messages(report: Report, request: Request, settings: Settings) -> list[Message]:
    buttons = report_buttons(report, request, settings.formatted_caps["deep_cap"])
    return report_messages(report, follow_up=not request.direct, buttons=buttons)


async def post_failure(failure: Failure, replies: Replies, settings: Settings) -> None:
    request = replies.request
    message = reply_message(f"failure.{failure}", request.language, **settings.formatted_caps)
    # The thread does not show who pressed a button, and so whose cap it is.
    if failure == "daily_cap" and isinstance(request, ResearchRequest) and request.action:
        await replies.tell_asker(message)
    else:
        await replies.post_all([message], "failure")


async def _post(stored: StoredRequest, replies: Replies, settings: Settings) -> bool:
    request, outcome = stored.request, stored.outcome
    if request.kind == "thanks":
        await replies.react("+1")
    elif isinstance(request, Offer):
        await replies.post_all([offer_message(request)], "reply")
    elif not outcome:
        await replies.post_all([reply_message(f"reply.{request.kind}", request.language)], "reply")
    elif failure := await _post_report(outcome, replies, settings) if isinstance(outcome, Report) else outcome:
        await post_failure(failure, replies, settings)
    else:
        return True
    return False


async def _post_report(report: Report, replies: Replies, settings: Settings) -> Failure | None:
    try:
        await replies.post_all(_messages(report, replies.request, settings), "report")
    except SlackError as error:
        if is_transient(error) or error.code == QUESTION_DELETED:
            raise
        logger.error("The report could not be posted: %s", error.code)
        return "undelivered"
    except FootnoteError:
        raise
    except Exception:
        logger.exception("The report could not be rendered")
        return "internal"
    return None
