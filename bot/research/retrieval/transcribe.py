"""Transcription: the fast model writes out the words of scanned pages and screenshots, so that they can be quoted."""

import asyncio
from dataclasses import replace

from bot.content import Content, Picture
from bot.question import Progress
from bot.research.claude import structured
from bot.research.claude.errors import ClaudeError
from bot.research.context import Deadline, RunContext
from bot.sources.transcripts import with_transcripts
from bot.threads import in_thread

_AT_ONCE = 12


async def transcribed(context: RunContext, content: Content, name: str) -> Content:
    """`content` with the words of its pictures in its text. This may take the question to half its cap.

    The pages past that are listed as left. A picture whose request fails stays, for the main model to look at.
    """
    wanted = [picture for picture in content.pictures if not picture.has_text]
    if not (wanted and context.settings.anthropic_api_key):
        return content
    context.on_progress(Progress(step="transcribing", subject=name))
    own_deadline = Deadline.after(context.settings.deadline_seconds)
    context = replace(context, deadline=min(context.deadline, own_deadline, key=lambda deadline: deadline.research))
    slots, unaffordable, stopped = asyncio.Semaphore(_AT_ONCE), set[int](), False

    async def transcribe(picture: Picture) -> structured.Transcript | None:
        nonlocal stopped
        request = structured.TRANSCRIPT.request([structured.image_block(picture)], context.settings.fast_model)
        async with slots:
            if picture.page and not context.meter.fits_in_half(request):
                unaffordable.add(picture.page)
                return None
            try:
                return None if stopped else await context.ask_for(structured.TRANSCRIPT, request)
            except ClaudeError as error:
                # After any other failure, the other pictures' requests would fail too.
                stopped |= error.failure not in ("too_large", "rejected", "refused")
                return None

    replies = await asyncio.gather(*map(transcribe, wanted))
    done = [(picture, reply) for picture, reply in zip(wanted, replies, strict=True) if reply]
    done.sort(key=lambda pair: pair[0].page or len(content.page_starts))
    content = await in_thread(with_transcripts, content, [(picture, reply.text) for picture, reply in done])
    for picture, _ in done:
        picture.has_text = True
    # A PDF's page can be drawn again, so its picture is kept only for what the words leave out.
    needless = {id(picture) for picture, reply in done if content.digest and not reply.has_figures}
    content.pictures = [
        picture
        for picture in content.pictures
        if id(picture) not in needless and (picture.has_text or picture.page not in unaffordable)
    ]
    content.pages_left = sorted({*content.pages_left, *unaffordable})
    return content
