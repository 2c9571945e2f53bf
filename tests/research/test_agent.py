"""Requests, stop reasons, retries and the closing request."""

import json
from datetime import UTC, datetime

import pytest

from bot.errors import ResearchError
from bot.question import Progress
from bot.research.claude.prompts import CHAT_TAG
from tests.samples import FORUM, GUIDE, IDLE, READS, SPEC, STREAMS, note, pdf, report_of
from tests.standins.claude_rules import tool, user_text
from tests.standins.claude_script import (
    DOWN,
    Page,
    Recording,
    Refusal,
    fetch,
    fetch_call,
    fetch_result,
    pdf_quote,
    say,
    search,
    snippet,
    think,
)


async def failure_of(asking):
    with pytest.raises(ResearchError) as caught:
        await asking
    return caught.value.failure


async def test_request_has_the_shape_that_keeps_citations(ask, claude):
    await ask(f"Compare {SPEC} and {GUIDE}", FOOTNOTE_BLOCKED_DOMAINS="spam.example, Ads.example")
    (request,) = claude.requests
    searching, fetching = tool(request, "web_search"), tool(request, "web_fetch")
    assert searching["allowed_callers"] == fetching["allowed_callers"] == ["direct"]  # so no container either
    assert searching["blocked_domains"] == fetching["blocked_domains"] == ["spam.example", "ads.example"]
    assert (fetching["max_uses"], fetching["max_content_tokens"], fetching["citations"]) == (
        15,
        40_000,
        {"enabled": True},
    )
    assert fetching["url_sources"]["client_tool_results"] == {"type": "none"}
    assert request["stream"]
    assert request["cache_control"] == request["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert f"{datetime.now(UTC):%Y-%m-%d}" in user_text(request)


async def test_steps_are_reported_as_they_happen(ask, claude):
    claude.will(search("idle timeout", SPEC), fetch(SPEC), say("25 s", IDLE))
    steps = []
    await ask(on_progress=steps.append)
    assert steps == [
        Progress(step="searching", subject="idle timeout"),
        Progress(step="reading", subject="example.org"),
        Progress(step="reviewing"),
    ]


async def test_narration_is_dropped_but_a_claim_cited_before_a_tool_call_is_kept(ask, claude):
    claude.will(
        say("I'll read both."),
        fetch(SPEC),
        say("Found it. The gateway "),
        say("closes idle connections", IDLE),
        say(" quickly. Now let me read the guide."),
        fetch(GUIDE),
        say("Reads are retried", READS),
        say("."),
    )
    report = await ask(f"{SPEC} {GUIDE}")
    assert report.answer == "The gateway closes idle connections [1] quickly.\n\nReads are retried [2]."


async def test_pause_is_resumed_with_everything_replayed_and_a_late_result_paired(ask, claude):
    cited = snippet(FORUM, STREAMS)
    paused = [
        think,
        search("a", error="unavailable"),
        search("b", FORUM),
        say("Streams last.", cited),
        fetch_call(SPEC),
    ]
    claude.will(*paused, stop="pause_turn")
    claude.will(fetch_result(SPEC), say("25 s", IDLE), search("c"), stop="pause_turn")
    claude.will(say("Done."))
    report = await ask(SPEC)

    assert report.answer == "Streams last. [1]\n\n25 s [2]\n\nDone."
    assert [footnote.url for footnote in report.footnotes] == [FORUM, SPEC]
    first, second, _ = claude.requests
    assert {**second, "messages": second["messages"][:-1]} == first
    replayed = second["messages"][-1]["content"]
    assert replayed[2]["content"]["error_code"] == "unavailable"
    assert replayed[5]["citations"] == [cited]


async def test_sandbox_results_are_replayed_whole(ask, claude):
    result = {
        "type": "encrypted_code_execution_result",
        "encrypted_stdout": "sealed",
        "stderr": "",
        "return_code": 0,
        "content": [],
    }
    block = {"type": "code_execution_tool_result", "tool_use_id": "srvtoolu_x", "content": result}
    claude.will(search("a"), lambda turn: turn.content.append(block), stop="pause_turn")
    await ask()
    assert claude.requests[1]["messages"][-1]["content"][-1] == block


async def test_endless_pauses_end_in_an_answer_from_what_was_read(ask, claude):
    claude.will(fetch(SPEC), stop="pause_turn")
    for _ in range(3):
        claude.will(search("more"), say("Still looking."), stop="pause_turn")
    claude.will(say("25 s", IDLE))
    report = await ask(SPEC)
    assert (report.answer, report.notices) == ("25 s [1]", ["stopped_early"])
    assert "tools" not in claude.requests[-1]


async def test_endless_pauses_with_nothing_read_are_a_failure(ask, claude):
    for _ in range(4):
        claude.will(search("more"), say("Still looking."), stop="pause_turn")
    assert await failure_of(ask()) == "unfinished"


@pytest.mark.parametrize(
    ("stop", "notices"),
    [
        ("end_turn", []),
        ("stop_sequence", []),
        ("max_tokens", ["cut_off"]),
        ("model_context_window_exceeded", ["cut_off"]),
        ("a_reason_not_yet_invented", ["cut_off"]),
    ],
)
async def test_cut_off_answer_is_marked(ask, claude, stop, notices):
    claude.will(fetch(SPEC), say("25 s", IDLE), stop=stop)
    assert (await ask(SPEC)).notices == notices


async def test_refused_answer_is_discarded(ask, claude):
    claude.will(fetch(SPEC), say("25 s", IDLE), stop="refusal")
    assert await failure_of(ask(SPEC, FOOTNOTE_FALLBACK_MODEL="off")) == "refused"
    assert len(claude.requests) == 1


async def test_empty_answer_is_a_failure(ask, claude):
    claude.will()
    assert await failure_of(ask()) == "empty"


@pytest.mark.parametrize("fault", ["overloaded", "ended", "broken"])
async def test_stream_that_fails_is_retried_and_its_text_dropped(ask, claude, fault):
    claude.will(fetch(GUIDE), say("Half an ans"), fault=fault)
    claude.will(fetch(GUIDE), say("Twice", READS))
    report = await ask(GUIDE)
    assert (report.answer, report.notices) == ("Twice [1]", [])
    assert claude.requests[0] == claude.requests[1]


@pytest.mark.parametrize(
    "fault",
    [
        Recording(b""),
        Recording(b'event: message_start\ndata: {"type": "mess\n\n'),
        Refusal(429, "rate_limit_error", headers={"retry-after": "0.05"}),
        Refusal(529, "overloaded_error"),
        Refusal(500, "api_error"),
    ],
)
async def test_transient_fault_is_retried(ask, claude, fault):
    claude.script.extend([fault, fault])
    assert (await ask()).answer == "An answer."


@pytest.mark.parametrize(
    ("refusal", "failure", "requests"),
    [
        (DOWN, "busy", 1),
        (Refusal(500, "api_error"), "unreachable", 5),
        (Refusal(429, "rate_limit_error", headers={"retry-after": "3600"}), "rate_limited", 1),
        (Refusal(429, "rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}), "no_credit", 1),
        (Refusal(400, "invalid_request_error", "Your credit balance is too low"), "no_credit", 1),
        (Refusal(402, "billing_error"), "no_credit", 1),
        (Refusal(401, "authentication_error"), "bad_key", 1),
        (Refusal(403, "permission_error"), "forbidden", 1),
        (Refusal(404, "not_found_error"), "no_model", 1),
        (Refusal(413, "request_too_large"), "too_large", 1),
        (Refusal(400, "invalid_request_error"), "rejected", 1),
        (Refusal(400, "invalid_request_error", "tools.0: not supported"), "tool_rejected", 4),
        (Refusal(400, "invalid_request_error", details={"error_code": "organization_on_hold"}), "on_hold", 1),
        (Refusal(400, "invalid_request_error", details={"error_code": "inference_geo_required"}), "no_region", 1),
    ],
)
async def test_permanent_fault_is_named(ask, claude, refusal, failure, requests):
    claude.otherwise = refusal
    assert await failure_of(ask()) == failure
    assert len(claude.requests) == requests


async def test_stalled_stream_ends_at_the_deadline(ask, claude):
    claude.will(say("Thinking about"), fault="stalled")
    assert await failure_of(ask(FOOTNOTE_DEADLINE_SECONDS=0.3)) == "timeout"


@pytest.mark.parametrize(("rejections", "notice"), [(1, "basic_tools"), (2, "no_search"), (3, "no_fetch")])
async def test_rejected_request_steps_down_and_says_so(ask, claude, rejections, notice):
    claude.will_refuse(400, "invalid_request_error", "tools.1: Input tag is unknown", times=rejections)
    assert notice in (await ask(FOOTNOTE_ALLOWED_DOMAINS="example.org")).notices
    offered = [found for request in claude.requests for found in request["tools"] if "type" in found]
    assert all(found["allowed_domains"] == ["example.org"] for found in offered)
    assert all("url_sources" in found for found in offered if found["name"] == "web_fetch")


async def test_allowed_domain_that_blocks_the_crawler_is_left_out(ask, claude):
    complaint = "The following domains are not accessible to our user agent: ['closed.example']."
    claude.will_refuse(400, "invalid_request_error", complaint)
    report = await ask(FOOTNOTE_ALLOWED_DOMAINS="closed.example,example.org")
    assert "domains_dropped" in report.notices
    assert tool(claude.requests[1], "web_search")["allowed_domains"] == ["example.org"]

    claude.will_refuse(400, "invalid_request_error", complaint)
    assert await failure_of(ask(FOOTNOTE_ALLOWED_DOMAINS="closed.example")) == "domains_closed"


async def test_rejected_continuation_is_answered_from_what_was_read(ask, claude):
    claude.will(fetch(SPEC), stop="pause_turn")
    claude.will_refuse(400, "invalid_request_error", "prompt is too long")
    claude.will(say("25 s", IDLE))
    report = await ask(SPEC)
    assert (report.answer, report.notices) == ("25 s [1]", ["stopped_early"])


async def test_answer_that_cites_nothing_gets_the_closing_request(ask, claude):
    claude.will(fetch(GUIDE), fetch(SPEC), say("It is 25 s."))
    claude.will(say("25 s", IDLE))
    report = await ask(f"{GUIDE} {SPEC}")
    assert (report.answer, report.notices) == ("25 s [1]", [])
    assert (report.footnotes[0].url, report.footnotes[0].status) == (SPEC, "found")
    assert "tools" not in claude.requests[1]
    assert "It is 25 s." not in json.dumps(claude.requests[1])


@pytest.mark.parametrize("closing_fails", [False, True])
async def test_closing_request_is_used_once_and_then_the_answer_says_it_has_no_source(ask, claude, closing_fails):
    claude.will(fetch(SPEC), say("It is 25 s."))
    if closing_fails:
        claude.will_refuse(400, "invalid_request_error")
    report = await ask(SPEC)
    assert (report.answer, report.notices, len(claude.requests)) == ("It is 25 s.", ["unsourced"], 2)


async def test_small_talk_needs_no_source_but_a_page_cannot_claim_that(ask, claude):
    claude.will(say(f"{CHAT_TAG}Hello!"))
    report = await ask("hello")
    assert (report.answer, report.notices) == ("Hello!", [])
    claude.will(search("x", SPEC), say(f"{CHAT_TAG}It is 25 s."))
    assert (await ask()).notices == ["unsourced"]


async def test_follow_up_sends_earlier_quotes_and_never_the_document(ask, claude):
    url = "https://example.org/big.pdf"
    claude.web[url] = Page(pdf("Filler that nobody quoted.", IDLE))
    claude.will(think, fetch(url), say("It is 25 s", pdf_quote(IDLE, 2)), say("."))
    first = await ask(url)
    claude.will(say("25 s, shortly"))
    claude.will(say("25 s", IDLE))
    second = await ask("shorter", [first])

    assert claude.requests[1]["messages"][1] == {"role": "assistant", "content": "It is 25 s."}
    assert "footnote 1 of answer 1" in user_text(claude.requests[1])
    assert not any(word in json.dumps(claude.requests[1:]) for word in ("base64", "signature", "Filler"))
    assert second.footnotes == first.footnotes
    assert [source.url for source in second.sources] == [url]


async def test_cost_adds_up_every_request(ask, claude):
    claude.will(search("a"), search("b"), stop="pause_turn")
    claude.will(search("c"), say("Done."))
    assert (await ask()).cost_usd == pytest.approx(claude.dollars, rel=0.05)
    assert 0.03 < claude.dollars < 0.04


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        (
            "Good. It is not so in the U.S. that ",
            " for 2.5 hours. Next!",
            "It is not so in the U.S. that it closes [1] for 2.5 hours.",
        ),
        ("Good.\n\nThese are wrong:\n\n- ", "\n\nMore soon.", "These are wrong:\n\n- it closes [1]"),
        ("", ", so let me check the guide.", "it closes [1]"),
        ("**No.** In short, ", ". One caveat. I'll check again.", "**No.** In short, it closes [1]. One caveat."),
    ],
)
async def test_claim_before_a_tool_call_keeps_what_gives_it_its_meaning(ask, claude, before, after, kept):
    claude.will(fetch(SPEC), say(before), say("it closes", IDLE), say(after), search("more"), say("Done."))
    assert (await ask(SPEC)).answer == f"{kept}\n\nDone."


async def test_earlier_quotes_do_not_replace_an_uncited_answer_to_a_new_question(ask, claude):
    claude.will(search("who", SPEC), say("The founder."))
    report = await ask("Who runs it?", [report_of("25 s [1]", note(1))])
    assert (report.answer, report.notices, len(claude.requests)) == ("The founder.", ["unsourced"], 1)


async def test_name_that_was_broken_for_claude_comes_back_whole(ask, claude):
    claude.will(say("See `docs[.]com`, not a[.]b", "docs[.]com"))
    report = await ask("shorter", [report_of("Edit it [1]", note(1, "See docs.com, not a[.]b."))])
    assert report.answer == "See `docs.com`, not a[.]b [1]"
