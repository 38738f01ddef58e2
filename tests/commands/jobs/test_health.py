from dataclasses import replace
from itertools import product

from commands.core.doors import DoorHealth
from commands.jobs.health import health
from scheduler.model.states import JobState
from tests.support.world import asks


async def test_the_query_for_troubled_jobs_finds_what_health_does(world):
    world.executor.plan("asking", asks())
    for name in ("asking", "plain"):
        await world.say(f"schedule {name} every 1h: Go")
    await world.say("run asking")
    await world.advance(5)
    made = [await world.job(name) for name in ("asking", "plain")]
    signs = ({}, {"alerted_at": 1.0}, {"drift": made[0].pin}, {"failures": 1}, {"starved": True})
    for state, sign in product(JobState, signs):
        jobs = [replace(job, state=state, next_fire=None, **sign) for job in made]
        async with world.store.transaction(wake=False) as db:
            await db.jobs.save(*jobs)
        found = await world.db.overview.troubled(10)
        for seen in (jobs, await world.db.bulk.glances(None)):
            assert [job.id for job in seen if health(job, asking=job.name == "asking")] == [
                job.id for job in found
            ]


async def test_the_bot_is_unwell_only_while_a_door_is_not_connected(world):
    world.core.doors["Matrix"] = lambda: DoorHealth("not cross-signed", troubled=True)
    assert world.core.healthy()
    world.core.doors["Matrix"] = lambda: DoorHealth("not connected", connected=False, troubled=True)
    assert not world.core.healthy()
