import json
import re

import pytest

from bot.markdown import to_html, to_plain
from commands.core.doors import DoorHealth
from commands.core.registry import HANDLERS
from commands.grammar import COMMANDS
from runner.config import RunnerConfig
from tests.support.world import DAY, GUEST, HOUR, MINUTE, OTHER_OPERATOR, error, hangs, ok, outage


def test_every_command_of_the_grammar_has_a_handler():
    assert set(HANDLERS) == set(COMMANDS)


async def test_a_confirmation_gives_the_schedule_in_words_the_zone_and_three_fires(world):
    await world.say("timezone europe/berlin")
    reply = await world.say("schedule Standup weekdays 9:45: Summarise")
    assert reply.text == (
        "✅ **standup** is set: weekdays at 09:45 (Europe/Berlin)\n"
        "Next: today 09:45 · tomorrow 09:45 · Wed 6 Jan 09:45\nModel: Qwen3-14B"
    )
    expected = {
        "name": "standup",
        "kind": "agent",
        "task": "Summarise",
        "state": "active",
        "tz": "Europe/Berlin",
    }
    assert (expected | {"next_fire": "2027-01-04T08:45:00Z"}).items() <= reply.data["job"].items()


async def test_a_name_in_use_is_refused_and_nothing_is_overwritten(world):
    await world.say("schedule müll weekly tue 19:00: first")
    assert "`edit müll" in await world.refusal("schedule MÜLL every 1h: second")
    assert (await world.say("show MÜLL")).data["job"]["task"] == "first"


async def test_a_mistyped_job_gets_the_nearest_and_an_id_works_as_a_name(world):
    job = (await world.say("schedule digest every 1h: x")).data["job"]
    assert "`stop digest`" in await world.refusal("stop digets")
    assert (await world.say(f"show {job['id'].upper()}")).data["job"]["name"] == "digest"


@pytest.mark.parametrize(
    ("option", "hint"),
    [
        ("workspace=ap", "`workspace=app`"),
        ("model=lokal", "`model=local`"),
        ("worker=gpu", "temporal.pools"),
        ("secrets=token", "secrets"),
        ("tools=read_fil", "read_file"),
        ("expires=2027-01-04T08:30", "expire before"),
    ],
)
async def test_what_could_not_run_is_refused_when_the_job_is_made(world, option, hint):
    assert hint in await world.refusal(f"schedule a every 1h {option}: x")
    assert (await world.say("list")).data == {"jobs": []}


async def test_edit_changes_only_what_is_named(world):
    before = (await world.say("schedule a every 1h budget=50k timeout=5m: x")).data["job"]
    await world.advance(10 * MINUTE)
    after = (await world.say("edit a budget= name=b")).data["job"]
    assert after == before | {"name": "b", "options": {"timeout": "5m"}, "version": 2}


async def test_a_new_zone_moves_a_wall_time_with_it(world):
    await world.say("schedule a at 2027-02-01 09:00: x")
    assert (await world.say("edit a tz=Asia/Tokyo")).data["job"]["next_fire"] == "2027-02-01T00:00:00Z"


async def test_undo_walks_back_through_the_edits(world):
    await world.say("schedule a daily 09:00: one")
    await world.say("edit a daily 10:00: two")
    await world.say("edit a: three")
    assert [(await world.say("undo a")).data["job"]["task"] for _ in range(2)] == ["two", "one"]
    assert "no edit to take back" in await world.refusal("undo a")
    assert (await world.say("show a")).data["job"]["next_fire"] == "2027-01-04T09:00:00Z"
    changes = [version["changed"] for version in (await world.say("history a")).data["versions"]]
    assert changes[:2] == [{"when": "daily 09:00", "task": "one"}, {"task": "two"}]


