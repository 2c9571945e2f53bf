"""The server tools, web search and web fetch, and the fallbacks for when Claude rejects a request."""

import re
from dataclasses import dataclass
from typing import Any, cast

from anthropic.types import ToolUnionParam

from bot.errors import ResearchError
from bot.report import Notice
from bot.settings import Settings
from bot.sources.links import MOST_LINKS
from bot.sources.pages import page_tokens


@dataclass(frozen=True)
class Toolset:
    """The versions of search and fetch to declare, and the notice that tells the reader of a fallback."""

    search: str | None
    fetch: str | None
    notice: Notice | None = None


TOOLSETS = (
    Toolset("web_search_20260318", "web_fetch_20260318"),
    Toolset("web_search_20250305", "web_fetch_20250910", "basic_tools"),
    Toolset(None, "web_fetch_20250910", "no_search"),
    Toolset("web_search_20250305", None, "no_fetch"),
)


class ServerTools:
    """The server tools that Claude is offered, narrowed each time that it rejects a request."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings  # with the allowed domains that Claude has not refused
        self._step = 0

    @property
    def notice(self) -> Notice | None:
        return TOOLSETS[self._step].notice

    @property
    def filtering(self) -> bool:
        """Whether Claude is to call web fetch from its sandbox."""
        return self.settings.dynamic_filtering and self._step == 0

    def definitions(self, searches: int, *, skip_cache: bool = False) -> list[ToolUnionParam]:
        """The definitions open every cached prefix, so nothing in them varies with the question or its budget."""
        toolset, settings = TOOLSETS[self._step], self.settings
        # Newer versions default to calls from a sandbox, and answers written that way carry no citations.
        shared: dict[str, Any] = {"allowed_callers": ["direct"]} if toolset is TOOLSETS[0] else {}
        if settings.allowed_domains:
            shared["allowed_domains"] = settings.allowed_domains
        if settings.blocked_domains:
            shared["blocked_domains"] = settings.blocked_domains
        search = {"type": toolset.search, "name": "web_search", "max_uses": searches}
        from_search = {"type": "only", "tools": [{"type": "tool_reference", "name": "web_search"}]}
        fetch: dict[str, Any] = {
            "type": toolset.fetch,
            "name": "web_fetch",
            "max_uses": MOST_LINKS + searches,
            "max_content_tokens": page_tokens(settings),
            "citations": {"enabled": True},
            # By default a page's own links may be fetched too, and the choice among them can spell out a secret.
            "url_sources": {
                "user_input": {"type": "all"},
                "client_tool_results": {"type": "none"},
                "server_tool_results": from_search if toolset.search else {"type": "none"},
            },
        }
        if skip_cache and toolset is TOOLSETS[0]:  # The basic version has no such switch.
            fetch["use_cache"] = False
        search, fetch = search | shared, fetch | shared
        if self.filtering:  # Claude reads only what its code prints, so the page need not be cut.
            fetch["allowed_callers"] = ["code_execution_20260120"]
            del fetch["max_content_tokens"]
        return [cast(ToolUnionParam, tool) for tool in (search, fetch) if tool["type"]]

    def reset(self) -> None:
        """Goes back to the newest tools. Dropped domains stay dropped."""
        self._step = 0

    def step_down(self) -> bool:
        """Moves to the next toolset. Returns False if there is none."""
        if self._step + 1 == len(TOOLSETS):
            return False
        self._step += 1
        return True

    def drop_closed_domains(self, rejection: str) -> bool:
        """Removes the allowed domains that a rejection names, and returns whether there were any.

        Claude rejects an allow list with a site that blocks its crawler. An empty list would allow every site.
        """
        named = set(re.findall(r"(?<![\w-])[\w-]++(?:\.[\w-]+)+", rejection))
        still_open = [domain for domain in self.settings.allowed_domains if domain not in named]
        if still_open == self.settings.allowed_domains:
            return False
        if not still_open:
            raise ResearchError("domains_closed")
        self.settings = self.settings.model_copy(update={"allowed_domains": still_open})
        return True
