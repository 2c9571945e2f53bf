import pytest

from bot.settings import load_settings
from bot.slack.api import Identity
from bot.slack.events import read_event
from tests.samples import GUIDE, SPEC
from tests.standins.slack_payloads import BOT, BOT_ID, PERSON, TEAM, edited, envelope

ME = Identity(BOT, BOT_ID, TEAM)
PERMALINK = "https://team.slack.com/archives/C2/p1700000000000100"


def message(text=f"<@{BOT}> Why?", **fields):
    return {
        "type": "message",
        "channel": "C1",
        "channel_type": "channel",
        "user": PERSON,
        "ts": "2.0",
        "text": text,
        **fields,
    }


def read(event, me=ME, **fields):
    return read_event(envelope(event, **fields), me, load_settings())


def post(text, **fields):
    return read(message(f"<@{BOT}> {text}", **fields)).question.post


@pytest.mark.parametrize(
    ("event", "kind"),
    [
        (message(), "question"),
        (message(subtype="file_share"), "question"),
        (message(subtype="thread_broadcast", thread_ts="1.0"), "question"),
        (message("Why?", channel="D1", channel_type="im"), "question"),
        (message(f"<@{BOT}>", thread_ts="1.0"), "question"),
        (message(f"<@{BOT}> help me choose"), "question"),
        (message(f"<@{BOT}> thanks <{SPEC}>"), "question"),
        (message(f"<@{BOT}>"), "help"),
        (message(f"<@{BOT}> ?"), "help"),
        (message(f"<@{BOT}> Help", thread_ts="1.0"), "help"),
        (message(f"thanks <@{BOT}>!", thread_ts="1.0"), "thanks"),
        (message(f"<@{BOT}> :+1:", thread_ts="1.0"), "thanks"),
        (message("🙏", channel="D1", channel_type="im"), "thanks"),
        (message(f"<@{BOT}> :point_up:", thread_ts="1.0"), "question"),
        (message(files=[{"user": PERSON, "user_team": "TOTHER"}]), "external"),
        (edited(message(), f"<@{BOT}>"), None),
        (message(f"<@{BOT}>", type="app_mention", edited={"ts": "3.0"}), None),
        (message(user_team="EOTHER", team=TEAM), "external"),
        (message(team="TOTHER"), "external"),
        (edited(message(f"<@{BOT}>"), f"<@{BOT}> Why?"), "question"),
        (edited(message("Why?"), f"<@{BOT}> Why?"), "question"),
        (edited(message(), f"<@{BOT}> Why?"), None),
        (edited(message("Why?", channel="D1", channel_type="im"), "Why not?"), "question"),
        (message("Why?", thread_ts="1.0"), None),
        (message(f"<@{BOT}2> Why?"), None),
        (message(bot_id="BOTHER"), None),
        (message(type="app_mention", bot_profile={"id": "BOTHER"}), None),
        (message(user=BOT), None),
        (message("Channel archived", channel="D1", channel_type="im", user="USLACK"), None),
        (message(subtype="channel_join"), None),
        ({"type": "message", "subtype": "message_deleted", "channel": "D1", "ts": "3.0"}, None),
    ],
)
def test_event_asks_for(event, kind):
    request = read(event)
    assert (request and request.kind) == kind


def test_grid_colleague_is_not_an_outsider_but_a_connect_guest_is():
    me = Identity(BOT, BOT_ID, TEAM, "EHOME")
    assert read(message(user_team="TSIBLING"), me).kind == "question"
    assert read(message(user_team="EHOME"), me, is_ext_shared_channel=True).kind == "question"
    assert read(message(user_team="TOTHER"), me, is_ext_shared_channel=True, team_id="TOTHER").kind == "external"


