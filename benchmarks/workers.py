"""Runs a minute on one worker and on four, and how long `stop` takes: python -m benchmarks.workers"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from contextlib import AsyncExitStack, closing
from pathlib import Path

from tests.support.bot_process import BotProcess
from tests.support.scripted_model import ScriptedModel
from tests.support.temporal import Pool, TemporalServer
from tests.support.waiting import until

STOPS = 5


async def run_all(bot, jobs):
    """Seconds from the first `run` until the bot has recorded the last result."""
    began = time.monotonic()
    for job in jobs:
        await bot.ask(f"run {job}")
    for job in jobs:
        while (status := (await bot.ask(f"runs {job}"))["runs"][0]["status"]) in ("queued", "running"):
            await asyncio.sleep(0.2)
        assert status == "ok", f"{job} ended as {status}"
    return time.monotonic() - began


async def stop_seconds(bot, model, job):
    """From the command until the bot has recorded that the run is dead."""
    requests = len(model.requests)
    await bot.ask(f"run {job}")
    await until(lambda: len(model.requests) > requests)
    began = time.monotonic()
    await bot.ask(f"stop {job}")
    assert (await bot.finished_run(job))["status"] == "cancelled"
    return time.monotonic() - began


async def measure(folder, server, workers, args):
    async def slowly(request):
        await asyncio.sleep(args.wait)
        return "Done."

    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(ScriptedModel(default="Done."))
        pool, slots = stack.enter_context(closing(Pool(folder, server))), workers * args.slots
        await pool.add(workers, slots=args.slots, models={"local": {"base_url": model.url}})
        bot = BotProcess(folder / "bot")
        bot.configure(temporal=server.table(pools={pool.name: slots}))
        await bot.start()
        stack.push_async_callback(bot.stop)
        jobs = [f"job{number}" for number in range(slots * args.rounds)]
        for job in jobs:
            await bot.ask(f"schedule {job} in 30d worker={pool.name} tools=none: Say done.")
        await run_all(bot, jobs)  # so that no worker is still starting up
        model.default = slowly
        rate = len(jobs) / await run_all(bot, jobs) * 60
        return rate, [await stop_seconds(bot, model, jobs[0]) for _ in range(STOPS)]


async def compare(folder, args):
    server, rates, stops = TemporalServer(folder / "temporal"), [], []
    try:
        await server.start()
        for workers in (1, 4):
            rate, seconds = await measure(folder / str(workers), server, workers, args)
            rates.append(rate)
            stops += seconds
            ideal = workers * args.slots * 60 / args.wait
            print(f"{workers} × {args.slots} slots: {rate:.1f} runs a minute, of {ideal:.1f} possible")
    finally:
        server.kill()
    print(f"Four workers do {rates[1] / rates[0]:.2f} times as much as one")
    print(f"stop: median {statistics.median(stops):.2f} s, longest {max(stops):.2f} s, of {len(stops)}")
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[1]:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wait", type=float, default=20, help="seconds that the model takes to answer")
    parser.add_argument("--slots", type=int, default=2, help="runs at once on each worker")
    parser.add_argument("--rounds", type=int, default=3, help="runs for each slot")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(compare(Path(folder), parser.parse_args()))


if __name__ == "__main__":
    main()
