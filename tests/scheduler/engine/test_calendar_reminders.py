"""`remind calendar=`: each event once, on the real store and tick with a virtual clock."""

import asyncio
from datetime import date, datetime

import pytest

from commands.transfer.reading import read
from runner.accounts.calendars.ics import events_between
from runner.config import CalendarAccount
from runner.run import Failure
from scheduler.engine.calendars import CalendarReminders
from scheduler.model.states import JobState, Status
from tests.support.radicale import ics, vevent
from tests.support.world import GUEST, HOUR, MINUTE, OTHER_OPERATOR, OWNER


def at(clock, day=4):
    return datetime.fromisoformat(f"2027-01-{day:02}T{clock}Z")


class Diary:
    def __init__(self, world):
        self.world, self.events, self.down, self.hangs, self._scheduler = world, [], False, False, None

    async def read(self, account, start, end, tz):
        if self.hangs:
            await asyncio.Event().wait()
        if self.down:
            raise Failure("dav.test answered 503.")
        return events_between([ics(*self.events)], start, end, tz)

    async def until(self, clock, day=4):
        """What is said on the way, a pass at least each minute."""
        world, end = self.world, at(clock, day).timestamp()
        if self._scheduler is not world.scheduler:
            self._scheduler, self.loop = world.scheduler, CalendarReminders(world.scheduler, self.read)
        while True:
            await self.loop.step()
            await asyncio.gather(*() if self.hangs else self.loop.readings.values())
            await world.rest()
            if world.clock.now() >= end:
                return await world.bodies()
            await world.advance(min(MINUTE, end - world.clock.now()))

    async def after_downtime(self, clock, day=4):
        await self.world.restart(away=at(clock, day).timestamp() - self.world.clock.now())
        return await self.until(clock, day)


@pytest.fixture
async def diary(world):
    calendars = {"work": CalendarAccount(url="https://dav.test/work.ics")}
    await world.restart(runner=world.settings.runner.model_copy(update={"calendars": calendars}))
    diary = Diary(world)
    diary.events = [vevent("Dentist", at("08:30"), "LOCATION:Mill Lane", uid="d")]
    await world.say("remind calendar=work before=15m")
    assert await diary.until("08:00") == ["✅ **work** can read its calendar. Next: today 08:15, for Dentist"]
    return diary


RINGS = "🔔 In 15m, today 08:30: Dentist (Mill Lane) · work"


async def test_it_rings_once_on_time_with_no_model_whatever_restarts(world, diary):
    assert "Next: today 08:15, for Dentist" in (await world.say("show work")).text
    assert await diary.until("08:14:58") == []
    assert await diary.loop.step() == 2
    assert await diary.until("08:15") == [RINGS]
    assert await diary.after_downtime("08:16") == await diary.until("08:40") == []
    assert (await world.statuses("work"), world.executor.started) == ([Status.OK], [])


async def test_a_crash_between_the_claim_and_the_message_loses_nothing(world, diary):
    await diary.until("08:14:59")
    world._ticking.cancel()
    world.clock.move_to(world.clock.elapsed + 1)
    await diary.loop.step()
    assert await diary.after_downtime("08:15:02") == [RINGS]


async def test_an_event_that_is_moved_rings_for_each_time_that_it_reaches(diary):
    await diary.until("08:13")
    diary.events = [vevent("Dentist", at("08:40"), uid="d")]
    assert await diary.until("08:24") == []
    assert await diary.until("08:25") == ["🔔 In 15m, today 08:40: Dentist · work"]
    diary.events = [vevent("Dentist", at("09:00"), uid="d")]
    assert await diary.until("09:01") == ["🔔 In 15m, today 09:00: Dentist · work"]


async def test_a_new_title_uid_or_lead_is_no_new_event(world, diary):
    assert await diary.until("08:15") == [RINGS]
    diary.events = [vevent("Dentist!", at("08:30"), uid="d")]
    assert await diary.until("08:21") == []
    diary.events = [vevent("Dentist", at("08:30"), uid="another")]
    await world.say("edit work before=20m")
    assert await diary.until("08:35") == []


async def test_a_cancellation_is_followed_also_when_it_came_while_the_bot_was_away(diary):
    diary.events = [vevent("Dentist", at("08:30"), "STATUS:CANCELLED", uid="d")]
    assert await diary.after_downtime("08:20") == await diary.until("08:35") == []


async def test_after_downtime_what_still_matters_rings_late_and_the_rest_is_missed_once(world, diary):
    diary.events += [vevent("Call", at("09:00")), vevent("Workshop", at("11:00"), minutes=120)]
    missed, late = sorted(await diary.after_downtime("12:00"))
    assert "missed 2 fires, the last of today 08:45: the event was over" in missed
    assert late.startswith("🔔 Since today 11:00: Workshop · work\n\nThis was due today 10:45")
    assert await diary.until("12:10") == []
    assert await world.statuses("work") == [Status.MISSED, Status.OK]


