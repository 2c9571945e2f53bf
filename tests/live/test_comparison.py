import asyncio
import re

import pytest

from live.compare import QUESTIONS
from tests.samples import FORUM, IDLE, SPEC, STREAMS
from tests.standins.claude_script import Refusal, Reply, fetch, say, search, snippet
from tests.standins.server import wait_for

DIME = {"input_tokens": 0, "output_tokens": 10_000, "server_tool_use": {"web_search_requests": 0}}
OURS = Reply([search("x", SPEC), fetch(SPEC), say("It idles for 25 seconds.", IDLE), say(" Ask again.")], usage=DIME)


def theirs():
    cited = say("Streams stayed open for 60 seconds.", snippet(FORUM, STREAMS))
    return Reply([search("x", FORUM), say("# Streams\n\n"), cited, say(" Pigs fly. Cows swim.")], usage=DIME)


@pytest.fixture(autouse=True)
def sides(claude):
    claude.otherwise = lambda request: OURS if "system" in request else theirs()
    claude.judge = lambda text: (
        "supported" if "seconds" in text else "unsourced" if "Pigs" in text else "no_claim",
        "",
    )


def row(done, label):
    return re.split(r" {2,}", re.search(rf"(?m)^ *{re.escape(label)}.*", done.out)[0].strip())[1:]


async def test_both_sides_are_measured_alike_and_the_figures_are_called_a_stand_ins(live, claude):
    claude.reading_usage = {"input_tokens": 0, "output_tokens": 20_000}
    done = await live("--only compare --yes")
    assert row(done, "Questions failed") == ["0 of 20", "0 of 20"]
    assert row(done, "Statements cited") == ["50% (20/40)", "33% (20/60)"]
    assert row(done, "Quotes found") == ["100% (20/20)", "0% (0/20)"]
    assert row(done, "Claims judged supported (model-labelled)") == ["100% (20/20)", "50% (20/40)"]
    assert row(done, "Cost of a question") == ["$0.110", "$0.100"]  # Only Footnote's own reading is charged.
    assert done.saved["spent"] == pytest.approx(20 * 0.23)
    assert done.out.startswith("NOT THE REAL SERVICE")
    assert re.search(r"mean nothing about quality.*\n\n.* on 20 of 20 questions\n +Footnote", done.out)
    assert "mean nothing about quality" in done.saved["warning"]
    assert done.saved["questions"][3]["Footnote"]["report"]["question"] == QUESTIONS[3]


async def test_plain_claude_gets_only_the_question_and_direct_search_and_is_resumed(live, claude):
    claude.script.extend([OURS, Reply([search("first", SPEC)], stop="pause_turn")])
    done = await live("--only compare --questions 1 --yes")
    ours, first, resumed = claude.requests
    assert (first["messages"], first["model"]) == ([{"role": "user", "content": QUESTIONS[0]}], ours["model"])
    assert "system" not in first
    assert [(tool["name"], tool["allowed_callers"]) for tool in first["tools"]] == [("web_search", ["direct"])]
    assert resumed["messages"][-1]["role"] == "assistant"
    assert row(done, "Statements cited")[1] == "33% (1/3)"


async def test_plain_claudes_quotes_count_as_found_once_the_look_up_finds_them(live, monkeypatch):
    async def finding(report, services, audience):
        assert [(note.status, note.url, bool(note.link)) for note in report.footnotes] == [("snippet", FORUM, True)]
        return report.model_copy(update={"footnotes": [report.footnotes[0].model_copy(update={"status": "found"})]})

    monkeypatch.setattr("live.sides.check_snippets", finding)
    done = await live("--only compare --questions 1 --yes")
    assert row(done, "Quotes found") == ["100% (1/1)", "100% (1/1)"]


async def test_a_failed_question_is_counted_with_its_cost(live, claude):
    claude.script.extend([Reply([], stop="refusal", usage=DIME), Refusal(403, "permission_error")])
    done = await live("--only compare --questions 2 --yes", FOOTNOTE_FALLBACK_MODEL="off")
    assert row(done, "Questions failed") == ["1 of 2", "1 of 2"]
    assert row(done, "Cost of a question") == ["$0.100", "$0.050"]


async def test_what_was_not_judged_is_not_counted_as_supported(live, claude):
    claude.judge = lambda text: ("beyond", "") if "seconds" in text else None
    claude.reading_faults.extend([None, Refusal(403, "permission_error")])
    done = await live("--only compare --questions 1 --yes")
    assert row(done, "Claims judged") == ["none", "0% (0/1)"]
    assert row(done, "answers not judged") == ["1", "0"]
    assert row(done, "statements that the judge skipped") == ["0", "3"]


async def test_it_stops_at_the_budget(live, claude):
    done = await live("--only compare --budget 2.5 --yes")
    assert (done.status, len(claude.requests)) == (1, 4)
    assert "on 2 of 20 questions" in done.out


async def test_no_request_follows_one_that_went_beyond_the_budget(live, claude):
    claude.script.append(Reply(OURS.steps, usage={"output_tokens": 300_000}))
    done = await live("--only compare --questions 1 --yes")
    assert (done.status, len(claude.requests), claude.readings) == (1, 1, [])
    assert "25 seconds" in done.saved["questions"][0]["Footnote"]["report"]["answer"]


async def test_answers_survive_an_interruption(live, claude, capsys):
    claude.script.extend([OURS, theirs(), OURS, Reply([], fault="stalled")])
    running = asyncio.ensure_future(live("--only compare --yes"))
    await asyncio.to_thread(wait_for, lambda: len(claude.requests) == 4)
    assert [len(entry) for entry in live.saved()["questions"]] == [4, 3]
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert "on 1 of 20 questions" in capsys.readouterr().out
