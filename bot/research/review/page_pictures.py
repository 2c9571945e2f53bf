"""Pictures of the PDF pages that a report quotes. They are the evidence even where the text was extracted wrongly."""

import asyncio
from contextlib import suppress

from bot.content import Picture
from bot.errors import SourceError
from bot.report import Report, Source
from bot.research.context import Audience
from bot.research.services import Services

_SECONDS = 20
_MOST_PICTURES = 30


async def draw_pages(report: Report, services: Services, audience: Audience) -> dict[int, Picture]:
    """The pictures that the report lacks, by footnote number. A file that has changed or gone since gives none."""
    pdfs = [source for source in report.sources if source.kind != "message" and source.digest and source.linkable]
    lacking = [note for note in report.footnotes if note.is_located and note.page and not note.picture]
    wanted = [(pdf, note) for note in lacking for pdf in pdfs if pdf.copy_key == note.copy_key][:_MOST_PICTURES]
    pictures: dict[int, Picture] = {}

    async def draw(pdf: Source) -> None:
        if footnotes := [footnote for source, footnote in wanted if source is pdf]:
            reopened = services.reader.reopened(pdf, private=audience.allows_private_hosts, asker=audience.asker)
            with suppress(SourceError, TimeoutError):
                async with asyncio.timeout(_SECONDS), reopened as draw_page:
                    for footnote in footnotes:
                        pictures[footnote.number] = await draw_page(footnote.page or 1, footnote.quote)

    await asyncio.gather(*map(draw, pdfs))
    return pictures
