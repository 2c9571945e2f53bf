import re
from typing import get_args

import pytest

from bot.errors import Failure
from bot.render.phrases import is_thanks, language_of
from bot.render.wording import catalogues
from bot.report import Notice, Problem


def test_every_code_has_its_words():
    partial = {"cut", "no_text", "passages", "picture", "picture_pages"}
    needed = {
        "failure": get_args(Failure),
        "notice": get_args(Notice),
        "reason": get_args(Problem),
        "remedy": set(get_args(Problem)) - partial,
    }
    assert {f"{section}.{code}" for section, codes in needed.items() for code in codes} <= set(catalogues()["en"])
    assert set(catalogues()["he"]) == set(catalogues()["en"])


@pytest.mark.parametrize("language", catalogues())
def test_translation_keeps_the_placeholders(language):
    for key, text in catalogues()[language].items():
        assert set(re.findall(r"{\w*}", text)) == set(re.findall(r"{\w*}", catalogues()["en"][key])), key


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["What is new?"], "en"),
        (["מה זה Kubernetes Horizontal Pod Autoscaler scale down policy?"], "he"),
        (["Kubernetes זה טוב?"], "he"),
        (["What does שלום mean?"], "en"),
        (["תסביר: connection reset by peer while reading upstream"], "he"),
        (["סכם https://example.org/a/long/english/path `some code here`"], "he"),
        (["https://example.org/", "", "מה דעתכם?"], "he"),
        ([], "en"),
    ],
)
def test_language_follows_the_question(texts, language):
    assert language_of(*texts) == language


@pytest.mark.parametrize(
    ("text", "thanks"),
    [
        ("Thank you! :tada:", True),
        ("תודה רבה 🙏", True),
        ("Thanks, and why?", False),
        ("", False),
        ("_Got it, thanks again_ <3", True),
        ("ok", False),
        (":eyes:", False),
    ],
)
def test_only_a_bare_thanks_is_one(text, thanks):
    assert is_thanks(text) == thanks
