import asyncio
import os
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import pytest_asyncio

from runner.kinds.traits import Kind
from runner.local import launcher
from runner.local.executor import LocalExecutor
from runner.local.processes import Identity
from runner.local.record import Record
from runner.spec import EXCERPT_CHARS, Data, Outcome
from runner.workspace.paths import JobFiles
from tests.runner.runs import Sleepers, make_config, make_spec
from tests.support.programs import require
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    root = tmp_path_factory.mktemp("local")
    for name in ("host", "kept"):
        (root / name).mkdir()
    workspaces = {
        "host": {"path": root / "host", "scripts_unconfined": True},
        "kept": {"path": root / "kept", "snapshot": True},
        "gone": root / "gone",
        "inside": root / "data",
    }
    (root / "data").mkdir()
    return make_config(root, workspaces=workspaces, secrets={"TOKEN": "hunter2-hunter2"})


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def executor(config):
    executor = LocalExecutor(config)
    yield executor
    await executor.close()


@pytest.fixture(params=[None, "host"], ids=["sandboxed", "unconfined"])
def workspace(request):
    if request.param is None:
        require("bwrap")
    return request.param


def report_of(config, spec):
    return JobFiles(config.data_dir, spec.job_id).report(spec.run_id)


def process_of(config, spec):
    return Record.read(JobFiles(config.data_dir, spec.job_id).process, spec.run_id).process


def daemons(sleepers):
    """One in the background, one in a session of its own, one also orphaned and without the environment."""
    require("setsid")
    sleep = f"{sleepers.command} >/dev/null 2>&1"
    return f"{sleep} & setsid {sleep} & (env -i setsid {sleep} &);"


async def test_a_scripts_output_is_its_report(executor, config):
    spec = make_spec("echo; echo '3 *new* commits'; echo second")
    result = await executor.run(spec)
    assert (result.outcome, result.silent, result.summary) == (Outcome.OK, False, "3 *new* commits")
    assert result.excerpt == report_of(config, spec).read_text() == "```\n3 *new* commits\nsecond\n```"
    assert stat.S_IMODE(report_of(config, spec).stat().st_mode) == 0o600


async def test_a_script_that_prints_nothing_is_silent(executor, config):
    spec = make_spec("echo")
    result = await executor.run(spec)
    assert (result.outcome, result.silent, result.report_chars) == (Outcome.OK, True, 0)
    assert not report_of(config, spec).exists()


@pytest.mark.parametrize("code", [1, 2, 127])
async def test_any_other_exit_is_an_error_with_the_last_line_of_stderr(executor, code):
    result = await executor.run(make_spec(f"echo out; echo one >&2; echo 'disk is gone' >&2; exit {code}"))
    assert (result.outcome, result.reason) == (Outcome.ERROR, f"exit {code}: disk is gone")
    assert "out\none" in result.excerpt


async def test_a_run_has_its_jobs_zone_names_and_folder(executor, config, workspace):
    spec = make_spec(
        "echo $(date +%Z) $NIGHTBELL_JOB_ID $NIGHTBELL_JOB_NAME $(umask); pwd",
        tz="JST-9",
        workspace=workspace,
    )
    folder = config.workspaces["host"].path if workspace else config.data_dir / "workspaces/j1"
    assert (await executor.run(spec)).excerpt == f"```\nJST j1 nightly 0022\n{folder}\n```"


async def test_a_script_reads_what_triggered_it_on_stdin(executor):
    data = (Data("payload", "$(true) " * 100_000),)
    assert (await executor.run(make_spec("wc -c", data=data))).summary == "800000"
    assert (await executor.run(make_spec("echo unread", data=data))).summary == "unread"
    assert (await executor.run(make_spec("cat"))).silent


async def test_the_digest_follows_the_output(executor):
    first, same, other = [(await executor.run(make_spec(f"echo {word}"))).digest for word in "aab"]
    assert first == same != other


async def test_a_report_of_ten_megabytes_is_kept_whole(executor, config):
    spec = make_spec("yes 123456789 | head -n 1048576")
    result = await executor.run(spec)
    assert (result.outcome, len(result.excerpt)) == (Outcome.OK, EXCERPT_CHARS)
    assert report_of(config, spec).read_text().count("123456789") == 1048576


async def test_secrets_are_masked_in_report_and_reason(executor, config):
    spec = make_spec("echo $TOKEN; echo $TOKEN | base64; echo bad $TOKEN >&2; false", secrets=("TOKEN",))
    result = await executor.run(spec)
    assert result.reason == "exit 1: bad [secret]"
    assert report_of(config, spec).read_text().count("[secret]") == 3
    assert not [file for file in config.data_dir.rglob("*.*") if b"hunter2" in file.read_bytes()]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"workspace": "nope"}, "has no workspace nope (it has: host, kept"),
        ({"workspace": "gone"}, "which is no folder"),
        ({"workspace": "inside"}, "inside the bot's own data"),
        ({"workspace": "host", "operator": False}, "only an operator's job may use workspace host"),
        ({"operator": False}, "only an operator's job may run commands"),
        ({"secrets": ("NOPE",)}, "has no secret NOPE"),
    ],
)
async def test_what_a_job_cannot_have_is_a_clear_error(executor, given, reason):
    result = await executor.run(make_spec("echo ran", **given))
    assert (result.outcome, result.excerpt) == (Outcome.ERROR, "")
    assert reason in result.reason


