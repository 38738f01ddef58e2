"""Where two rare things meet: no job is stranded, no news is lost or doubled, and the tick goes on."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from runner.spec import Outcome, RunResult
from scheduler.store.database import DATABASE_FILE
from scheduler.upkeep.restore import hold_everything
from tests.support.world import DAY, HOUR, MINUTE, error, hangs, ok


def damage(world, sql):
    with closing(sqlite3.connect(world.settings.runner.data_dir / DATABASE_FILE)) as connection, connection:
        assert connection.execute(sql).rowcount


async def test_enable_runs_a_one_shot_again_even_during_its_rehearsal(world):
    world.executor.plan("once", error(), ok(takes=30))
    await world.say("schedule once in 1m retries=0: Go")
    await world.advance(2 * MINUTE)
    await world.say("try once")
    await world.say("enable once")
    await world.advance(2 * MINUTE)
    assert await world.statuses("once") == ["error", "ok", "ok"]
    assert (await world.job("once")).state == "done"


async def test_a_paused_one_shot_removed_during_its_run_comes_back_done(world):
    world.executor.plan("once", hangs())
    await world.say("schedule once in 1m: Go")
    await world.advance(2 * MINUTE)
    for command in ("pause once", "remove once", "undo once"):
        await world.say(command)
    assert (await world.job("once")).state == "done"


async def test_a_paused_one_shot_that_was_in_flight_in_a_backup_is_done(world):
    world.executor.plan("once", error())
    await world.say("schedule once in 1m: Go")
    await world.advance(70)
    await world.say("pause once")
    async with world.store.transaction() as db:
        await hold_everything(db, world.clock.now())
    assert (await world.job("once")).state == "done"


async def test_a_new_zone_never_fires_a_one_shot_twice(world):
    await world.say("schedule once at 08:30: Go")
    await world.advance(HOUR)
    await world.say("edit once tz=America/New_York")
    await world.advance(10 * HOUR)
    assert await world.statuses("once") == ["ok"]


async def test_a_new_zone_cannot_move_a_one_shot_into_the_past(world):
    await world.say("schedule once at 10:00: Go")
    assert "has passed" in await world.refusal("edit once tz=Asia/Tokyo")
    assert await world.statuses("once") == []


async def test_an_outage_does_not_make_an_old_swap_news_again(world):
    await world.say("schedule job every 10m: Go")
    world.executor.serves = "Llama-8B"
    await world.advance(11 * MINUTE)
    world.executor.down = "connection refused"
    await world.advance(10 * MINUTE)
    world.executor.down = None
    await world.advance(20 * MINUTE)
    assert sum("now serves" in body for body in await world.bodies()) == 1


@pytest.mark.parametrize("expires", ["", "expires=2027-01-04T09:00:45"], ids=["paused", "expired"])
async def test_a_failure_is_announced_when_its_retry_is_dropped(world, expires):
    world.executor.plan("job", error("the build broke"))
    await world.say(f"schedule job every 1h {expires}: Go")
    await world.advance(HOUR + 10)
    if not expires:
        await world.say("pause job")
    await world.advance(5 * MINUTE)
    assert await world.statuses("job") == ["error", "skipped"]
    (alert,) = await world.bodies()
    assert "the build broke" in alert


async def test_ok_clears_the_failures_of_a_finished_job(world):
    world.executor.plan("once", ok(), error())
    await world.say("schedule once in 1m: Go")
    await world.advance(2 * MINUTE)
    await world.say("run once")
    await world.advance(2 * MINUTE)
    assert await world.statuses("once") == ["ok", "error", "ok"]
    assert (await world.job("once")).failures == 0


async def test_setting_quiet_hours_does_not_hold_an_urgent_alert(world):
    world.executor.plan("slow", hangs())
    world.executor.plan("probe", error())
    await world.say("script slow in 50s: true")
    await world.say("script probe in 1m urgent=on: false")
    await world.advance(62)
    await world.say("quiet 07:00-12:00")
    await world.advance(10)
    (alert,) = await world.bodies()
    assert "probe" in alert


@pytest.mark.parametrize(
    "row",
    [
        "preferences SELECT owner, NULL, '{', NULL, 0",
        "preferences SELECT owner, 'Europe/Berlim', '[0, 1]', NULL, 0",
        "facts SELECT '', 'levers', '{'",
        "outages SELECT 'local', 'local', '', NULL, '{', 'down', 0, '{', 0, 0, 1",
        "memories SELECT id, '', '{', '{'",
    ],
)
async def test_a_damaged_record_stops_no_fire(world, row):
    await world.say("schedule job every 1m: Go")
    damage(world, f"INSERT OR REPLACE INTO {row} FROM jobs")
    await world.advance(70)
    assert await world.statuses("job") == ["ok"]
    assert not world.executor.started[0].private


@pytest.mark.parametrize("column", ["carry", "files", "sources", "unverified", "question"])
async def test_a_damaged_run_is_skipped_and_stops_no_other(world, column):
    world.executor.plan("job", error())
    await world.say("schedule job every 1h: Go")
    await world.say("remind in 62m name=tea: Tea")
    await world.advance(HOUR + 10)
    damage(world, f"UPDATE runs SET {column} = '{{' WHERE status = 'queued'")
    await world.advance(3 * MINUTE)
    assert await world.statuses("tea") == ["ok"]
    assert await world.statuses("job") == ["error", "skipped"]
    assert sum("cannot be read" in body for body in await world.bodies()) == 1


async def test_a_job_with_a_damaged_time_is_broken_and_stops_no_other(world):
    await world.say("schedule bad every 1m: Go")
    await world.say("schedule good every 1m: Go")
    damage(world, "UPDATE jobs SET next_fire = 'soon' WHERE name = 'bad'")
    await world.advance(70)
    assert await world.statuses("good") == ["ok"]
    assert (await world.job("bad")).state == "broken"


@pytest.mark.parametrize("plan", [ok(tokens=2**70), error("half a pair: \ud83d")], ids=["number", "text"])
async def test_a_result_that_cannot_be_stored_fails_its_run_and_stops_no_other(world, plan):
    world.executor.plan("odd", plan)
    await world.say("schedule odd in 1m: Go")
    await world.say("remind in 70s name=tea: Tea")
    await world.advance(80)
    assert await world.statuses("tea") == ["ok"]
    assert await world.statuses("odd") == ["error"]


async def stop_too_late(world, name):
    """The stop is committed, and the run ends by itself before the tick can kill it."""
    async with world.store.transaction(wake=False) as db:
        await db.runs.save(replace((await world.runs(name))[-1], stop_requested=True))


async def test_a_stopped_watch_does_not_go_on_to_its_task_and_keeps_the_change(world):
    world.executor.plan("shop", ok("Old", seen="old"), ok("New", seen="new", takes=20))
    await world.say("watch shop every 1h url=https://shop.example: Tell me")
    await world.advance(HOUR + 10)
    await stop_too_late(world, "shop")
    await world.advance(MINUTE)
    assert await world.statuses("shop") == ["ok", "cancelled"]
    await world.advance(HOUR)
    assert world.executor.specs("shop")[2].seen == "old"


async def test_a_swap_of_the_model_that_a_job_has_just_left_is_no_news(world):
    swapped = replace(await world.executor.resolve(None), resolved="Llama-8B")
    run = world.executor.run

    async def drifts_midway(spec):
        world.executor.run = run
        await run(spec)
        return RunResult(outcome=Outcome.DRIFT, served=swapped)

    world.executor.run = drifts_midway
    world.executor.plan("job", ok(takes=20))
    await world.say("schedule job every 1h: Go")
    await world.advance(HOUR + 10)
    await world.say("edit job model=cloud")
    await world.advance(MINUTE)
    assert await world.statuses("job") == ["ok"]
    assert len(await world.bodies()) == 1


async def test_a_job_that_is_due_to_be_purged_cannot_be_brought_back(world):
    await world.say("schedule job daily 09:00: Go")
    await world.say("remove job")
    await world.advance(7 * DAY + 1)
    assert "There is no job" in await world.refusal("undo job")


async def test_a_finished_job_starts_afresh_with_all_its_retries(world):
    world.executor.plan("once", error(retryable=False), error())
    await world.say("schedule once in 1m retries=1: Go")
    await world.advance(2 * MINUTE)
    await world.say("edit once in 1m")
    await world.advance(5 * MINUTE)
    assert await world.statuses("once") == ["error", "error", "ok"]


async def test_repin_all_does_not_hide_a_damaged_job(world):
    await world.say("schedule bad every 1m: Go")
    await world.say("schedule good every 1h: Go")
    damage(world, "UPDATE jobs SET options = '{' WHERE name = 'bad'")
    await world.say("repin all")
    await world.advance(70)
    (alert,) = await world.bodies()
    assert "is broken" in alert
