import asyncio

from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.heartbeat import beat
from tests.support.waiting import until
from tests.support.world import VirtualClock


async def test_the_heartbeat_goes_out_only_while_the_bot_is_well_and_outlasts_a_failed_ping():
    pings, well, clock = [], [True], VirtualClock(0)

    async def ping(_):
        pings.append(clock.now())
        return web.Response(status=500 if len(pings) == 1 else 200)

    app = web.Application()
    app.router.add_get("/ping", ping)
    async with TestServer(app) as server:
        beating = asyncio.create_task(beat(lambda: str(server.make_url("/ping")), lambda: well[0], clock))
        for minute, healthy in enumerate((True, False, False, True, True), start=1):
            await until(lambda: clock.is_parked(beating))
            well[0] = healthy
            clock.move_to(minute * 60)
        await until(lambda: clock.is_parked(beating))
        beating.cancel()
        await asyncio.gather(beating, return_exceptions=True)
    assert pings == [0, 60, 240, 300]
