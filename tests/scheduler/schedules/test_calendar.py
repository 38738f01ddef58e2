from calendar import monthrange
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from scheduler.model.refusal import Refusal
from scheduler.schedules.schedule import (
    Calendar,
    Cron,
    Every,
    Schedule,
    count_fires,
    describe,
    passed_over,
    upcoming,
)

BERLIN = "Europe/Berlin"


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(BERLIN)).timestamp()


def last(day):
    return monthrange(day.year, day.month)[1]


DAYS = {
    "* * *": lambda day: True,
    "* * 1,4": lambda day: day.weekday() in (0, 3),
    "* * 0": lambda day: day.weekday() == 6,
    "L * *": lambda day: day.day == last(day),
    "15,L 2,3 ?": lambda day: day.month in (2, 3) and day.day in (15, last(day)),
    "30 * *": lambda day: day.day == min(30, last(day)),
    "* * 0L": lambda day: day.weekday() == 6 and day.day > last(day) - 7,
    "? * mon#1,5#5,wed": lambda day: (
        (day.weekday(), (day.day + 6) // 7) in ((0, 1), (4, 5)) or day.weekday() == 2
    ),
    "L * 2#2": lambda day: day.day == last(day) or (day.weekday() == 1 and 8 <= day.day <= 14),
    "*/2 * 5L": lambda day: day.day % 2 and day.weekday() == 4 and day.day > last(day) - 7,
    "1,L * */2": lambda day: day.day in (1, last(day)) and day.isoweekday() % 7 % 2 == 0,
}
TURNS = {
    "day": lambda day: day.toordinal(),
    "week": lambda day: (day.toordinal() - 1) // 7,
    "month": lambda day: day.year * 12 + day.month,
}


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    st.sampled_from(sorted(DAYS)),
    st.sets(st.sampled_from([0, 30, 150, 495, 1065, 1439]), min_size=1),
    st.integers(1, 3),
    st.sampled_from(sorted(TURNS)),
    st.dates(date(2026, 10, 1), date(2027, 4, 1)),
    st.sampled_from([BERLIN, "America/Santiago", "Australia/Lord_Howe"]),
)
def test_a_calendar_agrees_with_looking_at_every_day(days, minutes, every, unit, start, tz):
    schedule = Calendar(days, tuple(sorted(minutes)), start, every, unit)
    after, until = local("2027-01-01 12:00"), local("2028-03-10 12:00")
    walls = [
        datetime.combine(day, time(*divmod(minute, 60)), ZoneInfo(tz))
        for day in (start + timedelta(days=n) for n in range(540))
        if DAYS[days](day) and (TURNS[unit](day) - TURNS[unit](start)) % every == 0
        for minute in schedule.minutes
    ]
    real = [
        wall for wall in walls if datetime.fromtimestamp(wall.timestamp(), ZoneInfo(tz)).time() == wall.time()
    ]
    expected = [wall.timestamp() for wall in real if after < wall.timestamp() <= until]

    assert upcoming(schedule, tz, after, len(expected)) == expected
    assert count_fires(schedule, tz, after, until) == len(expected)


def test_whole_days_keep_their_time_when_the_clocks_change_and_hours_do_not():
    anchor = local("2027-03-26 09:00:07") + 0.25
    by_clock, elapsed = (upcoming(Every(86400, anchor, each), BERLIN, anchor, 2) for each in (True, False))
    assert by_clock == [local("2027-03-27 09:00:07"), local("2027-03-28 09:00:07")]
    assert elapsed == [anchor + 86400, anchor + 2 * 86400]
    weekly = Every(604800, local("2027-03-21 02:30"), by_the_clock=True)
    assert passed_over(weekly, BERLIN, weekly.anchor, local("2027-05-01")) == ["Sun 28 Mar 2027 02:30"]


def test_schedules_that_were_stored_before_keep_their_fires():
    read = TypeAdapter(Schedule).validate_json
    anchor = local("2027-03-27 09:00")
    every = read(f'{{"seconds": 86400, "anchor": {anchor}, "kind": "every"}}')
    assert upcoming(every, BERLIN, anchor, 1) == [local("2027-03-28 10:00")]
    cron = read('{"expression": "0 9 31 * *", "kind": "cron"}')
    assert upcoming(cron, BERLIN, local("2027-02-01"), 1) == [local("2027-03-31 09:00")]


@pytest.mark.parametrize(
    ("one", "other"),
    [("@daily", "0 0 ? * *"), ("0 9 * * friL", "0 9 ? * L5"), ("0 9 * * 7#1,1,1#2", "0 9 * * mon,sun#1")],
)
def test_two_spellings_are_equal(one, other):
    assert Cron(one) == Cron(other)


@pytest.mark.parametrize(
    "expression", ["0 9 15W * *", "0 9 * * 1#6", "0 9 * * L", "? 9 * * *", "0 9 *,L * *"]
)
def test_a_mark_that_is_out_of_place_is_refused(expression):
    with pytest.raises(Refusal, match="field"):
        Cron(expression)


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        (Cron("0 9 L * *"), "monthly on the last day at 09:00"),
        (Cron("0 9 * * 1#1,5L"), "monthly on the first Monday and last Friday at 09:00"),
        (Cron("0 9 * * *", date(2031, 3, 5)), "daily at 09:00, from Wed 5 Mar 2031"),
        (Calendar("30 * *", (540,)), "monthly on day 30 (or February's last) at 09:00"),
        (Calendar("* * 1-5", (540, 585, 630, 675, 720)), "every 45 minutes from 09:00 to 12:00, weekdays"),
        (
            Calendar("* * 1", (540,), date(2031, 3, 3), 2, "week"),
            "every 2 weeks on Monday at 09:00, from Mon 3 Mar 2031",
        ),
        (Every(604800, local("2031-03-05 09:00"), by_the_clock=True), "every week at 09:00"),
    ],
)
def test_it_has_words_and_survives_json(schedule, words):
    adapter = TypeAdapter(Schedule)
    assert describe(schedule, BERLIN) == words
    assert adapter.validate_json(adapter.dump_json(schedule)) == schedule
