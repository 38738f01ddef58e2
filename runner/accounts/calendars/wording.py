"""Events in words. Code says which day is today or tomorrow, since a small model cannot work that out."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from runner.accounts.calendars.event import Event, Events, local
from runner.words import plural

MOST_LISTED = 300
_NEAR = {0: "Today", 1: "Tomorrow"}


def agenda(events: Events, first: date, last: date, today: date, tz: str) -> str:
    lines = [f"{plural(len(events.found), 'event')} from {first} to {last}, with times in {tz}."]
    for day, of_day in by_day(events.found[:MOST_LISTED], first, last, tz).items():
        lines.append(f"{day_name(day, today)} {day}:{'' if of_day else ' no events'}")
        for event in of_day:
            lines.append(f"- {hours(event, day, tz)} {what(event)}")
            lines += [f"  {event.notes}"] if event.notes else []
    if len(events.found) > MOST_LISTED:
        lines.append(f"Only the first {MOST_LISTED} are listed.")
    return "\n".join(filter(None, [*lines, damage(events.damaged)]))


def by_day(events: Iterable[Event], first: date, last: date, tz: str) -> dict[date, list[Event]]:
    """The first two days are always there, each with all that lasts into it."""
    days: dict[date, list[Event]] = defaultdict(
        list, {day: [] for day in (first, min(first + timedelta(1), last))}
    )
    near = list(days)
    for event in events:
        begins, ends = event.days(tz)
        for day in {begins, *near}:
            if first <= day <= last and begins <= day <= ends:
                days[day].append(event)
    return dict(sorted(days.items()))


def day_name(day: date, today: date) -> str:
    near = _NEAR.get((day - today).days)
    return f"{near}, {day:%A}" if near else f"{day:%A}"


def hours(event: Event, day: date, tz: str) -> str:
    """As it is listed under `day`."""
    start, end = local(event.start, tz), local(event.end, tz)
    begins, ends = event.days(tz)
    if event.all_day:
        return "All day" + f" until {ends:%A} {ends}" * (ends > day) + ":"
    until = f"{end:%H:%M}" if ends == day else f"{end:%A %Y-%m-%d %H:%M}"
    if begins < day:
        return f"Until {until}:"
    return f"{start:%H:%M}" + f"–{until}" * (event.end > event.start)


def what(event: Event) -> str:
    return f"{event.title} ({event.place})" if event.place else event.title


def damage(count: int) -> str:
    return f"Left out: {plural(count, 'event')} that could not be read." if count else ""
