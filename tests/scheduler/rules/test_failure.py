from itertools import pairwise

from scheduler.engine.actions import submit_event
from scheduler.model.run import Carry, Trigger
from tests.support.world import DAY, HOUR, MINUTE, OTHER_OPERATOR, asks, error, hangs, ok


async def send_event(world, name):
    async with world.scheduler.transaction() as transaction:
        run = await submit_event(transaction, await world.job(name), Trigger.WEBHOOK, Carry())
    await world.rest()
    return run


async def test_a_failing_job_backs_off_and_is_then_disabled_with_one_alert(world):
    world.executor.default = error("gh is not logged in")
    await world.say("schedule prs daily 09:00: x")
    await world.advance(3 * DAY)
    runs = await world.runs("prs")
    assert [later.started_at - earlier.finished_at for earlier, later in pairwise(runs)] == [60, 120, 300]
    assert (await world.job("prs")).state == "dead_letter"
    (alert,) = await world.delivered()
    assert alert.mentions_user
    assert alert.body.startswith(
        "⛔ **prs** is disabled after 4 failures: gh is not logged in. When it is fixed: `enable prs`"
    )
    world.executor.default = ok()
    await world.say("enable prs")
    await world.advance(DAY)
    assert ((await world.statuses("prs"))[4:], (await world.job("prs")).failures) == (["ok"], 0)


async def test_only_the_end_of_a_fire_is_announced_and_its_retry_is_told_why(world):
    world.executor.plan("a", error("the page was empty"), hangs())
    await world.say("schedule a in 1m timeout=1m: x")
    await world.advance(HOUR)
    assert await world.statuses("a") == ["error", "timeout", "ok"]
    assert world.executor.specs("a")[1].continuation.text == "the page was empty"
    (report,) = await world.bodies()
    assert report.startswith("✅")


async def test_a_retry_is_told_of_an_edit_to_the_task(world):
    world.executor.plan("a", error())
    await world.say("schedule a in 1m: read note.txt")
    await world.advance(70)
    await world.say("edit a: read notes.txt")
    await world.advance(HOUR)
    assert "read notes.txt" in world.executor.specs("a")[1].continuation.text


async def test_a_spent_budget_is_a_failure_that_is_not_retried(world):
    world.executor.plan("a", error("its budget is spent", retryable=False, report="So far\n\nOne of three."))
    await world.say("schedule a daily 09:00: x")
    await world.advance(2 * HOUR)
    assert (await world.statuses("a"), (await world.job("a")).failures) == (["error"], 1)
    (alert,) = await world.bodies()
    assert "its budget is spent" in alert
    assert "One of three." in alert


async def test_enable_runs_a_dead_one_shot_again(world):
    world.executor.plan("a", error())
    await world.say("schedule a in 1m retries=0: x")
    await world.advance(HOUR)
    assert (await world.job("a")).state == "dead_letter"
    await world.say("enable a")
    await world.advance(MINUTE)
    assert (await world.statuses("a"), (await world.job("a")).state) == (["error", "ok"], "done")


async def test_a_monitor_that_fails_for_an_hour_gives_one_alert_and_one_recovery_and_stays_on(world):
    world.executor.default = ok("")
    world.executor.plan("up", *[error("exit 7: no route to host")] * 12)
    await world.say("script up every 5m: x")
    await world.advance(2 * HOUR)
    alert, recovery = await world.bodies()
    assert "no route to host" in alert
    assert "has recovered" in recovery
    assert (await world.job("up")).state == "active"


async def test_a_monitor_that_keeps_failing_says_so_daily(world):
    world.executor.default = error()
    await world.say("script up every 6h: x")
    await world.advance(2 * DAY + 7 * HOUR)
    assert ["still failing" in body for body in await world.bodies()] == [False, True, True]


async def test_a_one_shot_script_that_is_set_again_and_fails_again_says_so_again(world):
    world.executor.default = error()
    for command in ("script a in 1h: x", "edit a in 1h"):
        await world.say(command)
        await world.advance(2 * HOUR)
        assert ["failed" in body for body in await world.bodies()] == [True]


async def test_a_script_that_sets_retries_is_retried_and_disabled(world):
    world.executor.default = error()
    await world.say("script a daily 09:00 retries=1: x")
    await world.advance(2 * HOUR)
    assert (await world.statuses("a"), (await world.job("a")).state) == (["error", "error"], "dead_letter")


async def test_monitors_that_fail_for_one_cause_make_one_alert(world):
    world.executor.default = error("exit 6: no network")
    for name in "abcd":
        await world.say(f"script {name} daily 09:00: x")
    await world.advance(2 * HOUR)
    (alert,) = await world.bodies()
    assert "** (and 3 more) failed: exit 6: no network." in alert.splitlines()[0]
    assert alert.endswith("All 4 jobs: a, b, c, d")


async def test_only_three_failed_events_in_a_row_disable_a_webhook_job(world):
    world.executor.default = error()
    await world.say("schedule hook on webhook retries=1: x")
    states = []
    for _ in range(3):
        await send_event(world, "hook")
        await world.advance(HOUR)
        states.append((await world.job("hook")).state)
    assert states == ["active", "active", "dead_letter"]
    assert len(await world.runs("hook")) == 6