@pytest.mark.parametrize(
    ("text", "words", "links"),
    [
        (f"<{SPEC}?a=1&amp;copy=2>", f"{SPEC}?a=1&copy=2", [f"{SPEC}?a=1&copy=2"]),
        (f"<{SPEC}|example.org/gat…>", SPEC, [SPEC]),
        (f"<{SPEC}|{GUIDE}>", SPEC, [SPEC]),
        (f"<{SPEC}|the spec>", f"the spec <{SPEC}>", [SPEC]),
        (f"<{SPEC}>的要点", f"<{SPEC}>的要点", [SPEC]),
        ("<http://example.com/a|example.com/a>", "http://example.com/a", ["http://example.com/a"]),
        (f"`{SPEC}`", f"`{SPEC}`", [SPEC]),
        ("<mailto:a@b.example|a@b.example> 1 &lt; 2 &amp;amp;", "a@b.example 1 < 2 &amp;", []),
        ("<@U2> in <#C2|ops> <!here>", "@U2 in #ops @here", []),
    ],
)
def test_real_url_is_taken_and_escapes_undone(text, words, links):
    assert (post(text).text, post(text).links) == (words, links)


def test_links_that_only_the_blocks_hold_are_taken():
    section = {"type": "rich_text_section", "elements": [{"type": "attachment_mention", "url": SPEC, "text": "Spec"}]}
    assert post("Spec", blocks=[{"type": "rich_text", "elements": [section]}]).links == [SPEC]


def test_pasted_table_is_read_and_a_link_preview_is_not():
    rows = [[{"type": "raw_text", "text": "Units"}], [{"type": "raw_number", "value": 3}]]
    preview = {
        "from_url": SPEC,
        "text": f"Open <{GUIDE}>",
        "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": GUIDE}}],
    }
    found = post(f"<{SPEC}>", attachments=[{"blocks": [{"type": "table", "rows": rows}]}, preview])
    assert (found.text, found.links) == (f"{SPEC}\nUnits\n3", [SPEC])


def test_forward_keeps_its_text_links_and_files():
    section = {
        "type": "rich_text_section",
        "elements": [{"type": "text", "text": "See "}, {"type": "link", "url": SPEC}],
    }
    inner = [{"message": {"blocks": [{"type": "rich_text", "elements": [section]}]}}]
    shared = {
        "is_share": True,
        "from_url": PERMALINK,
        "author_id": "U2",
        "message_blocks": inner,
        "files": [{"name": "a.pdf"}],
    }
    request = read(message(f"<@{BOT}>", attachments=[shared]))
    (forward,) = request.question.post.forwards
    assert (request.kind, forward.text, forward.links, forward.files[0].name) == (
        "question",
        f"See {SPEC}",
        [SPEC],
        "a.pdf",
    )


@pytest.mark.parametrize(
    "sign", [{"bot_id": "B2"}, {"author_id": "B2"}, {"author_link": "https://t.slack.com/services/B2"}]
)
def test_forwarded_bot_message_has_no_readable_links(sign):
    (forward,) = post("Why?", attachments=[{"is_share": True, "text": f"Alert <{SPEC}>", **sign}]).forwards
    assert (forward.from_bot, forward.links) == (True, [])


def test_our_own_message_is_no_source_even_forwarded():
    (forward,) = post("Why?", attachments=[{"is_share": True, "author_id": BOT, "text": f"Report <{SPEC}>"}]).forwards
    assert "Report" not in forward.text
    assert not forward.links


def test_permalink_that_slack_unfurled_is_read_from_the_unfurl():
    found = post(
        f"<{PERMALINK}?cid=C2>", attachments=[{"is_msg_unfurl": True, "from_url": PERMALINK, "text": "It broke."}]
    )
    assert (found.links, found.forwards[0].text) == ([], "It broke.")


def test_person_of_unknown_origin_in_a_shared_channel_is_declined_under_the_questions_id():
    declined = read(message(), is_ext_shared_channel=True)
    assert (declined.kind, declined.id) == ("external", read(message()).id)


def test_linked_name_and_url_in_a_code_block_may_be_read_but_need_not_be():
    found = post(f"Is <http://setup.py|setup.py> wrong? ```GET <{GUIDE}> 500``` See <{SPEC}>")
    assert found.text.startswith("Is setup.py wrong?")
    assert (found.links, found.mentioned) == ([SPEC], ["http://setup.py", GUIDE])
