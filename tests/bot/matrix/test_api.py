"""Answers that a proxy or another homeserver gives, and that Synapse cannot be made to."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from bot.matrix.api import Api, discover
from bot.matrix.errors import Away, LoggedOut, MatrixError, Refused


def serving(answer):
    async def handle(request):
        return answer(request)

    app = web.Application()
    app.router.add_get("/{path:.*}", handle)
    return Server(app)


def address(server):
    return f"http://127.0.0.1:{server.port}"


@pytest.mark.parametrize(
    ("status", "body", "failure"),
    [
        (502, "<html>", Away),
        (404, "no such upstream", Away),
        (200, "<html>Sign in to this network", Away),
        (500, '{"errcode": "M_UNKNOWN"}', Away),
        (403, '{"errcode": "M_RESOURCE_LIMIT_EXCEEDED"}', Away),
        (401, '{"errcode": "M_UNKNOWN_TOKEN"}', LoggedOut),
        (403, '{"errcode": "M_FORBIDDEN"}', Refused),
        (413, "<html>", Refused),
    ],
)
async def test_only_the_homeservers_own_no_is_final(status, body, failure):
    async with (
        serving(lambda _: web.Response(status=status, text=body)) as server,
        Api(address(server)) as api,
    ):
        with pytest.raises(MatrixError) as raised:
            await api.get("/")
    assert type(raised.value) is failure


async def test_discovery_follows_a_delegation_and_does_without_one():
    def homeserver(request):
        return web.json_response({"versions": []}) if "versions" in request.path else web.Response(status=404)

    async with serving(homeserver) as real:
        delegation = {"m.homeserver": {"base_url": address(real) + "/"}}
        async with serving(lambda _: web.json_response(delegation)) as site:
            assert await discover(address(site)) == await discover(address(real) + "/") == address(real)


async def test_discovery_says_when_there_is_no_homeserver():
    async with serving(lambda _: web.Response(text="A blog")) as site:
        for typed in (address(site), "@me"):
            with pytest.raises(MatrixError, match="No homeserver found"):
                await discover(typed)
