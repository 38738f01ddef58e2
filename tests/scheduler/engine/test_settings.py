"""One swap of the scheduler's settings reaches everything that reads them."""

from dataclasses import replace

from tests.support.world import HOUR, MINUTE, OTHER_OPERATOR, OWNER


async def test_links_and_launches_follow_the_swap(world):
    await world.say("schedule brief every 1h: Go")
    world.scheduler.settings = replace(
        world.settings, public_url="https://new.test", operators=(OTHER_OPERATOR,), guests=(OWNER,)
    )
    await world.advance(HOUR + 5)
    assert not world.executor.started[0].operator
    assert "(https://new.test/run/" in (await world.bodies())[0]


async def test_probes_follow_the_swap(world):
    await world.say("schedule brief in 1m: Go")
    world.scheduler.settings = replace(world.settings, probe_interval=5 * MINUTE)
    world.executor.down = "it is away"
    await world.advance(MINUTE + 5)
    world.executor.down = None
    await world.advance(4 * MINUTE)
    assert not world.executor.started
    await world.advance(2 * MINUTE)
    assert world.executor.started
