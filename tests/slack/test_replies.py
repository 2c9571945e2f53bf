import pytest

from bot.errors import SlackError
from bot.render.slack.messages import report_messages
from bot.settings import load_settings
from bot.slack.api import slack_api
from bot.slack.events import read_event
from bot.slack.progress import ProgressMessages
from bot.slack.replies import Replies
from tests.samples import IDLE, SPEC, note, report_of
from tests.standins.slack_payloads import BOT, envelope
from tests.standins.slack_rules import shown
from tests.standins.slack_service import BOT_TOKEN

TWO_PARTS = report_messages(report_of("The answer [1] [2] [3] [4] [5] [6]", *map(note, range(1, 7))))


@pytest.fixture
def question(slack):
    return slack.write(f"<@{BOT}> Why?")


@pytest.fixture
async def new_replies(slack, question):
    async with slack_api(BOT_TOKEN, f"{slack.url}/api/") as api:
        me = await api.identity()
        yield lambda: Replies(api, me, read_event(envelope(question), me, load_settings()))


@pytest.mark.parametrize("fault", ["lost", "dropped", "429", "internal_error", "rate_limited"])
async def test_each_part_is_posted_once_through_a_fault(slack, question, new_replies, fault):
    slack.faults["chat.postMessage"].extend([fault, None])
    await new_replies().post_all(TWO_PARTS, "report")
    assert [reply["blocks"] for reply in slack.replies(question)] == [message.blocks for message in TWO_PARTS]


async def test_post_is_tried_again_when_slack_is_down_for_the_read_back_too(slack, question, new_replies):
    slack.faults["chat.postMessage"].append("lost")
    slack.faults["conversations.replies"].extend(["service_unavailable"] * 3)
    await new_replies().post_all(TWO_PARTS, "report")
    assert len(slack.replies(question)) == 2


async def test_slacks_rate_limit_is_waited_out(slack, question, new_replies):
    slack.rates["chat.postMessage"] = (1, 1)
    await new_replies().post_all(TWO_PARTS, "report")
    assert len(slack.replies(question)) == 2
    assert len(slack.calls_to("chat.postMessage")) <= 3


@pytest.mark.parametrize("refusal", ["invalid_blocks", "msg_blocks_too_long"])
async def test_only_the_refused_part_is_sent_again_as_plain_sections(slack, question, new_replies, refusal):
    slack.faults["chat.postMessage"].extend([None, refusal])
    await new_replies().post_all(TWO_PARTS, "report")
    restarted = new_replies()
    await restarted.read_back()
    await restarted.post_all(TWO_PARTS, "report")

    answer, quotes = slack.replies(question)
    assert answer["blocks"] == TWO_PARTS[0].blocks
    assert [block["text"]["type"] for block in quotes["blocks"]] == ["plain_text"]
    assert shown(quotes).count(IDLE) == 6
    assert f"{SPEC}#:~:text=passage6" in shown(quotes)


async def test_lasting_refusal_is_raised(slack, new_replies):
    slack.faults["chat.postMessage"].append("not_in_channel")
    with pytest.raises(SlackError, match="not_in_channel"):
        await new_replies().post_all(TWO_PARTS, "report")


@pytest.mark.parametrize("fault", ["lost", "429", "dropped"])
async def test_progress_message_never_holds_up_or_outlives_the_answer(slack, question, new_replies, fault):
    slack.faults["chat.postMessage"].append(fault)
    replies, progress = new_replies(), ProgressMessages("$5.00")
    await progress.show(replies, [])
    await progress.remove(replies)
    assert len(slack.calls_to("chat.postMessage")) == 1
    assert not slack.replies(question)


async def test_progress_message_whose_fate_was_unknown_is_still_removed(slack, question, new_replies):
    slack.faults["chat.postMessage"].append("lost")
    slack.faults["conversations.replies"].append("429")
    replies, progress = new_replies(), ProgressMessages("$5.00")
    await progress.show(replies, [])
    await progress.remove(replies)
    assert not slack.replies(question)


async def test_worker_that_lost_its_job_takes_back_only_what_its_successor_posted_too(slack, question, new_replies):
    successor, late = new_replies(), new_replies()
    await successor.post(TWO_PARTS[0], "report-0")
    await late.post_all(TWO_PARTS, "report")
    await late.delete_own_duplicates()
    assert [reply["ts"] for reply in slack.replies(question)] == [successor.posted["report-0"], late.posted["report-1"]]
