"""Reports, progress and short replies as Slack messages."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.render.blocks import Json, block_kit, plain_text
from bot.render.caveats import WARNING
from bot.render.direction import directed_text, is_rtl
from bot.render.layout import lay_out
from bot.render.split import into_messages, split_text
from bot.render.text import progress_line, write_text
from bot.render.wording import Words
from bot.report import Progress, Report, Request
from bot.text.characters import one_line
from bot.text.document import Block, Span
from bot.text.urls import strip_urls

STOP, AGAIN = "stop", "again"
_STATES = ("behind", "crowded", "budget", "started")
_QUOTES_BESIDE_ANSWER = 5
_PREVIEW_CHARS = 200
_SECTION_BYTES = 2_800
_PROGRESS_LINES = 6


@dataclass(frozen=True)
class Message:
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


def report_messages(report: Report, *, follow_up: bool = False) -> list[Message]:
    layout, words = lay_out(report, follow_up=follow_up), Words(report.language)
    if len(report.footnotes) > _QUOTES_BESIDE_ANSWER and layout.answer:  # On a phone they would bury the answer.
        answer, quotes = into_messages(layout.warnings + layout.answer), into_messages(layout.quotes + layout.closing)
    else:
        answer, quotes = into_messages(layout.blocks()), []
    prose = (block.text for block in layout.answer if block.kind != "heading" and block.text)
    lead = next(prose, " ".join(span.text for block in layout.answer[:1] for span in block.all_spans()))
    previews = [" ".join([*(block.text for block in layout.warnings[:1]), lead]).strip()]
    previews += [words("report.continued")] * (len(answer) - 1) + [words("report.quotes")] * len(quotes)
    return [
        Message(preview, block_kit(blocks, words.right_to_left), blocks)
        for preview, blocks in zip(previews, answer + quotes, strict=True)
    ]


def reply_message(key: str, language: str, **values: str) -> Message:
    """One catalogue entry: help, a refusal to answer, or a failure."""
    text = WARNING * (key.startswith("failure.") and key != "failure.stopped") + Words(language)(key, **values)
    return replace(_section(text), content=[Block("paragraph", [Span(text)])])


def offer_message(offer: Request) -> Message:
    message = reply_message("reply.offer", offer.question.language)
    return replace(message, blocks=[*message.blocks, _button(AGAIN, offer)])


def progress_message(steps: Sequence[Progress], request: Request) -> Message:
    """Its first line says what the question waits for, if it does."""
    words = Words(request.question.language)
    state = next((step for step in reversed(steps) if step.step in _STATES), Progress(step="started"))
    done = [step for step in dict.fromkeys(steps) if step.step not in _STATES]
    lines = [progress_line(step, words) for step in (state, *done[-_PROGRESS_LINES:])]
    text = directed_text("\n".join(lines), words.right_to_left)
    return Message(lines[0], [{"type": "context", "elements": [plain_text(text)]}, _button(STOP, request)])


def _button(action: str, request: Request) -> Json:
    label = plain_text(Words(request.question.language)(f"button.{action}"))
    return {
        "type": "actions",
        "elements": [{"type": "button", "action_id": action, "text": label, "value": request.id}],
    }


def _section(text: str) -> Message:
    lines = (directed_text(line, is_rtl(line)) for line in text.strip("\n").split("\n"))
    marked = "\n".join(lines)
    return Message(text, [{"type": "section", "text": plain_text(marked if len(marked) <= 3_000 else text)}])
