"""Which events ask something of the bot."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from bot.language.parsing import is_help, is_thanks, language_of, normalised_words, split_mode
from bot.question import Post, Question
from bot.request import ResearchRequest, ShortReply
from bot.settings import Settings
from bot.slack.api import Identity, Json
from bot.slack.posts import is_from_bot, is_own, read_post

Asked = ResearchRequest | ShortReply  # what a message can ask of the bot

# The subtypes that people write. The others are notices: joins, topic changes, tombstones.
USER_MESSAGE_SUBTYPES = (None, "file_share", "thread_broadcast", "me_message")


@dataclass(frozen=True)
class Deletion:
    """The deletion of any message."""

    channel: str
    ts: str
    asked: Asked | None  # what the message asked of us


@dataclass(frozen=True)
class Edit:
    """A change to the words of any message, which a report may have quoted."""

    channel: str
    ts: str
    post: Post


@dataclass(frozen=True)
class FileDeletion:
    """The deletion of any file."""

    file_id: str


@dataclass(frozen=True)
class Retraction:
    """An edit after which the message asks us nothing."""

    channel: str
    ts: str


@dataclass(frozen=True)
class Shortcut:
    """A fact-check, asked for from a message's menu."""

    request: ResearchRequest
    home: str | None  # the asker's workspace
    on_own_message: bool


def read_event(body: Json, me: Identity, settings: Settings, *, late: bool = False) -> Asked | None:
    """Events about one message give requests with one id, which is how the store drops the repeats."""
    event = body.get("event") or {}
    if event.get("bot_id"):  # Each of our own posts comes back.
        return None
    installation: Json = next((found for found in body.get("authorizations") or [] if found.get("is_bot")), {})
    me = replace(me, user_id=installation.get("user_id") or me.user_id)
    outsider = _is_external(body, installation, me)
    request = _asked(event, me)
    if not request:
        return None
    if outsider and not settings.allow_external:
        return _refusal(request, "external")
    if not settings.allows(request.user, request.channel, direct=request.direct):
        return _refusal(request, "not_allowed")
    if isinstance(request, ResearchRequest):
        request.question.outsiders_see, request.late = outsider or bool(body.get("is_ext_shared_channel")), late
    return request


def _refusal(request: Asked, kind: Literal["external", "not_allowed"]) -> ShortReply:
    return ShortReply.model_validate(request.origin() | {"kind": kind, "language": request.language})


def read_shortcut(body: Json, me: Identity) -> Shortcut:
    """The message is taken as its own question. Slack does not say whether outsiders can see its channel."""
    message, channel, user = body.get("message") or {}, body["channel"]["id"], body["user"]["id"]
    post, ts = read_post(message, channel, me), message.get("ts") or body["message_ts"]
    language = language_of(*(part.text for part in post.with_forwards()))
    request = ResearchRequest(
        channel=channel,
        ts=ts,
        thread_ts=message.get("thread_ts") or ts,
        user=user,
        direct=channel.startswith("D"),
        question=Question(post=post, language=language, mode="check", outsiders_see=True),
        action="check",
    )
    home = body["user"].get("team_id") or (body.get("team") or {}).get("id")
    return Shortcut(request, home, on_own_message=is_own(message, me))


def read_removal(body: Json, me: Identity, settings: Settings) -> Deletion | FileDeletion | Retraction | None:
    event = body.get("event") or {}
    if event.get("type") == "file_deleted":
        return FileDeletion(event.get("file_id") or "")
    # A deleted message that has replies becomes a tombstone.
    tombstone = event.get("message") if (event.get("message") or {}).get("subtype") == "tombstone" else {}
    ts = event.get("deleted_ts") if event.get("subtype") == "message_deleted" else (tombstone or {}).get("ts")
    if not ts and event.get("subtype") != "message_changed":
        return None

    def asked_by(message: Json) -> Asked | None:
        place = {name: event.get(name) for name in ("channel", "channel_type")}
        return read_event({**body, "event": {**message, **place, "edited": None}}, me, settings)

    former = event.get("previous_message") or {}
    if ts:
        return Deletion(event.get("channel") or "", ts, asked_by({**former, "ts": ts}))
    before, now = asked_by(former), asked_by({**former, **(event.get("message") or {})})
    taken_back = before and before.kind == "question" and not (now and now.kind == "question")
    return Retraction(before.channel, before.ts) if before and taken_back else None


