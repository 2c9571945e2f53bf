import pytest

from bot.language.parsing import is_thanks, language_of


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
def test_thanks_is_recognised_only_when_nothing_else_is_said(text, thanks):
    assert is_thanks(text) == thanks
