"""A real Synapse for tests, accounts on it, and a push gateway that records what would ring a phone."""

import asyncio
import secrets
from dataclasses import dataclass, field

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.demo.homeserver import Homeserver


@dataclass(frozen=True)
class Account:
    user: str
    password: str
    url: str


@dataclass
class PushGateway:
    url: str = ""
    pushes: list = field(default_factory=list)


async def new_account(homeserver, name):
    password = secrets.token_hex(8)
    user = await homeserver.register(f"{name}-{secrets.token_hex(3)}", password)
    return Account(user, password, homeserver.url)


@pytest.fixture(scope="session")
def homeserver(tmp_path_factory):
    """One for the whole run: a test makes its own accounts, and if it stops the server, starts it again."""
    server = Homeserver(tmp_path_factory.mktemp("homeserver"))
    _outside_the_tests_loop(server.start())
    yield server
    _outside_the_tests_loop(server.stop())


def _outside_the_tests_loop(coroutine):
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(coroutine)


@pytest.fixture
async def push_gateway():
    gateway = PushGateway()

    async def notify(request):
        notification = (await request.json())["notification"]
        if notification.get("event_id"):  # the others only update the unread count
            gateway.pushes.append(notification)
        return web.json_response({"rejected": []})

    app = web.Application()
    app.router.add_post("/_matrix/push/v1/notify", notify)
    async with TestServer(app) as server:
        gateway.url = str(server.make_url("/_matrix/push/v1/notify"))
        yield gateway
