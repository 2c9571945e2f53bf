"""A quote means what its source means: whole sentences, lists with their lead-ins, cells with their labels."""

import textwrap

import pytest

from bot.render.formats import render
from bot.render.slack.messages import report_messages
from tests.samples import SPEC, filler, html_page, pdf
from tests.sources.extract.files import docx, paragraph
from tests.standins.claude_script import Page, fetch, say

PARTIES = ", ".join(f"its {word} in any country" for word in ("officers", "agents", "heirs", "lenders", "insurers") * 3)
CAP = (
    f"In no event shall Acme Pty. Ltd. or {PARTIES} (see Sec. 4. Parties) be liable to the Buyer for indirect damages "
    "of any kind, even if it was told of them."
)
LIABLE = "be liable to the Buyer for indirect damages"


@pytest.fixture
def quoted(ask, claude):
    """The footnotes of claims, each given with what it cites, on a fetched page."""

    async def run(page, *claims):
        claude.web[SPEC] = Page(page, "Terms")
        claude.will(fetch(SPEC), *(say(f"{claim} ", *passages) for claim, *passages in claims))
        return (await ask(SPEC)).footnotes

    return run


@pytest.mark.parametrize("width", [30, 72, 5000])
async def test_sentence_is_whole_however_it_is_wrapped_and_whichever_part_is_cited(ask, claude, attach, width):
    text = "\n".join(textwrap.wrap(f"Prices are fixed. {CAP} Notices are written.", width))
    for name, data in (("terms.txt", text), ("terms.pdf", pdf(text)))[: 1 if width > 100 else 2]:
        claude.will(say("Acme owes no indirect damages", "indirect"))
        assert (await ask(files=[attach(name, data)])).footnotes[0].quote == CAP


@pytest.mark.parametrize(
    ("sentence", "cited"),
    [
        (CAP, LIABLE),
        (CAP.upper().replace("PTY. LTD.", "INC."), LIABLE.upper()),
        ("Nobody may (a) copy the work; (b) sell the work; or (c) lend the work.", "(b) sell the work"),
        ('It is untrue that "the dam is safe. It was tested." as they say.', "It was tested."),
        ("Keine Haftung besteht gem. Abs. 3 bzw. am 3. Oktober für Schäden.", "Oktober für Schäden."),
        ("אין לפי ס. 5 לחוק כל אחריות לנזק.", "לחוק כל אחריות לנזק."),
        ("除非另有约定，不得转让；可以出租。", "可以出租。"),
    ],
)
async def test_cited_words_grow_to_their_sentence_in_any_language(quoted, sentence, cited):
    (footnote,) = await quoted(f"Prices are fixed. {sentence}\n\nNotices are written.", (cited, cited))
    assert footnote.quote == sentence


async def test_sentence_is_whole_where_a_passage_of_a_long_source_ends_in_it(ask, claude, attach):
    sentence = CAP.replace(PARTIES, f"{PARTIES}, {PARTIES}").replace("Pty. Ltd. ", "").replace("Sec. 4. ", "")
    text = " ".join([*filler(1, 300).split("\n"), sentence, *filler(2, 300).split("\n")])
    claude.will(say("No indirect damages", "indirect damages"))
    report = await ask("indirect damages?", files=[attach("terms.txt", text)], FOOTNOTE_SOURCE_CHARS=1000)
    assert report.footnotes[0].quote == sentence


async def test_longer_sentence_keeps_its_opening_and_the_claims_own_part_and_is_cut_between_clauses(quoted):
    duties = "; ".join(f"the Buyer shall keep ledger {number} in good order at all times" for number in range(30))
    own = f"the Buyer shall never, whatever {PARTIES} may say, export the turbines"
    sentence = f"Unless the Seller agrees in writing, these duties apply: {duties}; {own}; {duties}."
    (footnote,) = await quoted(sentence, ("Turbines may not be exported", sentence))
    assert footnote.quote.startswith("Unless the Seller agrees in writing, these duties apply: ")
    assert all(words in footnote.quote for words in ("the Buyer shall never,", "export the turbines;"))
    assert len(footnote.quote) < 1_230
    assert all(part[-1] in ",;:." and f" {part}" in f" {sentence}" for part in footnote.quote.split(" … "))


