"""Checks the Claude key and models with a small request, and turns a failure into advice."""

import re

from bot.errors import Failure, ResearchError, SettingsError
from bot.research.claude.errors import ClaudeError
from bot.research.probe import probe, probe_citations, probe_structured
from bot.settings import Settings
from bot.text.characters import one_line

WHERE_TO_GET_KEY = "Create one in the Claude Console: https://platform.claude.com/settings/keys"
WHERE_TO_GET_WORKSPACE = "Copy its id from https://platform.claude.com/settings/workspaces"

_REMEDIES: dict[Failure, str] = {
    "bad_key": f"Claude refused ANTHROPIC_API_KEY. {WHERE_TO_GET_KEY}",
    "forbidden": "ANTHROPIC_API_KEY may not make this request. Check its permissions in the Claude Console.",
    "no_credit": "The Claude account has no credit, or is at a spending limit. See Billing in the Claude Console.",
    "no_model": "The model {model} is not available to this key. Set FOOTNOTE_MODEL to one that is.",
    "no_workspace": f"This key is tied to no workspace, so set ANTHROPIC_WORKSPACE_ID. {WHERE_TO_GET_WORKSPACE}",
    "no_region": "The workspace requires a region for each request. Give it a default one in the Claude Console.",
    "on_hold": "The Claude organisation is on hold. Its owner can ask Anthropic's support why.",
    "busy": "Claude is overloaded. Try again in a few minutes.",
    "rate_limited": "This key is at its rate limit. Try again in a minute, or see Limits in the Claude Console.",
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
    r"tool": "Claude rejected the web tools. If ANTHROPIC_BASE_URL names a gateway, check that it passes them on.",
    r"": "Claude rejected the request.",
}


class ValidKeyError(SettingsError):
    """A check failed although the API key is valid, so setup may still save the key."""


class WorkspaceNeededError(ValidKeyError):
    """The API key is valid, but is tied to no workspace."""


async def check_claude(settings: Settings) -> None:
    """Send the main model a test request, and raise SettingsError with a remedy if it fails."""
    settings.require("anthropic_api_key")
    try:
        await probe(settings)
    except ClaudeError as error:
        raise _with_remedy(error, settings) from None


async def check_fast_model(settings: Settings) -> None:
    """Send the fast model a structured request, and raise SettingsError unless its reply can be read."""
    try:
        cause = "" if await probe_structured(settings) else "its reply was unreadable"
    except ClaudeError as error:
        cause = error.failure.replace("_", " ")
    if cause:
        raise SettingsError(f"{settings.fast_model} did not take a scan ({cause}). Check FOOTNOTE_FAST_MODEL.")


async def check_footnotes(settings: Settings) -> str:
    """Research a small question, and raise SettingsError unless each of its sources has a quote that was found."""
    try:
        report = await probe_citations(settings)
    except ResearchError as error:
        raise _with_remedy(error, settings) from None
    if report.failure:
        raise _with_remedy(ResearchError(report.failure), settings)
    kinds = {
        source.url: "fetched page" if source.kind == "web" else "document" for source in report.sources if source.pasted
    }
    for source in (source for source in report.sources if source.url in kinds):
        if source.status == "failed":
            raise SettingsError(f"The test's {kinds[source.url]}, {source.url}, was not read ({source.problem}).")
        if not any(note.url == source.url and note.status == "found" for note in report.footnotes):
            raise SettingsError(
                f"The test answer had no quote that was found in its {kinds[source.url]}. Run this again. If it "
                "repeats, check FOOTNOTE_MODEL, and that any gateway in ANTHROPIC_BASE_URL passes citations on."
            )
    cited = " and a ".join(kinds.values())
    return f"{settings.model} cited a {cited}, and the quotes were found (${report.cost_usd:.2f})."


def _with_remedy(error: ResearchError, settings: Settings) -> SettingsError:
    (key,), detail = settings.require("anthropic_api_key"), error.detail if isinstance(error, ClaudeError) else ""
    rejection = next(text for pattern, text in _REJECTIONS.items() if re.search(pattern, detail, re.IGNORECASE))
    unanswered = f"The test question got no answer ({error.failure.replace('_', ' ')}). Run this again."
    remedy = _REMEDIES.get(error.failure, rejection if "rejected" in error.failure else unanswered)
    if error.failure == "no_model" and "model" not in detail.lower():
        remedy = "Nothing is served at that address. Check ANTHROPIC_BASE_URL: it has no /v1 at its end."
    said = one_line(detail.replace(key, "[secret]"), 300)
    message = remedy.format(model=settings.model) + (f" (Claude said: {said})" if said else "")
    if error.failure == "no_workspace":
        return WorkspaceNeededError(message)
    return SettingsError(message) if error.failure in ("bad_key", "unreachable", "timeout") else ValidKeyError(message)
