"""HTTP mode, /healthz, /metrics and the log."""

import json
import socket
import sqlite3
from contextlib import closing

import pytest
import yaml

from tests.standins.server import free_port, http, wait_for
from tests.standins.slack_payloads import BOT, SIGNING_SECRET, envelope, post_signed, pressed
from tests.standins.slack_rules import shown

HTTP_MODE = {"SLACK_APP_TOKEN": None, "SLACK_SIGNING_SECRET": SIGNING_SECRET}


@pytest.fixture
def url(footnote):
    footnote.settings |= {"FOOTNOTE_PORT": str(port := free_port()), "FOOTNOTE_HOST": "127.0.0.1"}
    return f"http://127.0.0.1:{port}"


def test_http_mode_answers_the_challenge_a_question_and_a_button(footnote, url, slack, claude):
    footnote.serve(**HTTP_MODE)
    assert "abc" in post_signed(url, {"type": "url_verification", "challenge": "abc"})[1]
    claude.will(fault="stalled")
    question = slack.write(f"<@{BOT}> למה?")
    assert post_signed(url, envelope(question))[0] == 200
    wait_for(lambda: claude.streaming)
    assert post_signed(url, pressed(slack.progress(question)))[0] == 200
    assert shown(slack.answer(question)[0]) == "עצרתי."
    assert not slack.sockets


def test_forged_or_stale_request_starts_nothing(footnote, url, slack, claude):
    footnote.serve(**HTTP_MODE)
    payload = envelope(slack.write(f"<@{BOT}> Why?"))
    forgeries = [
        {"secret": "another"},
        {"age": 400},
        {"age": -400},
        {"body": json.dumps(payload).replace("Why", "How").encode()},
        {"body": json.dumps({**payload, "ssl_check": "1"}).encode()},
        {"body": b"\xff"},
        {"headers": {"X-Slack-Signature": ""}},
        {"headers": {"X-Slack-Signature": "v0=é"}},
        {"headers": {"X-Slack-Request-Timestamp": "soon"}},
    ]
    assert [post_signed(url, payload, **forgery)[0] for forgery in forgeries] == [401] * len(forgeries)
    assert http(f"{url}/slack/events", json.dumps(payload).encode())[0] == 401
    assert (footnote.rows("select * from questions"), claude.requests, len(slack.messages["C1"])) == ([], [], 1)


def test_over_http_a_question_that_cannot_be_stored_gets_an_error_and_its_retry_an_answer(footnote, url, slack):
    footnote.serve(**HTTP_MODE)
    question = slack.write(f"<@{BOT}> Why?")
    with closing(sqlite3.connect(footnote.database)) as database:
        database.execute("begin exclusive")
        assert post_signed(url, envelope(question))[0] == 500
    assert post_signed(url, envelope(question), headers={"X-Slack-Retry-Num": "1"})[0] == 200
    assert len(slack.answer(question)) == 1


def test_health_tells_which_of_slack_and_the_database_is_down(footnote, url, slack):
    footnote.serve()

    def until(status, **parts):
        def check():
            code, text = http(f"{url}/healthz")
            return code == status and all(json.loads(text)[name] in values for name, values in parts.items())

        wait_for(check)

    until(200, slack=["ok"], database=["ok"])
    assert http(f"{url}/slack/events", b"{}")[0] == 404
    with closing(sqlite3.connect(footnote.database)) as database:
        database.execute("begin exclusive")
        until(503, slack=["ok"], database=["SQLITE_BUSY", "timeout"])
    until(200)
    slack.mischief = lambda method: "token_revoked"
    until(503, slack=["token_revoked"], database=["ok"])
    slack.mischief = lambda method: "fatal_error" if method == "apps.connections.open" else None
    slack.run(slack.sockets[-1].close())
    until(503, slack=["not listening"])
    slack.mischief = lambda method: None
    until(200)


def test_metrics_count_and_every_line_of_the_log_about_a_question_has_its_id(footnote, url, slack, claude):
    footnote.serve()
    claude.will_refuse(529, "overloaded_error")
    question = slack.mention("Why?")
    slack.answer(question)
    assert 'footnote_questions_total{outcome="report"} 1.0' in http(f"{url}/metrics")[1]
    _, *lines = map(json.loads, footnote.log.splitlines())
    assert {line["question"] for line in lines} == {f"{question['ts']}-C1"}
    assert {line["logger"] for line in lines} >= {"bot.research.claude.client", "bot.jobs.researcher"}


def test_port_that_is_taken_is_named(footnote, url):
    with socket.create_server(("127.0.0.1", int(footnote.settings["FOOTNOTE_PORT"]))):
        result = footnote.run("serve")
    assert (result.returncode, "Set FOOTNOTE_PORT" in result.stderr) == (2, True)


def test_manifest_for_http_mode_has_the_address_and_no_socket(footnote):
    settings = yaml.safe_load(footnote.run("manifest", "--url", "https://bot.example.org/").stdout)["settings"]
    urls = {settings[section]["request_url"] for section in ("event_subscriptions", "interactivity")}
    assert (urls, settings["socket_mode_enabled"]) == ({"https://bot.example.org/slack/events"}, False)
    assert footnote.run("manifest", "--url", "bot.example.org").returncode == 2
