import asyncio
import sqlite3
from dataclasses import replace

import pytest

from scheduler.model.run import Trigger
from scheduler.model.states import Status
from scheduler.rules.fires import new_fire
from tests.support.world import DAY, GUEST, HOUR, MINUTE, OWNER, error, hangs, ok


async def test_a_fire_during_its_own_previous_run_is_skipped_and_such_skips_fold(world):
    world.executor.plan("a", ok(takes=200))
    await world.say("schedule a every 1m: x")
    await world.advance(5 * MINUTE + 5)
    assert [(run.status, run.count) for run in await world.runs("a")] == [
        ("ok", 1),
        ("skipped", 3),
        ("ok", 1),
    ]


async def test_the_database_itself_allows_one_running_run_a_job(world):
    world.executor.plan("a", hangs())
    await world.say("schedule a every 1h: x")
    await world.say("run a")
    second = new_fire(await world.job("a"), Trigger.MANUAL, world.settings, 0).become(
        Status.RUNNING, started_at=0
    )
    with pytest.raises(sqlite3.IntegrityError):
        async with world.store.transaction() as db:
            await db.runs.add(second)


async def test_the_database_itself_keeps_an_outcome(world):
    await world.say("schedule a in 1s: x")
    await world.advance(5)
    with pytest.raises(sqlite3.IntegrityError):
        async with world.store.transaction() as db:
            await db.runs.save(replace((await world.runs("a"))[0], status=Status.ERROR))


async def test_a_manual_run_never_uses_up_the_next_fire(world):
    world.executor.plan("a", ok(takes=10 * MINUTE))
    await world.say("schedule a daily 08:05: x")
    await world.say("run a")
    await world.advance(HOUR)
    assert [(run.trigger, run.status) for run in await world.runs("a")] == [
        ("manual", "ok"),
        ("schedule", "ok"),
    ]


async def test_a_fire_that_was_claimed_and_not_started_before_a_crash_still_runs(world):
    await world.say("governor scheduled.max_concurrent=1")
    world.executor.plan("a", hangs())
    await world.say("script a in 1m: x")
    await world.say("script b in 2m: x")
    await world.advance(3 * MINUTE)
    await world.restart()
    await world.advance(MINUTE)
    assert await world.statuses("b") == ["ok"]


@pytest.mark.parametrize(("survives", "status"), [(True, "killed"), (False, "lost")])
async def test_an_agent_goes_on_from_its_journal_after_a_crash(world, survives, status):
    world.executor.plan("a", hangs())
    await world.say("schedule a in 1m: x")
    await world.advance(2 * MINUTE)
    world.executor.survivors = set(world.executor.running) if survives else set()
    await world.restart()
    await world.advance(MINUTE)
    assert await world.statuses("a") == [status, "ok"]
    first, second = world.executor.specs("a")
    assert (second.fire_id, second.continuation.kind) == (first.fire_id, "retry")
    alert, report = await world.bodies()
    assert f"was {status}" in alert
    assert report.startswith("✅")
    assert (await world.job("a")).failures == 0


async def test_an_agent_goes_on_three_times_at_most(world):
    world.executor.default = hangs()
    await world.say("schedule a in 1m: x")
    for _ in range(5):
        await world.advance(2 * MINUTE)
        await world.restart()
    assert await world.statuses("a") == ["lost"] * 4
    assert "given up" in (await world.bodies())[-1]


async def test_a_lost_script_is_not_repeated_and_costs_no_later_fire(world):
    world.executor.plan("a", hangs())
    await world.say("script a daily 09:00: x")
    await world.advance(HOUR + MINUTE)
    await world.restart()
    await world.say("run a")
    await world.advance(DAY)
    assert await world.statuses("a") == ["lost", "ok", "ok"]


@pytest.mark.parametrize("late", [0, 20])
async def test_a_dead_bots_run_does_not_make_the_next_fire_a_skip(world, late):
    world.executor.plan("a", hangs())
    await world.say("script a daily 09:00: x")
    await world.advance(HOUR + MINUTE)
    await world.restart(away=DAY - MINUTE + late)
    await world.advance(MINUTE)
    assert await world.statuses("a") == ["lost", "ok"]


async def test_shutting_down_counts_no_failure_and_admits_nothing(world):
    await world.restart(shutdown_grace=0)
    world.executor.plan("a", hangs())
    await world.say("schedule a in 1m retries=0: x")
    await world.advance(2 * MINUTE)
    await world.scheduler.shut_down()
    await asyncio.wait_for(world._ticking, 30)
    assert await world.statuses("a") == ["killed", "queued"]
    await world.restart()
    await world.advance(MINUTE)
    job = await world.job("a")
    assert (await world.statuses("a"), job.failures, job.state) == (["killed", "ok"], 0, "done")


async def test_stop_kills_the_run_and_leaves_the_schedule(world):
    world.executor.plan("a", hangs())
    await world.say("schedule a every 1h: x")
    await world.advance(HOUR + MINUTE)
    before = (await world.job("a")).next_fire
    first = await world.say("stop a")
    (run,) = await world.runs("a")
    assert (run.status, (await world.job("a")).next_fire) == ("cancelled", before)
    assert (await world.say(f"stop {run.id}")).text == first.text
    assert (await world.attempt("stop a")).data["error"]["code"] == "conflict"
    assert await world.bodies() == []


async def test_stop_drops_a_pending_retry(world):
    world.executor.plan("a", error())
    await world.say("schedule a in 1m: x")
    await world.advance(70)
    await world.say("stop a")
    await world.advance(HOUR)
    assert await world.statuses("a") == ["error", "cancelled"]
    assert (await world.job("a")).state == "done"