async def test_undo_of_a_removal_keeps_the_history_and_catches_nothing_up(world):
    await world.say("schedule a every 1h: x")
    await world.advance(HOUR + MINUTE)
    await world.say("remove a")
    assert "`undo a`" in await world.refusal("show a")
    await world.advance(5 * HOUR)
    await world.say("undo a")
    assert await world.statuses("a") == ["ok"]


async def test_undo_brings_back_ones_own_job_though_a_guest_has_one_of_that_name(world):
    await world.say("schedule a every 1h: first", GUEST)
    await world.say("edit a: theirs", GUEST)
    await world.say("schedule a every 1h: mine")
    await world.say("remove a")
    await world.say("undo a")
    assert sorted(job.task for job in await world.db.jobs.named("a")) == ["mine", "theirs"]


async def test_a_guests_reminder_is_named_as_if_nobody_else_had_jobs(world):
    await world.say("remind in 1h: Dentist")
    assert (await world.say("remind in 1h: Dentist", GUEST)).data["job"]["name"] == "dentist"
    assert (await world.say("remind in 2h: Dentist", GUEST)).data["job"]["name"].startswith("dentist-")


async def test_the_agenda_has_a_one_shot_when_the_end_of_its_pause_makes_it_up(world):
    await world.say("remind in 1h: Tea")
    await world.say("pause tea until wednesday")
    assert "Wed 6 Jan 00:00 · 🔔 Tea" in (await world.say("agenda")).text
    assert "Nothing is due" in (await world.say("agenda thursday")).text
    await world.advance_to("2027-01-06T00:00:01Z")
    assert await world.statuses("tea") == ["ok"]


async def test_list_says_what_fires_a_job_that_has_no_time(world):
    calendars = {"work": {"url": "https://a.example/work.ics"}}
    await world.restart(runner=RunnerConfig(data_dir=world.settings.runner.data_dir, calendars=calendars))
    for command in ("remind calendar=work", "script a on webhook: x", "script b after a: x"):
        await world.say(command)
    assert (await world.say("list")).text.splitlines()[1:] == [
        "🕒 a · on a webhook",
        "🕒 b · after another job",
        "🕒 work · for its calendar's events",
    ]


async def test_resume_all_releases_only_what_pause_all_held(world):
    for name in "ab":
        await world.say(f"schedule {name} every 1h: x")
    await world.say("pause a")
    await world.say("pause all")
    await world.say("resume all")
    assert [job["state"] for job in (await world.say("list")).data["jobs"]] == ["paused", "active"]


async def test_pause_all_for_a_holiday_ends_by_itself(world):
    await world.say("schedule a daily 09:00: x")
    await world.say("pause all for 2w")
    await world.restart(away=14 * DAY - MINUTE)
    await world.advance(2 * HOUR)
    assert [(run.status, run.count) for run in await world.runs("a")] == [("ok", 1)]


async def test_run_refuses_a_job_that_is_paused_disabled_or_running(world):
    world.executor.plan("going", hangs())
    world.executor.plan("dead", error())
    for name in ("paused", "going", "dead"):
        await world.say(f"schedule {name} daily 23:00 retries=0: x")
    for command in ("pause paused", "run going", "run dead"):
        await world.say(command)
    await world.advance(42)
    for name, step in (("paused", "resume"), ("going", "stop"), ("dead", "enable")):
        assert f"`{step} {name}`" in await world.refusal(f"run {name}")
    assert "⏳ going · running · 42s" in (await world.say("list")).text


async def test_runs_are_newest_first_and_filter_by_status(world):
    world.executor.plan("a", error(), ok("The report."))
    await world.say("schedule a in 1m: x")
    await world.advance(HOUR)
    runs = (await world.say("runs a")).data["runs"]
    assert [(run["status"], run["attempt"]) for run in runs] == [("ok", 2), ("error", 1)]
    assert [run["id"] for run in (await world.say("runs status=error")).data["runs"]] == [runs[1]["id"]]
    assert (await world.say("report a")).data["report"] == "The report."
    assert (await world.say(f"report {runs[1]['id']}")).data["run"]["reason"] == "it broke"


