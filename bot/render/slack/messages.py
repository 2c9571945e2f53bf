"""Reports and short replies as Slack messages."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.language.wording import Words
from bot.render.caveats import WARNING
from bot.render.direction import directed_text, is_rtl
from bot.render.layout import lay_out
from bot.render.marks import contradictions
from bot.render.slack.blocks import Json, block_kit, plain_text
from bot.render.slack.buttons import again_button
from bot.render.slack.split import into_messages, split_text
from bot.render.text import write_text
from bot.report import Report
from bot.request import Offer, ResearchRequest
from bot.text.characters import one_line
from bot.text.spans import Block, Span
from bot.text.urls import strip_urls

_QUOTES_BESIDE_ANSWER, _CHARS_BESIDE_ANSWER = 5, 700  # On a phone more would bury the answer.
_PREVIEW_CHARS = 200
_SECTION_BYTES = 2_800


@dataclass(frozen=True)
class Message:
    """One Slack message, ready to be posted."""

    preview: str  # for notifications and screen readers
    blocks: list[Json]
    content: Sequence[Block] = field(default=(), repr=False)

    def shown(self) -> Json:
        """The arguments that say what a message shows."""
        text = html.escape(one_line(strip_urls(one_line(self.preview)), _PREVIEW_CHARS), quote=False)
        return {"text": text or "…", "blocks": self.blocks, "parse": "none"}

    def payload(self) -> Json:
        """For chat.postMessage. An unfurl would fetch a URL without anyone's click."""
        return self.shown() | {"unfurl_links": False, "unfurl_media": False}

    def as_plain_text(self) -> list["Message"]:
        """The same words in the simplest block there is, for when Slack refuses this message."""
        return [_section(text) for text in split_text(write_text(self.content), _SECTION_BYTES) if text.strip()]


def report_messages(report: Report, *, follow_up: bool = False, buttons: Sequence[Json] = ()) -> list[Message]:
    layout, words = lay_out(report, follow_up=follow_up), Words(report.language)
    lengths = [len(footnote.quote) for footnote in report.footnotes]
    if layout.answer and (len(lengths) > _QUOTES_BESIDE_ANSWER or sum(lengths) > _CHARS_BESIDE_ANSWER):
        answer, quotes = into_messages(layout.warnings + layout.answer), into_messages(layout.quotes + layout.closing)
    else:
        answer, quotes = into_messages(layout.blocks()), []
    prose = (block.text for block in layout.answer if block.kind != "heading" and block.text)
    lead = next(prose, " ".join(span.text for block in layout.answer[:1] for span in block.all_spans()))
    previews = [" ".join([*(block.text for block in layout.warnings[:1]), lead]).strip()]
    previews += [words("report.continued")] * (len(answer) - 1) + [words("report.quotes")] * len(quotes)
    messages = [_message(preview, blocks, words) for preview, blocks in zip(previews, answer + quotes, strict=True)]
    messages[-1].blocks.extend(buttons)
    return messages


def contradiction_messages(report: Report) -> list[Message]:
    words = Words(report.language)
    blocks = contradictions(report, words)
    return [_message(blocks[0].text, part, words) for part in into_messages(blocks) if part]


def reply_message(key: str, language: str, **values: str) -> Message:
    """One catalogue entry: help, a refusal to answer, or a failure."""
    sign = WARNING if key.startswith("failure.") and key != "failure.stopped" else ""
    text = sign + Words(language)(key, **values)
    return replace(_section(text), content=[Block("paragraph", [Span(text)])])


def direct_fallback_message(request: ResearchRequest) -> Message:
    """The first message of a fact-check that is sent by direct message. It links to what was checked."""
    words, post = Words(request.language), request.question.post
    about = Span(one_line(strip_urls(post.text, hosts=False), _PREVIEW_CHARS) or "…", post.url or None)
    blocks = [Block("paragraph", [Span(words("reply.diverted"))]), Block("paragraph", [about])]
    return _message(blocks[0].text, blocks, words)


def offer_message(offer: Offer) -> Message:
    message = reply_message("reply.offer", offer.language)
    return replace(message, blocks=[*message.blocks, again_button(offer)])


def _message(preview: str, blocks: Sequence[Block], words: Words) -> Message:
    return Message(preview, block_kit(blocks, words.right_to_left), blocks)


def _section(text: str) -> Message:
    lines = (directed_text(line, is_rtl(line)) for line in text.strip("\n").split("\n"))
    marked = "\n".join(lines)
    return Message(text, [{"type": "section", "text": plain_text(marked if len(marked) <= 3_000 else text)}])
