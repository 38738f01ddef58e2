"""SIGKILLs the real bot, stops its servers, fills its disk, and counts what is lost: python -m benchmarks.chaos"""

import argparse
import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.chaos.audit import Fault
from benchmarks.chaos.disk import on_small_disk
from benchmarks.chaos.sabotage import SABOTAGES
from benchmarks.chaos.storm import SHORT, Plan, run

DETAILS_SHOWN = 5


def _listed(counts):
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())


async def _until_terminated(plan, folder):
    terminated = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, terminated.set)

    def goes_on(progress):
        print(progress, end="\r", file=sys.stderr)
        return not terminated.is_set()

    return await run(plan, folder, goes_on)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="the form that the tests run")
    parser.add_argument("--sabotage", choices=SABOTAGES, help="break a safeguard, to see the audit fail")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)  # the folder, once its disk is there
    args = parser.parse_args()
    if args.inside:
        return _run_inside(args)
    folder = Path(tempfile.mkdtemp(prefix="nightbell-chaos-"))
    again = [sys.executable, "-m", "benchmarks.chaos", *sys.argv[1:], "--inside", folder]
    if not (status := subprocess.call(on_small_disk(folder / "bot" / "data", again))):
        shutil.rmtree(folder)
    return status


def _run_inside(args):
    plan = replace(SHORT if args.short else Plan(), seed=args.seed, sabotage=args.sabotage)
    folder, began = args.inside, time.monotonic()
    print(f"Working in {folder}, which is kept if anything goes wrong", file=sys.stderr)
    print(f"To end it early, with an audit: kill {os.getpid()}", file=sys.stderr)
    try:
        found = asyncio.run(_until_terminated(plan, folder))
    finally:  # the disk ends with this process
        shutil.copytree(
            folder / "bot" / "data", folder / "data-at-the-end", ignore=shutil.ignore_patterns("*.sock")
        )
    print(f"\nSeed {plan.seed}, {time.monotonic() - began:.0f} s, load {os.getloadavg()[2]:.1f}")
    print(f"{found.kills.total()} kills: {_listed(found.kills)}")
    print(f"{found.outages.total()} outages: {_listed(found.outages)}")
    print(f"{found.outcomes.total():,} due fires: {_listed(found.outcomes)}")
    print(f"{found.started:,} fires started, {found.tool_calls:,} tool calls")
    print(f"{found.commands:,} commands, {found.edits:,} edits of tasks, {found.messages:,} messages")
    for fault in Fault:
        details = found.faults.get(fault, [])
        print(f"{len(details):5} {fault}", *details[:DETAILS_SHOWN], sep="\n        ")
    return 1 if found.faults else 0


if __name__ == "__main__":
    sys.exit(main())
