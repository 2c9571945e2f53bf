"""The measures that have a target. Each function yields rows of the table."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.rig import Model, running
from benchmarks.workload import Prose
from tests.standins.process import COMMAND
from tests.standins.slack_rules import buttons
from tests.standins.slack_service import RATES

BASELINE = (sys.executable, str(Path(__file__).with_name("baseline.py")), "request.json")
MANUAL = Path("/usr/share/R/doc/manual/refman.pdf")  # 2,415 pages, in Debian's r-doc-pdf
MANY = {"FOOTNOTE_CONCURRENCY": "200"}
NEVER = float("inf")


@dataclass(frozen=True)
class Row:
    measure: str
    value: float
    unit: str
    beside: float | None = None  # the baseline's figure, or that of the easier case
    most: float | None = None  # of the ratio if there is one, and otherwise of the value

    @property
    def ratio(self):
        return self.value / self.beside if self.beside else None

    @property
    def met(self):
        return self.most is None or (self.value if self.ratio is None else self.ratio) <= self.most


def percentile(values, share):
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]


def feedback_ms(mentions):
    return [((mention.feedback or NEVER) - mention.sent) * 1000 for mention in mentions]


def posting_ms(mentions, model):
    return [((mention.answered or NEVER) - model.ended.get(mention.number, 0)) * 1000 for mention in mentions]


def all_answered(mentions):
    return max((mention.answered or NEVER) - mention.sent for mention in mentions)


def both(measure, options, **settings):
    """What `measure` finds for the bot, and for the baseline."""
    found = []
    for command in (options.against, BASELINE):
        with Model(options.seed) as model, running(model, command, **settings) as rig:
            found.append(measure(rig))
    return found


def alone(options):
    def measure(rig):
        first, *mentions = (rig.burst(1)[0] for _ in range(8))
        return median(feedback_ms(mentions)), median(posting_ms(mentions, rig.claude)), all_answered([first])

    ours, floor = both(measure, options)
    yield Row("Mention to first feedback, alone", ours[0], "ms", floor[0], 1.2)
    yield Row("Model's last byte to answer posted, alone", ours[1], "ms", floor[1], 1.25)
    yield Row("First question after start-up: answered", ours[2], "s", floor[2])


def fifty(options):
    def measure(rig):
        rig.burst(1)
        return median(percentile(feedback_ms(rig.burst(50)), 0.95) for _ in range(options.rounds))

    ours, floor = both(measure, options)
    yield Row("50 at once: first feedback, 95th percentile", ours, "ms", floor, 1.5)


def two_hundred(options):
    def measure(rig):
        rig.burst(1)
        rounds = [rig.burst(200) for _ in range(options.rounds)]
        acknowledged = rig.slack.acknowledged
        slowest = max(
            acknowledged.get(name, NEVER) - each.sent for one in rounds for each in one for name in each.envelopes
        )
        return median(map(all_answered, rounds)), slowest, rig.peak_megabytes

    ours, floor = both(measure, options, **MANY)
    yield Row("200 at once: all answered", ours[0], "s", floor[0], 1.5)
    yield Row("200 at once: slowest acknowledgement", ours[1], "s", most=3)
    yield Row("200 at once: peak memory", ours[2], "MB", most=300)


def rate_limited(options):
    """In 20 channels the posts wait for their limit. In 200, with a slower model, only the edits run into one."""
    with Model(options.seed) as model, running(model, options.against, RATES, **MANY) as rig:
        mentions = rig.slack.ask(200, channels=20)
        rig.until(lambda: all(mention.answered for mention in mentions))

        def undelivered():
            """Footnote's quotes follow in a second message, which has the buttons."""
            posted = [message for messages in list(rig.slack.messages.values()) for message in messages]
            whole = (
                sum(each.answered is not None for each in mentions)
                if options.against
                else sum("context" in buttons(message) for message in posted)
            )
            return len(mentions) - whole

        if not options.against:
            rig.until(lambda: not undelivered())
    yield Row("200 with rate limits, 20 channels: not delivered", undelivered(), "", most=0)
    yield Row("200 with rate limits, 20 channels: all answered", all_answered(mentions), "s")
    slowest = []
    for rates in (RATES | {"chat.update": (2, 60)}, {}):
        with Model(options.seed) as model, running(model, options.against, rates, **MANY) as rig:
            model.seconds = 8
            mentions = rig.slack.ask(200)
            rig.until(lambda: all(mention.answered for mention in mentions))  # noqa: B023
            slowest.append(posting_ms(mentions, model))
    late = sum(delay > max(slowest[1]) + 1000 for delay in slowest[0])
    yield Row("200 with progress edits refused: held up by a second", late, "", most=0)


def beside_a_pdf(options):
    data = MANUAL.read_bytes() if MANUAL.exists() else Prose(options.seed).files(2_400 * 12 * 135)["pdf"]
    with Model(options.seed) as model, running(model, options.against) as rig:
        model.seconds = model.reading_seconds = 0

        def others(condition):
            asked = []
            while condition(asked):
                asked += rig.slack.ask(1)
                time.sleep(0.15)
            rig.rest()
            return asked

        rig.burst(1)
        idle, busy = others(lambda asked: len(asked) < 30), []
        for _ in range(options.rounds):
            (reading,) = rig.slack.ask(1, files=[rig.slack.upload("manual.pdf", data)])
            busy += others(lambda asked: not (asked and reading.answered) and len(asked) < 200)  # noqa: B023
    for name, share in (("median", 0.5), ("95th percentile", 0.95)):
        figures = (percentile(feedback_ms(mentions), share) for mentions in (busy, idle))
        yield Row(
            f"Beside a 2,400-page PDF, against idle: first feedback, {name}", next(figures), "ms", next(figures), 1.5
        )


def in_a_row(options):
    """Four at a time, and the model takes no time. Each end is a median of three stretches; the first only warms up."""
    with Model(options.seed) as model, running(model, options.against) as rig:
        model.seconds = model.reading_seconds = 0
        stretches = []
        for _ in range(10):
            mentions, used = [], rig.cpu_seconds
            for _ in range(50):
                mentions += (asked := rig.slack.ask(4))
                while not all(mention.answered for mention in asked):
                    assert time.monotonic() - asked[0].sent < 60, "A question was not answered."
                    time.sleep(0.005)
            rig.rest()
            rig.slack.calls.clear()
            taken = median(mention.answered - mention.sent for mention in mentions)
            stretches.append((taken * 1000, rig.megabytes, (rig.cpu_seconds - used) * 1000 / len(mentions)))
    early, late = (list(map(median, zip(*three, strict=True))) for three in (stretches[1:4], stretches[-3:]))
    yield Row("2,000 in a row, the end against the start: answered", late[0], "ms", early[0], 1.1)
    yield Row("2,000 in a row, the end against the start: memory", late[1], "MB", early[1], 1.1)
    yield Row("Ten times the stored history: CPU a question", late[2], "ms", stretches[0][2], 10)


def start_up(options):
    def seconds(*command):
        def once():
            started = time.monotonic()
            subprocess.run(command, check=True, capture_output=True)
            return time.monotonic() - started

        return median(once() for _ in range(5))

    imports = seconds(sys.executable, "-c", "import anthropic, slack_bolt")
    yield Row("footnote --help, against importing the two SDKs", seconds(COMMAND, "--help"), "s", imports, 0.5)
