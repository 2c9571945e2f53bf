"""A report as a Word file in its thread. Like every request, it is taken up again after a crash."""

import asyncio
import logging
import re
from functools import partial

from bot.errors import SlackError
from bot.jobs.tasks import persevere
from bot.render.slack.messages import reply_message
from bot.report import Report
from bot.slack.api import Identity, SlackApi, shuts_out
from bot.slack.private import tell_asker
from bot.slack.upload import share_file
from bot.store.questions import Store
from bot.store.rows import Stored
from bot.text.characters import one_line
from bot.text.urls import without_links

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_NAME_CHARS = 50


async def export(held: Stored, store: Store, api: SlackApi, me: Identity) -> None:
    request, files, refusal = held.request, [], "report_expired"
    if report := await _once_read(request.subject, store):
        try:
            data = await asyncio.to_thread(_written, report)
            files.append(await share_file(api, me, request, _file_name(report), data, in_doubt=held.attempt > 0))
        except SlackError as error:
            logger.error("The Word file could not be posted: %s", error.code)
            refusal = (
                "export_scope" if error.code == "missing_scope" else "shut_out" if shuts_out(error) else "export_failed"
            )
    await persevere(partial(store.advance, held, "finished", files, failure=None if files else "undelivered"))
    if not files:
        await tell_asker(api, request, reply_message(f"reply.{refusal}", request.question.language))


async def _once_read(request_id: str, store: Store) -> Report | None:
    while (stored := await persevere(partial(store.get, request_id))) and stored.report and not stored.forgotten:
        if not stored.report.awaits_reading or stored.state == "finished":
            return stored.report.not_read("failed")
        await asyncio.sleep(_POLL_SECONDS)
    return None


def _written(report: Report) -> bytes:
    from bot.render.export.word import write_word  # Its library is slow to import, and most reports are never exported.

    return write_word(report)


def _file_name(report: Report) -> str:
    """With the time, so that no two reports of a thread share one."""
    words = " ".join(re.findall(r"\w+", without_links(report.question)))
    moment = f" {report.written_at:%Y-%m-%d %H%M%S}" if report.written_at else ""
    return f"{one_line(words, _NAME_CHARS).removesuffix('…') or 'Footnote'}{moment}.docx"
