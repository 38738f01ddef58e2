"""`export`, and `import` of its file."""

import tomllib
from pathlib import Path

import pytest

from commands.core.reply import Caller
from commands.transfer import reading
from runner.config import RunnerConfig
from scheduler.model.message import Attachment
from tests.support.world import DAY, GUEST, HOUR, OTHER_OPERATOR, OWNER, World, error

SAMPLES = Path(__file__).with_name("samples")
EVERYTHING = (
    "schedule zulu cron 0 9 1,15 * mon tz=Asia/Kolkata workspace=app mode=strict model=cloud/big timeout=90s "
    "idle=5m steps=7 retries=0 budget=1500 priority=3 tools=fetch,read_file hosts=a.example memory=off net=on "
    'notify=changes to=#team:test urgent=on catchup=1h overload=skip expires=400d note="a: b" check="make t" '
    'cmd="git log": Say """hi""" \\ and\n\n[[job]]\r\n\tbye ✨',
    "schedule mike after zulu: Shorten it",
    "schedule alpha after mike: Shorter",
    "script disk every 90m: df -h | grep '/$'",
    "watch gpu every 30m url=https://shop.example/Item?ID=7 select=.price below=599.99",
    "remind in 20d before=1d,1h name=müll: Bins",
    "schedule hook on github issues.opened: Triage",
    "pause mike",
    "pause gpu for 3d",
)


def job_file(**keys):
    keys = {"name": "a", "when": "daily 09:00", "task": "x"} | keys
    return "[[job]]\n" + "".join(f'{key} = "{value}"\n' for key, value in keys.items() if value is not None)


async def exported(world, user=OWNER):
    return (await world.say("export", user)).attachment.text


async def imported(world, text, user=OWNER):
    return (await world.say(f"import\n{text}", user)).data["import"]


async def offered(world, text, user=OWNER):
    await world.hear("", user, attachment=Attachment("jobs.toml", text))
    (message,) = await world.delivered()
    return message


@pytest.fixture
async def other(tmp_path):
    """Another bot, two hours later."""
    (tmp_path / "other").mkdir()
    world = World(tmp_path / "other", start="2027-01-04T10:00:00Z")
    await world.start()
    yield world
    await world.crash()


async def test_an_export_gives_another_bot_the_same_jobs_in_any_order(world, other):
    for command in EVERYTHING:
        await world.say(command)
    text = await exported(world)
    assert len((await imported(other, text))["new"]) == 7
    assert await exported(other) == text
    for job in await world.db.jobs.listed():
        copy = await other.job(job.name)
        assert (copy.task, copy.options, copy.tz) == (job.task, job.options, job.tz)
        assert (copy.state, copy.paused_until) == (job.state, job.paused_until)
        assert job.follows or copy.schedule == job.schedule
    assert (await other.job("alpha")).follows == (await other.job("mike")).id


async def test_the_same_file_changes_nothing_even_when_its_times_have_passed(world):
    for command in (*EVERYTHING, "remind in 1h name=tea: Tea", "script brief every 1d expires=2d: date"):
        await world.say(command)
    text = await exported(world)
    await world.restart(away=2.5 * DAY)
    before = await world.db.jobs.listed()
    assert (await world.say(f"import\n{text}")).text == "Nothing to change: 9 unchanged."
    assert await world.db.jobs.listed() == before


async def test_what_has_passed_arrives_finished_and_never_fires(world, other):
    await world.say("remind in 1h name=tea: Tea")
    await world.say("script brief every 10m expires=1h: date")
    await world.say("script nap daily 09:00: date")
    await world.say("pause nap for 1h")
    text = await exported(world)
    await imported(other, text)
    await other.advance(HOUR)
    assert [job.state for job in await other.db.jobs.listed()] == ["expired", "active", "done"]
    assert await other.runs("tea") == await other.runs("brief") == await other.delivered() == []
    assert len((await imported(other, text))["unchanged"]) == 3


