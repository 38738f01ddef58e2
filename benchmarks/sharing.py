"""What a backlog of jobs does to a person who shares the model server: python -m benchmarks.sharing

Needs llama.cpp's llama-server on the PATH. It serves the demo's small model.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
import psutil

from bot.demo.weights import model_file
from tests.support.bot_process import BotProcess, free_port
from tests.support.waiting import until

RAISED = "max_concurrent=64 scheduled.max_concurrent=64"
DEFAULT = "max_concurrent= scheduled.max_concurrent="
SETTINGS = {
    "no jobs": None,
    "levers off": f"{RAISED} defer_when_interactive=off",
    "defaults": f"{DEFAULT} defer_when_interactive=off",
    "defaults, defer": f"{DEFAULT} defer_when_interactive=on",
}
TOPICS = ("owls", "tides", "bread", "glass", "bees", "rain", "maps", "salt", "moss", "clocks", "wool", "tea")
JOB_TOKENS = 200
ANSWER_TOKENS = 8
IDLE_QUESTIONS = 6


@dataclass
class Measured:
    waits: list = field(default_factory=list)
    backlog_seconds: list = field(default_factory=list)
    outcomes: Counter = field(default_factory=Counter)
    loads: list = field(default_factory=list)


@asynccontextmanager
async def llama_server(program, slots, http):
    port = free_port()
    threads = max(1, (psutil.cpu_count(logical=False) or 1) - 1)  # one core is left for the bot
    options = {
        "model": model_file("360M"),
        "alias": "default",
        "host": "127.0.0.1",
        "port": port,
        "parallel": slots,
        "ctx-size": slots * 4096,
        "threads": threads,
        "n-predict": JOB_TOKENS,
        "temp": 0,
    }
    command = [
        program,
        "--metrics",
        *(str(word) for name, value in options.items() for word in (f"--{name}", value)),
    ]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    async def healthy():
        assert server.poll() is None, f"This did not start: {' '.join(command)}"
        with suppress(aiohttp.ClientError):
            async with http.get(f"http://127.0.0.1:{port}/health") as response:
                return response.ok

    try:
        await until(healthy, 300)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


async def time_to_first_token(http, url, topic):
    question = {"role": "user", "content": f"Tell me one fact about {topic}."}
    request = {"model": "default", "messages": [question], "max_tokens": ANSWER_TOKENS, "stream": True}
    began, first = time.monotonic(), None
    async with http.post(f"{url}/chat/completions", json=request, raise_for_status=True) as response:
        async for line in response.content:
            if (
                not first
                and line.startswith(b"data: {")
                and json.loads(line[6:])["choices"][0]["delta"].get("content")
            ):
                first = time.monotonic()
    return first - began


async def work_off(bot, names, measured):
    began = time.monotonic()
    for number, name in enumerate(names):
        task = f"Describe {TOPICS[number % len(TOPICS)]} in two sentences."
        await bot.ask(f"schedule {name} in 1s tools=none retries=0: {task}")
    for name in names:
        while not (runs := (await bot.ask(f"runs {name}"))["runs"]) or not runs[0]["finished_at"]:
            await asyncio.sleep(0.5)
        measured.outcomes[runs[0]["status"]] += 1
    measured.backlog_seconds.append(time.monotonic() - began)


async def keep_asking(http, url, goes_on, gap, seed):
    """Questions come at random, however long the last took: else a long wait would count only once."""
    chance, questions = random.Random(seed), []
    await asyncio.sleep(1)
    while goes_on(len(questions)):
        questions.append(asyncio.create_task(time_to_first_token(http, url, chance.choice(TOPICS))))
        await asyncio.sleep(chance.expovariate(1 / gap))
    return await asyncio.gather(*questions)


async def one_round(args, http, url, bot, number, results):
    for place, (setting, levers) in enumerate(SETTINGS.items()):
        measured = results[setting]
        if levers:
            await bot.ask(f"governor {levers}")
            names = [f"job-{number}-{place}-{n}" for n in range(args.jobs)]
            backlog = asyncio.create_task(work_off(bot, names, measured))
            asking = keep_asking(http, url, lambda _, backlog=backlog: not backlog.done(), args.gap, number)
            measured.waits += (await asyncio.gather(asking, backlog))[0]
        else:
            measured.waits += await keep_asking(http, url, lambda n: n < IDLE_QUESTIONS, args.gap, number)
        measured.loads.append(os.getloadavg()[0])
        print(f"round {number + 1}: {setting}", file=sys.stderr)


async def measure(args, program, folder):
    results = {setting: Measured() for setting in SETTINGS}
    patient = aiohttp.ClientTimeout(total=1800)
    async with aiohttp.ClientSession(timeout=patient) as http, llama_server(program, args.slots, http) as url:
        bot = BotProcess(folder)
        bot.configure(models={"local": {"base_url": url, "model": "default"}}, limits={"max_jobs": 1000})
        await bot.start()
        try:
            await work_off(bot, ["warm-up"], Measured())
            for number in range(args.rounds):
                await one_round(args, http, url, bot, number, results)
        finally:
            await bot.stop()
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slots", type=int, default=4)
    parser.add_argument("--jobs", type=int, default=12, help="due at the same moment")
    parser.add_argument("--gap", type=float, default=4, help="mean seconds between the person's questions")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if not (program := shutil.which("llama-server")):
        sys.exit("llama-server is not on the PATH. conda-forge has it, as llama.cpp.")
    with tempfile.TemporaryDirectory() as folder:
        results = asyncio.run(measure(args, program, Path(folder)))
    print(f"Seconds to the first token: {args.slots} slots, {args.jobs} jobs, {os.cpu_count()} cores\n")
    print(
        "| Setting | Questions | Least | Median | 90% | Most | Backlog done in | Jobs | Load |",
        "|---" * 9 + "|",
        sep="\n",
    )
    for setting, measured in results.items():
        waits = sorted(measured.waits)
        spread = (waits[0], statistics.median(waits), waits[int(0.9 * (len(waits) - 1) + 0.5)], waits[-1])
        cells = (
            setting,
            len(waits),
            *(f"{seconds:.2f}" for seconds in spread),
            ", ".join(f"{seconds:.0f}" for seconds in measured.backlog_seconds),
            ", ".join(f"{count} {status}" for status, count in measured.outcomes.items()),
            f"{min(measured.loads):.1f} to {max(measured.loads):.1f}",
        )
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
