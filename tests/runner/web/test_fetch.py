import asyncio
import gzip
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from runner.run import Failure, NeedsApproval
from runner.spec import Plan
from runner.tools.web import fetch
from runner.web import client
from tests.runner.web.website import approved, feed, page, run_of, spec_of

PROSE = "The council met on Monday and agreed, after a long debate, to rebuild the old bridge. " * 4


@pytest.fixture
def run(tmp_path):
    return run_of(tmp_path, fetch={"allow_private": ["*.test"]})


async def test_a_page_gives_its_main_text_with_whole_links(site, run):
    site.serve(page(f"<article><h1>Bridge</h1><p>{PROSE}<a href='/plan'>The plan</a></p></article>"))
    text = await fetch(run, site.url())
    assert "rebuild the old bridge" in text
    assert f"[The plan]({site.url('/plan')})" in text
    assert "Basket" not in text


@pytest.mark.parametrize(
    ("body", "kind", "text"),
    [
        ('{\n  "a": [1, "ü"]\n}', "text/plain", '{"a":[1,"ü"]}'),
        ('{"a":1}\n{"a":2}', "application/x-ndjson", '{"a":1}\n{"a":2}'),
        ("[" * 100_000, "text/plain", "[" * 100_000),
        ("a <b> c", "text/plain", "a <b> c"),
        ("5 €".encode("cp1252"), "text/plain; charset=iso-8859-1", "5 €"),
        ("<html><meta charset=windows-1252><p>5 €".encode("cp1252"), "text/html", "5 €"),
        ("hello".encode("utf-16"), "text/plain", "hello"),
        ("hello", "text/plain; charset=nonsense", "hello"),
        ("", "text/html", "The page is empty."),
    ],
    ids=range(9),
)
async def test_json_and_text_arrive_as_they_were_meant(site, run, body, kind, text):
    site.serve(body, kind=kind)
    assert await fetch(run, site.url()) == text


async def test_a_feed_is_listed_whatever_type_it_is_served_as(site, run):
    site.serve(feed("Größe"))
    assert await fetch(run, site.url()) == f"- Größe | {site.url('/posts/5')}\n  Some news"


async def test_a_page_of_ten_megabytes_is_read_to_its_end(site, run):
    site.serve(page(f"<p>{PROSE}</p>" * 30_000 + "<p>The end.</p>"))
    assert (await fetch(run, site.url())).endswith("The end.")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 404}, "404 Not Found. Check the URL"),
        ({"status": 304}, "304"),
        ({"body": b"GIF89a", "kind": "image/gif"}, "image/gif"),
        ({"body": b"%PDF-1.4 and no more", "kind": "application/pdf"}, "too damaged"),
        ({"body": b"not gzip", "Content_Encoding": "gzip"}, "broken or incomplete"),
        ({"body": page("<div>" * 5000)}, "nests too deeply"),
        ({"body": feed("&#xD800;")}, "too broken"),
        ({"body": feed("&#99999999999;")}, "too broken"),
        ({"body": "<rss><channel><tit"}, "too broken"),
        ({"status": 302, "Location": "/"}, "more than 10 times"),
        ({"status": 302, "Location": "mailto:a@shop.test"}, "not a web page"),
    ],
)
async def test_a_bad_answer_names_its_cause(site, run, answer, cause):
    site.serve(**answer)
    with pytest.raises(Failure, match=cause):
        await fetch(run, site.url())


async def test_a_compressed_bomb_is_refused(site, run):
    site.serve(gzip.compress(b"a" * (client.MAX_BYTES + 1), 1), Content_Encoding="gzip")
    with pytest.raises(Failure, match="more than 20 MB"):
        await fetch(run, site.url())


async def test_a_silent_server_is_given_up_on(site, run, monkeypatch):
    monkeypatch.setattr(client, "MAX_SECONDS", 0.05)
    site.pages["/"] = lambda request: asyncio.Event().wait()
    with pytest.raises(Failure, match="did not answer"):
        await fetch(run, site.url())


