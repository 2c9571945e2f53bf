"""A question, its history and its sources as messages for Claude.

Web fetch opens any URL in a user message, so all text passes through `strip_urls` or `defang_urls` on its way in.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import cast

from anthropic.types import ContentBlockParam, MessageParam, TextBlockParam

from bot.citations.evidence import Document, Quotes
from bot.citations.extract import Extract
from bot.content import Content
from bot.question import Post, Question
from bot.report import CopyKey, Footnote, Notice, Report, Source
from bot.research.claude import prompts
from bot.research.claude.tags import escape_tags, tagged
from bot.research.request.blocks import document_block, picture_blocks, text_block
from bot.research.retrieval.prompt_context import Material, PromptContext
from bot.research.retrieval.source_set import OfferedLinks
from bot.text.characters import one_line, printable
from bot.text.from_markdown import read_answer
from bot.text.spans import Span, map_spans
from bot.text.to_markdown import write_markdown
from bot.text.urls import defang_urls, find_urls, page_key, refang_urls, short_url, site_of, strip_urls, without_links

_HISTORY_CHARS = 100_000
_NAME_CHARS = 150
_DEFANGED = re.compile(r"(?<![\w-])(?:[\w-]*+\[(?:\.|://)\])++[\w-]*")


@dataclass
class Opening:
    """The messages that start a conversation, and the citable documents in them."""

    messages: list[MessageParam] = field(default_factory=list)
    documents: list[Document | Quotes] = field(default_factory=list)  # in the order that `document_index` counts in


class PromptBuilder:
    """A question with as much of its thread as fits, from which a request's first messages are written."""

    def __init__(self, question: Question, remark: str = "") -> None:
        """`remark` is our own text, and follows the question."""
        self._question = question
        self._remark = remark
        self._history = _recent_history(question.history)
        self._reports = [entry for entry in self._history if isinstance(entry, Report)]
        # Earlier answers go back as text and quotes. Replaying their raw blocks fails on signatures and large PDFs.
        self._quotes = group_quotes([footnote for report in self._reports for footnote in report.footnotes])
        self.today = prompts.TODAY.format(today=datetime.now(UTC))
        self.notices: list[Notice] = ["thread_shortened"] if len(self._history) < len(question.history) else []

    @property
    def has_citable_history(self) -> bool:
        """Whether there are earlier quotes to cite, or messages other than the questions that were put to us."""
        following = [*self._history[1:], None]
        said = (entry for entry, after in zip(self._history, following, strict=False) if not isinstance(after, Report))
        posts = (*said, *self._question.post.forwards)
        return bool(self._quotes) or any(isinstance(post, Post) and _is_citable(post) for post in posts)

    def opening(self, prompt_context: PromptContext, links: OfferedLinks, quotes: Sequence[Quotes] = ()) -> Opening:
        """Writes the first messages. `quotes` are attached besides those of the earlier answers."""
        writer = _Writer({**dict.fromkeys(map(page_key, (*links.required, *links.optional))), **prompt_context.names})
        # The sources come first, so that the cache serves them whatever the history, the date and the question.
        writer.materials(prompt_context.cached, cache=True)
        writer.materials(prompt_context.to_cache, cache=True)
        for entry in self._history:
            if isinstance(entry, Post):
                writer.post("message", entry)
            else:
                writer.say(prompts.EARLIER_QUESTION)
                writer.end_turn()
                writer.opening.messages.append({"role": "assistant", "content": answer_for_history(entry)})
                writer.say(_warnings_on(entry))
        for earlier in (*self._quotes, *quotes):
            writer.attach(earlier, self._provenance(earlier))
        writer.materials(prompt_context.uncached)
        if prompt_context.catalogue:
            writer.say(_as_data("\n".join([prompts.SOURCES, *prompt_context.catalogue])))
        if links.unread:
            writer.say(_as_data("\n".join([prompts.UNREAD, *map(_unread_line, links.unread)])))
        writer.say(prompts.RESUMED if links.resumed else "")
        writer.say(self.today)
        writer.post("question", self.question_post())
        writer.say(escape_tags(strip_urls(self._remark)))
        for heading, urls in ((prompts.REQUIRED_LINKS, links.required), (prompts.OPTIONAL_LINKS, links.optional)):
            writer.say("\n".join([heading, *urls]) if urls else "")
        writer.end_turn()
        return writer.opening

    def question_post(self) -> Post:
        """The question as it is put to Claude. One without words gets a default task."""
        post = self._question.post
        if not re.search(r"\w", without_links(post.text)):
            task = prompts.ONLY_LINKS if find_urls(post.text) or post.files else prompts.NO_WORDS
            words = [post.text, task, prompts.LANGUAGE.format(language=self._question.language)]
            post = post.model_copy(update={"text": " ".join(filter(None, words))})
        return post.model_copy(update={"url": ""})  # Without a URL it cannot be cited for its own answer.

    def _provenance(self, quotes: Quotes) -> str:
        """Says which footnotes showed these quotes and when they were read, so that Claude can answer about "[2]"."""
        places = [
            " and ".join(
                prompts.PLACE.format(number=shown.number, answer=index)
                for index, report in enumerate(self._reports, 1)
                for shown in report.footnotes
                if (shown.url, shown.quote) == (footnote.url, footnote.quote)
            )
            for footnote in quotes.footnotes
        ]
        before = (
            prompts.QUOTED_BEFORE.format(places="; ".join(filter(None, places)))
            if any(places)
            else prompts.QUOTED_IN_RESEARCH
        )
        date = quotes.footnotes[0].retrieved_at
        return f"{before} {prompts.COPY_OF.format(date=date) if date else ''}".strip()


