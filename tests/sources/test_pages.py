import pytest

from bot.sources import pages
from bot.sources.pages import reached_limit, wall_of

URL = "https://example.org/page"
ARTICLE = "The council voted on Tuesday to rebuild the harbour wall before the winter storms arrive. "


@pytest.mark.parametrize(
    ("url", "title", "text", "wall"),
    [
        (URL, "Sign in to Wiki · Wiki", "Username or email\n\nPassword\n\n[Forgot password?](/r)", "sign_in"),
        (URL, "", "You must be logged in to view this page.", "sign_in"),
        (URL, "", "Please sign in to continue.", "sign_in"),
        (URL, "Docs: Sign-in", "Email or phone\n\nNot your computer? Use a private window to sign in.", "sign_in"),
        ("https://id.example.org/login?next=/x", "Example", "Email\n\nContinue", "sign_in"),
        (URL, "", "יש להתחבר כדי לצפות בדף", "sign_in"),
        (URL, "Harbour", ARTICLE * 3 + "\n\nSubscribe to continue reading. Already a subscriber? Log in.", "paywall"),
        (URL, "Harbour", ARTICLE + "\n\nThis post is for paid subscribers", "paywall"),
        ("https://www.youtube.com/watch?v=1", "A talk - YouTube", "About Press Copyright Contact us Creators", "video"),
        (URL, "App", "You need to enable JavaScript to run this app.", "empty"),
        (URL, "Just a moment...", "example.org", "empty"),
        (URL, "", " \n", "empty"),
        (URL, "Jira", "---\ntitle: Jira\n---\nJira", "empty"),
        (URL, "Anmelden", "E-Mail-Adresse\n\nPasswort\n\nWeiter", "sign_in"),
        (
            URL,
            "Attention Required!",
            "Sorry, you have been blocked\n\nYou are unable to access this site.",
            "not_accessible",
        ),
        (URL, "Harbour", f"[Section]({URL * 9})\n" * 120 + ARTICLE * 15 + "Subscribe to continue reading.", "paywall"),
        (
            URL,
            "Help",
            "Forgot your password? " + "Open your account settings and choose a new password there. " * 3,
            None,
        ),
        ("https://example.org/cli/login", "login", "The login command stores a token in your home folder.", None),
        (URL, "Releases", f"[Version 1.2.3 is out]({URL})\n" * 40 + "You must be signed in to change settings", None),
        (URL, "Pricing", ARTICLE + "Subscribe to Pro to unlock all features. It is available to subscribers.", None),
        (URL, "Harbour", ARTICLE * 10 + "Already a subscriber? Log in.", None),
        (URL, "Short", "The limit is 25 seconds.", None),
        (URL, "Harbour", "[Sign in](/login)\n\n" + ARTICLE, None),
        (URL, "Harbour", ARTICLE * 3 + "Please log in to comment.", None),
        (URL, "Harbour", ARTICLE * 30 + "Already a subscriber? Log in.", None),
        ("https://example.org/docs/sso", "Sign in with SSO", "Sign in with SSO. " + ARTICLE * 8, None),
        (URL, "App", "Please enable JavaScript.\n\n" + ARTICLE * 3, None),
        ("https://www.youtube.com/watch?v=1", "A talk", ARTICLE * 10, None),
        (
            URL,
            "Prices",
            "| Plan | Price |\n" + "| Team of ten | $100 |\n" * 60 + "\nSign in to see your discount",
            None,
        ),
    ],
)
def test_wall_is_told_from_a_page(url, title, text, wall):
    assert wall_of(url, title, text) == wall


@pytest.mark.parametrize(
    ("text", "cut"),
    [("word " * 672 + "[##", True), ("word " * 800 + "end.", True), ("word " * 300, False), ("字" * 1000, True)],
)
def test_text_at_the_limit_counts_as_cut(text, cut):
    assert reached_limit(text, 1000) == cut


def test_wall_with_a_large_inline_picture_is_still_a_wall():
    logo = f"![Logo](data:image/png;base64,{'iVBORw0K' * 1_500})"
    assert (
        wall_of("https://example.org/a", "Sign in", f"{logo}\n\nEmail\n\nPassword\n\nSign in to continue") == "sign_in"
    )


@pytest.mark.parametrize("line", ["\n", "..#.\n"])
def test_search_for_a_walls_words_starts_on_their_own_line(line):
    """A search that restarted at each blank line would take quadratic time on a sparse page."""
    searches = [pages._FORM_FIELD, pages._PASSWORD_FIELD, pages._BLOCKED, pages._SHELL]
    for search, words in zip(searches, ["Email", "Password", "Access denied", "Loading"], strict=True):
        assert search.search(line * 100 + words + "\n" * 100)[0] == words
    assert wall_of(URL, "", line * 5_900 + "Password") == "sign_in"
