from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from scheduler.model.refusal import Refusal
from scheduler.schedules.schedule import (
    After,
    At,
    Cron,
    Every,
    Schedule,
    Webhook,
    count_fires,
    describe,
    last_fire,
    next_fire,
    passed_over,
    rezone,
    upcoming,
)

BERLIN = "Europe/Berlin"
ZONES = [
    BERLIN,
    "America/New_York",
    "America/Santiago",
    "America/Havana",
    "America/Nuuk",
    "Australia/Lord_Howe",
    "Pacific/Chatham",
    "Antarctica/Troll",
    "Africa/Cairo",
]


def utc(text):
    return datetime.fromisoformat(text + "Z").timestamp()


@pytest.mark.parametrize(
    ("expression", "tz", "after", "fires"),
    [
        ("30 2 * * *", BERLIN, "2027-03-27 00:00", "2027-03-27 01:30, 2027-03-29 00:30"),
        ("30 2 * * *", BERLIN, "2027-10-30 12:00", "2027-10-31 00:30, 2027-11-01 01:30"),
        ("30 1 * * *", "America/New_York", "2027-11-07 05:45", "2027-11-08 06:30"),
        ("*/30 * * * *", BERLIN, "2027-10-31 00:10", "2027-10-31 00:30, 2027-10-31 01:00, 2027-10-31 01:30"),
        ("0 0-23 * * *", BERLIN, "2027-10-30 23:10", "2027-10-31 00:00, 2027-10-31 02:00"),
        ("0 9 * * 1-5", "America/New_York", "2027-03-12 00:00", "2027-03-12 14:00, 2027-03-15 13:00"),
        ("0 0 * * *", "America/Santiago", "2027-09-03 12:00", "2027-09-04 04:00, 2027-09-06 03:00"),
        ("0 5-5 * * *", "UTC", "2027-01-01 00:00", "2027-01-01 05:00, 2027-01-02 05:00"),
        ("0 8 * * 7", "UTC", "2027-01-01 00:00", "2027-01-03 08:00, 2027-01-10 08:00"),
        ("0 8 13 * 5", "UTC", "2027-01-09 00:00", "2027-01-13 08:00, 2027-01-15 08:00, 2027-01-22 08:00"),
        ("0 8 */2 * 1", "UTC", "2027-01-01 00:00", "2027-01-11 08:00, 2027-01-25 08:00"),
        ("0 8 30 2 mon", "UTC", "2027-01-01 00:00", "2027-02-01 08:00"),
        ("0 9 29 2 *", "Asia/Kolkata", "2027-01-01 00:00", "2028-02-29 03:30, 2032-02-29 03:30"),
        ("0 0 29 2 */7", "UTC", "2027-01-01 00:00", "2032-02-29 00:00, 2060-02-29 00:00"),
    ],
)
def test_cron_fires(expression, tz, after, fires):
    expected = [utc(fire) for fire in fires.split(", ")]
    assert upcoming(Cron(expression), tz, utc(after), len(expected)) == expected


@pytest.mark.parametrize("expression", ["0 0 30 2 *", "0 0 31 4,6 *", "30 2 25-31 3 */7"])
def test_a_cron_that_names_no_real_time_never_fires(expression):
    assert next_fire(Cron(expression), BERLIN, utc("2027-01-01 00:00")) is None


@st.composite
def fields(draw, low, high):
    """A field's text and its values, built together so that the reference needs no parser."""
    texts, values = [], set()
    for _ in range(draw(st.integers(1, 2))):
        first = draw(st.integers(low, high) | st.sampled_from([low, low + 1, low + 2, high]))
        last, step = draw(st.integers(first, high)), draw(st.integers(1, 6))
        text, part = draw(
            st.sampled_from(
                [
                    ("*", range(low, high + 1)),
                    (f"*/{step}", range(low, high + 1, step)),
                    (f"{first}", [first]),
                    (f"{first}-{last}", range(first, last + 1)),
                    (f"{first}-{last}/{step}", range(first, last + 1, step)),
                ]
            )
        )
        texts.append(text)
        values |= set(part)
    return ",".join(texts), values


@cache
def minutes_around_clock_changes(tz):
    days = [datetime(2027, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(366)]
    offset = [day.astimezone(ZoneInfo(tz)).utcoffset() for day in days]
    starts = [days[n - 1].timestamp() for n in range(1, 365) if offset[n] != offset[n + 1]]
    return [
        [datetime.fromtimestamp(start + 60 * n, ZoneInfo(tz)) for n in range(3 * 1440)] for start in starts
    ]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.tuples(fields(0, 59), fields(0, 23), fields(1, 31), fields(1, 12), fields(0, 7)),
    st.sampled_from(ZONES),
    st.integers(0, 1),
    st.integers(0, 2 * 86400),
)
def test_cron_agrees_with_looking_at_every_minute(drawn, tz, change, skip):
    texts, (minutes, hours, days, months, weekdays) = zip(*drawn, strict=True)
    combine = all if "*" in (texts[2][0], texts[4][0]) else any
    window = minutes_around_clock_changes(tz)[change]
    after, until = window[0].timestamp() + skip, window[-1].timestamp()
    expected = [
        local.timestamp()
        for local in window
        if local.minute in minutes
        and local.hour in hours
        and local.month in months
        and combine([local.day in days, local.isoweekday() in weekdays or local.isoweekday() % 7 in weekdays])
        and (texts[1][0] == "*" or not local.fold)
        and local.timestamp() > after
    ]
    schedule = Cron(" ".join(texts))

    assert [fire for fire in upcoming(schedule, tz, after, len(expected) + 1) if fire <= until] == expected
    assert count_fires(schedule, tz, after, until) == len(expected)
    assert last_fire(schedule, tz, after, until) == max(expected, default=None)
    assert Cron(schedule.expression) == schedule


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("0 9 * * MON-fri", "00 09 * * 5,4,1-3"),
        ("0,15,30,45 * * * *", "*/15 */1 * * *"),
        ("0 9 1-31 jan-dec 3", "0 9 * * *"),
        ("0 9 * * fri-mon", "0 9 * * 1,5-7"),
        ("0 9 * * mon-sun", "0 9 * * 0-7"),
        ("0 22-2 * * *", "0 0-2,22,23 * * *"),
    ],
)
def test_two_spellings_of_one_cron_are_equal(one, other):
    assert Cron(one) == Cron(other)


