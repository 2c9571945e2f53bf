import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.citations.answer import write_answer
from bot.render.direction import LRI, LRM, PDI, RLI, RLM
from bot.render.slack.messages import report_messages
from bot.report import Source
from bot.text.from_markdown import read_answer
from tests.citations.test_answer import MODEL_TEXT
from tests.samples import GUIDE, IDLE, SPEC, note, report_of
from tests.standins.slack_rules import links, message_error, pings, shown, walk

HOSTILE = "<!channel> <@U1> <https://evil.example|click> evil.com/x [2] \x1b[31m\u202e"


def messages_of(*arguments, **fields):
    messages = [message.payload() for message in report_messages(report_of(*arguments, **fields))]
    assert [message_error(message) for message in messages] == [None] * len(messages)
    return messages


def parts(message, kind):
    return [part for part in walk(message["blocks"]) if part.get("type") == kind]


def test_markdown_becomes_slacks_own_formatting():
    answer = (
        "# Title\n\n**Bold** [1] `code`\n\n3. three\n   - inner\n4. four\n\n```\na[1]\n```\n\n| h |\n|---|\n| c [1] |"
    )
    (message,) = messages_of(answer, note(1))
    assert [block["type"] for block in message["blocks"]] == ["rich_text", "table", "divider", "rich_text", "context"]
    lists = [(found["style"], found["indent"], found.get("offset")) for found in parts(message, "rich_text_list")]
    assert lists == [("ordered", 0, 2), ("bullet", 1, None), ("ordered", 0, 3)]
    assert parts(message, "rich_text_preformatted")[0]["elements"] == [{"type": "text", "text": "a[1]"}]
    assert [link["text"] for link in parts(message, "link")] == ["[1]", "[1]", "Gateway specification", "[1]"]


def test_quote_has_a_remark_only_for_its_page_or_a_problem():
    footnotes = [note(1, page=212), note(2, "Part.", status="snippet"), note(3, "Invented.", status="missing")]
    (message,) = messages_of("a [1] [2] [3]", *footnotes, sources=[Source(url=SPEC, status="partial", problem="cut")])
    assert shown(message).split("\n")[2:] == [
        "Gateway specification  example.org · partly read",
        f"[1] {IDLE}  p. 212",
        "[2] Part.  search snippet",
        "[3] Invented.  ⚠ not found in the source",
        "1 of 3 quotes found in their source; 1 search snippet not checked; 1 not found · 19 s · $0.11",
    ]


def test_answer_without_a_source_says_so_first():
    unread = Source(url=SPEC, status="failed", problem="paywall", pasted=True)
    (message,) = messages_of("A guess.", notices=["cut_off", "unsourced"], sources=[unread])
    assert shown(message).startswith("⚠ No source backs this answer")
    assert "other sources" not in shown(message)


@pytest.mark.parametrize(("count", "messages"), [(5, 1), (6, 2)])
def test_with_more_than_five_quotes_the_answer_stands_alone(count, messages):
    numbers = range(1, count + 1)
    posted = messages_of(" ".join(f"a [{number}]" for number in numbers), *map(note, numbers))
    assert len(posted) == messages
    assert (IDLE in shown(posted[0])) == (messages == 1)
    assert "quotes found" in shown(posted[-1])


def test_nothing_from_a_page_or_the_model_pings_unfurls_or_links():
    answer = write_answer([(HOSTILE, [1]), (f"\n\n# {HOSTILE}\n\n|{HOSTILE}|x|y|\n|-|-|-|-|", [])], {})
    (message,) = report_messages(report_of(answer, note(1, HOSTILE, title=HOSTILE)))
    for payload in [message.payload(), *(plain.payload() for plain in message.as_plain_text())]:
        assert not pings(payload)
        assert {link.partition("#")[0] for link in links(payload)} <= {SPEC}
        assert payload["unfurl_links"] is payload["unfurl_media"] is False
        assert not re.search("[\x1b\u202e]", shown(payload) + payload["text"])
    lookalikes = [part for part in parts(message.payload(), "text") if "[2]" in part["text"]]
    assert [(part["text"], part["style"]["code"]) for part in lookalikes] == [("[2]", True)] * 4


