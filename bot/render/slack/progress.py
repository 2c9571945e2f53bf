"""What research is doing, as a line for a terminal and as a Slack message."""

from collections.abc import Sequence

from bot.language.wording import Words
from bot.question import Progress
from bot.render.direction import directed_text
from bot.render.slack.blocks import plain_text
from bot.render.slack.buttons import stop_button
from bot.render.slack.messages import Message
from bot.request import ResearchRequest
from bot.text.characters import one_line
from bot.text.urls import strip_urls

_STATES = ("behind", "crowded", "budget", "started")
_SUBJECT_CHARS = 100
_LINES = 6


def progress_line(progress: Progress, words: Words) -> str:
    return f"{progress.part}. {_step(progress, words)}" if progress.part else _step(progress, words)


def progress_message(steps: Sequence[Progress], request: ResearchRequest, deep_cap: str) -> Message:
    """Its first line says what the question waits for, if it does. A part of deep research shows its latest step."""
    words = Words(request.question.language)
    state = next((step for step in reversed(steps) if step.step in _STATES), Progress(step="started"))
    price = [words("progress.deep", deep_cap=deep_cap)] if request.question.mode == "deep" else []
    parts = {step.part: step for step in steps if step.step == "part"}
    latest = {step.part: step for step in steps if step.part}
    lines = [" ".join([*price, _step(state, words)])]
    for number, part in sorted(parts.items()):
        doing = f" — {_step(latest[number], words)}" if latest[number] != part else ""
        lines.append(progress_line(part, words) + doing)
    since = max((index for index, step in enumerate(steps) if step.step == "part"), default=0)
    own = [step for step in dict.fromkeys(steps[since:]) if step.step not in _STATES and not step.part]
    text = directed_text("\n".join([*lines, *(_step(step, words) for step in own[-_LINES:])]), words.right_to_left)
    return Message(lines[0], [{"type": "context", "elements": [plain_text(text)]}, stop_button(request)])


def _step(progress: Progress, words: Words) -> str:
    subject = strip_urls(progress.subject, hosts=progress.step == "searching")  # The model wrote the query.
    return words(f"progress.{progress.step}", subject=one_line(subject, _SUBJECT_CHARS))
