"""A loopback Slack: the Web API methods that the bot uses, Socket Mode, scopes, and size and rate limits."""

import asyncio
import itertools
import json
import math
import mimetypes
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

from aiohttp import WSMsgType, web

from bot.slack.manifest import scopes
from tests.standins.server import Server
from tests.standins.slack_payloads import BOT, BOT_ID, PERSON, TEAM, envelope
from tests.standins.slack_rules import message_error, view_error

BOT_TOKEN, APP_TOKEN = "xoxb-standin-secret", "xapp-standin-secret"
WORKSPACE = "https://stand-in.slack.com/"
LOGIN_PAGE = "<!DOCTYPE html><html><title>Slack</title><h1>Sign in to Stand-in</h1><input type='password'></html>"

SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "chat.delete": "chat:write",
    "chat.postEphemeral": "chat:write",
    "reactions.add": "reactions:write",
    "files.info": "files:read",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
    "files.delete": "files:write",
    "conversations.open": "im:write",
    "users.info": "users:read",
}
HISTORY_SCOPES = {"C": "channels:history", "G": "groups:history", "D": "im:history"}
# Calls in so many seconds. ASSUMED(post-burst): sliding windows, and a burst of ten posts in a channel.
RATES = {
    "chat.postMessage": (10, 10),
    "chat.update": (50, 60),
    "chat.delete": (50, 60),
    "conversations.replies": (50, 60),
}
PAGE = 100  # ASSUMED(short-pages): Slack may return fewer messages than `limit`.


@dataclass
class Call:
    method: str
    arguments: dict
    at: float
    error: str | None = None


