"""Nightbell beside APScheduler, nanobot, Hermes and OpenClaw: python -m benchmarks.peers [--quick] [--only ROW]

Needs Linux, uv, micromamba, unshare and ip. Once all is installed, there is no network but loopback.
"""

import argparse
import asyncio
import os
import platform
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from benchmarks.peers import commanding, environments, idling, running, scheduling, watching
from benchmarks.peers.model import ModelServer, real_model
from benchmarks.peers.processes import ISOLATED
from benchmarks.peers.stage import Stage
from bot.demo.weights import model_file

ROWS = {
    row.__name__: row
    for row in (
        running.request,
        running.unwarned,
        scheduling.burst,
        scheduling.lateness,
        commanding.chat,
        commanding.cli,
        idling.idle,
        watching.day,
        running.report,
    )
}


async def measure(rows, quick):
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    async with real_model() as real:
        for row in rows:
            began, load = time.monotonic(), os.getloadavg()[0]
            async with AsyncExitStack() as stack:
                # Not in /tmp, which may be in memory, where a commit costs nothing.
                folder = stack.enter_context(tempfile.TemporaryDirectory(dir=environments.CACHE))
                model = await stack.enter_async_context(ModelServer().listening())
                await ROWS[row](Stage(Path(folder), quick, model, real, stack))
            print(
                f"[{row}: {time.monotonic() - began:.0f} s, load {load:.1f} to {os.getloadavg()[0]:.1f}]",
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--only", action="append", choices=ROWS, help="this row; may be repeated")
    parser.add_argument("--quick", action="store_true", help="fewer samples, and not the slowest peers")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.isolated:
        signal.signal(
            signal.SIGTERM, signal.default_int_handler
        )  # a namespace's first process has no default
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        return asyncio.run(measure(args.only or ROWS, args.quick))
    for peer in environments.REQUIREMENTS:
        environments.install_peer(peer)
    environments.install_openclaw()
    environments.install_nightbell()
    model_file("360M")
    again = [sys.executable, "-m", "benchmarks.peers", "--isolated", *sys.argv[1:]]
    return subprocess.run([*ISOLATED, *again], cwd=environments.REPOSITORY).returncode


sys.exit(main())
