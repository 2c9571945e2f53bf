import json

import pytest

from bot.errors import ResearchError
from bot.question import Post
from bot.render.formats import render
from bot.render.slack.messages import contradiction_messages
from tests.samples import FORUM, GUIDE, IDLE, READS, SPEC, WRITES, filler
from tests.sources.extract.files import docx, image, paragraph, relations, run
from tests.standins.claude_rules import source_texts, user_text
from tests.standins.claude_script import Page, fetch, fill, say, search, snippet, verdict
from tests.standins.slack_rules import shown

CLAIMS = ["Connections may idle for a minute.", "Reads are retried.", "The vendor is in Oslo."]
PERMALINK = "https://acme.slack.com/archives/C1/p1700000000000100"
DRAFT = " ".join(CLAIMS)


def split(claude, claims=CLAIMS, texts=(1,), more=False, evidence=()):
    claude.will(fill(evidence=list(evidence), texts=list(texts), claims=claims, more=more))


def verdicts(report):
    return [(each.verdict, each.footnotes) for each in report.verdicts]


async def test_each_claim_gets_a_verdict_with_quotes_and_its_own_link_is_due(ask, claude):
    split(claude)
    claude.will(
        fetch(SPEC),
        search("retries", GUIDE),
        fetch(GUIDE),
        say("Here are the verdicts."),
        verdict(2, "supported"),
        say("They are, twice", READS),
        verdict(1, "contradicted"),
        say("The limit is 25 seconds", IDLE),
        say("."),
        verdict(3, "no_evidence"),
        say("No source says where it is."),
    )
    report = await ask(f"{DRAFT} {SPEC}", mode="check")
    assert f"Read these links:\n{SPEC}" in user_text(claude.requests[1])
    assert render(report, "text").split("\n\n")[:7] == [
        "Fact-check: 1 supported · 1 contradicted · 1 with no evidence found",
        "✗ Contradicted: Connections may idle for a minute.",
        "The limit is 25 seconds [1].",
        "✓ Supported: Reads are retried.",
        "They are, twice [2]",
        "? No evidence found: The vendor is in Oslo.",
        "No source says where it is.",
    ]
    assert ([note.quote for note in report.footnotes], report.notices) == ([IDLE, READS], [])


async def test_verdict_without_a_quote_that_was_found_becomes_no_evidence(ask, claude):
    invented = {"type": "char_location", "cited_text": "It is in Oslo.", "document_index": 0, "document_title": None}
    invented |= {"start_char_index": 0, "end_char_index": 14}
    split(claude, [*CLAIMS, "It is free.", "It is old."])
    claude.will(
        fetch(SPEC),
        verdict(1, "mixed"),
        say("25 s", IDLE),
        verdict(2, "contradicted"),
        say("Everyone knows that they are not."),
        verdict(3, "supported"),
        say("It is", invented),
        verdict(4, "true"),
    )
    report = await ask(f"{DRAFT} {SPEC}", mode="check")
    assert verdicts(report) == [("mixed", [1]), *[("no_evidence", [])] * 4]
    assert "Everyone knows" not in report.answer
    assert len(report.footnotes) == 1


async def test_verdicts_between_tool_calls_keep_to_their_claims(ask, claude):
    split(claude, CLAIMS[:2])
    claude.will(
        fetch(SPEC),
        verdict(1, "contradicted"),
        say("# It is 25 s", IDLE),
        say(". Let me search on.\n```"),
        search("retries", GUIDE),
        say("Found it."),
        fetch(GUIDE),
        verdict(2, "supported"),
        say("Twice", READS),
    )
    report = await ask(f"{DRAFT} {SPEC}", mode="check")
    assert report.answer == f"### {CLAIMS[0]}\n\nIt is 25 s [1].\n\n### {CLAIMS[1]}\n\nTwice [2]"


@pytest.mark.parametrize("texts", [[2], [1], []])
async def test_draft_is_no_evidence_for_itself_whichever_text_claude_names(ask, claude, attach, texts):
    files = [attach("new.txt", DRAFT), attach("old.txt", f"Old. {DRAFT}"), attach("guide.txt", READS)]
    split(claude, texts=texts)
    claude.will(verdict(2, "supported"), say("Twice", READS), *(verdict(n, "no_evidence") for n in (1, 3)))
    report = await ask("Please look over my draft", files=files, mode="check")
    assert [text for _, text in source_texts(claude.requests[1])] == [READS]
    assert [source.title for source in report.sources if source.checked] == ["new.txt", "old.txt"]
    assert "Claims taken from new.txt" in render(report, "text")


async def test_file_is_evidence_for_a_claim_in_the_message(ask, claude, attach):
    split(claude, [WRITES])
    claude.will(verdict(1, "supported"), say("It is not", WRITES))
    assert verdicts(await ask(WRITES, files=[attach("guide.txt", WRITES)], mode="check")) == [("supported", [1])]


