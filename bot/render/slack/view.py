"""The dialog that shows each quote within its paragraph."""

from bot.language.wording import Words
from bot.render.quotes import groups_of
from bot.render.slack.blocks import Json, block_kit
from bot.render.slack.buttons import NEXT, PREVIOUS, actions, button, label
from bot.render.slack.split import into_messages
from bot.report import Report
from bot.request import Request
from bot.text.spans import Block, Span


def context_view(report: Report, request: Request, page: int) -> Json:
    """A page holds what a message may, and names its source again. Pages count from 0."""
    words = Words(report.language)
    groups = groups_of(report, words, in_context=True)
    pages = into_messages(block for group in groups for block in group.blocks())
    page = min(max(page, 0), len(pages) - 1)
    headings = [block for earlier in pages[:page] for block in earlier if block.kind == "paragraph"]
    repeated = headings[-1:] if pages[page] and pages[page][0].kind == "quote" else []
    place = [words("context.page", page=page + 1, pages=len(pages))] if len(pages) > 1 else []
    about = Block("small", [Span(" · ".join([words("context.about"), *place]))])
    blocks = block_kit([about, *repeated, *pages[page]], words.right_to_left)
    turns = {PREVIOUS: page - 1, NEXT: page + 1}
    buttons = [button(name, f"{request.id} {to}", words) for name, to in turns.items() if 0 <= to < len(pages)]
    blocks += [actions(buttons)] if buttons else []
    return dialog(blocks, report.language) | {"private_metadata": request.channel}


def dialog(blocks: list[Json], language: str) -> Json:
    words = Words(language)
    return {
        "type": "modal",
        "title": label("context.title", words),
        "close": label("button.close", words),
        "blocks": blocks,
    }
