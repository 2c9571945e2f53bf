import os
import subprocess
import sys
from pathlib import Path

from tests.samples import IDLE
from tests.standins.claude import API_KEY
from tests.standins.claude_script import say

PROJECT = Path(__file__).parent.parent


def demo(**settings):
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(PROJECT)])
    environment = os.environ | settings | {"PYTHONPATH": path}
    return subprocess.run([sys.executable, "-m", "demo"], env=environment, capture_output=True, text=True, check=True)


def test_demo_quotes_the_projects_own_docs_without_any_settings():
    thread = demo().stdout
    assert "📎 README.md" in thread
    assert "This is not an answer" in thread
    assert "│ [1] " in thread
    assert "I couldn't read" not in thread.partition("│ [1] ")[0]


def test_demo_uses_claude_when_there_is_a_key(claude, tmp_path):
    (tmp_path / "my notes.txt").write_text(IDLE)
    (tmp_path / ".env").write_text(f"ANTHROPIC_API_KEY={API_KEY}\nANTHROPIC_BASE_URL={claude.url}\n")
    claude.will(say("Under a minute", IDLE))
    thread = demo(DEMO_QUESTION="Is it <$5 & quick?", DEMO_SOURCES="'my notes.txt'").stdout
    assert "Under a minute [1]" in thread
    assert thread.endswith(f"as a web page: {(tmp_path / 'build/demo.html').as_uri()}\n")
    assert IDLE in (tmp_path / "build/demo.html").read_text()
    assert "<question" in (asked := claude.requests[0]["messages"][0]["content"][-1]["text"])
    assert "Is it <$5 & quick?" in asked
