"""Any text that Slack can deliver."""

import html
import json

from hypothesis import given
from hypothesis import strategies as st

from bot.language.parsing import split_mode
from bot.request import parse_request
from bot.slack.posts import read_post
from tests.samples import GUIDE, SPEC
from tests.slack.test_events import ME, message, read
from tests.standins.slack_payloads import BOT
from tests.strategies import PROSE, SIGNS, WORDS, in_order, letters, texts

TOKENS = [
    f"<@{BOT}>", "<@U1|ann>", "<#C1|>", "<!here>", "<!date^1^{date}|then>", f"<{SPEC}>", f"<{GUIDE}|the guide>",
    "<http://setup.py|setup.py>", "<mailto:a@b.com|a@b.com>", "<http://[|x>", "<https://a.example/", "http://", SPEC,
    "&lt;", "&gt;", "&amp;", "```", ":+1:", "check:", "*deep*:", "\ud83d", "\0", "x" * 300,
]  # fmt: skip
TEXT = texts(WORDS, SIGNS, TOKENS)
_ELEMENTS = st.one_of(
    st.fixed_dictionaries({"type": st.just("text"), "text": TEXT}),
    st.fixed_dictionaries({"type": st.just("link"), "url": TEXT.map(SPEC.__add__)}, optional={"text": TEXT}),
)
_BLOCKS = st.lists(_ELEMENTS, max_size=2).map(
    lambda elements: [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}]
)
_FILES = st.lists(st.fixed_dictionaries({"name": TEXT}), max_size=1)
_FORWARD = st.fixed_dictionaries({"is_share": st.just(True), "text": TEXT}, optional={"author_name": TEXT})
FIELDS = st.fixed_dictionaries(
    {"text": TEXT}, optional={"blocks": _BLOCKS, "files": _FILES, "attachments": st.lists(_FORWARD, max_size=1)}
)


@given(FIELDS)
def test_any_direct_message_can_be_stored_and_a_bots_gives_no_link(fields):
    request = read(message(channel="D1", **fields))
    assert parse_request(json.loads(request.model_dump_json())) == request
    for post in read_post(message(bot_id="B2", **fields), "C1", ME).with_forwards():
        assert post.links == post.mentioned == []


@given(texts(WORDS, SIGNS, ["&lt;", "&amp;", "<@U1>", "<!here>"]))
def test_what_was_typed_is_read_as_typed(typed):
    assert read_post(message(html.escape(typed, quote=False)), "C1", ME).text == typed.strip()


@given(PROSE, PROSE, PROSE, st.sampled_from([SPEC, f"{SPEC}?a=1&copy=2", f"{SPEC}/Foo_(bar)", f"{SPEC}/א."]))
def test_pasted_link_is_read_exactly_among_its_words(before, label, after, url):
    text = "{}<{}|{}>{}".format(*(html.escape(part, quote=False) for part in (before, url, label, after)))
    post = read_post(message(text), "C1", ME)
    assert post.links + post.mentioned == [url]
    assert in_order(letters(before + url + after), post.text)


@given(texts(["check", "Deep", "בדוק"], [*":：*_`, "], WORDS, most=6))
def test_mode_takes_only_its_own_word(text):
    mode, rest = split_mode(text)
    taken = text.rstrip().removesuffix(rest)
    assert rest == text if mode == "answer" else letters(taken) in ("check", "Deep", "בדוק")


def test_half_an_emoji_in_a_link_can_be_stored():
    blocks = [{"type": "rich_text", "elements": [{"type": "link", "url": f"{SPEC}\ud83d"}]}]
    assert read_post(message(blocks=blocks), "C1", ME).links == [f"{SPEC}?"]