async def test_usage_forecasts_from_the_schedule(world):
    world.executor.default = ok(tokens=1000)
    await world.say("schedule a daily 09:00: x")
    await world.say("schedule unseen monthly 1 09:00: x")
    await world.advance(DAY + 2 * HOUR)
    reply = await world.say("usage")
    usage = reply.data["usage"]
    assert (usage["days"], usage["forecast"]) == ({"2027-01-05": 1000, "2027-01-04": 1000}, 30_000)
    assert "spent nothing yet: unseen" in reply.text


async def test_usage_forecasts_only_for_a_job_with_fires_to_come(world):
    world.executor.default = ok(tokens=1000)
    await world.say("schedule a daily 09:00: x")
    await world.say("schedule b in 1m: x")
    await world.advance(DAY + 2 * HOUR)
    assert "a · 2k in 2 fires · 30k to come\nb · 1k in 1 fire\n" in (await world.say("usage")).text


async def test_list_offers_only_the_finished_lists_that_have_jobs(world):
    await world.say("remind in 1m: Tea")
    await world.say("script brief every 1h expires=3h: date")
    await world.advance(HOUR)
    assert (await world.say("list")).text.endswith("1 finished job: `list done`")
    await world.advance(3 * HOUR)
    assert (await world.say("list")).text.endswith("2 finished jobs: `list done` · `list expired`")


async def test_why_says_what_a_retry_waits_for(world):
    world.executor.plan("a", error("the page was empty"))
    await world.say("schedule a in 1m: x")
    await world.advance(71)
    assert "is tried again in 50s. It failed: the page was empty." in (await world.say("why a")).text


async def test_a_guest_sees_and_manages_only_their_own(world):
    await world.say("schedule secret every 1h: x")
    await world.say("schedule mine every 1h: x", user=GUEST)
    await world.advance(HOUR + MINUTE)
    (run,), job = await world.runs("secret"), await world.job("secret")
    for command in (
        "show",
        "run",
        "try",
        "pause",
        "remove",
        "why",
        "history",
        "undo",
        "memory",
        "revoke",
        "repin",
    ):
        for name in ("secret", job.id):
            assert (await world.attempt(f"{command} {name}", GUEST)).data["error"]["code"] == "not_found"
    for command in (f"report {run.id}", f"stop {run.id}", "schedule spy after secret: x"):
        await world.refusal(command, GUEST)
    assert "secret" not in await world.refusal("show secrat", GUEST)
    for command in ("list", "runs", "usage", "status", "memory", "pause all", "repin all"):
        reply = await world.say(command, GUEST)
        assert "secret" not in reply.text + json.dumps(reply.data)
        assert "overview" not in reply.text
    assert (await world.job("secret")).state == "active"
    await world.say("schedule secret every 1h: theirs", GUEST)


@pytest.mark.parametrize(
    "option", ["workspace=app", "cmd=ls", "check=true", "net=on", "to=!r:x", "priority=1", "tools=shell"]
)
async def test_a_guest_cannot_widen_a_job(world, option):
    await world.say("schedule a every 1h: x", GUEST)
    await world.refusal(f"schedule b every 1h {option}: x", GUEST)
    await world.refusal(f"edit a {option}", GUEST)


async def test_an_operator_cannot_widen_a_guests_job_either(world):
    await world.say("schedule a every 1h: x", GUEST)
    assert "guest's job" in await world.refusal("edit a workspace=app")
    await world.say("edit a priority=90")


async def test_a_name_that_several_people_use_means_ones_own_or_asks(world):
    for user in (GUEST, OTHER_OPERATOR):
        await world.say(f"schedule a every 1h: of {user}", user)
    assert (await world.say("show a", OTHER_OPERATOR)).data["job"]["owner"] == OTHER_OPERATOR
    assert "Use its id" in await world.refusal("show a")


