"""Picking one of the prices that a watch listed."""

from runner.kinds.watch.seen import Seen
from tests.support.world import ok

WATCH = "watch tv every 1h url=https://shop.example/tv below=400"


async def listing(world, *choices):
    world.executor.plan("tv", ok("Sees now: 450 €", seen=Seen(form="page", choices=list(choices)).packed()))
    await world.hear(WATCH)
    await world.advance(10)
    return (await world.delivered())[-1]


async def test_a_number_in_reply_picks_that_price_and_the_watch_looks_again(world):
    message = await listing(world, "p.net", "p.gross")
    await world.hear("2", reply_to=message)
    await world.advance(10)
    assert [(spec.options.select, spec.seen) for spec in world.executor.specs("tv")[1:]] == [
        ("p.gross", None)
    ]


async def test_a_pick_that_cannot_be_followed_says_why(world):
    await listing(world, "p.net", "")
    assert "listed 2 prices" in await world.refusal("pick tv 3")
    assert "cannot be watched alone" in await world.refusal("pick tv 2")
    assert "not the number" in await world.refusal("pick tv cheap")
    await world.say("pick tv 1")
    assert "no prices to pick from" in await world.refusal("pick tv 1")
