"""Agent runs through the fork server, against a scripted model."""

import asyncio
import pickle
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import pytest_asyncio

from runner.kinds.traits import Kind
from runner.local.child import Order
from runner.local.executor import LocalExecutor
from runner.spec import Outcome
from runner.workspace.paths import JobFiles
from tests.runner.runs import make_config, make_spec
from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel, call, hang
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")
shared = pytest_asyncio.fixture(scope="module", loop_scope="module")


@shared
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="module")
def config(tmp_path_factory, model):
    root = tmp_path_factory.mktemp("agents")
    (root / "outside").touch()
    return make_config(
        root,
        {"scripts_unconfined": True},
        models={"local": model.route(), "paid": model.route(price={"input": 1000, "output": 0})},
    )


@shared
async def executor(config):
    executor = LocalExecutor(config)
    yield executor
    await executor.close()


def agent_spec(**given):
    return make_spec("Do it.", kind=Kind.AGENT, **{"workspace": "app"} | given)


async def test_an_agent_run_has_a_report_its_tokens_and_the_model(executor, model):
    model.script(call("write_file", path="a", content="x"), "**Done** with it.")
    result = await executor.run(agent_spec(workspace=None))
    assert (result.outcome, result.summary) == (Outcome.OK, "Done with it.")
    assert (result.tokens_in, result.tokens_out, result.served) == (200, 20, await executor.resolve(None))


async def test_a_swapped_model_gets_no_request(executor, model):
    served, before = await executor.resolve(None), len(model.requests)
    result = await executor.run(agent_spec(pin=replace(served, resolved="another")))
    assert (result.outcome, result.served, len(model.requests)) == (Outcome.DRIFT, served, before)


async def test_a_killed_run_counts_its_tokens_and_reports_what_it_had(executor, model):
    before, spec = len(model.requests), agent_spec()
    model.script(call("list_files"), hang())
    running = asyncio.create_task(executor.run(spec))
    await until(lambda: len(model.requests) == before + 2)
    await executor.stop(spec.run_id)
    result = await running
    assert (result.outcome, result.tokens_in, result.tokens_out) == (Outcome.CANCELLED, 100, 10)
    assert "list_files" in result.excerpt
    assert result.served


async def test_an_agents_check_stays_in_the_sandbox(executor, model):
    require("bwrap")
    model.script("Done.")
    result = await executor.run(agent_spec(check="test -e ../outside"))
    assert (result.outcome, result.reason[:16]) == (Outcome.ERROR, "the check failed")


CHILD = """
import os, pickle, socket, sys
from runner.local import child
os._exit(child.main(socket.socket(fileno=int(sys.argv[1])), pickle.load(sys.stdin.buffer)))
"""


async def exit_code(config, spec, served=None):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(pickle.dumps(Order(spec, (config.data_dir,), served, False)))
        words = [sys.executable, "-I", "-c", CHILD, str(theirs.fileno())]
        settings = {"input": pickle.dumps(config), "pass_fds": [theirs.fileno()]}
        return (await asyncio.to_thread(subprocess.run, words, **settings)).returncode


@pytest.mark.slow
async def test_the_exit_code_says_how_the_run_ended(config, executor, model):
    model.script(call("shell", command="true"))
    assert await exit_code(config, make_spec("true")) == 0
    assert await exit_code(config, make_spec("exit 2")) == 1
    assert await exit_code(config, agent_spec(mode="strict"), await executor.resolve(None)) == 2


async def test_a_run_that_is_killed_after_a_deletion_tells_of_it_and_can_be_reverted(executor, model, config):
    require("bwrap")
    folder = JobFiles(config.data_dir, "tidy").workspace
    folder.mkdir(parents=True)
    (folder / "notes").write_text("mine")
    before, spec = len(model.requests), agent_spec(workspace=None, job_id="tidy")
    model.script(call("shell", command="rm -rf ./*"), hang())
    running = asyncio.create_task(executor.run(spec))
    await until(lambda: len(model.requests) == before + 2)
    await executor.stop(spec.run_id)
    result = await running
    assert (result.deleted, "deleted notes" in result.excerpt) == (1, True)
    assert (await executor.revert("tidy", spec.fire_id)).restored == 1
    assert (folder / "notes").read_text() == "mine"


async def test_runs_that_pass_a_cap_together_are_held_between_two_requests(executor, model):
    before, gate = len(model.requests), asyncio.Event()

    async def slowly(_):
        await gate.wait()
        return call("list_files")

    model.script(slowly, *(call("read_file", path=name) for name in "ab"))
    slow, quick = (agent_spec(job_id=name, allowance=200) for name in ("slow", "quick"))
    waiting = asyncio.create_task(executor.run(slow))
    await until(lambda: len(model.requests) == before + 1)
    held = await executor.run(quick)
    assert (held.outcome, held.tokens_in, held.report_chars) == (Outcome.HELD, 200, 0)
    gate.set()
    assert ((await waiting).outcome, len(model.requests)) == (Outcome.HELD, before + 3)


async def test_a_run_is_held_once_it_has_spent_the_money_that_was_left(executor, model):
    model.script(*(call("read_file", path=name) for name in "ab"))
    held = await executor.run(agent_spec(model="paid", cost_allowance=0.15))
    assert (held.outcome, held.priced_tokens, held.cost) == (Outcome.HELD, 220, pytest.approx(0.2))


async def test_the_time_that_a_held_run_had_used_counts_against_its_timeout(executor, model):
    result = await executor.run(agent_spec(timeout=600, ran=600))
    assert (result.outcome, result.reason) == (Outcome.TIMEOUT, "it ran longer than its timeout of 10m")
