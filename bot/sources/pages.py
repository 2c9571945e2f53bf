"""Telling from a page's text whether it was cut short or is only a wall, since web fetch reports neither.

A wall is what a site shows in place of its content: a login form, a paywall, a bot check or an error.
"""

import re
from urllib.parse import urlsplit

from bot.errors import Problem
from bot.settings import Settings
from bot.text.characters import STOPS
from bot.text.dialect import FRONT_MATTER
from bot.text.tokens import CHARS_PER_TOKEN, tokens_in
from bot.text.urls import host_of

_LONGEST_WALL = 30_000  # characters of words, menus included
_LONGEST_TEASER = 2_500  # bytes of prose
_SAMPLE = 5_000
_LINK = re.compile(r"!?\[[^\[\]]*+\]\([^()]*+\)")
_MARKUP = re.compile(r"\]\([^()]*+\)|[\[*_#]")
_INVISIBLE = re.compile(r"<(script|style|svg)\b(?:[^<]++|<(?!/\1))*+|<[^<>]*+>?", re.IGNORECASE)
_SENTENCE = re.compile(rf"[^\n{STOPS}]++[{STOPS}]*")


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


# No repeat below may cross a line break, or each line of a sparse page would be searched to the page's end.
_SMALL_PRINT = re.compile("cookie|privacy|terms of|all rights|©|captcha")
_SIGN_IN_TITLE = _any_of(
    r"(?:^|[|·:–—-]\s*+)(?:(?:sign|log)[ -]?(?:in|on)(?: (?:to|with) [^|·]{1,40})?|התחברות)\s*(?:$|[|·–—-])"
)
_SIGN_IN_PATH = _any_of(r"/(?:log-?in|sign[-_]?in|sso|authwall|servicelogin)(?:[/.]|$)")
_FORM_FIELD = _any_of(r"^[^\w\n]*+(?:e-?mail|user ?name|continue\b|אימייל|שם משתמש).{0,30}$")
_PASSWORD_FIELD = _any_of(
    r"^[^\w\n]*+(?:password|passwort|mot de passe|contraseña|senha|пароль|סיסמה|パスワード|密码)[^\w\n]*+$"
)
_SIGN_IN = _any_of(
    r"(?:sign|log)[ -]?in (?:to (?:continue|view|see|access|your)|with (?:google|sso|your)|(?:is )?required)",
    r"(?:please|must|need to) (?:be )?(?:sign|log)(?:g?ed)?[ -]?in",
    r"forgot (?:your )?password|you need (?:access|permission)|authentication required",
    r"(?:יש|נא|עליך) להתחבר|שכחת(?:י| את ה)? ?סיסמה",
)
_PAYWALL = _any_of(
    r"(?:subscri\w{1,9}|register|become a member|sign up|create an? (?:free )?account)[^.\n]{0,40}"
    r" to (?:(?:continue|keep) reading"
    r"|(?:read|unlock) (?:th\w{1,3} )?(?:full|rest|article|story|post|on\b)|continue[^\w\n]*+$)",
    r"to (?:continue|keep) reading[^.\n]{0,40}(?:subscri|register|sign)",
    r"th\w{1,3} (?:article|story|post|content) is [\w ]{0,30}(?:subscribers|members)",
    r"(?:subscribers?|members?)[ -]only (?:article|story|post|content)",
    r"reached your [\w ]{0,20}(?:article|monthly) limit",
    r"(?:כתבה|תוכן).{0,30}למנויים|(?:רכשו|לרכוש) מי?נוי",
)
_PAYWALL_HINT = _any_of(r"already a (?:paid )?subscriber", "subscribers only", "כבר מנויים")
_BLOCKED = _any_of(
    r"you have been blocked|^[^\w\n]*+(?:access denied|40[134]\b.{0,20}$|page not found|attention required)"
)
_SHELL = _any_of(
    r"enable (?:javascript|js\b)|javascript is (?:required|disabled|not available)|requires javascript",
    r"just a moment\.\.\.|checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human",
    r"^[^\w\n]*+loading[^\w\n]*+$",
)
# Used on lower-cased text, which is several times as fast as IGNORECASE.
_NO_PROSE = re.compile("|".join(words.pattern for words in (_SIGN_IN, _PAYWALL, _SHELL, _SMALL_PRINT)), re.MULTILINE)
_VIDEO_HOST = _any_of(r"^(?:www\.|m\.|player\.|consent\.)?(?:youtube\.com|youtu\.be|vimeo\.com|tiktok\.com|loom\.com)$")


def wall_of(url: str, title: str, text: str) -> Problem | None:
    """The kind of wall that the page is, if any. Articles also say "sign in", so a wall must have little prose too."""
    if is_article(text):
        return None
    text = FRONT_MATTER.sub("", text)
    words = _MARKUP.sub("", text).strip()
    if len(words) > _LONGEST_WALL or (prose := _prose_length(text)) > _LONGEST_TEASER:
        return None
    if _VIDEO_HOST.search(host_of(url)) and prose < 400:
        return "video"
    if _PAYWALL.search(words) or (_PAYWALL_HINT.search(words) and prose < 400):
        return "paywall"
    bare = prose < 80 and len(words) < 600
    said, form = _SIGN_IN.search(words), _FORM_FIELD.search(words)
    named = _SIGN_IN_TITLE.search(title) or (host_of(url) and _SIGN_IN_PATH.search(urlsplit(url).path))
    if (said and bare) or (prose < 250 and (_PASSWORD_FIELD.search(words) or (named and (said or form or not prose)))):
        return "sign_in"
    if _BLOCKED.search(f"{title}\n{words[:300]}") and prose < 600:
        return "not_accessible"
    shell = _SHELL.search(f"{title}\n{words}") and prose < 80 and len(words) < 200
    return "empty" if shell or words == title or re.fullmatch(r"\W*[A-Za-z]*\W*", words[:200]) else None


def is_article(text: str) -> bool:
    """Whether a sample from the middle of the text has too much prose for a wall. Most pages need no other test."""
    sample = text[len(text) // 2 :][:_SAMPLE] if len(text) > 2 * _SAMPLE else ""
    whole_lines = sample[sample.find("\n") : sample.rfind("\n")]  # Half a link, such as a logo's data, is no prose.
    return _prose_length(whole_lines, _SMALL_PRINT) > _LONGEST_TEASER


def _prose_length(text: str, no_prose: re.Pattern[str] = _NO_PROSE) -> int:
    """The bytes of prose, counted until they exceed a teaser's. Characters would undercount Chinese."""
    total = 0
    for match in _SENTENCE.finditer(_LINK.sub("", text)):
        length = len(match[0].strip().encode())
        if (length >= 40 or "|" in match[0]) and not no_prose.search(match[0].lower()):
            total += length
        if total > _LONGEST_TEASER:
            break
    return total


def visible_text(html: str) -> str:
    """A quick approximation of the page's text, good enough to measure its length."""
    return " ".join(_INVISIBLE.sub(" ", html).split())


def page_tokens(settings: Settings) -> int:
    """The number of tokens at which web fetch is told to cut a page."""
    return int(settings.source_chars / CHARS_PER_TOKEN)


def reached_limit(text: str, token_limit: int) -> bool:
    """Whether web fetch probably cut the text. It is an estimate, since a cut page carries no flag."""
    ends_well = text.rstrip().endswith(tuple(STOPS))
    return tokens_in(text) >= token_limit * (0.9 if ends_well else 0.7)
