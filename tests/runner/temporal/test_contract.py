"""What the scheduler may expect of an executor, wherever that executes."""

import asyncio
import secrets
from dataclasses import replace

import pytest

from runner.config import RunnerConfig
from runner.journal import tool_calls
from runner.kinds.traits import Kind
from runner.local.executor import LocalExecutor
from runner.sent_files import path_of
from runner.spec import Continuation, Data, Outcome
from runner.workspace.paths import JobFiles
from tests.runner.runs import Sleepers, make_spec
from tests.support.programs import require
from tests.support.scripted_model import call, fail
from tests.support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture(params=["local", "remote"])
async def executor(request, tmp_path, machine, connect):
    require("bwrap")
    if request.param == "remote":
        pool = request.getfixturevalue("pool")
        await pool.add(2, **machine)
        yield await connect(pool)
    else:
        local = LocalExecutor(RunnerConfig(data_dir=tmp_path / "data", **machine))
        yield local
        await local.close()


@pytest.fixture
def files(tmp_path):
    return JobFiles(tmp_path / "data", "j1")


def agent(**given):
    return make_spec("Do it.", **{"kind": Kind.AGENT, "workspace": "app", **given})


def going_on(spec, *why):
    return replace(spec, run_id=secrets.token_hex(4), continuation=Continuation(*why))


async def test_a_script_ends_by_its_output_and_its_exit_code(executor, files, app):
    spec = make_spec("echo hello $TOKEN; echo once >>trace", workspace="app", secrets=("TOKEN",))
    result = await executor.run(spec)
    assert (result.outcome, result.summary) == (Outcome.OK, "hello [secret]")
    assert files.report(spec.run_id).read_text() == result.excerpt
    assert await executor.recover(spec) == result
    assert (app / "trace").read_text() == "once\n"

    assert (await executor.run(make_spec("touch in-its-own-workspace"))).silent
    failed = await executor.run(make_spec("echo no luck >&2; exit 3"))
    assert (failed.outcome, failed.reason) == (Outcome.ERROR, "exit 3: no luck")
    unknown = await executor.run(make_spec("true", workspace="elsewhere"))
    assert unknown.outcome is Outcome.ERROR and "elsewhere" in unknown.reason


async def test_a_run_sees_none_of_the_data_and_the_config(executor, tmp_path):
    # Spelled backwards, since a script that names a hidden folder fails for that alone.
    folder = f'"$(echo {str(tmp_path)[::-1]} | rev)"'
    search = f"find {folder} -name '*.toml' -o -name '*.jsonl' 2>/dev/null; echo {folder} | wc -c"
    result = await executor.run(make_spec(search))
    assert result.summary == str(len(f"{tmp_path}\n"))


async def test_nothing_outlives_a_timeout_or_a_stop(executor):
    sleepers = Sleepers()
    late = await executor.run(make_spec(f"setsid {sleepers.command} & {sleepers.command}", timeout=2))
    assert (late.outcome, sleepers.count()) == (Outcome.TIMEOUT, 0)

    spec = make_spec(f"echo so far; setsid {sleepers.command} & {sleepers.command}")
    running = asyncio.create_task(executor.run(spec))
    await until(lambda: sleepers.count() == 2)
    await executor.stop(spec.run_id)
    stopped = await running
    assert (stopped.outcome, sleepers.count()) == (Outcome.CANCELLED, 0)
    assert "so far" in stopped.excerpt


async def test_a_run_that_was_stopped_first_never_begins(executor, app):
    spec = make_spec("touch began", workspace="app")
    await executor.stop(spec.run_id)
    assert (await executor.run(spec)).outcome is Outcome.CANCELLED
    assert not (app / "began").exists()


async def test_data_and_reports_larger_than_a_payload_arrive_whole(executor, files, model):
    text = secrets.token_hex(1_500_000)
    counted = await executor.run(make_spec("tr -d '\\n' | wc -c", data=(Data("payload", text),)))
    assert counted.summary == "3000000"

    model.script(text)
    result = await executor.run(spec := agent())
    assert (result.outcome, result.report_chars) == (Outcome.OK, len(text))
    assert files.report(spec.run_id).read_text() == text


