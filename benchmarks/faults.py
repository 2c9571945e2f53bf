"""Questions through faults: `python -m benchmarks.faults [--questions N] [--seed N] [sqlite] [postgres]`.

The bots are real processes with default settings. They are killed with SIGKILL at random, their sockets are dropped,
events come twice, and Slack loses responses and answers 429, while Claude is overloaded or breaks off.
The seed fixes the questions and the rates of the faults; where each fault lands depends on timing.
"""

import argparse
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.samples import IDLE, SPEC, WEB
from tests.standins.claude import Claude
from tests.standins.claude_rules import blocks_of, user_text
from tests.standins.claude_script import Refusal, Reply, fetch, say
from tests.standins.postgres import Postgres
from tests.standins.process import Footnote
from tests.standins.slack import Slack
from tests.standins.slack_payloads import BOT, BOT_ID, envelope
from tests.standins.slack_rules import shown

QUESTIONS_A_SECOND = 5
SECONDS_BETWEEN_KILLS = (2, 9)  # counted from when all the bots are listening
SLACK_FAULTS = {"429": 0.04, "lost": 0.04, "dropped": 0.02}
CLAUDE_FAULTS = {"overloaded": 0.06, "broken": 0.03}
DUPLICATES, DROPS_A_SECOND, FOLLOW_UPS = 0.3, 0.1, 0.5
RETRY_SECONDS = 3  # Slack's own waits are longer, and it gives up after three.
SETTLING_SECONDS = 120


class Run:
    def __init__(self, slack, claude, bots, seed):
        self.slack, self.claude, self.bots = slack, claude, bots
        self.chance = random.Random(seed)
        self.faults = Counter()
        self.questions = []
        self.unacknowledged = {}  # by a question's number: its envelopes, and when the last was sent
        self.blind = set()  # the follow-ups that reached Claude without the answer before them
        self.previous = {}
        self.calm = threading.Event()
        slack.mischief, claude.otherwise = self.slack_fault, self.claude_reply

    def draw(self, rates, service):
        fault = self.chance.choices([*rates, None], [*rates.values(), 1 - sum(rates.values())])[0]
        self.faults[f"{service} {fault}"] += bool(fault)
        return fault

    def slack_fault(self, method):
        return self.draw(SLACK_FAULTS, "Slack") if method.startswith(("chat.", "conversations.")) else None

    def claude_reply(self, request):
        number = int(re.findall(r"<question[^>]*>Question (\d+)", user_text(request))[-1])
        earlier = " ".join(block.get("text", "") for block in blocks_of(request, "assistant"))
        if number in self.previous and f"Answer {self.previous[number]}." not in earlier:
            self.blind.add(number)
        fault = self.draw(CLAUDE_FAULTS, "Claude")
        if fault == "overloaded":
            return Refusal(529, "overloaded_error")
        return Reply([fetch(SPEC), say(f"Answer {number}.", IDLE)], fault=fault, seconds=self.chance.uniform(0.1, 0.8))

    def ask(self):
        """A follow-up is asked once Slack has seen the question before it acknowledged, answered or not."""
        number, chance = len(self.questions), self.chance
        newest = {self.thread_of(question): at for at, question in enumerate(self.questions)}
        open_threads = [at for at in newest.values() if at >= number - 10 and at not in self.unacknowledged]
        place = {"channel": f"C{chance.randrange(20)}"}
        if open_threads and chance.random() < FOLLOW_UPS:
            self.previous[number] = chance.choice(open_threads)
            place = dict(
                zip(("channel", "thread_ts"), self.thread_of(self.questions[self.previous[number]]), strict=True)
            )
        self.questions.append(
            self.slack.write(f"<@{BOT}> Question {number} <{SPEC}>", user=f"U{number % 100}", **place)
        )
        self.unacknowledged[number] = [], 0

    @staticmethod
    def thread_of(question):
        return question["channel"], question.get("thread_ts", question["ts"])

    def deliver(self):
        for number, (envelopes, sent_at) in list(self.unacknowledged.items()):
            if any(sent in self.slack.acknowledged for sent in envelopes):
                del self.unacknowledged[number]
            elif time.monotonic() - sent_at > RETRY_SECONDS and self.slack.sockets:
                twice = self.chance.random() < DUPLICATES
                self.faults["duplicate events"] += twice
                retry = bool(envelopes)
                for kind in ["app_mention", "message", *["app_mention"] * twice]:
                    with suppress(ConnectionError, IndexError):
                        payload, socket = (
                            envelope({**self.questions[number], "type": kind}),
                            self.chance.choice(self.slack.sockets),
                        )
                        envelopes.append(self.slack.send(payload, retry=int(retry), wait=False, socket=socket))
                self.unacknowledged[number] = envelopes, time.monotonic()

    def drop_a_socket(self):
        with suppress(IndexError):
            self.slack.run(self.chance.choice(self.slack.sockets).close(code=1011))
            self.faults["dropped sockets"] += 1

    def keep_killing(self):
        while not self.calm.wait(self.chance.uniform(*SECONDS_BETWEEN_KILLS)):
            bot = self.chance.choice(self.bots)
            bot.kill()
            self.faults["kills"] += 1
            bot.serve()

    def go(self, count):
        killer = threading.Thread(target=self.keep_killing)
        killer.start()
        try:
            while len(self.questions) < count:
                self.ask()
                self.deliver()
                if self.chance.random() < DROPS_A_SECOND / QUESTIONS_A_SECOND:
                    self.drop_a_socket()
                time.sleep(self.chance.expovariate(QUESTIONS_A_SECOND))
        finally:
            self.calm.set()
            killer.join()
        deadline = time.monotonic() + SETTLING_SECONDS
        while (self.unacknowledged or not self.bots[0].is_idle()) and time.monotonic() < deadline:
            self.deliver()
            time.sleep(0.2)

    def verdict(self):
        """Only what the threads show counts."""
        ours = [m for messages in self.slack.messages.values() for m in messages if m.get("bot_id") == BOT_ID]
        answers, other = defaultdict(list), 0
        for message in ours:
            match = re.match(r"Answer (\d+)\. \[1\]", shown(message))
            if match and self.thread_of(message) == self.thread_of(self.questions[int(match[1])]):
                answers[int(match[1])].append(message["ts"])
            else:
                other += 1
        pairs = [(answers[before], answers[after]) for after, before in self.previous.items()]
        return {
            "lost": sum(not answers[number] for number in range(len(self.questions))),
            "answered twice": sum(len(copies) > 1 for copies in answers.values()),
            "out of order": sum(bool(before and after) and before[0] > after[0] for before, after in pairs),
            "without the answer before": len(self.blind),
            "other messages left": other,
        }


