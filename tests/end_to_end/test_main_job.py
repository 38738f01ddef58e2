"""A DM schedules an agent, and its report comes back: real Synapse, real client, real processes."""

import re

import psutil
import pytest

from tests.support.browser import PHONE, chromium
from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel, call, hang, say
from tests.support.waiting import until

pytestmark = pytest.mark.slow
TASK = "workspace=home tools=read_file memory=off: Read the file notes.txt. When is the boiler inspection?"


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "notes.txt").write_text("The boiler inspection is on 17 March.\n")
    return {"home": tmp_path / "home"}


async def test_the_real_model_reads_a_file_and_its_report_rings_with_a_link_that_opens(
    home, real_model, notes, push_gateway
):
    await home.start(models={"local": real_model.route}, workspaces=notes)
    await home.phone.push_to(push_gateway.url)
    await home.send(f"schedule boiler in 2s {TASK}", "boiler is set")
    report = await home.phone.expect("Open the report", timeout=240)
    assert report.encrypted
    assert re.match(r"✅ boiler · .*(17.* March|March 17)", report.body)
    await until(lambda: report.event in [push["event_id"] for push in push_gateway.pushes])

    async with chromium() as browser:
        page = await browser.new_page(viewport=PHONE)
        assert (await page.goto(re.search(r"http://[^\s)]+", report.body)[0])).ok
        text = await page.text_content("body")
    assert "read_file" in text
    assert "The boiler inspection is on 17 March." in text
    run = await home.bot.finished_run("boiler")
    assert run["tokens_in"] > 0 and run["tokens_out"] > 0


async def test_a_swap_behind_the_alias_skips_fires_with_one_alert_until_the_job_is_repinned(
    home, real_model, notes
):
    await home.start(models={"local": real_model.route}, workspaces=notes)
    await home.send(f"schedule boiler daily 03:00 {TASK}", "boiler is set")
    with real_model.swapped():
        await home.send("edit boiler every 2s", "boiler is changed")
        await home.phone.expect("local now serves")

        async def skipped_again():
            return sum(run["count"] for run in (await home.bot.say("runs status=skipped_drift"))["runs"]) >= 3

        await until(skipped_again)
        assert {run["tokens_in"] for run in (await home.bot.say("runs"))["runs"]} == {0}
        await home.send("repin boiler", "boiler is now pinned")
        assert "March" in (await home.phone.expect("Open the report", timeout=240)).body
        await home.send("remove boiler", "is removed")
    assert await home.count("local now serves") == 1


async def test_a_failing_job_is_retried_disabled_and_revived_and_a_hanging_run_is_stopped(home):
    async with ScriptedModel(default=say("")) as model:
        await home.start(models={"local": model.route()})
        await home.send("schedule prs daily 03:00: Which pull requests wait?", "prs is set")
        await home.phone.send(home.room, "run prs")
        alert = await home.phone.expect("prs is disabled after 4 failures")
        assert alert.content["m.mentions"] == {"user_ids": [home.phone.user]}
        runs = (await home.bot.say("runs prs"))["runs"]
        assert [(run["status"], run["attempt"]) for run in runs] == [("error", n) for n in (4, 3, 2, 1)]

        model.default = "Two wait for you."
        await home.send("enable", "prs is enabled", reply_to=alert.event)
        await home.send("run prs", "Two wait for you.")

        before, asked = (await home.bot.say("show prs"))["job"], len(model.requests)
        model.script(hang())
        await home.phone.send(home.room, "run prs")
        await until(lambda: len(model.requests) > asked)
        workspace = str(home.bot.data_dir / "workspaces" / before["id"])
        (child,) = [
            one for one in psutil.Process(home.bot.pid).children(recursive=True) if one.cwd() == workspace
        ]
        await home.send("stop prs", "is stopped")
        assert (await home.bot.finished_run("prs"))["status"] == "cancelled"
        assert not child.is_running()
        assert (await home.bot.say("show prs"))["job"] == before
    assert await home.count("is disabled") == 1


async def test_after_a_restart_jobs_history_and_the_encrypted_room_all_still_work(home):
    async with ScriptedModel("Before.", "After.") as model:
        await home.start(models={"local": model.route()})
        await home.send("schedule news daily 03:00: The news", "news is set")
        await home.send("run news", "Before.")
        assert await home.bot.stop() == 0
        await home.phone.send(home.room, "run news")
        await home.bot.start()
        assert (await home.phone.expect("After.")).encrypted
        assert "Before." in (await home.send("runs news", "newest first")).body
    assert all(message.readable for message in await home.phone.timeline(home.room))
    assert "The news" not in home.bot.log


async def test_an_approval_by_reaction_after_a_restart_runs_its_command_exactly_once(home, notes):
    require("bwrap")
    async with ScriptedModel(call("shell", command="echo ran >> log.txt"), "Logged.") as model:
        await home.start(models={"local": model.route()}, workspaces=notes)
        question = await home.send(
            "schedule tidy in 1s mode=strict workspace=home: Log it", "needs your approval"
        )
        assert "echo ran >> log.txt" in question.body
        await home.bot.kill()
        await home.bot.start()
        assert not (notes["home"] / "log.txt").exists()
        await home.phone.react(home.room, question.event, "👍")
        await home.phone.expect("Logged.")
        await home.send("approve", "waits for no answer", reply_to=question.event)
    assert (notes["home"] / "log.txt").read_text() == "ran\n"


async def test_a_second_bot_is_refused_and_a_survivor_of_a_killed_one_is_settled(bot_process, notes):
    require("bwrap")
    bot_process.configure(workspaces=notes)
    await bot_process.start()
    second = await bot_process.cli("serve")
    assert (second.returncode, "already running" in second.stderr) == (1, True)
    await bot_process.say("script slow in 1s workspace=home: echo began >> log.txt; sleep 600")
    await until((notes["home"] / "log.txt").exists)
    family = psutil.Process(bot_process.pid).children(recursive=True)
    await bot_process.kill()
    await bot_process.start()
    assert (await bot_process.finished_run("slow"))["status"] == "killed"
    await until(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in family))
    assert (notes["home"] / "log.txt").read_text() == "began\n"