async def test_an_unreachable_server_says_why(site, run):
    with pytest.raises(Failure, match=r"Cannot find shop\.invalid"):
        await fetch(run, site.url(host="shop.invalid"))
    with pytest.raises(Failure, match="No secure connection"):
        await fetch(run, f"shop.test:{site.port}")
    with socket.socket() as deaf, pytest.raises(Failure, match=r"Cannot connect|did not answer"):
        deaf.bind(("127.0.0.1", 0))
        await fetch(run, f"http://shop.test:{deaf.getsockname()[1]}/")


@pytest.mark.parametrize("host", ["127.0.0.1", "shop.test"])
async def test_this_machine_is_refused_by_address_and_by_name_even_when_approved(site, tmp_path, host):
    site.serve("inside")
    with pytest.raises(Failure, match="private network"):
        await fetch(approved(run_of(tmp_path)), site.url(host=host))
    assert not site.requests


@pytest.mark.parametrize("host", ["127.0.0.1", "other.test"])
async def test_a_redirect_to_this_machine_is_refused(site, tmp_path, host):
    site.serve(status=302, Location=site.url("/inside", host))
    with pytest.raises(Failure, match=f"{host} is on this machine"):
        await fetch(run_of(tmp_path, spec_of(f"Read {site.url()}")), site.url())
    assert [request.path for request in site.requests] == ["/"]


async def test_a_name_is_resolved_once_so_it_cannot_change_after_the_check(site, run):
    site.serve("hello")
    await fetch(run, site.url())
    assert site.lookups.count("shop.test") == 1


async def test_a_private_job_asks_before_it_even_looks_a_name_up(site, tmp_path):
    run = run_of(tmp_path, spec_of(site.url(), workspace="app"), fetch={"allow_private": ["*.test"]})
    other = site.url("/other", "other.test")
    site.serve(status=302, Location=other)
    site.serve("hello", "/other")
    for url, action in ((other, other), (site.url(), f"{site.url()}, which redirects to {other}")):
        with pytest.raises(NeedsApproval) as asked:
            await fetch(run, url)
        assert str(asked.value) == f"fetch {action}"
    assert "other.test" not in site.lookups
    assert await fetch(approved(run), site.url()) == "hello"


async def test_a_login_in_the_url_does_not_follow_a_redirect_to_another_host(site, run):
    site.serve(status=302, Location=site.url("/other", "other.test"))
    site.serve("hello", "/other")
    await fetch(run, site.url(host="ann:pw@shop.test"))
    assert ["Authorization" in request.headers for request in site.requests] == [True, False]


def test_the_tools_and_the_check_import_nothing_heavy():
    code = "import sys, runner.tools.web, runner.kinds.watch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"aiohttp", "lxml", "trafilatura", "feedparser"} & set(loaded)


def test_a_look_loads_no_browser_and_no_pdf_reader_until_it_meets_one():
    code = "import sys, runner.kinds.watch.look; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"runner.web.browser", "pypdf"} & set(loaded)


@pytest.mark.parametrize("title", ["Just a moment...", "404 Not Found", "Down for maintenance"])
async def test_an_error_page_with_status_200_is_no_source(site, run, title):
    site.serve(f"<html><head><title>{title}</title></head><body><p>Come back later.</p></body></html>")
    with pytest.raises(Failure, match=f"an error or a bot check .“{title}”"):
        await fetch(run, site.url())


async def test_a_call_that_redirects_is_never_put_up_for_approval_to_be_made_again(site, tmp_path):
    site.serve(status=302, Location=site.url("/answer", "other.test"))
    site.serve("Done.", "/answer")
    spec = replace(spec_of(f"Call {site.url()}", workspace="app"), plan=Plan(calls=(site.url(),)))
    run = run_of(tmp_path, spec, fetch={"allow_private": ["*.test"]})
    assert await fetch(run, site.url()) == "Done."
    with pytest.raises(Failure, match="Do not call it again"):
        await fetch(run, site.url("/?note=private"))
    assert [request.path for request in site.requests] == ["/", "/answer", "/"]
