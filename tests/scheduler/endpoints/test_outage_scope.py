"""An outage covers only what is really out, and ends with its cause."""

import pytest

from tests.support.world import GUEST, HOUR, MINUTE, OWNER, error, ok, outage


async def outages(world):
    return list((await world.say("status")).data["status"]["outages"])


async def told(world, user=OWNER):
    return [message.body for message in await world.delivered() if message.user == user]


@pytest.fixture
async def two_models(world):
    await world.say("schedule big every 10m model=local/big notify=never: x", GUEST)
    await world.say("schedule own every 10m notify=never: x")


@pytest.mark.usefixtures("two_models")
@pytest.mark.parametrize(
    ("model", "name", "held", "free"),
    [("local/big", "local/big", "big", "own"), (None, "local", "own", "big")],
)
async def test_a_refused_model_holds_only_its_own_jobs(world, model, name, held, free):
    world.executor.refuses[model] = "403"
    await world.advance(HOUR + 5)
    await world.restart()
    assert await world.statuses(free) == ["ok"] * 6
    assert "ok" not in await world.statuses(held)
    assert await outages(world) == [name]
    assert "not worked" in (await world.say(f"why {held}")).text
    assert "not worked" not in (await world.say(f"why {free}")).text
    world.executor.refuses.clear()
    await world.advance(MINUTE)
    alert, recovery = await told(world)
    assert f"{name} is not working" in alert
    assert f"{name} is back" in recovery
    assert "ok" in await world.statuses(held)


@pytest.mark.usefixtures("two_models")
@pytest.mark.parametrize("command", ["remove big", "pause big", "edit big model=local"])
async def test_the_outage_of_a_model_ends_when_no_job_asks_for_it(world, command):
    world.executor.refuses["local/big"] = "403"
    await world.advance(11 * MINUTE)
    await world.say(command, GUEST)
    await world.advance(MINUTE)
    assert await outages(world) == []
    assert (await told(world))[1:] == ["ℹ️ No job waits for local/big any more."]


@pytest.mark.usefixtures("two_models")
async def test_a_server_that_is_down_is_one_outage_for_all_its_models(world):
    world.executor.down = "refused"
    await world.advance(HOUR + 5)
    world.executor.down = None
    await world.advance(MINUTE)
    assert [body.split()[1:4] for body in await told(world)] == [
        ["local", "is", "not"],
        ["local", "is", "back"],
    ]


@pytest.mark.parametrize(("first", "second"), [("local/big", None), (None, "local/big")])
async def test_a_server_that_comes_back_without_one_model_frees_the_others(world, first, second):
    for name, model, start in (("held", first, "1m"), ("free", second, "2m")):
        await world.say(f"schedule {name} in {start} {f'model={model}' if model else ''}: x")
    world.executor.down, world.executor.refuses[first] = "refused", "403"
    await world.advance(5 * MINUTE)
    world.executor.down = None
    await world.advance(MINUTE)
    assert await world.statuses("free") == ["ok"]
    assert (await world.statuses("held"))[-1] == "queued"
    assert await outages(world) == [first or "local"]


async def test_a_request_that_brings_down_its_server_each_time_is_the_jobs_own_failure(world):
    world.executor.default = lambda spec: outage() if spec.job_name == "poison" else ok()
    await world.say("schedule poison every 10m: x")
    await world.say("schedule other every 1m notify=never: x")
    await world.advance(3 * HOUR)
    assert (await world.job("poison")).state == "dead_letter"
    assert len(world.executor.specs("poison")) == 6
    *_, last = bodies = await world.bodies()
    assert "poison" in last and "502" in last
    assert sum("not working" in body for body in bodies) <= 2


@pytest.mark.parametrize("setback", [outage(tokens_in=100), outage(over_limit=True)])
async def test_outages_that_a_fire_gets_on_between_or_that_are_limits_are_not_held_against_it(world, setback):
    world.executor.plan("long", *[setback] * 5)
    await world.say("schedule long in 1m retries=0: x")
    await world.advance(HOUR)
    assert await world.statuses("long") == ["error"] * 5 + ["ok"]


async def test_a_job_whose_requests_are_over_a_limit_is_retried_told_once_and_never_disabled(world):
    world.executor.default = error("429", over_limit=True)
    await world.say("schedule large every 1h notify=never: x")
    await world.advance(3 * HOUR + 30 * MINUTE)
    assert await world.statuses("large") == ["error"] * 12
    world.executor.default = ok()
    await world.advance(HOUR)
    alert, recovery = await world.bodies()
    assert "It stays on" in alert
    assert recovery.startswith("✅")
