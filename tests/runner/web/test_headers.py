import zlib
from base64 import b64decode

import pytest
from aiohttp import web
from yarl import URL

from runner.tools.catalogue import holds_private
from runner.tools.web import fetch
from runner.web.headers import Headers
from tests.runner.kinds.watch.watching import Watch
from tests.runner.web.website import run_of, spec_of

GRANT = {"header": "Authorization: Bearer $KEY | Accept-Language: de", "secrets": ("KEY",)}
CONFIG = {"secrets": {"KEY": {"value": "hunter_2_secret"}}, "fetch": {"allow_private": ["*.test"]}}


def sent(site):
    return [(request.url.host, request.headers.get("Authorization")) for request in site.requests]


async def test_a_watch_sends_it_to_its_own_site_and_not_past_a_redirect(site, tmp_path):
    site.serve(status=302, Location=site.url("/there", "other.test"))
    site.serve("Open", "/there")
    assert await Watch(
        site, run_of(tmp_path, spec_of(url=site.url(), contains="x", **GRANT), **CONFIG)
    ).says()
    assert sent(site) == [("shop.test", "Bearer hunter_2_secret"), ("other.test", None)]
    assert site.requests[0].headers["Accept-Language"] == "de"


async def test_a_site_that_echoes_it_gets_it_neither_shown_nor_stored(site, tmp_path):
    async def echo(request):
        return web.Response(text=request.headers["Authorization"])

    site.pages["/"] = echo
    watch = Watch(site, run_of(tmp_path, spec_of(url=site.url(), contains="x", **GRANT), **CONFIG))
    assert await watch.says() == r"Sees now: Bearer \[secret\]"
    assert b"hunter" not in zlib.decompress(b64decode(watch.seen))


async def test_fetch_sends_it_to_the_site_of_the_task_alone(site, tmp_path):
    site.serve("Open")
    run = run_of(tmp_path, spec_of(f"Read {site.url()}.", hosts=("other.test",), **GRANT), **CONFIG)
    for host in ("shop.test", "other.test"):
        await fetch(run, site.url(host=host))
    assert sent(site) == [("shop.test", "Bearer hunter_2_secret"), ("other.test", None)]
    assert holds_private(spec_of(header="Accept: text/csv").options)


@pytest.mark.parametrize(
    ("own", "url", "gets"),
    [
        ("https://a.test", "https://a.test:443/x", True),
        ("http://a.test", "https://a.test/", True),
        ("https://a.test", "http://a.test/", False),
        ("https://a.test", "https://a.test:8443/", False),
        ("https://a.test", "https://www.a.test/", False),
    ],
)
def test_another_port_or_a_plain_connection_is_another_site(own, url, gets):
    assert bool(Headers(URL(own), {"A": "b"}).to(URL(url))) is gets


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (
            'watch w every 1h url=https://a.test header="Authorization: Bearer abc123"',
            "never stores a secret",
        ),
        ('watch w every 1h url=https://a.test header="X-Key: $abc123"', "not in the job's `secrets`"),
        ("watch w every 1h url=https://a.test header=abc123", "no header"),
        (
            'schedule w every 1h header="A: abc123": Compare https://a.test and https://b.test',
            "a job for each",
        ),
        ('schedule w every 1h header="A: abc123": Read the news', "Add its address"),
    ],
)
async def test_a_header_that_cannot_be_sent_safely_is_refused_and_not_repeated(world, command, cause):
    refusal = await world.refusal(command)
    assert cause in refusal
    assert "abc123" not in refusal
