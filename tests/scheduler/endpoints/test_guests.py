"""Where a model server is, is for operators to know."""

from dataclasses import replace

import pytest

from runner.models.faults import fault_of, unreachable
from tests.support.world import GUEST, HOUR, MINUTE, OWNER, error

ADDRESS = "http://local.test/v1"


async def all_that_is_shown(site, user, name):
    world = site.world
    replies = [await world.say(f"{command} {name}", user) for command in ("why", "show", "runs", "report")]
    replies += [await world.say(command, user) for command in ("status", "list")]
    links = [replies[1].data["url"], *(run["url"] for run in replies[2].data["runs"])]
    pages = [(await site.get(link)).source for link in links]
    messages = [
        message.body for message in await world.db.messages.in_state("pending") if message.user == user
    ]
    assert messages
    return repr([replies, pages, messages, [spec.continuation for spec in world.executor.specs(name)]])


def go_down(world):
    world.executor.down = unreachable(ADDRESS).reason


def reject(world):
    world.executor.default = error(fault_of(ADDRESS, 400, "no upstream LOCAL.test:8000", None).reason)


def move(world):
    resolve = world.executor.resolve

    async def elsewhere(model):
        return replace(await resolve(model), address="http://new.local.test/v1")

    world.executor.resolve = elsewhere


@pytest.mark.parametrize("trouble", [go_down, reject, move])
async def test_an_operator_sees_the_address_and_a_guest_nowhere(site, world, trouble):
    await world.say("schedule theirs every 1h: x", GUEST)
    await world.say("schedule mine every 1h: x")
    trouble(world)
    await world.advance(HOUR + 20 * MINUTE)
    await world.say("try theirs", GUEST)
    await world.advance(MINUTE)
    assert "local.test" in await all_that_is_shown(site, OWNER, "mine")
    assert "local.test" not in (await all_that_is_shown(site, GUEST, "theirs")).lower()
