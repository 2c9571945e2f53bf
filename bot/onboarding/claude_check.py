"""Checks the Claude key and models with a small request, and turns a failure into advice."""

import re

from bot.errors import Failure, SettingsError
from bot.research.probe import probe, probe_scan
from bot.settings import Settings
from bot.text.characters import one_line

WHERE_TO_GET_KEY = "Create one in the Claude Console: https://platform.claude.com/settings/keys"

_REMEDIES: dict[Failure, str] = {
    "bad_key": f"Claude refused ANTHROPIC_API_KEY. {WHERE_TO_GET_KEY}",
    "forbidden": "ANTHROPIC_API_KEY may not make this request. Check its permissions in the Claude Console.",
    "no_credit": "The Claude account has no credit, or is at a spending limit. See Billing in the Claude Console.",
    "no_model": "The model {model} is not available to this key. Set FOOTNOTE_MODEL to one that is.",
    "busy": "Claude is overloaded or is limiting this key. Try again in a few minutes.",
    "unreachable": "Claude could not be reached. Check the network and ANTHROPIC_BASE_URL.",
    "timeout": "Claude did not answer within a minute. Check the network and ANTHROPIC_BASE_URL.",
}
# Remedies for a 400 response, by a pattern for its message, since it has no code for the cause.
_REJECTIONS = {
    r"domains?\b": "Claude objects to the domain rules. Change FOOTNOTE_ALLOWED_DOMAINS or FOOTNOTE_BLOCKED_DOMAINS.",
    r"web.?search.*(?:enabled|disabled)": "Web search is disabled for the organisation. "
    "An admin can enable it in the Claude Console's privacy settings.",
    r"fetch.*(?:enabled|disabled|turned off)": "Web fetch is disabled for the organisation. Anthropic can enable it.",
    r"model|retention": "The model {model} cannot serve this request. Set FOOTNOTE_MODEL to another.",
    r"": "Claude rejected the request. If ANTHROPIC_BASE_URL names a gateway, check that it passes on the web tools.",
}


class ValidKeyError(SettingsError):
    """A check failed although the API key is valid, so setup may still save the key."""


async def check_claude(settings: Settings) -> None:
    """Send the main model a test request, and raise SettingsError with a remedy if it fails."""
    (key,) = settings.require("anthropic_api_key")
    error = await probe(settings)
    if error is None:
        return
    rejection = next(text for pattern, text in _REJECTIONS.items() if re.search(pattern, error.detail, re.IGNORECASE))
    remedy = _REMEDIES.get(error.failure, rejection).format(model=settings.model)
    if error.failure == "no_model" and "model" not in error.detail.lower():
        remedy = "Nothing is served at that address. Check ANTHROPIC_BASE_URL: it has no /v1 at its end."
    said = one_line(error.detail.replace(key, "[secret]"), 300)
    kind = SettingsError if error.failure in ("bad_key", "unreachable", "timeout") else ValidKeyError
    raise kind(f"{remedy} (Claude said: {said})" if said else remedy)


async def check_fast_model(settings: Settings) -> None:
    """Send the fast model a test scan, and raise SettingsError if it fails."""
    if error := await probe_scan(settings):
        cause = error.failure.replace("_", " ")
        raise SettingsError(f"{settings.fast_model} did not take a scan ({cause}). Check FOOTNOTE_FAST_MODEL.")