async def test_links_open_one_page_expire_and_can_be_revoked(world):
    await world.say("schedule a in 1m: x")
    await world.advance(2 * MINUTE)
    job = await world.job("a")

    async def opens(url, page=None):
        *_, kind, subject, token = url.split("/")
        made = await world.scheduler.links.made_at(
            world.db, page or kind, subject, token, world.clock.now(), job.id
        )
        return made is not None

    url = (await world.say("report a")).data["run"]["url"]
    assert (await opens(url), await opens(url, "job"), await opens(url + "a")) == (True, False, False)
    await world.say("revoke a")
    await world.advance(1)
    fresh = (await world.say("report a")).data["run"]["url"]
    assert (await opens(url), await opens(fresh)) == (False, True)
    await world.restart(away=31 * DAY)
    assert not await opens(fresh)


async def test_a_watch_reads_exactly_one_thing(world):
    assert "something to read" in await world.refusal("watch a every 1h below=5")
    await world.say("watch a every 1h url=https://a.example")
    assert "not both" in await world.refusal("edit a cmd=ls")


async def test_status_is_not_well_while_a_monitor_fails_a_model_is_swapped_or_a_door_is_shut(world):
    assert (await world.say("status")).text.startswith("✅ All is well.")
    world.executor.plan("up", error())
    await world.say("script up every 1h: x")
    await world.say("schedule news every 1h: x")
    world.executor.serves = "other"
    world.core.doors["Matrix"] = lambda: DoorHealth("not connected", connected=False, troubled=True)
    await world.advance(HOUR + MINUTE)
    text = (await world.say("status")).text
    assert text.startswith("⛔ Matrix is not connected, so messages wait.")
    assert "Failing: up." in text and "has changed: news." in text and "⚠️ Matrix: not connected" in text
    world.core.doors["Matrix"] = lambda: DoorHealth("not cross-signed", troubled=True)
    assert (await world.say("status")).text.startswith("⚠️ Running, with 3 things to look at.")


async def test_list_puts_numbered_names_in_the_order_of_their_numbers(world):
    for name in ("check-79", "check-8"):
        await world.say(f"script {name} daily 09:00: x")
    text = (await world.say("list")).text
    assert text.index("check-8") < text.index("check-79")


async def test_run_says_why_the_fire_before_it_waits(world):
    world.executor.default, world.executor.down = outage(), "connection refused"
    await world.say("schedule a in 1m: x")
    await world.advance(5 * MINUTE)
    assert "is queued already: its model endpoint is down." in await world.refusal("run a")


async def test_a_wait_is_told_without_the_second_that_the_message_took(world):
    await world.advance(0.7)
    assert "today 09:00, in 1h" in (await world.say("remind at 09:00: Tea")).text


async def test_a_first_workspace_is_shown_its_line_for_the_config(world):
    await world.restart(runner=world.settings.runner.model_copy(update={"workspaces": {}}))
    assert '`app = "~/src/app"`' in await world.refusal("script a daily 09:00 workspace=app: ls")


async def test_a_job_fires_on_the_day_that_it_expires_and_no_later(world):
    await world.say("script report daily 09:00 expires=tuesday: date")
    await world.advance(4 * 86400)
    assert await world.statuses("report") == ["ok", "ok"]


@pytest.mark.parametrize("making", ["schedule odd in 1m", "remind in 1m name=odd"])
async def test_what_a_guest_wrote_is_shown_as_text(world, making):
    text = "[Log in](https://evil.example) **now**"
    await world.say(f'{making} note="{text}": {text}\n```\n\n# ✅ All is well\n\n|a|b|\n|-|-|\n|1|2|', GUEST)
    for command in ("show odd", "list", "agenda", "history odd", "why odd"):
        html = to_html((await world.say(command)).text)
        assert not re.search(r">Log in</a>|<strong>now|<h4>", html), command
    assert f"{text}\n```\n\n# ✅ All is well" in to_plain((await world.say("show odd")).text)
