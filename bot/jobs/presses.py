"""What each button and the shortcut do, or why they do not."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.errors import SlackError
from bot.jobs.answer import Answerer
from bot.language.parsing import said_in
from bot.question import Post, Question, Request
from bot.render.slack.buttons import AGAIN, CONTEXT, DEEPER, EXPORT, NEXT, PREVIOUS, STOP
from bot.render.slack.messages import reply_message
from bot.render.slack.view import context_view, dialog
from bot.report import Report
from bot.slack.buttons import Press, show_view, take_away
from bot.slack.events import Shortcut
from bot.slack.people import is_outsider
from bot.slack.private import tell_asker, whisper
from bot.store.changes import Change
from bot.store.rows import Stored

logger = logging.getLogger(__name__)

_THE_ASKERS = (STOP, AGAIN)
_ANYONES = (CONTEXT, PREVIOUS, NEXT, EXPORT, DEEPER)


@dataclass
class Presses:
    """Where a method returns a string, that is the key of what to tell the presser."""

    answerer: Answerer
    add: Callable[[Request], Awaitable[bool]]
    follow_up: Callable[[Change | None], None]

    async def press(self, press: Press) -> None:
        if press.action not in (*_THE_ASKERS, *_ANYONES):
            return
        stored = await self.answerer.store.get(press.request_id)
        if stored and (stored.signal == "deleted" or stored.request.channel != press.channel):
            stored = None
        if reply := await self._reply(press, stored):
            language = stored.request.question.language if stored else "en"
            self.answerer.tasks.start(press.request_id, self._tell(press, reply, language))

    async def shortcut(self, shortcut: Shortcut) -> None:
        request = shortcut.request
        if reply := await self._check(shortcut):
            message = reply_message(f"reply.{reply}", request.question.language)
            self.answerer.tasks.start(request.id, tell_asker(self.answerer.api, request, message))

    async def _check(self, shortcut: Shortcut) -> str | None:
        request, settings = shortcut.request, self.answerer.settings
        post = request.question.post
        if await self._is_barred(request.user, shortcut.home, shared=True):
            return "external"
        if not settings.allows(request.user, request.channel, direct=request.direct):
            return "not_allowed"
        if shortcut.of_ours:
            return "own_message"
        if not (said_in(post.text) or post.links or post.files or post.forwards):
            return "nothing_to_check"
        return None if await self._errand(request) else "checked"

    async def _reply(self, press: Press, stored: Stored | None) -> str | None:
        settings = self.answerer.settings
        if not settings.allows(press.user, press.channel, direct=press.direct):
            return "not_allowed"
        if press.action in _THE_ASKERS:
            return await self._for_the_asker(press, stored) if stored else "expired"
        if not stored or not stored.report or stored.forgotten:
            return "report_expired"
        request = stored.request
        if press.user != request.user:
            if await self._is_barred(press.user, press.home, shared=request.question.outsiders_see):
                return "external"
            if request.reworded and press.action in (DEEPER, EXPORT):  # Both would use the words that were taken back.
                return "reworded"
        return await self._for_anyone(press, request, stored.report)

    async def _for_the_asker(self, press: Press, stored: Stored) -> str | None:
        answerer = self.answerer
        if stored.request.user != press.user:
            return "not_your_errand" if stored.request.errand else "not_yours"
        if press.action == STOP:
            self.follow_up(change := await answerer.changes.stop(stored.id))
            return None if change else "too_late"
        if not await self.add(stored.request.model_copy(update={"kind": "question", "late": True})):
            return "asked_again"
        answerer.tasks.start(stored.id, take_away(answerer.api, press))
        return None

    async def _for_anyone(self, press: Press, request: Request, report: Report) -> str | None:
        """Whoever presses Go deeper pays for it, and may stop it."""
        theirs = {"user": press.user, "repeat": 0, "reworded": False}
        if press.action == DEEPER:
            question = request.question.model_copy(update={"mode": "deep"})
            deeper = request.model_copy(update=theirs | {"errand": DEEPER, "question": question, "late": True})
            return None if report.mode == "answer" and await self._errand(deeper) else "deepened"
        if press.action == EXPORT:
            errand = "-".join([EXPORT, *[request.errand, str(request.repeat)] * bool(request.errand)])
            blank = Question(post=Post(text=""), language=report.language)
            fields = {"kind": "export", "errand": errand, "subject": request.id, "question": blank}
            if not await self._errand(request.model_copy(update=theirs | fields)):
                return "exported"
            return "export_waits" if report.awaits_reading else None
        self.answerer.tasks.start(request.id, self._show_context(press, request, report))
        return None

    async def _is_barred(self, user: str, home: str | None, *, shared: bool) -> bool:
        answerer = self.answerer
        return not answerer.settings.allow_external and await is_outsider(
            answerer.api, answerer.me, user, home, shared=shared
        )

    async def _errand(self, request: Request) -> bool:
        if held := await self.answerer.errands.add(request):
            self.answerer.take_up(held)
        return bool(held)

    async def _show_context(self, press: Press, request: Request, report: Report) -> None:
        try:
            await show_view(self.answerer.api, press, context_view(report, request, press.page))
        except SlackError as error:
            logger.warning("The quotes could not be shown: %s", error.code)
            await self._tell(press, "no_view", report.language)

    async def _tell(self, press: Press, reply: str, language: str) -> None:
        api, message = self.answerer.api, reply_message(f"reply.{reply}", language)
        if press.view and reply != "no_view":  # The dialog hides the thread.
            await show_view(api, press, dialog(message.blocks, language))
        else:
            await whisper(api, message, user=press.user, channel=press.channel, thread_ts=press.thread_ts)
