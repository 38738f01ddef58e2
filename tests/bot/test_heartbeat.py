import asyncio

from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.heartbeat import beat
from scheduler.model.verdict import Concern, Verdict
from tests.support.waiting import until
from tests.support.world import VirtualClock


async def test_the_heartbeat_goes_out_with_the_verdict_unless_the_bot_has_stopped_and_outlasts_a_failed_ping():
    well, stopped, troubled = (
        Verdict(),
        Verdict("The disk is full."),
        Verdict(concerns=(Concern("Failing: a"),)),
    )
    pings, verdicts, clock = [], [well], VirtualClock(0)

    async def judge():
        return verdicts[-1]

    async def ping(request):
        pings.append((clock.now(), request.headers["User-Agent"]))
        return web.Response(status=500 if len(pings) == 1 else 200)

    app = web.Application()
    app.router.add_get("/ping", ping)
    async with TestServer(app) as server:
        beating = asyncio.create_task(beat(lambda: str(server.make_url("/ping")), judge, clock))
        for minute, verdict in enumerate((well, stopped, stopped, troubled, well), start=1):
            await until(lambda: clock.is_parked(beating))
            verdicts.append(verdict)
            clock.move_to(minute * 60)
        await until(lambda: clock.is_parked(beating))
        beating.cancel()
        await asyncio.gather(beating, return_exceptions=True)
    fine, look = "Nightbell (All is well.)", "Nightbell (Running, with 1 thing to look at.)"
    assert pings == [(0, fine), (60, fine), (240, look), (300, fine)]
