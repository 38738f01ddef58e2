from datetime import datetime

import pytest

from commands.grammar import parse_count, parse_duration, parse_when, parse_zone, when_text
from scheduler.model.refusal import Refusal
from scheduler.schedules.schedule import After, At, Cron, Every, Webhook

BERLIN = "Europe/Berlin"


def utc(text):
    return datetime.fromisoformat(text + "Z").timestamp()


NOW = utc("2027-01-01 12:00")


@pytest.mark.parametrize(
    ("text", "schedule", "written"),
    [
        ("every 90s", Every(90, NOW), "every 1m30s"),
        ("Every 6 Hours", Every(21600, NOW), "every 6h"),
        ("every hour", Every(3600, NOW), "every 1h"),
        ("in 1h30m", At(NOW + 5400), "at 2027-01-01T13:30:00Z"),
        ("in 90 minutes", At(NOW + 5400), "at 2027-01-01T13:30:00Z"),
        ("in 0.5s", At(NOW + 0.5), "at 2027-01-01T12:00:00.500Z"),
        ("at 18:30", At(utc("2027-01-01 17:30"), "2027-01-01T18:30"), "at 2027-01-01 18:30"),
        ("at 13:00", At(utc("2027-01-02 12:00"), "2027-01-02T13:00"), "at 2027-01-02 13:00"),
        ("at 2027-07-04T6:30", At(utc("2027-07-04 04:30"), "2027-07-04T06:30"), "at 2027-07-04 06:30"),
        ("at 2027-10-31 02:30", At(utc("2027-10-31 00:30"), "2027-10-31T02:30"), "at 2027-10-31 02:30"),
        ("at 2027-12-25 09:00 -05:00", At(utc("2027-12-25 14:00")), "at 2027-12-25T14:00:00Z"),
        ("cron 0 8 * * *", Cron("0 8 * * *"), "daily 08:00"),
        ("weekdays 8:45", Cron("45 8 * * 1-5"), "weekdays 08:45"),
        ("weekly Thursday,mon 18:00", Cron("0 18 * * 1,4"), "weekly mon,thu 18:00"),
        ("monthly 15,1 9:00", Cron("0 9 1,15 * *"), "monthly 1,15 09:00"),
        ("yearly 3-14 09:00", Cron("0 9 14 3 *"), "yearly 03-14 09:00"),
        ("cron 0 8 13 * fri", Cron("0 8 13 * 5"), "cron 0 8 13 * 5"),
        ("cron 0 8 1 1,7 *", Cron("0 8 1 1,7 *"), "cron 0 8 1 1,7 *"),
        ("after Standup", After("standup"), "after standup"),
        ("on webhook", Webhook(), "on webhook"),
        ("on GitHub pull_request.opened", Webhook("pull_request.opened"), "on github pull_request.opened"),
    ],
)
def test_a_schedule_is_read_and_written_back(text, schedule, written):
    assert parse_when(text, BERLIN, NOW) == schedule == parse_when(written, BERLIN, NOW)
    assert when_text(schedule, BERLIN) == written


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("every 30s", "60 s"),
        ("every 0m", "more than zero"),
        ("every 99999w", "ten years"),
        ("cron 0 0 30 2 *", "never fires"),
        ("cron 0 0 9 * * *", "six"),
        ("daily 25:00", "not a time"),
        ("monthly 32 09:00", "not a day"),
        ("at 2026-12-31 09:00", "has passed"),
        ("at 2027-03-28 02:30", "does not exist"),
        ("at 2027-02-30 09:00", "not on the calendar"),
        ("at 03/04/2031 09:00", "Which do you mean"),
    ],
)
def test_a_schedule_that_cannot_work_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        parse_when(text, BERLIN, NOW)


def test_the_floor_is_the_callers_and_holds_for_cron_too():
    assert parse_when("every 2s", BERLIN, NOW, floor=1) == Every(2, NOW)
    assert parse_when("cron */5 * * * *", BERLIN, NOW, floor=300) == Cron("*/5 * * * *")
    with pytest.raises(Refusal, match="every 5m"):
        parse_when("cron 0,58 * * * *", BERLIN, NOW, floor=300)


def test_small_values():
    assert [parse_duration(text) for text in ("1h 30m", "1.5H", "2 weeks")] == [5400, 5400, 1209600]
    assert [parse_count(text) for text in ("0", "50K", "1.5m", "50,000")] == [0, 50_000, 1_500_000, 50_000]
    assert [parse_zone(text) for text in ("utc", "ASIA/kolkata")] == ["UTC", "Asia/Kolkata"]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (parse_duration, "1m 1m"),
        (parse_duration, "-5m"),
        (parse_count, "1,5"),
        (parse_zone, "../UTC"),
        (parse_zone, "UTC+2"),
    ],
)
def test_a_doubtful_value_is_refused(read, text):
    with pytest.raises(Refusal):
        read(text)
