"""Questions through faults: `python -m benchmarks.faults [--questions N] [--seed N] [sqlite] [postgres]`.

The bots are real processes with default settings. They get questions, deep research, fact-checks and exports. They are
killed or frozen at random, their sockets are dropped, events come twice, and Slack loses responses and answers 429,
while Claude is overloaded or breaks off. The seed fixes the rates of the faults; where each lands depends on timing.
"""

import argparse
import random
import re
import signal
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
from tests.standins.claude_script import Refusal, Reply, fetch, fill, say, verdict
from tests.standins.postgres import Postgres
from tests.standins.process import Footnote
from tests.standins.slack import Slack
from tests.standins.slack_payloads import BOT, BOT_ID, envelope, pressed
from tests.standins.slack_rules import buttons, shown

QUESTIONS_A_SECOND = 5
SECONDS_BETWEEN_KILLS = (2, 9)  # counted from when all the bots are listening
SLACK_FAULTS = {"429": 0.04, "lost": 0.04, "dropped": 0.02}
CLAUDE_FAULTS = {"overloaded": 0.06, "broken": 0.03}
DUPLICATES, DROPS_A_SECOND, FOLLOW_UPS = 0.3, 0.1, 0.5
PREFIXES = {"": 0.8, "deep: ": 0.1, "check: ": 0.1}
EXPORTS = 0.15  # for each question
FREEZES = 0.5  # of the kills, which freeze the bot instead
FROZEN_SECONDS = {1: 5, 3: 22}  # by the number of bots. A replica is declared dead after 15.
RETRY_SECONDS = 3  # Slack's own waits are longer, and it gives up after three.
SETTLING_SECONDS = 120


