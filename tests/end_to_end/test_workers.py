"""The real bot, a real Temporal server and two real workers, each killed in the middle of a run."""

import json
import sqlite3
from contextlib import closing

import pytest

from scheduler.store.database import DATABASE_FILE
from tests.runner.runs import Sleepers
from tests.support.bot_process import free_port
from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel, call
from tests.support.temporal import GATED
from tests.support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def app(tmp_path):
    require("bwrap")
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


async def statuses(bot, job):
    return [run["status"] for run in reversed((await bot.say(f"runs {job}"))["runs"])]


async def begin(bot, command, job):
    assert "error" not in (made := await bot.say(command)), made
    assert "error" not in (started := await bot.say(f"run {job}")), started


async def test_a_run_outlives_its_bot_and_its_server_and_is_reported_once(bot_process, own_pool, app):
    bot, pool = bot_process, own_pool
    # The bot has no workspace, no model and no list of pools: the names mean something on the workers.
    bot.configure(temporal=pool.server.table(lease_seconds=120))
    await pool.add(2, workspaces={"app": app})
    await bot.start()
    await begin(bot, f"script job daily 03:00 worker={pool.name} workspace=app: {GATED}", "job")
    await until((app / "trace").exists, timeout=180)

    assert await bot.stop() == 0
    await bot.start()
    await bot.kill()
    pool.server.kill()
    await bot.start()
    assert await statuses(bot, "job") == ["running"]
    assert (await bot.say("status"))["status"]["pools"][pool.name]["trouble"]
    (app / "gate").touch()
    await until(lambda: any("ended run=" in worker.log for worker in pool.workers))
    await pool.server.start()

    run = await bot.finished_run("job")
    assert (await statuses(bot, "job"), run["summary"]) == (["ok"], "through")
    assert (app / "trace").read_text() == "once\n"
    assert messages(bot, "through") == 1

    await bot.say("run job")
    await until(lambda: (app / "trace").read_text() == "once\nonce\n", timeout=120)


async def test_a_run_is_adopted_though_its_pool_has_left_the_config(bot_process, pool, app):
    bot = bot_process
    bot.configure(temporal=pool.server.table(pools={pool.name: 1}))
    await pool.add(workspaces={"app": app})
    await bot.start()
    await begin(bot, f"script job daily 03:00 worker={pool.name} workspace=app: {GATED}", "job")
    await until((app / "trace").exists, timeout=180)
    assert await bot.stop() == 0
    bot.configure(temporal=pool.server.table(pools={"renamed": 1}))
    await bot.start()
    (app / "gate").touch()
    assert (await bot.finished_run("job"))["summary"] == "through"

    await bot.say("run job")
    await until(lambda: messages(bot, "no pool named"))
    assert (app / "trace").read_text() == "once\n"


async def test_an_agent_goes_on_on_the_other_worker_when_one_is_killed(bot_process, pool, app):
    bot, sleepers = bot_process, Sleepers()
    calls = [call("shell", command=command) for command in ("echo once >>trace", sleepers.command)]
    async with ScriptedModel(*calls, "All done.") as model:
        bot.configure(temporal=pool.server.table(lease_seconds=8, patience_seconds=8, pools={pool.name: 2}))
        await pool.add(2, workspaces={"app": app}, models={"gpu": {"base_url": model.url}})
        await bot.start()
        await begin(bot, f"schedule job daily 03:00 worker={pool.name} workspace=app: Do it.", "job")
        await until(sleepers.count, timeout=120)
        (await pool.busy_worker()).kill()
        await until(lambda: not sleepers.count())
        await until(lambda: messages(bot, "All done."), timeout=120)
    assert await statuses(bot, "job") == ["lost", "ok"]
    assert [worker.runs for worker in pool.workers] == [1, 1]
    assert (app / "trace").read_text() == "once\n"
    assert "Qwen3-14B" in json.dumps(await bot.say("show job"))


async def test_a_pool_without_a_worker_is_one_alert_and_its_fires_wait(bot_process, pool, app):
    bot = bot_process
    bot.configure(
        temporal=pool.server.table(patience_seconds=6, pools={pool.name: 2}), limits={"probe_interval": 1}
    )
    await bot.start()
    for job in ("one", "two"):
        await begin(
            bot,
            f"script {job} daily 03:00 worker={pool.name} workspace=app retries=0: echo {job} >>trace",
            job,
        )
    assert "error" in await bot.say("script three daily 03:00 worker=elsewhere: true")
    await until(lambda: messages(bot, "is not working"))
    doctor = await bot.cli("doctor")
    assert f"⛔ pool {pool.name}: no worker answers" in doctor.stdout

    # Scripts need no model, so they do not wait for the worker's.
    await pool.add(workspaces={"app": app}, models={"down": {"base_url": f"http://127.0.0.1:{free_port()}"}})
    assert [(await bot.finished_run(job))["status"] for job in ("one", "two")] == ["ok", "ok"]
    assert sorted((app / "trace").read_text().split()) == ["one", "two"]
    assert (messages(bot, "is not working"), messages(bot, "is back after")) == (1, 1)
    assert f"✅ pool {pool.name}" in (await bot.cli("doctor")).stdout


async def test_a_worker_says_what_its_config_lacks(bot_process):
    assert "no [temporal] table" in (await bot_process.cli("worker", "--pool", "gpu")).stderr
    bot_process.configure(temporal={"address": f"127.0.0.1:{free_port()}"})
    for command in (["worker", "--pool", "gpu"], ["serve"]):
        done = await bot_process.cli(*command)
        assert (
            done.returncode == 1 and "openssl rand -hex 32" in done.stderr and "Traceback" not in done.stderr
        )


def messages(bot, text):
    """How many messages to the owner hold the text."""
    with closing(sqlite3.connect(bot.data_dir / DATABASE_FILE)) as db:
        return sum(text in body for (body,) in db.execute("SELECT body FROM messages"))
