"""Our own types as content blocks of the Messages API."""

from anthropic.types import (
    ContentBlockParam,
    DocumentBlockParam,
    SearchResultBlockParam,
    TextBlockParam,
    ToolResultBlockParam,
)

from bot.citations.evidence import Quotes
from bot.citations.extract import Extract
from bot.content import Picture
from bot.research.claude import prompts
from bot.research.library.reading_tool import Reading


def text_block(text: str) -> TextBlockParam:
    return {"type": "text", "text": text}


def document_block(document: Extract | Quotes, context: str = "") -> DocumentBlockParam:
    content = list(map(text_block, document.blocks))
    block: DocumentBlockParam = {"type": "document", "source": {"type": "content", "content": content}}
    if context:
        block["context"] = context
    if document.title:
        block["title"] = document.title
    block["citations"] = {"enabled": True}
    return block


def picture_blocks(name: str, picture: Picture) -> list[ContentBlockParam]:
    return [
        text_block(name),
        {"type": "image", "source": {"type": "base64", "media_type": picture.media_type, "data": picture.data}},
    ]


def result_block(call_id: str, reading: Reading) -> ToolResultBlockParam:
    """A result with passages may hold nothing else, so a remark goes where the last one names its source."""
    if not reading.extracts:
        return {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": reading.remark or prompts.NOTHING_FOUND,
            "is_error": reading.is_error,
        }
    passages: list[SearchResultBlockParam] = [
        {
            "type": "search_result",
            "source": extract.title.partition(":")[0],
            "title": extract.title,
            "content": list(map(text_block, extract.blocks)),
            "citations": {"enabled": True},
        }
        for extract in reading.extracts
    ]
    if reading.remark:
        passages[-1]["source"] += f" ({reading.remark})"
    return {"type": "tool_result", "tool_use_id": call_id, "content": passages}
