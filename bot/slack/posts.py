"""A Slack message as a Post: its words, the links that a person pasted, and what it forwards."""

import hashlib
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from bot.question import Attachment, Post
from bot.slack.api import Identity, Json
from bot.text.characters import encodable, one_line
from bot.text.urls import SLACK_DOMAINS, find_addresses, find_urls, host_of, is_in_domains, is_web_url, path_key

_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_PERMALINK = re.compile(r"https?://[\w.:-]+/archives/\w+/p\d+(?:\?[\w.&=]*)?")
_LINK_ELEMENTS = ("link", "attachment_mention", "message_mention")
_SYSTEM_USERS = ("USLACK", "USLACKBOT")
_OWN_FORWARD = "(One of your own messages was forwarded here. It is no source, so its text is left out.)"


def is_from_bot(message: Json) -> bool:
    signs = message.get("bot_id") or message.get("bot_profile") or message.get("subtype") == "bot_message"
    return bool(signs) or message.get("user") in _SYSTEM_USERS


def is_own(message: Json, me: Identity) -> bool:
    authors = {message.get(field) for field in ("user", "bot_id", "author_id")}
    return not authors.isdisjoint(filter(None, (me.user_id, me.bot_id)))


def read_post(message: Json, channel: str, me: Identity) -> Post:
    profile = message.get("user_profile") or message.get("bot_profile") or {}
    author = profile.get("display_name") or profile.get("name") or message.get("username") or message.get("user")
    attachments = message.get("attachments") or []
    forwards = [
        attachment for attachment in attachments if attachment.get("is_share") or attachment.get("is_msg_unfurl")
    ]
    # A link's preview was written by the page, not by whoever pasted the link.
    own = [a for a in attachments if a not in forwards and not (a.get("from_url") or a.get("original_url"))]
    post = _post(message, author or "", is_from_bot(message), own, me)
    post.url, post.edited = _permalink(message, channel, me), bool(message.get("edited"))
    post.forwards = [_forward(forward, post, me) for forward in forwards]
    # Slack has already shown these messages to the channel, with the asker's rights.
    shown = {path_key(forward.get(field) or "") for forward in forwards for field in ("from_url", "original_url")}
    post.links = [link for link in post.links if path_key(link) not in shown]
    return post


def attachment_of(file: Json) -> Attachment:
    return Attachment(
        name=encodable(file.get("name") or file.get("title") or "file"),
        url=file.get("permalink") or file.get("id") or "",
        id=file.get("id") or "",
        download_url=file.get("url_private") or file.get("url_private_download") or "",
        media_type=file.get("mimetype") or "",
        size=file.get("size"),
    )


def _permalink(message: Json, channel: str, me: Identity) -> str:
    """As chat.getPermalink gives it, without a call for each message."""
    ts, thread_ts = str(message.get("ts", "")), message.get("thread_ts")
    in_thread = f"?thread_ts={thread_ts}&cid={channel}" if thread_ts and thread_ts != ts else ""
    return f"{me.url}archives/{channel}/p{ts.replace('.', '')}{in_thread}"


def _sent_at(message: Json) -> datetime | None:
    seconds = re.fullmatch(r"(\d{1,10})(?:\.\d+)?", str(message.get("ts")))
    return datetime.fromtimestamp(int(seconds[1]), UTC) if seconds else None


def _forward(attachment: Json, parent: Post, me: Identity) -> Post:
    inner = [entry.get("message") or {} for entry in attachment.get("message_blocks") or []]
    if any(is_own(part, me) for part in (attachment, *inner)) or f"/services/{me.bot_id}" in str(
        attachment.get("author_link")
    ):
        return Post(text=_OWN_FORWARD, from_bot=True)
    from_bot = (
        parent.from_bot
        or any(map(is_from_bot, (attachment, *inner)))
        or bool(attachment.get("app_id"))
        or str(attachment.get("author_id")).startswith(("B", *_SYSTEM_USERS))
        or "/services/" in str(attachment.get("author_link"))
    )
    blocks = [block for part in (attachment, *inner) for block in part.get("blocks") or []]
    author = attachment.get("author_name") or attachment.get("author_id") or ""
    post = _post({**attachment, "blocks": blocks}, author, from_bot, [], me)
    # A bot can write anything here, a file's address too.
    post.files = [] if parent.from_bot else post.files
    original = str(attachment.get("from_url") or attachment.get("original_url"))
    genuine = not parent.from_bot and _PERMALINK.fullmatch(original)
    post.url = original if genuine and is_in_domains(original, [*SLACK_DOMAINS, host_of(me.url)]) else parent.url
    return post