async def test_events_wait_their_turn_behind_a_fire_and_its_retries(world):
    world.executor.plan("hook", error())
    await world.say("schedule hook on webhook: x")
    first, second = await send_event(world, "hook"), await send_event(world, "hook")
    await world.advance(HOUR)
    assert [spec.fire_id for spec in world.executor.started] == [first.id, first.id, second.id]


async def test_a_question_is_no_failure_waits_across_restarts_and_is_answered_once(world):
    world.executor.plan("a", asks("rm -r build"))
    await world.say("schedule a in 1m: x")
    await world.advance(HOUR)
    (question,) = await world.delivered()
    assert "rm -r build" in question.body
    await world.restart(away=3 * DAY)
    assert "whose job it is" in await world.refusal(f"approve {question.run_id}", user=OTHER_OPERATOR)
    await world.say(f"approve {question.run_id}")
    await world.refusal(f"approve {question.run_id}")
    await world.advance(MINUTE)
    assert await world.statuses("a") == ["needs_human", "ok"]
    assert world.executor.specs("a")[1].continuation.kind == "approve"


async def test_an_approval_is_not_given_again_to_the_retry_of_its_run(world):
    world.executor.plan("a", asks(), error())
    await world.say("schedule a in 1m: x")
    await world.advance(2 * MINUTE)
    await world.say("approve a")
    await world.advance(HOUR)
    assert [spec.continuation.kind for spec in world.executor.specs("a")[1:]] == ["approve", "retry"]


async def test_a_report_counts_the_tokens_of_the_whole_fire(world):
    world.executor.plan("a", error(tokens_in=300), error(tokens_out=20), ok(tokens=100), ok(tokens=100))
    await world.say("schedule a every 1h: x")
    await world.advance(2 * HOUR + MINUTE)
    retried, plain = await world.bodies()
    assert " · 420 tokens in all · try 3" in retried
    assert " · 100 tokens\n" in plain


async def test_the_schedule_goes_on_and_a_later_run_replaces_the_question(world):
    world.executor.plan("a", asks())
    await world.say("schedule a every 1h: x")
    await world.advance(2 * HOUR + MINUTE)
    asked, later = await world.runs("a")
    assert later.status == "ok"
    assert "a later run has replaced it" in await world.refusal(f"approve {asked.id}")


async def test_a_rehearsal_counts_for_nothing(world):
    world.executor.plan("a", ok("Old news."), error(), ok("New news.", notes="scribble"))
    await world.say("schedule a daily 23:00 retries=0: x")
    await world.say("schedule follower after a notify=never: x")
    for command in ("run a", "try a", "try a"):
        await world.say(command)
        await world.advance(HOUR)
    job = await world.job("a")
    assert (job.state, job.failures, len(await world.runs("follower"))) == ("active", 0, 1)
    assert (await world.say("memory a")).data["memory"]["notes"] == ""
    assert [spec.rehearsal for spec in world.executor.specs("a")] == [False, True, True]
    rehearsal = (await world.bodies())[-1]
    assert "New news." in rehearsal
    assert "Old news." in rehearsal


async def test_an_outage_gives_one_alert_and_one_recovery_and_each_waiting_fire_goes_on_once(world):
    for name in "abc":
        await world.say(f"schedule {name} every 10m retries=0 notify=never: x")
    await world.say("script monitor every 10m notify=never: x")
    world.executor.down = "the connection was refused"
    await world.advance(HOUR + 5)
    await world.restart()
    await world.advance(HOUR + MINUTE)
    assert "not worked since" in (await world.say("why a")).text
    assert "local" in (await world.say("status")).data["status"]["outages"]
    world.executor.down = None
    await world.advance(2 * MINUTE)
    alert, recovery = await world.bodies()
    assert "the connection was refused" in alert
    assert "is back" in recovery
    for name in "abc":
        job = await world.job(name)
        assert (job.state, job.failures, len(world.executor.specs(name))) == ("active", 0, 1)
    assert await world.statuses("monitor") == ["ok"] * 12


async def test_an_endpoint_that_passes_the_probe_and_fails_requests_does_not_flap_alerts(world, monkeypatch):
    async def never_any_trouble(model, pin):
        return None

    monkeypatch.setattr(world.executor, "trouble", never_any_trouble)
    await world.say("schedule a in 1m: x")
    world.executor.down = "429"
    await world.advance(2 * HOUR)
    assert len(await world.bodies()) == 1
    assert len(await world.runs("a")) < 25


async def test_an_outage_of_one_route_holds_no_other(world):
    await world.say("schedule a in 1m: x")
    await world.say("schedule b in 2m model=cloud: x")
    world.executor.down = "refused"
    await world.advance(61)
    world.executor.down, world.executor.trouble = None, lambda model, pin: _trouble(model)
    await world.advance(HOUR)
    assert (await world.statuses("a"), await world.statuses("b")) == (["error", "queued"], ["ok"])


async def _trouble(model):
    return None if model == "cloud" else "refused"
