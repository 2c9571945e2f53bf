"""The reading that we do ourselves: files, and the links that web fetch does badly."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from bot.citations.readable import Readable
from bot.citations.signs import fold
from bot.errors import SourceError
from bot.question import Attachment, Progress, Question
from bot.report import Source
from bot.research.library.findings import Findings
from bot.research.services import Services
from bot.sources.reader import Ordinary, unread_file
from bot.sources.rules import suits_web_fetch
from bot.text.urls import page_key, site_of
from bot.threads import in_thread

_MOST_PICTURES = 40  # A tall screenshot is cut into several.
_PICTURE_CHARS = 24 * 2**20  # of base64: a request holds 32 MB
# Where we did not get the bytes, web fetch may. Where we could not read them, it would do no better.
_LEFT_TO_WEB_FETCH = (
    "not_accessible",
    "robots",
    "private_address",
    "one_time_link",
    "downloads_off",
    "sign_in",
    "paywall",
    "video",
    "empty",
    "empty_file",
    "too_slow",
    "url_too_long",
)
_WEB_FETCH_FELL_SHORT = ("cut", "too_large", "unsupported_type", "url_too_long")


class Intake:
    def __init__(
        self, question: Question, findings: Findings, services: Services, on_progress: Callable[[Progress], None]
    ) -> None:
        self._private = not question.outsiders_see
        self._asker = question.asker
        self._findings = findings
        self._reader = services.reader
        self._settings = services.settings
        self._on_progress = on_progress
        self._tried: set[str] = set()

    async def take_in(self, files: Sequence[Attachment], links: Sequence[str], *, probing: bool) -> None:
        """`probing` leaves to web fetch the links that are ordinary, and those that we cannot get."""
        reading = [*map(self._file, files), *(self._link(url, probing) for url in links)]
        for source in filter(None, await asyncio.gather(*reading)):
            await self._findings.record(self._unless_too_many_pictures(source), replace=True)

    def _can_complete(self, source: Source | None) -> bool:
        """Whether web fetch fell short on a page that our own download may get whole."""
        if not source or not source.linkable or page_key(source.url) in self._tried:
            return False
        return self._settings.downloads and source.problem in _WEB_FETCH_FELL_SHORT

    async def completions(self, sources: Sequence[Source | None]) -> list[Source]:
        """Our own copies of those sources, where they hold more."""
        short = {page_key(source.url): source for source in sources if source and self._can_complete(source)}
        copies = await asyncio.gather(*(self._link(source.url, probing=False) for source in short.values()))
        better = []
        for old, new in zip(short.values(), copies, strict=True):
            if (
                new
                and new.status != "failed"
                and (old.status == "failed" or not await in_thread(_ends_alike, old, new))
            ):
                new.title = new.title or old.title
                better.append(self._unless_too_many_pictures(new))
        return better

    async def _file(self, file: Attachment) -> Source:
        self._on_progress(Progress(step="reading", subject=file.name))
        try:
            return await self._reader.file(file, asker=self._asker)
        except SourceError as error:
            return unread_file(file).fail(error.problem)

    async def _link(self, url: str, probing: bool) -> Source | None:
        probing = probing and suits_web_fetch(url, self._settings)
        begun = partial(self._on_progress, Progress(step="reading", subject=site_of(url)))
        try:
            source = await self._reader.link(
                url, private=self._private, asker=self._asker, probing=probing, begun=begun
            )
        except Ordinary:
            return None
        except SourceError as error:
            source = Source(url=url, status="failed", problem=error.problem)
        self._tried.add(page_key(url))
        return None if probing and source.problem in _LEFT_TO_WEB_FETCH else source

    def has_room_for(self, source: Source) -> bool:
        shelved = [held.source for held in self._findings.shelf]
        pictures = [picture for other in (*shelved, source) for picture in other.content.pictures]
        return len(pictures) <= _MOST_PICTURES and sum(len(picture.data) for picture in pictures) <= _PICTURE_CHARS

    def _unless_too_many_pictures(self, source: Source) -> Source:
        return source if self.has_room_for(source) else source.fail("too_many_pictures")


def _ends_alike(fetched: Source, ours: Source) -> bool:
    """Whether a page that seemed cut was whole after all. Web fetch keeps link targets, which we do not."""
    return fold(ours.text[-200:]) in fold(Readable(fetched.text[-20_000:]).text)
