"""How long a person waits for an answer, in a chat and at a shell."""

import asyncio
import subprocess
import time
from functools import partial

from benchmarks.peers.environments import program
from benchmarks.peers.figures import OURS, in_turn, note, ratio, show
from benchmarks.peers.processes import DRIVERS, environment, started
from benchmarks.peers.stage import TASK
from bot.demo.homeserver import Homeserver
from bot.demo.user import UserClient

PASSWORD = "only-for-this-run"
JOBS = 10
REST = 0.1
BARE = "python -c pass"


async def with_jobs(bot, count):
    for number in range(count):
        await bot.say(f"schedule job-{number} every 1d: {TASK}")


async def on_matrix(stage):
    """A homeserver, its owner's client, and Nightbell in an encrypted DM with them."""
    server = await stage.enter(Homeserver(stage.home("Synapse")))
    owner, user = [await server.register(name, PASSWORD) for name in ("owner", "nightbell")]
    client = await stage.enter(UserClient(server.url, owner, PASSWORD, stage.home("owner")))
    matrix = {"homeserver": server.url, "user": user, "password": PASSWORD, "operators": [owner]}
    bot = await stage.agent(OURS, matrix=matrix)
    greeting = await asyncio.wait_for(client.receive(), 120)
    return server, client, bot, greeting.room


async def echo_bot(stage, server, client):
    user = await server.register("echo", PASSWORD)
    command = program(OURS), DRIVERS / "echo_bot.py", server.url, user, PASSWORD
    process = await stage.enter(started(stage.home("echo"), *command))
    room = await client.open_dm(user)
    await asyncio.sleep(2)  # for its keys
    return process, room


async def chat(stage):
    server, client, bot, room = await on_matrix(stage)
    await with_jobs(bot, JOBS)
    _, echo_room = await echo_bot(stage, server, client)

    async def round_trip(room, text, expected):
        began = time.perf_counter()
        await client.send(room, text)
        answer = await asyncio.wait_for(client.receive(), 60)
        took = time.perf_counter() - began
        assert answer.room == room and expected in answer.body, answer
        await asyncio.sleep(REST)
        return took

    measures = {
        OURS: partial(round_trip, room, "list", f"job-{JOBS - 1}"),
        "an echo bot": partial(round_trip, echo_room, "list", "list"),
    }
    show(
        f"`list` of {JOBS} jobs in an encrypted DM, sent to answered (ms)",
        await in_turn(measures, 15 if stage.quick else 60),
    )


async def cli(stage):
    bot = await stage.agent(OURS)
    await with_jobs(bot, JOBS)
    home, nightbell = bot.process.home, program(OURS, "nightbell")
    variables = environment(home, NIGHTBELL_CONFIG=str(home / "bot.toml"))

    async def timed(*command):
        began = time.perf_counter()
        subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began

    commands = {
        f"nightbell {words}": partial(timed, nightbell, *words.split())
        for words in ("say list", "when weekdays 08:45", "--help")
    }
    samples = await in_turn(
        commands | {BARE: partial(timed, program(OURS), "-c", "pass")}, 8 if stage.quick else 25
    )
    show("At a shell (ms)", samples, compared=False)
    for name in commands:
        note(f"{name} / {BARE}", ratio(samples[name], samples[BARE]))
