import re
from pathlib import Path

from bot.language.parsing import language_of
from live import request_checks
from live.compare import QUESTIONS
from live.plan import CHECKS

STANDINS = Path(__file__).parent.parent / "standins"


def test_every_mark_has_a_check_and_every_check_a_mark():
    text = "".join(path.read_text("utf-8") for path in STANDINS.glob("*.py"))
    marks = re.findall(r"ASSUMED(?! marks a rule)(?:\(([\w-]+)\))?", text)  # One without a name gives "".
    assert sorted(marks) == sorted(check.name for check in CHECKS if check not in request_checks.CHECKS)


def test_there_are_twenty_questions_and_five_are_in_hebrew():
    assert len(set(QUESTIONS)) == 20
    assert [language_of(question) for question in QUESTIONS] == ["en", "en", "en", "he"] * 5
