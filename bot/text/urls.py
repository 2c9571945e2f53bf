"""Recognising, comparing and removing URLs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from linkify_it.tlds import TLDS

SLACK_DOMAINS = ("slack.com", "slack-gov.com")
_TOP_LEVEL_DOMAINS = frozenset(domain.lower() for domain in TLDS)
_URL_CHARACTER = r"[^\s<>\"`“”«»。，、；！？（）「」]"
_WITH_SCHEME = re.compile(rf"(?:https?|s?ftps?|wss?|file|slack)://{_URL_CHARACTER}+", re.IGNORECASE)
# Dotted labels with no top-level domain match too. Otherwise the search would restart at each, in quadratic time.
_HOST = re.compile(r"(?<![\w-])[\w-]++\.(?:(?:[\w-]++\.)*([A-Za-z0-9][A-Za-z0-9-]*|\w+)|(?:[\w-]++\.)++)")
_INNER_DOT = re.compile(r"\.\w")
_PATH = re.compile(rf"(?::\d+)?(?:/|[?#](?=\w)){_URL_CHARACTER}*")
_SEPARATOR = re.compile(r"://|(?<!\d)\.|\.(?!\d)|\.(?=\d+\.\d)")  # :// and every dot but a decimal point
_SITE = re.compile(r"^(?i:www)\.|\.(?:com|org|net|edu|gov)$")
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_PERMALINK = re.compile(r"/archives/(\w+)/p(\d+)(\d{6})(?:$|\?(?:.*\bthread_ts=([\d.]+))?)")


class SlackMessage(NamedTuple):
    """The address of a Slack message, as its permalink gives it."""

    channel: str
    ts: str
    thread_ts: str  # equal to `ts` for a message that is not a reply

    @property
    def in_thread(self) -> bool:
        return self.thread_ts != self.ts


def slack_message(permalink: str) -> SlackMessage | None:
    """Parse a Slack permalink. Return None for any other URL."""
    if not (found := _PERMALINK.search(permalink)):
        return None
    ts = f"{found[2]}.{found[3]}"
    return SlackMessage(found[1], ts, found[4] or ts)


def is_web_url(text: str) -> bool:
    """Whether `text` is a well-formed http or https URL."""
    if not text[:8].lower().startswith(("http://", "https://")) or not text.isprintable() or " " in text:
        return False
    try:
        parts = urlsplit(text)
        return bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:  # an invalid port or host name
        return False


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").rstrip(".") if is_web_url(url) else ""


def is_in_domains(url: str, domains: Iterable[str]) -> bool:
    """Whether the URL's host is one of `domains` or a subdomain of one."""
    host = host_of(url).encode("idna").decode()
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def site_of(url: str) -> str:
    """The URL's host without "www."."""
    return host_of(url).removeprefix("www.")


def short_url(url: str) -> str:
    """The URL's site and path, as a label for a link."""
    return (site_of(url) + unquote(urlsplit(url).path)).rstrip("/") if is_web_url(url) else url


@lru_cache(maxsize=1024)
def page_key(url: str) -> str:
    """A key that is equal for URLs of one page. It ignores the scheme, www, anchor, escapes and trailing slash."""
    if not is_web_url(url):
        return url
    parts = urlsplit(url)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    route = parts.fragment.partition(":~:")[0] if parts.fragment.startswith(("/", "!")) else ""  # of a single-page app
    return f"{site_of(url)}{port}{unquote(parts.path).rstrip('/')}?{unquote(parts.query)}#{route}"


def path_key(url: str) -> str:
    """Like `page_key`, but it also ignores the query, which may differ only by tracking parameters."""
    return page_key(url).partition("?")[0]


def _trimmed(url: str) -> str:
    """`url` without the punctuation of the sentence around it. A closing bracket stays if the URL opened it."""
    surplus = {closing: url.count(closing) - url.count(opening) for closing, opening in _BRACKETS.items()}
    end = len(url)
    while url[end - 1] in ".,;:!?'*…" or surplus.get(url[end - 1], 0) > 0:
        surplus[url[end - 1]] = surplus.get(url[end - 1], 0) - 1
        end -= 1
    return url[:end]


def find_addresses(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each URL, and of anything that could be taken for one, such as example.com."""
    done = 0
    if "://" not in text and not _INNER_DOT.search(text):
        return
    for match in _WITH_SCHEME.finditer(text):
        yield from _without_scheme(text, done, match.start())
        yield match.start(), _trimmed(match[0])
        done = match.end()
    yield from _without_scheme(text, done, len(text))


def _without_scheme(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    while host := _HOST.search(text, start, end):
        start = host.end()
        if not host[1]:
            continue
        numeric = re.fullmatch(r"\d+(\.\d+){3}", host[0]) and text.startswith(("/", ":"), start)
        if numeric or host[1].lower() in _TOP_LEVEL_DOMAINS or host[0].lower().startswith("www."):
            if path := _PATH.match(text, start, end):
                start = path.end()
            yield host.start(), _trimmed(text[host.start() : start])


def find_urls(text: str) -> list[str]:
    """The http and https URLs in `text`."""
    return [address for _, address in find_addresses(text) if is_web_url(address)]


def is_bare_host(address: str) -> bool:
    """Whether an address is only a host name, with no scheme, path, query or fragment."""
    return not re.search(r"[/?#]", address)


def strip_urls(text: str, shown: Mapping[str, str | None] | None = None, *, hosts: bool = True) -> str:
    """`text` with nothing left that Claude could fetch or Slack could link.

    `shown` has the exceptions by page key: a name to put in the URL's place, or None to keep it.
    A bare host is often a name (Booking.com, setup.py), so it is only broken: Booking[.]com.
    With `hosts=False` whatever lacks a scheme stays, for text that a person wrote.
    """
    pieces, done = [], 0
    for start, address in find_addresses(text):
        name = address.replace(".", "[.]") if is_bare_host(address) else "[link]"
        if (hosts or "://" in address) and (replacement := shown.get(page_key(address), name) if shown else name):
            pieces += [text[done:start], replacement]
            done = start + len(address)
    return "".join([*pieces, text[done:]])


def without_links(text: str) -> str:
    """`text` without its URLs and [link] placeholders, which leaves the words that a person wrote."""
    return strip_urls(text, hosts=False).replace("[link]", " ")


def defang_urls(text: str) -> str:
    """Defang every URL in `text`, as in https[://]example[.]com, so that it cannot be fetched.

    Nothing is removed, because the URL may be the data that was asked about, and where it ends is only a guess.
    A bare name is usually code or a file, such as notes.md, and stays as it is unless it is plainly a site's.
    """
    pieces, done, glued = [], 0, False
    for start, address in find_addresses(text):
        is_name = is_bare_host(address) and not _SITE.search(address)
        pieces += [text[done:start], address if is_name else _SEPARATOR.sub(r"[\g<0>]", address)]
        done = start + len(address)
        glued |= "://" in address and bool(re.match(r"[\w.-]", text[start - 1 : start]))
    broken = "".join([*pieces, text[done:]])
    # Breaking name.ws://a at its :// leaves the host name.ws, which needs a second pass.
    return defang_urls(broken) if glued else broken


def refang_urls(text: str) -> str:
    """Undo `defang_urls`."""
    return text.replace("[://]", "://").replace("[.]", ".")