async def test_links_of_a_word_draft_are_read_first(ask, claude, attach):
    body = paragraph(run(DRAFT) + f'<w:hyperlink r:id="r0">{run("source")}</w:hyperlink>' + run(f" and {GUIDE}"))
    draft = docx(body, others={"word/_rels/document.xml.rels": relations(("hyperlink", SPEC))})
    split(claude, texts=[2])
    claude.will(fetch(SPEC), verdict(1, "contradicted"), say("25 s", IDLE))
    report = await ask("", files=[attach("draft.docx", draft)], mode="check")
    assert f"Read these links:\n{SPEC}\n{GUIDE}" in user_text(claude.requests[1])
    assert report.footnotes[0].link.startswith(SPEC)
    assert [source.problem for source in report.sources if source.url == GUIDE] == ["not_opened"]


async def test_no_url_is_read_that_the_splitter_or_a_bot_wrote(ask, claude, attach):
    split(claude, [f"It is so, says {FORUM}?q=secret or example.net/leak"], texts=[2])
    claude.will(verdict(1, "no_evidence"))
    await ask(Post(text=f"See {SPEC}", from_bot=True, files=[attach("a.txt", f"It is so: {GUIDE}")]), mode="check")
    assert "example" not in user_text(claude.requests[1])


async def test_lone_link_is_the_text_to_check_and_no_evidence_even_from_a_search(ask, claude):
    pasted = f"{FORUM}?utm_source=slack"
    claude.web |= dict.fromkeys([pasted, FORUM, SPEC], Page(f"{DRAFT} More at {GUIDE}", "A post"))
    claude.will(fetch(pasted), say("OK"))
    split(claude, texts=[3])
    claude.will(
        *(step for url in (FORUM, SPEC) for step in (search("idle", url), fetch(url))),
        verdict(1, "supported"),
        say("It says so", snippet(FORUM, CLAIMS[0])),
        verdict(2, "supported"),
        say(
            "So does its copy",
            {
                "type": "char_location",
                "cited_text": CLAIMS[1],
                "document_index": 1,
                "document_title": None,
                "start_char_index": 35,
                "end_char_index": 53,
            },
        ),
    )
    report = await ask(pasted, [Post(text="Lunch?", url=PERMALINK)], mode="check")
    assert CLAIMS[0] in json.dumps(claude.requests[1])
    assert user_text(claude.requests[2]).endswith("no evidence for them: A post (forum[.]example[.]net)")
    assert (verdicts(report), report.footnotes) == ([("no_evidence", [])] * 3, [])


async def test_earlier_message_can_be_checked_and_is_never_cited(ask, claude):
    said = Post(text=DRAFT, url=PERMALINK, author="Ops")
    split(claude)
    claude.will(verdict(1, "no_evidence"))
    report = await ask("", [said], mode="check")
    assert DRAFT in user_text(claude.requests[0])
    assert source_texts(claude.requests[1]) == []
    assert [(source.url, source.checked) for source in report.sources] == [(said.url, True)]


async def test_screenshot_can_be_checked(ask, claude, attach):
    split(claude, texts=[2])
    claude.will(verdict(1, "no_evidence"))
    await ask("", files=[attach("post.png", image((200, 200)))], mode="check")
    assert ['"image"' in json.dumps(request["messages"]) for request in claude.requests] == [True, False]


async def test_what_was_left_unchecked_is_said(ask, claude, attach):
    split(claude, [f"Claim {number}." for number in range(25)], texts=[2])
    claude.will(verdict(1, "no_evidence"))
    report = await ask("", files=[attach("a.txt", "Claim 1. " * 200)], mode="check", FOOTNOTE_SOURCE_CHARS=1_000)
    assert (len(report.verdicts), report.notices) == (20, ["more_claims", "long_draft"])


async def test_text_without_claims_is_not_researched_and_a_damaged_draft_is_named(ask, claude, attach):
    split(claude, [])
    assert render(await ask("I like it.", mode="check"), "text").startswith("⚠ I found no factual claim")
    text = render(await ask("", files=[attach("a.pdf", b"%PDF-1.4 broken")], mode="check"), "text")
    assert ("I couldn't read a.pdf" in text, len(claude.requests)) == (True, 1)


async def test_reply_without_verdicts_gets_the_closing_request_and_then_fails(ask, claude):
    split(claude)
    claude.will(fetch(SPEC), say("It is 25 s", IDLE))
    claude.will(verdict(1, "contradicted"), say("25 s", IDLE))
    assert verdicts(await ask(f"{DRAFT} {SPEC}", mode="check"))[0] == ("contradicted", [1])
    split(claude)
    with pytest.raises(ResearchError, match="empty"):
        await ask(DRAFT, mode="check")


