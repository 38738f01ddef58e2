"""Every command and page, at 10 jobs and at 10,000 with a million runs: python -m benchmarks.wide"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer

from benchmarks.wide import cases, contents, history
from benchmarks.wide.model import be_guided, play
from benchmarks.wide.stage import Sample, Stage, load
from tests.support.dovecot import running_dovecot
from tests.support.scripted_model import ScriptedModel

BOTS = {"small": (10, 1_000), "large": (10_000, 1_000_000)}
WAIT_ALLOWED, LATE_ALLOWED, LARGE_ANSWER = 0.1, 0.05, 500_000


def site(folder):
    """Serves the files of a workspace."""
    folder.mkdir()
    app = web.Application()
    app.router.add_static("/", folder)
    return TestServer(app)


async def with_a_past(stage, jobs, runs):
    await stage.start()
    await stage.ask("schedule seed every 30d: Summarise yesterday's commits and what is unfinished.")
    await stage.to_its_end("seed")
    await stage.ask("remove seed")
    await stage.stop()
    await asyncio.to_thread(history.fill, stage.data_dir, jobs, runs)
    began = time.perf_counter()
    await stage.start()
    stage.samples["other", "start"].append(Sample(time.perf_counter() - began, 0, 0))
    tidied = await stage.ask("", "tidied")
    stage.samples["other", "retention"].append(Sample(tidied["seconds"], await stage.lateness(), 0))


async def measure(folder, size, rounds, mail, *, with_sources):
    async with (
        ScriptedModel(default=play) as model,
        ScriptedModel(default=be_guided) as guided,
        site(folder / "app") as pages,
        aiohttp.ClientSession() as http,
    ):
        guided.enforces_schema = True
        stage = Stage(folder, http, model, guided, str(pages.make_url("")))
        try:
            await with_a_past(stage, *size)
            await cases.prepare(stage)
            for number in range(rounds):
                await cases.commands(stage, "chat", f"chat{number}")
                await cases.commands(stage, "CLI", f"cli{number}")
                await cases.guest(stage)
                await cases.plain_words(stage)
                await cases.api(stage, f"api{number}")
                await cases.pages(stage)
                await contents.plain(stage, f"big{number}")
                await contents.sent_in(stage, f"in{number}")
            await contents.accounts(stage, mail)
            if with_sources:
                await contents.read(stage)
                await contents.changed_files(stage)
            await contents.many_calls(stage)
            await cases.once(stage)
        except BaseException:
            print(stage.log[-3000:])
            raise
        finally:
            if stage.running:
                await stage.stop()
    return stage.samples


def show(by_bot):
    print("Median and longest wait, and the tick's worst lateness meanwhile, in ms. ! marks a missed target.")
    print(f"{'':54}", *(f"{f'{BOTS[name][0]:,} jobs':>24}" for name in by_bot), f"{'answer':>10}")
    for door, label in sorted([*by_bot.values()][-1], key=lambda key: key[0]):
        cells = []
        for samples in by_bot.values():
            if (door, label) not in samples:
                cells.append(" " * 24)
                continue
            seconds, late, sizes = zip(*samples[door, label], strict=True)
            waited_for = door not in ("run", "other") and max(sizes) < LARGE_ANSWER
            slow = "!" if waited_for and median(seconds) > WAIT_ALLOWED else " "
            held = "!" if max(late) > LATE_ALLOWED else " "
            cells.append(
                f"{median(seconds) * 1e3:8.0f}{slow}{max(seconds) * 1e3:7.0f}{max(late) * 1e3:7.0f}{held}"
            )
        print(f"{door:6}{label.lstrip('!')[:47]:48}", *cells, f"{max(sizes) / 1e3:7.0f} KB")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wide", description=__doc__)
    parser.add_argument("--only", choices=BOTS)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    began, before, by_bot = time.monotonic(), load(), {}
    names = [args.only] if args.only else list(BOTS)
    for name in names:
        # Not in /tmp, which may be in memory, where a commit costs nothing.
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, running_dovecot() as mail:
            # Those runs take long, and what matters to them is the size of their input.
            work = measure(Path(folder), BOTS[name], args.rounds, mail, with_sources=name == names[-1])
            by_bot[name] = asyncio.run(work)
    show(by_bot)
    print(f"{time.monotonic() - began:.0f} s, load {before} to {load()}")


if __name__ == "__main__":
    main()
