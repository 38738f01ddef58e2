"""`status`, the overview and the check-in agree, whatever is wrong."""

import pytest

from commands.core.doors import DoorHealth
from commands.core.verdict import halt
from scheduler.upkeep.checkin import send_checkins
from tests.support.scripted_model import ScriptedModel
from tests.support.world import DAY, GUEST, HOUR, MINUTE, asks, error, ok


async def check_in(world):
    await world.delivered()
    await send_checkins(world.scheduler, world.core.verdict)
    return await world.bodies()


@pytest.mark.parametrize(
    ("plan", "down", "door", "named"),
    [
        (error("no luck", retryable=False), None, None, "Failing: a."),
        (error("no luck"), None, None, "Failing: a."),
        (asks(), None, None, "1 run waiting for an answer"),
        (ok(), "connection refused", None, "Route local does not work: connection refused."),
        (ok(), None, DoorHealth("the folder is gone", troubled=True), "Backup: the folder is gone"),
    ],
)
async def test_no_door_says_that_all_is_well_while_something_is_not(site, world, plan, down, door, named):
    await world.say("checkin 08:01")
    await site.ran(plan, name="a")
    world.executor.default, world.executor.down = plan, down
    if door:
        world.core.doors["Backup"] = lambda: door
    await world.advance(MINUTE)
    (daily,) = await check_in(world)
    status = await world.say("status")
    assert daily.splitlines()[0] == status.text.splitlines()[0] == (await world.core.verdict()).lines[0]
    assert named in daily and named in status.text
    assert status.data["status"]["verdict"] == "attention"
    assert (await site.get(await site.overview_link())).texts(".pill") == ["Needs a look"]
    assert world.core.healthy()


async def test_all_is_well_again_once_the_job_works_and_the_check_in_still_tells_of_the_day(site, world):
    await world.say("checkin 08:01")
    await site.ran(error(retryable=False), ok())
    await world.advance(MINUTE)
    assert (await world.say("status")).text.startswith("✅ All is well.")
    assert (await site.get(await site.overview_link())).texts(".pill") == ["All is well"]
    (daily,) = await check_in(world)
    assert daily.endswith("1 did not end ok: `runs`\nNow: All is well.")


async def test_a_shut_door_stops_the_bot_everywhere_and_the_check_in_waits_for_it(site, world):
    await world.say("checkin 08:01")
    world.core.doors["Matrix"] = lambda: DoorHealth("not connected", connected=False, troubled=True)
    await world.advance(HOUR)
    assert (await world.say("status")).data["status"]["verdict"] == "stopped"
    assert (await site.get(await site.overview_link())).texts(".pill") == ["Stopped"]
    assert await check_in(world) == []
    world.core.doors.clear()
    assert (await check_in(world))[0].startswith("✅ All is well")


async def test_a_guest_hears_only_of_what_bears_on_their_own_jobs(site, world):
    await site.ran(error(retryable=False))
    await world.say("remind in 1h: Tea", GUEST)
    world.executor.down = "http://local.test refused"
    assert (await world.say("status", GUEST)).text.startswith("✅ All is well.")
    await world.say("schedule news every 1h: Read", GUEST)
    text = (await world.say("status", GUEST)).text
    assert "The model is not available for: news." in text
    assert "local" not in text and "standup" not in text


async def test_an_open_overview_asks_the_servers_only_now_and_then_and_status_always(site, world):
    link = await site.overview_link()
    world.executor.down = "connection refused"
    assert (await site.get(link)).texts(".pill") == ["All is well"]
    await world.advance(30)
    assert (await site.get(link)).texts(".pill") == ["Needs a look"]
    world.executor.down = None
    assert (await world.say("status")).text.startswith("✅")


@pytest.mark.slow
async def test_a_real_bot_sees_that_its_model_server_is_gone_before_any_fire_does(bot_process):
    async with ScriptedModel() as model:
        bot_process.configure(models={"local": model.route()})
        await bot_process.start()
        assert (await bot_process.say("status"))["status"]["verdict"] == "well"
        assert model.requests == model.probes == []
    status = (await bot_process.say("status"))["status"]
    assert status["verdict"] == "attention"
    assert status["concerns"][0].startswith("Route local does not work")


async def test_a_machine_that_has_just_woken_is_not_called_stuck(world):
    await world.say("checkin 18:00")
    world.clock.offset += 3 * DAY
    assert world.core.healthy()
    assert (await check_in(world))[0].startswith("✅ All is well")


async def test_a_tick_that_takes_no_step_is_stuck(world):
    await world.rest()
    world.clock.elapsed += 3 * DAY  # and no alarm is rung
    assert halt(world.scheduler, {}) == "The scheduler is stuck: see its log."
