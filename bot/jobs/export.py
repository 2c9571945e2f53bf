"""The step of the `export` workflow, which puts a report in its thread as a Word file."""

import asyncio
import logging
import re
from dataclasses import dataclass
from functools import partial

from bot.errors import SlackError
from bot.jobs.attempt import Attempt
from bot.jobs.tasks import retry
from bot.render.slack.messages import reply_message
from bot.report import Report
from bot.request import ExportRequest, Request
from bot.slack.api import is_posting_forbidden
from bot.store.requests import Requests
from bot.text.characters import one_line
from bot.text.urls import without_links

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_NAME_CHARS = 50


@dataclass(frozen=True)
class Exporter:
    """Writes and uploads the Word file, or tells the person who pressed Export why there is none."""

    requests: Requests

    async def export(self, attempt: Attempt) -> None:
        request, files, refusal = attempt.stored.request, [], "report_expired"
        assert isinstance(request, ExportRequest)
        if report := await self._reviewed_report(request.subject):
            try:
                data = await asyncio.to_thread(_written, report)
                files.append(await attempt.replies.upload(_file_name(report), data))
            except SlackError as error:
                logger.error("The Word file could not be posted: %s", error.code)
                refusal = _refusal_for(error)
        await retry(partial(self.requests.finish, attempt.job, files, forget=not files))
        if not files:
            await attempt.replies.tell_asker(reply_message(f"reply.{refusal}", request.language))

    async def _reviewed_report(self, request_id: str) -> Report | None:
        """Waits for the second reading, so that the file has its marks. None if the report is gone."""
        while (
            (stored := await retry(partial(self.requests.get, request_id))) and stored.report and not stored.forgotten
        ):
            if not stored.report.second_reading_pending or stored.finished:
                return await self._with_its_subject(stored.request, stored.report.without_second_reading("failed"))
            await asyncio.sleep(_POLL_SECONDS)
        return None

    async def _with_its_subject(self, request: Request, report: Report) -> Report:
        """A report that "shorter" made is titled by the question that it answers, unless that has been edited."""
        answered = await retry(partial(self.requests.answered_before, request)) if report.reworks else []
        subject = next((asked for asked, reply in reversed(answered) if reply and reply.has_own_subject), None)
        words = subject.question.post.text if subject and not subject.reworded else ""
        return report.model_copy(update={"question": words or report.question})


def _refusal_for(error: SlackError) -> str:
    if error.code == "missing_scope":
        return "export_scope"
    return "shut_out" if is_posting_forbidden(error) else "export_failed"


def _written(report: Report) -> bytes:
    from bot.render.export.word import write_word  # Its library is slow to import, and most reports are never exported.

    return write_word(report)


def _file_name(report: Report) -> str:
    """With the time, so that no two reports of a thread share one."""
    words = " ".join(re.findall(r"\w+", without_links(report.question)))
    return f"{one_line(words, _NAME_CHARS).removesuffix('…') or 'Footnote'} {report.written_at:%Y-%m-%d %H%M%S}.docx"
