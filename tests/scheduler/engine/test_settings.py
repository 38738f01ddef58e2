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


async def test_a_run_that_has_not_begun_is_admitted_anew_after_a_reload(world):
    for name in ("first", "second"):
        await world.say(f"schedule {name} in 1m: Go")
    await world.advance(MINUTE + 0.1)
    (begun,) = world.executor.started  # the other is claimed, and waits for its staggered start
    world.scheduler.follow(replace(world.settings, operators=(OTHER_OPERATOR,), guests=(OWNER,)))
    await world.advance(MINUTE)
    assert [(spec is begun, spec.operator) for spec in world.executor.started] == [
        (True, True),
        (False, False),
    ]
    assert [await world.statuses(name) for name in ("first", "second")] == [["ok"], ["ok"]]
    assert len(await world.bodies()) == 2


async def test_a_waiting_fire_goes_to_the_route_that_is_now_the_first(world):
    await world.say("schedule brief in 1m: Go")
    world.executor.down = "it is away"
    await world.advance(2 * MINUTE)
    runner = world.settings.runner
    swapped = runner.model_copy(update={"models": dict(reversed(runner.models.items()))})
    world.scheduler.follow(replace(world.settings, runner=swapped))
    await world.advance(0.1)
    assert (await world.runs("brief"))[1].route == "cloud"


async def test_the_outage_of_a_route_that_is_removed_ends_without_a_claim_that_it_is_back(world):
    await world.say("schedule brief in 1m model=cloud: Go")
    world.executor.refuses["cloud"] = "no such model"
    await world.advance(2 * MINUTE)
    await world.say("remove brief")
    await world.delivered()
    runner = world.settings.runner
    without = runner.model_copy(update={"models": {"local": runner.models["local"]}})
    world.scheduler.follow(replace(world.settings, runner=without))
    await world.advance(MINUTE)
    assert await world.bodies() == ["ℹ️ No job waits for cloud any more."]
