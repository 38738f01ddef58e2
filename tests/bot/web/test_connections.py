"""Clients that connect to the bot's own listener, and then take their time."""

import asyncio
import resource
from contextlib import suppress

import psutil
import pytest
from yarl import URL

from bot.web import connections
from tests.support.api import send
from tests.support.site import serving
from tests.support.waiting import until
from tests.support.world import ok

HALF_A_HEAD = b"GET /healthz HTTP/1.1\r\nHost: x\r\nX-Slow"


@pytest.fixture
async def client():
    writers = []

    async def connect(url, sent):
        reader, writer = await asyncio.open_connection(URL(url).host, URL(url).port)
        writers.append(writer)
        writer.write(sent)
        return reader

    yield connect
    for writer in writers:
        writer.close()


async def until_closed(reader):
    async with asyncio.timeout(20):
        with suppress(ConnectionError):
            await reader.read()


def half_a_body(url):
    return f"POST {URL(url).path} HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{{".encode()


@pytest.mark.parametrize("sent", [b"", HALF_A_HEAD])
async def test_a_request_that_never_becomes_whole_is_closed(site, client, monkeypatch, sent):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.05)
    await until_closed(await client(site.config.http.url, sent))


async def test_an_answer_that_is_never_read_lets_go_of_its_file(site, client, monkeypatch):
    link = await site.ran(ok("x" * 20_000_000))
    monkeypatch.setattr(connections, "ANSWER_SECONDS", 0.5)
    reader = await client(link, f"GET {URL(link).path}/report.md HTTP/1.1\r\nHost: x\r\n\r\n".encode())
    await reader.readline()
    await until(lambda: not any(file.path.endswith(".md") for file in psutil.Process().open_files()))


@pytest.mark.parametrize("stops_in", ["head", "body"])
async def test_the_longest_idlers_make_room_for_others(world, client, monkeypatch, stops_in):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 20)
    async with serving(world) as site:
        url = (await world.say("remind on webhook: x")).data["webhook"]["url"]
        idlers = [
            await client(url, HALF_A_HEAD if stops_in == "head" else half_a_body(url)) for _ in range(30)
        ]
        for reader in idlers[:10]:
            await until_closed(reader)
        assert (await site.get(f"{site.config.http.url}/healthz")).status == 200
        assert not idlers[-1].at_eof()


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it needs Linux")
async def test_fires_go_on_amid_more_idlers_than_the_bot_has_descriptors(bot_process, client):
    await bot_process.start()
    resource.prlimit(bot_process.pid, resource.RLIMIT_NOFILE, (640, 640))
    for _ in range(700):
        await client(bot_process.url, HALF_A_HEAD)
    await bot_process.say("script a in 1s: echo fine")
    assert (await bot_process.finished_run("a"))["summary"] == "fine"
    assert (await send("GET", f"{bot_process.url}/healthz")).status == 200
    assert "Too many open files" not in bot_process.log
