"""Our own types as content blocks of the Messages API."""

from anthropic.types import ContentBlockParam, DocumentBlockParam, TextBlockParam

from bot.citations.evidence import Quotes
from bot.citations.extract import Extract
from bot.content import Picture
from bot.research.claude.structured import image_block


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
    return [text_block(name), image_block(picture)]
