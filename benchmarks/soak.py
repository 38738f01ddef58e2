"""100,000 fires through the whole bot, to see that nothing grows: python -m benchmarks.soak [--fires N]

A hundred daily jobs fire, and once all have ended the clock is put a day on. So retention works as it would in years.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from bot.app import running
from bot.config.schema import Config
from commands.core.reply import Caller
from scheduler.engine.clock import Clock
from scheduler.settings import DAY, LOCAL_USER
from scheduler.store.database import DATABASE_FILE
from scheduler.upkeep.retention import tidy
from tests.support.bot_process import free_port
from tests.support.scripted_model import ScriptedModel, call

MIX = {
    "remind daily 09:00 name={name}: Stretch": 92,
    "script {name} daily 09:00: date +%s%N": 6,
    "watch {name} daily 09:00 url={url}/models": 1,
    "schedule {name} daily 09:00: List the files": 1,
}
JOBS = sum(MIX.values())
PARTS = 10
TIDY_EVERY = 10  # days
GROWTH_ALLOWED = 1.05
WAL_ALLOWED = 8 << 20


class Reading(NamedTuple):
    bot_bytes: float
    helper_bytes: float
    handles: float
    processes: float
    wal_bytes: float
    database_bytes: float


class Leaping(Clock):
    offset = 0.0

    def now(self):
        return time.time() + self.offset


def read(data_dir):
    bot = psutil.Process()
    helpers = bot.children()
    return Reading(
        bot.memory_info().rss,
        sum(each.memory_info().rss for each in helpers),
        sum(each.num_fds() for each in (bot, *helpers)),
        len(bot.children(recursive=True)),
        (data_dir / f"{DATABASE_FILE}-wal").stat().st_size,
        (data_dir / DATABASE_FILE).stat().st_size,
    )


async def ended(scheduler):
    return (await scheduler.store.read.usage.tallies())["ended"]


async def one_day(scheduler):
    due = await scheduler.store.read.jobs.next_wake()
    before = sum((await ended(scheduler)).values())
    scheduler.clock.offset = due - time.time()
    scheduler.store.changed.set()
    while sum((await ended(scheduler)).values()) < before + JOBS:
        await asyncio.sleep(0.05)


async def soak(data_dir, fires):
    """The median reading of each tenth, and how the runs ended."""
    model = ScriptedModel(default=lambda request: "None." if request.results else call("list_files"))
    async with model:
        http = {"listen": f"127.0.0.1:{free_port()}"}
        config = Config(data_dir=data_dir, timezone="UTC", models={"local": model.route()}, http=http)
        async with running(config, Leaping(), die_with_parent=True) as bot:
            for number, command in enumerate(each for each, count in MIX.items() for _ in range(count)):
                text = command.format(name=f"job-{number}", url=model.url)
                reply = await bot.core.say(text, Caller(user=LOCAL_USER))
                assert not reply.refused, reply.text
            print(f"{'fires':>8}", *(f"{name.replace('_bytes', ' MB'):>12}" for name in Reading._fields))
            parts, days = [], fires // JOBS // PARTS
            for part in range(1, PARTS + 1):
                readings = []
                for day in range(days):
                    await one_day(bot.scheduler)
                    model.requests.clear()
                    if day % TIDY_EVERY == 0:
                        await tidy(bot.scheduler)
                    readings.append(read(data_dir))
                parts.append(Reading(*map(median, zip(*readings, strict=True))))
                shown = (
                    f"{value / 1e6:12.1f}" if name.endswith("_bytes") else f"{value:12.0f}"
                    for name, value in parts[-1]._asdict().items()
                )
                print(f"{part * days * JOBS:8,}", *shown, flush=True)
            print(f"{bot.scheduler.clock.offset / DAY:,.0f} days")
            return parts, await ended(bot.scheduler)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--fires", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as folder:
        parts, outcomes = asyncio.run(soak(Path(folder), max(parser.parse_args().fires, JOBS * PARTS)))
    # Caches and history fill in the first fifth.
    settled, last = parts[2]._asdict() | {"wal_bytes": WAL_ALLOWED}, parts[-1]._asdict()
    grown = [name for name in last if last[name] > settled[name] * GROWTH_ALLOWED]
    print("Runs:", ", ".join(f"{count:,.0f} {status}" for status, count in outcomes.items()))
    print(f"Grown: {', '.join(grown)}" if grown else "Nothing has grown.")
    return bool(grown) or set(outcomes) != {"ok"}


if __name__ == "__main__":
    sys.exit(main())
