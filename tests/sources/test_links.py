import pytest

from bot.content import Content
from bot.question import Attachment, Post, Question
from bot.report import Source
from bot.settings import load_settings
from bot.sources.links import reading_list
from tests.samples import GUIDE, SPEC, report_of


def chosen(post, history=(), **settings):
    return reading_list(Question(post=post, history=list(history)), load_settings(**settings))


def test_ten_newest_links_are_read_and_the_rest_named():
    earlier = [Post(text="x", links=[f"https://example.org/{number}"]) for number in range(12)]
    reading = chosen(Post(text="Why?", links=[SPEC], forwards=[Post(text="x", links=[GUIDE, SPEC + "/#top"])]), earlier)
    assert reading.required == [SPEC, GUIDE, *(f"https://example.org/{number}" for number in range(11, 3, -1))]
    assert [(source.url[-1], source.problem) for source in reading.refused] == [(n, "too_many_links") for n in "3210"]


@pytest.mark.parametrize(
    ("url", "settings", "problem"),
    [
        ("https://team.slack.com/archives/C1/p1700000000000100", {}, "slack_link"),
        ("https://files.slack.com/files-pri/T1-F1/a.pdf", {}, "slack_link"),
        ("https://api.slack.com/docs/rate-limits", {}, None),
        ("https://example.org/" + "a" * 240, {}, "url_too_long"),
        ("http://some prose, not an address", {}, "invalid_url"),
        ("http://[broken", {}, "invalid_url"),
        ("http://a..b/", {}, "invalid_url"),
        ("https://A.Example.org./x", {"FOOTNOTE_BLOCKED_DOMAINS": "example.org"}, "domain_rule"),
        ("https://notexample.org/", {"FOOTNOTE_BLOCKED_DOMAINS": "example.org"}, None),
        ("https://example.org@evil.example/", {"FOOTNOTE_ALLOWED_DOMAINS": "example.org"}, "domain_rule"),
        ("https://דוגמה.example/", {"FOOTNOTE_ALLOWED_DOMAINS": "דוגמה.example"}, None),
    ],
)
def test_link_is_refused_for_its_reason(url, settings, problem):
    reading = chosen(Post(text="Why?", links=[url]), **settings)
    assert ([source.problem for source in reading.refused], reading.links) == (
        ([problem], []) if problem else ([], [url])
    )


def test_link_that_an_earlier_report_covered_is_due_again_only_when_asked_for():
    history = [Post(text="x", links=[SPEC]), report_of("x", sources=[Source(url=SPEC, status="read")])]
    assert chosen(Post(text="shorter"), history).optional == [SPEC]
    assert chosen(Post(text="again", links=[SPEC]), history).required == [SPEC]
    assert chosen(Post(text=""), history).required == [SPEC]


def test_ten_newest_files_are_read_and_the_rest_wait_for_a_follow_up():
    posts = [
        Post(text="x", files=[Attachment(name=f"{n}.txt", url=f"https://t.slack.com/files/U/F{n}")]) for n in range(11)
    ]
    reading = chosen(Post(text="Why?"), posts)
    assert [file.name for file in reading.files] == [f"{number}.txt" for number in range(10, 0, -1)]
    assert [(source.title, source.problem) for source in reading.refused] == [("0.txt", "too_many_files")]

    read = [Source(url=file.url, kind="file", status="read", content=Content(text="Words.")) for file in reading.files]
    again = chosen(Post(text="And the last?"), [*posts, report_of("x", sources=read + reading.refused)])
    assert ([file.name for file in again.files], again.kept) == (["0.txt"], read)


@pytest.mark.parametrize(
    ("problem", "again"), [("too_slow", True), ("unavailable", True), ("no_space", True), ("damaged", False)]
)
def test_follow_up_tries_again_after_a_transient_failure(problem, again):
    file = Attachment(name="a.pdf", url="https://t.slack.com/files/U/F1")
    failed = [Source(url=url, status="failed", problem=problem) for url in (file.url, SPEC)]
    history = [Post(text="Why?", links=[SPEC], files=[file]), report_of("x", sources=failed)]
    reading = chosen(Post(text="Try again"), history)
    assert (reading.files, reading.required) == (([file], [SPEC]) if again else ([], []))


def test_link_pasted_again_is_read_afresh_whatever_its_type():
    contents = {SPEC: Content(text="Words."), GUIDE: Content(text="Words.", unit="page", page_starts=[0])}
    earlier = report_of("x", sources=[Source(url=url, status="read", content=contents[url]) for url in contents])
    pasted = Post(text="See", links=[SPEC, GUIDE])
    for reading in (chosen(pasted, [pasted, earlier]), chosen(Post(text="And now?"), [pasted, earlier, pasted])):
        assert (reading.required, reading.kept, reading.rereads) == ([SPEC, GUIDE], [], True)
    reading = chosen(Post(text="And now?"), [pasted, earlier])
    assert (reading.required, len(reading.kept), reading.rereads) == ([], 2, False)


def test_links_skipped_before_come_first_in_a_follow_up():
    urls = [f"https://example.org/{number}" for number in range(12)]
    sources = [Source(url=url, status="read") for url in urls[:10]] + chosen(Post(text="x", links=urls)).refused
    reading = chosen(
        Post(text="Now the two you skipped"), [Post(text="x", links=urls), report_of("x", sources=sources)]
    )
    assert (reading.optional[:2], len(reading.links), reading.refused) == (urls[10:], 10, [])


def test_two_routes_of_a_web_app_are_two_links():
    assert len(chosen(Post(text="x", links=[f"{SPEC}#/install", f"{SPEC}#/pricing"])).required) == 2