@pytest.mark.parametrize(
    ("page", "quote"),
    [
        ("Intro. These are not covered:\n\n- Fire\n- Floods\n- Theft", "Intro. These are not covered: … Floods"),
        ("These are not covered:\n* Floods\n* Theft", "These are not covered: Floods"),
        ("## Not covered\n\n1. Fire.\n2. Floods.", "Not covered … Floods."),
        ("It excludes these.\n\n- Fire\n\n  Even small ones.\n- Floods", "It excludes these. … Floods"),
        ("Terms:\n- Covered\n  - Fire\n- Not covered\n  - War\n  - Floods", "Terms: … Not covered … Floods"),
        ("It excludes:\n\n(a) war:\n\n(i) civil;\n\n(ii) other; and\n\n(b) Floods.", "It excludes: … (b) Floods."),
        ("It excludes:\n\n(a) Floods; and\n\n(b) war.", "It excludes: (a) Floods; and …"),
        ("It excludes these: (a) War is out. (b) Floods are out.", "It excludes these: … (b) Floods are out."),
        ("אלה אינם מכוסים:\n\nא. אש\n\nב. Floods", "אלה אינם מכוסים: … ב. Floods"),
        ("Not covered:\n\nFire\n\nFloods", "Not covered: Fire\nFloods"),
        ("This is a myth:\n\nIt never rains. Floods are rare.", "This is a myth: … Floods are rare."),
        ("Covered:\n\n- Fire\n\nFloods are rare.", "Floods are rare."),
        ("Title\n\n1. Scope. All is covered.\n\n2. Water damage. Floods are not.", "Floods are not."),
    ],
)
async def test_item_comes_with_its_lead_in_and_no_other(quoted, page, quote):
    (footnote,) = await quoted(page, ("Floods", "Floods"))
    assert footnote.quote == quote


async def test_lead_in_comes_with_the_items_that_were_cited(quoted):
    lead_in = "The Seller may terminate this agreement upon any of the following events:"
    items = [f"- The Buyer {act}, and {PARTIES[:90]} know of it." for act in ("defaults", "merges", "moves", "folds")]
    page = "\n".join([lead_in, "", *items])

    def acts(footnote):
        assert footnote.quote.startswith(lead_in)
        return [act for act in ("defaults", "merges", "moves", "folds") if act in footnote.quote]

    claim = "The seller may terminate on certain events"
    assert list(map(acts, await quoted(page, (claim, page[: page.index(items[3])])))) == [
        ["defaults", "merges", "moves"]
    ]
    assert list(map(acts, await quoted(page, (claim, lead_in, items[1], items[3])))) == [["merges", "folds"]]
    (alone,) = await quoted(page, (claim, lead_in))
    assert (acts(alone), alone.quote[-2:]) == (["defaults", "merges"], " …")


async def test_lists_of_web_pages_and_word_files_keep_their_lead_ins(ask, claude, attach):
    nested = html_page("Cover") + "<ul><li>Covered<ul><li>Fire</ul><li>Not covered<ul><li>War<li>Floods</ul></ul>"
    lines = docx("".join(map(paragraph, ["It excludes:", "war;", "theft; or", "Floods of any kind."])))
    for name, data, ending in (("a.html", nested, "Not covered … Floods"), ("a.docx", lines, "It excludes: … Floods")):
        claude.will(say("Floods", "Floods"))
        assert ending in (await ask(files=[attach(name, data)])).footnotes[0].quote


HEADINGS = ["Plan", "Price", "Seats", "Storage", "Support", "Retention"]
TEAM = ["Team", "$12", "10", "5 GB", "By email. Nobody answers at weekends.", "30 days"]
WORDY = [TEAM[0], *(f"{cell} {filler(1, 1)}" for cell in TEAM[1:])]


def table(*rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [HEADINGS, ["---"] * 6, ["Free", *"00000"], *rows])


async def test_cell_comes_with_its_rows_label_and_its_own_heading(quoted):
    (footnote,) = await quoted(table(TEAM), ("No help at weekends", "Nobody answers at weekends."))
    assert (footnote.quote, footnote.columns) == (f"Team … {TEAM[4]} …", "Support")
    (footnote,) = await quoted(table(WORDY), ("Team is $12, with 30 days of retention", " | ".join(WORDY)))
    assert (footnote.quote, footnote.columns) == (f"Team | {WORDY[1]} … {WORDY[5]}", "Plan | Price … Retention")
    (footnote,) = await quoted(table(TEAM), ("המסלול הזה זול", " | ".join(TEAM)))
    assert (footnote.quote, footnote.columns) == (" | ".join(TEAM), " | ".join(HEADINGS))


@pytest.mark.parametrize("name", ["plans.csv", "plans.md"])
async def test_cell_of_a_files_wide_table_has_its_label_and_heading(ask, claude, attach, name):
    text = table(WORDY) if name.endswith("md") else "\n".join('"' + '","'.join(row) + '"' for row in [HEADINGS, WORDY])
    claude.will(say("Nobody answers at weekends", "weekends"))
    assert f"[1] Team … {WORDY[4]} …  column: Support\n" in render(await ask(files=[attach(name, text)]), "text")


async def test_passages_of_different_claims_stay_apart_and_long_quotes_get_their_own_message(ask, claude):
    first, second = CAP, f"Refunds to {PARTIES} are made within a week."
    claude.web[SPEC] = Page(f"{first} It is so. {second}")
    claude.will(
        fetch(SPEC),
        say("Acme is not liable for indirect damages", f"{first} It is so."),
        say(". Refunds are made within a week", f"It is so. {second}"),
    )
    report = await ask(SPEC)
    assert [footnote.quote for footnote in report.footnotes] == [first, second]
    answer, quotes = (str(message.blocks) for message in report_messages(report))
    assert ("In no event" in answer, "In no event" in quotes) == (False, True)
