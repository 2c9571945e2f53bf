"""The snippet check: downloads the pages of cited search snippets, and turns each one found into a whole quote."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass

from bot.citations.answer import claims_in
from bot.citations.evidence import Document
from bot.citations.snippets import checked_snippet
from bot.errors import SourceError
from bot.report import Footnote, Report, Source
from bot.research.context import Audience
from bot.research.services import Services
from bot.text.urls import page_key
from bot.threads import in_thread

_SECONDS = 4
_MOST_PAGES = 20


@dataclass(frozen=True)
class _CheckedPage:
    source: Source
    footnotes: list[Footnote]  # those whose snippets were found in it


async def check_snippets(report: Report, services: Services, audience: Audience) -> Report:
    """Returns `report` itself if no snippet was found. A page that is slow, changed or paywalled is skipped."""
    # A page that Claude read has been searched already, and a pasted one that failed has its own warning.
    settled = {page_key(source.url) for source in report.sources if source.status != "failed" or source.pasted}
    pages: dict[str, list[Footnote]] = defaultdict(list)
    for footnote in report.footnotes:
        if footnote.status == "snippet" and footnote.link and footnote.quote and page_key(footnote.url) not in settled:
            pages[page_key(footnote.url)].append(footnote)
    if not pages or not services.settings.downloads:
        return report
    claims = claims_in(report.answer)
    checks = (_check(snippets, claims, services, audience) for snippets in list(pages.values())[:_MOST_PAGES])
    verified = [page for page in await asyncio.gather(*checks) if page and page.footnotes]
    found = {footnote.number: footnote for page in verified for footnote in page.footnotes}
    if not found:
        return report
    read = {page_key(page.source.url): page.source for page in verified}
    sources = [read.pop(page_key(source.url), source) for source in report.sources]  # each keeps its place
    footnotes = [found.get(footnote.number, footnote) for footnote in report.footnotes]
    return report.model_copy(update={"footnotes": footnotes, "sources": [*sources, *read.values()]})


async def _check(
    snippets: list[Footnote], claims: dict[int, list[str]], services: Services, audience: Audience
) -> _CheckedPage | None:
    def look_in(document: Document) -> list[Footnote]:
        return list(filter(None, (checked_snippet(note, claims[note.number], document) for note in snippets)))

    try:
        async with asyncio.timeout(_SECONDS):
            source = await services.reader.link(
                snippets[0].url, private=audience.allows_private_hosts, asker=audience.asker
            )
            source.title = snippets[0].title or source.title
            return _CheckedPage(source, await in_thread(look_in, Document(source)))
    except (SourceError, TimeoutError):
        return None
