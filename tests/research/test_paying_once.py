"""What Claude bills: a document is paid for once, and a long PDF cannot break a cap."""

import json
from datetime import timedelta

import pytest

from bot.question import Post
from bot.render.formats import render
from tests.samples import IDLE, READS, SPEC, deep_script, filler, long_pdf
from tests.standins.claude_billing import paid_in_full
from tests.standins.claude_rules import source_texts, user_text
from tests.standins.claude_script import Page, Reply, fetch, say, search

MANUAL = "https://example.org/manual"


def paid(claude):
    """The input tokens that each request to the main model paid for in full."""
    return [paid_in_full(usage) for request, usage in claude.bills if "haiku" not in request["model"]]


@pytest.fixture(params=[(700, 900, 1100), (1100, 2500, 4000), (4000,)], ids=["whole", "mixed", "long"])
def contracts(attach, request):
    return [attach(f"{n}.txt", f"{IDLE}\n{filler(n, size)}\n{READS}") for n, size in enumerate(request.param)]


async def test_follow_ups_pay_in_full_for_a_tenth_of_the_first_question_at_most(ask, claude, contracts):
    history, claude.reading_usage = [], {"input_tokens": 500}
    for text, quote in (("idle connection?", IDLE), ("shorter", IDLE), ("Are reads retried?", READS)):
        claude.will(say("So it says", quote))
        post = Post(text=text, files=[] if history else contracts, author=text[:2])
        history += [post, report := await ask(post, history)]
    first, *later = paid(claude)
    assert max(later) <= first / 10
    printed = json.loads(render(report, "json"))
    assert ([cost["step"] for cost in printed["costs"]], printed["cached_share"] > 0.85) == (
        ["research", "review"],
        True,
    )
    assert sum(cost["usd"] for cost in printed["costs"]) == pytest.approx(report.cost_usd, abs=1e-5)


async def test_file_added_by_a_follow_up_leaves_the_earlier_ones_cached(ask, claude, attach, contracts):
    claude.otherwise = Reply([say("So it says", IDLE)])
    first = await ask(post := Post(text="idle?", files=contracts))
    added = Post(text="And this?", files=[attach("new.txt", filler(9, 20))])
    second = await ask(added, [post, first])
    await ask("shorter", [post, first, added, second])
    assert max(paid(claude)[1:]) <= paid(claude)[0] / 7


async def test_follow_up_after_the_cache_has_expired_gets_fewer_passages_chosen_for_it(ask, claude, attach):
    claude.otherwise = Reply([say("So it says", IDLE)])
    first = await ask(post := Post(text="idle?", files=[attach("a.txt", f"{IDLE}\n{filler(1, 4000)}")]))
    first.written_at -= timedelta(minutes=6)
    await ask("idle?", [post, first])
    assert sum(len(text) for _, text in source_texts(claude.requests[1])) < 25_000


async def test_five_parts_pay_for_a_shared_document_once_and_the_report_once_more(ask, claude, attach):
    claude.seconds_to_start = 0.2
    claude.otherwise = deep_script(parts=dict.fromkeys((f"Part {n}?" for n in range(5)), (SPEC, IDLE)), cited=[IDLE])
    text = filler(1, 1400)
    await ask(files=[attach("a.txt", text)], mode="deep")
    assert 2 <= sum(paid(claude)) / (len(text) / 2.5) < 2.3  # The rest is instructions and the fetched page.
    assert sum(tokens > len(text) / 5 for tokens in paid(claude)) == 2


@pytest.fixture
def manual(claude):
    """Claude finds a PDF of 450 pages by search, and answers once it has the passages."""
    claude.web[MANUAL] = Page(long_pdf(450, p300=IDLE))
    finds, answers = Reply([search("idle", MANUAL), fetch(MANUAL), say("Read whole.")]), Reply([say("25 s", IDLE)])
    return lambda request: answers if IDLE in user_text(request) else finds


async def test_long_pdf_found_by_search_is_read_in_passages_within_the_cap(ask, claude, manual):
    claude.otherwise = manual
    report = await ask("When is an idle connection closed?")
    assert (report.answer, report.footnotes[0].page, report.notices) == ("25 s [1]", 300, [])
    assert claude.dollars < 0.15
    assert "You began this research already" in user_text(claude.requests[1])
    assert report.cost_usd == pytest.approx(claude.dollars, abs=0.03)