async def test_an_old_file_does_not_move_a_reminder_into_the_past(world):
    await world.say("remind in 1h name=tea: Tea")
    text = await exported(world)
    await world.say("edit tea in 2d")
    await world.advance(2 * HOUR)
    assert "Its time has passed" in (await imported(world, text))["left_out"][0]
    assert (await world.job("tea")).version == 2


async def test_a_file_written_by_a_person_is_read_and_keeps_the_grid_of_every(world):
    text = (SAMPLES / "jobs.toml").read_text()
    await imported(world, text)
    news, gpu = await world.job("news"), await world.job("gpu")
    assert news.task == "Summarise the top stories.\nLeave out sport."
    assert (news.options.retries, news.options.memory, news.options.tools) == (
        1,
        False,
        ("fetch", "read_file"),
    )
    assert (gpu.options.below, (await world.job("müll")).state) == (599.99, "paused")
    await world.advance(7 * 60)
    for variant in (text, text.replace("\n", "\r\n"), f"```toml\n{text}```", text.replace("when", "When")):
        assert len((await imported(world, variant))["unchanged"]) == 4
    assert (await world.job("gpu")).next_fire == gpu.next_fire


async def test_a_change_is_shown_and_undo_takes_it_back(world):
    await world.say("schedule a daily 08:00 budget=5k: old")
    reply = await world.say("import\n" + job_file(task="new"))
    assert "**a** · `daily 09:00`, task `new` and `budget=`" in reply.text
    assert "`undo a`" in reply.text
    await world.say("undo a")
    job = await world.job("a")
    assert (job.task, job.options.budget, job.schedule.expression) == ("old", 5000, "0 8 * * *")


async def test_pauses_follow_the_file_and_resume_all_still_knows_its_own(world, other):
    await world.say("script a daily 09:00: date")
    await world.say("script b daily 09:00: date")
    active = await exported(world)
    await world.say("pause a")
    await world.say("pause all")
    await imported(other, await exported(world))
    await other.say("resume all")
    assert [job.state for job in await other.db.jobs.listed()] == ["paused", "active"]
    assert (await imported(world, active))["changed"] == ["a", "b"]
    assert all(job.next_fire for job in await world.db.jobs.listed())


@pytest.mark.parametrize("task", ["second", "third"])
async def test_undo_takes_back_an_imported_pause_and_no_earlier_edit(world, task):
    await imported(world, job_file(task="first"))
    await imported(world, job_file(task="second"))
    await imported(world, job_file(task=task) + "paused = true\n")
    assert (await world.job("a")).state == "paused"
    await world.say("undo a")
    job = await world.job("a")
    assert (job.state, job.task, job.next_fire is not None) == ("active", "second", True)
    await world.say("undo a")
    assert (await world.job("a")).task == "first"


async def test_undo_pauses_a_job_again_that_a_file_resumed(world):
    await imported(world, job_file())
    await world.say("pause a")
    await imported(world, job_file())
    await world.say("undo a")
    assert (await world.job("a")).state == "paused"


@pytest.mark.parametrize(
    ("typed", "hidden"),
    [
        ('curl -H "Authorization: Bearer hunter2" example.org', True),
        ("API_TOKEN='hunter2' ./sync", True),
        ("PGPASSWORD=hunter2 psql", True),
        ('API_TOKEN="$hunter2" curl -H "Authorization: Bearer $hunter2" example.org', False),
    ],
)
async def test_a_secret_in_a_header_or_a_variable_is_not_exported(world, typed, hidden):
    await world.say(f"script a daily 09:00: {typed}")
    text = await exported(world)
    assert ("hunter2" not in text, "secret-left-out" in text) == (hidden, hidden)
    assert (await imported(world, text))["unchanged"] == ["a"]


async def test_a_disabled_job_stays_disabled_here_and_arrives_paused_elsewhere(world, other):
    world.executor.default = error()
    await world.say("schedule a every 1h retries=0: x")
    await world.advance(HOUR + 5)
    text = await exported(world)
    assert (await imported(world, text))["unchanged"] == ["a"]
    await imported(other, text)
    assert ((await world.job("a")).state, (await other.job("a")).state) == ("dead_letter", "paused")


