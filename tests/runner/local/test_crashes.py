"""A real process plays the bot, and is killed while its run goes on."""

import pickle
import subprocess
import sys

import psutil
import pytest

from runner.local.executor import LocalExecutor
from runner.local.record import Record
from runner.spec import Outcome
from runner.workspace.paths import JobFiles
from tests.runner.runs import Sleepers, make_config, make_spec
from tests.support.waiting import until

BOT = """
import asyncio, pickle, sys
from runner.local.executor import LocalExecutor
config, spec, tied = pickle.load(sys.stdin.buffer)
asyncio.run(LocalExecutor(config, die_with_parent=tied).run(spec))
"""


@pytest.fixture
def config(tmp_path):
    return make_config(tmp_path, {"scripts_unconfined": True})


@pytest.fixture
async def successor(config):
    executor = LocalExecutor(config)
    yield executor
    await executor.close()


def record_of(config, spec):
    return Record.read(JobFiles(config.data_dir, spec.job_id).process, spec.run_id)


def is_dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def crash(config, spec, when, *, die_with_parent=False):
    with subprocess.Popen([sys.executable, "-c", BOT], stdin=subprocess.PIPE) as bot:
        try:
            bot.stdin.write(pickle.dumps((config, spec, die_with_parent)))
            bot.stdin.close()
            await until(when)
            (fork_server,) = psutil.Process(bot.pid).children()
        finally:
            bot.kill()
    await until(lambda: is_dead(fork_server))


async def test_a_survivor_is_killed_with_all_it_started(config, successor):
    sleepers = Sleepers()
    spec = make_spec(f"(env -i setsid {sleepers.command} &); {sleepers.command}", workspace="app")
    await crash(config, spec, lambda: sleepers.count() == 2)
    result = await successor.recover(spec)
    assert (result.outcome, sleepers.count()) == (Outcome.KILLED, 0)
    assert not record_of(config, spec).process.alive
    assert await successor.recover(spec) == result  # after a second crash, before the commit


async def test_a_run_that_finished_meanwhile_keeps_its_result(config, successor, tmp_path):
    spec = make_spec("touch began; until [ -e go ]; do sleep 0.02; done; echo backed up", workspace="app")
    await crash(config, spec, (tmp_path / "app/began").exists)
    (tmp_path / "app/go").touch()
    await until(lambda: record_of(config, spec).result)
    await successor.stop(spec.run_id)  # too late: it has ended
    result = await successor.recover(spec)
    assert (result.outcome, result.summary) == (Outcome.OK, "backed up")
    assert (await successor.recover(make_spec())).outcome == Outcome.LOST  # a later run of that job


async def test_the_strays_of_a_vanished_process_are_killed(config, successor):
    sleepers = Sleepers()
    spec = make_spec(sleepers.command, workspace="app")
    await crash(config, spec, sleepers.count)
    process = record_of(config, spec).process
    psutil.Process(process.pid).kill()
    await until(lambda: not process.alive)
    assert sleepers.count() == 1
    assert ((await successor.recover(spec)).outcome, sleepers.count()) == (Outcome.KILLED, 0)


async def test_a_workers_runs_die_with_it(config, successor):
    sleepers = Sleepers()
    spec = make_spec(f"setsid {sleepers.command} & wait", workspace="app")
    await crash(config, spec, sleepers.count, die_with_parent=True)
    await until(lambda: not record_of(config, spec).process.alive)
    assert sleepers.count() == 0
    result = await successor.recover(spec)
    assert (result.outcome, result.begun) == (Outcome.LOST, True)


async def test_a_run_that_never_had_a_process_is_lost_or_stopped(successor):
    result = await successor.recover(make_spec())
    assert (result.outcome, result.begun) == (Outcome.LOST, False)
    spec = make_spec()
    await successor.stop(spec.run_id)
    assert (await successor.recover(spec)).outcome == Outcome.CANCELLED
