"""Our own downloads, from loopback servers only."""

import asyncio
import gzip

import pytest
from aiohttp import web

from bot.errors import SourceError
from bot.settings import load_settings
from bot.sources.addresses import public_socket
from bot.sources.download import Downloader
from bot.transfer import MOST_BYTES, TempFiles, save_body
from tests.standins.site import Site


async def download(*urls, private=True, **settings):
    """The body of the last URL, or the problem that stopped a download."""
    downloader = Downloader(load_settings(**{"FOOTNOTE_DOWNLOADS": True, **settings}))
    try:
        for url in urls:
            async with downloader.open(url, private=private) as response, TempFiles().create("", None) as file:
                await save_body(response, file)
                body = file.head(file.size)
    except SourceError as error:
        return error.problem
    finally:
        await downloader.close()
    return body


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
async def test_private_address_is_never_connected(site, host):
    assert await download(site.serve("/a", "secret").replace("127.0.0.1", host)) == "private_address"
    assert not site.requests


async def test_listed_host_is_read_but_not_for_outsiders(site):
    url = site.serve("/a", "inside")
    assert await download(url, private=False, FOOTNOTE_PRIVATE_HOSTS="127.0.0.1") == "private_address"
    assert not site.requests
    assert await download(url, FOOTNOTE_PRIVATE_HOSTS="127.0.0.1") == b"inside"


async def test_listed_host_cannot_redirect_to_one_that_is_not(site):
    with Site() as other:
        url = site.redirect("/a", other.serve("/b", "secret"))
        assert await download(url, FOOTNOTE_PRIVATE_HOSTS=site.url.removeprefix("http://")) == "private_address"
        assert not other.requests


async def test_public_host_cannot_redirect_to_a_listed_one_even_over_an_open_connection(site, monkeypatch):
    with Site() as inner:
        port = int(inner.url.rpartition(":")[2])

        def only_the_site(target):
            monkeypatch.setattr("bot.sources.addresses.is_public", lambda _: target[4][1] != port)
            return public_socket(target)

        monkeypatch.setattr("bot.sources.download.public_socket", only_the_site)
        urls = inner.serve("/allowed", "fine"), site.redirect("/a", inner.serve("/secret", "secret"))
        assert await download(*urls, FOOTNOTE_PRIVATE_HOSTS=f"127.0.0.1:{port}") == "private_address"
        assert (site.paths, inner.paths) == (["/a"], ["/allowed"])


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ("http://localhost:{port}/b", "domain_rule"),
        ("file:///b", "invalid_url"),
        ("/login?next=/a", "sign_in"),
        ("/b?token=once", "one_time_link"),
        ("/closed/b", "robots"),
        ("/a", "not_accessible"),
        ("http://[broken", "not_accessible"),
    ],
)
async def test_every_rule_holds_after_a_redirect(public, target, problem):
    public.serve("/robots.txt", "User-agent: *\nDisallow: /closed/", "text/plain")
    url = public.redirect("/a", target.format(port=public.url.rpartition(":")[2]))
    assert await download(url, FOOTNOTE_BLOCKED_DOMAINS="localhost") == problem
    assert set(public.paths) == {"/a"}


@pytest.mark.parametrize(
    ("robots", "status", "outcome"),
    [
        ("User-agent: *\nDisallow: /*.pdf$", 200, "robots"),
        ("\ufeffUser-agent: footnote\r\nDisallow: /", 200, "robots"),
        ("User-agent: *\nDisallow: /\nAllow: /a", 200, b"text"),
        ("User-agent: other\nDisallow: /", 200, b"text"),
        ("User-agent: *\nDisallow: /", 403, b"text"),
        ("", 503, "not_accessible"),
    ],
)
async def test_robots_txt_is_kept_and_asked_for_once(public, robots, status, outcome):
    public.serve("/robots.txt", robots, "text/plain", status=status)
    assert await download(*[public.serve("/a.pdf", "text")] * 2) == outcome
    assert len(public.requests) - len(public.paths) == 1


async def test_no_cookie_goes_back_and_a_signed_link_is_sent_as_written(public):
    path = "/b?Signature=a%2Fb%3D~&name=%D7%90+x"
    public.serve(path, "text")
    url = public.serve("/a", "", status=302, headers={"Location": path, "Set-Cookie": "id=1"})
    assert await download(url.replace("127.0.0.1", "localhost")) == b"text"
    assert public.paths == ["/a", path]
    assert not any({"Cookie", "Authorization"} & set(request.headers) for request in public.requests)


async def test_nothing_is_contacted_with_downloads_off(public):
    assert await download(public.serve("/a", "text"), FOOTNOTE_DOWNLOADS=False) == "downloads_off"
    assert not public.requests


@pytest.mark.parametrize("kind", ["announced", "endless", "compressed"])
async def test_oversized_body_is_refused_before_its_end(public, kind):
    async def handler(request):
        headers = {"announced": {"Content-Length": str(MOST_BYTES + 1)}, "compressed": {"Content-Encoding": "gzip"}}
        response = web.StreamResponse(headers=headers.get(kind))
        await response.prepare(request)
        if kind != "endless":
            await response.write(gzip.compress(bytes(MOST_BYTES + 2**20), 1) if kind == "compressed" else b"x")
            await asyncio.Event().wait()
        while True:
            await response.write(bytes(2**20))

    assert await download(public.handle("/a", handler)) == "too_many_bytes"


async def test_body_that_breaks_off_is_not_taken_for_the_file(public):
    async def handler(request):
        response = web.StreamResponse(headers={"Content-Length": "100"})
        await response.prepare(request)
        await response.write(b"half")
        request.transport.close()
        return response

    assert await download(public.handle("/a", handler)) == "not_accessible"
