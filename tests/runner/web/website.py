"""A web server on loopback, and runs that read it."""

import socket
from dataclasses import replace

import pytest
from aiohttp import web

from runner.config import RunnerConfig
from runner.kinds.traits import Kind
from runner.run import Run
from runner.spec import RunOptions, RunSpec


class Website:
    def __init__(self):
        self.port = 0
        self.pages = {}
        self.requests = []
        self.lookups = []

    def url(self, path="/", host="shop.test"):
        return f"http://{host}:{self.port}{path}"

    def serve(self, body="", path="/", kind="text/html; charset=utf-8", status=200, **headers):
        headers = {"Content-Type": kind} | {name.replace("_", "-"): value for name, value in headers.items()}

        async def respond(request):
            data = body.encode() if isinstance(body, str) else body
            return web.Response(body=data, status=status, headers=headers)

        self.pages[path] = respond

    async def handle(self, request):
        self.requests.append(request)
        return (
            await self.pages[request.path](request)
            if request.path in self.pages
            else web.Response(status=404)
        )


@pytest.fixture
async def site(monkeypatch):
    """Every name under .test leads here, and no other resolves: nothing is asked of a real resolver."""
    website = Website()

    def look_up(host, port, *args, **kwargs):
        website.lookups.append(host)
        if not host.endswith(".test") and host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    runner = web.ServerRunner(web.Server(website.handle, handler_cancellation=True), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    website.port = runner.addresses[0][1]
    yield website
    await runner.cleanup()


def spec_of(task="", operator=True, data=(), **options):
    return RunSpec(
        run_id="r",
        fire_id="f",
        job_id="j",
        job_name="job",
        kind=Kind.WATCH,
        task=task,
        tz="UTC",
        due_at=0,
        operator=operator,
        data=data,
        options=RunOptions(**options),
    )


def run_of(folder, spec=None, **config):
    workspace = folder / "workspace"
    workspace.mkdir(exist_ok=True)
    return Run(
        spec=spec or spec_of(),
        config=RunnerConfig(data_dir=folder / "data", **config),
        workspace=workspace,
        hidden=(),
        served=None,
        mask=lambda text: text.replace("hunter_2_secret", "[secret]"),
        progress=lambda tokens_in, tokens_out: None,
    )


def approved(run):
    return replace(run, approved=True)


def page(body, title="Shop", head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>"
        f"<nav><a href='/'>Home</a> <a href='/basket'>Basket</a></nav>{body}"
        "<footer>Imprint</footer></body></html>"
    )


def feed(*titles):
    items = "".join(
        f"<item><title>{title}</title><link>/posts/{len(title)}</link>"
        f"<guid isPermaLink='false'>{title}</guid>"
        "<description>&lt;p&gt;Some &lt;b&gt;news&lt;/b&gt;&lt;/p&gt;</description></item>"
        for title in titles
    )
    return f"<?xml version='1.0'?><rss version='2.0'><channel><title>Blog</title>{items}</channel></rss>"
