"""Verdict tags, however they are written."""

from hypothesis import given
from hypothesis import strategies as st

from bot.citations.evidence import CitedText
from bot.research.reply.verdicts import ParsedVerdicts, parse_verdicts
from bot.text.from_markdown import read_answer
from tests.citations.test_footnotes import cite, document
from tests.samples import IDLE, READS
from tests.strategies import MARKDOWN, PROSE, SIGNS, WORDS, letters, texts

PAGE = f"{IDLE} {READS}"
TAGS = [
    '<claim number="1" verdict="supported"/>', "<claim number=2 verdict='MIXED'>", "</claim>", "<claim>", "<claim ",
    '<claim verdict="no_evidence" number="2">', '<claim number="9" verdict="contradicted">', "\n\n", "gateway",
    '<claim number="1" verdict="mıxed">',
]  # fmt: skip
CITATIONS = st.lists(st.sampled_from([cite(PAGE, IDLE), cite(PAGE, READS), cite("Made up.", "Made up.")]), max_size=2)
PIECES = st.builds(CitedText, texts(TAGS, TAGS, WORDS, SIGNS, MARKDOWN, most=6), CITATIONS)


@given(st.lists(st.lists(PIECES, max_size=3), max_size=2), PROSE)
def test_each_claim_has_one_heading_and_no_verdict_stands_without_a_quote(segments, words):
    claims = ["One", " ".join(f"Two {words}".split())]
    parsed = parse_verdicts(segments, claims, [document(PAGE)], {}, [])
    blocks, footnotes, verdicts = read_answer(parsed.answer), parsed.footnotes, parsed.verdicts
    headings = [letters(block.text) for block in blocks if block.kind == "heading"]
    assert headings == [letters(verdict.claim) for verdict in verdicts]
    found = {footnote.number for footnote in footnotes if footnote.status == "found"}
    assert all(verdict.verdict == "no_evidence" or found & set(verdict.footnotes) for verdict in verdicts)
    markers = {span.marker for block in blocks for span in block.all_spans() if span.marker}
    assert markers == {footnote.number for footnote in footnotes}


def test_verdict_with_a_dotless_i_is_no_verdict():
    parsed = parse_verdicts([[CitedText('<claim number="1" verdict="mıxed"/>')]], ["One"], [], {}, [])
    assert parsed == ParsedVerdicts("", [], [], open_claims=1)


def test_list_belongs_to_its_verdict_after_any_number_of_blank_lines():
    reply = '<claim number="1" verdict="no_evidence"/>Tried:' + "\n" * 10_000 + "- this\n\nA summary."
    assert parse_verdicts([[CitedText(reply)]], ["One"], [], {}, []).answer == "### One\n\nTried:\n\n- this"
