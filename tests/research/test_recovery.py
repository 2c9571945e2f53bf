"""Answering although Claude refuses, is overloaded, limits the key, or rejects a request."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest

from bot.errors import ResearchError
from bot.render.formats import render
from bot.research.retrieval.web_results import WebResults
from tests.samples import IDLE, PARTS, SPEC, deep_script, filler, long_pdf
from tests.standins.claude_rules import source_texts
from tests.standins.claude_script import Page, Refusal, Reply, fetch, fill, read, say, verdict

TOO_MUCH = Refusal(400, "invalid_request_error", details={"error_code": "document_text_limit_exceeded"})
UNENFORCED = Reply([say('{"parts": [')], stop="schema_enforcement_failed")


def sizes(claude):
    return [sum(len(text) for _, text in source_texts(request)) for request in claude.requests]


async def test_key_without_a_workspace_fails_once_by_name_and_works_with_one(ask, claude):
    claude.workspace = "wrkspc_1"
    with pytest.raises(ResearchError, match="no_workspace"):
        await ask()
    assert len(claude.requests) == 1
    assert (await ask(ANTHROPIC_WORKSPACE_ID="wrkspc_1")).answer == "An answer."


async def test_refusal_falls_back_to_another_model_which_gets_the_pages_read(ask, claude):
    claude.will(fetch(SPEC), say("Half of a refused answer"), stop="refusal")
    claude.will(say("25 s", IDLE))
    report = await ask(SPEC)
    assert [request["model"] for request in claude.requests] == ["claude-sonnet-5-6", "claude-sonnet-5"]
    assert (report.answer, report.footnotes[0].status) == ("25 s [1]", "found")
    assert "⚠ The usual model declined this question, so claude-sonnet-5 took it over." in render(report, "text")
    assert "Half of" not in json.dumps(claude.requests)


async def test_refusal_by_both_models_is_a_failure(ask, claude):
    claude.otherwise = Reply([], stop="refusal")
    with pytest.raises(ResearchError, match="refused"):
        await ask()
    assert len(claude.requests) == 2


async def test_refused_closing_request_and_second_reading_fall_back_too(ask, claude):
    claude.will(fetch(SPEC), say("Uncited."))
    claude.will(stop="refusal")
    claude.will(say("25 s", IDLE))
    claude.reading_faults.append(Reply([], stop="refusal"))
    report = await ask(SPEC)
    assert (report.answer, report.fallback_model, report.second_reading.status) == (
        "25 s [1]",
        "claude-sonnet-5",
        "made",
    )
    assert [request["model"] for request in claude.readings] == ["claude-haiku-5-5", "claude-sonnet-5"]


async def test_closing_request_thinks_little_and_has_room_for_an_answer(ask, claude):
    claude.will(fetch(SPEC), stop="pause_turn", usage={"input_tokens": 490_000})
    claude.will(say("25 s", IDLE))
    await ask(SPEC)
    for request in (claude.requests[1], *claude.readings):
        assert (request["output_config"]["effort"], request["max_tokens"] >= 8_000) == ("low", True)


async def test_model_that_takes_no_effort_setting_is_asked_without_one(ask, claude):
    assert (await ask(FOOTNOTE_FAST_MODEL="claude-haiku-4-5")).second_reading.status == "made"


@pytest.mark.parametrize(
    ("refusal", "step"),
    [(Refusal(529, "overloaded_error"), "retrying"), (Refusal(429, "rate_limit_error"), "rate_limited")],
)
async def test_overload_and_rate_limit_are_waited_out_and_named(ask, claude, monkeypatch, refusal, step):
    monkeypatch.setattr("bot.research.claude.client._LONGEST_WAIT", 0.01)
    monkeypatch.setattr("bot.research.claude.client._PACE_SECONDS", 0)
    claude.script.extend([refusal] * 9)
    steps = []
    assert (await ask(on_progress=steps.append)).answer == "An answer."
    assert {each.step for each in steps} == {step, "reviewing"}


async def test_rate_limit_that_lasts_until_the_deadline_is_called_one(ask, claude):
    claude.otherwise = Refusal(429, "rate_limit_error")
    with pytest.raises(ResearchError, match="rate_limited"):
        await ask(FOOTNOTE_DEADLINE_SECONDS=1)


async def test_parallel_scans_start_one_by_one_after_a_rate_limit(ask, claude, attach, monkeypatch):
    monkeypatch.setattr("bot.research.claude.client._PACE_SECONDS", 1_000)  # so that only one more fits the deadline
    claude.scan_faults.extend([Refusal(429, "rate_limit_error", headers={"retry-after": "0.3"})] * 3)
    claude.will(read(1, scan="anything"))
    report = await ask(files=[attach("a.pdf", long_pdf(200))], FOOTNOTE_SOURCE_CHARS=6_000)
    assert (len(claude.scans), 0 < report.sources[0].coverage.scanned < 200) == (4, True)


@pytest.mark.parametrize("refusal", [TOO_MUCH, Refusal(413, "request_too_large")])
async def test_too_much_text_is_answered_with_less_text_and_the_same_tools(ask, claude, attach, refusal):
    claude.script.extend([refusal] * 2)
    claude.will(say("25 s", IDLE))
    report = await ask("idle connection?", files=[attach("a.txt", f"{filler(1, 1000)}\n{IDLE}")])
    assert all(0.4 < later / earlier <= 0.5 for earlier, later in pairwise(sizes(claude)))
    assert claude.requests[0]["tools"] == claude.requests[2]["tools"]
    assert (report.answer, report.notices, report.sources[0].problem) == ("25 s [1]", [], "passages")


async def test_fault_in_our_own_callback_is_not_taken_for_a_lost_connection(ask, claude, monkeypatch):
    monkeypatch.setattr(WebResults, "on_block", lambda self, block: int("no number"))
    with pytest.raises(ValueError, match="no number"):
        await ask()
    assert len(claude.requests) == 1


async def test_page_that_web_fetch_cut_by_todays_tokens_does_not_count_as_whole(ask, claude):
    claude.web[SPEC] = Page(f"{IDLE} {filler(1, 2000)}")
    claude.will(fetch(SPEC), say("25 s", IDLE))
    (source,) = (await ask(SPEC, FOOTNOTE_SOURCE_CHARS=62_500)).sources
    assert (len(source.text), source.problem) == (62_500, "cut")


async def test_structured_reply_that_breaks_its_schema_is_asked_for_again(ask, claude):
    claude.script.append(UNENFORCED)
    claude.otherwise = deep_script()
    assert len((await ask(mode="deep")).parts) == len(PARTS)

    claude.script.append(UNENFORCED)
    claude.will(fill(evidence=[], texts=[1], claims=["It idles for a minute."], more=False))
    claude.will(verdict(1, "no_evidence"))
    assert len((await ask("It idles for a minute.", mode="check")).verdicts) == 1


async def test_deep_research_without_a_plan_says_so(ask, claude):
    claude.script.extend([UNENFORCED] * 2)
    claude.otherwise = deep_script(parts={"What is the timeout?": (SPEC, IDLE)}, cited=[IDLE])
    assert "⚠ I could not split this question into parts" in render(await ask(mode="deep"), "text")


async def test_structured_reply_is_read_whatever_its_case(ask, claude):
    judged = {"Judgements": [{"Statement": 1, "Reason": "No.", "Finding": "Unsourced"}], "translations": []}
    claude.reading_faults.append(lambda usual: replace(usual, steps=[say(json.dumps(judged))]))
    assert ([doubt.kind for doubt in (await ask()).doubts], len(claude.readings)) == (["unsourced"], 1)