async def test_a_chain_can_be_turned_around(world):
    await imported(world, job_file() + job_file(name="b", when="after a"))
    await imported(world, job_file(when="after b") + job_file(name="b"))
    assert (await world.job("a")).follows == (await world.job("b")).id


async def test_the_default_room_is_given_once_and_a_cleared_one_stays_cleared(world):
    await world.restart(default_room="!team")
    await imported(world, job_file())
    assert (await world.job("a")).options.to == "!team"
    assert (await imported(world, job_file()))["unchanged"] == ["a"]
    await world.say("edit a to=")
    text = await exported(world)
    await world.say("remove a")
    await imported(world, text)
    assert (await world.job("a")).options.to is None


async def test_an_export_holds_no_secret_and_importing_it_loses_none(world, other):
    runner = world.settings.runner
    await world.restart(
        runner=RunnerConfig(data_dir=runner.data_dir, secrets={"GH": {"value": "ghp_abc123"}})
    )
    await world.say("script a daily 09:00 secrets=GH: curl -H 'X: ghp_abc123' x # [secret]")
    await world.say("watch b every 1h url=https://me:hunter2@x.example/feed?page=2&access_token=t0ken")
    reply = await world.say("export")
    text = reply.attachment.text
    assert text == reply.data["export"]["toml"]
    assert not any(secret in text for secret in ("ghp_abc123", "hunter2", "t0ken"))
    assert all(kept in text for kept in ('secrets = "GH"', "page=2", "[secret]"))
    assert (await imported(world, text))["unchanged"] == ["a", "b"]
    assert "Put the secret back" in await other.refusal(f"import\n{text}")


async def test_each_user_exports_only_their_own_jobs(world):
    assert (await imported(world, await exported(world)))["new"] == []
    await world.say("schedule mine daily 09:00: x")
    await world.say("schedule theirs daily 09:00: x", GUEST)
    for user, name in ((OWNER, "mine"), (GUEST, "theirs")):
        assert [job["name"] for job in tomllib.loads(await exported(world, user))["job"]] == [name]
    assert "Not in it: 1 job of other people" in (await world.say("export")).text


@pytest.mark.parametrize(
    "keys",
    [
        {"kind": "script"},
        {"workspace": "app"},
        {"cmd": "id"},
        {"check": "id"},
        {"net": "on"},
        {"to": "#team:test"},
        {"priority": "1"},
        {"tools": "shell"},
        {"when": "after secret"},
        {"owner": OWNER},
    ],
    ids=str,
)
async def test_a_guest_gains_nothing(world, keys):
    await world.say("schedule secret daily 09:00: x")
    await world.refusal("import\n" + job_file(**keys), GUEST)
    assert await world.db.jobs.named("a") == []


async def test_a_token_that_is_limited_to_a_workspace_cannot_import(world):
    token = Caller(user=OWNER, via_api=True, workspaces=frozenset({"app"}))
    assert (await world.core.say("import\n" + job_file(net="on"), token)).data["error"]["code"] == "forbidden"


async def test_a_webhooks_secret_stays_behind_and_the_import_says_how_to_get_one(world, other):
    made = await world.say("schedule hook on webhook: Triage")
    text = await exported(world)
    assert made.data["webhook"]["secret"] not in text
    assert "`rekey JOB`" in (await other.say(f"import\n{text}")).text
    assert (await other.say("rekey hook")).data["webhook"]["secret"]


