"""A loopback Messages API that streams scripted turns."""

import asyncio
import base64
import json
import re
import time
from collections import deque

from aiohttp import web

from tests.standins.claude_billing import Cache, dollars_of, tokens_of, with_results
from tests.standins.claude_rules import MODELS, request_error
from tests.standins.claude_script import Recording, Refusal, Reply, Turn, fill, say
from tests.standins.server import Server

API_KEY = "sk-ant-standin-secret"
_LONG_TOKENS, _SECONDS_TO_READ = 60_000, 0.5
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


class Claude(Server):
    def __init__(self):
        self.web = {}  # the pages that can be fetched, by URL
        self.script = deque()
        self.otherwise = Reply([say("An answer.")])
        self.requests = []
        # Scans, transcriptions and second readings take no turn from the script.
        self.scans = []
        self.relevant = lambda passage: False  # what the scanning model picks
        self.scan_faults = deque()
        self.transcriptions = []
        self.transcribe = lambda picture: ""  # given its bytes: its words, or a whole reply
        self.readings = []
        self.judge = lambda statement: ("no_claim", "")  # the second reader's finding, and its reason
        self.translate = lambda quote: None
        self.reading_usage = {"input_tokens": 0, "output_tokens": 0}  # so that other costs come out round
        self.reading_faults = deque()  # replies, or functions of the usual reply
        self.mistakes = []  # broken rules, and scripts that the request does not allow
        self.workspace = None  # If set, the key is tied to no workspace, and each request must name this one.
        self.cache = Cache()
        self.bills = []  # for each request that was answered: the request, and its usage
        self.seconds_to_start = 0
        self.finished_at = []
        self.streaming = 0
        self.checks_signatures = True

    @property
    def dollars(self):
        return sum(dollars_of(request["model"], usage) for request, usage in self.bills)

    def routes(self):
        return [web.post("/v1/messages", self._messages)]

    def will(self, *steps, **options):
        self.script.append(Reply(list(steps), **options))

    def will_refuse(self, *arguments, times=1, **options):
        self.script.extend([Refusal(*arguments, **options)] * times)

    async def _messages(self, http):
        request = await http.json()
        asked = request.get("output_config", {}).get("format", {}).get("schema", {}).get("properties", {})
        kinds = {"passages": (self.scans, self._scan), "judgements": (self.readings, self._reading)}
        kinds["has_figures"] = self.transcriptions, self._transcription
        record, answer = next((kinds[name] for name in asked if name in kinds), (self.requests, self._next))
        record.append(request)
        reply = self._objection(http, request) or answer(request)
        if isinstance(reply, Refusal):
            error = {"type": reply.type, "message": reply.message, "details": reply.details}
            return web.json_response({"type": "error", "error": error}, status=reply.status, headers=reply.headers)
        if isinstance(reply, Recording):
            return web.Response(body=reply.stream, content_type="text/event-stream")
        turn = Turn(request, self.web)
        try:
            for step in reply.steps:
                step(turn)
        except AssertionError as mistake:
            self.mistakes.append(str(mistake))
        self.streaming += 1
        try:
            opening = self.cache.usage_of(request, self.seconds_to_start)
            await asyncio.sleep(self.seconds_to_start)
            response = await self._stream(http, reply, turn, opening)
            self.finished_at += [time.monotonic()] * (record is not self.readings)
            return response
        finally:
            self.streaming -= 1

    def _next(self, request):
        reply = self.script.popleft() if self.script else self.otherwise
        return reply(request) if callable(reply) else reply

    def _scan(self, request):
        passages = re.findall(r'(?s)<passage number="(\d+)">(.*?)</passage>', request["messages"][0]["content"])
        picked = [int(number) for number, text in passages if self.relevant(text)]
        return (self.scan_faults and self.scan_faults.popleft()) or Reply([fill(passages=picked)])

    def _transcription(self, request):
        words = self.transcribe(base64.b64decode(request["messages"][0]["content"][0]["source"]["data"]))
        return Reply([fill(text=words, has_figures=not words)]) if isinstance(words, str) else words

    def _reading(self, request):
        def tagged(tag):
            return re.findall(rf'(?s)<{tag} \w+="(\d+)"[^>]*>(.*?)</{tag}>', request["messages"][0]["content"])

        judged = ((int(number), self.judge(text)) for number, text in tagged("statement"))
        translated = ((int(number), self.translate(text)) for number, text in tagged("quote"))
        usual = Reply(
            [
                fill(
                    judgements=[{"statement": n, "finding": said[0], "reason": said[1]} for n, said in judged if said],
                    translations=[{"footnote": number, "text": text} for number, text in translated if text],
                )
            ],
            usage=self.reading_usage,
        )
        fault = self.reading_faults and self.reading_faults.popleft()
        return fault(usual) if callable(fault) else fault or usual

    def _objection(self, http, request):
        if http.content_length > 32 * 2**20:
            return Refusal(413, "request_too_large")
        if http.headers.get("Authorization") != f"Bearer {API_KEY}":
            return Refusal(401, "authentication_error", "Invalid API key")
        if self.workspace and http.headers.get("anthropic-workspace-id") != self.workspace:
            return Refusal(400, "invalid_request_error", "anthropic-workspace-id is required with this key.")
        if request["model"] == "claude-haiku-4-5" and "effort" in request.get("output_config", {}):
            return Refusal(400, "invalid_request_error", "This model does not support the effort parameter.")
        if request["model"] not in MODELS:
            return Refusal(404, "not_found_error", f"model: {request['model']}")
        if error := request_error(request, self.checks_signatures):
            self.mistakes.append(error)
            return Refusal(400, "invalid_request_error", error)
        return None

    async def _stream(self, http, reply, turn, opening):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)
        counted = {} if "input_tokens" in reply.usage else with_results(opening, turn.content)
        message = message_of(turn, reply.stop, counted | reply.usage)
        *body, delta, stop = events(message, opening if counted else None)
        # ASSUMED(close-billing): a result is not billed if the stream is closed as it arrives.
        if long := next((at for at, block in enumerate(turn.content) if tokens_of(block) > _LONG_TOKENS), None):
            unread = {**message["usage"], **with_results(opening, turn.content[:long]), "output_tokens": 100}
            self.bills.append((turn.request, unread))
            end = body.index({"type": "content_block_stop", "index": long}) + 1
            await response.write(frames(body[:end]))
            await asyncio.sleep(_SECONDS_TO_READ)
            if not http.transport or http.transport.is_closing():
                return response
            body = body[end:]
            unread |= message["usage"]
        else:
            self.bills.append((turn.request, message["usage"]))
        started, bursts = time.monotonic(), 30 if reply.seconds else 1
        for burst in range(bursts):
            await response.write(frames(body[len(body) * burst // bursts : len(body) * (burst + 1) // bursts]))
            await asyncio.sleep(started + reply.seconds * (burst + 1) / bursts - time.monotonic())
        while reply.fault == "stalled" or (reply.hold and not reply.hold.is_set()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        if reply.fault == "broken":
            http.transport.abort()
        elif reply.fault != "ended":
            await response.write(frames([OVERLOADED] if reply.fault else [delta, stop]))
        return response


def message_of(turn, stop, scripted_usage):
    searches = sum(block.get("name") == "web_search" for block in turn.content)
    usage = {
        "input_tokens": 0,
        "output_tokens": tokens_of([block.get("text") and {"text": block["text"]} for block in turn.content]),
        "server_tool_use": {"web_search_requests": searches, "web_fetch_requests": 0},
    } | scripted_usage
    head = {"id": "msg_standin", "type": "message", "role": "assistant", "model": turn.request["model"]}
    if stop == "end_turn" and any(block["type"] == "tool_use" for block in turn.content):
        stop = "tool_use"
    if any("caller" in block for block in turn.content):
        head["container"] = {"id": "container_standin", "expires_at": "2027-01-03T00:00:00Z"}
    return {**head, "content": turn.content, "stop_reason": stop, "usage": usage}


def frames(stream):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in stream).encode()


def events(message, opening=None):
    """A whole message as the stream that would have carried it."""
    opening = {"input_tokens": message["usage"]["input_tokens"], **(opening or {}), "output_tokens": 1}
    yield {
        "type": "message_start",
        "message": {**message, "content": [], "stop_reason": None, "usage": opening, "container": None},
    }
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        start, deltas = _in_parts(block)
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {name: message.get(name) for name in ("stop_reason", "container")},
        "usage": message["usage"],
    }
    yield {"type": "message_stop"}


def _in_parts(block):
    if block["type"] == "text":
        cited = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations") or []]
        words = [{"type": "text_delta", "text": text} for text in re.findall(r"(?s).{1,24}", block["text"])]
        return {"type": "text", "text": "", **({"citations": []} if cited else {})}, cited + words
    if block["type"] == "thinking":
        thought = {"type": "thinking_delta", "thinking": block["thinking"]}
        signed = {"type": "signature_delta", "signature": block["signature"]}
        return {"type": "thinking", "thinking": "", "signature": ""}, [thought, signed]
    if block["type"] in ("server_tool_use", "tool_use"):
        pieces = re.findall(r".{1,16}", json.dumps(block["input"]))
        return {**block, "input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    return block, []
