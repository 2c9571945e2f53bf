"""A bot as a process between the two stand-ins, and what is timed there. Any bot will do that takes the endpoints."""

import asyncio
import itertools
import json
import re
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from aiohttp import web

from benchmarks.workload import LAST_WORD, Prose, Size
from bot.question import Post, Question
from bot.research.loop import research_request
from bot.research.modes.answer import AnswerMode
from bot.research.tools.server import ServerTools
from bot.settings import Settings
from tests.standins.claude import events, frames, message_of
from tests.standins.claude_script import Turn, say
from tests.standins.process import COMMAND, Footnote
from tests.standins.server import Server, wait_for
from tests.standins.slack import Slack
from tests.standins.slack_payloads import BOT, envelope

LATENCY, STREAM_SECONDS, READING_SECONDS = 0.05, 3, 1
_BURSTS, _VARIANTS = 30, 8
_PATIENCE_SECONDS = 400  # A bot with five threads needs most of it for 200 slow answers.
_NUMBERS = itertools.count(1)


def usual_request():
    """What Footnote sends, but for the messages."""
    settings = Settings.model_construct()
    request = research_request(AnswerMode.of(Question(post=Post(text=""))), [], ServerTools(settings))
    return {name: value for name, value in request.items() if name != "messages"} | {
        "model": settings.model,
        "max_tokens": 16_000,
    }


class Model(Server):
    """A Claude whose answers are written in advance, so that it costs the machine little under load."""

    def __init__(self, seed):
        self.seconds, self.reading_seconds = STREAM_SECONDS, READING_SECONDS
        self.started = {}  # by a question's number, when its first request came
        self.ended = {}  # by a question's number, when its last byte was sent
        researches = (Prose(seed * _VARIANTS + variant).research(Size()) for variant in range(_VARIANTS))
        self._answers = [self._written(steps, pages) for pages, steps, _ in researches]
        judged = [{"statement": number, "reason": "", "finding": "supported"} for number in range(1, 12)]
        self._reading = self._written([say(json.dumps({"judgements": judged, "translations": []}))], {})

    def routes(self):
        return [web.post("/v1/messages", self._messages)]

    @staticmethod
    def _written(steps, pages):
        turn = Turn({**usual_request(), "messages": [{"role": "user", "content": "Why?"}]}, pages)
        for step in steps:
            step(turn)
        message = message_of(turn, "end_turn", {"input_tokens": 5_000})
        *body, delta, stop = events(message)
        bursts = [frames(body[len(body) * n // _BURSTS : len(body) * (n + 1) // _BURSTS]) for n in range(_BURSTS)]
        return json.dumps(message), [*bursts, frames([delta, stop])]

    async def _messages(self, http):
        body = await http.read()
        reading = b'"judgements"' in body
        number = int(re.findall(rb"Question (\d+)", body)[-1])
        whole, bursts = self._reading if reading else self._answers[number % _VARIANTS]
        started, seconds = time.monotonic(), self.reading_seconds if reading else self.seconds
        self.started.setdefault(number, started)
        if re.search(rb'"stream": ?true', body):
            response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
            await response.prepare(http)
            for index, burst in enumerate(bursts):
                await asyncio.sleep(started + seconds * index / _BURSTS - time.monotonic())
                await response.write(burst)
        else:
            await asyncio.sleep(seconds)
            response = web.Response(text=whole, content_type="application/json")
        if not reading:
            self.ended[number] = time.monotonic()
        return response


@dataclass
class Mention:
    number: int
    sent: float
    envelopes: list
    feedback: float | None = None
    answered: float | None = None


class TimedSlack(Slack):
    """Any call that shows something in a mention's thread is feedback. It also takes the calls that other bots make."""

    def __init__(self, rates):
        super().__init__(LATENCY, rates)
        self.threads = {}

    def ask(self, count, channels=None, text="why do requests time out?", **fields):
        """So many people mention the bot at once, each in a channel of their own unless the `channels` are fewer."""
        numbers = [next(_NUMBERS) for _ in range(count)]
        asked = [
            self.write(
                f"<@{BOT}> Question {n}: {text}", f"C{n % channels if channels else n}", **{"user": f"U{n}"} | fields
            )
            for n in numbers
        ]
        return self.run(self._send_all(zip(numbers, asked, strict=True)))

    async def _send_all(self, asked):
        sent, mentions = time.monotonic(), []
        for number, event in asked:
            mentions.append(Mention(number, sent, [f"{kind}-{number}" for kind in ("app_mention", "message")]))
            self.threads[event["ts"]] = mentions[-1]
            for name in mentions[-1].envelopes:
                payload = envelope({**event, "type": name.partition("-")[0]})
                await self.sockets[-1].send_json({"type": "events_api", "envelope_id": name, "payload": payload})
        return mentions

    def _perform(self, call):
        result, arguments = super()._perform(call), call.arguments
        if result == "unknown_method":
            result = {"channel": arguments.get("channel"), "ts": arguments.get("ts") or self.new_ts()}
        mention = self.threads.get(arguments.get("thread_ts") or arguments.get("timestamp") or arguments.get("ts"))
        if mention and isinstance(result, dict) and not call.method.startswith("conversations."):
            self.threads[result.get("ts", "")] = mention
            mention.feedback = mention.feedback or call.at
            if not mention.answered and LAST_WORD in json.dumps(arguments):
                mention.answered = call.at
        return result


class Rig:
    def __init__(self, slack, claude, bot, ours):
        self.slack, self.claude, self.bot, self._ours = slack, claude, bot, ours
        self._process = psutil.Process(bot.process.pid)
        self.peak_megabytes = 0

    @property
    def _family(self):
        return [self._process, *self._process.children(recursive=True)]

    @property
    def megabytes(self):
        return sum(process.memory_info().rss for process in self._family) / 1e6

    @property
    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:2]) for process in self._family)

    def until(self, condition, seconds=_PATIENCE_SECONDS):
        """Returns whether it came true, and notes the memory meanwhile."""
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            self.peak_megabytes = max(self.peak_megabytes, self._process.memory_info().rss / 1e6)
            time.sleep(0.05)
        return bool(condition())

    def burst(self, count, **options):
        """The mentions, once they are answered and the bot has nothing left to do."""
        mentions = self.slack.ask(count, **options)
        self.until(lambda: all(mention.answered for mention in mentions))
        self.rest()
        return mentions

    def rest(self):
        time.sleep(0.2)
        self.until(lambda: not self._ours or time.sleep(0.1) or self.bot.is_idle(), 20)


@contextmanager
def running(claude, command=None, rates=(), **settings):
    """Without a `command`, Footnote with its default settings and store."""
    with ExitStack() as parts:
        folder = Path(parts.enter_context(tempfile.TemporaryDirectory()))
        slack = parts.enter_context(TimedSlack(dict(rates)))
        (folder / "request.json").write_text(json.dumps(usual_request()))
        bot = Footnote(folder, slack, claude)
        bot.start(command or (COMMAND, "serve"), **settings)
        parts.callback(_end, bot)
        wait_for(lambda: slack.sockets or bot.process.poll() is not None, 120)
        if not slack.sockets:
            raise SystemExit(f"The bot ended before it connected:\n{bot.log}")
        time.sleep(1.5)
        yield Rig(slack, claude, bot, ours=not command)


def _end(bot):
    children = psutil.Process(bot.process.pid).children(recursive=True) if bot.process.poll() is None else []
    bot.kill()
    for child in children:
        if child.is_running():
            child.kill()
