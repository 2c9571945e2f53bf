"""What Claude's answer to the probe means, and its remedy."""

import re

from bot.errors import Failure, SettingsError
from bot.research.probe import probe, probe_scan
from bot.settings import Settings
from bot.text.characters import one_line

KEY_PLACE = "Create one in the Claude Console: https://platform.claude.com/settings/keys"

_REMEDIES: dict[Failure, str] = {
    "bad_key": f"Claude refused ANTHROPIC_API_KEY. {KEY_PLACE}",
    "forbidden": "ANTHROPIC_API_KEY may not make this request. Check its permissions in the Claude Console.",
    "no_credit": "The Claude account has no credit, or is at a spending limit. See Billing in the Claude Console.",
    "no_model": "The model {model} is not available to this key. Set FOOTNOTE_MODEL to one that is.",
    "busy": "Claude is overloaded or is limiting this key. Try again in a few minutes.",
    "unreachable": "Claude could not be reached. Check the network and ANTHROPIC_BASE_URL.",
    "timeout": "Claude did not answer within a minute. Check the network and ANTHROPIC_BASE_URL.",
}
# A 400 says what it objects to only in words.
_REJECTIONS = {
    r"domains?\b": "Claude objects to the domain rules. Change FOOTNOTE_ALLOWED_DOMAINS or FOOTNOTE_BLOCKED_DOMAINS.",
    r"web.?search.*(?:enabled|disabled)": "Web search is disabled for the organisation. "
    "An admin can enable it in the Claude Console's privacy settings.",
    r"fetch.*(?:enabled|disabled|turned off)": "Web fetch is disabled for the organisation. Anthropic can enable it.",
    r"model|retention": "The model {model} cannot serve this request. Set FOOTNOTE_MODEL to another.",
    r"": "Claude rejected the request. If ANTHROPIC_BASE_URL names a gateway, check that it passes on the web tools.",
}


class KeyWorks(SettingsError):
    """Something is wrong, but not the key."""


async def check_claude(settings: Settings) -> None:
    (key,) = settings.require("anthropic_api_key")
    error = await probe(settings)
    if error is None:
        return
    rejection = next(text for pattern, text in _REJECTIONS.items() if re.search(pattern, error.detail, re.IGNORECASE))
    remedy = _REMEDIES.get(error.failure, rejection).format(model=settings.model)
    if error.failure == "no_model" and "model" not in error.detail.lower():
        remedy = "Nothing is served at that address. Check ANTHROPIC_BASE_URL: it has no /v1 at its end."
    said = one_line(error.detail.replace(key, "[secret]"), 300)
    kind = SettingsError if error.failure in ("bad_key", "unreachable", "timeout") else KeyWorks
    raise kind(f"{remedy} (Claude said: {said})" if said else remedy)


async def check_fast_model(settings: Settings) -> None:
    if error := await probe_scan(settings):
        cause = error.failure.replace("_", " ")
        raise SettingsError(f"{settings.fast_model} did not take a scan ({cause}). Check FOOTNOTE_FAST_MODEL.")
