"""The dialog that shows each quote within its paragraph, and on its page."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from bot.language.wording import Words
from bot.render.quotes import groups_of
from bot.render.slack.blocks import Json, block_kit
from bot.render.slack.buttons import NEXT, PREVIOUS, actions, button, label
from bot.render.slack.split import into_messages
from bot.report import Footnote, Report
from bot.request import Request
from bot.text.spans import Block, Span


def context_view(report: Report, request: Request, page: int, files: Mapping[int, str] = {}) -> Json:
    """A page holds what a message may, and names its source again. Pages count from 0.

    `files` has the Slack ids of the footnotes' pictures, by footnote number.
    """
    words, pages = Words(report.language), _pages(report)
    page = min(max(page, 0), len(pages) - 1)
    headings = [block for earlier in pages[:page] for block in earlier if block.kind == "paragraph"]
    repeated = headings[-1:] if pages[page] and pages[page][0].kind == "quote" else []
    place = [words("context.page", page=page + 1, pages=len(pages))] if len(pages) > 1 else []
    about = Block("small", [Span(" · ".join([words("context.about"), *place]))])
    blocks = list(_with_pictures([about, *repeated, *pages[page]], files, words))
    turns = {PREVIOUS: page - 1, NEXT: page + 1}
    buttons = [button(name, f"{request.id} {to}", words) for name, to in turns.items() if 0 <= to < len(pages)]
    blocks += [actions(buttons)] if buttons else []
    return dialog(blocks, report.language) | {"private_metadata": request.channel}


def footnotes_on(report: Report, page: int) -> list[Footnote]:
    """The footnotes whose quotes begin on a page of the dialog."""
    numbers = {_number_of(block) for blocks in _pages(report)[page : page + 1] for block in blocks}
    return [footnote for footnote in report.footnotes if footnote.number in numbers]


def _pages(report: Report) -> list[list[Block]]:
    groups = groups_of(report, Words(report.language), in_context=True)
    return into_messages(block for group in groups for block in group.blocks())


def _number_of(block: Block) -> int | None:
    """The number of the footnote whose quote begins with this block."""
    return block.spans[0].marker if block.kind == "quote" and block.spans else None


def _with_pictures(blocks: list[Block], files: Mapping[int, str], words: Words) -> Iterator[Json]:
    """The blocks as Block Kit, with each picture after its quote and that quote's translation."""
    starts = [index for index, block in enumerate(blocks) if block.kind == "paragraph" or _number_of(block)]
    done = 0
    for start, end in pairwise([*starts, len(blocks)]):
        if (number := _number_of(blocks[start])) and number in files:
            yield from block_kit(blocks[done:end], words.right_to_left)
            description = words("context.picture", number=number)
            yield {"type": "image", "slack_file": {"id": files[number]}, "alt_text": description}
            done = end
    yield from block_kit(blocks[done:], words.right_to_left)


def dialog(blocks: list[Json], language: str) -> Json:
    words = Words(language)
    return {
        "type": "modal",
        "title": label("context.title", words),
        "close": label("button.close", words),
        "blocks": blocks,
    }
