"""What a request tells Claude about its sources and its limits, and replies that rework or quote."""

import pytest

from bot.content import Content, Heading
from bot.question import Post
from bot.render.formats import render
from bot.report import Doubt
from bot.research.retrieval.sections import named_sections
from tests.samples import IDLE, READS, SPEC, WRITES, deep_script, filler, note, pdf, report_of
from tests.standins.claude_rules import source_texts, user_text
from tests.standins.claude_script import Page, Reply, fetch, say

CLAUSES = "Contents\n6. Fees\n7. Term\n8. Law\n\n"
CLAUSES += f"6. Fees\n6.1 Pay.\n7. Term\n7.1 {IDLE}\n7.2 {READS}\n7 days pass.\n8. Law\nIt is."


@pytest.mark.parametrize("reply", ["<chat/>Please forward it.", "I can't see this channel's other messages."])
async def test_honest_i_cannot_see_that_gets_no_warning_and_no_button(ask, claude, reply):
    claude.will(say(reply))
    report = await ask("What did we decide in this channel?")
    assert "You cannot see or search the channel's other messages" in claude.requests[0]["system"][0]["text"]
    assert (report.notices, report.second_reading, claude.readings) == ([], None, [])


async def test_claude_is_told_the_unread_files_the_marks_and_each_stored_copys_date(ask, claude, attach):
    files = [attach(f"part-{number}.txt", f"{IDLE} {number}") for number in range(12)]
    first = await ask(post := Post(text="How long?", files=files))
    assert "- part-10.txt (too many files)\n- part-11.txt (too many files)" in user_text(claude.requests[0])
    first.doubts = [Doubt(kind="beyond", statement="An answer.", reason="It says less.", position=0)]
    first.sources[0].retrieved_at = first.sources[0].retrieved_at.replace(year=2026, month=12, day=28)
    await ask("Sure?", [post, first])
    request = claude.requests[-1]
    assert "part-0.txt. Passages: 1. Attached whole. This copy was read on 2026-12-28." in user_text(request)
    assert "this statement of your last answer: An answer. The reason: It says less." in user_text(request)


async def test_source_that_was_given_whole_needs_no_scan(ask, claude, attach):
    claude.will(say("It says nothing of price, only of idling", IDLE), say("<absent/>"))
    await ask("Price?", files=[attach("a.txt", IDLE)])
    assert '"attached whole" needs no read_source and no scan' in claude.requests[0]["system"][0]["text"]
    assert (claude.scans, len(claude.requests)) == ([], 1)


async def test_code_and_file_names_arrive_unchanged(ask, claude, attach):
    text = "Call scale.foo or System.IO as severance.md and setup.py say."
    await ask(files=[attach("notes.md", f"{text} See https://example.org/a or example.org/b.")])
    assert source_texts(claude.requests[0])[0] == (
        "Source 1: notes.md",
        f"{text} See https[://]example[.]org/a or example[.]org/b.",
    )


async def test_planner_sees_a_pages_prose_and_not_its_menu(ask, claude):
    menu = "".join(f"* [Product number {n}](https://example.org/{n})\n" for n in range(200))
    claude.web[SPEC] = Page(f"{menu}\n{IDLE}")
    claude.will(fetch(SPEC), say("25 s", IDLE))
    first = await ask(SPEC)
    claude.otherwise = deep_script()
    await ask("Tell me more", [first], mode="deep")
    assert (IDLE in user_text(claude.requests[1]), "Product" in user_text(claude.requests[1])) == (True, False)


@pytest.mark.parametrize(
    ("text", "reply", "reworks", "language"),
    [
        ("shorter please", "25 s", True, "en"),
        ("in Hebrew", "השער סוגר חיבור gateway", True, "he"),
        ("As a limerick", "<rework/>There once was a gate", True, "en"),
        ("Is that long?", "No", False, "en"),
    ],
)
async def test_report_knows_that_it_reworks_an_answer_and_takes_that_answers_language(
    ask, claude, text, reply, reworks, language
):
    claude.will(say(reply, IDLE))
    report = await ask(text, [report_of("It is 25 s [1]", note(1))])
    assert (report.reworks, report.language, "<" in report.answer) == (reworks, language, False)


