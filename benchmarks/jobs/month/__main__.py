"""Jobs over a month of changing sources, with learning and with learn=off, on a virtual clock.

The model is scripted, unless one is given. nanobot needs uv, bwrap, unshare and ip.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path

from benchmarks.jobs.month import figures, living, with_nanobot
from benchmarks.jobs.month.jobs import JOBS
from benchmarks.jobs.month.reader import NANOBOTS_TOOLS, OUR_TOOLS, Reader
from benchmarks.jobs.proxy import open_proxy
from benchmarks.jobs.site import open_site
from benchmarks.peers import environments
from benchmarks.peers.processes import ISOLATED
from tests.support.scripted_model import ScriptedModel

MONTH = 30


def arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.jobs.month", description=__doc__)
    add, model = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--days", type=int, default=MONTH, choices=range(1, MONTH + 1), metavar="N")
    add("--only", nargs="+", choices=[job.name for job in JOBS], metavar="NAME")
    model("--model-url", metavar="URL", help="an OpenAI-compatible server")
    model("--no-schemas", action="store_true", help="the scripted server ignores them, so nothing is guided")
    model("--nanobot", action="store_true", help="in Nightbell's place")
    add("--no-comparison", action="store_true", help="leaves out learn=off")
    add("--out", type=Path, metavar="FILE", help="appends each fire, as JSON")
    add("--isolated", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


async def measure(args, folder):
    jobs = [job for job in JOBS if job.name in (args.only or [job.name])]
    runs, live = {}, (with_nanobot if args.nanobot else living).live
    if args.no_comparison and not args.nanobot:
        live = partial(live, options=["learn=on"])
    async with AsyncExitStack() as stack:
        site = await stack.enter_async_context(open_site(0, 0))
        reader = Reader(site, NANOBOTS_TOOLS if args.nanobot else OUR_TOOLS)
        scripted = await stack.enter_async_context(ScriptedModel(default=reader))
        scripted.enforces_schema = not args.no_schemas
        proxy = await stack.enter_async_context(open_proxy(args.model_url or scripted.url))
        async for name, fire in live(jobs, args.days, folder, site, proxy, reader):
            runs.setdefault(name, []).append(fire)
            if args.out:
                with args.out.open("a") as file:
                    print(json.dumps({"run": name, **asdict(fire)}), file=file)
    print(figures.totals(runs))
    if args.nanobot:
        print(f"\nScaled to {MONTH} days: {figures.scaled(runs['nanobot'], jobs, MONTH):,} tokens")
    elif not args.no_comparison:
        print(f"\n{figures.by_job(*runs.values(), timed=bool(args.model_url))}")


def main():
    args = arguments()
    if args.isolated:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    elif args.nanobot:
        environments.install_peer("nanobot")
        os.execvp(ISOLATED[0], [*ISOLATED, sys.executable, "-m", __package__, "--isolated", *sys.argv[1:]])
    with tempfile.TemporaryDirectory(prefix="month-") as folder:
        asyncio.run(measure(args, Path(folder)))


main()