async def test_an_approval_and_a_follow_up_go_on_from_a_large_journal(executor, files, model, app):
    model.script(call("shell", command="echo once >>trace"), "Appended.", "Because you asked.")
    first = agent(mode="strict", data=tuple(Data(f"part {n}", secrets.token_hex(600_000)) for n in range(3)))
    asked = await executor.run(first)
    assert asked.outcome is Outcome.NEEDS_HUMAN and "echo once" in asked.question.text
    assert files.journal(first.fire_id).stat().st_size > 3_000_000
    assert not (app / "trace").exists()

    done = await executor.run(going_on(replace(first, data=()), "approve"))
    assert (done.outcome, done.summary, done.tokens_in) == (Outcome.OK, "Appended.", 100)
    assert (app / "trace").read_text() == "once\n"

    follow_up = agent(continuation=Continuation("follow_up", "Why?", first.fire_id))
    assert (await executor.run(follow_up)).summary == "Because you asked."
    assert "Appended." in model.requests[-1].text
    assert [each.name for each in tool_calls(files.journal(follow_up.fire_id))] == ["list_files", "shell"]


async def test_a_swapped_model_gets_no_request_and_the_same_run_goes_once_it_is_back(executor, model):
    pin, served = await executor.resolve(None), model.serves
    assert (pin.route, pin.name) == ("local", "Qwen3-14B")
    model.serves, spec = "Qwen3-32B", agent(pin=pin)
    for _ in range(2):
        drift = await executor.run(spec)
        assert (drift.outcome, drift.served.name, model.requests) == (Outcome.DRIFT, "Qwen3-32B", [])
    model.serves = served
    result = await executor.run(spec)
    assert (result.outcome, len(model.requests)) == (Outcome.OK, 1)
    assert await executor.recover(spec) == result


async def test_an_endpoint_is_judged_from_where_runs_execute(executor, model):
    model.waiting = 3
    assert await executor.waiting("local") == 3
    assert await executor.trouble(None, None) is None
    model.outage = fail(503)
    assert "503" in await executor.trouble(None, None)
    result = await executor.run(agent())
    assert (result.outcome, result.served.route) == (Outcome.OUTAGE, "local")


async def test_what_a_model_deleted_is_reverted_where_it_ran(executor, model, app):
    (app / "notes").write_text("mine")
    model.script(call("shell", command="rm notes"), "Done.")
    assert (await executor.run(spec := agent())).deleted == 1
    assert (await executor.revert(spec.job_id, spec.fire_id)).restored == 1
    assert (app / "notes").read_text() == "mine"
    assert await executor.revert(spec.job_id, "another") is None


async def test_a_held_run_goes_on_under_its_own_id_and_repeats_nothing(executor, model, app):
    model.script(call("shell", command="echo once >>trace"), "Done.")
    held = await executor.run(spec := agent(allowance=50))
    assert (held.outcome, len(model.requests)) == (Outcome.HELD, 1)
    done = await executor.run(replace(spec, allowance=None, continuation=Continuation("retry", held.reason)))
    assert (done.outcome, done.tokens_in, (app / "trace").read_text()) == (Outcome.OK, 100, "once\n")
    assert (await executor.revert(spec.job_id, spec.fire_id)).removed == 1


async def test_files_reach_the_bot_whole_and_outlast_a_question(executor, files, app, model):
    script = make_spec('head -c 1200000 /dev/urandom | tee made >"$NIGHTBELL_OUT/a.bin"', workspace="app")
    result = await executor.run(script)
    (file,) = result.files
    assert (result.silent, path_of(file, files.data_dir).read_bytes()) == (False, (app / "made").read_bytes())

    spec = agent(tools=("+send_file",))
    model.script(call("send_file", path="a.txt", text="one"), call("ask", question="More?"))
    assert (await executor.run(spec)).outcome is Outcome.NEEDS_HUMAN
    model.script(call("send_file", path="b.txt", text="two"), "Here they are.")
    result = await executor.run(going_on(spec, "answer", "Yes"))
    assert [path_of(file, files.data_dir).read_text() for file in result.files] == ["one", "two"]
