"""A question and its history as messages for Claude.

Web fetch opens any URL in a user message, so posts and quotes pass through `strip_urls` on their way in.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from anthropic.types import ContentBlockParam, DocumentBlockParam, MessageParam, TextBlockParam

from bot.citations.evidence import Document, Quotes
from bot.report import Footnote, Post, Question, Report
from bot.research import prompts
from bot.sources.links import ReadingList
from bot.text.characters import printable
from bot.text.document import Span, map_spans
from bot.text.from_markdown import read_answer
from bot.text.to_markdown import write_markdown
from bot.text.urls import find_addresses, find_urls, page_key, strip_urls

_HISTORY_CHARS = 100_000
_OUR_TAGS = re.compile(r"<(?=/?(?:question|message|forwarded)\b)", re.IGNORECASE)


class Conversation:
    def __init__(self, question: Question, reading: ReadingList) -> None:
        self._question = question
        self._reading = reading
        self._fetchable = {page_key(url) for url in reading.links}
        self._history = _within_budget(question.history)
        self._reports = [entry for entry in self._history if isinstance(entry, Report)]
        self._today = prompts.TODAY.format(today=datetime.now(UTC))
        self.shortened = len(self._history) < len(question.history)
        # Raw blocks are never replayed: signatures, encrypted results and large PDFs make that fail.
        self.quotes = group_quotes([footnote for report in self._reports for footnote in report.footnotes])

    def system(self, prompt: str) -> list[TextBlockParam]:
        return [{"type": "text", "text": prompt, "cache_control": {"type": "ephemeral"}}, _text(self._today)]

    def opening_messages(self) -> list[MessageParam]:
        lists = ((prompts.DUE_LINKS, self._reading.due), (prompts.OPTIONAL_LINKS, self._reading.optional))
        links = [line for heading, links in lists if links for line in (heading, *links)]
        return self._messages(self.quotes, links, len(self._reading.refused))

    def closing_messages(self, documents: Sequence[Document | Quotes], unread: int) -> list[MessageParam]:
        return self._messages(documents, [], unread)

    def restored(self, answer: str) -> str:
        """`answer` with the names whole that were broken on their way to Claude."""
        if "[.]" not in answer:
            return answer
        texts = [f"{footnote.title} {footnote.quote}" for quotes in self.quotes for footnote in quotes.footnotes]
        posts = [self._question.post, *self._question.earlier_posts]
        texts += [part.text for post in posts for part in post.with_forwards() if part.from_bot]
        for name in {address for text in texts for _, address in find_addresses(text)}:
            answer = answer.replace(name.replace(".", "[.]"), name)
        return answer

    def _messages(self, documents: Sequence[Document | Quotes], links: list[str], unread: int) -> list[MessageParam]:
        messages: list[MessageParam] = []
        said: list[str] = []
        for entry in self._history:
            if isinstance(entry, Post):
                said.append(self._post("message", entry))
            else:
                messages.append({"role": "user", "content": "\n".join(said) or prompts.EARLIER_QUESTION})
                messages.append({"role": "assistant", "content": _without_markers(entry.answer)})
                said = []
        asked = [*said, self._ask(), *links, *([prompts.UNREAD.format(count=unread)] if unread else [])]
        content: list[ContentBlockParam] = [*map(self._document, documents), _text("\n".join(asked))]
        return [*messages, {"role": "user", "content": content}]

    def _ask(self) -> str:
        post = self._question.post
        if not re.search(r"\w", strip_urls(post.text, hosts=False).replace("[link]", "")):
            task = prompts.ONLY_LINKS if find_urls(post.text) else prompts.NO_WORDS
            words = [post.text, task, prompts.LANGUAGE.format(language=self._question.language)]
            post = post.model_copy(update={"text": " ".join(filter(None, words))})
        return self._post("question", post)

    def _post(self, tag: str, post: Post) -> str:
        author = re.sub(r'["<>\n]', "", strip_urls(post.author))
        attributes = (f' from="{author}"' if author else "") + (' bot="true"' if post.from_bot else "")
        forwards = [self._post("forwarded", forward) for forward in post.forwards]
        return "\n".join([f"<{tag}{attributes}>{self._words(post)}</{tag}>", *forwards])

    def _words(self, post: Post) -> str:
        text = _OUR_TAGS.sub("‹", printable(post.text))
        return strip_urls(text) if post.from_bot else strip_urls(text, self._fetchable, hosts=False)

    def _document(self, document: Document | Quotes) -> DocumentBlockParam:
        block: DocumentBlockParam
        if isinstance(document, Document):  # Only in a request without tools, where a URL can do nothing.
            source = document.source
            block = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": source.text}}
        else:
            block = {"type": "document", "source": {"type": "content", "content": list(map(_text, document.blocks))}}
            if places := [place for footnote in document.footnotes if (place := self._place(footnote))]:
                block["context"] = prompts.QUOTED_BEFORE.format(places="; ".join(places))
        if document.title:
            block["title"] = document.title
        block["citations"] = {"enabled": True}
        return block

    def _place(self, footnote: Footnote) -> str:
        """So that "where is [2] from?" can be answered."""
        return " and ".join(
            prompts.PLACE.format(number=shown.number, answer=index)
            for index, report in enumerate(self._reports, 1)
            for shown in report.footnotes
            if (shown.url, shown.quote) == (footnote.url, footnote.quote)
        )


def group_quotes(footnotes: Sequence[Footnote]) -> list[Quotes]:
    """A quote that was not in its source is not offered as evidence again."""
    sources: dict[str, dict[str, Footnote]] = {}
    for footnote in footnotes:
        if footnote.status != "missing" and footnote.quote:
            sources.setdefault(page_key(footnote.url), {})[footnote.quote] = footnote
    return [Quotes(list(quotes.values())) for quotes in sources.values()]


def _text(text: str) -> TextBlockParam:
    return {"type": "text", "text": text}


def _without_markers(answer: str) -> str:
    """Shown its old markers, Claude would type new ones in place of citing."""

    def unmarked(spans: list[Span]) -> list[Span]:
        following = [*spans[1:], Span("")]
        return [
            Span(span.text.rstrip(" ") if after.marker else span.text, None, span.bold, span.italic, code=span.code)
            for span, after in zip(spans, following, strict=False)
            if not span.marker
        ]

    return strip_urls(write_markdown(map_spans(read_answer(answer), unmarked)), hosts=False).strip() or "…"


def _within_budget(history: Sequence[Post | Report]) -> list[Post | Report]:
    """The first message, which says what a thread is about, and the newest that fit."""
    room = _HISTORY_CHARS - sum(map(_size, history[:1]))
    start = len(history)
    while start > 1 and (room := room - _size(history[start - 1])) >= 0:
        start -= 1
    return [*history[:1], *history[max(start, 1) :]]


def _size(entry: Post | Report) -> int:
    if isinstance(entry, Post):
        return sum(len(part.text) + 40 for part in entry.with_forwards())
    return len(entry.answer) + sum(len(footnote.quote) for footnote in entry.footnotes)
