import pytest

from bot.onboarding.doctor import doctor
from bot.research.probe import NOTE, PAGE
from bot.settings import load_settings
from tests.samples import pass_the_doctor
from tests.standins.claude_rules import tool
from tests.standins.claude_script import Refusal, fetch, say
from tests.standins.slack_service import APP_TOKEN, BOT_TOKEN


def test_healthy_installation_passes_on_a_cited_fetch_beside_a_document(footnote, claude):
    pass_the_doctor(claude)
    result = footnote.run("doctor")
    assert (result.returncode, [line.split()[0] for line in result.stdout.splitlines()]) == (0, ["ok"] * 4)
    assert "cited a fetched page and a document, and the quotes were found ($0.0" in result.stdout
    (request, _), (_,) = claude.requests, claude.scans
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
    pass_the_doctor(claude)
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


async def test_answer_without_a_quote_from_the_fetched_page_is_a_problem(footnote, claude, capsys):
    pass_the_doctor(claude)
    claude.will()
    claude.will(fetch(PAGE), say("At 6:15", NOTE), say(". It is required."))
    assert await doctor(load_settings(**footnote.settings)) == 2
    assert "no quote that was found in its fetched page" in capsys.readouterr().out


async def test_key_without_a_workspace_is_named_at_once_and_works_with_one(footnote, claude, capsys):
    claude.workspace = "wrkspc_1"
    pass_the_doctor(claude)
    assert (await doctor(load_settings(**footnote.settings)), len(claude.requests)) == (2, 1)
    assert "set ANTHROPIC_WORKSPACE_ID" in capsys.readouterr().out
    assert await doctor(load_settings(**footnote.settings | {"ANTHROPIC_WORKSPACE_ID": "wrkspc_1"})) == 0
