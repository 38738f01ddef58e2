"""Bots, workers and servers that go away, in the middle of a run or before it."""

import asyncio
import secrets
from dataclasses import replace

import pytest

from runner.journal import tool_calls
from runner.kinds.traits import Kind
from runner.spec import NO_MODEL, Continuation, Data, Outcome
from runner.workspace.paths import JobFiles
from tests.runner.runs import Sleepers, make_spec
from tests.support.bot_process import free_port
from tests.support.programs import require
from tests.support.scripted_model import call
from tests.support.temporal import GATED, relay
from tests.support.waiting import until

pytestmark = pytest.mark.slow
SHORT = {"lease_seconds": 8, "patience_seconds": 8}


@pytest.fixture(autouse=True)
def _sandbox():
    require("bwrap")


async def test_a_pool_without_a_worker_is_an_outage_and_its_run_never_begins_later(
    pool, connect, machine, app
):
    impatient = await connect(pool, patience_seconds=1)
    result = await impatient.run(make_spec("touch began", workspace="app"))
    assert (result.outcome, result.served) == (Outcome.OUTAGE, None)
    assert f"nightbell worker --pool {pool.name}" in result.reason
    assert await impatient.trouble(NO_MODEL, None) == result.reason
    assert (await impatient.resolve("local")).address == ""

    worker, executor = await pool.add(**machine), await connect(pool)
    assert await executor.trouble(NO_MODEL, None) is None
    assert (await executor.run(make_spec("echo next"))).summary == "next"
    assert (worker.runs, (app / "began").exists()) == (1, False)


async def test_a_server_that_is_away_is_an_outage(pool, connect):
    executor = await connect(pool, address=f"127.0.0.1:{free_port()}")
    result = await executor.run(make_spec("true"))
    assert result.outcome is Outcome.OUTAGE and "does not answer" in result.reason
    assert "no namespace nowhere" in await (await connect(pool, namespace="nowhere")).trouble(NO_MODEL, None)


async def test_a_run_that_temporal_does_not_know_is_lost_and_not_made_up_for(pool, connect):
    executor = await connect(pool, lease_seconds=1, patience_seconds=1)
    assert (await executor.recover(make_spec("true"))).outcome is Outcome.LOST


async def test_runs_wait_for_a_busy_worker_and_can_be_stopped_there(pool, connect, machine, app):
    worker, executor = await pool.add(slots=1, **machine), await connect(pool, patience_seconds=6)
    first = asyncio.create_task(executor.run(make_spec(GATED, workspace="app")))
    await until((app / "trace").exists)
    unwanted = make_spec("touch began", workspace="app", job_id="j3")
    others = asyncio.gather(executor.run(make_spec("echo second", job_id="j2")), executor.run(unwanted))
    await asyncio.sleep(5)  # past the point at which the pool is asked whether it has a worker at all
    await executor.stop(unwanted.run_id)
    await until(lambda: ended_in_temporal(pool, unwanted.run_id))
    (app / "gate").touch()
    assert [each.outcome for each in (await first, *await others)] == [
        Outcome.OK,
        Outcome.OK,
        Outcome.CANCELLED,
    ]
    assert (worker.runs, (app / "began").exists()) == (2, False)


async def ended_in_temporal(pool, run_id):
    return (await (await pool.server.client()).get_workflow_handle(run_id).describe()).close_time


async def test_a_run_goes_on_without_its_bot_and_the_next_one_gets_all_of_it(
    pool, connect, machine, app, model
):
    await pool.add(**machine)
    model.script(call("shell", command=GATED), call("shell", command="echo more >>trace"), "Both done.")
    spec = make_spec("Do it.", kind=Kind.AGENT, workspace="app")
    running = asyncio.create_task((await connect(pool)).run(spec))
    await until((app / "trace").exists)
    running.cancel()
    (app / "gate").touch()
    await until(lambda: ended_in_temporal(pool, spec.run_id))

    executor = await connect(pool)
    result = await executor.recover(spec)
    assert (result.outcome, result.summary, result.tokens_in) == (Outcome.OK, "Both done.", 300)
    assert await executor.run(spec) == result  # a duplicate is not executed
    assert (app / "trace").read_text() == "once\nmore\n"