async def test_an_event_that_is_added_late_rings_at_once_and_one_in_the_past_never(diary):
    diary.events += [
        vevent("See *https://evil.example*", at("08:10")),
        vevent("Logged", at("07:00"), minutes=90),
    ]
    assert await diary.until("08:05") == ["🔔 In 5m, today 08:10: See `*https://evil.example`* · work"]


async def test_a_series_an_all_day_event_and_several_leads(world, diary):
    diary.events = [vevent("Standup", at("09:10"), "RRULE:FREQ=DAILY"), vevent("Birthday", date(2027, 1, 5))]
    await world.say("edit work before=1d,15m: Mind")
    assert await diary.until("09:10") == [
        "🔔 In 1h 10m, today 09:10: Standup · Mind",
        "🔔 In 15m, today 09:10: Standup · Mind",
        "🔔 All day tomorrow: Birthday · Mind",
        "🔔 In 1d, tomorrow 09:10: Standup · Mind",
    ]
    assert await diary.after_downtime("08:50", 5) == []
    assert await diary.until("09:00", 5) == [
        "🔔 In 15m, today 09:10: Standup · Mind",
        "🔔 All day today: Birthday · Mind",
    ]


async def test_many_at_once_are_one_message(diary):
    diary.events = [vevent(f"Talk {number}", at("08:30")) for number in range(4)]
    [body] = await diary.until("08:16")
    assert body.startswith("🔔 4 events · work\n- In 15m, today 08:30: Talk 0\n")


async def test_while_the_calendar_is_down_it_rings_for_what_it_knows_and_says_so_once(world, diary):
    diary.down, diary.events = True, [*diary.events, vevent("Unseen", at("09:00"))]
    assert await diary.until("08:16") == [RINGS]
    [alert] = await diary.until("08:50")
    assert alert.startswith("❌ **work** cannot read its calendar work: dav.test answered 503.")
    assert (await world.job("work")).alerted_at
    diary.down = False
    recovered, late = sorted(await diary.until("08:58"))
    assert ("can read its calendar again" in recovered, "09:00: Unseen" in late) == (True, True)


async def test_an_event_that_rings_at_the_first_reading_is_not_denied(world, diary):
    await world.say("remind calendar=work before=1h name=early")
    said = "\n".join(await diary.until("08:01"))
    assert ("Next: today 08:00, for Dentist" in said, "today 08:30: Dentist" in said) == (True, True)


async def test_a_server_that_hangs_holds_up_no_reminder(diary):
    await diary.until("08:13")
    diary.hangs = True
    assert await diary.until("08:15") == [RINGS]
    diary.loop.readings.popitem()[1].cancel()


@pytest.mark.parametrize(("off", "on"), [("pause work", "resume work"), ("remove work", "undo work")])
async def test_what_passes_while_it_is_off_is_not_made_up(world, diary, off, on):
    diary.events.append(vevent("Lunch", at("12:00")))
    await world.say(off)
    assert await diary.until("08:20") == await diary.after_downtime("11:40") == []
    await world.say(on)
    assert await diary.until("11:45") == ["🔔 In 15m, today 12:00: Lunch · work"]


async def test_a_clock_that_is_set_back_repeats_nothing(world, diary):
    assert await diary.until("08:35") == [RINGS]
    world.clock.offset -= HOUR / 2
    assert await diary.until("08:35") == []


async def test_snoozing_keeps_the_event(world, diary):
    await diary.until("08:14")
    await world.advance(MINUTE)
    await diary.loop.step()
    await world.rest()
    await world.hear("snooze 5m", reply_to=(await world.delivered())[0])
    assert "Dentist (Mill Lane)" in (await diary.until("08:21"))[-1]


async def test_it_is_for_operators_also_later(world, diary):
    for command in (
        "remind calendar=work",
        "schedule a daily 08:00 mail=inbox: Sum up",
        "ask calendar=work: And?",
    ):
        assert "is for operators" in await world.refusal(command, GUEST)
    await world.restart(operators=(OTHER_OPERATOR,), guests=(OWNER,))
    assert all("Dentist" not in body for body in await diary.until("08:20"))
    assert (await world.job("work")).state is JobState.BROKEN


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("remind calendar=wrok", "Did you mean `calendar=work`?"),
        ("remind daily 08:00 calendar=work: Hi", "takes its times from"),
        ("edit work daily 08:00", "takes its times from"),
        ("edit work calendar=", "is for a reminder with `calendar=NAME`"),
        ("schedule a on calendar calendar=work: Hi", "is for a reminder"),
        ("run work", "rings for its calendar's events"),
    ],
)
async def test_what_cannot_work_is_refused(world, diary, command, words):
    assert words in await world.refusal(command)


async def test_it_survives_an_export_and_an_import(world, diary):
    before = await world.job("work")
    [entry] = read((await world.say("export")).data["export"]["toml"]).entries
    assert (entry.when, entry.options["calendar"]) == ("on calendar", "work")
    await world.say(f"remind {entry.when} name=twin calendar=work before=15m: {before.task}")
    assert (await world.job("twin")).parts() == before.parts() | {"name": "twin"}
