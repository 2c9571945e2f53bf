"""What a URL alone says about whether it may be read, and by whom."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from bot.errors import Problem
from bot.settings import Settings
from bot.text.urls import SLACK_DOMAINS, host_of, is_under, is_web_url

_LONGEST_FETCHED = 250  # web fetch's limit
_LONGEST_URL = 2_900  # Slack takes no link of more than 3,000 characters.
_SLACK_CONTENT = re.compile(r"/(?:archives/|client/|files(?:-pri|-tmb)?/|(?:docs|canvas|lists)/[A-Z])")
_SIGN_IN = re.compile(
    r"/(?:(?:service)?log[-_]?(?:in|on|out)|sign[-_]?(?:in|out)|sso|saml2?|authorize|callback)(?:\.(?:php|aspx?|action|jsp|do))?/?$"
)
_ACTION = re.compile(
    r"/(?:[a-z]+[-_])?(?:log[-_]?in|sign[-_]?in|o?auth2?|magic|verify|verification|confirm(?:ation)?|reset|recover"
    r"|activat(?:e|ion)|invit(?:e|es|ations?)|accept|approve|unsubscribe|opt[-_]?out|secret|one[-_]?time)"
    r"(?:[-_][a-z]+)?(?:\.php|\.aspx?)?(?=/|$)"
)
_OPAQUE = re.compile(r"/(?=[\w=-]*\d)(?![a-z]+-[a-z]+-)[\w=-]{12,}(?=/|$)")
_ONE_TIME_KEY = re.compile(
    r"(?:(?!x-amz-)[\w-]*token|otp|nonce|ticket|oobcode|samlre\w+|password|(?:auth|login)_?code)"
)


def refusal_of(url: str, settings: Settings) -> Problem | None:
    """Why nobody may read it."""
    if not is_web_url(url):
        return "invalid_url"
    if is_under(url, SLACK_DOMAINS) and _SLACK_CONTENT.match(urlsplit(url).path):
        return "slack_link"
    allowed = not settings.allowed_domains or is_under(url, settings.allowed_domains)
    if not allowed or is_under(url, settings.blocked_domains):
        return "domain_rule"
    return "url_too_long" if len(url) > (_LONGEST_URL if settings.downloads else _LONGEST_FETCHED) else None


def suits_web_fetch(url: str, settings: Settings) -> bool:
    return len(url) <= _LONGEST_FETCHED and not (settings.downloads and is_private_host(url, settings))


def is_private_host(url: str, settings: Settings) -> bool:
    """A host that is listed without a port is listed with every port. Its subdomains are not."""
    port = urlsplit(url).port or (443 if url.lower().startswith("https") else 80)
    listed = (f"http://{host}" for host in settings.private_hosts)
    return any(host_of(entry) == host_of(url) and urlsplit(entry).port in (None, port) for entry in listed)


def why_left_alone(url: str) -> Problem | None:
    """Opening a sign-in or one-time link can spend it, or act in the name of the person that it was sent to."""
    parts = urlsplit(url)
    path = unquote(parts.path).lower()
    keys = {key.lower() for key, _ in parse_qsl(parts.query, keep_blank_values=True)}
    if parts.username is not None or _SIGN_IN.search(path):
        return "sign_in"
    action = _ACTION.search(path)
    personal = any(not key.startswith(("utm_", "lang", "hl", "view")) for key in keys)
    if action and (personal or _OPAQUE.search(path, action.end())):
        return "one_time_link"
    return "one_time_link" if {"code", "state"} <= keys or any(map(_ONE_TIME_KEY.fullmatch, keys)) else None
