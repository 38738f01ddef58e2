import sqlite3
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from commands.core.reply import Caller
from runner.workspace.paths import JobFiles
from scheduler.store.database import DATABASE_FILE, Store
from scheduler.store.schema import StoreError
from scheduler.upkeep import disk, retention
from scheduler.upkeep.restore import hold_everything
from tests.support.world import DAY, HOUR, MINUTE, OWNER, asks, error, hangs, ok


async def test_history_is_kept_for_ninety_days_and_never_less_than_the_last_runs(world, monkeypatch):
    monkeypatch.setattr(retention, "RUNS_ALWAYS_KEPT", 3)
    await world.say("schedule a every 1m: x")
    await world.advance(5 * MINUTE + 5)
    await world.say("pause a")
    runs, files = await world.runs("a"), JobFiles(world.settings.runner.data_dir, (await world.job("a")).id)
    await world.restart(away=89 * DAY)
    await retention.tidy(world.scheduler)
    assert await world.runs("a") == runs
    await world.restart(away=2 * DAY)
    await retention.tidy(world.scheduler)
    assert await world.runs("a") == runs[2:]
    assert [files.report(run.id).exists() for run in runs] == [False, False, True, True, True]
    assert len(await world.bodies()) == 5, "what has not been sent is never let go"


async def test_a_removed_job_can_come_back_for_a_week_and_then_only_its_reports_stay(world):
    await world.say("schedule a every 1h: x")
    await world.advance(HOUR + 5)
    (run,), files = await world.runs("a"), JobFiles(world.settings.runner.data_dir, (await world.job("a")).id)
    files.workspace.mkdir(parents=True)
    for away, command in ((6 * DAY, world.say), (8 * DAY, world.refusal)):
        await world.say("remove a")
        await world.restart(away=away)
        await retention.tidy(world.scheduler)
        await command("undo a")
    assert await world.db.runs.get(run.id) is None
    assert (files.report(run.id).exists(), files.workspace.exists()) == (True, False)


async def test_a_restored_database_starts_paused_and_replays_nothing(world):
    world.executor.plan("going", hangs())
    world.executor.plan("asking", asks())
    for head in ("a every 1m", "going in 1m", "asking in 1m"):
        await world.say(f"schedule {head}: x")
    await world.advance(90)
    await world.crash()
    store = await Store.open(world.settings.runner.data_dir)
    async with store.transaction() as db:
        await hold_everything(db, world.clock.now())
    await store.close()
    started = len(world.executor.started)
    await world.start()
    await world.advance(HOUR)
    assert (len(world.executor.started), await world.bodies()) == (started, [])
    await world.refusal("approve asking")
    await world.say("resume all")
    assert (await world.job("a")).state == "active"


async def test_when_the_disk_fills_no_job_is_lost_the_owner_is_told_and_work_resumes(world, monkeypatch):
    world.executor.plan("a", ok("x" * 7000, takes=MINUTE, notes="n" * 100_000))
    await world.say("schedule a in 1m: x")
    await world.say("schedule b in 5m: x")
    await world.advance(90)
    free = SimpleNamespace(free=0)
    monkeypatch.setattr(disk.shutil, "disk_usage", lambda _: free)
    world.store.changed.set()
    await world.advance(10)
    writer = world.store._writer
    await writer.execute_fetchall("PRAGMA max_page_count = 1")  # SQLite's own way to be full
    await world.advance(10 * MINUTE)
    assert await world.statuses("a") == ["running"], "its result cannot be stored, and is not dropped"
    reply = await world.core.say(f"schedule c in 1m: {'x' * 30_000}", Caller(user=OWNER))
    assert "Nothing was changed" in reply.text
    assert not world.scheduler.healthy
    await writer.execute_fetchall("PRAGMA max_page_count = 1000000")
    await world.advance(MINUTE)
    assert await world.statuses("b") == ["queued"]
    free.free = 2**30
    await world.advance(MINUTE)
    assert await world.statuses("a") == await world.statuses("b") == ["ok"]
    assert [body[:14] for body in await world.bodies()] == [
        "⛔ The disk is ",
        "✅ **a** · xxxx",
        "✅ There is roo",
        "✅ **b** · Done",
    ]


async def test_a_failure_on_a_full_disk_is_not_counted_even_if_it_is_stored_only_later(world, monkeypatch):
    world.executor.plan("a", error("no space", takes=30))
    await world.say("schedule a in 1m retries=0: x")
    await world.advance(70)
    with monkeypatch.context() as patch:
        patch.setattr(disk.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        await world.store._writer.execute_fetchall("PRAGMA query_only = ON")
        await world.advance(MINUTE)
    await world.store._writer.execute_fetchall("PRAGMA query_only = OFF")
    await world.advance(10)
    assert (await world.statuses("a"), (await world.job("a")).failures) == (["error", "ok"], 0)


async def refused(folder):
    before = (folder / DATABASE_FILE).read_bytes()
    with pytest.raises(StoreError) as refusal:
        await Store.open(folder)
    assert (folder / DATABASE_FILE).read_bytes() == before
    return str(refusal.value)


async def test_a_newer_database_is_refused_and_left_alone(tmp_path):
    await (await Store.open(tmp_path)).close()
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as connection:
        connection.execute("PRAGMA user_version = 999")
    assert "newer Nightbell" in await refused(tmp_path)


@pytest.mark.parametrize("offset", [0, 8192])
async def test_a_damaged_database_is_refused_and_left_alone(tmp_path, offset):
    await (await Store.open(tmp_path)).close()
    with (tmp_path / DATABASE_FILE).open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 4096)
    assert "is damaged" in await refused(tmp_path)