async def test_a_check_decides_whether_a_run_is_ok(executor):
    assert (await executor.run(make_spec("touch made", check="test -e made"))).outcome == Outcome.OK
    result = await executor.run(make_spec("true", check="echo 2 tests failed >&2; exit 3"))
    assert (result.outcome, result.silent) == (Outcome.ERROR, False)
    assert result.reason == "the check failed, exit 3: 2 tests failed"


async def test_nothing_outlives_a_normal_end(executor, config, workspace):
    sleepers, job = Sleepers(), f"end-{workspace}"
    folder = config.workspaces["host"].path if workspace else config.data_dir / "workspaces" / job
    task = f"{daemons(sleepers)} until rm go; do sleep 0.02; done 2>/dev/null"
    running = asyncio.create_task(executor.run(make_spec(task, workspace=workspace, job_id=job)))
    await until(lambda: sleepers.count() == 3)
    (folder / "go").touch()
    assert (await running).outcome == Outcome.OK
    assert sleepers.count() == 0


async def test_a_daemon_that_keeps_the_output_open_does_not_hold_the_run(executor, workspace):
    sleepers = Sleepers()
    result = await executor.run(make_spec(f"setsid {sleepers.command} & echo done", workspace=workspace))
    assert (result.outcome, result.summary, sleepers.count()) == (Outcome.OK, "done", 0)


async def test_stop_kills_everything_and_keeps_the_output_so_far(executor, config, workspace):
    sleepers = Sleepers()
    spec = make_spec(f"echo half $TOKEN; {daemons(sleepers)} wait", workspace=workspace, secrets=("TOKEN",))
    output = JobFiles(config.data_dir, spec.job_id).output
    running = asyncio.create_task(executor.run(spec))
    await until(lambda: sleepers.count() == 3 and output.exists() and output.stat().st_size)
    process = process_of(config, spec)
    assert os.getpgid(process.pid) == process.pid
    await executor.stop(spec.run_id)
    result = await running
    assert (result.outcome, result.summary) == (Outcome.CANCELLED, "half [secret]")
    assert (sleepers.count(), process.alive, output.exists()) == (0, False, False)


async def test_stop_works_before_the_process_exists(executor, config):
    spec = make_spec("touch too-late", workspace="host")
    running = asyncio.create_task(executor.run(spec))
    await executor.stop(spec.run_id)
    assert (await running).outcome == Outcome.CANCELLED
    assert not (config.workspaces["host"].path / "too-late").exists()


async def test_stop_works_at_any_moment(executor, workspace):
    sleepers = Sleepers()
    for moment in range(0, 24, 3):
        spec = make_spec(f"{daemons(sleepers)} wait", workspace=workspace)
        running = asyncio.create_task(executor.run(spec))
        await asyncio.sleep(moment / 1000)
        await executor.stop(spec.run_id)
        assert (await running).outcome == Outcome.CANCELLED
    assert sleepers.count() == 0


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ("timeout", "it ran longer than its timeout of 0.2s"),
        ("idle", "it did nothing for 0.2s, its idle limit"),
    ],
)
async def test_a_time_limit_kills_everything(executor, limit, reason):
    sleepers = Sleepers()
    result = await executor.run(make_spec(f"{daemons(sleepers)} wait", workspace="host", **{limit: 0.2}))
    assert (result.outcome, result.reason, sleepers.count()) == (Outcome.TIMEOUT, reason, 0)


async def test_a_process_killed_from_outside_is_an_error_and_leaves_nothing(executor, config, workspace):
    sleepers = Sleepers()
    spec = make_spec(f"setsid {sleepers.command} & {sleepers.command}", workspace=workspace)
    running = asyncio.create_task(executor.run(spec))
    await until(lambda: sleepers.count() == 2)
    psutil.Process(process_of(config, spec).pid).kill()
    result = await running
    assert (result.outcome, sleepers.count()) == (Outcome.ERROR, 0)
    assert "its process died" in result.reason


async def test_sigterm_from_the_system_is_no_failure_of_the_job(executor, config):
    sleepers = Sleepers()
    spec = make_spec(sleepers.command)
    running = asyncio.create_task(executor.run(spec))
    await until(sleepers.count)
    psutil.Process(process_of(config, spec).pid).terminate()
    assert ((await running).outcome, sleepers.count()) == (Outcome.KILLED, 0)


