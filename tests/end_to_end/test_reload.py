"""A reload as its users meet it: in the chat, and by signal."""

import os
import signal

import pytest

from bot.config.schema import load_config
from tests.support.homeserver import new_account
from tests.support.matrix_client import Phone
from tests.support.temporal import GATED
from tests.support.waiting import until

pytestmark = pytest.mark.slow


async def test_a_guest_is_added_and_a_run_outlasts_three_reloads(home, homeserver, tmp_path):
    (app := tmp_path / "app").mkdir()
    await home.start(workspaces={"app": {"path": app, "scripts_unconfined": True}})
    await home.send(f"script job in 1s workspace=app: {GATED}", "is set")
    await until((app / "trace").exists, 200)

    guest = await new_account(homeserver, "guest")
    home.bot.configure(matrix={"guests": [guest.user]})
    await home.send("reload", "matrix.guests")
    async with Phone(guest) as phone:
        room = await phone.open_dm(load_config(home.bot.config_path).matrix.user)
        await phone.send(room, "reload")
        await phone.expect("is for operators")

    home.bot.configure(timezone="Nowhere")
    os.kill(home.bot.pid, signal.SIGHUP)
    await home.phone.expect("line 1")
    home.bot.configure(timezone="Asia/Tokyo")
    os.kill(home.bot.pid, signal.SIGHUP)
    await until(lambda: "reloaded: timezone" in home.bot.log)

    (app / "gate").touch()
    await home.phone.expect("job · through")
    assert [run["status"] for run in (await home.bot.say("runs job"))["runs"]] == ["ok"]
    assert ((app / "trace").read_text(), await home.count("✅ job · through")) == ("once\n", 1)


async def test_a_worker_reloads_too_and_the_bot_takes_a_new_pool(bot_process, own_pool, tmp_path):
    bot, pool = bot_process, own_pool
    bot.configure(temporal=pool.server.table(pools={"other": 1}))
    await pool.add(1)
    await bot.start()
    (worker,) = pool.workers
    with worker.config_path.open("a") as config:
        config.write(f'[workspaces.app]\npath = "{tmp_path / "app"}"\nscripts_unconfined = true\n')
    (tmp_path / "app").mkdir()
    worker.reload()
    await until(lambda: "reloaded: workspaces.app" in worker.log)
    bot.configure(temporal={"pools": {pool.name: 3}})
    await bot.say("reload")
    assert (await bot.say("governor"))["governor"][f"pool.{pool.name}.max_concurrent"] == 3
    await bot.say(f"script job daily 03:00 worker={pool.name} workspace=app: basename $PWD")
    await bot.say("run job")
    assert (await bot.finished_run("job"))["summary"] == "app"
