"""A source that cannot be read is told as a script's failure is, and is not the job's fault."""

import pytest

from runner.kinds.traits import Kind
from scheduler.engine.actions import submit_event
from scheduler.model.run import Carry, Trigger
from tests.support.world import DAY, HOUR, MINUTE, error, ok

DOWN = error("site.example answered 503", source_down=True)


async def first_lines(world):
    return [body.partition("\n")[0] for body in await world.bodies()]


@pytest.mark.parametrize("options", ["", "retries=0", "retries=5"])
async def test_an_hours_outage_is_one_alert_and_one_recovery(world, options):
    await world.say(f"schedule up every 5m {options}: Is my site up?")
    world.executor.default = DOWN
    await world.advance(HOUR + MINUTE)
    job = await world.job("up")
    assert (job.state, job.failures) == ("active", 0)
    assert [run.attempt for run in await world.runs("up")] == [1] * 12
    world.executor.default = ok("")
    await world.advance(HOUR)
    assert await first_lines(world) == [
        "❌ **up** failed: site.example answered 503. It stays on, and I will say when it recovers.",
        "✅ **up** has recovered.",
    ]


async def test_it_is_told_daily_with_its_report(world):
    await world.say("schedule up every 6h: Is my site up? If not, page Kim")
    world.executor.default = error("503", source_down=True, report="I paged Kim.\n\nNo answer yet.")
    await world.advance(2 * DAY)
    first, second = await world.bodies()
    assert "still failing" in second
    assert all("I paged Kim.\n\nNo answer yet." in body for body in (first, second))


async def test_it_does_not_disable_a_webhook_job(world):
    await world.say("schedule hook on webhook retries=1: Read the page")
    world.executor.default = DOWN
    for _ in range(5):
        job = await world.job("hook")
        async with world.scheduler.transaction() as transaction:
            await submit_event(transaction, job, Trigger.WEBHOOK, Carry())
        await world.advance(HOUR)
    assert await world.statuses("hook") == ["error"] * 5
    assert (await world.job("hook")).state == "active"
    assert len(await world.bodies()) == 1


async def test_a_recovery_with_a_report_rings_once_unless_that_goes_to_a_room(world):
    for name, option in (("mine", ""), ("ours", "to=!team:test")):
        await world.say(f"script {name} every 1h {option}: backup")
        world.executor.plan(name, error(f"no disk for {name}"), ok("312 files"))
    await world.advance(HOUR + MINUTE)
    await world.delivered()
    await world.advance(HOUR)
    assert sorted(await first_lines(world)) == [
        "✅ **mine** has recovered · 312 files",
        "✅ **ours** has recovered.",
        "✅ **ours** · 312 files",
    ]


async def test_a_recovery_with_an_unconfirmed_report_is_a_warning(world):
    await world.say("schedule up every 1h: Is my site up?")
    world.executor.plan("up", DOWN, ok("Up for 12 days", unverified=("12",)))
    await world.advance(2 * HOUR + MINUTE)
    _, report = await world.bodies()
    assert report.startswith("⚠️ **up** has recovered · Up for 12 days.")


@pytest.fixture
async def watch(world):
    """What the looks and the task of a watch give, to be changed as time passes."""
    gives = {Kind.WATCH: ok("changed", seen="a"), Kind.AGENT: DOWN}
    world.executor.default = lambda spec: gives[spec.kind]
    await world.say("watch page every 10m url=https://a.example/: Compare it with my site")
    await world.advance(MINUTE)
    await world.delivered()
    await world.advance(HOUR)
    (alert,) = await first_lines(world)
    assert alert.startswith("❌ **page** failed")
    return gives


async def test_a_watchs_good_look_is_no_recovery_of_its_task(world, watch):
    for look in (ok("", seen="a"), ok("changed", seen="b")):
        watch[Kind.WATCH] = look
        await world.advance(HOUR)
    assert await first_lines(world) == []
    watch[Kind.AGENT] = ok("")
    await world.advance(HOUR)
    assert await first_lines(world) == ["✅ **page** has recovered."]


async def test_a_watch_whose_change_went_away_is_not_failing_for_ever(world, watch):
    watch[Kind.WATCH] = ok("", seen="a")
    await world.advance(DAY)
    assert await first_lines(world) == ["✅ **page** has recovered."]


async def test_a_failing_task_does_not_hide_that_the_watch_went_blind(world, watch):
    watch[Kind.WATCH] = error("404")
    await world.advance(HOUR)
    (alert,) = await first_lines(world)
    assert "cannot see its source" in alert
