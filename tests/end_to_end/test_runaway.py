"""A model deletes a folder and spends past the day's cap, in the real bot."""

import pytest

from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel, call
from tests.support.waiting import until

pytestmark = pytest.mark.slow


async def test_the_run_waits_for_tokens_and_its_deletion_is_reverted(bot_process, tmp_path):
    require("bwrap")
    (app := tmp_path / "app").mkdir()
    (app / "notes").write_text("mine")
    async with ScriptedModel(call("shell", command="rm -rf ./*"), call("list_files"), "Tidied.") as model:
        bot_process.configure(models={"local": model.route()}, workspaces={"app": str(app)})
        await bot_process.start()
        await bot_process.say("governor tokens_per_day=150")
        await bot_process.say("schedule tidy in 1s workspace=app: Tidy up")

        async def waits():
            return "token budget for the day" in (await bot_process.cli("say", "why tidy")).stdout

        await until(waits, timeout=60)
        assert (len(model.requests), list(app.iterdir())) == (2, [])
        await bot_process.say("governor tokens_per_day=")
        run = await bot_process.finished_run("tidy")
    assert (run["status"], len(model.requests)) == ("ok", 3)
    assert "deleted notes" in (await bot_process.cli("say", f"report {run['id']}")).stdout
    assert "1 file brought back" in (await bot_process.cli("say", f"revert {run['id']}")).stdout
    assert (app / "notes").read_text() == "mine"
