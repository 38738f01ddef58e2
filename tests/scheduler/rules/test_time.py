from scheduler.upkeep.clock_watch import warn_of_clock
from tests.support.world import DAY, HOUR, MINUTE, error, hangs, instant, ok


async def test_a_job_fires_at_its_time_in_its_own_zone(world):
    await world.say("schedule a daily 10:00 tz=Europe/Berlin: x")
    await world.advance(2 * DAY)
    starts = [run.started_at for run in await world.runs("a")]
    assert starts == [instant("2027-01-04T09:00Z"), instant("2027-01-05T09:00Z")]


async def test_every_keeps_its_grid_through_long_and_manual_runs(world):
    world.executor.default = ok(takes=25 * MINUTE)
    start = world.clock.now()
    await world.say("schedule a every 1h: x")
    await world.advance(10 * MINUTE)
    await world.say("run a")
    await world.advance(2 * HOUR)
    assert [run.started_at - start for run in await world.runs("a")] == [10 * MINUTE, HOUR, 2 * HOUR]


async def test_a_restart_just_after_a_daily_fire_runs_it_once_and_marks_it_late(world):
    await world.say("schedule a daily 09:00: x")
    await world.restart(away=HOUR + 20)
    await world.advance(HOUR)
    (run,) = await world.runs("a")
    assert (run.status, run.late) == ("ok", True)
    assert "20s late" in (await world.bodies())[0]


async def test_fires_missed_while_away_become_one_with_their_count(world):
    await world.say("schedule a every 1h: x")
    await world.restart(away=5 * HOUR + 30 * MINUTE)
    await world.advance(MINUTE)
    (run,) = await world.runs("a")
    assert (run.status, run.count) == ("ok", 5)
    assert "in place of 5 fires" in (await world.bodies())[0]
    assert (await world.job("a")).next_fire == instant("2027-01-04T14:00Z")


async def test_a_late_run_leaves_tomorrows_fire_at_the_usual_time(world):
    await world.say("schedule a daily 09:00: x")
    await world.restart(away=5 * HOUR)
    assert (await world.job("a")).next_fire == instant("2027-01-05T09:00Z")


async def test_a_fire_past_its_catchup_is_missed_and_the_owner_hears_once_for_all_jobs(world):
    for name in "abc":
        await world.say(f"schedule {name} daily 09:00 catchup=1h: x")
    await world.restart(away=3 * HOUR)
    await world.advance(MINUTE)
    assert await world.statuses("a") == ["missed"]
    (alert,) = await world.bodies()
    assert "3 jobs: a, b, c" in alert
    assert "missed" in alert


async def test_a_one_shot_runs_however_late_and_is_then_done(world):
    await world.say("schedule a in 20m catchup=1m: x")
    await world.restart(away=30 * DAY)
    await world.advance(MINUTE)
    assert await world.statuses("a") == ["ok"]
    assert (await world.job("a")).state == "done"


async def test_a_suspend_costs_at_most_one_sweep(world):
    await world.restart(sweep_interval=60)
    await world.say("schedule a daily 12:00: x")
    world.clock.offset += 5 * HOUR
    await world.advance(62)
    assert await world.statuses("a") == ["ok"]


async def test_a_clock_set_back_repeats_no_fire_even_through_pause_and_resume(world):
    await world.say("schedule a daily 09:00: x")
    await world.advance(HOUR + MINUTE)
    world.clock.offset -= 30 * MINUTE
    await world.say("pause a")
    await world.say("resume a")
    await world.advance(2 * HOUR)
    assert await world.statuses("a") == ["ok"]


async def test_a_clock_that_comes_back_from_far_ahead_is_reported_once_and_can_be_overruled(world):
    await world.restart(sweep_interval=60)
    await world.say("schedule a daily 09:00: x")
    world.clock.offset += 365 * DAY
    await world.advance(2 * MINUTE)
    await world.delivered()
    world.clock.offset -= 365 * DAY
    await warn_of_clock(world.scheduler)
    await warn_of_clock(world.scheduler)
    (alert,) = await world.bodies()
    assert "The clock went back" in alert
    await world.say("edit a daily 09:00")
    assert (await world.job("a")).next_fire == instant("2027-01-04T09:00Z")


async def test_an_expired_job_never_fires_and_frees_its_place(world):
    await world.restart(max_jobs=1)
    await world.say("schedule a every 1h expires=2027-01-04T10:30: x")
    assert "limit of 1 jobs" in await world.refusal("schedule b every 1h: x")
    await world.advance(DAY)
    assert await world.statuses("a") == ["ok", "ok"]
    assert (await world.job("a")).state == "expired"
    await world.say("schedule b every 1h: x")
    assert "limit" in await world.refusal("edit a expires=")


async def test_fires_that_were_due_before_an_expiry_during_downtime_are_recorded_as_missed(world):
    await world.say("schedule a every 1h expires=2027-01-04T10:30: x")
    await world.restart(away=DAY)
    (run,) = await world.runs("a")
    assert (run.status, run.count) == ("missed", 2)


async def test_paused_fires_are_not_caught_up_and_a_timed_pause_ends_by_itself(world):
    await world.say("schedule a every 1h: x")
    await world.say("pause a for 150m")
    await world.advance(3 * HOUR + MINUTE)
    (run,) = await world.runs("a")
    assert (run.count, run.due_at) == (1, instant("2027-01-04T11:00Z"))


async def test_a_one_shot_whose_time_passed_in_a_pause_runs_at_the_resume(world):
    await world.say("remind in 1h name=a: x")
    await world.say("pause all")
    await world.advance(DAY)
    await world.say("resume all")
    assert await world.statuses("a") == ["ok"]


async def test_a_change_just_as_a_job_is_due_neither_loses_nor_doubles_the_fire(world):
    for number, command in enumerate(("list", "edit {}: y", "edit {} daily 03:00", "edit {} tz=Asia/Tokyo")):
        name = f"job{number}"
        await world.say(f"schedule {name} every 1h: x")
        world.clock.offset += HOUR  # due, and the tick has not noticed
        await world.say(command.format(name))
        world.store.changed.set()
        await world.advance(2 * MINUTE)
        assert await world.statuses(name) == ["ok"], command
        await world.say(f"remove {name}")


async def test_yesterdays_failed_script_does_not_cost_todays_fire(world):
    world.executor.plan("a", error())
    await world.say("script a daily 09:00: x")
    await world.advance(2 * DAY)
    assert await world.statuses("a") == ["error", "ok"]


async def test_a_hanging_job_delays_no_other(world):
    world.executor.plan("stuck", hangs())
    await world.say("schedule stuck in 1m: x")
    await world.say("schedule b every 2m: x")
    await world.advance(21 * MINUTE)
    assert [run.started_at - run.due_at for run in await world.runs("b")] == [0] * 10


async def test_why_names_a_time_that_the_clocks_jump_over(world):
    await world.restart(away=instant("2027-03-27T12:00Z") - world.clock.now())
    await world.say("schedule a daily 02:30 tz=Europe/Berlin: x")
    assert "Sun 28 Mar 2027 02:30 is passed over" in (await world.say("why a")).text
