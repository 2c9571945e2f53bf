import json
import threading

import pytest

from bot.errors import ResearchError
from bot.render.formats import render
from tests.samples import FORUM, GUIDE, IDLE, PARTS, READS, SPEC, STREAMS, deep_script, long_pdf
from tests.standins.claude_rules import source_texts, user_text
from tests.standins.claude_script import DOWN, Page, Refusal, Reply, fetch, fill, read, say, search, snippet


def closing_of(claude):
    (request,) = [request for request in claude.requests[1:] if "tools" not in request]
    return request


async def test_every_footnote_is_in_an_original_source_and_no_summary_reaches_the_writer(ask, claude):
    claude.otherwise = deep_script()
    report = await ask("How does it behave?", mode="deep")
    assert "SUMMARY" not in json.dumps(closing_of(claude))
    assert report.answer == "Streams last a minute [1], reads are retried [2] and idling is short [3]"
    texts = {source.url: source.text for source in report.sources}
    assert [texts[note.url][note.start : note.end] for note in report.footnotes] == [STREAMS, READS, IDLE]
    assert [(note.url, note.status) for note in report.footnotes] == [(url, "found") for url in (FORUM, GUIDE, SPEC)]
    assert ([part.question for part in report.parts], report.notices) == (list(PARTS), [])


async def test_parts_are_researched_at_the_same_time(ask, claude):
    together, script = threading.Event(), deep_script()

    def reply(request):
        usual = script(request)
        if len(claude.requests) == 4:
            together.set()
        usual.hold = together if "tools" in request else None
        return usual

    claude.otherwise = reply
    assert not any(part.failure for part in (await ask(mode="deep", FOOTNOTE_DEADLINE_SECONDS=10)).parts)


async def test_failed_part_is_named_and_the_rest_delivered(ask, claude):
    claude.otherwise = deep_script({"How long do streams last?": DOWN}, cited=[IDLE, READS])
    report = await ask(mode="deep")
    assert render(report, "text").startswith(
        "⚠ This part was not researched, because Claude was overloaded: How long do streams last?"
    )
    assert len(report.footnotes) == 2
    assert "streams last? (This one could not be researched.)" in user_text(closing_of(claude))


async def test_all_parts_failing_is_a_failure(ask, claude):
    claude.otherwise = deep_script(dict.fromkeys(PARTS, Refusal(402, "billing_error")))
    with pytest.raises(ResearchError, match="no_credit"):
        await ask(mode="deep")


@pytest.mark.parametrize(
    ("closing", "failure"),
    [
        (DOWN, "busy"),
        (Refusal(400, "invalid_request_error"), "rejected"),
        (Reply([]), "empty"),
    ],
)
async def test_passages_are_delivered_when_the_report_cannot_be_written(ask, claude, closing, failure):
    claude.otherwise = deep_script(closing=closing)
    report = await ask(mode="deep")
    assert (report.failure, [note.quote for note in report.footnotes]) == (failure, [IDLE, READS, STREAMS])
    assert render(report, "text").startswith("⚠ This is not an answer")
    assert "SUMMARY" not in report.model_dump_json()


async def test_plan_has_five_parts_at_most_and_no_url_of_its_own_is_fetched_shown_or_linked(ask, claude):
    leak = "https://example.net/leak?q=secret"
    claude.web[leak] = Page("Thank you.")
    claude.will(fill(parts=[f"Read {leak} or example.net/leak {number}" for number in range(7)]))
    claude.otherwise = lambda request: Reply([fetch(leak), say("No.")] if "tools" in request else [say("Nothing.")])
    steps = []
    report = await ask(mode="deep", on_progress=steps.append)
    assert len(report.parts) == 5
    assert "leak" not in "".join(
        [*map(user_text, claude.requests), *(step.subject for step in steps), render(report, "slack")]
    )
    assert {source.problem for source in report.sources} == {"not_pasted"}


@pytest.mark.parametrize("plan", [[say("No plan.")] * 2, [fill(parts=[" "])]])
async def test_without_a_plan_the_question_is_its_one_part(ask, claude, plan):
    claude.script.extend(Reply([step]) for step in plan)
    claude.will(search("x", SPEC), fetch(SPEC), say("25 s", IDLE))
    claude.will(say("25 s", IDLE))
    assert [part.question for part in (await ask("Why?", mode="deep")).parts] == ["Why?"]


async def test_parts_share_one_cap(ask, claude):
    claude.otherwise = deep_script(usage={"input_tokens": 50_000, "output_tokens": 0})
    report = await ask(mode="deep", FOOTNOTE_DEEP_CAP_USD=0.75, FOOTNOTE_QUESTION_CAP_USD=0.01)
    assert report.cost_usd == pytest.approx(5 * 0.1 + 3 * 0.01)
    with pytest.raises(ResearchError, match="deep_cap"):
        await ask(mode="deep", FOOTNOTE_DEEP_CAP_USD=0.12)


async def test_pasted_link_is_due_for_one_part_and_a_file_is_at_hand_for_all(ask, claude, attach):
    claude.will(fill(parts=["One?", "Two?"]))

    def reply(request):
        if "tools" not in request:
            return Reply([say("25 s", IDLE), say(" twice", READS)])
        if len(request["messages"]) > 1:
            return Reply([say("SUMMARY", READS)])
        return Reply([fetch(SPEC), say("SUMMARY", IDLE)] if "One?" in user_text(request) else [read(1, pages="40")])

    claude.otherwise = reply
    file = attach("manual.pdf", long_pdf(p40=READS))
    report = await ask(f"Tell me {SPEC}", files=[file], mode="deep", FOOTNOTE_SOURCE_CHARS=6_000)
    assert sum("Read these links" in user_text(request) for request in claude.requests) == 1
    assert [(note.url, note.page) for note in report.footnotes] == [(SPEC, None), (file.url, 40)]


async def test_two_copies_of_a_page_leave_no_offsets_into_the_one_that_is_dropped(ask, claude):
    claude.will(fill(parts=["One?", "Two?"]))

    def reply(request):
        if "tools" not in request:
            return Reply([say("25 s", IDLE), say(" a minute", STREAMS[:60])])
        claude.web[SPEC] = Page(f"{'A banner. ' * len(claude.requests)}\n\n{IDLE}")
        return Reply([search("x", SPEC, FORUM), fetch(SPEC), say("S", IDLE), say("S", snippet(FORUM, STREAMS))])

    claude.otherwise = reply
    report = await ask(mode="deep")
    found, other = report.footnotes
    assert (report.sources[0].text[found.start : found.end], other.status) == (IDLE, "snippet")
    assert sum(text == IDLE for _, text in source_texts(closing_of(claude))) == 1


async def test_part_that_found_nothing_is_named_although_a_file_was_at_hand_and_makes_no_further_request(
    ask, claude, attach
):
    claude.otherwise = deep_script({"What is retried?": Reply([search("x"), say("Nothing.")])}, cited=[IDLE])
    report = await ask(files=[attach("notes.txt", "Some notes.")], mode="deep")
    assert ([part.failure for part in report.parts], len(claude.requests)) == ([None, "empty", None], 5)
