"""What a URL alone says about whether it may be read, and by whom."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from bot.errors import Problem
from bot.settings import Settings
from bot.text.urls import SLACK_DOMAINS, host_of, is_in_domains, is_web_url

_LONGEST_FETCHED = 250  # web fetch's limit
_LONGEST_URL = 2_900  # Slack takes no link of more than 3,000 characters.
_SLACK_CONTENT = re.compile(r"/(?:archives/|client/|files(?:-pri|-tmb)?/|(?:docs|canvas|lists)/[A-Z])")
_SIGN_IN = re.compile(r"/(?:log[-_]?(?:in|out)|sign[-_]?(?:in|out))(?:\.(?:php|aspx?|action|jsp|do))?/?$")
_SIGN_IN_STEP = re.compile(r"/(?:(?:service)?log[io]n|sign-?in|sso|saml2?|authorize|callback)/?$", re.IGNORECASE)
_AROUND = r"(?:password|e?mail|link|account|user|invite|my|new|me)"
# A whole segment of the path: /reset-password/ is an action, and /auth-service/ a name.
_ACTION = re.compile(
    rf"/(?:{_AROUND}[-_]?)?(?:log[-_]?in|sign[-_]?in|auth|magic|verify|verification|confirm(?:ation)?|reset|recover"
    rf"|activat(?:e|ion)|invit(?:e|ation)|accept|approve|unsubscribe|opt[-_]?out|secret|one[-_]?time)s?"
    rf"(?:[-_]?{_AROUND})?(?:\.php|\.aspx?)?(?=/|$)",
    re.IGNORECASE,
)
_OPAQUE = re.compile(r"/(?=[\w=.-]*\d)(?![a-z]+[-_][a-z]+[-_])[\w=-]{12,}(?:\.[\w=-]{8,})*(?=/|$)")
_HARMLESS_KEY = re.compile(r"utm_\w+|lang\w*|hl|view\w*|tabs?|ref\w*|page|version|plain")
_ONE_TIME_KEY = re.compile(
    r"(?:confirm|reset|invit|unlock|login|magic|verif)\w*(?:token|code)|otp|oobcode|samlresponse"
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx|pptx|xlsx|csv|txt|md|png|jpe?g)$", re.IGNORECASE)


def refusal_of(url: str, settings: Settings) -> Problem | None:
    """Why neither web fetch nor our downloader may read the URL, or None if it is allowed."""
    if not is_web_url(url):
        return "invalid_url"
    if is_in_domains(url, SLACK_DOMAINS) and _SLACK_CONTENT.match(urlsplit(url).path):
        return "slack_link"
    allowed = not settings.allowed_domains or is_in_domains(url, settings.allowed_domains)
    if not allowed or is_in_domains(url, settings.blocked_domains):
        return "domain_rule"
    if _is_one_time(url):
        return "one_time_link"
    return "url_too_long" if len(url) > (_LONGEST_URL if settings.downloads else _LONGEST_FETCHED) else None


def suits_web_fetch(url: str, settings: Settings) -> bool:
    return len(url) <= _LONGEST_FETCHED and not (settings.downloads and is_private_host(url, settings))


def is_private_host(url: str, settings: Settings) -> bool:
    """Whether the settings list the URL's host. An entry without a port matches every port, but no subdomain."""
    port = urlsplit(url).port or (443 if url.lower().startswith("https") else 80)
    listed = (f"http://{host}" for host in settings.private_hosts)
    return any(host_of(entry) == host_of(url) and urlsplit(entry).port in (None, port) for entry in listed)


def download_refusal_of(url: str) -> Problem | None:
    """Why our downloader must not open a URL that web fetch may: it looks like a sign-in, or has credentials."""
    parts = urlsplit(url)
    if parts.username is not None or _SIGN_IN.search(parts.path) or (parts.query and _SIGN_IN_STEP.search(parts.path)):
        return "sign_in"
    # On a file's address, a token is what lets it be shared.
    return "one_time_link" if "token" in _keys(url) and not _DOCUMENT.search(parts.path) else None


def _is_one_time(url: str) -> bool:
    """Whether opening the link could use it up, or act in the name of the person it was sent to."""
    path, keys = unquote(urlsplit(url).path), _keys(url)
    if {"code", "state"} <= keys or any(map(_ONE_TIME_KEY.fullmatch, keys)):
        return True
    for action in _ACTION.finditer(path):
        is_last = not path[action.end() :].strip("/") and not _SIGN_IN_STEP.search(path)
        personal = is_last and not all(map(_HARMLESS_KEY.fullmatch, keys))
        if personal or "token" in keys or _OPAQUE.search(path, action.end()):
            return True
    return False


def _keys(url: str) -> set[str]:
    return {key.lower() for key, _ in parse_qsl(urlsplit(url).query, keep_blank_values=True)}
