"""Which of the links that people pasted Claude may read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from bot.report import Post, Problem, Question, Source
from bot.settings import Settings
from bot.text.urls import host_of, is_web_url, page_key

MOST_LINKS = 10
_LONGEST_URL = 250  # web fetch's limit
_SLACK_DOMAINS = ("slack.com", "slack-gov.com")
_SLACK_CONTENT = re.compile(r"/(?:archives/|client/|files(?:-pri|-tmb)?/|(?:docs|canvas|lists)/[A-Z])")


@dataclass
class ReadingList:
    due: list[str] = field(default_factory=list)  # The report must account for each of these.
    optional: list[str] = field(default_factory=list)  # Claude reads these only at need.
    refused: list[Source] = field(default_factory=list)

    @property
    def links(self) -> list[str]:
        return self.due + self.optional


def reading_list(question: Question, settings: Settings) -> ReadingList:
    """Up to ten links, newest first, and a reason for each link or file that is left out."""
    # A mention without words asks for the links above, whether or not they were read before.
    reports = question.earlier_reports if question.post.text else []
    reported = {page_key(source.url): source.problem for report in reports for source in report.sources}
    chosen, seen = ReadingList(), set()
    optional: list[str] = []
    for post in [question.post, *reversed(question.earlier_posts)]:
        for part in (part for part in post.with_forwards() if not part.from_bot):
            optional += [*part.links, *part.mentioned]
            for url, title, problem in _pasted(part, settings):
                key = page_key(url)
                if key in seen or (key in reported and post is not question.post):
                    continue
                seen.add(key)
                if problem := problem or ("too_many_links" if len(chosen.due) == MOST_LINKS else None):
                    chosen.refused.append(_refused(url, title, problem))
                else:
                    chosen.due.append(url)
    spare = {page_key(url): url for url in optional if page_key(url) not in seen and not _problem(url, settings)}
    # First those that an earlier report had no room for.
    ranked = sorted(spare, key=lambda key: reported.get(key) != "too_many_links")
    chosen.optional = [spare[key] for key in ranked[: MOST_LINKS - len(chosen.due)]]
    return chosen


def _refused(url: str, title: str, problem: Problem) -> Source:
    return Source(url=url, title=title, status="failed", problem=problem, pasted=True, linkable=is_web_url(url))


def _pasted(post: Post, settings: Settings) -> Iterator[tuple[str, str, Problem | None]]:
    yield from ((url, "", _problem(url, settings)) for url in post.links)
    yield from ((file.url, file.name, "attachment") for file in post.files)


def _problem(url: str, settings: Settings) -> Problem | None:
    if not is_web_url(url):
        return "invalid_url"
    host = host_of(url).encode("idna").decode()
    if _is_under(host, _SLACK_DOMAINS) and _SLACK_CONTENT.match(urlsplit(url).path):
        return "slack_link"
    allowed = not settings.allowed_domains or _is_under(host, settings.allowed_domains)
    if not allowed or _is_under(host, settings.blocked_domains):
        return "domain_rule"
    return "url_too_long" if len(url) > _LONGEST_URL else None


def _is_under(host: str, domains: Sequence[str]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)
