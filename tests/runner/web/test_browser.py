"""Pages that need JavaScript, in the real Chromium."""

from dataclasses import replace

import psutil
import pytest
from aiohttp import web

from runner.kinds.watch import look
from runner.run import Failure
from runner.tools.web import fetch
from runner.web.browser import process, rendering
from tests.runner.kinds.watch.watching import Watch
from tests.runner.web.website import page, run_of, spec_of
from tests.support.programs import require


def shell(script, body="<div id=app></div>", head=""):
    show = "const show = text => document.getElementById('app').innerHTML = text;"
    return (
        f"<!doctype html><html><head>{head}</head><body>{body}<script>{show}{script}</script></body></html>"
    )


@pytest.fixture
def chromium(monkeypatch):
    require("chromium")
    require("bwrap")
    monkeypatch.setattr(look, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(rendering, "EMPTY_POLLS", rendering.QUIET_POLLS)


async def test_without_chromium_a_shell_says_what_to_install_and_other_pages_need_none(
    site, tmp_path, monkeypatch
):
    monkeypatch.setattr(process, "program", lambda: None)
    run = run_of(tmp_path, spec_of(url=site.url(), select="p", lacks="sold out"))
    watch = Watch(site, run)
    assert await watch.says(page("<p>Sold out</p>")) == "Sees now: Sold out"
    assert "needs JavaScript. Install Chromium" in (await watch.look(shell(""))).reason
    with pytest.raises(Failure, match="Install Chromium"):
        await fetch(run, site.url())


@pytest.mark.slow
async def test_a_watch_renders_an_empty_shell_and_sees_its_data_change(site, tmp_path, chromium):
    site.serve(shell("fetch('/price').then(answer => answer.text()).then(show)"), ETag='"same"')
    watch, before = Watch(site, run_of(tmp_path, spec_of(url=site.url()))), psutil.Process().children()
    assert await watch.says("<p>Doors open at nine</p>", path="/price") == "Sees now: Doors open at nine"
    assert await watch.says() is None
    assert (
        await watch.says("<p>Doors open at ten</p>", path="/price")
        == "Changed: Doors open at nine → Doors open at ten"
    )
    assert set(site.lookups) == {"shop.test"}
    assert psutil.Process().children() == before


@pytest.mark.slow
async def test_render_reads_what_scripts_and_linked_styles_make_of_a_full_page(site, tmp_path, chromium):
    async def echo(request):
        return web.Response(text=f"{await request.text()}{request.cookies['cents']} €")

    site.pages["/price"] = echo
    site.serve(".was { text-decoration: line-through } .off { display: none }", "/a.css", "text/css")
    script = (
        "alert('Hi'); fetch('/price', {method: 'POST', body: '59,'}).then(answer => answer.text()).then(show)"
    )
    body = "<h1>Kettle</h1><p class=price><i class=was>99 €</i> <i class=off>1 €</i> <b id=app>…</b></p>"
    site.serve(shell(script, body, "<link rel=stylesheet href=/a.css>"), Set_Cookie="cents=90")
    watch = Watch(site, run_of(tmp_path, spec_of(url=site.url(), render=True, below=60)))
    assert await watch.says() == "It is already below 60: 59,90 €"
    assert [request.path for request in site.requests].count("/") == 1


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["bubblewrap", "container"])
async def test_a_page_reaches_only_what_its_job_may(site, tmp_path, chromium, sandbox):
    others = [site.url("/other", "other.test"), site.url("/literal", "127.0.0.1"), "/bounce"]
    script = f"""
        new WebSocket('ws://127.0.0.1:{site.port}/socket');
        new Worker(URL.createObjectURL(new Blob(["fetch('{others[1]}')"])));
        Promise.allSettled([...{others}, '/own'].map(url => fetch(url))).then(() => show('All were tried'));
    """
    site.serve(shell(script))
    site.serve(path="/bounce", status=302, Location=others[0])
    spec = spec_of(f"Read {site.url()}", secrets=("KEY",), header="X-Key: $KEY")
    run = run_of(tmp_path, spec, secrets={"KEY": {"value": "hunter_2_secret"}}, sandbox={"kind": sandbox})
    assert "All were tried" in await fetch(run, site.url())
    assert {request.path for request in site.requests} - {"/favicon.ico"} == {"/", "/bounce", "/own"}
    assert {request.headers["X-Key"] for request in site.requests} == {"hunter_2_secret"}
    assert set(site.lookups) <= {"shop.test", "127.0.0.1"}


@pytest.mark.slow
async def test_a_shell_that_stays_empty_names_the_host_that_it_wants(site, tmp_path, chromium):
    site.serve(shell("", head=f"<script src='{site.url('/app.js', 'cdn.test')}'></script>"))
    run = run_of(tmp_path, replace(spec_of(f"Read {site.url()}"), private=True))
    with pytest.raises(Failure, match=r"shows nothing in a browser either. It wants cdn.test.*hosts="):
        await fetch(run, site.url())