class Run:
    def __init__(self, slack, claude, bots, seed):
        self.slack, self.claude, self.bots = slack, claude, bots
        self.chance = random.Random(seed)
        self.faults = Counter()
        self.questions = []
        self.prefixes = []
        self.exported = set()  # the numbers of the questions whose Export was pressed
        self.unacknowledged = {}  # by a question's number or an export: its payloads, envelopes, and last sending
        self.frozen = {}  # by bot, the timer that thaws it
        self.blind = set()  # the follow-ups that reached Claude without the answer before them
        self.previous = {}
        self.calm = threading.Event()
        slack.mischief, claude.otherwise = self.slack_fault, self.claude_reply

    def draw(self, rates, service):
        fault = self.chance.choices([*rates, None], [*rates.values(), 1 - sum(rates.values())])[0]
        self.faults[f"{service} {fault}"] += bool(fault)
        return fault

    def slack_fault(self, method):
        return (
            self.draw(SLACK_FAULTS, "Slack")
            if method.startswith(("chat.", "conversations.", "files.complete"))
            else None
        )

    def claude_reply(self, request):
        number = max(map(int, re.findall(r"Question (\d+)", user_text(request))))
        earlier = " ".join(block.get("text", "") for block in blocks_of(request, "assistant"))
        if not self.prefixes[number] and number in self.previous and f"Answer {self.previous[number]}." not in earlier:
            self.blind.add(number)
        fault = self.draw(CLAUDE_FAULTS, "Claude")
        if fault == "overloaded":
            return Refusal(529, "overloaded_error")
        return Reply(self.steps(request, number), fault=fault, seconds=self.chance.uniform(0.1, 0.8))

    def steps(self, request, number):
        is_check = self.prefixes[number] == "check: "
        if "format" in request.get("output_config", {}) and is_check:
            texts = re.findall(r'(?s)<text number="(\d+)"(.*?)</text>', user_text(request))
            own = [int(at) for at, text in texts if f"Question {number} " in text]
            return [fill(evidence=[], texts=own, claims=[f"Question {number} has an answer."], more=False)]
        if "format" in request.get("output_config", {}):
            return [fill(parts=[f"Question {number}, {half} half" for half in ("first", "second")])]
        reading = [fetch(SPEC)] if "tools" in request else []
        return [*reading, *([verdict(1, "supported")] if is_check else []), say(f"Answer {number}.", IDLE)]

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
        self.prefixes += chance.choices(list(PREFIXES), list(PREFIXES.values()))
        text = f"<@{BOT}> {self.prefixes[number]}Question {number} <{SPEC}>"
        self.questions.append(question := self.slack.write(text, user=f"U{number % 100}", **place))
        payloads = [envelope({**question, "type": kind}) for kind in ("app_mention", "message")]
        self.unacknowledged[number] = payloads, [], 0

    def export(self):
        """Presses Export on one of the latest reports, and again until Slack sees the press acknowledged."""
        ready = [(number, copies[0]) for number, copies in self.answers()[0].items() if "export" in buttons(copies[0])]
        if ready:
            number, report = self.chance.choice(sorted(ready, key=lambda pair: pair[0])[-5:])
            self.exported.add(number)
            self.unacknowledged["export", number] = [pressed(report, "export", self.questions[number]["user"])], [], 0

    @staticmethod
    def thread_of(question):
        return question["channel"], question.get("thread_ts", question["ts"])

    def deliver(self):
        for key, (payloads, envelopes, sent_at) in list(self.unacknowledged.items()):
            if any(sent in self.slack.acknowledged for sent in envelopes):
                del self.unacknowledged[key]
            elif time.monotonic() - sent_at > RETRY_SECONDS and self.slack.sockets:
                twice, retry = self.chance.random() < DUPLICATES, int(bool(envelopes))
                self.faults["duplicate events"] += twice
                for payload in [*payloads, payloads[0]] if twice else payloads:
                    with suppress(ConnectionError, IndexError):
                        socket = self.chance.choice(self.slack.sockets)
                        envelopes.append(self.slack.send(payload, retry=retry, wait=False, socket=socket))
                self.unacknowledged[key] = payloads, envelopes, time.monotonic()

    def drop_a_socket(self):
        with suppress(IndexError):
            self.slack.run(self.chance.choice(self.slack.sockets).close(code=1011))
            self.faults["dropped sockets"] += 1

    def keep_killing(self):
        while not self.calm.wait(self.chance.uniform(*SECONDS_BETWEEN_KILLS)):
            self.frozen = {bot: thaw for bot, thaw in self.frozen.items() if thaw.is_alive()}
            if not (awake := [bot for bot in self.bots if bot not in self.frozen]):
                continue
            bot = self.chance.choice(awake)
            if not self.frozen and self.chance.random() < FREEZES:
                bot.process.send_signal(signal.SIGSTOP)
                self.frozen[bot] = threading.Timer(
                    FROZEN_SECONDS[len(self.bots)], bot.process.send_signal, [signal.SIGCONT]
                )
                self.frozen[bot].start()
                self.faults["freezes"] += 1
            else:
                bot.kill()
                self.faults["kills"] += 1
                bot.serve()

    def go(self, count):
        killer = threading.Thread(target=self.keep_killing)
        killer.start()
        try:
            while len(self.questions) < count:
                self.ask()
                if self.chance.random() < EXPORTS:
                    self.export()
                self.deliver()
                if self.chance.random() < DROPS_A_SECOND / QUESTIONS_A_SECOND:
                    self.drop_a_socket()
                time.sleep(self.chance.expovariate(QUESTIONS_A_SECOND))
        finally:
            self.calm.set()
            killer.join()
        deadline = time.monotonic() + SETTLING_SECONDS
        while not self.is_settled() and time.monotonic() < deadline:
            self.deliver()
            time.sleep(0.2)
        time.sleep(2)  # for whatever a replica does that has just been thawed

    def is_settled(self):
        thawed = not any(thaw.is_alive() for thaw in self.frozen.values())
        return thawed and not self.unacknowledged and self.bots[0].is_idle()

    def answers(self):
        """By a question's number its reports, then its Word files, and the bot's other messages."""
        reports, files, other = defaultdict(list), Counter(), []
        posted = [message for messages in list(self.slack.messages.values()) for message in list(messages)]
        for message in (message for message in posted if message.get("bot_id") == BOT_ID):
            if message.get("files"):
                files[int(re.search(r"Question (\d+)", message["files"][0]["name"])[1])] += 1
            elif (match := re.search(r"Answer (\d+)\. \[1\]", shown(message))) and self.thread_of(
                message
            ) == self.thread_of(self.questions[int(match[1])]):
                reports[int(match[1])].append(message)
            else:
                other.append(message)
        return reports, files, other

    def verdict(self):
        """Only what the threads show counts."""
        reports, files, other = self.answers()
        pairs = [(reports[before], reports[after]) for after, before in self.previous.items()]
        for message in other[:5]:
            print("  left:", shown(message)[:200])
        return {
            "lost": sum(not reports[number] for number in range(len(self.questions))),
            "answered twice": sum(len(copies) > 1 for copies in reports.values()),
            "out of order": sum(bool(before and after) and before[0]["ts"] > after[0]["ts"] for before, after in pairs),
            "without the answer before": len(self.blind),
            "exports lost": len(self.exported - files.keys()),
            "exported twice": sum(count > 1 for count in files.values()),
            "other messages left": len(other),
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
        deep, checks = (trial.prefixes.count(prefix) for prefix in ("deep: ", "check: "))
        asked = f"{count} questions ({len(trial.previous)} follow-ups, {deep} deep, {checks} fact-checks)"
        asked += f" and {len(trial.exported)} exports"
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
