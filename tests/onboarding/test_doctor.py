import pytest

from bot.onboarding.doctor import doctor
from bot.settings import load_settings
from tests.standins.claude_rules import tool
from tests.standins.claude_script import Refusal
from tests.standins.slack_service import APP_TOKEN, BOT_TOKEN


def test_healthy_installation_passes_on_one_small_request_of_the_real_shape(footnote, claude):
    result = footnote.run("doctor")
    assert (result.returncode, [line.split()[0] for line in result.stdout.splitlines()]) == (0, ["ok"] * 4)
    (request,) = claude.requests
    assert request["max_tokens"] <= 100
    assert tool(request, "web_search")["allowed_callers"] == tool(request, "web_fetch")["allowed_callers"] == ["direct"]


@pytest.mark.parametrize(
    ("settings", "refusal", "remedy"),
    [
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, None, "Slack refused SLACK_BOT_TOKEN (invalid_auth). Copy the Bot User"),
        ({"SLACK_BOT_TOKEN": APP_TOKEN}, None, "SLACK_BOT_TOKEN is not a bot's token"),
        ({"SLACK_APP_TOKEN": BOT_TOKEN}, None, "Slack refused SLACK_APP_TOKEN (not_allowed_token_type). Generate one"),
        ({"ANTHROPIC_API_KEY": "sk-ant-wrong"}, None, "Claude refused ANTHROPIC_API_KEY. Create one"),
        (
            {"FOOTNOTE_MODEL": "claude-nonesuch"},
            None,
            "claude-nonesuch is not available to this key. Set FOOTNOTE_MODEL",
        ),
        ({}, Refusal(402, "billing_error"), "has no credit"),
        ({}, Refusal(400, "invalid_request_error", "Your credit balance is too low."), "has no credit"),
        (
            {},
            Refusal(400, "invalid_request_error", "Web search is not enabled for this organization."),
            "Web search is disabled",
        ),
        ({}, Refusal(400, "invalid_request_error", "Something new."), "(Claude said: Something new.)"),
    ],
)
async def test_problem_is_named_with_its_remedy(footnote, claude, capsys, settings, refusal, remedy):
    claude.script.extend(filter(None, [refusal]))
    assert await doctor(load_settings(**footnote.settings | settings)) == 2
    (problem,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("PROBLEM")]
    assert remedy in problem


async def test_every_problem_is_named_in_one_run(footnote, slack, capsys):
    slack.scopes -= {"reactions:write", "im:history"}
    await doctor(load_settings(**footnote.settings | {"SLACK_APP_TOKEN": None, "ANTHROPIC_API_KEY": None}))
    output = capsys.readouterr().out
    assert "lacks these scopes: im:history, reactions:write" in output
    assert output.count("PROBLEM") == 3


async def test_wrong_endpoint_and_damaged_database_are_named(footnote, claude, capsys):
    footnote.database.parent.mkdir()
    footnote.database.write_text("damaged " * 50)
    await doctor(load_settings(**footnote.settings | {"ANTHROPIC_BASE_URL": f"{claude.url}/v1"}))
    output = capsys.readouterr().out
    assert "file is not a database" in output
    assert "it has no /v1" in output


def test_fast_model_that_takes_no_scan_is_named(footnote):
    result = footnote.run("doctor", FOOTNOTE_FAST_MODEL="claude-fable-5-2")
    assert (result.returncode, "Check FOOTNOTE_FAST_MODEL" in result.stdout) == (2, True)
