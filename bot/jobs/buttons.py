"""What each button and the shortcut do, and who may use them.

A new report button needs its block in `render/slack/buttons.py`, its label in the catalogues, and a method here that is
listed in `_report_button`. One that sends the question's words anywhere also goes in `_USE_THE_QUESTION`.
"""

import logging
from dataclasses import dataclass

from bot.errors import SlackError
from bot.jobs.context_dialog import ContextDialog
from bot.jobs.feedback import FirstFeedback
from bot.jobs.tasks import Tasks
from bot.language.parsing import normalised_words
from bot.render.slack.buttons import AGAIN, CONTEXT, DEEPER, EXPORT, NEXT, PREVIOUS, STOP
from bot.render.slack.messages import reply_message
from bot.render.slack.view import dialog
from bot.report import Report
from bot.request import ExportRequest, Offer, ResearchRequest
from bot.settings import Settings
from bot.slack.api import Identity, SlackApi
from bot.slack.buttons import Press, delete_pressed_message, show_view
from bot.slack.events import Shortcut
from bot.slack.people import is_outsider
from bot.slack.private import send_ephemeral, tell_asker
from bot.store.actions import Actions
from bot.store.changes import Changes
from bot.store.requests import Requests
from bot.store.rows import StoredRequest

logger = logging.getLogger(__name__)

# What to tell the person privately: a catalogue key under "reply.", or None for nothing.
Notice = str | None

_FOR_THE_ASKER = (STOP, AGAIN)
_USE_THE_QUESTION = (DEEPER, EXPORT)  # Once it has been edited, only its author may use the old words.


@dataclass(frozen=True)
class Buttons:
    """Handles presses and the shortcut. Slack waits for these methods, so slow calls run in the background."""

    settings: Settings
    api: SlackApi
    me: Identity
    requests: Requests
    actions: Actions
    changes: Changes
    feedback: FirstFeedback
    context_dialog: ContextDialog
    tasks: Tasks

    async def press(self, press: Press) -> None:
        stored = await self.requests.get(press.request_id)
        if stored and (stored.signal == "deleted" or stored.request.channel != press.channel):
            stored = None
        if not self.settings.allows(press.user, press.channel, direct=press.direct):
            notice: Notice = "not_allowed"
        elif press.action in _FOR_THE_ASKER:
            notice = await self._askers_button(press, stored) if stored else "expired"
        else:
            notice = await self._report_button(press, stored)
        if notice:
            self.tasks.start(press.request_id, self._tell(press, notice, stored.request.language if stored else "en"))

    async def shortcut(self, shortcut: Shortcut) -> None:
        request = shortcut.request
        if notice := await self._fact_check(shortcut):
            message = reply_message(f"reply.{notice}", request.language)
            self.tasks.start(request.id, tell_asker(self.api, request, message))

    async def _fact_check(self, shortcut: Shortcut) -> Notice:
        request, post = shortcut.request, shortcut.request.question.post
        if await self._is_barred(request.user, shortcut.home, shared=True):
            return "external"
        if not self.settings.allows(request.user, request.channel, direct=request.direct):
            return "not_allowed"
        if shortcut.on_own_message:
            return "own_message"
        if not (normalised_words(post.text) or post.links or post.files or post.forwards):
            return "nothing_to_check"
        return None if await self._start(request) else "checked"

    async def _askers_button(self, press: Press, stored: StoredRequest) -> Notice:
        request = stored.request
        if request.user != press.user:
            return "not_your_action" if isinstance(request, ResearchRequest) and request.action else "not_yours"
        if press.action == STOP:
            return None if await self.changes.stop(stored.id) else "too_late"
        return await self._answer_again(press, request) if isinstance(request, Offer) else "expired"

    async def _report_button(self, press: Press, stored: StoredRequest | None) -> Notice:
        """Runs the handler of a report's button, which anyone may press. Slow work belongs in `tasks.start`."""
        handlers = {DEEPER: self._go_deeper, EXPORT: self._export}
        handlers |= dict.fromkeys((CONTEXT, PREVIOUS, NEXT), self._show_context)
        if not (handler := handlers.get(press.action)):
            return None
        if not (stored and stored.report and isinstance(stored.request, ResearchRequest)) or stored.forgotten:
            return "report_expired"
        request = stored.request
        shared = request.question.outsiders_see
        if press.user != request.user and await self._is_barred(press.user, press.home, shared=shared):
            return "external"
        if request.reworded and press.action in _USE_THE_QUESTION and press.user != await self._author_of(request):
            return "reworded"
        return await handler(press, request, stored.report)

    async def _author_of(self, request: ResearchRequest) -> str | None:
        """Who wrote the question. Deep research belongs to whoever pressed Go deeper, who may be someone else."""
        asked = await self.requests.get(request.model_copy(update={"action": None, "repeat": 0}).id)
        return asked.request.user if asked else None

    async def _answer_again(self, press: Press, offer: Offer) -> Notice:
        request = ResearchRequest.model_validate(offer.model_dump(exclude={"kind"}) | {"late": True})
        if not (stored := await self.requests.add(request)):
            return "asked_again"
        self.feedback.start(stored)
        self.tasks.start(offer.id, delete_pressed_message(self.api, press))
        return None

    async def _go_deeper(self, press: Press, request: ResearchRequest, report: Report) -> Notice:
        """Whoever presses Go deeper pays for it, and may stop it."""
        question = request.question.model_copy(
            update={"mode": "deep", "reworked_into": report.language if report.reworks else ""}
        )
        fields = {"user": press.user, "action": "deeper", "question": question, "late": True, "reworded": False}
        return None if report.mode == "answer" and await self._start(request.model_copy(update=fields)) else "deepened"

    async def _export(self, press: Press, request: ResearchRequest, report: Report) -> Notice:
        fields = {"kind": "export", "user": press.user, "subject": request.id, "language": report.language}
        if not await self._start(ExportRequest.model_validate(request.origin() | fields)):
            return "exported"
        return "export_waits" if report.second_reading_pending else None

    async def _show_context(self, press: Press, request: ResearchRequest, report: Report) -> Notice:
        async def show() -> None:
            try:
                await self.context_dialog.show(press, request, report)
            except SlackError as error:
                logger.warning("The quotes could not be shown: %s", error.code)
                await self._tell(press, "no_view", report.language)

        self.tasks.start(request.id, show())
        return None

    async def _start(self, action: ResearchRequest | ExportRequest) -> bool:
        """Returns False if the same action has been carried out, or is under way."""
        if stored := await self.actions.add(action):
            self.feedback.start(stored)
        return stored is not None

    async def _is_barred(self, user: str, home: str | None, *, shared: bool) -> bool:
        return not self.settings.allow_external and await is_outsider(self.api, self.me, user, home, shared=shared)

    async def _tell(self, press: Press, notice: str, language: str) -> None:
        message = reply_message(f"reply.{notice}", language)
        if press.view and notice != "no_view":  # The dialog hides the thread.
            await show_view(self.api, press, dialog(message.blocks, language))
        else:
            await send_ephemeral(self.api, message, user=press.user, channel=press.channel, thread_ts=press.thread_ts)
