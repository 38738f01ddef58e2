import pytest

from scheduler.model.message import Purpose
from tests.support.world import DAY, HOUR, MINUTE, asks, instant


async def rung(world, command="remind at 09:00 name=bins: Bins"):
    await world.say(command)
    await world.advance(HOUR + 1)
    (message,) = await world.delivered()
    return message


async def answer_to(world, text, **fields):
    await world.hear(text, **fields)
    (answer,) = await world.delivered()
    return answer


@pytest.mark.parametrize("as_reply", [True, False])
@pytest.mark.parametrize(
    ("said", "at"),
    [
        ("In 10 min", "04T09:10:01"),
        ("10 mins", "04T09:10:01"),
        ("Again in an hour please", "04T10:00:01"),
        ("Remind me again at 6pm.", "04T18:00:00"),
        ("tomorrow at 9", "05T09:00:00"),
        ("Snooze 2h", "04T11:00:01"),
    ],
)
async def test_a_time_said_back_to_a_reminder_snoozes_it(world, said, at, as_reply):
    rang = await rung(world)
    answer = await answer_to(world, said, reply_to=rang if as_reply else None)
    assert answer.body.startswith("💤 **bins** is snoozed until ")
    await world.advance(2 * DAY)
    again = [(each.body, each.created_at) for each in await world.delivered()]
    assert again == [("🔔 Bins", instant(f"2027-01-{at}Z"))]


async def test_a_snooze_says_how_to_drop_it(world):
    answer = await answer_to(world, "in 10 min", reply_to=await rung(world))
    await world.say(answer.body.split("`")[1])
    await world.advance(HOUR)
    assert await world.bodies() == []


@pytest.mark.parametrize("said", ["Later", "not now", "remind me again"])
async def test_later_asks_for_how_long(world, said):
    assert "snooze 1h" in (await answer_to(world, said, reply_to=await rung(world))).choices


@pytest.mark.parametrize("said", ["every day at 9", "remind me in 5m to call Bob", "list", "tomorrow"])
async def test_other_words_after_a_reminder_are_no_snooze(world, said):
    await rung(world)
    await world.hear(said)
    assert not any("snooze" in body for body in await world.bodies())


async def test_a_time_long_after_a_reminder_is_no_snooze(world):
    await rung(world)
    await world.advance(HOUR)
    await world.hear("in 10 min")
    assert not any("snoozed" in body for body in await world.bodies())


@pytest.mark.parametrize(("said", "repeats"), [("👍", False), ("Did it", False), ("Ok", True)])
async def test_a_bare_word_after_a_reminder_is_about_that(world, said, repeats):
    await rung(world, "remind at 09:00 nag=15m: Pills")
    assert ("until you say `done`" if repeats else "is done") in (await answer_to(world, said)).body
    await world.advance(20 * MINUTE)
    assert bool(await world.bodies()) is repeats


@pytest.mark.parametrize("as_reply", [True, False])
async def test_a_thumb_for_a_notice_leaves_the_reminder(world, as_reply):
    notice = await rung(world, "remind at 10:00 before=1h: Dentist")
    assert (await answer_to(world, "👍", reply_to=notice if as_reply else None)).body == "Noted."
    await world.advance(HOUR)
    assert await world.bodies() == ["🔔 Dentist"]


async def test_an_offer_keeps_its_yes_though_a_reminder_rang_since(world):
    await world.say("remind in 1m nag=15m: Pills")
    await answer_to(world, "import: 0 7 * * * df -h")
    await world.advance(2 * MINUTE)
    await world.delivered()
    await answer_to(world, "👍")
    assert len(await world.db.jobs.listed()) == 2
    assert (await world.job("pills")).nag


@pytest.mark.parametrize(("said", "command"), [("Yes", "approve"), ("No", "deny")])
async def test_a_bare_answer_decides_no_request_and_is_given_the_command(world, said, command):
    world.executor.plan("tidy", asks())
    await world.say("schedule tidy in 1m: Tidy up")
    await world.advance(2 * MINUTE)
    (request,) = await world.delivered()
    assert request.purpose is Purpose.QUESTION
    assert f"`{command} {request.run_id}`" in (await answer_to(world, said)).body
    assert await world.statuses("tidy") == ["needs_human"]