def test_hebrew_keeps_markers_after_english_words_and_quotes_in_their_own_direction():
    (message,) = messages_of("Kubernetes תומך ב-IPv6 [1]", note(1), language="he")
    answer, quote = parts(message, "rich_text_section")[0], parts(message, "rich_text_quote")[0]
    assert "".join(e["text"] for e in answer["elements"]) == f"{RLM}{RLI}Kubernetes תומך ב-IPv6 {RLM}[1]{RLM}{PDI}"
    assert "".join(e["text"] for e in quote["elements"]) == f"{LRM}{LRI}[1] {IDLE}{PDI}"
    assert "ציטוטים שנמצאו במקור: 1 מתוך 1" in shown(message)


def test_hebrew_remarks_do_not_change_the_direction_of_an_english_quote():
    (message,) = messages_of("כן [1]", note(1, "Yes.", status="missing", page=3), language="he")
    assert parts(message, "rich_text_quote")[0]["elements"][0]["text"] == LRM + LRI


def test_english_report_has_no_direction_marks():
    assert str(messages_of("Plain [1]", note(1))).replace("·", "").isascii()
    assert "\\u20" not in str(messages_of("Plain [1]", note(1)))


LONG = {
    "Hebrew prose": "זהו משפט ארוך למדי בעברית, עם הערה [1]. " * 900,
    "one word": "א" * 30_000,
    "many paragraphs": "A short paragraph [1].\n\nפסקה.\n\n" * 300,
    "many lines": "שורה\n" * 4000,
    "list": "".join(f"{number}. item [1]\n" for number in range(1, 700)),
    "deep list": "".join("  " * depth + "- item\n" for depth in range(20)),
    "code": "```\n" + "print('line')\n" * 3000 + "```",
    "tall table": "| a | b |\n|---|---|\n" + "| x | |\n" * 450,
    "wide table": "|" + " h |" * 30 + "\n|" + "-|" * 30 + "\n|" + " c |" * 30,
    "huge cell": "| a |\n|---|\n| " + "word " * 5000 + "|",
    "two tables": "| a |\n|---|\n| x |\n\ntext\n\n| b |\n|---|\n| y |",
}


def letters(text):
    return Counter(filter(str.isalnum, text))


def written(answer):
    return letters("".join(span.text for block in read_answer(answer) for span in block.all_spans()))


@pytest.mark.parametrize("answer", LONG.values(), ids=LONG)
def test_long_answer_is_split_within_the_limits_and_loses_nothing(answer):
    messages = report_messages(report_of(answer, note(1)))
    for posted in (messages, [plain for message in messages for plain in message.as_plain_text()]):
        assert not any(message_error(message.payload()) for message in posted)
        assert letters("".join(shown(message.payload()) for message in posted)) >= written(answer)


def test_long_prose_is_split_between_sentences_and_a_table_repeats_its_header():
    assert all(shown(message).rstrip().endswith("[1].") for message in messages_of(LONG["Hebrew prose"], note(1))[:-2])
    assert all(shown(message).startswith("a | b") for message in messages_of(LONG["tall table"]))


def test_many_quotes_and_long_links_fit():
    footnotes = [
        note(n, "ציטוט " * 50, f"{GUIDE}/{n // 3}", link=f"{SPEC}#:~:text=" + "%D7%90" * n * 9) for n in range(1, 90)
    ]
    messages = messages_of(" ".join(f"[{footnote.number}]" for footnote in footnotes), *footnotes)
    assert sum(len(parts(message, "rich_text_quote")) for message in messages) == len(footnotes)
    assert not any("docs.example.com" in shown(message).split("\n")[-1] for message in messages)


@given(MODEL_TEXT, st.sampled_from([1, 200]), st.text(max_size=40), st.sampled_from(["en", "he"]))
def test_any_report_is_accepted_by_slack(text, repeats, quote, language):
    answer = write_answer([(text * repeats, [1])], {})
    messages = messages_of(answer, note(1, quote, title=quote), language=language)
    assert not any(map(pings, messages))
    assert letters("".join(map(shown, messages))) >= written(answer)


def test_many_unread_links_do_not_bury_the_answer():
    unread = [Source(url=f"{SPEC}/{n}", status="failed", problem="too_many_links", pasted=True) for n in range(120)]
    (message,) = messages_of("The answer.", sources=unread)
    assert "example.org/gateway/19, and 100 more: " in shown(message)


def test_snippet_without_words_and_answer_without_prose_still_say_something():
    (message,) = messages_of("| Plan |\n|---|\n| Team [1] |", note(1, "", status="snippet"))
    assert "no excerpt was given" in shown(message)
    assert message["text"].startswith("Plan Team")
