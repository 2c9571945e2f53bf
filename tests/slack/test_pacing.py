import asyncio
from itertools import pairwise

import pytest

from bot.errors import SlackError
from bot.slack.api import slack_api
from tests.standins.slack_service import BOT_TOKEN


@pytest.fixture
async def post(slack):
    async with slack_api(BOT_TOKEN, f"{slack.url}/api/") as api:
        yield lambda text, channel="C1", **options: api.call("chat.postMessage", channel=channel, text=text, **options)


async def test_retry_after_binds_every_caller_who_then_go_in_order_and_a_courtesy_gives_way(slack, post):
    slack.rates["chat.postMessage"] = (2, 1)
    await asyncio.gather(post("a"), post("b"))
    with pytest.raises(SlackError, match="ratelimited"):
        await post("refused", wait=False)
    reports = [asyncio.ensure_future(post(str(number))) for number in range(4)]
    await post("elsewhere", "C2", wait=False)
    await reports[0]
    with pytest.raises(SlackError, match="ratelimited"):
        await post("progress", wait=False)
    await asyncio.gather(*reports)

    calls = [call for call in slack.calls if call.arguments["channel"] == "C1"]
    assert [message["text"] for message in slack.messages["C1"]][2:] == ["0", "1", "2", "3"]
    assert all(after.at - before.at >= 1 for before, after in pairwise(calls) if before.error)
    assert "progress" not in [call.arguments["text"] for call in calls]
