"""What each costs while nothing is due: all of its processes, with 100 jobs and Matrix connected."""

import asyncio
import time

from benchmarks.peers.agents import HERMES_OFFLINE
from benchmarks.peers.commanding import PASSWORD, echo_bot, on_matrix, with_jobs
from benchmarks.peers.environments import program
from benchmarks.peers.figures import OURS, note, ratio, show
from benchmarks.peers.processes import started
from benchmarks.peers.stage import TASK
from runner.local.launcher import IDLE_SECONDS
from tests.support.waiting import until

JOBS = 100
SETTLING_SECONDS = 5
HERMES_TICK_SECONDS = 60


def cpu_seconds(process):
    # A process's own clock, whose id Linux derives from its pid, is exact, unlike its count of ticks.
    return sum(time.clock_gettime(~each.pid << 3 | 2) for each in process.family)


def megabytes(process):
    """Resident, with a page that its processes share counted once."""
    parent, *children = (each.memory_full_info() for each in process.family)
    return (parent.rss + sum(child.uss for child in children)) / 1e6


async def _nanobot(stage, server, owner):
    user = await server.register("nanobot", PASSWORD)
    account = {"homeserver": server.url, "userId": user, "password": PASSWORD, "allowFrom": [owner]}
    peer = await stage.agent("nanobot", matrix={"enabled": True, "e2eeEnabled": True, **account})
    await peer.process.ask("fill", JOBS, TASK)
    return user, peer


async def _hermes(stage, server, owner):
    """Its gateway, and a driver with which to change its jobs."""
    user, cron = await server.register("hermes", PASSWORD), (await stage.agent("Hermes")).process
    await cron.ask("fill", JOBS, TASK)
    account = {
        "MATRIX_HOMESERVER": server.url,
        "MATRIX_USER_ID": user,
        "MATRIX_PASSWORD": PASSWORD,
        "MATRIX_ALLOWED_USERS": owner,
        "MATRIX_ENCRYPTION": "true",
    }
    command = program("Hermes", "hermes"), "gateway", "run"
    return user, await stage.enter(started(cron.home, *command, **account, **HERMES_OFFLINE)), cron


def _show_memory(when, processes):
    memory = {name: [megabytes(process)] for name, process in processes.items()}
    show(f"Idle memory, {when} (MB)", memory, scale=1, compared=False)
    for name in list(processes)[1:]:
        note(f"{OURS} / {name}", ratio(memory[OURS], memory[name]))


async def _show_cpu(seconds, processes):
    before = {name: cpu_seconds(process) for name, process in processes.items()}
    await asyncio.sleep(seconds)
    shares = {name: [(cpu_seconds(process) - before[name]) / seconds] for name, process in processes.items()}
    show(f"Idle for {seconds} s with {JOBS} jobs and Matrix connected (% of a core)", shares, scale=100)


async def idle(stage):
    server, client, bot, _ = await on_matrix(stage)
    await with_jobs(bot, JOBS - 1)
    nanobot_user, nanobot = await _nanobot(stage, server, client.user)
    hermes_user, hermes, hermes_cron = await _hermes(stage, server, client.user)
    for user in (nanobot_user, hermes_user):
        await client.open_dm(user)  # it is connected once it joins
    echo, _ = await echo_bot(stage, server, client)
    # It has less to hold: Matrix needs a plugin, and making 100 jobs would take minutes under its rate limit.
    claw = await stage.agent("OpenClaw")
    processes = {OURS: bot.process, "nanobot": nanobot.process, "Hermes": hermes, "OpenClaw": claw.process}
    _show_memory("before any run", processes)
    note("An echo bot", f"{megabytes(echo):.0f}")

    await hermes_cron.ask("trigger")
    await claw.fire(TASK, 0.1)
    await nanobot.fire(TASK, 0.1)
    await bot.fire(TASK, 0.1)
    fork_server_gone = time.monotonic() + IDLE_SECONDS + SETTLING_SECONDS
    await until(lambda: stage.model.requests["Hermes"], HERMES_TICK_SECONDS + 30)
    await asyncio.sleep(SETTLING_SECONDS)
    await _show_cpu(10 if stage.quick else 60, processes)
    _show_memory("soon after one agent run", processes)
    if not stage.quick:
        await asyncio.sleep(fork_server_gone - time.monotonic())
        _show_memory(f"{IDLE_SECONDS / 60:g} minutes after it", processes)
