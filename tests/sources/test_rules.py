import pytest

from bot.errors import SettingsError
from bot.settings import load_settings
from bot.sources.rewrites import rewrite_of
from bot.sources.rules import download_refusal_of, is_private_host, refusal_of

DOC = "https://docs.google.com/document/d/1AbCdEfGhIjKlMnOpQrStUvWxYz"


@pytest.mark.parametrize(
    ("path", "problem"),
    [
        ("/login?next=/", "sign_in"),
        ("/users/sign_in", "sign_in"),
        ("/oauth/authorize?client_id=1", "sign_in"),
        ("/wiki/logout.action", "sign_in"),
        ("/reset-password/9f8e7d6c5b4a39281706", "one_time_link"),
        ("/unsubscribe?u=12", "one_time_link"),
        ("/invite/Ab3dEf6hIj9k", "one_time_link"),
        ("/account/verify_email?key=abc", "one_time_link"),
        ("/anything?token=abc", "one_time_link"),
        ("/in?code=a&state=b", "one_time_link"),
        ("/confirmation?confirmation_token=abc", "one_time_link"),
        ("/magic-link/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl", "one_time_link"),
        ("/password_resets/Ab3dEf6hIj9kLm/edit", "one_time_link"),
        ("/login?token=abc", "one_time_link"),
        ("/display/ENG/SSO", None),
        ("/team/auth-service/-/raw/main/README.md?ref_type=heads", None),
        ("/o/next-auth/0123456789abcdef0123456789abcdef01234567/a.ts", None),
        ("/browse?ticket=ABC-1&pageToken=2", None),
        ("/o/a.pdf?alt=media&token=abc", None),
        ("/docs/auth/overview.pdf", None),
        ("/blog/how-to-reset-a-router-in-2026", None),
        ("/docs/login/troubleshooting?utm_source=slack", None),
        ("/search?code=NL", None),
        ("/a.pdf?X-Amz-Signature=abc&X-Amz-Security-Token=def", None),
    ],
)
def test_sign_in_and_one_time_links_are_known_by_their_shape(path, problem):
    url = f"https://example.org{path}"
    assert (refusal_of(url, load_settings()) or download_refusal_of(url)) == problem


def test_link_with_a_password_in_it_is_a_sign_in():
    assert download_refusal_of("https://me:secret@example.org/a.pdf") == "sign_in"


@pytest.mark.parametrize(
    ("url", "listed"),
    [
        ("https://WIKI.corp./a", True),
        ("http://wiki.corp:8090/a", True),
        ("https://old.wiki.corp/a", False),
        ("http://10.0.0.5:8080/", True),
        ("http://10.0.0.5/", False),
        ("http://[fd00::5]/", True),
    ],
)
def test_private_host_is_listed_by_its_whole_name_and_perhaps_its_port(url, listed):
    assert is_private_host(url, load_settings(FOOTNOTE_PRIVATE_HOSTS="Wiki.corp, 10.0.0.5:8080,fd00::5")) == listed


@pytest.mark.parametrize("hosts", ["https://wiki.corp", "*.corp", "10.0.0.0/8", "wiki:port"])
def test_private_hosts_that_are_no_hosts_are_named(hosts):
    with pytest.raises(SettingsError, match=r"FOOTNOTE_PRIVATE_HOSTS: .* is not a host"):
        load_settings(FOOTNOTE_PRIVATE_HOSTS=hosts)


@pytest.mark.parametrize(
    ("url", "rewritten"),
    [
        ("https://arxiv.org/abs/2605.06635v2?context=cs", "https://arxiv.org/pdf/2605.06635v2"),
        ("http://www.arxiv.org/abs/hep-th/9901001", "https://arxiv.org/pdf/hep-th/9901001"),
        ("https://github.com/o/r/blob/fix/a/b.py#L3", "https://raw.githubusercontent.com/o/r/fix/a/b.py"),
        (f"{DOC}/edit?usp=sharing#heading=h.1", f"{DOC}/export?format=txt"),
        ("https://arxiv.org/list/cs/new", None),
        ("https://github.com/o/r/issues/1", None),
        ("https://github.com.example.org/o/r/blob/main/a.py", None),
        ("https://docs.google.com/document/d/e/2PACX-1vAbCdEfGhIjKlMnOpQrStUv/pub", None),
    ],
)
def test_page_that_presents_a_document_is_rewritten_to_it(url, rewritten):
    rewrite = rewrite_of(url, load_settings())
    assert (rewrite and rewrite.url) == rewritten


def test_rewrite_keeps_to_the_domain_rules():
    assert not rewrite_of("https://github.com/o/r/blob/main/a.py", load_settings(FOOTNOTE_ALLOWED_DOMAINS="github.com"))