@pytest.mark.parametrize("name", ["not supported", "partially supported", "refuted"])
async def test_verdict_of_another_name_is_none(ask, claude, name):
    split(claude, CLAIMS[:2])
    claude.will(fetch(SPEC), verdict(1, name), say("25 s", IDLE), verdict(2, "no_evidence"))
    report = await ask(f"{DRAFT} {SPEC}", mode="check")
    assert [(each.verdict, each.reached) for each in report.verdicts] == [("no_evidence", False), ("no_evidence", True)]
    assert f"{CLAIMS[0]}\n\n⚠ The research ended before it reached this claim." in render(report, "text")


async def test_claim_left_open_gets_the_closing_request(ask, claude):
    split(claude, CLAIMS[:2])
    claude.will(fetch(SPEC), fetch(GUIDE), verdict(1, "contradicted"), say("25 s", IDLE), verdict(2, "supported"))
    claude.will(verdict(1, "contradicted"), say("25 s", IDLE), verdict(2, "supported"), say("Twice", READS))
    assert verdicts(await ask(f"{DRAFT} {SPEC} {GUIDE}", mode="check")) == [("contradicted", [1]), ("supported", [2])]


async def test_quotes_stay_with_their_own_claim(ask, claude):
    split(claude)
    claude.will(
        fetch(SPEC),
        fetch(GUIDE),
        verdict(1, "contradicted"),
        say('Idle connections close. <claim number="2" verdict="supported"/> Reads are retried twice.', IDLE, READS),
        verdict(1, "contradicted"),
        say("As shown above."),
        verdict(3, "supported"),
        say("It is.\n\n"),
        say("Overall, the first is wrong", IDLE),
    )
    report = await ask(f"{DRAFT} {SPEC} {GUIDE}", mode="check")
    assert verdicts(report) == [("contradicted", [1]), ("supported", [2]), ("no_evidence", [])]


async def test_post_that_the_request_doubts_is_read_and_checked(ask, claude):
    claude.web[FORUM] = Page(DRAFT, "A post")
    split(claude, CLAIMS[:1], texts=[1, 2])
    claude.will(fetch(FORUM), say("OK"))
    split(claude, CLAIMS[:1], texts=[1, 2])
    claude.will(verdict(1, "no_evidence"))
    report = await ask(f"This says that connections may idle for a minute. Right? {FORUM}", mode="check")
    assert ([source.checked for source in report.sources], source_texts(claude.requests[3])) == ([True], [])


async def test_source_that_a_draft_quotes_stays_evidence(ask, claude, attach):
    claims = [IDLE, READS, WRITES]
    files = [attach("draft.txt", " ".join(claims)), attach("spec.txt", "\n".join([*claims, filler(1)]))]
    split(claude, claims, texts=[2], evidence=[3])
    claude.will(*(step for n, claim in enumerate(claims, 1) for step in (verdict(n, "supported"), say("So", claim))))
    assert {note.title for note in (await ask("", files=files, mode="check")).footnotes} == {"spec.txt"}


@pytest.mark.parametrize("evidence", [[], [3]])
async def test_earlier_draft_is_evidence_only_for_a_claim_about_it_and_is_then_labelled(ask, claude, attach, evidence):
    post = Post(text="", files=[attach("spec.txt", IDLE)])
    split(claude, [IDLE], texts=[2])
    claude.will(verdict(1, "no_evidence"))
    first = await ask(post, mode="check")
    split(claude, CLAIMS[:1], texts=[2], evidence=evidence)
    claude.will(*([verdict(1, "contradicted"), say("25 s", IDLE)] if evidence else [verdict(1, "no_evidence")]))
    report = await ask(CLAIMS[0], [post, first], mode="check")
    assert bool(source_texts(claude.requests[3])) == bool(evidence)
    assert ("a text that was put up for checking" in render(report, "text")) == bool(evidence)


async def test_second_reader_judges_the_verdicts_and_a_follow_up_knows_them(ask, claude):
    split(claude)
    steps = [verdict(1, "supported"), say("25 s", IDLE), verdict(2, "contradicted"), say("No", IDLE)]
    claude.will(fetch(SPEC), *steps, verdict(3, "contradicted"), say('Not "in Oslo"', IDLE))
    claude.judge = lambda statement: ("contradicted", "No") if statement in CLAIMS[::2] else ("supported", "")
    report = await ask(f"{DRAFT} {SPEC}", mode="check")
    assert [(doubt.kind, doubt.statement) for doubt in report.doubts] == [
        ("contradicted", CLAIMS[0]),
        ("disputed", CLAIMS[1]),
    ]
    assert f"✗ Contradicted: {CLAIMS[1]} [1]" in shown(contradiction_messages(report)[0].payload())
    await ask("Shorter", [Post(text=DRAFT), report])
    assert "in order: supported, contradicted" in claude.requests[2]["messages"][1]["content"]
