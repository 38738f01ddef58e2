import asyncio
import socket
import sys
from pathlib import Path

import psutil
import pytest

from runner.journal import tool_calls
from runner.spec import Outcome
from tests.support.scripted_model import ScriptedModel, call, fail, together

MCP_SERVER = str(Path(__file__).with_name("mcp_server.py"))


async def test_without_search_the_agent_is_told_so(job):
    await job.run()
    assert "web_search" not in job.last.tools
    assert "cannot search" in job.last.text
    job.settings["search"] = {"provider": "searxng", "base_url": "http://search.example"}
    await job.run(fire_id="fire2")
    assert "web_search" in job.last.tools
    assert "cannot search" not in job.last.text


async def test_the_route_decides_on_priority_and_reasoning_effort(job):
    await job.run(priority=7)
    assert not {"priority", "reasoning_effort"} & job.last.body.keys()
    job.route = {"send_priority": True, "reasoning_effort": "low"}
    await job.run(fire_id="fire2", priority=7)
    assert (job.last.body["priority"], job.last.body["reasoning_effort"]) == (7, "low")


async def test_a_missing_extra_is_named(job, monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    job.route["provider"] = "anthropic"
    assert "nightbell[anthropic]" in (await job.run()).reason


async def test_a_skill_gives_its_instructions_and_narrows_the_tools(job, tmp_path):
    (tmp_path / "review").mkdir()
    (tmp_path / "review" / "SKILL.md").write_text("---\nallowed-tools: read_file\n---\nLook for races.")
    job.settings["agent"] = {"skills_dir": tmp_path}
    job.options["skill"] = ("review",)
    await job.run()
    assert "Look for races." in job.last.messages[0]["content"]
    assert job.last.tools == ["read_file", "read_more", "end_run"]


async def test_reminders_are_listed(job, model):
    model.script(call("reminders"))
    await job.run(reminders=("Fri 15:00 Dentist",))
    assert job.last.results == ["Fri 15:00 Dentist"]


async def test_a_secret_reaches_neither_the_model_nor_the_journal(job, model):
    job.settings["secrets"] = {"TOKEN": "hunter2-hunter2"}
    (job.workspace / ".env").write_text("TOKEN=hunter2-hunter2")
    model.script(call("read_file", path=".env"), call("remember", note="hunter2-hunter2"), "hunter2-hunter2")
    await job.run()
    assert job.last.results[0] == "TOKEN=[secret]"
    assert "hunter2" not in job.journal.read_text()


async def test_a_sub_agent_only_reads_and_does_not_nest(job, model):
    attempts = together(call("write_file", path="a", content="1"), call("subagent", task="x"), call("ask"))
    model.script(call("subagent", task="Find the port."), attempts, "It is 8765.")
    assert (await job.run()).outcome == Outcome.OK
    helper = model.requests[2]
    assert helper.tools == ["read_file", "list_files", "search_files", "fetch"]
    assert "Say hi." not in helper.text
    assert all("no tool" in result for result in helper.results)
    assert job.last.results == ["It is 8765."]
    assert [each.name for each in tool_calls(job.journal)] == ["subagent", "write_file", "subagent", "ask"]


async def test_a_sub_agent_goes_on_after_an_outage(job, model):
    def lock_out(_):
        model.outage = fail(401)
        return call("list_files")

    model.script(call("subagent", task="Look."), lock_out, "Empty.")
    assert (await job.run()).outcome == Outcome.OUTAGE
    model.outage = None
    assert (await job.go_on("retry")).outcome == Outcome.OK
    assert len(model.requests[3].results) == 1
    assert job.last.results[0].startswith("Empty.")


async def test_a_sub_agent_can_have_its_own_route_whose_outage_is_not_the_jobs(job, model):
    async with ScriptedModel("From the small one.", fail(401)) as small:
        job.settings["models"] = {"small": small.route()}
        job.route["subagent_route"] = "small"
        model.script(call("subagent", task="One."), call("subagent", task="Two."))
        assert (await job.run()).outcome == Outcome.OK
    assert job.last.results[0] == "From the small one."
    assert "refuses its key" in job.last.results[1]


@pytest.mark.slow
async def test_an_mcp_server_over_stdio_gets_only_its_secrets_and_asks_in_strict_mode(
    job, model, monkeypatch
):
    monkeypatch.setenv("MODEL_KEY", "not-for-the-server")
    job.settings["secrets"] = {"SHOP_TOKEN": "hunter2-hunter2"}
    job.settings["mcp"] = {"shop": {"command": [sys.executable, MCP_SERVER], "secrets": ["SHOP_TOKEN"]}}
    job.options = {"tools": ("none", "+shop.variables"), "mode": "strict"}
    model.script(together(call("shop__price", item="tea"), call("shop__variables")))
    assert (await job.run()).question.text == "shop.variables {}"
    await job.go_on("approve")
    refused, variables = job.last.results
    assert job.last.tools == ["shop__variables"]
    assert "no tool" in refused
    assert "SHOP_TOKEN" in variables
    assert "MODEL_KEY" not in variables
    assert not [child for child in psutil.Process().children() if MCP_SERVER in child.cmdline()]


@pytest.mark.slow
async def test_an_mcp_server_over_http(job, model):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        handle = listener.fileno()
        server = await asyncio.create_subprocess_exec(
            sys.executable, MCP_SERVER, str(handle), pass_fds=[handle]
        )
        job.settings["mcp"] = {"shop": {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"}}
    try:
        job.options["tools"] = ("+shop",)
        model.script(together(call("shop__price", item="tea"), call("shop__price", item="moon")))
        ending = await job.run()
        assert ending.outcome == Outcome.OK, ending.reason
        assert job.last.results[0] == "tea costs 42 euros"
        assert job.last.results[1].startswith("Error")
        job.options["tools"] = ("+shop.prise",)
        assert "It has: price" in (await job.run(fire_id="fire2")).reason
    finally:
        server.kill()
        await server.wait()


@pytest.mark.slow
async def test_an_mcp_server_that_does_not_start_is_reported_in_its_own_words(job, model):
    job.settings["mcp"] = {"shop": {"command": [sys.executable, "-c", "exit('no licence')"]}}
    job.options["tools"] = ("+shop",)
    ending = await job.run()
    assert (ending.outcome, model.requests) == (Outcome.ERROR, [])
    assert ending.reason == "The MCP server shop did not start: no licence"
