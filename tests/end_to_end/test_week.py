"""A week of use from a phone: the whole bot, real runs and an encrypted DM, on a clock that can jump."""

import asyncio
import shutil
import time
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.app import running
from bot.config.schema import load_config
from scheduler.engine.clock import Clock
from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel, call, fail
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


class JumpingClock(Clock):
    """A week of the past: the bot takes a message from the homeserver's future as sent just now."""

    def __init__(self):
        today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        self._monday = today - timedelta(days=today.weekday() + 14)
        self._jumped = asyncio.Event()
        self.jump("mon", 7)

    def now(self):
        return time.time() + self._offset

    def jump(self, day, hour, minute=0):
        then = self._monday + timedelta(days=DAYS.index(day), hours=hour, minutes=minute)
        self._offset = then.timestamp() - time.time()
        self._jumped.set()
        self._jumped = asyncio.Event()

    async def wait(self, event, seconds):
        waits = [asyncio.ensure_future(each.wait()) for each in (event, self._jumped)]
        try:
            await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for waiting in waits:
                waiting.cancel()


@asynccontextmanager
async def shop():
    async def page(_):
        return web.Response(
            text=f'<h1>Card</h1><p class="price">{server.price}</p>', content_type="text/html"
        )

    app = web.Application()
    app.router.add_get("/card", page)
    async with TestServer(app) as server:
        server.price = "1.299,00 €"
        yield server


@pytest.fixture
async def week(home, tmp_path):
    require("bwrap")
    (tmp_path / "app").mkdir()
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(ScriptedModel(default="Three commits.\n\n- Fixed the login"))
        limits = {"probe_interval": "1s", "shutdown_grace": "1s"}
        home.bot.configure(
            models={"local": model.route()}, workspaces={"app": tmp_path / "app"}, limits=limits
        )
        clock, life = JumpingClock(), await stack.enter_async_context(AsyncExitStack())

        async def start():
            await life.enter_async_context(running(load_config(home.bot.config_path), clock))

        await start()
        home.room = await home.phone.accept_invite()
        await home.phone.expect("Nightbell is ready")
        yield SimpleNamespace(
            jump=clock.jump, model=model, start=start, stop=life.aclose, app=tmp_path / "app"
        )
        for message in home.phone.seen:
            print("(edit)" * bool(message.replaces), message.body, end="\n────\n")


async def test_a_digest_a_watch_a_reminder_an_approval_a_swap_an_outage_a_restart_and_a_restore(
    home, week, tmp_path
):
    send, expect, model = home.send, home.phone.expect, week.model
    async with shop() as site:
        await send("schedule digest daily 08:00: Summarise yesterday's commits", "digest is set")
        await send(
            f"watch gpu daily 10:00 url={site.make_url('/card')} select=.price below=600", "gpu is set"
        )
        assert "1.299" in (await expect("👀 gpu")).body
        await send("remind weekly mon 15:00 before=1h: Dentist", "dentist is set")
        week.jump("mon", 8)
        await expect("✅ digest · Three commits.")
        week.jump("mon", 14)
        await expect("🔔 In 1h, today 15:00: Dentist")
        week.jump("mon", 15)
        await expect("🔔 Dentist")

        await send("Snooze", "For how long?")
        await send("Done", "dentist is done")
        await send("Why?", "digest · daily at 08:00")
        await send("Teach digest leave out merges", "digest has a new lesson")

        site.price = "549,00 €"
        week.jump("tue", 10)
        assert "549" in (await expect("👀 gpu")).body
        assert "2h late" in (await expect("✅ digest")).body
        await send("remove gpu", "gpu is removed")
    model.script(call("shell", command="echo ran >> log.txt"), "Tidied.")
    question = await send("schedule tidy in 1s mode=strict workspace=app: Tidy up", "needs your approval")
    await home.phone.react(home.room, question.event, "👍")
    await expect("Tidied.")

    model.serves = "Qwen3-32B"
    week.jump("wed", 8)
    await expect("local now serves Qwen3-32B, not Qwen3-14B")
    assert "The last good report" in (await send("try digest", "rehearsed on Qwen3-32B")).body
    await send("repin all", "now pinned to Qwen3-32B")

    model.outage = fail(503)
    week.jump("thu", 8)
    await expect("local is not working")
    await send("status", "has not worked since")
    model.outage = None
    await expect("local is back")
    await expect("✅ digest")

    await week.stop()
    week.jump("sat", 8, 30)
    await week.start()
    assert "30m late, in place of 2 fires" in (await expect("✅ digest")).body

    assert (await home.bot.cli("backup", tmp_path / "backup")).returncode == 0
    await week.stop()
    shutil.rmtree(home.bot.data_dir)
    assert (await home.bot.cli("restore", tmp_path / "backup")).returncode == 0
    await week.start()
    await expect("Restored from a backup")
    await send("resume all", "2 jobs resumed")
    week.jump("sun", 8)
    await expect("✅ digest")
    await send("why digest", "Its last fires")

    assert (week.app / "log.txt").read_text() == "ran\n"
    texts = (
        "✅ digest · Three commits.",
        "👀 gpu",
        "🔔",
        "⚠️ local now serves",
        "is not working",
        "✅ local is back",
    )
    assert [await home.count(text) for text in texts] == [5, 2, 2, 1, 1, 1]


