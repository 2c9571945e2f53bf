"""The tools, and the smaller sets to fall back on when Claude rejects a request."""

from dataclasses import dataclass
from typing import Any, cast

from anthropic.types import ToolUnionParam

from bot.report import Notice
from bot.research.library import reading_tool
from bot.settings import Settings
from bot.sources.pages import page_tokens

_SEARCHES = 5
_FETCHES_BEYOND_LINKS = 4
_MOST_FOR_CLAIMS = 10


@dataclass(frozen=True)
class Limits:
    """They are all that bounds a request's cost."""

    links: int
    uses: int  # that can be afforded
    claims: int = 0  # of a fact-check, each of which may need a search and a page
    fresh: bool = False  # whether pages are to be fetched past the cache

    def beyond_links(self, usual: int) -> int:
        return min(max(usual, min(self.claims, _MOST_FOR_CLAIMS)), self.uses)


@dataclass(frozen=True)
class Toolset:
    search: str | None
    fetch: str | None
    notice: Notice | None = None


TOOLSETS = (
    Toolset("web_search_20260318", "web_fetch_20260318"),
    Toolset("web_search_20250305", "web_fetch_20250910", "basic_tools"),
    Toolset(None, "web_fetch_20250910", "no_search"),
    Toolset("web_search_20250305", None, "no_fetch"),
)


def is_filtering(toolset: Toolset, settings: Settings) -> bool:
    return settings.dynamic_filtering and toolset is TOOLSETS[0]


def tools_of(toolset: Toolset, settings: Settings, limits: Limits) -> list[ToolUnionParam]:
    # Newer versions default to calls from a sandbox, and answers written that way carry no citations.
    shared: dict[str, Any] = {"allowed_callers": ["direct"]} if toolset is TOOLSETS[0] else {}
    if settings.allowed_domains:
        shared["allowed_domains"] = settings.allowed_domains
    if settings.blocked_domains:
        shared["blocked_domains"] = settings.blocked_domains
    search = {"type": toolset.search, "name": "web_search", "max_uses": limits.beyond_links(_SEARCHES)}
    from_search = {"type": "only", "tools": [{"type": "tool_reference", "name": "web_search"}]}
    fetch: dict[str, Any] = {
        "type": toolset.fetch,
        "name": "web_fetch",
        "max_uses": limits.links + limits.beyond_links(_FETCHES_BEYOND_LINKS),
        "max_content_tokens": page_tokens(settings),
        "citations": {"enabled": True},
        # By default a page's own links may be fetched too, and the choice among them can spell out a secret.
        "url_sources": {
            "user_input": {"type": "all"},
            "client_tool_results": {"type": "none"},
            "server_tool_results": from_search if toolset.search else {"type": "none"},
        },
    }
    if limits.fresh and toolset is TOOLSETS[0]:  # The basic version has no such switch.
        fetch["use_cache"] = False
    search, fetch = search | shared, fetch | shared
    if is_filtering(toolset, settings):  # Claude reads only what its code prints, so the page need not be cut.
        fetch["allowed_callers"] = ["code_execution_20260120"]
        del fetch["max_content_tokens"]
    return [*(cast(ToolUnionParam, tool) for tool in (search, fetch) if tool["type"]), reading_tool.TOOL]