def _post(message: Json, author: str, from_bot: bool, attachments: list[Json], me: Identity) -> Post:
    written, blocks = message.get("text") or "", message.get("blocks") or []
    # A person's `text` field repeats their blocks. A bot's is only a preview, so its blocks are read too.
    blocks_not_in_text = [block for block in blocks if from_bot or not written or block.get("type") != "rich_text"]
    tables = [block for attachment in attachments for block in attachment.get("blocks") or []]
    parts = [
        written,
        *(_mrkdwn(block) for block in blocks_not_in_text + tables),
        *map(_attachment_text, attachments if from_bot else []),
    ]
    text = encodable("\n".join(dict.fromkeys(filter(None, parts))))
    post = Post(
        text=_TOKEN.sub(lambda token: _token_as_text(token, me), text), author=encodable(author), from_bot=from_bot
    )
    post.digest = hashlib.sha256(one_line(post.text).encode(errors="replace")).hexdigest()[:16]
    post.text, post.sent_at = _unescaped(post.text).strip(), _sent_at(message)
    files = [file for file in message.get("files") or [] if not is_own(file, me) and file.get("mode") != "tombstone"]
    post.files = [attachment_of(file) for file in files if not file.get("is_external")]
    if not from_bot:
        post.links, post.mentioned = _links(text, blocks)
        # Of a file kept elsewhere, such as in Google Drive, Slack has only the link.
        elsewhere = (file.get("url_private") or file.get("external_url") for file in files if file.get("is_external"))
        post.links = list(dict.fromkeys([*post.links, *filter(None, elsewhere)]))
    return post


def _links(text: str, blocks: list[Json]) -> tuple[list[str], list[str]]:
    """The links put up for reading, and those that Slack made of a name such as setup.py or found in a pasted log."""
    written = _urls_in(text)
    deliberate = _urls_in(_TOKEN.sub(lambda token: " " if _is_name(token) else token[0], _CODE_BLOCK.sub(" ", text)))
    incidental = set(written) - set(deliberate)
    linked = [encodable(str(part.get("url"))) for part in _walk(blocks) if part.get("type") in _LINK_ELEMENTS]
    web = [url for url in dict.fromkeys(written + linked) if url.lower().startswith(("http://", "https://"))]
    return [url for url in web if url not in incidental], [url for url in web if url in incidental]


def _urls_in(text: str) -> list[str]:
    return [_unescaped(token[1]) for token in _TOKEN.finditer(text)] + find_urls(_unescaped(_TOKEN.sub(" ", text)))


def _is_name(token: re.Match[str]) -> bool:
    return bool(token[2]) and "/" not in token[2] and token[1] == f"http://{token[2]}"


def _token_as_text(token: re.Match[str], me: Identity) -> str:
    target, label = token[1], token[2]
    if target[0] == "@":
        return "" if target[1:] == me.user_id else f"@{label or target[1:]}"
    if target[0] == "#":
        return f"#{label or target[1:]}"
    if target[0] == "!":
        return label or f"@{target[1:]}"
    if not is_web_url(_unescaped(target)) or _is_name(token):
        return label or target
    # A label that looks like an address may be shortened, or may name another site than the link opens.
    if label and not any(find_addresses(label)) and label not in target:
        return f"{label} <{target}>"
    # The brackets show where the URL ends when more follows without a space.
    return f"<{target}>" if token.string[token.end() : token.end() + 1].strip() else target


def _unescaped(text: str) -> str:
    """Slack escapes only these three. A full HTML decoder would turn the &copy in ?a=1&copy=2 into ©."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _escaped(text: object) -> str:
    return str(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _walk(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _walk(child)


def _mrkdwn(part: Json) -> str:
    """Any block or element in the notation of a message's `text`."""
    kind, text = part.get("type"), part.get("text")
    if kind == "table":
        return "\n".join(" | ".join(_mrkdwn(cell or {}) for cell in row) for row in part.get("rows") or [])
    if kind in _LINK_ELEMENTS:
        return f"<{_escaped(part.get('url', ''))}|{_escaped(text or '')}>"
    if kind == "user":
        return f"<@{part.get('user_id')}>"
    if isinstance(text, str):
        return text if kind == "mrkdwn" else _escaped(text)
    if kind == "raw_number":
        return str(part.get("value", ""))
    children = [*([text] if text else []), *(part.get("fields") or []), *(part.get("elements") or [])]
    inline = kind in ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
    return ("" if inline else "\n").join(map(_mrkdwn, children))


def _attachment_text(attachment: Json) -> str:
    fields = [f"{field.get('title', '')}: {field.get('value', '')}" for field in attachment.get("fields") or []]
    return "\n".join(filter(None, [*map(attachment.get, ("pretext", "title", "text")), *fields]))
