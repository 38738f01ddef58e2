"""Some days of a job's calendar."""

import time
from dataclasses import dataclass
from datetime import date, timedelta

from runner.accounts.calendars.event import Events, local, midnight
from runner.accounts.calendars.wording import agenda
from runner.accounts.lookup import calendar_of
from runner.run import Run

WEEK = 8  # today, and seven more
MOST_DAYS = 366


@dataclass(frozen=True, slots=True)
class Days:
    events: Events
    text: str


async def read_days(run: Run, name: str, days: int = WEEK, first: date | None = None) -> Days:
    """Without a first day, what is over is left out."""
    from runner.accounts.calendars.reading import read_events

    now, tz = time.time(), run.spec.tz
    today = local(now, tz).date()
    start, first = (midnight(first, tz), first) if first else (now, today)
    events = await read_events(calendar_of(run, name), start, midnight(first + timedelta(days), tz), tz)
    return Days(events, agenda(events, first, first + timedelta(days - 1), today, tz))
