import pytest

from live.checks import FAILS, HOLDS, UNSETTLED
from live.claude_checks import ABSENT, KEY_WORDS, LONG_PAGE, LONG_PDF, NAMES, NOTE, VARIANTS
from live.request_checks import RULE
from tests.samples import IDLE, READS, SPEC, long_pdf
from tests.standins import claude_script
from tests.standins.claude import API_KEY
from tests.standins.claude_script import Page, Reply, fetch, fill, read, say, search


def finish_sandbox(turn):
    result = {"type": "code_execution_result", "stdout": "", "stderr": "", "return_code": 0, "content": []}
    turn.content.append({"type": "code_execution_tool_result", "tool_use_id": "srvtoolu_sandbox", "content": result})


SCRIPTS = {
    "research-request": [
        [read(2, words="maps")],
        [search("x", SPEC), fetch(SPEC), say("Six", NOTE), say(", nine", RULE), say(" and 25.", IDLE)],
    ],
    "closing-request": [[say("At 6:15.", NOTE)]],
    "structured-requests": [[fill(parts=[])], [fill(texts=[], evidence=[], claims=[], more=False)]],
    "close-billing": [[fetch(LONG_PDF)]],
    "url-in-document": [[fetch(KEY_WORDS), fetch(NAMES)]],
    "exact-url": [list(map(fetch, VARIANTS))],
    "document-order": [[*map(fetch, (ABSENT, KEY_WORDS, NAMES)), say("One", NOTE), say("Two", READS)]],
    "token-size": [[fetch(LONG_PAGE)]],
    "container": [[fetch(NAMES), finish_sandbox, read(NAMES)]],
}


@pytest.fixture(autouse=True)
def pages(claude):
    claude.otherwise = Reply([say("OK")], usage={"input_tokens": 100})  # It would count a picture's bytes as text.
    claude.web |= dict.fromkeys([KEY_WORDS, *VARIANTS], Page(IDLE))
    claude.web |= {NAMES: Page(READS), LONG_PAGE: Page("word " * 9_000)}


def script(claude, *names):
    claude.script.extend(Reply(steps) for name in names for steps in SCRIPTS.get(name, []))


async def test_every_check_holds_on_the_stand_in(live, claude):
    script(claude, *SCRIPTS)
    claude.web[LONG_PDF] = Page(long_pdf())
    done = await live("--only claude --yes", {"Console's logs": "y"})
    assert [verdict for verdict, _ in done.checks.values()] == [HOLDS] * 11, done.out
    assert done.checks["research-request"][1].endswith("read_source, web_fetch, web_search; 3 of 3 quotes found")
    assert (
        done.checks["structured-requests"][1] == "scan: read; plan: read; split: read; transcript: read; opinion: read"
    )
    assert done.status == 0
    assert len(claude.mistakes) == 5  # the container, two titles and two sets of images
    claude.mistakes.clear()


@pytest.mark.parametrize(
    ("name", "rule", "otherwise"),
    [
        ("url-in-document", "claude_rules.user_text", lambda request: ""),
        ("exact-url", "claude_script.fetch_error", lambda *_: None),
        ("container", "claude.request_error", lambda *_: None),
        ("title-length", "claude.request_error", lambda *_: None),
        ("image-limits", "claude.request_error", lambda *_: None),
    ],
)
async def test_check_does_not_hold_under_another_rule(live, claude, monkeypatch, name, rule, otherwise):
    monkeypatch.setattr(f"tests.standins.{rule}", otherwise)
    script(claude, name)
    done = await live(f"--only {name} --yes")
    assert (done.checks[name][0], done.status) == (FAILS, 1)


async def test_checks_do_not_hold_for_other_numbering_and_another_cut(live, claude, monkeypatch):
    documents = claude_script.Turn.documents.fget
    monkeypatch.setattr(claude_script.Turn, "documents", property(lambda turn: documents(turn)[::-1]))
    claude.web[LONG_PAGE] = Page("word " * 600)
    script(claude, "document-order", "token-size")
    done = await live("--only document-order token-size --yes")
    assert done.checks["document-order"] == (FAILS, "document 0 was cited as 2; document 2 was cited as 0")
    assert done.checks["token-size"][0] == FAILS


async def test_rejected_requests_do_not_hold_and_the_key_is_not_shown(live, claude):
    claude.will_refuse(400, "invalid_request_error", f"url_sources is unknown to {API_KEY}", times=3)
    done = await live("--only research-request closing-request structured-requests --yes")
    assert [verdict for verdict, _ in done.checks.values()] == [FAILS] * 3
    assert done.checks["research-request"][1] == "request 1 was tool_rejected: url_sources is unknown to [secret]"
    assert done.checks["structured-requests"][1].endswith("split: unreadable; transcript: read; opinion: read")
    assert API_KEY not in done.out + str(done.saved)


async def test_nothing_is_settled_when_claude_does_not_try(live):
    done = await live("--only url-in-document exact-url document-order token-size container --yes")
    assert [verdict for verdict, _ in done.checks.values()] == [UNSETTLED] * 5


async def test_checks_go_on_after_one_raises_and_a_bad_key_settles_nothing(live, monkeypatch):
    monkeypatch.setattr("live.request_checks.AgentLoop", None)
    done = await live("--only research-request title-length --yes", ANTHROPIC_API_KEY="sk-ant-wrong")
    assert done.checks == {
        "research-request": (UNSETTLED, "TypeError was raised"),
        "title-length": (UNSETTLED, "bad_key"),
    }
