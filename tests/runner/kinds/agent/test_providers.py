import json
import os
import subprocess
import sys
from contextlib import aclosing

import httpx2
import psutil
import pytest

from runner.config import Route, RunnerConfig
from runner.journal import Journal
from runner.kinds.agent.context import Context
from runner.kinds.agent.conversation import Conversation
from runner.kinds.agent.replies import reply_fields
from runner.kinds.traits import Kind
from runner.local.executor import LocalExecutor
from runner.models.requests import Link
from runner.models.servers.table import PROVIDERS
from runner.spec import Outcome
from tests.runner.runs import make_spec
from tests.support.programs import require
from tests.support.scripted_model import Reply, call, fail

SIGNED = "signed-reasoning"
OPENAI = {
    "created_at": 1,
    "status": "completed",
    "output": [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNED},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "list_files", "arguments": "{}"},
    ],
}
ANTHROPIC = {
    "stop_reason": "tool_use",
    "usage": {"input_tokens": 1, "output_tokens": 1},
    "content": [
        {"type": "thinking", "thinking": "Hm.", "signature": SIGNED},
        {"type": "tool_use", "id": "c1", "name": "list_files", "input": {}},
    ],
}


@pytest.mark.parametrize(
    ("provider", "name", "answer", "effort"),
    [("openai", "gpt-5.5", OPENAI, "reasoning"), ("anthropic", "claude-sonnet-4-6", ANTHROPIC, "thinking")],
)
async def test_signed_reasoning_comes_back_from_the_journal(job, provider, name, answer, effort):
    """The transport is a mock, and only `send` is used, so nothing leaves this process."""
    bodies = []

    def respond(request):
        bodies.append(json.loads(request.content))
        return httpx2.Response(200, json={"id": "1", "model": name, **answer})

    job.settings["models"] = {"hosted": {"provider": provider, "model": name, "reasoning_effort": "low"}}
    Conversation(Journal(job.journal, "run1"), 0, str).prompt("Look.", [])
    async with aclosing(
        Link(job.prepared(), "hosted", None, transport=httpx2.MockTransport(respond))
    ) as link:
        for _ in range(2):
            conversation = Conversation(Journal(job.journal, "run1"), 0, str)
            response = await link.send(Context(conversation, "Work.", [], 9000).messages(), [], None)
            conversation.record("reply", **reply_fields(response, 1, str))
            conversation.finish_call("a.txt")
    assert effort in bodies[0]
    assert SIGNED in json.dumps(bodies[1])


def completion(content, finish="stop", **more):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": content},
        **more,
    }
    return Reply(
        body={"id": "1", "object": "chat.completion", "model": "m", "provider": "p", "choices": [choice]}
    )


async def test_mistrals_answer_in_chunks_is_read_without_its_reasoning(job, model):
    job.route["provider"] = "mistral"
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    model.script(completion([thought, {"type": "text", "text": "Hi."}]))
    ending = await job.run()
    assert (ending.outcome, ending.report) == (Outcome.OK, "Hi."), ending.reason


async def test_a_provider_behind_openrouter_that_fails_in_mid_answer_is_tried_again(job, model):
    job.route["provider"], model.name = "openrouter", "qwen/qwen3"
    model.script(completion("Half of", "error", error={"code": 502, "message": "The provider hung up"}))
    ending = await job.run()
    assert (ending.outcome, ending.report, job.slept) == (Outcome.OK, "Done.", [5]), ending.reason


async def test_the_cause_that_openrouter_passes_on_is_the_one_shown(job, model):
    job.route["provider"], model.name = "openrouter", "qwen/qwen3"
    model.outage = fail(400, "Provider returned error", code=400, metadata={"raw": "Tools are not supported"})
    assert "Tools are not supported" in (await job.run()).reason


