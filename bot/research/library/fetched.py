"""One result of web fetch as a source."""

import base64
from contextlib import suppress
from datetime import UTC, datetime

from anthropic.types import WebFetchBlock

from bot.content import Content
from bot.errors import Problem, SourceError
from bot.report import Source
from bot.research.services import Services
from bot.sources.pages import reached_limit, wall_of
from bot.sources.reader import with_content
from bot.sources.rewrites import Rewrite
from bot.text.characters import encodable

FETCH_PROBLEMS: dict[str, Problem] = {
    "invalid_tool_input": "invalid_url",
    "url_too_long": "url_too_long",
    "url_not_allowed": "not_allowed",
    "url_not_in_prior_context": "not_pasted",
    "url_not_accessible": "not_accessible",
    "unsupported_content_type": "unsupported_type",
    "content_too_large": "too_large",
    "too_many_requests": "rate_limited",
    "max_uses_exceeded": "fetch_limit",
}


async def pdf_content(encoded: str, services: Services) -> Content:
    """Claude has seen the file, so one that we cannot read is a source all the same, without text."""
    with suppress(ValueError, SourceError):
        content = await services.reader.extractor.extract(base64.b64decode(encoded), media_type="application/pdf")
        if content.text.strip():
            return content
    return Content(form="wrapped")


def read_fetched(
    source: Source,
    result: WebFetchBlock,
    pdf: Content | None,
    rewrite: Rewrite | None,
    limit: int | None,
    *,
    article: bool,
) -> None:
    """Fills in `source`. `limit` is the count of tokens at which web fetch cuts a page. An `article` is no wall."""
    with suppress(ValueError):
        copied = datetime.fromisoformat(result.retrieved_at or "")
        source.retrieved_at = copied if copied.tzinfo else copied.replace(tzinfo=UTC)
    content = pdf or Content(text=encodable(result.content.source.data))
    # Front matter that web fetch puts above a raw file would shift its line numbers.
    if rewrite and (rewrite.anchors != "lines" or not content.text.startswith("---")):
        content = rewrite.placed(content)
        content.form = "lines" if content.anchors == "lines" else content.form
    with_content(source, content)
    if pdf:
        source.title = source.title or pdf.title
        if not pdf.text:
            source.status, source.problem = "partial", "no_text"
    elif wall := not article and content.anchors != "lines" and wall_of(result.url, source.title, content.text):
        source.status, source.problem = "failed", wall
    elif limit and reached_limit(content.text, limit):
        source.status, source.problem = "partial", "cut"
