"""The picture of a quote's page: in the dialog and the exports, private, and deleted with its report."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.samples import IDLE, READS, pdf
from tests.standins.claude_script import say
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, envelope
from tests.standins.slack_rules import shown


@pytest.fixture
def asked(bot, slack, claude):
    claude.will(say("It is 25 s", IDLE), say(", and twice", READS))
    question = slack.mention("How long?", files=[slack.upload("limits.pdf", pdf(IDLE, READS))])
    return question, slack.answer(question)[0]


def pictures(slack, count):
    """The files that the newest of so many dialogs shows, once it does."""
    wait_for(lambda: len(slack.views) == count)
    return wait_for(lambda: [b["slack_file"]["id"] for b in slack.views[-1].get("blocks", ()) if b["type"] == "image"])


def own_files(slack):
    return [file_id for file_id, (file, _) in list(slack.files.items()) if file["user"] == BOT]


def test_dialog_shows_each_page_under_its_quote_and_uploads_it_once_and_privately(slack, asked):
    question, report = asked
    slack.press(report, "context", "UOTHER")
    first = pictures(slack, 1)
    slack.press(report, "context")
    assert (pictures(slack, 2), sorted(own_files(slack))) == (first, sorted(first))
    _, one, _, two, _ = blocks = slack.views[0]["blocks"]
    assert [block["type"] for block in blocks[1:]] == ["rich_text", "image"] * 2
    assert (IDLE in shown({"blocks": [one]}), READS in shown({"blocks": [two]})) == (True, True)
    assert not any("files" in message for message in slack.replies(question))


@pytest.mark.parametrize("deleted", ["question", "report", "file"])
def test_pictures_are_deleted_with_their_report(bot, slack, asked, deleted):
    question, report = asked
    slack.press(report, "context")
    pictures(slack, 1)
    if deleted == "file":
        slack.send(envelope({"type": "file_deleted", "file_id": question["files"][0]["id"]}))
    else:
        slack.delete(question if deleted == "question" else report)
    wait_for(lambda: not own_files(slack) and not bot.rows("select * from uploads"))
    assert b"iVBORw0KGgo" not in bot.on_disk()  # how a PNG begins, in base64


def test_word_file_holds_the_pictures(slack, asked):
    slack.press(asked[1], "export")
    (file_id,) = wait_for(lambda: own_files(slack))
    names = ZipFile(BytesIO(slack.files[file_id][1])).namelist()
    assert [name for name in names if "media" in name] == ["word/media/footnote1.png", "word/media/footnote2.png"]


def test_dialog_keeps_its_text_if_nothing_may_be_uploaded(bot, slack, asked):
    slack.scopes.discard("files:write")
    slack.press(asked[1], "context")
    wait_for(lambda: "picture could not be uploaded: missing_scope" in bot.log)
    assert IDLE in shown(slack.views[0])
