"""A question, its history and its sources as messages for Claude.

Web fetch opens any URL in a user message, so all text passes through `strip_urls` or `break_urls` on its way in.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from anthropic.types import ContentBlockParam, MessageParam, TextBlockParam

from bot.citations.evidence import Document, Quotes
from bot.citations.extract import Extract
from bot.content import Content
from bot.question import Post, Question
from bot.report import CopyKey, Footnote, Report, Source
from bot.research.claude import prompts
from bot.research.claude.tags import inert, tagged
from bot.research.library.handout import Handout
from bot.research.request.blocks import document_block, picture_blocks, text_block
from bot.text.characters import one_line, printable
from bot.text.from_markdown import read_answer
from bot.text.spans import Span, map_spans
from bot.text.to_markdown import write_markdown
from bot.text.urls import break_urls, find_urls, mend_urls, page_key, strip_urls, without_links

_HISTORY_CHARS = 100_000
_BROKEN = re.compile(r"(?<![\w-])(?:[\w-]*+\[(?:\.|://)\])++[\w-]*")


@dataclass(frozen=True)
class Links:
    """Those that web fetch is offered, and how many of the pasted links and files nobody can read."""

    due: Sequence[str] = ()
    optional: Sequence[str] = ()
    unread: int = 0


@dataclass
class Opening:
    messages: list[MessageParam] = field(default_factory=list)
    documents: list[Document | Quotes] = field(default_factory=list)  # in the order that `document_index` counts in


class Conversation:
    def __init__(self, question: Question, remark: str = "") -> None:
        """`remark` follows the question."""
        self._question = question
        self._remark = remark
        self._history = _within_budget(question.history)
        self._reports = [entry for entry in self._history if isinstance(entry, Report)]
        self.today = prompts.TODAY.format(today=datetime.now(UTC))
        self.shortened = len(self._history) < len(question.history)
        # Raw blocks are never replayed: signatures, encrypted results and large PDFs make that fail.
        self.quotes = group_quotes([footnote for report in self._reports for footnote in report.footnotes])

    @property
    def has_discussion(self) -> bool:
        """Whether there are messages to cite, beyond the questions that were put to us."""
        following = [*self._history[1:], None]
        said = (entry for entry, after in zip(self._history, following, strict=False) if not isinstance(after, Report))
        return any(isinstance(post, Post) and _is_citable(post) for post in (*said, *self._question.post.forwards))

    def system(self, *, closing: bool = False, filtering: bool = False) -> list[TextBlockParam]:
        prompt = prompts.system(self._question.mode, closing=closing, filtering=filtering)
        return [{**text_block(prompt), "cache_control": {"type": "ephemeral"}}, text_block(self.today)]

    def opening(self, handout: Handout, links: Links, quotes: Sequence[Quotes] = ()) -> Opening:
        """`quotes` are given besides those of the earlier answers."""
        writer = _Writer({**dict.fromkeys(map(page_key, (*links.due, *links.optional))), **handout.names})
        for entry in self._history:
            if isinstance(entry, Post):
                writer.post("message", entry)
            else:
                writer.say(prompts.EARLIER_QUESTION)
                writer.end_turn()
                writer.opening.messages.append({"role": "assistant", "content": as_said(entry)})
        for earlier in (*self.quotes, *quotes):
            writer.attach(earlier, self._places(earlier))
        for extract in handout.extracts:
            writer.attach(extract)
        for name, picture in handout.pictures:
            writer.content += picture_blocks(break_urls(name), picture)
        if handout.catalogue:
            writer.say(inert(break_urls(printable("\n".join([prompts.SOURCES, *handout.catalogue])))))
        writer.post("question", self.asked())
        writer.say(inert(strip_urls(self._remark)))
        for heading, urls in ((prompts.DUE_LINKS, links.due), (prompts.OPTIONAL_LINKS, links.optional)):
            writer.say("\n".join([heading, *urls]) if urls else "")
        writer.say(prompts.UNREAD.format(count=links.unread) if links.unread else "")
        writer.end_turn()
        return writer.opening

    def asked(self) -> Post:
        post = self._question.post
        if not re.search(r"\w", words_of(post)):
            task = prompts.ONLY_LINKS if find_urls(post.text) or post.files else prompts.NO_WORDS
            words = [post.text, task, prompts.LANGUAGE.format(language=self._question.language)]
            post = post.model_copy(update={"text": " ".join(filter(None, words))})
        return post.model_copy(update={"url": ""})  # A question is no evidence for its own answer.

    def _places(self, quotes: Quotes) -> str:
        """So that "where is [2] from?" can be answered, and an old copy told from a new one."""
        places = [
            " and ".join(
                prompts.PLACE.format(number=shown.number, answer=index)
                for index, report in enumerate(self._reports, 1)
                for shown in report.footnotes
                if (shown.url, shown.quote) == (footnote.url, footnote.quote)
            )
            for footnote in quotes.footnotes
        ]
        before = prompts.QUOTED_BEFORE.format(places="; ".join(filter(None, places))) if any(places) else ""
        date = quotes.footnotes[0].retrieved_at
        return f"{before} {prompts.COPY_OF.format(date=date) if date else ''}".strip()


class _Writer:
    def __init__(self, shown: dict[str, str | None]) -> None:
        self._shown = shown
        self.opening = Opening()
        self.content: list[ContentBlockParam] = []

    def say(self, text: str) -> None:
        last = self.content[-1] if self.content else None
        if text and last and last["type"] == "text":
            last["text"] += f"\n{text}"
        elif text:
            self.content.append(text_block(text))

    def attach(self, document: Extract | Quotes, context: str = "") -> None:
        if document.blocks:
            self.opening.documents.append(document)
            self.content.append(document_block(document, context))

    def end_turn(self) -> None:
        self.opening.messages.append({"role": "user", "content": self.content})
        self.content = []

    def post(self, tag: str, post: Post) -> None:
        files = " ".join(filter(None, (self._shown.get(page_key(file.url)) for file in post.files)))
        without_urls = strip_urls if post.from_bot else partial(strip_urls, shown=self._shown, hosts=False)
        if _is_citable(post):
            source = as_source(post)
            kind = prompts.MESSAGE_KINDS[tag, post.from_bot]
            label = f"{kind} {source.title}" + (f", with {files}" if files else "")
            self.attach(Extract(source, label=label, without_urls=without_urls))
        else:
            text = " ".join(filter(None, [without_urls(printable(post.text)), files]))
            self.say(tagged(tag, text, **{"from": strip_urls(post.author), "bot": post.from_bot and "true"}))
        for forward in post.forwards:
            self.post("forwarded", forward)


def words_of(post: Post) -> str:
    return without_links(post.text)


def _is_citable(post: Post) -> bool:
    return bool(post.url and post.text)


def as_source(post: Post) -> Source:
    sent = f"{post.sent_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if post.sent_at else ""
    title = ", ".join(filter(None, [one_line(post.author, 40), sent]))
    content = Content(text=post.text, form="lines", anchors="none")
    return Source(url=post.url, title=title, kind="message", status="read", retrieved_at=post.read_at, content=content)


def restored(answer: str, documents: Sequence[Document | Quotes], question: Question) -> str:
    """`answer` with the addresses whole that were broken on their way to Claude, but not those that came broken."""

    def texts() -> Iterator[str]:
        for document in documents:
            if isinstance(document, Quotes):
                yield from (f"{footnote.title} {footnote.quote}" for footnote in document.footnotes)
            else:
                yield f"{document.source.title} {document.text}"
        yield from (post.text for post in question.all_posts)

    def whole(match: re.Match[str]) -> str:
        return match[0] if any(match[0] in text for text in texts()) else mend_urls(match[0])

    return _BROKEN.sub(whole, answer) if "[" in answer else answer


def group_quotes(footnotes: Sequence[Footnote]) -> list[Quotes]:
    """By the copy that they are from. A quote that was not in its source is not offered as evidence again."""
    copies: dict[CopyKey, dict[str, Footnote]] = {}
    for footnote in footnotes:
        if footnote.status != "missing" and footnote.quote:
            copies.setdefault(footnote.copy_key, {})[footnote.quote] = footnote
    return [Quotes(list(quotes.values())) for quotes in copies.values()]


def as_said(report: Report) -> str:
    """An earlier answer. Shown its old markers, Claude would type new ones in place of citing."""
    if "withdrawn" in report.notices:
        return prompts.WITHDRAWN

    def unmarked(spans: list[Span]) -> list[Span]:
        following = [*spans[1:], Span("")]
        return [
            Span(span.text.rstrip(" ") if after.marker else span.text, None, span.bold, span.italic, code=span.code)
            for span, after in zip(spans, following, strict=False)
            if not span.marker
        ]

    answer = strip_urls(write_markdown(map_spans(read_answer(report.answer), unmarked)), hosts=False).strip() or "…"
    verdicts = ", ".join(each.verdict for each in report.verdicts)
    return f"{answer}\n\n{prompts.VERDICTS.format(verdicts=verdicts)}" if verdicts else answer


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