async def test_cancelling_the_call_kills_the_run(executor):
    sleepers = Sleepers()
    spec = make_spec(sleepers.command)
    running = asyncio.create_task(executor.run(spec))
    await until(sleepers.count)
    running.cancel()
    await asyncio.wait([running])
    assert sleepers.count() == 0
    assert (await executor.recover(spec)).outcome == Outcome.KILLED


async def test_runs_of_many_jobs_at_once_keep_their_own_results(executor):
    specs = [make_spec(f"echo {n}", job_id=f"many{n}") for n in range(8)]
    results = await asyncio.gather(*map(executor.run, specs))
    assert [result.summary for result in results] == list("01234567")


async def test_a_dead_fork_server_is_replaced_and_its_runs_go_on(executor, config):
    sleepers = Sleepers()
    spec = make_spec(sleepers.command, job_id="elder")
    running = asyncio.create_task(executor.run(spec))
    await until(sleepers.count)
    psutil.Process(process_of(config, spec).pid).parent().kill()
    assert (await executor.run(make_spec("echo again"))).summary == "again"
    assert sleepers.count() == 1
    await executor.stop(spec.run_id)
    assert (await running).outcome == Outcome.CANCELLED


async def test_a_fork_server_starts_ahead_and_ends_when_idle(config, monkeypatch):
    def children():
        return set(psutil.Process().children())

    before = children()
    executor = LocalExecutor(config)
    executor.prepare(Kind.SCRIPT)
    (server,) = await until(lambda: children() - before)
    (spare,) = await until(server.children)
    spec = make_spec("echo one")
    assert (await executor.run(spec)).summary == "one"
    assert process_of(config, spec).pid == spare.pid

    await until(lambda: not server.children())
    executor.prepare(Kind.SCRIPT)
    unused = Identity.of((await until(server.children))[0].pid)
    monkeypatch.setattr(launcher, "IDLE_SECONDS", 0)
    executor.prepare(Kind.SCRIPT)
    await until(lambda: not server.is_running() and not unused.alive)
    await executor.close()


async def test_a_full_disk_is_a_clear_error(executor, config):
    if not Path("/dev/full").exists():
        pytest.skip("there is no /dev/full")
    spec = make_spec("touch ran-unrecorded", job_id="full", workspace="host")
    record = JobFiles(config.data_dir, "full").process
    record.parent.mkdir(exist_ok=True)
    record.symlink_to("/dev/full")
    result = await executor.run(spec)
    record.unlink()
    assert (result.outcome, result.reason[:16]) == (Outcome.ERROR, "the disk is full")
    assert not (config.workspaces["host"].path / "ran-unrecorded").exists()


async def test_a_snapshot_lists_the_changes_and_brings_back_the_files(executor, config):
    folder = config.workspaces["kept"].path
    for name in ("same", "edited", "deleted", "linked"):
        (folder / name).write_text("before")
    bystander = folder.parent / "bystander"
    bystander.write_text("untouched")
    task = f"echo x >> edited; rm deleted; touch new; ln -sf {bystander} linked; echo done"
    result = await executor.run(spec := make_spec(task, workspace="kept"))
    assert result.summary == "done"
    assert "```\ndeleted deleted\nchanged edited\nchanged linked\nadded   new\n```" in result.excerpt
    assert result.excerpt.endswith(f"`revert {spec.run_id}`")
    await executor.revert(spec.job_id, spec.fire_id)
    assert {(folder / name).read_text() for name in ("edited", "deleted", "linked")} == {"before"}
    assert bystander.read_text() == "untouched"


async def test_the_bots_process_and_scripts_do_without_the_agent_library():
    code = "import sys, runner.local.executor, runner.local.fork_server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic_ai", "runner.kinds.agent"}.intersection(loaded)


async def test_a_process_that_merely_has_the_pid_is_left_alone(executor, config):
    with subprocess.Popen(["sleep", "100"]) as stranger:
        spec = make_spec()
        Record(spec.run_id, Identity(stranger.pid, "earlier")).begin(
            JobFiles(config.data_dir, "j1").process, durably=False
        )
        outcome, status = (await executor.recover(spec)).outcome, stranger.poll()
        stranger.kill()
    assert (outcome, status) == (Outcome.LOST, None)


async def test_a_script_that_succeeded_is_not_retried_when_its_report_cannot_be_saved(executor, config):
    (config.data_dir / "reports").mkdir(exist_ok=True)
    (config.data_dir / "reports/unsaved").touch()
    done = await executor.run(make_spec("echo paid", job_id="unsaved", workspace="host"))
    assert (done.outcome, done.retryable) == (Outcome.ERROR, False)
    assert done.reason.startswith("it ran to its end, but its report could not be saved")
    failed = await executor.run(make_spec("echo no; exit 3", job_id="unsaved", workspace="host"))
    assert (failed.reason[:10], failed.retryable) == ("exit 3: no", True)


async def test_a_script_whose_process_dies_without_a_result_is_not_retried(executor):
    result = await executor.run(make_spec("kill -KILL $PPID", workspace="host"))
    assert (result.outcome, result.retryable) == (Outcome.ERROR, False)