async def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as connection:
        connection.execute("CREATE TABLE theirs (x)")
    assert "another program's" in await refused(tmp_path)


async def test_the_database_is_private_and_durable(world):
    assert (world.settings.runner.data_dir / DATABASE_FILE).stat().st_mode & 0o077 == 0
    for pragma, value in (("journal_mode", "wal"), ("synchronous", 2)):
        assert list(await world.store._writer.execute_fetchall(f"PRAGMA {pragma}")) == [(value,)]


async def test_what_is_kept_beside_a_job_goes_with_it(world):
    job_id = (await world.say("schedule hook on webhook workspace=app: Go")).job_id
    await world.say("run hook")
    await world.advance(5)
    await world.say("revoke hook")

    async def kept():
        db = world.db
        return [
            bool(await db.webhook_secrets.get(job_id)),
            job_id in await db.memories.ids(),
            await db.private_jobs.has(job_id),
            bool(await db.revoked_links.latest([job_id])),
        ]

    await world.say("remove hook")
    assert all(await kept())
    await world.advance(8 * DAY)
    await retention.tidy(world.scheduler)
    assert not any(await kept())


async def restored(world, away):
    await world.crash()
    world.clock.move_to(world.clock.elapsed + away)
    store = await Store.open(world.settings.runner.data_dir)
    async with store.transaction() as db:
        in_doubt = await hold_everything(db, world.clock.now())
    await store.close()
    await world.start()
    return [job.name for job in in_doubt]


async def test_one_shots_that_may_have_run_since_the_backup_wait_for_the_owner(world):
    world.executor.plan("in-flight", hangs())
    for head in ("before in 1m", "in-flight in 1m", "since in 1h", "to-come in 9h"):
        await world.say(f"script {head}: pay")
    await world.advance(90)
    assert await restored(world, 2 * HOUR) == ["in-flight", "since"]
    world.executor.started.clear()
    await world.say("pause all")
    assert "still so: in-flight, since" in (await world.say("resume all")).text
    await world.advance(DAY)
    assert [spec.job_name for spec in world.executor.started] == ["to-come"]
    for name in ("since", "in-flight"):
        await world.say(f"resume {name}")
    await world.advance(MINUTE)
    assert [spec.job_name for spec in world.executor.started] == ["to-come", "since", "in-flight"]


async def test_a_job_that_waited_for_its_owner_is_paused_by_a_restore_too(world):
    await world.say("script a every 1h: x")
    await world.restart(away=2 * HOUR, operators=("@typo:test",))
    world.settings = replace(world.settings, operators=(OWNER,))
    await restored(world, HOUR)
    await world.advance(DAY)
    assert ((await world.job("a")).state, world.executor.started) == ("paused", [])


async def test_a_finished_one_shot_leaves_with_its_history(world):
    world.executor.plan("asking", asks())
    for head in ("old in 1m", "asking in 1m", "rerun in 1m", "paused in 1m", "recurring every 200d"):
        await world.say(f"schedule {head}: x")
    await world.say("pause paused")
    await world.advance(2 * MINUTE)
    (run,) = await world.runs("old")
    await world.advance(89 * DAY)
    await world.say("run rerun")
    await retention.tidy(world.scheduler)
    assert await world.runs("old") == [run]
    await world.advance(2 * DAY)
    await retention.tidy(world.scheduler)
    assert [job.name for job in await world.db.jobs.listed()] == ["asking", "paused", "recurring", "rerun"]
    assert not await world.db.jobs.get(run.job_id) and not await world.db.runs.get(run.id)
    assert not JobFiles(world.settings.runner.data_dir, run.job_id).reports.exists()


async def test_repin_all_leaves_out_what_will_not_run_again(world):
    world.executor.plan("asking", asks())
    for head in ("done in 1m", "asking in 1m", "recurring every 1d"):
        await world.say(f"schedule {head}: x")
    await world.advance(2 * MINUTE)
    world.executor.serves = "Other"
    assert "2 jobs now pinned" in (await world.say("repin all")).text
    assert (await world.job("done")).pin.name == "Qwen3-14B"


async def test_a_locked_database_is_called_that_and_not_a_full_disk(world):
    await world.say("remind in 1m: x")
    await world.store._writer.execute_fetchall("PRAGMA busy_timeout = 0")
    data_dir = world.settings.runner.data_dir
    with closing(sqlite3.connect(data_dir / DATABASE_FILE, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        await world.advance(2 * MINUTE)
        for command in ("status", "remind in 1h: y"):
            text = (await world.core.say(command, Caller(user=OWNER))).text
            assert "another program has locked the database" in text and "disk" not in text
        assert (data_dir / disk.RESERVE_FILE).exists() and not world.scheduler.healthy
    await world.advance(MINUTE)
    told, reminder = await world.bodies()
    assert told.startswith("⚠️ For 1m") and "locked the database" in told
    assert reminder.startswith("🔔 x") and world.scheduler.healthy
