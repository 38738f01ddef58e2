import pytest

from scheduler.model.message import Purpose
from scheduler.rules.nagging import MOST_REPEATS
from scheduler.upkeep.restore import hold_everything
from tests.support.world import DAY, GUEST, HOUR, MINUTE, instant

TEAM = "!team:test"


async def rings(world, seconds):
    await world.advance(seconds)
    return [message for message in await world.delivered() if message.purpose is Purpose.REMINDER]


async def ringing(world, when="in 10m", options=""):
    assert "every 15m" in (await world.say(f"remind {when} nag=15m {options}: Pills")).text
    (first,) = await rings(world, 11 * MINUTE)
    return first


async def test_it_repeats_up_to_its_bound_through_a_restart_and_is_one_fire(world):
    await ringing(world)
    early = await rings(world, 30 * MINUTE)
    await world.restart(away=2 * HOUR)
    late = await rings(world, 2 * DAY)
    assert [message.created_at - early[0].created_at for message in early] == [0, 15 * MINUTE]
    assert late[1].created_at - late[0].created_at == 15 * MINUTE
    assert len(early + late) == MOST_REPEATS
    assert ["last repeat" in message.body for message in late[-2:]] == [False, True]
    assert await world.statuses("pills") == ["ok"]
    assert (await world.job("pills")).wake_at is None


@pytest.mark.parametrize("when", ["in 10m", "daily 08:10"])
@pytest.mark.parametrize(
    "answer",
    [
        "done pills",
        "Done!",
        "reply done",
        "reply 👍",
        "react ✅",
        "react 👍🏽",
        "pause all",
        "edit pills nag=off",
    ],
)
async def test_each_answer_ends_the_repeats(world, when, answer):
    first = await ringing(world, when)
    assert await rings(world, 15 * MINUTE)
    how, _, what = answer.partition(" ")
    if how == "react":
        await world.react(first, what)
    else:
        await world.hear(
            *([what] if how == "reply" else [answer]), reply_to=first if how == "reply" else None
        )
    await world.say("resume all")
    assert not await rings(world, 20 * HOUR)


async def test_the_next_fire_insists_afresh_and_an_old_reaction_does_not_end_it(world):
    first = await ringing(world, "daily 08:10")
    await world.hear("done", reply_to=first)
    assert len(await rings(world, DAY)) == 1
    await world.react(first, "✅")
    assert len(await rings(world, 15 * MINUTE)) == 1


@pytest.mark.parametrize(("options", "at"), [("", "10:00:00"), ("urgent=on", "08:25:00")])
async def test_repeats_wait_for_the_end_of_quiet_hours(world, options, at):
    await world.say("quiet 08:05-10:00")
    await ringing(world, options=options)
    assert (await rings(world, 2 * HOUR))[0].created_at == instant(f"2027-01-04T{at}Z")


async def test_a_snooze_rings_when_asked_and_then_insists_again(world):
    first = await ringing(world)
    await world.say("quiet 17:00-19:00")
    await world.hear("snooze until 18:00", reply_to=first)
    assert "until today 18:00" in (await world.bodies())[0]
    again = await rings(world, 11 * HOUR)
    assert [message.created_at for message in again] == [
        instant(f"2027-01-04T{hour}:00Z") for hour in (18, 19)
    ]
    await world.hear("done pills")
    assert not await rings(world, DAY)


async def test_a_snooze_until_a_day_asks_for_the_time(world):
    await world.say("remind in 10m: Tea")
    await rings(world, 11 * MINUTE)
    await world.hear("snooze until tomorrow")
    await world.delivered()
    await world.hear("7am")
    (again,) = await rings(world, 2 * DAY)
    assert (again.body, again.created_at // 60) == ("🔔 Tea", instant("2027-01-05T07:00Z") // 60)


async def test_a_notice_does_not_insist_and_done_before_its_time_removes_a_one_shot(world):
    await world.say("remind in 3h before=2h nag=5m: Dentist")
    (notice,) = await rings(world, 2 * HOUR)
    await world.react(notice, "👍")
    assert not await world.delivered()
    assert "will not ring" in (await world.say("done dentist")).text
    assert not await rings(world, DAY)


@pytest.mark.parametrize("how", ["reply", "react", "name", "snooze"])
async def test_anyone_in_the_room_that_it_was_for_can_answer(world, how):
    first = await ringing(world, options=f"to={TEAM}")
    if how == "react":
        await world.react(first, "✅", user=GUEST)
    else:
        text = {"reply": "done", "name": "done pills", "snooze": "snooze 5h"}[how]
        await world.hear(text, user=GUEST, room=TEAM, reply_to=None if how == "name" else first)
    assert not await rings(world, 4 * HOUR)
    assert {message.room for message in await rings(world, 2 * HOUR)} == (
        {TEAM} if how == "snooze" else set()
    )


async def test_nobody_else_can_end_a_reminder(world):
    private = await ringing(world)
    await world.say(f"remind in 1m nag=15m to={TEAM}: Bins")
    await rings(world, 2 * MINUTE)
    await world.react(private, "✅", user=GUEST)
    await world.hear("done", user=GUEST, reply_to=private)
    for text in ("done pills", "done bins", "done"):
        await world.hear(text, user=GUEST, room="!elsewhere")
    assert len(await rings(world, 15 * MINUTE)) == 2


async def test_a_bare_done_does_not_guess_between_two(world):
    await ringing(world)
    await world.say("remind in 1m nag=15m: Bins")
    await rings(world, 2 * MINUTE)
    assert "`bins` or `pills`" in await world.refusal("done")


async def test_a_removed_or_restored_reminder_stays_silent(world):
    await ringing(world)
    await world.say("remove pills")
    await world.say("undo pills")
    await world.say("remind in 1m nag=15m: Bins")
    await rings(world, 2 * MINUTE)
    async with world.store.transaction() as db:
        await hold_everything(db, world.clock.now())
    assert not await rings(world, DAY)
