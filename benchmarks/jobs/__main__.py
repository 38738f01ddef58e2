"""Everyday jobs through a real bot on a real model, graded by code.

A peer needs uv, bwrap, unshare and ip. It runs where there is no network but loopback, and so must its model.
"""

import argparse
import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from benchmarks.jobs import results
from benchmarks.jobs.proxy import open_proxy
from benchmarks.jobs.running import result_of
from benchmarks.jobs.serving import model_server
from benchmarks.jobs.sets import FOR_PEERS, SETS
from benchmarks.jobs.site import open_site
from benchmarks.jobs.stage import Stage
from benchmarks.peers import environments
from benchmarks.peers.figures import OURS
from benchmarks.peers.processes import ISOLATED
from tests.support.bot_process import NIGHTBELL

OUR_CAP, PEERS_CAP = 360, 1200


def arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.jobs", description=__doc__)
    add, model = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--set", nargs="+", action="extend", choices=SETS, help="default: tuning")
    add("--only", nargs="+", action="extend", metavar="NAME", help="these jobs")
    add("--sample", type=int, metavar="N", help="the first N of each set, which are a spread of its kinds")
    add("--contender", choices=(OURS, "nanobot", "Hermes"), default=OURS)
    add("--program", default=NIGHTBELL, metavar="PATH", help="another version's nightbell")
    model("--model-url", metavar="URL", help="an OpenAI-compatible server; default: the demo's model")
    model("--serve", metavar="COMMAND", help="starts such a server on {port}")
    add("--cap", type=float, metavar="SECONDS", help=f"for a fire; default: {OUR_CAP}, a peer's {PEERS_CAP}")
    add("--out", type=Path, metavar="FILE", help="appends the results; the requests go in a folder beside it")
    add("--table", nargs="+", type=Path, metavar="FILE", help="runs nothing, and prints saved results")
    add("--show", action="store_true", help="each job's report, even in the sets that are kept unseen")
    add("--isolated", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.only or ()) - {job.name for jobs in SETS.values() for job in jobs}:
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    if args.contender != OURS and args.model_url:
        parser.error("a peer cannot reach a server outside its network: use --serve")
    args.set = args.set or (list(SETS) if args.only or args.table else ["tuning"])
    if args.contender != OURS and any(name not in FOR_PEERS for name, _, _ in chosen_jobs(args)):
        parser.error(f"a peer runs only these sets: {', '.join(FOR_PEERS)}")
    return args


def is_chosen(args, set_name, position, name):
    return set_name in args.set and position <= (args.sample or position) and name in (args.only or [name])


def chosen_jobs(args):
    for set_name in args.set:
        for position, job in enumerate(SETS[set_name], 1):
            if is_chosen(args, set_name, position, job.name):
                yield set_name, position, job


def print_saved(args):
    saved = [each for path in args.table for each in results.load(path)]
    saved = [each for each in saved if is_chosen(args, each["set"], each["position"], each["name"])]
    for each in saved if args.show else ():
        print(results.detail(each, show=True))
    print(results.table(saved))


async def measure(args, folder):
    """Returns whether every job could be run."""
    done, chosen = [], list(chosen_jobs(args))
    cap = args.cap or (OUR_CAP if args.contender == OURS else PEERS_CAP)
    async with model_server(args.model_url, args.serve) as url, open_proxy(url) as proxy, open_site() as site:
        stage = Stage(args.contender, str(Path(args.program).absolute()), cap, folder, site, proxy)
        for set_name, position, job in chosen:
            try:
                result = {"set": set_name, "position": position} | await result_of(stage, job)
            except Exception:  # a fault of the benchmark is no grade, and must not cost the other jobs
                print(
                    f"{set_name}: job {position} could not be run\n{traceback.format_exc()}", file=sys.stderr
                )
                continue
            done.append(result)
            if args.out:
                results.save(args.out, result, proxy.exchanges)
            print(results.detail(result, show=args.show), flush=True)
    print(f"\n{results.table(done)}")
    return len(done) == len(chosen)


def main():
    args = arguments()
    if args.table:
        return print_saved(args)
    if args.isolated:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    elif args.contender != OURS:
        environments.install_peer(args.contender)
        again = [sys.executable, "-m", "benchmarks.jobs", "--isolated", *sys.argv[1:]]
        os.execvp(ISOLATED[0], [*ISOLATED, *again])
    # As Ctrl-C does, so that the bot and the model's server are ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="jobs-") as folder:
        return 0 if asyncio.run(measure(args, Path(folder))) else 1


sys.exit(main())
