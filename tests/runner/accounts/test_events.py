"""iCalendar text as events, and those in words."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.accounts.calendars.documents import coming_events, entries
from runner.accounts.calendars.event import midnight
from runner.accounts.calendars.ics import events_between
from runner.accounts.calendars.wording import agenda
from runner.run import Failure
from tests.support.radicale import ics, vevent

BERLIN = "Europe/Berlin"
WEEKLY = "DTSTART;TZID=America/New_York:20270104T090000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY"


def listed(*events, first="2027-03-08", days=28, tz=BERLIN):
    """The lines after the heading, less the days with no events."""
    first = date.fromisoformat(first)
    found = events_between([ics(*events)], midnight(first, tz), midnight(first + timedelta(days), tz), tz)
    lines = agenda(found, first, first + timedelta(days - 1), first, tz).splitlines()[1:]
    return [line for line in lines if not line.endswith("no events")]


def test_a_series_keeps_its_own_zones_time_while_the_clocks_change_on_different_days():
    assert listed(vevent("Sync", WEEKLY)) == [
        *("Today, Monday 2027-03-08:", "- 15:00–16:00 Sync", "Monday 2027-03-15:", "- 14:00–15:00 Sync"),
        *("Monday 2027-03-22:", "- 14:00–15:00 Sync", "Monday 2027-03-29:", "- 15:00–16:00 Sync"),
    ]


def test_occurrences_that_are_left_out_moved_or_cancelled():
    def instead_of(day, start, *more):
        when = f"DTSTART;TZID=America/New_York:{start}\nDURATION:PT1H"
        return vevent(
            "Late sync", when, f"RECURRENCE-ID;TZID=America/New_York:{day}T090000", *more, uid="Sync"
        )

    assert listed(
        vevent("Sync", WEEKLY, "EXDATE;TZID=America/New_York:20270308T090000"),
        instead_of("20270315", "20270316T110000", "LOCATION:Room 4\\, east"),
        instead_of("20270322", "20270322T090000", "STATUS:CANCELLED"),
        days=21,
    ) == ["Tuesday 2027-03-16:", "- 16:00–17:00 Late sync (Room 4, east)"]


@pytest.mark.parametrize("tz", ["Pacific/Kiritimati", "Pacific/Pago_Pago", BERLIN])
def test_all_day_and_floating_events_are_on_their_own_day_in_any_zone(tz):
    assert listed(
        vevent("Yesterday's", date(2027, 3, 7)),
        vevent("Birthday", date(1990, 3, 8), "RRULE:FREQ=YEARLY"),
        vevent("Trip", date(2027, 3, 6), "DTEND;VALUE=DATE:20270310"),
        vevent("Pills", "DTSTART:20270309T233000"),
        vevent("Too late", date(2027, 3, 10)),
        days=2,
        tz=tz,
    ) == [
        *("Today, Monday 2027-03-08:", "- All day until Tuesday 2027-03-09: Trip", "- All day: Birthday"),
        *("Tomorrow, Tuesday 2027-03-09:", "- All day: Trip", "- 23:30 Pills"),
    ]


def test_a_night_shift_and_outlooks_name_for_a_zone():
    shift = "DTSTART;TZID=W. Europe Standard Time:20270308T220000\nDURATION:PT8H"
    assert listed(vevent("Shift", shift, "DESCRIPTION:<p>Bring<br>keys</p>"), tz="UTC") == [
        *("Today, Monday 2027-03-08:", "- 21:00–Tuesday 2027-03-09 05:00 Shift", "  Bring keys"),
        *("Tomorrow, Tuesday 2027-03-09:", "- Until 05:00: Shift", "  Bring keys"),
    ]


@pytest.mark.parametrize(
    "when",
    [
        "DTSTART:2027-13-45",
        "LOCATION:no time at all",
        "DTSTART:20270308T100000Z\nRRULE:FREQ=SOMETIMES",
        "DTSTART:19700101T000000Z\nRRULE:FREQ=SECONDLY",
    ],
)
def test_a_damaged_or_hostile_event_is_counted_and_costs_no_other(when):
    assert listed(vevent("Bad", when), vevent("Good", date(2027, 3, 8))) == [
        *("Today, Monday 2027-03-08:", "- All day: Good"),
        "Left out: 1 event that could not be read.",
    ]


@pytest.mark.parametrize("text", ["<html>Sign in</html>", "", ics(vevent("Cut", date(2027, 3, 8)))[:-30]])
def test_what_is_no_whole_calendar_is_never_an_empty_one(text):
    with pytest.raises(Failure):
        events_between([text], 0, 2e9, BERLIN)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 300), st.integers(0, 9), st.text(":;=,\\\r\n TZ019é", max_size=6))
def test_any_damage_gives_events_or_a_plain_failure(place, cut, put):
    text = ics(vevent("Sync", WEEKLY, "EXDATE:20270315T130000Z", "LOCATION:Here"))
    try:
        found = events_between([text[:place] + put + text[place + cut :]], 1.8e9, 1.801e9, BERLIN).found
    except Failure:
        return
    assert all(each.start <= each.end and each.title for each in found)


def test_a_sparse_calendar_is_read_further_ahead_than_a_busy_one():
    today = datetime.now(ZoneInfo(BERLIN)).date()
    far = vevent("Holiday", today + timedelta(200))
    assert "Holiday" in coming_events(ics(far), BERLIN)
    assert "Holiday" not in coming_events(ics(far, vevent("Bins", today, "RRULE:FREQ=DAILY")), BERLIN)


def test_a_watch_sees_each_entry_once_and_no_stamp():
    assert entries(ics(vevent("Sync", WEEKLY, "EXDATE:20270111T140000Z")), BERLIN) == (
        "Mon 2027-01-04 15:00–16:00 Sync, repeats FREQ=WEEKLY, not on 2027-01-11"
    )


@pytest.mark.parametrize("ending", ["\n", "\r", "  \r\n"])
def test_lines_may_end_in_any_way(ending):
    text = (
        ics(vevent("Long FOLDtitle", date(2027, 3, 8), uid="a"))
        .replace("\r\n", ending)
        .replace("FOLD", "\r\n ")
    )
    assert [each.title for each in events_between([text], 0, 2e9, BERLIN).found] == ["Long title"]