async def test_a_guests_file_never_touches_anothers_job_of_that_name(world):
    await world.say("schedule a daily 08:00: mine")
    await imported(world, job_file(), GUEST)
    jobs = {(job.owner, job.task, job.trusted) for job in await world.db.jobs.named("a")}
    assert jobs == {(OWNER, "mine", True), (GUEST, "x", False)}


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (job_file(name="b", timout="5m"), "Line 5: `timout` is not a key of a job. Did you mean `timeout`?"),
        (job_file(name="b", when="dayly at 8am"), "daily at 8am"),
        (job_file(name="b", when="every 30s"), "60 s"),
        (job_file(name="b", when="cron 0 0 30 2 *"), "never fires"),
        (job_file(name="b", when="in 20m"), "another time at each import"),
        (job_file(name="b", when="at 18:30"), "another time at each import"),
        (job_file(name="b", expires="30d"), "needs a date"),
        (job_file(name="b", expires="monday"), "needs a date"),
        (job_file(name="b", expires="thursday"), "needs a date"),
        (job_file(name="b", expires="march 5"), "needs a date"),
        (job_file(name="b", when="every 1h", since="2027-01-01"), "with its offset"),
        (job_file(name="b", when="after nobody"), "Line 5, `b`: There is no job `nobody`"),
        (job_file(name="b", when="after c") + job_file(name="c", when="after b"), "circle"),
        (job_file(name="b", when="after b"), "circle"),
        (job_file(name="A"), "Line 5: `a` is in line 1 too"),
        (job_file(name="b", task=None), "no `task`"),
        (job_file(name="b", when=None), "no `when`"),
        (job_file(name="b", task="\\u0000"), "not text"),
        (job_file(name="b", task="x" * 32_001), "32,000"),
        (job_file(name="b", kind="reminder", budget="5k"), "not reminders"),
        (job_file(name="b", workspace="ap"), "workspace=app"),
        (job_file(name="b") + job_file(name="c") + job_file(name="d"), "limit of 3 jobs"),
        ("[[job]]\nname = “b”\n", "line 6"),
        ('[[job]]\nname\u00a0= "b"\n', "line 6: this is not TOML. It has an invisible or special space"),
        ("[[jobs]]\n", "`jobs` is out of place"),
        ("[[job]]\nname = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-24:],
)
async def test_one_fault_imports_nothing_and_is_named(world, second, said):
    await world.restart(max_jobs=3)
    assert said in await world.refusal("import\n" + job_file() + second)
    assert await world.db.jobs.listed() == []


async def test_only_the_command_line_may_name_a_file(world, tmp_path):
    (tmp_path / "My Jobs.toml").write_text(job_file(), encoding="utf-8-sig")
    (tmp_path / "wide.toml").write_text(job_file(), encoding="utf-16")
    (tmp_path / "huge.toml").write_text("#" * (reading.MAX_FILE + 1))
    assert "Send the file itself" in await world.refusal(f"import {tmp_path}/My Jobs.toml")
    cli = Caller(user=OWNER, folder=str(tmp_path))
    for name, said in (("wide.toml", "UTF-8"), ("huge.toml", "5 MB"), ("none", "no file"), (".", "no file")):
        assert said in (await world.core.say(f"import {name}", cli)).text
    assert (await world.core.say("import My Jobs.toml", cli)).data["import"]["new"] == ["a"]


async def test_in_a_chat_nothing_changes_until_its_sender_agrees_and_then_once(world):
    offer = await offered(world, "\n\n" + job_file())
    assert offer.body.startswith("Import from Nightbell? 1 new.")
    await world.react(offer, "👍", OTHER_OPERATOR)
    await world.hear("yes", OTHER_OPERATOR, reply_to=offer)
    assert await world.db.jobs.listed() == []
    await world.delivered()
    await world.react(offer, "👍🏽")
    assert await world.bodies() == ["✅ Imported from Nightbell: 1 new.\nSee `list`"]
    await world.say("remove a")
    await world.react(offer, "👍")
    assert await world.db.jobs.listed() == await world.bodies() == []


async def test_a_yes_covers_only_what_was_shown(world):
    await imported(world, job_file())
    offer = await offered(world, job_file() + job_file(name="b"))
    await world.say("edit a: since then")
    await world.react(offer, "👍")
    (again,) = await world.delivered()
    assert "1 new, 1 changed" in again.body
    assert (await world.job("a")).task == "since then"
    await world.react(again, "👍")
    assert (await world.job("a")).task == "x"


async def test_a_file_longer_than_any_message_gives_a_short_preview(world):
    text = "".join(job_file(name=f"job{number}", task="x" * 20_000) for number in range(60))
    offer = await offered(world, text)
    assert len(offer.body) < 2000
    assert "and 35 others" in offer.body
    await world.hear("Yes", reply_to=offer)
    assert len(await world.db.jobs.listed()) == 60
