"""Who people are. Slack's messages mostly carry only ids."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from bot.errors import SlackError
from bot.question import Post
from bot.slack.api import Identity, SlackApi
from bot.text.characters import encodable, one_line

_ID = re.compile(r"(?<=@)[UW][A-Z0-9]{2,}\b")
_MOST_ASKED, _MOST_KEPT = 40, 5_000
_SECONDS = 2


async def is_outsider(api: SlackApi, me: Identity, user: str, home: str | None, *, shared: bool) -> bool:
    """For a press or a shortcut, whose payload does not tell a sibling workspace from another organisation."""
    if not (home and me.enterprise_id and me.is_outsider(home, shared=True)):
        return me.is_outsider(home, shared=shared)
    with suppress(SlackError):
        found = (await api.call("users.info", wait=False, attempts=1, user=user)).get("user") or {}
        return bool((found.get("enterprise_user") or {}).get("enterprise_id") != me.enterprise_id)
    return True


class People:
    """A cache of display names by user id. If Slack does not give a name at once, the id is kept."""

    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._names: dict[str, str] = {}

    async def name(self, posts: Sequence[Post]) -> None:
        """Puts names for the ids of these posts' authors, and of the people that they mention."""
        ids = dict.fromkeys(_ID.findall(" ".join([*(f"@{post.author}" for post in posts), *(p.text for p in posts)])))
        if len(self._names) > _MOST_KEPT:
            self._names.clear()
        unknown = [user for user in ids if user not in self._names][:_MOST_ASKED]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(self._look_up, unknown)), _SECONDS)
        for post in posts:
            post.author = self._names.get(post.author, post.author)
            post.text = _ID.sub(lambda match: self._names.get(match[0], match[0]), post.text)

    async def _look_up(self, user: str) -> None:
        with suppress(SlackError):
            found = (await self._api.call("users.info", wait=False, attempts=1, user=user)).get("user") or {}
            profile = found.get("profile") or {}
            name = (
                profile.get("display_name") or profile.get("real_name") or found.get("real_name") or found.get("name")
            )
            self._names[user] = one_line(encodable(name or user), 80)