async def test_a_stop_outlives_a_crash_and_beats_the_continuation(world):
    world.executor.plan("a", hangs())
    await world.say("schedule a in 1m: x")
    await world.advance(2 * MINUTE)
    async with world.store.transaction(wake=False) as db:
        await db.runs.save(replace((await world.runs("a"))[0], stop_requested=True))
    await world.restart()
    assert await world.statuses("a") == ["cancelled"]


async def test_the_end_of_a_run_does_not_bring_back_the_job_as_it_was(world):
    world.executor.default = ok(takes=MINUTE)
    await world.say("schedule a every 1h: old")
    await world.say("schedule b every 1h: x")
    await world.advance(HOUR + 5)
    await world.say("edit a daily 23:00: new")
    await world.say("remove b")
    await world.advance(3 * HOUR)
    assert ((await world.job("a")).task, await world.statuses("a")) == ("new", ["ok"])
    assert await world.db.jobs.named("b") == []
    assert len(world.executor.specs("b")) == 1
    assert (await world.say("report a")).data["task"] == "old"


async def test_a_one_shot_that_is_given_a_new_time_during_its_run_fires_again(world):
    world.executor.plan("a", ok(takes=MINUTE))
    await world.say("schedule a in 1m: x")
    await world.advance(70)
    await world.say("edit a in 1h")
    await world.advance(2 * HOUR)
    assert (await world.statuses("a"), (await world.job("a")).state) == (["ok", "ok"], "done")


@pytest.mark.parametrize(
    "damage",
    [
        "options = '{oops'",
        'schedule = \'{"kind": "cron", "expression": "x"}\'',
        "tz = 'Mars/Base'",
        "kind = 'x'",
    ],
)
async def test_a_job_that_cannot_be_read_is_broken_and_the_others_run(world, damage):
    await world.say("schedule a every 1h mode=strict: keep me")
    await world.say("schedule b every 1h: x")
    with sqlite3.connect(world.settings.runner.data_dir / "nightbell.db") as connection:
        connection.execute(f"UPDATE jobs SET {damage} WHERE name = 'a'")
    connection.close()
    await world.advance(2 * HOUR + MINUTE)
    assert ((await world.job("a")).state, await world.statuses("b")) == ("broken", ["ok", "ok"])
    assert sum("**a** is broken" in body for body in await world.bodies()) == 1
    await world.say("enable a")
    job = await world.job("a")
    assert (job.state, job.task, job.options.mode) == ("active", "keep me", "strict")


async def test_trust_is_narrowed_again_at_each_fire(world):
    await world.say("schedule reads every 1h: x")
    await world.say("script runs-commands every 1h: x")
    await world.say("schedule stranger every 1h: x", user=GUEST)
    await world.restart(operators=("@new:test",), guests=(OWNER,))
    await world.advance(HOUR + MINUTE)
    assert [(spec.job_name, spec.operator) for spec in world.executor.started] == [("reads", False)]
    assert {(await world.job(name)).state for name in ("runs-commands", "stranger")} == {"broken"}


async def test_a_guests_job_gains_nothing_when_the_guest_is_promoted(world):
    await world.say("schedule a in 1m: x", user=GUEST)
    await world.restart(operators=(OWNER, GUEST), guests=())
    await world.advance(2 * MINUTE)
    assert not world.executor.started[0].operator


async def test_a_script_that_was_admitted_and_never_began_simply_runs_after_a_crash(world):
    await world.say("script a in 1m: x")
    world.executor.run = lambda spec: world.clock.sleep(DAY)  # the bot dies before there is a process
    await world.advance(61)
    del world.executor.run
    await world.restart()
    await world.advance(MINUTE)
    assert (await world.statuses("a"), len(await world.bodies())) == (["ok"], 1)


@pytest.mark.parametrize(
    "typo", [{"operators": ("@ownr:test",)}, {"operators": ("@x:test",), "guests": (OWNER,)}]
)
async def test_jobs_that_a_typo_in_the_config_broke_come_back_by_themselves(world, typo):
    right = {"operators": world.settings.operators, "guests": world.settings.guests}
    for head in ("hourly every 1h", "once in 90m", "held every 1h", "queued in 1m"):
        await world.say(f"script {head}: x")
    await world.say("pause held for 2h")
    world.scheduler.disk.look = lambda _: (
        world.scheduler.disk.filled()
    )  # so that a fire is claimed, and waits
    await world.advance(2 * MINUTE)
    await world.restart(**typo)
    await world.advance(3 * HOUR)
    await world.restart()
    assert await world.db.jobs.states(None) == {"broken": 4}
    assert "comes back by itself" in (await world.say("why once", "local")).text
    await world.delivered()
    await world.restart(**right)
    await world.advance(MINUTE)
    assert [await world.statuses(name) for name in ("hourly", "once", "queued", "held")] == [["ok"]] * 4
    assert (await world.runs("hourly"))[0].count == 3
    assert await world.db.jobs.states(None) == {"active": 2, "done": 2}
    assert sum("is active again" in body for body in await world.bodies()) == 1


async def test_a_paused_job_comes_back_paused(world):
    await world.say("script a every 1h: x")
    await world.say("pause a")
    await world.restart(operators=("@ownr:test",))
    await world.say("edit a note=seen", "local")
    assert (await world.job("a")).state == "broken"
    await world.restart(operators=(OWNER,))
    await world.advance(2 * HOUR)
    assert ((await world.job("a")).state, await world.runs("a")) == ("paused", [])
