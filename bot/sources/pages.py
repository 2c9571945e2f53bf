"""Whether fetched text is the page, a part of it, or only the wall in front of it. Web fetch does not say."""

import re
from urllib.parse import urlsplit

from bot.report import Problem
from bot.text.urls import host_of

CHARS_PER_TOKEN = 4
_LONGEST_WALL = 20_000  # menus and link targets included
_MARKUP = re.compile(r"\A\s*---\n.*?\n---|!?\[[^\[\]]*+\]\([^()\s]*+[^()]*+\)", re.DOTALL)
_LINK_TARGET = re.compile(r"\]\([^()]*+\)|[\[*_]")
_SENTENCE = re.compile(r"[^\n.!?。！？]++[.!?。！？]*")
_SMALL_PRINT = re.compile(r"cookie|privacy|terms of|all rights|©|captcha|password|account|browser", re.IGNORECASE)

_SIGN_IN_TITLE = re.compile(
    r"(?:^|[|·:–—-]\s*)(?:(?:sign|log)[ -]?(?:in|on)(?: (?:to|with) [^|·]{1,40})?|התחברות|כניסה למערכת)"
    r"\s*(?:$|[|·–—-])",
    re.IGNORECASE,
)
_SIGN_IN_PATH = re.compile(r"/(?:log-?in|sign[-_]?in|sso|authwall|servicelogin)(?:[/.]|$)", re.IGNORECASE)
_SIGN_IN = re.compile(
    r"(?:sign|log)[ -]?in (?:to (?:continue|view|see|access|your)|with (?:google|sso|your)|is required|required)"
    r"|(?:please|must|need to) (?:be )?(?:sign|log)(?:g?ed)?[ -]?in"
    r"|forgot (?:your )?password|you need (?:access|permission)"
    r"|authentication required|(?:יש|נא|עליך) להתחבר|שכחת(?:י| את ה)? ?סיסמה",
    re.IGNORECASE,
)
_PAYWALL = re.compile(
    r"(?:subscribe|subscription|register|become a member|sign up|create an? (?:free )?account)[^.\n]{0,40}"
    r" to (?:continue reading|keep reading|read (?:the|this|on)|unlock|continue\b)"
    r"|to (?:continue|keep) reading[^.\n]{0,40}(?:subscri|register|sign)|already a (?:paid )?subscriber"
    r"|(?:is|available) (?:only |exclusively )?(?:for|to) (?:paid |paying |our )?subscribers|subscribers?[ -]only"
    r"|members?-only story|reached your (?:free )?(?:article|monthly) limit"
    r"|למנויים בלבד|(?:רכשו|לרכוש) מי?נוי|כבר מנויים",
    re.IGNORECASE,
)
_SHELL = re.compile(
    r"enable javascript|javascript is (?:required|disabled|not available)|requires javascript|just a moment\.\.\."
    r"|checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human|^\W*loading\W*$",
    re.IGNORECASE | re.MULTILINE,
)
_VIDEO_HOST = re.compile(r"(?:^(?:www\.|m\.|player\.)?)(?:youtube\.com|youtu\.be|vimeo\.com|tiktok\.com|loom\.com)$")


def wall_of(url: str, title: str, text: str) -> Problem | None:
    """A wall's words alone prove nothing, since articles carry them too: there must also be little else."""
    if len(text) > _LONGEST_WALL:
        return None
    words, prose = _LINK_TARGET.sub("", text), _prose_length(text)
    if _VIDEO_HOST.search(host_of(url)) and prose < 400:
        return "video"
    if _PAYWALL.search(words) and prose < 1200:
        return "paywall"
    named = bool(_SIGN_IN_TITLE.search(title) or (host_of(url) and _SIGN_IN_PATH.search(urlsplit(url).path)))
    said = bool(_SIGN_IN.search(words))
    if (named or said) and prose < (400 if named and said else 80):
        return "sign_in"
    if not re.search(r"\w", words) or (_SHELL.search(f"{title}\n{words}") and prose < 80):
        return "empty"
    return None


def _prose_length(text: str) -> int:
    """Bytes, so that a short Chinese sentence counts as the long one that it is."""
    sentences = (match[0].strip() for match in _SENTENCE.finditer(_MARKUP.sub("", text)))
    own = (s for s in sentences if not any(p.search(s) for p in (_SIGN_IN, _PAYWALL, _SHELL, _SMALL_PRINT)))
    return sum(
        length for sentence in own if (length := len(sentence.encode(errors="replace"))) >= 40 or "|" in sentence
    )


def reached_limit(text: str, token_limit: int) -> bool:
    """A cut page carries no flag, and tokens can only be estimated: a recorded cut came at 3.4 characters a token."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    tokens = (len(text) + extra_bytes) / CHARS_PER_TOKEN
    ends_well = text.rstrip().endswith((".", "!", "?", "。"))
    return tokens >= token_limit * (0.9 if ends_well else 0.7)
