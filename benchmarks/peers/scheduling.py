"""The schedulers alone, with jobs that do nothing."""

import asyncio
from functools import partial

from benchmarks.peers.figures import OURS, in_turn, note, ratio, show
from benchmarks.peers.processes import driver
from tests.support.bot_process import free_port

CLAIMING_FIRST = "APScheduler asyncio"
SCHEDULERS = (OURS, "APScheduler threads", CLAIMING_FIRST, "nanobot", "Hermes")
CLAIMED = "claimed"
HERMES_BURST_SECONDS = 10


async def _filled(stage, name, jobs):
    contender, _, mode = name.partition(" ")
    arguments = (stage.model.url(name), str(free_port())) if name == OURS else (mode or "alone",)
    process = await stage.enter(driver(contender, stage.home(contender), *arguments))
    await process.ask("fill", jobs)
    return process


async def burst(stage):
    for count, names in ((100, SCHEDULERS), (1000, SCHEDULERS[:-1])):
        names = names[:3] if stage.quick else names
        processes = {name: await _filled(stage, name, count) for name in names}
        measures = {name: partial(process.ask, "time_firing", count) for name, process in processes.items()}
        measures[CLAIMED] = partial(processes[OURS].ask, "time_claiming", count)
        samples = await in_turn(measures, 5 if stage.quick else 15, seconds_each=12)
        claimed = samples.pop(CLAIMED)
        show(f"{count:,} fires due at once, until the last has started (ms)", samples)
        # On asyncio APScheduler starts its jobs right after it has stored the last claim.
        show("Until all are durably claimed (ms)", {OURS: claimed, CLAIMING_FIRST: samples[CLAIMING_FIRST]})
    if not stage.quick:
        await _hermes_burst(stage, count)


async def _hermes_burst(stage, count):
    """Apart from the others, because it takes minutes."""
    hermes = await _filled(stage, "Hermes", count)
    try:
        seconds = await asyncio.wait_for(hermes.ask("time_firing", count), HERMES_BURST_SECONDS)
        note("Hermes", f"{seconds:.1f} s")
    except TimeoutError:
        note("Hermes", f"not done after {HERMES_BURST_SECONDS} s")


async def lateness(stage):
    sizes, names = (100, 10_000), SCHEDULERS[:3] if stage.quick else SCHEDULERS
    processes = {(name, size): await _filled(stage, name, size) for name in names for size in sizes}
    for title, call, who in (
        ("Lateness", ("time_firing", 1), names),
        ("Adding a job", ("time_adding",), names),
        (
            "Adding an agent job, which asks the model server what it serves,",
            ("time_adding", "schedule"),
            [OURS],
        ),
    ):
        measures = {key: partial(process.ask, *call) for key, process in processes.items() if key[0] in who}
        samples = await in_turn(measures, 15 if stage.quick else 40, seconds_each=5)
        for size in sizes:
            show(
                f"{title} at {size:,} jobs (ms)",
                {name: samples[name, size] for name in who},
                compared=who == names,
            )
        note(f"{OURS}, large / small", ratio(samples[OURS, sizes[1]], samples[OURS, sizes[0]]))
        if who == names:
            for size in sizes:
                note(
                    f"{OURS} / {CLAIMING_FIRST} at {size:,}",
                    ratio(samples[OURS, size], samples[CLAIMING_FIRST, size]),
                )
