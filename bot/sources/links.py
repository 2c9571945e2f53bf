"""Which of the links and files that people put in a conversation are to be read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from bot.errors import Problem
from bot.question import Attachment, Post, Question
from bot.report import Source
from bot.settings import Settings
from bot.sources.reader import unread_file
from bot.sources.rules import refusal_of, suits_web_fetch
from bot.text.urls import is_web_url, page_key

MOST_LINKS = MOST_FILES = 10
# A follow-up tries an unread file again, unless the problem is the file's own.
_PERMANENT_PROBLEMS = (
    *("unsupported_file", "encrypted", "damaged", "empty_file", "long_scan", "sign_in", "file_gone"),
    *("too_many_bytes", "too_many_pages", "too_much_text", "unpacks_too_large"),
)
# A follow-up tries an unread link again after these problems. After any other, the link is optional.
_TRANSIENT_PROBLEMS = ("too_slow", "unavailable", "no_space", "rate_limited")


@dataclass
class ReadingList:
    """The links and files to read for one question, and the sources that earlier reports have already read."""

    required: list[str] = field(default_factory=list)  # The report must account for each of these.
    optional: list[str] = field(default_factory=list)  # Claude reads these only if it needs them.
    files: list[Attachment] = field(default_factory=list)
    refused: list[Source] = field(default_factory=list)
    # Sources of earlier reports, newest first: `kept` were pasted in this thread, and `background` are the rest.
    kept: list[Source] = field(default_factory=list)
    background: list[Source] = field(default_factory=list)
    rereads: bool = False  # Whether a link that was read before has been pasted again, and so may have changed.

    @property
    def links(self) -> list[str]:
        return self.required + self.optional


def reading_list(question: Question, settings: Settings) -> ReadingList:
    """Up to ten links and ten files, newest first, and a reason for each that is left out."""
    builder = _ListBuilder(question, settings)
    posts = [question.post, *reversed(question.earlier_posts)]
    since = [question.post, *takewhile(lambda entry: isinstance(entry, Post), reversed(question.history))]
    parts = [(part, index < len(since)) for index, post in enumerate(posts) for part in post.with_forwards()]
    for part, is_new in parts:
        for url in () if part.from_bot else part.links:
            builder.link(url, is_new)
        for file in part.files:
            builder.file(file, is_new)
    return builder.finish([part for part, _ in parts if not part.from_bot])


def with_links(reading: ReadingList, urls: Sequence[str], settings: Settings) -> ReadingList:
    """`reading` with the links of a text under fact-check added as required. They displace optional links."""
    builder = _ListBuilder(Question(post=Post(text="")), settings)
    for url in (*reading.required, *urls):
        builder.link(url, is_new=True)
    added = builder.finish([])
    required, refused = (
        set(map(page_key, added.required)),
        {page_key(source.url): source for source in reading.refused + added.refused},
    )
    optional = [url for url in reading.optional if page_key(url) not in required][: MOST_LINKS - len(required)]
    return replace(reading, required=added.required, optional=optional, refused=list(refused.values()))


class _ListBuilder:
    def __init__(self, question: Question, settings: Settings) -> None:
        self._settings = settings
        earlier = [source for report in question.earlier_reports for source in report.sources]
        # A mention without words asks for the links above, whether or not they were read before.
        self._reported = {page_key(source.url): source.problem for source in earlier if question.post.text}
        readable = [
            s for s in earlier if s.status != "failed" and s.kind != "message" and (s.text or s.content.pictures)
        ]
        # Oldest first, so that the newer of two copies of a page is kept.
        readable.sort(key=lambda source: source.retrieved_at.timestamp() if source.retrieved_at else 0)
        self._stored = {page_key(source.url): source for source in readable}
        self._read = {page_key(source.url) for source in earlier}
        self._seen: set[str] = set()
        self._chosen = ReadingList()

    def link(self, url: str, is_new: bool) -> None:
        """Add a link. One that `is_new` was pasted since the last report, and is read again in case it has changed."""
        key = page_key(url)
        if is_new and key in self._read:
            self._stored.pop(key, None)
            self._chosen.rereads = True
        if self._is_due(key, is_new or self._reported.get(key) in _TRANSIENT_PROBLEMS):
            full: Problem | None = "too_many_links" if len(self._chosen.required) == MOST_LINKS else None
            if problem := refusal_of(url, self._settings) or full:
                self._chosen.refused.append(unread_link(url, problem))
            else:
                self._chosen.required.append(url)

    def file(self, file: Attachment, is_new: bool) -> None:
        key = page_key(file.url)
        if not self._is_due(key, is_new or self._reported.get(key) not in _PERMANENT_PROBLEMS):
            return
        if len(self._chosen.files) == MOST_FILES:
            self._chosen.refused.append(unread_file(file).fail("too_many_files"))
        else:
            self._chosen.files.append(file)

    def finish(self, parts: list[Post]) -> ReadingList:
        chosen, settings = self._chosen, self._settings
        in_sight = [url for part in parts for url in (*part.links, *part.mentioned)]
        usable = (url for url in in_sight if not refusal_of(url, settings) and suits_web_fetch(url, settings))
        spare = {key: url for url in usable if (key := page_key(url)) not in self._seen and key not in self._stored}
        # Links that an earlier report had no room for come first.
        ranked = sorted(spare, key=lambda key: self._reported.get(key) != "too_many_links")
        chosen.optional = [spare[key] for key in ranked[: MOST_LINKS - len(chosen.required)]]
        chosen.background = [source for key, source in reversed(self._stored.items()) if key not in self._seen]
        return chosen

    def _is_due(self, key: str, asked_for: bool) -> bool:
        """Whether a link or file must be read now. If an earlier report has its content, that is kept instead."""
        if key in self._seen or (key in self._reported and not asked_for and key not in self._stored):
            return False
        self._seen.add(key)
        if key in self._stored:
            self._chosen.kept.append(self._stored[key])
        return key not in self._stored


def unread_link(url: str, problem: Problem) -> Source:
    return Source(url=url, status="failed", problem=problem, pasted=True, linkable=is_web_url(url))
