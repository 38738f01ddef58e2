from itertools import pairwise

import pytest

from runner.spec import NO_BUDGET
from tests.support.world import DAY, GUEST, HOUR, MINUTE, hangs, held, ok


async def make(world, names, head="schedule {} daily 09:00"):
    for name in names:
        await world.say(f"{head.format(name)}: x")


async def test_ten_jobs_at_nine_all_run_two_at_a_time(world):
    world.executor.default = ok(takes=MINUTE)
    await make(world, [f"job{n}" for n in range(10)])
    await world.advance(HOUR + 30)
    assert len(world.executor.running) == 2
    assert "all the slots of its class" in (await world.runs("job9"))[0].reason
    await world.advance(6 * MINUTE)
    assert len(await world.bodies()) == 10


async def test_the_queue_goes_by_priority_and_then_by_age(world):
    await world.say("governor scheduled.max_concurrent=1")
    world.executor.plan("first", ok(takes=10 * MINUTE))
    for head in ("first in 1m", "old in 2m", "low in 2m priority=90", "young in 3m", "high in 4m priority=1"):
        await world.say(f"schedule {head}: x")
    await world.advance(HOUR)
    assert [spec.job_name for spec in world.executor.started] == ["first", "high", "old", "young", "low"]
    assert [spec.priority for spec in world.executor.started] == [10, 1, 10, 10, 90]


async def test_a_manual_run_passes_the_class_cap_but_not_the_global_one(world):
    world.executor.default = hangs()
    await make(world, "ab", "schedule {} in 1m")
    await make(world, "cde")
    await world.advance(2 * MINUTE)
    for name in "cde":
        await world.say(f"run {name}")
    assert [(await world.statuses(name))[0] for name in "cde"] == ["running", "running", "queued"]


async def test_reminders_and_watches_never_wait_behind_agents(world):
    world.executor.plan("a", hangs())
    await world.say("governor max_concurrent=1")
    await world.say("schedule a in 1m: x")
    await world.say("remind in 2m name=r: x")
    await world.say("watch w in 2m url=https://shop.example/: x")
    await world.advance(3 * MINUTE)
    assert (await world.statuses("r"), (await world.statuses("w"))[:2]) == (["ok"], ["ok", "ok"])


async def test_a_recurring_fire_waits_until_its_next_and_its_owner_hears_of_that_once(world):
    await world.say("governor scheduled.max_concurrent=1")
    world.executor.plan("hog", ok("", takes=25 * MINUTE))
    await world.say("schedule hog in 1m: x")
    await world.say("schedule a every 5m notify=never: x")
    await world.advance(27 * MINUTE)
    assert [(run.status, run.count) for run in await world.runs("a")] == [("skipped", 4), ("ok", 1)]
    (alert,) = await world.bodies()
    assert "**a** was skipped" in alert


async def test_catchup_and_overload_bound_the_wait(world):
    await world.say("governor scheduled.max_concurrent=1")
    world.executor.plan("hog", hangs())
    await world.say("schedule hog in 50m: x")
    await world.say("schedule impatient daily 09:00 overload=skip: x")
    await world.say("schedule bounded daily 09:00 catchup=5m: x")
    await world.say("schedule once in 1h overload=skip: x")
    await world.advance(HOUR + 10 * MINUTE)
    waited = [
        (run.status, run.finished_at - run.due_at)
        for name in ("impatient", "bounded")
        for run in await world.runs(name)
    ]
    assert waited == [("skipped", 0), ("skipped", 5 * MINUTE)]
    assert await world.statuses("once") == ["queued"]


async def test_thirty_overdue_jobs_each_run_once_within_the_hourly_tokens(world):
    await world.say("governor scheduled.tokens_per_hour=1k scheduled.max_concurrent=1")
    await make(world, [f"job{n}" for n in range(30)], "schedule {} daily 09:00 notify=never")
    await world.restart(away=8 * HOUR)
    await world.advance(30 * MINUTE)
    assert len(world.executor.started) == 10
    await world.advance(3 * HOUR)
    assert sorted(spec.job_name for spec in world.executor.started) == sorted(f"job{n}" for n in range(30))
    assert all("has waited for over an hour" in body for body in await world.bodies())


async def test_a_spent_day_holds_agents_and_neither_scripts_nor_manual_runs(world):
    await world.say("governor tokens_per_day=100")
    await world.say("schedule a in 1m: x")
    await world.say("schedule b in 5m: x")
    await world.say("script s in 5m: x")
    await world.advance(2 * HOUR)
    assert (await world.statuses("b"), await world.statuses("s")) == (["queued"], ["ok"])
    assert sum("the token budget for the day is spent" in body for body in await world.bodies()) == 1
    await world.say("run a")
    assert (await world.statuses("a"))[-1] == "running"
    await world.advance(DAY + HOUR)
    assert await world.statuses("b") == ["ok"]


