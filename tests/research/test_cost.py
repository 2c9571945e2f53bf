import pytest

from bot.errors import ResearchError
from bot.render.formats import render
from tests.samples import IDLE, SPEC, filler, long_pdf, pdf
from tests.standins.claude_rules import source_texts
from tests.standins.claude_script import Page, Refusal, Reply, fetch, pdf_quote, read, say, search

USAGE = {
    "input_tokens": 1_000,
    "cache_creation_input_tokens": 20_000,
    "cache_read_input_tokens": 100_000,
    "output_tokens": 500,
    "server_tool_use": {"web_search_requests": 2, "web_fetch_requests": 0},
}


async def test_own_price_counts_the_cache_and_the_searches(ask, claude):
    claude.will(say("Done."), usage=USAGE)
    report = await ask(FOOTNOTE_MODEL="a-gateway-model", FOOTNOTE_PRICES="other=1/1, a-gateway-model=3/15")
    assert report.cost_usd == pytest.approx((1_000 + 25_000 + 10_000) * 3e-6 + 500 * 15e-6 + 0.02)


async def test_refused_request_is_free_and_one_that_broke_off_is_estimated(ask, claude):
    claude.otherwise = Reply([say("Done.")], usage={"input_tokens": 0, "output_tokens": 0})
    claude.will_refuse(529, "overloaded_error")
    assert (await ask()).cost_usd == 0
    claude.will(search("a"), search("b"), fault="broken", seconds=0.1)
    assert 0.035 < (await ask()).cost_usd < 0.06


async def test_scan_is_counted_at_the_fast_models_price(ask, claude, attach):
    free = {"input_tokens": 0, "output_tokens": 0}
    claude.will(read(1, scan="x"), usage=free)
    claude.will(say("25 s", IDLE), usage=free)
    claude.scan_faults.append(Reply([say('{"passages": []}')], usage={"input_tokens": 50_000, "output_tokens": 0}))
    report = await ask("idle?", files=[attach("a.pdf", long_pdf(p9=IDLE))], FOOTNOTE_SOURCE_CHARS=6_000)
    assert report.cost_usd == pytest.approx(0.005)


async def test_near_the_cap_the_closing_request_answers_from_what_was_read(ask, claude):
    claude.will(fetch(SPEC), search("more"), stop="pause_turn", usage={"input_tokens": 480_000})
    claude.will(say("25 s", IDLE))
    report = await ask(SPEC)
    assert (report.answer, report.notices, "tools" in claude.requests[1]) == ("25 s [1]", ["capped"], False)
    assert claude.requests[1]["max_tokens"] == 8_000
    assert "⚠ A spending cap was reached" in render(report, "text")


async def test_broken_streams_are_not_retried_beyond_the_cap(ask, claude):
    claude.otherwise = Reply([say("Half")], fault="broken", usage={"input_tokens": 300_000}, seconds=0.1)
    with pytest.raises(ResearchError, match="question_cap"):
        await ask()
    assert len(claude.requests) == 2


async def test_answer_that_is_complete_gets_no_closing_request_beyond_the_cap(ask, claude):
    claude.will(fetch(SPEC), say("It is 25 s."), usage={"input_tokens": 600_000})
    claude.otherwise = Refusal(500, "api_error")
    assert ((await ask(SPEC)).notices, len(claude.requests)) == (["unsourced", "capped"], 1)


async def test_small_cap_gives_a_request_less_text(ask, claude, attach):
    claude.will(say("25 s", IDLE))
    report = await ask("idle?", files=[attach("a.txt", f"{filler(1, 1400)}\n{IDLE}")], FOOTNOTE_QUESTION_CAP_USD=0.08)
    (request,) = claude.requests
    assert sum(len(text) for _, text in source_texts(request)) < 75_000
    assert (report.notices, report.sources[0].problem) == (["capped"], "passages")


async def test_fetched_pdf_is_estimated_by_its_pages_and_not_its_size(ask, claude):
    claude.web[SPEC] = Page(pdf(IDLE) + b"\n%" + b"x" * 2_500_000)
    claude.will(fetch(SPEC), fault="overloaded", usage={"input_tokens": 2_000})
    claude.will(fetch(SPEC), stop="pause_turn", usage={"input_tokens": 8_000})
    claude.will(say("25 s", pdf_quote(IDLE, 1)), usage={"input_tokens": 1_000})
    report = await ask(SPEC)
    assert (report.notices, report.cost_usd < 0.1) == ([], True)


async def test_files_that_fit_the_cap_go_whole_and_continuations_count_as_cached(ask, claude, attach):
    files = [attach(f"{number}.txt", f"第{number}条规定付款期限。" * 7_000) for number in range(3)]
    claude.will(search("a"), stop="pause_turn", usage={"input_tokens": 0, "cache_creation_input_tokens": 210_000})
    claude.will(say("是", "第1条"), usage={"input_tokens": 0, "cache_read_input_tokens": 210_000})
    report = await ask("期限?", files=files)
    assert (report.notices, [source.status for source in report.sources]) == ([], ["read"] * 3)