def read_edit(body: Json, me: Identity) -> Edit | None:
    event = body.get("event") or {}
    message, channel = event.get("message") or {}, event.get("channel") or ""
    if event.get("subtype") != "message_changed" or message.get("subtype") == "tombstone" or is_own(message, me):
        return None
    before, now = (read_post(each, channel, me) for each in (event.get("previous_message") or {}, message))
    words = [[part.text.split() for part in post.with_forwards()] for post in (before, now)]
    now.edited = True
    return Edit(channel, message["ts"], now) if message.get("ts") and words[0] != words[1][: len(words[0])] else None


def _asked(event: Json, me: Identity) -> Asked | None:
    if event.get("subtype") != "message_changed":
        request = _request(event, event, me)
        return None if isinstance(request, ShortReply) and (event.get("edited") or {}).get("ts") else request
    # Unfurls and new replies change a message too. Only a change in what it asks of us counts.
    message = event.get("message") or {}
    now, before = (
        _request(each, event, me) for each in (message, {**message, **(event.get("previous_message") or {})})
    )
    if not (now and before):
        return now
    if isinstance(now, ShortReply) or (
        isinstance(before, ResearchRequest) and now.question.says_the_same(before.question)
    ):
        return None
    now.edited_at = now.edited_at or event.get("event_ts") or event.get("ts") or now.ts
    return now


def _request(message: Json, event: Json, me: Identity) -> Asked | None:
    channel, ts, user = event.get("channel"), message.get("ts"), message.get("user")
    if not (channel and ts and user) or message.get("subtype") not in USER_MESSAGE_SUBTYPES:
        return None
    direct = event.get("channel_type") == "im" or channel.startswith("D")
    mentioned = event.get("type") == "app_mention" or re.search(rf"<@{me.user_id}[|>]", message.get("text") or "")
    if not (direct or mentioned) or is_from_bot(message) or is_own(message, me):
        return None
    post, thread_ts = read_post(message, channel, me), message.get("thread_ts") or ts
    written = post.text
    mode, post.text = split_mode(post.text)
    thanks = mode == "answer" and is_thanks(post.text)
    post.text = post.text if normalised_words(post.text) else ""  # A lone question mark or emoji counts as no text.
    kind = _kind(post, thanks, in_thread=thread_ts != ts)
    language = language_of(*(part.text for part in post.with_forwards()), written)
    origin: Json = {"channel": channel, "ts": ts, "thread_ts": thread_ts, "user": user, "direct": direct}
    if kind != "question":
        return ShortReply(kind=kind, language=language, **origin)
    question, edited_at = Question(post=post, language=language, mode=mode), (message.get("edited") or {}).get("ts")
    return ResearchRequest(question=question, edited_at=edited_at or "", **origin)


def _kind(post: Post, thanks: bool, *, in_thread: bool) -> Literal["question", "help", "thanks"]:
    if post.links or post.files or post.forwards:
        return "question"
    if thanks:
        return "thanks"
    return "help" if is_help(post.text) or not (post.text or in_thread) else "question"


def _is_external(body: Json, installation: Json, me: Identity) -> bool:
    message = body["event"].get("message") or body["event"]
    # In a shared channel `team` can name our workspace although the person is from another.
    home = message.get("user_team") or (message.get("user_profile") or {}).get("team")
    home = home or message.get("source_team") or message.get("team")
    home = home or next(
        (f.get("user_team") for f in message.get("files") or [] if f.get("user") == message.get("user")), None
    )
    me = replace(me, enterprise_id=me.enterprise_id or installation.get("enterprise_id") or "")
    return me.is_outsider(home, shared=bool(body.get("is_ext_shared_channel"))) and home != installation.get(
        "team_id", ""
    )
