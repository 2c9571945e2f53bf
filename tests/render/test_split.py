"""Any answer can be marked, and split into Slack messages and dialog pages, without losing text."""

import re

from hypothesis import given
from hypothesis import strategies as st

from bot.citations.answer import write_answer
from bot.citations.statements import prose_in
from bot.language.wording import Words
from bot.render.marks import with_marks
from bot.render.slack.messages import report_messages
from bot.render.slack.split import split_text
from bot.render.slack.view import context_view
from bot.report import Context, Doubt
from bot.text.from_markdown import read_answer
from bot.text.spans import plain
from bot.text.urls import page_key
from tests.samples import SPEC, note, report_of
from tests.slack.test_events import message, read
from tests.standins.slack_rules import links, message_error, pings, shown, view_error
from tests.strategies import ANSWERS, PROSE, in_order, letters

LANGUAGES = st.sampled_from(["en", "he"])
RUNS = st.builds(
    str.__mul__, st.sampled_from(["x", "א", "😀", "\n", "a\n", "א\n", "`a` א ", " "]), st.integers(0, 3_000)
)


def text_of(blocks):
    return plain(span for block in blocks for span in block.all_spans())


@given(PROSE, st.integers(4, 20))
def test_pieces_fit_and_make_up_the_text(text, limit):
    pieces = list(split_text(text, limit))
    assert "".join(pieces) == text
    assert all(0 < len(piece.encode()) <= limit for piece in pieces)


@given(ANSWERS, st.sampled_from([1, 1, 1, 60]), RUNS, st.integers(0, 30), LANGUAGES)
def test_messages_fit_and_keep_the_answer_in_order(text, repeats, run, at, language):
    answer = write_answer([(text[:at] + run + text[at:] * repeats, [1])], {page_key(SPEC): SPEC})
    messages = report_messages(report_of(answer, note(1), language=language))
    blocks = read_answer(answer)
    for posted in (messages, [simple for each in messages for simple in each.as_plain_text()]):
        payloads = [each.payload() for each in posted]
        assert not any(map(message_error, payloads))
        assert not any(map(pings, payloads))
        assert {link.partition("#")[0] for payload in payloads for link in links(payload)} <= {SPEC}
        # A table that is too large becomes a list, with its header's cells among the others.
        wanted = text_of(block for block in blocks if block.kind != "table")
        assert in_order(letters(wanted), "".join(map(shown, payloads)))


@given(st.lists(st.tuples(ANSWERS, RUNS), min_size=1, max_size=4), LANGUAGES)
def test_dialog_pages_fit_and_hold_every_quote(quotes, language):
    footnotes = [
        note(number, quote, title=quote, context=Context(text=quote + run[:1_200], quoted=[(0, len(quote))]))
        for number, (quote, run) in enumerate(quotes, 1)
    ]
    report, request, views = report_of("", *footnotes, language=language), read(message()), []
    while (view := context_view(report, request, len(views))) not in views[-1:]:
        views.append(view)
    assert not any(view_error(view) or pings(view) for view in views)
    assert in_order(letters("".join(each.context.text for each in footnotes)), "".join(map(shown, views)))


@given(ANSWERS, ANSWERS)
def test_marks_delete_nothing_and_split_no_marker(first, second):
    answer = write_answer([(f"Claim {first}", [1]), (second, [2])], {})
    statements = [statement for prose in prose_in(answer) for statement in prose.statements()]
    doubts = [Doubt(kind="beyond", statement="", reason="[3]", position=each.position) for each in statements]
    before = read_answer(answer)
    after = with_marks(before, report_of(answer, doubts=doubts), Words("en"))
    signed, reasons = after[: len(before)], after[len(before) :]
    # A null ends each sign, so that the answer's own superscripts are not taken for the sign's number.
    text = "".join(s.text + "\0" if s.role == "doubt_sign" else s.text for b in signed for s in b.all_spans())
    assert re.subn("\xa0⚠[⁰¹²³⁴-⁹]*\0", "", text) == (text_of(before), len(doubts))
    assert [block.text.partition(" ")[2] for block in reasons] == ["goes beyond its source: [3]"] * len(doubts)
    assert [s.text for b in after for s in b.all_spans() if s.marker] == [
        s.text for b in before for s in b.all_spans() if s.marker
    ]


def test_huge_header_is_not_repeated_for_every_row():
    messages = report_messages(report_of(f"|{'head ' * 2_000}|\n|-|\n" + "|cell|\n" * 300))
    text = "".join(shown(each.payload()) for each in messages)
    assert (text.count("head"), text.count("cell")) == (2_000, 300)