async def test_parts_that_find_the_same_long_pdf_share_one_copy_within_the_cap(ask, claude, manual):
    planned = deep_script(parts=dict.fromkeys(f"Part {n}: is an idle connection closed?" for n in range(5)))
    claude.otherwise = lambda request: (planned if "format" in request.get("output_config", {}) else manual)(request)
    report = await ask("When is an idle connection closed?", mode="deep")
    assert (report.answer, len(report.sources), claude.dollars < 1) == ("25 s [1]", 1, True)


async def test_fetch_of_a_long_pdf_that_was_read_before_is_stopped_at_the_call(ask, claude, manual):
    claude.otherwise = manual
    first = await ask(post := Post(text="When is an idle connection closed?"))
    claude.web[MANUAL] = Page(long_pdf(450))
    claude.will(search("idle", MANUAL), fetch(MANUAL))
    second = await ask("And when again?", [post, first])
    assert second.sources[0].text == first.sources[0].text


async def test_stream_is_closed_at_the_page_that_would_break_the_cap(ask, claude):
    urls = [f"https://example.org/{n}" for n in range(12)]
    claude.web |= {url: Page(f"{IDLE}\n{filler(n, 1000)}") for n, url in enumerate(urls)}
    claude.will(search("idle", *urls), *map(fetch, urls), say("All twelve."))
    claude.will(say("25 s", IDLE))
    report = await ask("idle connection?", FOOTNOTE_QUESTION_CAP_USD=0.5)
    assert (report.answer, report.notices, len(report.sources) < 9) == ("25 s [1]", ["capped"], True)
    assert report.cost_usd < 1.25 * 0.5


async def test_cap_counts_the_documents_that_are_read_again_with_each_page(ask, claude, attach):
    urls = [f"https://example.org/{n}" for n in range(15)]
    claude.web |= {url: Page(filler(n, 280)) for n, url in enumerate(urls)}
    claude.will(search("idle", *urls), *map(fetch, urls), say("All fifteen."))
    claude.will(say("25 s", IDLE))
    files = [attach(f"{n}.txt", f"{IDLE}\n{filler(n, 1450)}") for n in range(3)]
    report = await ask("idle connection?", files=files, FOOTNOTE_PRICES="claude-sonnet-5-6=2/10")
    assert (report.notices, report.cost_usd < 1.25) == (["capped"], True)


async def test_found_pdf_that_cannot_be_parsed_is_named_to_claude_and_not_fetched_for_ever(ask, claude):
    claude.web[MANUAL] = Page(b"%PDF-1.4 " + bytes(50_000))
    claude.will(search("idle", MANUAL), fetch(MANUAL))
    claude.will(search("idle", SPEC), fetch(SPEC), say("25 s", IDLE))
    report = await ask("idle connection?")
    assert "- example[.]org/manual (damaged)" in user_text(claude.requests[1])
    assert (report.answer, [source.problem for source in report.sources]) == ("25 s [1]", ["damaged", None])


async def test_each_of_several_long_pdfs_is_read(ask, claude):
    urls = [f"{MANUAL}/{n}" for n in range(5)]
    claude.web |= dict.fromkeys(urls, Page(long_pdf(20, p3=IDLE)))
    claude.script.extend([*(Reply([fetch(url)]) for url in urls), Reply([say("25 s", IDLE)])])
    report = await ask(" ".join(urls))
    assert (report.notices, [source.status for source in report.sources]) == ([], ["read"] * 5)


async def test_follow_up_to_a_quoted_section_gets_passages_enough_for_its_own_question(ask, claude, attach):
    file = attach("a.md", f"# 1 Limits\n\n{IDLE}\n\n# 2 Lots\n\n{filler(1, 4000)}")
    claude.otherwise = Reply([say("So it says", IDLE)])
    first = await ask(post := Post(text="Quote section 1", files=[file]))
    await ask("Which lots have amber?", [post, first])
    sizes = [sum(len(text) for _, text in source_texts(request)) for request in claude.requests]
    assert (sizes[0] < 2_000, sizes[1] > 10_000) == (True, True)
