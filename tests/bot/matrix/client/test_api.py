"""Answers that a proxy or another homeserver gives, and that Synapse cannot be made to."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from bot.matrix.client.api import Api, discover
from bot.matrix.client.login import with_password
from bot.matrix.client.session import Client
from bot.matrix.crypto.keys import Keys
from bot.matrix.errors import Away, LoggedOut, MatrixError, Refused

BOT = "@bell:example.org"


def serving(answer):
    async def handle(request):
        return answer(request)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handle)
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


@pytest.mark.parametrize("host", ["example.org", "[::1]"])
async def test_discovery_leaves_out_the_port_of_a_server_name(monkeypatch, host):
    asked = []

    async def get(api, where):
        asked.append(api.homeserver + where)
        return {"versions": []}

    monkeypatch.setattr(Api, "get", get)
    assert await discover(f"@me:{host}:8448") == f"https://{host}:8448"
    assert asked[0] == f"https://{host}/.well-known/matrix/client"


async def test_discovery_says_when_there_is_no_homeserver():
    async with serving(lambda _: web.Response(text="A blog")) as site:
        for typed in (address(site), "@me"):
            with pytest.raises(MatrixError, match="No homeserver found"):
                await discover(typed)


async def test_a_login_after_a_logout_leaves_the_dead_token_out(tmp_path):
    tokens = iter(["first", "second"])

    def conduit(request):
        if "Authorization" in request.headers:
            return web.json_response({"errcode": "M_UNKNOWN_TOKEN"}, status=401)
        return web.json_response({"user_id": BOT, "device_id": "BELL", "access_token": next(tokens)})

    async with serving(conduit) as server, Api(address(server)) as api:
        for token in ("first", "second"):
            await with_password(api, BOT, "password", tmp_path / "matrix")
            assert api.token == token


@pytest.mark.parametrize(
    ("count", "uploads"), [({}, 1), ({"device_one_time_keys_count": {"signed_curve25519": 50}}, 0)]
)
async def test_a_sync_without_a_count_of_one_time_keys_means_that_none_is_left(tmp_path, count, uploads):
    asked = []

    def homeserver(request):
        asked.append(request.path)
        return web.json_response({"next_batch": "1", **count})

    async with serving(homeserver) as server:
        client = Client(address(server), BOT, tmp_path)
        client.keys = await Keys.open(client.api, BOT, "BELL", tmp_path)
        await client.sync()
        await client.close()
    assert asked.count("/_matrix/client/v3/keys/upload") == uploads
