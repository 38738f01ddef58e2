"""A loopback stand-in for GitHub's REST API, and for a feed."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.test_utils import TestServer

TOKEN = "ghp_onlyTheStandInKnowsThis"
FEED = """<?xml version="1.0"?><rss><channel><title>The Daily</title>
<item><title><![CDATA[Ferry service resumes]]></title></item>
<item><title type="text">
  Library opens on Sundays</title></item></channel></rss>"""


@dataclass
class GitHub:
    url: str = ""
    pulls: list = field(default_factory=list)
    writes: list = field(default_factory=list)  # method, path and body of all but GETs

    @property
    def environment(self):
        """gh speaks plain HTTP to this one host name, and the proxy makes all of its requests arrive here."""
        return {"GH_HOST": "github.localhost", "HTTP_PROXY": self.url, "HTTPS_PROXY": self.url}

    async def answer(self, request):
        if request.path in ("/feed", "/weather"):
            return web.Response(text=FEED if request.path == "/feed" else "Sleet, 2 degrees")
        if request.headers.get("Authorization") != f"token {TOKEN}":
            return web.json_response({"message": "Bad credentials"}, status=401)
        if request.method != "GET":
            self.writes.append((request.method, request.path, await request.json()))
            return web.json_response({}, status=201)
        known = {"/user": {"login": "ada"}, "/repos/acme/app/pulls": self.pulls}
        if request.path not in known:
            return web.json_response({"message": "Not Found"}, status=404)
        return web.json_response(known[request.path])


def pull(number, title, *reviewers, draft=False):
    return {
        "number": number,
        "title": title,
        "draft": draft,
        "user": {"login": "author"},
        "created_at": "2027-01-02T10:00:00Z",
        "html_url": f"https://github.example/acme/app/pull/{number}",
        "requested_reviewers": [{"login": login} for login in reviewers],
    }


@asynccontextmanager
async def stand_in():
    github, app = GitHub(), web.Application()
    app.router.add_route("*", "/{path:.*}", github.answer)
    async with TestServer(app) as server:
        github.url = f"http://127.0.0.1:{server.port}"
        yield github
