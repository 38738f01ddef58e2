"""Servers on loopback, under names that only this process resolves."""

import socket
import ssl
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from runner.sandbox import run_command
from tests.runner.runs import make_config, make_run
from tests.support.github import TOKEN, GitHub
from tests.support.programs import require

NAMES = ("files.example.org", "other.example.org", "api.github.com")


@dataclass
class Lab:
    config: object
    root: Path  # what is served
    github: GitHub
    plain: int = 0
    secure: int = 0
    asked: list = field(default_factory=list)
    looked_up: list = field(default_factory=list)

    async def sh(self, command, *net, **given):
        run = make_run(self.config, net=net, **given)
        return await run_command(run, command, typed_by_operator=True)


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    names = ",".join(f"DNS:{name}" for name in NAMES)
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -keyout key -out cert"
    words = [require("openssl"), *make.split(), "-addext", f"subjectAltName={names}"]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
async def lab(tmp_path, certificate, monkeypatch):
    require("bwrap")
    require("curl")
    trust = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT")
    for name in trust:
        monkeypatch.setenv(name, str(certificate / "cert"))
    config = make_config(tmp_path, {"env": trust, "read": [certificate]}, secrets={"GITHUB_TOKEN": TOKEN})
    lab = Lab(config, tmp_path / "served", GitHub())
    lab.root.mkdir()
    (lab.root / "hello").write_text("hello\n")

    async def answer(request):
        lab.asked.append(f"{request.host}{request.path}")
        if request.host == "api.github.com":
            return await lab.github.answer(request)
        if request.method == "POST":
            return web.Response(text=f"{len(await request.read())} bytes")
        if "to" in request.query:
            raise web.HTTPFound(request.query["to"])
        return web.FileResponse(lab.root / request.path.lstrip("/"))

    def look_up(host, port, *_, real=socket.getaddrinfo, **__):
        lab.looked_up.append(host)
        if host not in (*NAMES, "localhost", "127.0.0.1"):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return real("127.0.0.1", {80: lab.plain, 443: lab.secure}.get(port, port), type=socket.SOCK_STREAM)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate / "cert", certificate / "key")
    servers = []
    for tls in (None, context):
        app = web.Application(client_max_size=2**26)
        app.router.add_route("*", "/{path:.*}", answer)
        servers.append(TestServer(app))
        await servers[-1].start_server(ssl=tls)
    lab.plain, lab.secure = (server.port for server in servers)
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    yield lab
    for server in servers:
        await server.close()
