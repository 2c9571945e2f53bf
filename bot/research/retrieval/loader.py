"""The source loader: our own downloads of files, and of the links that web fetch reads badly."""

import asyncio
from collections.abc import Sequence
from functools import partial

from bot.citations.readable import Readable
from bot.citations.signs import fold
from bot.errors import SourceError
from bot.question import Attachment, Progress
from bot.report import Source
from bot.research.context import RunContext
from bot.research.retrieval.source_set import SourceSet
from bot.research.retrieval.transcribe import transcribed
from bot.sources.reader import LeaveToWebFetch, unread_file, with_content
from bot.sources.rules import suits_web_fetch
from bot.text.urls import page_key, site_of
from bot.threads import in_thread

# Web fetch may get a page that we could not download. It would do no better with one that we could not parse.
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


async def load_question_sources(context: RunContext, sources: SourceSet) -> None:
    """Loads the question's files and links, and adds what earlier reports in the thread read."""
    can_fetch = bool(context.settings.anthropic_api_key)
    await load_sources(context, sources, files=sources.files, links=sources.required_links, probing=can_fetch)
    await sources.add_earlier_sources()


async def load_sources(
    context: RunContext, sources: SourceSet, *, files: Sequence[Attachment] = (), links: Sequence[str], probing: bool
) -> None:
    """Downloads the files and links concurrently, and records them in `sources`.

    With `probing`, ordinary pages and those that we cannot get are left to web fetch.
    """
    loads = [*(_file(context, file) for file in files), *(_link(context, sources, url, probing) for url in links)]
    for source in filter(None, await asyncio.gather(*loads)):
        await sources.record(within_picture_limit(sources, source), replace=True)


async def download_fuller_copies(context: RunContext, sources: SourceSet, urls: Sequence[str]) -> list[Source]:
    """Downloads those of the pages that web fetch cut or refused. Returns the copies that hold more than it got."""
    short = {
        page_key(source.url): source
        for source in filter(None, map(sources.result_for, urls))
        if context.settings.downloads
        and source.linkable
        and source.problem in _WEB_FETCH_FELL_SHORT
        and page_key(source.url) not in sources.downloaded
    }
    copies = await asyncio.gather(*(_link(context, sources, source.url, probing=False) for source in short.values()))
    fuller = []
    for old, new in zip(short.values(), copies, strict=True):
        if new and new.status != "failed" and (old.status == "failed" or not await in_thread(_ends_alike, old, new)):
            new.title = new.title or old.title
            fuller.append(within_picture_limit(sources, new))
    return fuller


async def _file(context: RunContext, file: Attachment) -> Source:
    context.on_progress(Progress(step="reading", subject=file.name))
    try:
        return await _with_transcripts(context, await context.read_file(file))
    except SourceError as error:
        return unread_file(file).fail(error.problem)


async def _link(context: RunContext, sources: SourceSet, url: str, probing: bool) -> Source | None:
    """Returns None if the link is left to web fetch."""
    probing = probing and suits_web_fetch(url, context.settings)
    begun = partial(context.on_progress, Progress(step="reading", subject=site_of(url)))
    try:
        source = await _with_transcripts(context, await context.read_link(url, probing=probing, begun=begun))
    except LeaveToWebFetch:
        return None
    except SourceError as error:
        source = Source(url=url, status="failed", problem=error.problem)
    sources.downloaded.add(page_key(url))
    return None if probing and source.problem in _LEFT_TO_WEB_FETCH else source


async def _with_transcripts(context: RunContext, source: Source) -> Source:
    return with_content(source, await transcribed(context, source.content, source.title))


def within_picture_limit(sources: SourceSet, source: Source) -> Source:
    """The source without the pictures for which a request has no room. Pages that this leaves unread are listed."""
    content = source.content
    kept = sources.fitting_pictures(content.pictures)
    unread = [picture for picture in content.pictures[len(kept) :] if not picture.has_text]
    pages = {picture.page for picture in unread if picture.page}
    if any(not picture.page for picture in unread) or (content.pictures and not (kept or content.text.strip())):
        return source.fail("too_many_pictures")
    if len(kept) < len(content.pictures):
        content.pictures, content.pages_left = kept, sorted({*content.pages_left, *pages})
        with_content(source, content)
    return source


def _ends_alike(fetched: Source, ours: Source) -> bool:
    """Whether a page that seemed cut was whole after all. Web fetch keeps link targets, which we do not."""
    return fold(ours.text[-200:]) in fold(Readable(fetched.text[-20_000:]).text)
