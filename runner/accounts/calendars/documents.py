"""An .ics page, file or attachment as text that is worth reading."""

import time
from dataclasses import replace
from datetime import timedelta

from runner.accounts.calendars.event import local, midnight
from runner.accounts.calendars.ics import entries_in, events_between
from runner.accounts.calendars.wording import agenda, hours, what

DAYS, AT_LEAST = 31, 10


def coming_events(text: str, tz: str) -> str:
    """A month of them. A sparse calendar, as of holidays, goes on for up to a year."""
    now = time.time()
    today = local(now, tz).date()
    last = today + timedelta(DAYS - 1)
    events = events_between([text], now, midnight(last + timedelta(1), tz), tz)
    if len(events.found) < AT_LEAST:
        last = today + timedelta(365)
        events = events_between([text], now, midnight(last + timedelta(1), tz), tz)
        if len(events.found) > AT_LEAST:
            last = events.found[AT_LEAST - 1].days(tz)[0]
            events = replace(events, found=tuple(each for each in events.found if each.days(tz)[0] <= last))
    return agenda(events, today, last, today, tz)


def entries(text: str, tz: str) -> str:
    """A line for each, past ones too. It changes only when an event does, so a watch can compare it."""
    lines = []
    for event, remarks in sorted(entries_in(text, tz)):
        day = event.days(tz)[0]
        lines.append(
            ", ".join(filter(None, [f"{day:%a} {day} {hours(event, day, tz)} {what(event)}", remarks]))
        )
    return "\n".join(lines) or "No events."
