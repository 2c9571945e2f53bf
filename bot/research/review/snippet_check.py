"""Looking for search snippets in their pages, once the report is written."""

import asyncio
from collections import defaultdict

from bot.citations.answer import claims_in
from bot.citations.evidence import Document
from bot.citations.snippets import checked_snippet
from bot.errors import SourceError
from bot.report import Footnote, Report, Source
from bot.research.services import Services
from bot.text.urls import page_key
from bot.threads import in_thread

_SECONDS = 4
_MOST_PAGES = 20


async def check_snippets(report: Report, services: Services, *, private: bool) -> Report:
    """Returns `report` itself if no snippet was found. A page that is slow, changed or behind a wall is left."""
    # A page that Claude read has been looked through already, and one that was pasted has its warning.
    settled = {page_key(source.url) for source in report.sources if source.status != "failed" or source.pasted}
    pages: dict[str, list[Footnote]] = defaultdict(list)
    for footnote in report.footnotes:
        if footnote.status == "snippet" and footnote.link and footnote.quote and page_key(footnote.url) not in settled:
            pages[page_key(footnote.url)].append(footnote)
    if not pages or not services.settings.downloads:
        return report
    claims = claims_in(report.answer)
    checked = await asyncio.gather(
        *(_check(own, claims, services, private) for own in list(pages.values())[:_MOST_PAGES])
    )
    found = {footnote.number: footnote for _, footnotes in checked for footnote in footnotes}
    if not found:
        return report
    read = {page_key(source.url): source for source, footnotes in checked if source and footnotes}
    sources = [read.pop(page_key(source.url), source) for source in report.sources]  # each keeps its place
    footnotes = [found.get(footnote.number, footnote) for footnote in report.footnotes]
    return report.model_copy(update={"footnotes": footnotes, "sources": [*sources, *read.values()]})


async def _check(
    snippets: list[Footnote], claims: dict[int, list[str]], services: Services, private: bool
) -> tuple[Source | None, list[Footnote]]:
    def look_in(document: Document) -> list[Footnote]:
        return list(filter(None, (checked_snippet(note, claims[note.number], document) for note in snippets)))

    try:
        async with asyncio.timeout(_SECONDS):
            source = await services.reader.link(snippets[0].url, private=private)
            source.title = snippets[0].title or source.title
            return source, await in_thread(look_in, Document(source))
    except (SourceError, TimeoutError):
        return None, []