async def test_a_codex_route_gets_the_task_and_its_answer_is_judged_like_any(job, monkeypatch):
    require("bwrap")
    events = [
        {"type": "item.completed", "item": {"type": "agent_message", "text": "[SILENT]"}},
        {"type": "turn.completed", "usage": {"input_tokens": 5, "output_tokens": 1}},
    ]
    program = job.workspace.parent / "codex"
    program.write_text(
        "#!/bin/sh\ncat > prompt\n" + "".join(f"echo '{json.dumps(each)}'\n" for each in events)
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CODEX_HOME", str(program.parent))
    job.settings["models"] = {"plan": {"provider": "codex"}}
    job.options["model"] = "plan"
    ending = await job.run()
    assert (ending.outcome, ending.silent) == (Outcome.OK, True), ending.reason
    assert "Say hi." in (job.workspace / "prompt").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(("route", "loaded"), [("local", []), ("other", ["httpx2", "openai", "pydantic_ai"])])
async def test_warming_leaves_nothing_running_and_loads_only_the_routes_provider(job, model, route, loaded):
    other = model.route() | {"provider": "openai"}
    program = f"""
import sys, threading, psutil
from runner.kinds.agent import warm
from runner.config import RunnerConfig
warm(RunnerConfig(data_dir="unused", models={{"local": {model.route()!r}, "other": {other!r}}}), {route!r})
sockets = psutil.Process().net_connections("inet")
heavy = {{"openai", "anthropic", "pydantic_ai", "httpx2"}}
print(threading.active_count(), sockets, sorted(heavy & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"1 [] {loaded}\n"
    assert model.requests == []


@pytest.mark.slow
async def test_a_process_that_was_warmed_ahead_asks_only_for_its_own_run(model, tmp_path):
    executor = LocalExecutor(RunnerConfig(data_dir=tmp_path / "data", models={"local": model.route()}))
    try:
        executor.prepare(Kind.AGENT)
        result = await executor.run(make_spec("Say hi.", kind=Kind.AGENT))
    finally:
        await executor.close()
    assert (result.outcome, result.summary) == (Outcome.OK, "Done.")
    [request] = model.requests
    assert "Say hi." in request.text


@pytest.mark.slow
async def test_only_a_route_that_needs_the_library_makes_the_fork_server_load_it(model, tmp_path):
    routes = {"local": model.route(), "other": model.route() | {"provider": "openai"}}
    executor = LocalExecutor(RunnerConfig(data_dir=tmp_path / "data", models=routes))
    before, loaded = set(psutil.Process().children()), []
    try:
        executor.prepare(Kind.AGENT)
        for name in routes:
            spec = make_spec("Say hi.", kind=Kind.AGENT, job_id=name, model=name)
            assert (await executor.run(spec)).summary == "Done."
            (server,) = set(psutil.Process().children()) - before
            loaded.append(any("jiter" in each.path for each in server.memory_maps()))  # the SDK's parser
    finally:
        await executor.close()
    assert loaded == [False, True]


@pytest.mark.parametrize("name", ["", " "])
def test_an_empty_model_name_is_refused(name):
    with pytest.raises(ValueError, match="model is empty"):
        Route(base_url="http://127.0.0.1:8000", model=name)


@pytest.mark.parametrize("provider", ["openrouter", "openai-compatible"])
@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("anthropic/claude-sonnet-4.6", True),
        ("~anthropic/claude-sonnet-latest", True),
        ("google/gemini-2.5-pro", False),
    ],
)
async def test_claude_through_openrouter_is_asked_to_cache_all_that_it_has_read(
    job, model, monkeypatch, provider, name, marked
):
    monkeypatch.setattr(PROVIDERS["openrouter"], "url", model.url)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("https_proxy", "")
    job.route["provider"], model.name = provider, name
    model.script(call("list_files"))
    assert (await job.run()).outcome == Outcome.OK
    assert [("cache_control" in json.dumps(each.messages[-1])) for each in model.requests] == [marked] * 2
    assert json.dumps(job.last.body).count("cache_control") <= 4  # Anthropic's limit