async def test_background_runs_defer_to_a_busy_server_and_go_ahead_if_it_does_not_say(world):
    await world.say("governor defer_when_interactive=on")
    world.executor.queue_length = 2
    await world.say("schedule a in 1m: x")
    await world.say("schedule b in 10m overload=skip: x")
    await world.advance(2 * MINUTE)
    assert "busy" in (await world.runs("a"))[0].reason
    world.executor.queue_length = 1
    await world.advance(5)
    world.executor.queue_length = None
    await world.advance(10 * MINUTE)
    assert await world.statuses("a") == await world.statuses("b") == ["ok"]


async def test_runs_that_start_together_on_a_route_are_staggered_up_to_five_seconds(world):
    starts = []
    world.executor.default = lambda spec: starts.append(world.clock.now() - spec.due_at) or ok(takes=MINUTE)
    await world.say("governor max_concurrent=30 scheduled.max_concurrent=30")
    await make(world, [f"job{n}" for n in range(24)])
    await world.advance(2 * HOUR)
    assert {round(later - earlier, 3) for earlier, later in pairwise(starts[:21])} == {0.25}
    assert (starts[0], round(max(starts), 3)) == (0, 5)


async def test_levers_persist_and_a_bad_one_changes_nothing(world):
    await world.say("governor max_concurrent=7")
    assert "`governor max_concurrent=1`" in await world.refusal("governor tokens_per_day=5k max_concurent=1")
    assert "at least 1" in await world.refusal("governor max_concurrent=0")
    assert "at least 1" in await world.refusal("governor max_concurrent=0k")
    assert "for operators" in await world.refusal("governor", user=GUEST)
    await world.restart()
    levers = (await world.say("governor")).data["governor"]
    assert (levers["max_concurrent"], levers["tokens_per_day"]) == (7, 0)
    assert (await world.say("governor max_concurrent=")).data["governor"]["max_concurrent"] == 4


async def test_a_run_that_passes_a_cap_waits_with_its_timeout_stopped_and_its_owner_is_told_once(world):
    await world.say("governor scheduled.tokens_per_hour=1k")
    await world.say("schedule a every 30m overload=skip timeout=10m: x")
    world.executor.plan("a", held(tokens=1200, takes=100), held(tokens=1000, takes=50), ok(tokens=5))
    await world.advance(40 * MINUTE)
    (told,) = await world.bodies()
    assert "waits in the middle of its work: the token budget for the hour is spent" in told
    await world.restart()
    await world.advance(2 * HOUR)
    first, *specs = world.executor.started
    assert [(spec.run_id, spec.allowance, spec.time_left) for spec in specs] == [
        (first.run_id, 1000, 500),
        (first.run_id, 1000, 450),
    ]
    run = (await world.runs("a"))[0]
    assert (run.status, run.tokens_in, run.took) == ("ok", 2205, 151)
    assert [body[0] for body in await world.bodies()] == ["✅"]


async def test_the_tokens_of_runs_that_are_going_count_against_the_caps(world):
    world.executor.default, world.executor.spending = hangs(), 600
    await world.say("schedule a in 1m: x")
    await world.say("schedule b in 2m: x")
    await world.say("governor tokens_per_day=1k scheduled.max_concurrent=4")
    await world.advance(3 * MINUTE)
    assert [spec.allowance for spec in world.executor.started] == [1000, 400]
    await world.say("schedule c in 1m: x")
    await world.advance(2 * MINUTE)
    assert (await world.statuses("c"), len(world.executor.held)) == (["queued"], 2)


@pytest.mark.parametrize("command", ["stop a", "remove a"])
async def test_a_run_that_waits_for_tokens_can_be_ended(world, command):
    await world.say("governor tokens_per_day=100")
    await world.say("schedule a in 1m: x")
    world.executor.plan("a", held())
    await world.advance(2 * MINUTE)
    await world.say(command)
    await world.advance(2 * DAY)
    assert len(world.executor.started) == 1


async def test_a_budget_that_is_off_stays_off(world):
    await world.say("schedule a in 1m budget=off: x")
    assert "budget=off" in (await world.say("show a")).text
    await world.advance(2 * MINUTE)
    assert world.executor.started[0].options.budget == NO_BUDGET
