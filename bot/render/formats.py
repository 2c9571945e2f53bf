"""Writes a report in each of the text formats that `footnote ask` prints."""

import json
import re
from typing import Any

from bot.language.wording import Words
from bot.render.caveats import reason_of
from bot.render.layout import lay_out
from bot.render.marks import with_verdicts
from bot.render.slack.messages import report_messages
from bot.render.text import write_text
from bot.report import Report, cached_share
from bot.text.characters import printable
from bot.text.from_markdown import read_markdown
from bot.text.safe import with_addresses
from bot.text.spans import map_spans
from bot.text.to_markdown import write_markdown

# The command line reads nothing from Slack and has no follow-ups,
# and only its web page and Word file show pictures.
_NOT_PRINTED: Any = {
    "prefix": True,
    "reworks": True,
    "sources": {"__all__": {"parent_url", "download_url"}},
    "footnotes": {"__all__": {"picture"}},
}


def render(report: Report, format_name: str) -> str:
    """Write a report as "text", "markdown", "json", "slack" or "html"."""
    if format_name == "html":
        from bot.render.export.page import write_page  # Jinja is slow to import.

        return write_page(report)
    if format_name == "json":
        return _json(_json_fields(report))
    if format_name == "slack":
        return _json([message.payload() for message in report_messages(report)])
    blocks = lay_out(report).blocks()
    if format_name == "markdown":  # Viewers link any bare URL, even in a quote, so those are set as code.
        return write_markdown(map_spans(blocks, lambda spans: [p for span in spans for p in with_addresses(span, {})]))
    return write_text(blocks)


def _json_fields(report: Report) -> dict[str, object]:
    """The report's fields for JSON output, with each source's problem also given in words."""
    words, fields = Words(report.language), report.model_dump(mode="json", exclude=_NOT_PRINTED)
    for source, shown in zip(report.sources, fields["sources"], strict=True):
        shown["reason"] = source.problem and reason_of(source, words)
    fields["cached_share"] = cached_share(report.costs)
    # A script may print only the answer, so the answer itself must say that it is only passages, or give its verdicts.
    if report.failure:
        fields["answer"] = f"{words('notice.' + report.notices[0])} {report.answer}".strip()
    elif report.verdicts:
        fields["answer"] = write_markdown(with_verdicts(read_markdown(report.answer), report, words))
    return fields


def _json(value: object) -> str:
    """Serialise to JSON, leaving letters of any script readable and escaping characters that control a terminal."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    return re.sub(r"[^\x00-\x7e]", lambda match: printable(match[0]) or f"\\u{ord(match[0]):04x}", text)