@pytest.mark.parametrize(
    ("expression", "named"),
    [
        ("*/90 * * * *", "minute"),
        ("R 9 * * *", "minute"),
        ("0 24 * * *", "hour"),
        ("0 0 0 * *", "day of month"),
        ("0 0 * 13 *", "month"),
        ("0 0 * * 8", "day of week"),
        ("0 0 * *", "five"),
    ],
)
def test_a_bad_cron_is_refused_naming_the_field(expression, named):
    with pytest.raises(Refusal, match=named):
        Cron(expression)


def test_a_year_of_minutes_is_counted():
    start, end = utc("2027-01-01 00:00"), utc("2028-01-01 00:00")
    assert count_fires(Cron("* * * * *"), BERLIN, start, end) == 365 * 1440
    assert count_fires(Every(60, start), BERLIN, start - 500, end) == 365 * 1440


@settings(derandomize=True, deadline=None)
@given(st.integers(100, 10**8), st.integers(0, 10**9), st.integers(0, 10**4))
def test_every_keeps_its_grid_to_the_millisecond(period, offset, n):
    anchor = 1_800_000_000_000 + offset
    schedule = Every(period / 1000, anchor / 1000)
    this, following = ((anchor + k * period) / 1000 for k in (n, n + 1))
    assert next_fire(schedule, "UTC", this) == next_fire(schedule, "UTC", following - 0.001) == following
    assert count_fires(schedule, "UTC", 0, this) == n
    assert last_fire(schedule, "UTC", this, following) == following


def test_a_one_shot_fires_once_and_an_event_never_by_the_clock():
    assert upcoming(At(100), "UTC", 0, 3) == [100]
    assert (count_fires(At(100), "UTC", 0, 100), count_fires(At(100), "UTC", 100, 200)) == (1, 0)
    assert upcoming(After("a"), "UTC", 0, 3) == upcoming(Webhook(), "UTC", 0, 3) == []


def test_the_times_in_a_spring_gap_are_named():
    schedule, march = Cron("30 2 * * *"), utc("2027-03-01 00:00")
    assert passed_over(schedule, BERLIN, march, utc("2027-12-01 00:00")) == ["Sun 28 Mar 2027 02:30"]
    assert passed_over(schedule, BERLIN, march, utc("2027-03-28 00:59")) == []


def test_only_a_typed_wall_time_follows_the_job_to_another_zone():
    noon = utc("2027-06-01 12:00")
    assert rezone(At(noon, "2027-06-01T12:00"), BERLIN).instant == noon - 7200
    assert rezone(At(noon), BERLIN) == At(noon)
    with pytest.raises(Refusal, match="at 2027-03-28 03:30"):
        rezone(At(0, "2027-03-28T02:30"), BERLIN)


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        (Every(1800, 0), "every 30 minutes"),
        (Every(3600, 0), "every hour"),
        (Every(90, 0), "every 90 seconds"),
        (Cron("45 8 * * 1-5"), "weekdays at 08:45"),
        (Cron("0 9,17 * * *"), "daily at 09:00 and 17:00"),
        (Cron("0 18 * * mon,thu"), "every Monday and Thursday at 18:00"),
        (Cron("0 9 1 * *"), "monthly on day 1 at 09:00"),
        (Cron("0 9 14 3 *"), "yearly on 14 March at 09:00"),
        (Cron("*/15 9-17 * * 1-5"), "every 15 minutes from 09:00 to 17:45, weekdays"),
        (Cron("*/45 * * * *"), "hourly at :00 and :45"),
        (Cron("5 */2 * * *"), "every 2 hours from 00:05"),
        (Cron("0 8 13 * 5"), "every Friday and also on day 13 of the month at 08:00"),
        (Cron("0 8 */2 * 1"), "every Monday if on odd days of the month at 08:00"),
        (At(utc("2027-01-04 07:45")), "once, Mon 4 Jan 2027 08:45"),
        (After("standup"), "after standup"),
    ],
)
def test_a_schedule_in_words(schedule, words):
    assert describe(schedule, BERLIN) == words


@pytest.mark.parametrize("schedule", [Every(60, 1.5), Cron("0 9 * * mon"), At(5), After("a"), Webhook()])
def test_a_schedule_survives_json(schedule):
    adapter = TypeAdapter(Schedule)
    assert adapter.validate_json(adapter.dump_json(schedule)) == schedule
