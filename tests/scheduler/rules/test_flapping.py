import pytest

from tests.support.world import DAY, HOUR, MINUTE, error, ok

MONITORS = {
    "script a every {}: check": error("it is down"),
    "schedule a every {}: Read it": error("it is down", source_down=True),
    "watch a every {} url=https://example.org": error("it is down"),
}


async def told(world, command, period, results):
    await world.say(command.format(f"{period}s"))
    await world.advance(30)
    await world.delivered()
    world.executor.plan("a", *(ok("") if result == "." else MONITORS[command] for result in results))
    await world.advance(period * len(results))
    return await world.bodies()


@pytest.mark.parametrize("command", MONITORS)
@pytest.mark.parametrize(("end", "settled"), [(".", "✅ **a** has settled"), ("x", "❌ **a** has settled")])
async def test_flapping_is_told_once_and_again_when_it_has_settled(world, command, end, settled):
    failed, recovered, flapping, last = await told(world, command, 5 * MINUTE, "x.xx..x...x.x." + end * 12)
    assert failed.startswith("❌") and "has recovered" in recovered
    assert "is flapping" in flapping and "it is down" in flapping
    assert last.startswith(settled) and ("it is down" in last) == (end == "x")


@pytest.mark.parametrize(("period", "results"), [(DAY, "x.x.x."), (HOUR, "x......x......x.")])
async def test_changes_that_are_far_apart_are_each_told(world, period, results):
    assert [body[0] for body in await told(world, next(iter(MONITORS)), period, results)] == ["❌", "✅"] * 3


async def test_once_it_has_settled_a_change_is_news_again(world):
    bodies = await told(world, next(iter(MONITORS)), HOUR, "x.x.xxxxx.")
    assert "has settled" in bodies[-2] and "has recovered" in bodies[-1]


async def test_it_outlasts_a_restart_shows_in_why_and_hides_no_run_by_hand(world):
    await told(world, next(iter(MONITORS)), HOUR, "x.x")
    await world.restart()
    world.executor.plan("a", ok(""), error("still down"))
    await world.advance(HOUR)
    assert await world.bodies() == []
    assert "is flapping" in (await world.say("why a")).text
    await world.say("run a")
    await world.advance(MINUTE)
    (alert,) = await world.bodies()
    assert "failed: still down" in alert