async def test_quiet_hours_one_cause_the_daily_line_notify_and_a_group_room(home, week):
    send, expect, phone = home.send, home.phone.expect, home.phone
    bot = phone.seen[0].sender
    team = await phone.create_room(invite=[bot])
    await phone.await_join(team, bot)
    await send(f"script shared weekly mon 08:00 to={team}: echo For the team", "shared is set")
    week.jump("mon", 8)
    assert (await expect("For the team")).room == team

    await send("script same daily 09:00 notify=changes: echo As ever", "same is set")
    for name in ("nas", "web"):
        await send(f"script {name} weekly mon 09:30: echo no route >&2; exit 7", f"{name} is set")
    week.jump("mon", 9)
    await expect("As ever")
    week.jump("mon", 9, 30)
    assert "All 2 jobs: nas, web" in (await expect("(and 1 more) failed")).body

    await send("quiet 22:00-07:00", "Quiet hours are")
    await send("checkin 18:00", "Each day at 18:00")
    week.jump("mon", 18)
    await expect("4 runs in 24 hours")
    for name, option in (("night", ""), ("owl", ""), ("loud", "urgent=on")):
        await send(f"script {name} at 23:00 {option}: echo From {name}", f"{name} is set")
    week.jump("mon", 23)
    await expect("From loud")
    for name in ("night", "owl"):
        await home.bot.finished_run(name)
    assert await home.count("From night") == 0
    week.jump("tue", 7)
    assert "From owl" in (await expect("From your quiet hours: 2 reports")).body

    week.jump("tue", 9)

    async def ran_again():
        return [run["status"] for run in (await home.bot.say("runs same"))["runs"]] == ["ok", "ok"]

    await until(ran_again)
    await send("edit same daily 09:15", "same is changed")
    assert "daily 09:00" in (await send("history same", "version 2")).body
    assert await home.count("✅ same · As ever") == 1


async def test_a_week_that_is_typed_carelessly_meets_no_refusal(home, week):
    send, expect, model = home.send, home.phone.expect, week.model

    async def agree(text, offered, done, **relation):
        offer = await send(text, offered, **relation)
        await home.phone.react(home.room, offer.event, "👍")
        await expect(done)

    await send("Schedule standup weekdays 8:45am sum up the commits", "standup is set")
    await send("remind me to take the bins out tomorrow at 7pm.", "is set: once")
    await agree("Move the standup to 9", "edit standup weekdays 09:00", "standup is changed")
    assert "take the bins out" in (await send("whats on tomorrow?", "09:00 · standup")).body
    week.jump("mon", 9)
    report = await expect("✅ standup")
    await agree("leave out merges from now on pls", "teach standup", "new lesson", reply_to=report.event)
    week.jump("tue", 19)
    await expect("✅ standup")
    assert "Leave out merges" in str(model.requests[-1].body["messages"])
    rang = await expect("🔔 take the bins out")
    await send("Snooze for half an hour", "is snoozed", reply_to=rang.event)

    week.jump("wed", 7)
    model.script('{"do":"answer"}', "Porto is lovely.")
    answer = await send("where should I go in portugal", "no job was made")
    await agree("do this every friday at 5pm", "weekly fri 17:00", "portugal is set", reply_to=answer.event)
    await send("remind me about the parcel", "When?")
    await send("4pm", "Shall I do this?")
    await send("Yes", "parcel is set")
    await agree("stop the standup till friday", "pause standup till friday", "is paused until")
    await agree("delete the portugal job", "remove portugal", "is removed")
    await send("undo", "portugal is back")
    await send("ls", "Coming up")
    await send("thanks!", "At your service")
