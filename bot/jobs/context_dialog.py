"""The In context dialog, and the pictures of pages that are uploaded to Slack for it."""

import asyncio
import logging
from base64 import b64decode
from dataclasses import dataclass

from bot.errors import SlackError
from bot.render.slack.view import context_view, footnotes_on
from bot.report import Footnote, Report
from bot.request import ResearchRequest
from bot.slack.api import Json, SlackApi
from bot.slack.buttons import Press, show_view, update_view
from bot.slack.upload import delete_file, upload_privately
from bot.store.uploads import Uploads

logger = logging.getLogger(__name__)

_WAITS = (0, 0.5, 1, 2, 4)  # seconds. Slack refuses to show a file until it has processed it.


@dataclass(frozen=True)
class ContextDialog:
    """Shows a report's quotes in their paragraphs. A picture is shared in no channel, so only the dialog shows it."""

    api: SlackApi
    uploads: Uploads

    async def show(self, press: Press, request: ResearchRequest, report: Report) -> None:
        """Raises SlackError if the dialog does not open. The text comes first, as Slack allows it three seconds."""
        view = await show_view(self.api, press, context_view(report, request, press.page))
        if not (pictured := [footnote for footnote in footnotes_on(report, press.page) if footnote.picture]):
            return
        files = await self.uploads.of_report(request.id)
        missing = [footnote for footnote in pictured if footnote.number not in files]
        await asyncio.gather(*(self._upload(request.id, footnote) for footnote in missing))
        if files := await self.uploads.of_report(request.id):
            await self._add_pictures(request.id, view, context_view(report, request, press.page, files))

    async def delete_orphans(self) -> None:
        """Deletes from Slack the pictures whose reports have gone. One that fails is tried again the next time."""
        for file_id in await self.uploads.orphans():
            if await delete_file(self.api, file_id):
                await self.uploads.remove(file_id)

    async def _upload(self, request_id: str, footnote: Footnote) -> None:
        assert footnote.picture
        name = f"footnote-{footnote.number}.{footnote.picture.media_type.removeprefix('image/')}"
        try:
            file_id = await upload_privately(self.api, name, b64decode(footnote.picture.data))
            if not await self.uploads.add(request_id, footnote.number, file_id):
                await self.delete_orphans()
        except SlackError as error:
            logger.warning("A page's picture could not be uploaded: %s", error.code)

    async def _add_pictures(self, request_id: str, shown: Json, view: Json) -> None:
        code = ""
        for seconds in _WAITS:
            await asyncio.sleep(seconds)
            try:
                await update_view(self.api, shown, view)
                return
            except SlackError as error:
                if (code := error.code) in ("hash_conflict", "not_found"):  # The person has turned the page, or left.
                    return
        logger.warning("The pages' pictures could not be shown: %s", code)
        await self.uploads.disown(request_id)  # One may be broken or deleted, so the next press uploads them anew.
