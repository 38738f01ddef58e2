"""A model server dies in the middle of a fire, and the real bot finishes it on a priced fallback."""

import pytest

from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel, call, fail, say

pytestmark = pytest.mark.slow


async def test_one_outcome_nothing_twice_and_told_once(home, tmp_path):
    require("bwrap")
    (app := tmp_path / "app").mkdir()
    async with ScriptedModel() as own, ScriptedModel(serves="Llama") as spare:

        def then_down(_):
            own.outage = fail(503)
            return call("shell", command="echo once >> trace")

        own.script(then_down)
        spare.script(say("The line is added.", tokens=(1000, 100), cached=500))
        await home.start(workspaces={"app": app}, models={"local": own.route()})
        await home.send("schedule job in 1s workspace=app: Add a line to the file trace.", "is set")
        await home.phone.expect("Its jobs wait")

        price = {"input": 20, "output": 100, "cached_input": 2}
        routes = {
            "local": own.route(fallback="spare"),
            "spare": spare.route(provider="anthropic", price=price),
        }
        home.bot.configure(models=routes)
        await home.send("reload", "models.local.fallback")
        report = await home.phone.expect("The line is added")
        assert "on spare, as local was down" in report.body and "$0.021 + unknown" in report.body
        await home.send("usage", "($0.021 + unknown)")
        own.outage = None
        await home.bot.say("reload")
        await home.phone.expect("local is back")

    runs = (await home.bot.say("runs job"))["runs"]
    assert [(run["status"], run["fallback_for"]) for run in runs] == [("ok", "local"), ("error", None)]
    assert (app / "trace").read_text() == "once\n"
    assert [await home.count(text) for text in ("The line is added", "is not working")] == [1, 1]
