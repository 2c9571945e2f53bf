"""Our buttons. Each one's value is the id of the request that it belongs to."""

from bot.language.wording import Words
from bot.render.direction import directed_text
from bot.render.slack.blocks import Json, plain_text
from bot.report import Report
from bot.request import Request

STOP, AGAIN, CONTEXT, EXPORT, DEEPER, PREVIOUS, NEXT = (
    "stop",
    "again",
    "context",
    "export",
    "deeper",
    "previous",
    "next",
)


def stop_button(request: Request) -> Json:
    return actions([button(STOP, request.id, Words(request.language))])


def again_button(offer: Request) -> Json:
    return actions([button(AGAIN, offer.id, Words(offer.language))])


def report_buttons(report: Report, request: Request, deep_cap: str) -> list[Json]:
    """The buttons under a report; none for small talk. Stop cancels a pending second reading."""
    words, buttons = Words(report.language), []
    if report.footnotes:
        buttons.append(button(CONTEXT, request.id, words))
    if report.footnotes or report.second_reading or report.verdicts:
        buttons.append(button(EXPORT, request.id, words))
    if report.mode == "answer" and report.second_reading:
        names = {"title": "title", "text": "text", "confirm": "yes", "deny": "no"}
        confirm = {field: label(f"button.deeper_{name}", words, deep_cap=deep_cap) for field, name in names.items()}
        buttons.append(button(DEEPER, request.id, words, deep_cap=deep_cap) | {"confirm": confirm})
    if report.second_reading_pending:
        buttons.append(button(STOP, request.id, words))
    return [actions(buttons)] if buttons else []


def button(action: str, value: str, words: Words, **values: str) -> Json:
    return {
        "type": "button",
        "action_id": action,
        "text": label(f"button.{action}", words, **values),
        "value": value,
    }


def label(key: str, words: Words, **values: str) -> Json:
    return plain_text(directed_text(words(key, **values), words.right_to_left))


def actions(buttons: list[Json]) -> Json:
    return {"type": "actions", "elements": buttons}