@pytest.mark.parametrize(
    ("question", "section"),
    [
        ("Quote section 7.", f"7. Term\n7.1 {IDLE}\n7.2 {READS}\n7 days pass.\n"),
        ("What does clause 7.1 mean?", f"7.1 {IDLE}\n"),
        ("צטט את סעיף 6.1", "6.1 Pay.\n"),
        ("Quote 6.1", "6.1 Pay.\n"),
        ("Is section 9 there?", None),
        ("What happens after 7 days?", None),
    ],
)
def test_section_is_found_by_its_numbered_line(question, section):
    found = [CLAUSES[start:end] for start, end in named_sections(Content(text=CLAUSES), question)]
    assert found == ([section] if section else [])


def test_section_is_found_by_the_outline_whose_titles_may_lack_the_numbers():
    text = "7 Term\nA.\n7.1 Start\nB.\n8 Law\nC."
    outline = [
        Heading(level=n, title=title, offset=text.index(title) - 2 * n)
        for n, title in ((1, "Term"), (2, "Start"), (1, "Law"))
    ]
    assert list(named_sections(Content(text=text, outline=outline), "Quote chapter 7")) == [(0, text.index("8"))]


async def test_section_that_is_asked_for_is_sent_and_shown_once_as_the_sources_words(ask, claude, attach):
    first, second = " ".join(filler(77, 8).split()), f"{WRITES} {READS}"
    text = (
        f"# 6 Section notes\n\n{filler(1, 1500)}\n\n# 7 Limits\n\n{first}\n\n{second}\n\n# 8 More\n\n{filler(2, 1500)}"
    )
    claude.will(
        say("Section 7 reads:\n\n> "), say(first, first), say("\n\n> "), say(second, second), say("\n\nThat is all.")
    )
    report = await ask("Quote section 7", files=[attach("manual.md", text)], FOOTNOTE_SOURCE_CHARS=6_000)
    assert report.answer == "Section 7 reads: [1]\n\nThat is all."
    assert [footnote.quote for footnote in report.footnotes] == [f"7 Limits\n{first} {second}"]
    assert "Lot 1x0 " not in user_text(claude.requests[0])
    assert " ".join(render(report, "text").split()).count(first) == 1


def test_several_sections_can_be_named_at_once():
    assert len(list(named_sections(Content(text=CLAUSES), "Compare sections 6, 7 and 8"))) == 3


async def test_first_sentence_of_a_named_section_brings_all_of_it_page_by_page(ask, claude, attach):
    claude.will(say("<verbatim/>Section 2 reads:\n\n"), say(IDLE, IDLE))
    file = attach("terms.pdf", pdf(f"1. Start\nIt starts.\n2. Limits\n{IDLE}", f"{READS}\n3. End\nIt ends."))
    report = await ask("What are the exact words of section 2?", files=[file])
    assert [(note.page, " ".join(note.quote.split())) for note in report.footnotes] == [
        (1, f"2. Limits {IDLE}"),
        (2, READS),
    ]


async def test_answer_that_is_only_the_quoted_sentence_is_kept(ask, claude, attach):
    claude.will(say(IDLE, IDLE))
    assert (await ask("Quote the idle rule", files=[attach("a.txt", IDLE)])).answer == f"{IDLE} [1]"


async def test_answer_that_a_whole_source_lacks_something_is_neither_warned_of_nor_paid_for_again(ask, claude, attach):
    claude.will(say("**The contract does not mention GDPR.**<absent/>"))
    text = render(await ask("GDPR?", files=[attach("a.txt", IDLE)]), "text")
    assert ("⚠" in text, "Read whole, and not quoted: a.txt." in text, len(claude.requests)) == (False, True, 1)


async def test_i_cannot_see_that_is_honest_beside_a_file_too_but_the_tag_alone_is_not_enough(ask, claude, attach):
    claude.script.extend(Reply([say(text)]) for text in ("<chat/>I can't see this channel.", "<chat/>Pay now."))
    files = [attach("a.txt", IDLE)]
    assert [(await ask("As we decided?", files=files)).notices for _ in range(2)] == [[], ["unsourced"]]
