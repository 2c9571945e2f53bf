import re

import pytest
from hypothesis import given

from bot.text.urls import defang_urls, find_addresses, find_urls, page_key, refang_urls, strip_urls
from tests.strategies import SIGNS, WORDS, texts


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("See https://a.example/x?y=1&z=2.", ["https://a.example/x?y=1&z=2"]),
        ("(https://a.example/Foo_(bar)), then", ["https://a.example/Foo_(bar)"]),
        ("见https://a.example/页。然后", ["https://a.example/页"]),
        ("ftp://a.example and a.com", []),
    ],
)
def test_urls_are_found_without_the_punctuation_around_them(text, urls):
    assert find_urls(text) == urls


@pytest.mark.parametrize(
    ("text", "stripped"),
    [
        ("a HTTPS://evil.example/x b", "a [link] b"),
        ("x.https://evil.example/x", "x.[link]"),
        ("a.js/https://evil.example", "a.js/[link]"),
        ("evil.com/x?y and 10.0.0.1:80/x", "[link] and [link]"),
        ("secret.evil.com and www.evil.example", "secret[.]evil[.]com and www[.]evil[.]example"),
        ("Node.js 1.2.3.4 e.g. and/or 3.5/5", "Node.js 1.2.3.4 e.g. and/or 3.5/5"),
    ],
)
def test_nothing_fetchable_is_left(text, stripped):
    assert strip_urls(text) == stripped


def test_spellings_of_one_page_share_a_key_but_another_query_does_not():
    assert page_key("http://WWW.a.example:80/%D7%90/#top") == page_key("https://a.example/א")
    assert page_key("https://a.example/x?secret=1") != page_key("https://a.example/x")


@pytest.mark.parametrize(
    "text",
    [
        "詳細はhttps://example.jp/aを参照し違約金は1.5万円とする。",
        "1,https://a.example/x?next=http://b.example,500,timeout",
        "rate = df.total/df.count",
        "http://localhost/a and 10.1.2.3/b and www.163.com and https://a.9gag.com",
    ],
)
def test_broken_urls_lose_no_character_and_leave_nothing_to_fetch(text):
    assert (refang_urls(defang_urls(text)), list(find_addresses(defang_urls(text)))) == (text, [])
    assert "1[.]5" not in defang_urls(text)


@given(texts(WORDS, SIGNS, ["https://", "HTTP://", "evil", ".com", "www.", "/x", "?q", "10.0.0.1", ":80", "[.]", "@"]))
def test_any_text_is_left_with_nothing_to_fetch(text):
    assert all(text.startswith(address, start) for start, address in find_addresses(text))
    assert refang_urls(defang_urls(text)) == text or "[.]" in text or "[://]" in text
    assert list(find_addresses(strip_urls(text))) == []
    left = [address for _, address in find_addresses(defang_urls(text))]
    assert not any(re.search(r"[/?#]|^www\.|\.com$", address) for address in left)


def test_cutting_a_scheme_off_leaves_no_host_before_it():
    assert defang_urls("www.ws://a") == "www[.]ws[://]a"


def test_host_is_found_after_many_labels_without_a_top_level_domain():
    assert strip_urls("-." * 20_000 + " a.com") == "-." * 20_000 + " a[.]com"