def run(kind, count, seed):
    """Returns whether nothing went wrong."""
    with ExitStack() as parts:
        folder = Path(parts.enter_context(tempfile.TemporaryDirectory()))
        slack, claude = parts.enter_context(Slack(0.02, rates={})), parts.enter_context(Claude())
        claude.web = WEB
        database = (
            {"FOOTNOTE_DATABASE_URL": parts.enter_context(Postgres()).new_database()} if kind == "postgres" else {}
        )
        bots = [Footnote(folder / str(number), slack, claude) for number in range(3 if database else 1)]
        for bot in bots:
            bot.folder.mkdir()
            bot.settings |= database
            parts.callback(bot.kill)
            bot.serve()
        trial, started = Run(slack, claude, bots, seed), time.monotonic()
        trial.go(count)
        verdict = trial.verdict()
        asked = f"{count} questions, {len(trial.previous)} of them follow-ups"
        print(f"{kind}, {len(bots)} at a time, seed {seed}: {asked}, {time.monotonic() - started:.0f} s")
        print("  faults:", ", ".join(f"{number} {name}" for name, number in sorted(trial.faults.items()) if number))
        print("  result:", ", ".join(f"{number} {name}" for name, number in verdict.items()), flush=True)
        if failed := any(verdict.values()) or bool(claude.mistakes):
            print(
                *claude.mistakes[:3],
                *(line for bot in bots for line in bot.log.splitlines() if '"ERROR"' in line),
                sep="\n",
            )
        return not failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("kinds", nargs="*", default=["sqlite", "postgres"])
    options = parser.parse_args()
    results = [run(kind, options.questions, options.seed) for kind in options.kinds]
    sys.exit(not all(results))
