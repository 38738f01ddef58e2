"""Agent jobs: what they send to the model, how soon, and when their report is ready."""

import asyncio
import time
from functools import partial
from os.path import commonprefix

from benchmarks.peers.agents import AGENTS
from benchmarks.peers.figures import OURS, in_turn, p99, show
from benchmarks.peers.stage import TASK

LEAD = 0.15
REST = 0.03


async def fire(stage, name, agent):
    """Seconds from due to the one request, and to the report."""
    requests = stage.model.requests[name]
    before = len(requests)
    due, ready = await agent.fire(TASK, LEAD)
    await asyncio.sleep(REST)
    assert len(requests) == before + 1, f"{name} made {len(requests) - before} requests"
    return requests[before].at - due, ready - due


def _part(samples, index):
    return {name: [sample[index] for sample in values] for name, values in samples.items()}


async def request(stage):
    fires = {name: partial(fire, stage, name, agent) for name, agent in (await stage.agents()).items()}
    samples = await in_turn(fires, *((30, 10) if stage.quick else (100, 40)))
    prompts = {name: [each.prompt for each in stage.model.requests[name]] for name in fires}
    whole = {name: [await stage.real.count(sent[0])] for name, sent in prompts.items()}
    show("The first request of a default job (tokens)", whole, scale=1)
    same = {name: [await stage.real.count(commonprefix(sent))] for name, sent in prompts.items()}  # noqa: RUF071
    show("Its prefix that was the same in every fire (tokens)", same, scale=1, compared=False)
    show("Due to first model request, p50 (ms)", _part(samples, 0))
    show("Due to first model request, p99 (ms)", _part(samples, 0), statistic=p99)
    show("Due to report ready, with a model that answers at once (ms)", _part(samples, 1))


async def unwarned(stage):
    """From the command to the first request. The peers have no process to start, so theirs is as when due."""
    bot, requests = await stage.agent(OURS), stage.model.requests[OURS]
    await bot.say(f"schedule job every 1d: {TASK}")

    async def first_request(command, cold):
        await (bot.go_cold() if cold else bot.fire(TASK, LEAD))
        await asyncio.sleep(LEAD)
        before, began = len(requests), time.time()
        await bot.say(command)
        await bot.at_rest(began)
        return requests[before].at - began

    bot.made = True
    for cold, when in ((True, "long after any run"), (False, "soon after a run")):
        commands = {command: partial(first_request, command, cold) for command in ("run job", f"ask: {TASK}")}
        samples = await in_turn(commands, 5 if stage.quick else 20)
        show(f"A fire that gives no warning, {when}: to its first request (ms)", samples, compared=False)


async def report(stage):
    names = (OURS, "nanobot") if stage.quick else AGENTS
    fires = {name: partial(fire, stage, name, await stage.agent(name)) for name in names}
    for each in fires.values():
        await each()  # so that only the model's cache is cold
    stage.model.real, stage.real.cached = stage.real, False
    cold = {name: [await each()] for name, each in fires.items()}
    for _ in range(0 if stage.quick else 2):  # a peer takes minutes
        cold[OURS].append(await fires[OURS]())
    show("Due to report ready on the real model, cache cold (s)", _part(cold, 1), scale=1)
    stage.real.cached = True
    warm = await in_turn(fires, 20, seconds_each=40)
    show("Due to report ready on the real model, cache warm (s)", _part(warm, 1), scale=1)