class _Writer:
    """Builds an `Opening` block by block."""

    def __init__(self, shown: dict[str, str | None]) -> None:
        """`shown` maps the page key of each URL that may appear to its replacement, or to None to keep it."""
        self._shown = shown
        self.opening = Opening()
        self.content: list[ContentBlockParam] = []

    def say(self, text: str) -> None:
        last = self.content[-1] if self.content else None
        if text and last and last["type"] == "text" and "cache_control" not in last:
            last["text"] += f"\n{text}"
        elif text:
            self.content.append(text_block(text))

    def attach(self, document: Extract | Quotes, context: str = "") -> None:
        if document.blocks:
            self.opening.documents.append(document)
            self.content.append(document_block(document, context))

    def materials(self, materials: Sequence[Material], *, cache: bool = False) -> None:
        """With `cache`, the last block is marked as the end of a prefix for the cache to keep."""
        for material in materials:
            if isinstance(material, Extract):
                self.attach(material)
            elif isinstance(material, str):
                self.content.append(text_block(_as_data(material)))
            else:
                self.content += picture_blocks(defang_urls(material[0]), material[1])
        if cache and materials:
            cast(TextBlockParam, self.content[-1])["cache_control"] = {"type": "ephemeral"}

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
            self.say(
                tagged(
                    tag,
                    text,
                    **{"from": strip_urls(post.author), "bot": post.from_bot and tag != "question" and "true"},
                )
            )
        for forward in post.forwards:
            self.post("forwarded", forward)


def _as_data(text: str) -> str:
    """Text that holds a source's own words, without a URL to fetch or a tag of ours."""
    return escape_tags(defang_urls(printable(text)))


def _unread_line(source: Source) -> str:
    address = short_url(source.url) if source.linkable else site_of(source.url)  # A model may have written the path.
    name = one_line(source.title if source.kind == "file" else address, _NAME_CHARS)
    return f"- {name} ({(source.problem or 'unavailable').replace('_', ' ')})"


def question_words(question: Question) -> str:
    """The text of the question and of the messages that it forwards, without links."""
    return " ".join(without_links(post.text) for post in question.post.with_forwards())


def _is_citable(post: Post) -> bool:
    return bool(post.url and post.text)


def as_source(post: Post) -> Source:
    sent = f"{post.sent_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if post.sent_at else ""
    title = ", ".join(filter(None, [one_line(post.author, 40), sent]))
    content = Content(text=post.text, form="lines", anchors="none")
    return Source(url=post.url, title=title, kind="message", status="read", retrieved_at=post.read_at, content=content)


def restore_addresses(answer: str, documents: Sequence[Document | Quotes], question: Question) -> str:
    """Turns example[.]org in `answer` back into example.org, unless a source or a person wrote it with brackets."""

    def texts() -> Iterator[str]:
        for document in documents:
            if isinstance(document, Quotes):
                yield from (f"{footnote.title} {footnote.quote}" for footnote in document.footnotes)
            else:
                yield f"{document.source.title} {document.text}"
        yield from (post.text for post in question.all_posts)

    def whole(match: re.Match[str]) -> str:
        return match[0] if any(match[0] in text for text in texts()) else refang_urls(match[0])

    return _DEFANGED.sub(whole, answer) if "[" in answer else answer


def group_quotes(footnotes: Sequence[Footnote]) -> list[Quotes]:
    """Groups quotes by the copy of the source that they are from, leaving out any that was not found in it."""
    copies: dict[CopyKey, dict[str, Footnote]] = {}
    for footnote in footnotes:
        if footnote.status != "missing" and footnote.quote:
            copies.setdefault(footnote.copy_key, {})[footnote.quote] = footnote
    return [Quotes(list(quotes.values())) for quotes in copies.values()]


def answer_for_history(report: Report) -> str:
    """An earlier answer without its footnote markers. If it saw them, Claude would type markers instead of citing."""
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


def _warnings_on(report: Report) -> str:
    """The marks that readers saw on an earlier answer."""
    marks = (
        prompts.MARKED.format(statement=each.statement, reason=each.reason or each.kind.replace("_", " "))
        for each in report.doubts
    )
    return escape_tags(strip_urls("\n".join(marks)))


def _recent_history(history: Sequence[Post | Report]) -> list[Post | Report]:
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
