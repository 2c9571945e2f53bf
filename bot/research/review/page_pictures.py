"""Pictures of the PDF pages that a report quotes. They are the evidence even where the text was extracted wrongly."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from bot.content import Picture
from bot.errors import SourceError
from bot.report import Footnote, Report
from bot.research.context import Audience
from bot.research.services import Services

_SECONDS = 20
_MOST_PICTURES = 30


async def draw_pages(report: Report, services: Services, audience: Audience) -> dict[int, Picture]:
    """The pictures that the report lacks, by footnote number. A file that has changed or gone since gives none."""
    by_source: dict[int, list[Footnote]] = defaultdict(list)
    sources = {id(source): source for source in report.sources if source.kind != "message" and source.digest}
    lacking = [note for note in report.footnotes if note.is_located and note.page and not note.picture]
    for footnote in [note for note in lacking if id(report.source_of(note)) in sources][:_MOST_PICTURES]:
        by_source[id(report.source_of(footnote))].append(footnote)
    pictures: dict[int, Picture] = {}

    async def draw(key: int, footnotes: list[Footnote]) -> None:
        private, asker = audience.allows_private_hosts, audience.asker
        with suppress(SourceError, TimeoutError):
            async with (
                asyncio.timeout(_SECONDS),
                services.reader.reopened(sources[key], private=private, asker=asker) as draw_page,
            ):
                for footnote in footnotes:
                    pictures[footnote.number] = await draw_page(footnote.page or 1, footnote.quote)

    await asyncio.gather(*(draw(key, footnotes) for key, footnotes in by_source.items()))
    return pictures