class Service(Server):
    def __init__(self, latency=0.0, rates=RATES):
        self.latency, self.rates = latency, dict(rates)
        self.scopes = set(scopes())
        self.calls = []
        self.messages = defaultdict(list)
        self.files = {}  # by id: what a message says of it, and its bytes or the URL that it redirects to
        self.downloads = []
        self.people = {PERSON: "The Asker"}
        self.enterprise = None  # whose members are all the people above
        self.ephemerals = []  # ephemeral messages
        self.views = []  # dialogs, as each is now
        self.closed = {}  # by channel, the error for a bot that is not in it or may not post there
        self.sockets = []
        self.failing_handshakes = 0  # how many of the next ones
        self._tickets = set()  # A Socket Mode address works once.
        self.acknowledged = {}
        # For each method, what its next calls meet: an error code, "429", "lost" (done, but the response never
        # arrives), "dropped" (not done, no response), "late" (an error, then done), or None for nothing.
        self.faults = defaultdict(deque)
        self.mischief = lambda method: None  # the same, for every call that has none lined up
        self._removed = set()  # A reply to one of these lands in the channel itself.
        self._recent = defaultdict(deque)
        self._uploads = {}  # by file id: its name, its promised length, and its bytes once they have come
        self._processed_at = {}  # by file id, from when a block may show it
        self._numbers = itertools.count(1)

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._api),
            web.get("/socket", self._socket),
            web.get("/files-pri/{id}/{name}", self._download),
            web.post("/upload/{id}", self._receive),
        ]

    def new_ts(self):
        return f"{1800000000 + next(self._numbers)}.000100"

    def write(self, text, channel="C1", **fields):
        """Put a message in a channel's history."""
        message = {"type": "message", "user": PERSON, "team": TEAM, "text": text, "ts": self.new_ts(), **fields}
        self.messages[channel].append(message)
        return {**message, "channel": channel, "channel_type": "im" if channel[0] == "D" else "channel"}

    def upload(self, name, data, **fields):
        """An entry for a message's `files`."""
        file_id = f"F{next(self._numbers)}"
        file = {
            "id": file_id,
            "name": name,
            "user": PERSON,
            "mimetype": mimetypes.guess_type(name)[0] or "application/octet-stream",
            "size": len(data),
            "url_private": f"{self.url}/files-pri/{file_id}/{quote(name, safe='')}",
            "permalink": f"{WORKSPACE}files/{PERSON}/{file_id}/{quote(name, safe='')}",
            **fields,
        }
        self.files[file["id"]] = file, data
        return file

    async def _socket(self, request):
        if request.query.get("ticket") not in self._tickets:
            raise web.HTTPUnauthorized
        self._tickets.remove(request.query["ticket"])
        if self.failing_handshakes:
            self.failing_handshakes -= 1
            raise web.HTTPRequestTimeout
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.sockets.append(socket)
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.sockets)})
            async for frame in socket:
                if frame.type == WSMsgType.TEXT:
                    self.acknowledged[frame.json()["envelope_id"]] = time.monotonic()
        finally:
            self.sockets.remove(socket)
        return socket

    async def _download(self, request):
        self.downloads.append(request.match_info["id"])
        await asyncio.sleep(self.latency)
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            return web.Response(text=LOGIN_PAGE, content_type="text/html")
        file, data = self.files.get(request.match_info["id"], (None, None))
        if isinstance(data, str):
            raise web.HTTPFound(data)
        return web.Response(body=data, content_type=file["mimetype"]) if file else web.Response(status=404)

    async def _receive(self, request):
        upload, data = self._uploads[request.match_info["id"]], await request.read()
        upload["data"] = data if len(data) == upload["length"] else None
        return web.Response(status=200 if upload["data"] else 400)

    async def _api(self, request):
        method = request.match_info["method"]
        # The sync WebClient calls an empty body JSON.
        is_json = request.content_type == "application/json" and request.body_exists
        body = await request.json() if is_json else await request.post()
        arguments = {**request.query, **body}
        arguments |= {
            name: json.loads(arguments[name]) for name in ("blocks", "metadata") if isinstance(arguments.get(name), str)
        }
        await asyncio.sleep(self.latency)
        call = Call(method, arguments, time.monotonic())
        self.calls.append(call)
        fault = self.faults[method].popleft() if self.faults[method] else self.mischief(method)
        if wait := 1 if fault == "429" else self._wait(call):
            call.error = "ratelimited"
            return web.json_response({"ok": False, "error": call.error}, status=429, headers={"Retry-After": str(wait)})
        if fault == "late":
            self.loop.call_later(1.5, self._perform, call)
            fault = "internal_error"
        result = self._denied(call, request) or (fault if fault != "lost" else None) or self._perform(call)
        if fault in ("lost", "dropped"):
            request.transport.abort()
        call.error = result if isinstance(result, str) else None
        answer = {"ok": False, "error": result} if call.error else {"ok": True, **result}
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    def _wait(self, call):
        most, seconds = self.rates.get(call.method, (math.inf, 0))
        recent = self._recent[call.method, call.arguments.get("channel") if call.method == "chat.postMessage" else None]
        while recent and recent[0] <= call.at - seconds:
            recent.popleft()
        if len(recent) >= most:
            return math.ceil(recent[0] + seconds - call.at)
        recent.append(call.at)
        return 0

    def _denied(self, call, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (BOT_TOKEN, APP_TOKEN):
            return "invalid_auth"
        if call.method == "auth.test":
            return None if token == BOT_TOKEN else {"app_name": "Footnote"}
        if (token == APP_TOKEN) != (call.method == "apps.connections.open"):
            return "not_allowed_token_type"
        if error := self.closed.get(call.arguments.get("channel") or call.arguments.get("channel_id")):
            return error
        history = call.method in ("conversations.history", "conversations.replies")
        needed = HISTORY_SCOPES[call.arguments["channel"][0]] if history else SCOPES.get(call.method)
        return "missing_scope" if needed and needed not in self.scopes else None

    def _perform(self, call):
        handler = getattr(self, "_" + call.method.replace(".", "_").lower(), None)
        return handler(call.arguments) if handler else "unknown_method"

    def _find(self, arguments, field="ts"):
        return next((m for m in self.messages[arguments["channel"]] if m["ts"] == arguments.get(field)), None)

    def _auth_test(self, _):
        return {
            "user_id": BOT,
            "bot_id": BOT_ID,
            "team_id": TEAM,
            "user": "footnote",
            "enterprise_id": self.enterprise,
            "team": "Stand-in",
            "url": WORKSPACE,
        }

    def _users_info(self, arguments):
        name = self.people.get(arguments["user"])
        return (
            {
                "user": {
                    "profile": {"display_name": "", "real_name": name},
                    "enterprise_user": {"enterprise_id": self.enterprise},
                }
            }
            if name
            else "user_not_found"
        )

    def _files_info(self, arguments):
        return {"file": self.files[arguments["file"]][0]} if arguments["file"] in self.files else "file_not_found"

    def _apps_connections_open(self, _):
        self._tickets.add(ticket := f"standin-ticket-{time.monotonic_ns()}")
        return {"url": self.url.replace("http", "ws") + f"/socket?ticket={ticket}"}

    def _chat_postmessage(self, arguments):
        if error := message_error(arguments):
            return error
        if (arguments["channel"], arguments.get("thread_ts")) in self._removed:
            arguments = {name: value for name, value in arguments.items() if name != "thread_ts"}
        event = self.write(**{**arguments, "user": BOT, "bot_id": BOT_ID})
        self.messages[event["channel"]][-1]["channel"] = event["channel"]
        self._echo = asyncio.ensure_future(self._tell_of(event))
        return {"channel": event["channel"], "ts": event["ts"], "message": event}

    async def _tell_of(self, event):
        """Slack tells an app of its own messages too."""
        with suppress(IndexError, ConnectionError):
            await self.sockets[-1].send_json(
                {"type": "events_api", "envelope_id": f"echo-{event['ts']}", "payload": envelope(event)}
            )

    def _chat_postephemeral(self, arguments):
        self.ephemerals.append(arguments)
        return message_error(arguments) or {}

    def _chat_update(self, arguments):
        if not (message := self._find(arguments)):
            return "message_not_found"
        if error := message_error(arguments, update=True):
            return error
        message.update(text=arguments.get("text"), blocks=arguments.get("blocks"))
        return {"ts": message["ts"]}

    def _chat_delete(self, arguments):
        if not (message := self._find(arguments)):
            return "message_not_found"
        self.messages[arguments["channel"]].remove(message)
        return {}

    def _views_open(self, arguments):
        if time.time() - float(arguments["trigger_id"].removeprefix("trigger-")) > 3:
            return "expired_trigger_id"
        self.views.append({})
        return self._views_update({**arguments, "view_id": f"V{len(self.views) - 1}"})

    def _views_update(self, arguments):
        index, view = int(arguments["view_id"][1:]), arguments["view"]
        if arguments.get("hash", self.views[index].get("hash")) != self.views[index].get("hash"):
            return "hash_conflict"
        # ASSUMED(dialog-picture): a dialog shows the bot's unshared file to anyone, once Slack has processed it.
        pictures = [block["slack_file"]["id"] for block in view["blocks"] if block["type"] == "image"]
        if not all(time.monotonic() > self._processed_at.get(file_id, math.inf) for file_id in pictures):
            return "invalid_arguments"
        self.views[index] = {**view, "id": arguments["view_id"], "hash": self.new_ts()}
        return view_error(view) or {"view": self.views[index]}

    def _files_delete(self, arguments):
        self._processed_at.pop(arguments["file"], None)
        return {} if self.files.pop(arguments["file"], None) else "file_not_found"

    def _files_getuploadurlexternal(self, arguments):
        file_id = f"F{next(self._numbers)}"
        self._uploads[file_id] = {"name": arguments["filename"], "length": int(arguments["length"]), "data": None}
        return {"file_id": file_id, "upload_url": f"{self.url}/upload/{file_id}"}

    def _files_completeuploadexternal(self, arguments):
        (entry,) = json.loads(arguments["files"])
        if not (upload := self._uploads.pop(entry["id"], {})).get("data"):
            return "file_not_found"
        file = self.upload(upload["name"], upload["data"], id=entry["id"], user=BOT, title=entry.get("title"))
        self._processed_at[file["id"]] = time.monotonic() + 0.3
        if channel := arguments.get("channel_id"):
            self.write("", channel, user=BOT, bot_id=BOT_ID, thread_ts=arguments["thread_ts"], files=[file])
        return {"files": [file]}

    def _conversations_open(self, arguments):
        return {"channel": {"id": f"D{arguments['users']}"}}

    def _reactions_add(self, arguments):
        if not (message := self._find(arguments, "timestamp")):
            return "message_not_found"
        if arguments["name"] in message.setdefault("reactions", []):
            return "already_reacted"
        message["reactions"].append(arguments["name"])
        return {}

    def _conversations_history(self, arguments):
        top = [
            m
            for m in self.messages[arguments["channel"]]
            if "thread_ts" not in m and m["ts"] > arguments.get("oldest", "0")
        ]
        return {"messages": top[::-1]}

    def _conversations_replies(self, arguments):
        if not (parent := self._find(arguments)):
            return "thread_not_found"
        after, before = arguments.get("oldest", "0"), arguments.get("latest", "9")
        thread = self.messages[arguments["channel"]]
        replies = [m for m in thread if m.get("thread_ts") == parent["ts"] and after < m["ts"] < before]
        start = int(arguments.get("cursor") or 0)
        end = start + min(int(arguments.get("limit", PAGE)), PAGE)
        hidden = () if arguments.get("include_all_metadata") in ("true", "1") else ("metadata",)
        # ASSUMED(parent-leads): the parent leads every page.
        page = [{key: value for key, value in m.items() if key not in hidden} for m in [parent, *replies[start:end]]]
        more = end < len(replies)
        return {"messages": page, "has_more": more, "response_metadata": {"next_cursor": str(end) if more else ""}}
