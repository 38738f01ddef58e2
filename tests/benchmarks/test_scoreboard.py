"""The scoreboard's command, with the real bot and a scripted model."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest

from benchmarks.jobs.proxy import ANSWER_TOKENS, open_proxy
from benchmarks.jobs.sets import SETS
from tests.support.scripted_model import ScriptedModel, call


async def scoreboard(*arguments):
    command = [sys.executable, "-m", "benchmarks.jobs", *map(str, arguments)]
    root = Path(__file__).parents[2]
    done = await asyncio.to_thread(subprocess.run, command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
async def test_results_are_saved_and_an_unseen_set_shows_only_totals(tmp_path):
    unseen, out = SETS["unseen"][0].name, tmp_path / "run.jsonl"
    async with ScriptedModel(default="Rain on the tin roof, the gutters sing all night long") as model:
        printed = await scoreboard("--model-url", model.url, "--only", "haiku", unseen, "--out", out)
    seen, hidden = map(json.loads, out.read_text().splitlines())
    assert (seen["status"], seen["rang"], seen["faults"]) == ("ok", True, [])
    assert hidden["faults"] and unseen not in printed
    assert seen["requests"] + hidden["requests"] == len(model.requests) + len(model.probes)
    table = await scoreboard("--table", out)
    assert "| Nightbell (run) | tuning | 1 | 1 | 0 |" in table and "| unseen | 1 | 0 |" in table


async def test_the_proxy_fixes_the_sampling_and_streams_calls():
    asked = {
        "messages": [{"role": "user", "content": "Hi"}],
        "temperature": 1,
        "max_tokens": 9000,
        "stream": True,
    }
    async with (
        ScriptedModel(call("read_file", path="a")) as model,
        open_proxy(model.url) as proxy,
        aiohttp.request("POST", f"{proxy.url}/chat/completions", json=asked) as response,
    ):
        *chunks, end = [line.removeprefix("data: ") for line in (await response.text()).splitlines() if line]
    first, _, last = map(json.loads, chunks)
    assert first["choices"][0]["delta"]["tool_calls"][0]["function"]["name"] == "read_file"
    assert (last["usage"], end) == (proxy.exchanges[0].answer["usage"], "[DONE]")
    assert (model.requests[0].body["temperature"], model.requests[0].body["max_tokens"]) == (0, ANSWER_TOKENS)