@pytest.mark.parametrize("fault", ["kill", "freeze"])
async def test_a_lost_run_is_dead_and_its_retry_repeats_no_call(
    fault, pool, connect, machine, app, model, tmp_path
):
    await pool.add(2, **machine)
    executor, sleepers = await connect(pool, **SHORT), Sleepers()
    model.script(
        call("shell", command="echo first >>trace"),
        call("shell", command=f"echo second >>trace; setsid {sleepers.command} & {sleepers.command}"),
        "Finished elsewhere.",
    )
    spec = make_spec("Do it.", kind=Kind.AGENT, workspace="app")
    running = asyncio.create_task(executor.run(spec))
    await until(lambda: sleepers.count() == 2, timeout=120)
    victim = await pool.busy_worker()
    getattr(victim, fault)()
    lost = await running
    assert (lost.outcome, sleepers.count(), lost.tokens_in) == (Outcome.LOST, 0, 200)
    assert (lost.priced_tokens, lost.cost) == (220, pytest.approx(0.2))
    assert "echo first" in lost.excerpt

    retry = replace(spec, run_id=secrets.token_hex(4), continuation=Continuation("retry", lost.reason))
    assert (await executor.run(retry)).summary == "Finished elsewhere."
    if fault == "freeze":
        victim.thaw()
        await until(lambda: "given up" in victim.log)
    assert (await executor.recover(spec)).outcome is Outcome.LOST
    assert (app / "trace").read_text() == "first\nsecond\n"
    calls = tool_calls(JobFiles(tmp_path / "data", "j1").journal(spec.fire_id))
    assert [each.name for each in calls] == ["list_files", "shell", "shell"]
    assert "outcome is unknown" in calls[2].result


async def test_a_cut_off_worker_makes_no_call_that_the_bot_could_not_learn_of(
    pool, connect, machine, app, model
):
    async with relay(pool.server.port) as way:
        worker = await pool.add(temporal={"address": f"127.0.0.1:{way.port}"}, **machine)

        def cut_and_call(request):
            way.cut = True
            return call("shell", command="touch acted")

        model.script(cut_and_call)
        result = await (await connect(pool, **SHORT)).run(
            make_spec("Do it.", kind=Kind.AGENT, workspace="app")
        )
        assert (result.outcome, len(model.requests)) == (Outcome.LOST, 1)
        way.cut = False
        await until(lambda: "given up" in worker.log, timeout=120)
    assert not (app / "acted").exists()


async def test_a_worker_that_is_shut_down_ends_its_run_and_says_so(pool, connect, machine):
    worker, sleepers = await pool.add(limits={"shutdown_grace": 0}, **machine), Sleepers()
    running = asyncio.create_task((await connect(pool)).run(make_spec(f"echo so far; {sleepers.command}")))
    await until(sleepers.count)
    assert await worker.stop() == 0
    result = await running
    assert (result.outcome, sleepers.count()) == (Outcome.KILLED, 0)
    assert "was shut down" in result.reason and "so far" in result.excerpt


async def test_a_tool_that_the_worker_lacks_fails_the_run_by_name(pool, connect, machine, model):
    await pool.add(**machine)
    result = await (await connect(pool)).run(make_spec("Do it.", kind=Kind.AGENT, tools=("shel",)))
    assert (result.outcome, model.requests) == (Outcome.ERROR, [])
    assert "no tool `shel`" in result.reason


async def test_an_order_may_take_longer_than_the_lease_to_reach_its_worker(pool, connect, machine):
    async with relay(pool.server.port, bytes_a_second=300_000) as way:
        worker = await pool.add(temporal={"address": f"127.0.0.1:{way.port}"}, **machine)
        spec = make_spec("wc -c", data=(Data("payload", "x" * 4_500_000),))
        result = await asyncio.wait_for((await connect(pool, lease_seconds=8)).run(spec), 60)
    assert (result.summary, worker.runs) == ("4500000", 1)


async def test_a_mistyped_address_does_not_end_a_run_that_may_be_going(pool, connect):
    executor = await connect(pool, address="127.0.0.1:72333")
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(executor.recover(make_spec("true")), 1)
