import json
import sys
from pathlib import Path

import aiohttp
import pytest

from runner.journal import tool_calls
from runner.models.endpoints import Endpoints
from runner.spec import Outcome

pytestmark = pytest.mark.slow


@pytest.fixture
def on_real_model(job, real_model):
    job.route |= real_model.route
    job.options["steps"] = 4


@pytest.mark.usefixtures("on_real_model", "either_wire")
async def test_it_reads_a_file_and_answers_from_it(job):
    job.options["tools"] = ("read_file",)
    (job.workspace / "notes.txt").write_text("The door code is 4711.")
    ending = await job.run(task="Read the file notes.txt. What is the door code?")
    assert ending.outcome == Outcome.OK, ending.reason
    assert "4711" in ending.report


@pytest.mark.usefixtures("on_real_model")
async def test_it_uses_a_real_mcp_server(job):
    job.settings["mcp"] = {
        "shop": {"command": [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]}
    }
    job.options["tools"] = ("shop.price",)
    ending = await job.run(task="Call the price tool with the item tea.")
    assert tool_calls(job.journal)[0].result == "tea costs 42 euros"
    assert "42" in ending.report


@pytest.mark.usefixtures("on_real_model", "either_wire")
async def test_llama_cpp_tells_its_model_window_readiness_and_queue(job):
    endpoints = Endpoints(job.config)
    try:
        served = await endpoints.look_up(None)
        assert "smollm2" in served.pin.name.lower()
        assert (await endpoints.window(served)).tokens == 8192
        assert await endpoints.trouble(None, served.pin) is None
        assert await endpoints.waiting("local") == 0
    finally:
        await endpoints.close()


async def test_the_first_request_with_every_default_tool_is_at_most_1200_tokens(job, real_model):
    job.settings["search"] = {"provider": "searxng", "base_url": "http://search.example"}
    await job.run()
    prompt = json.dumps({key: job.last.body[key] for key in ("messages", "tools")}, separators=(",", ":"))
    tokenize = real_model.url.removesuffix("/v1") + "/tokenize"
    async with aiohttp.request("POST", tokenize, json={"content": prompt}) as response:
        assert len((await response.json())["tokens"]) <= 1200
