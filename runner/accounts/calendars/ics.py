"""The events of iCalendar text, with recurrences, exceptions and zones worked out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import recurring_ical_events
from icalendar import Calendar, Component

from runner.accounts.calendars.event import Event, Events, local, midnight
from runner.run import Failure
from runner.web.document import Document
from runner.web.page import plain
from runner.words import one_line

TITLE_CHARS, NOTES_CHARS = 200, 300
_HTML = re.compile(r"</\w+>|<br\b")
_MARGIN = 86_400  # for all-day and floating times, which the library takes in a zone of its choosing


def events_between(
    texts: Iterable[str], start: float, end: float, tz: str, owner: Collection[str] = ()
) -> Events:
    """Those that are not over at `start`, and begin before `end`. `owner` is the addresses that invitations go to."""
    found: dict[Event, Event] = {}
    damaged = 0
    for series in (series for text in texts for series in _series_in(text)):
        try:
            occurrences = list(_occurrences(series, start, end, tz, owner))
        except Exception:  # a bad date or rule can make the libraries raise anything
            damaged += 1
            continue
        for each in occurrences:
            if each.start < end and (each.end > start or each.start >= start):
                found.setdefault(replace(each, uid="", notes=""), each)  # it may be in two calendars
    return Events(tuple(sorted(found.values())), damaged)


def entries_in(text: str, tz: str) -> Iterator[tuple[Event, str]]:
    """Each event as it is written down, and how it repeats or that it is cancelled. No clock changes these."""
    for component in (each for series in _series_in(text) for each in series.subcomponents):
        with suppress(Exception):
            rule, left_out = component.get("RRULE"), getattr(component, "exdates", ())
            remarks = ["cancelled"] * _is_cancelled(component)
            remarks += [f"repeats {rule.to_ical().decode()}"] if rule else []
            remarks += [f"not on {day:%Y-%m-%d}" for day in left_out]
            yield _event(component, tz), ", ".join(remarks)


def _series_in(text: str) -> Iterator[Calendar]:
    """A calendar for each event with its exceptions, so that a damaged one costs no other."""
    if not Document(text).is_calendar:
        raise Failure("That is no calendar. It may be a login page: check the address.")
    calendars: list[Any] = []
    with suppress(Exception):
        calendars = Calendar.from_ical(_tidied(text).encode(errors="replace"), multiple=True)
    if not calendars:
        raise Failure("The calendar is cut off, or too damaged to read. Check the source.")
    for calendar in calendars:
        by_uid: dict[str, Calendar] = defaultdict(Calendar)
        for number, component in enumerate(calendar.walk("VEVENT")):
            by_uid[str(component.get("UID") or f" {number}")].add_component(component)
        for series in by_uid.values():
            if _is_zone(zone := str(calendar.get("X-WR-TIMEZONE", ""))):
                series["X-WR-TIMEZONE"] = zone
            series["X-WR-CALNAME"] = calendar.get("X-WR-CALNAME", "")
            yield series


def _tidied(text: str) -> str:
    """Without the spaces that an editor leaves at a line's end. Before a folded line they are text."""
    lines = re.split(r"\n(?![ \t])", re.sub(r"\r\n?", "\n", text.lstrip("\ufeff \t\r\n")))
    return "\r\n".join(line.rstrip() for line in lines)


def _is_zone(name: str) -> bool:
    with suppress(LookupError, ValueError, OSError):
        return bool(name and ZoneInfo(name))
    return False


def _occurrences(
    series: Calendar, start: float, end: float, tz: str, owner: Collection[str]
) -> Iterator[Event]:
    # Google names a person's calendar after their address.
    own = {_address(each) for each in (*owner, series["X-WR-CALNAME"])} - {""}
    for component in series.subcomponents:
        # Anyone can send an invitation, and such a rule would take hours to unfold.
        rule = component.get("RRULE")
        for each in rule if isinstance(rule, list) else filter(None, [rule]):
            often = len(each.get("BYMINUTE", "0")) * len(each.get("BYSECOND", "0")) > 12
            if often or {"SECONDLY", "MINUTELY"} & set(each.get("FREQ", ())):
                raise ValueError("it repeats too often")
    query = recurring_ical_events.of(series)
    for occurrence in query.between(local(start - _MARGIN, tz), local(end + _MARGIN, tz)):
        if not (_is_cancelled(occurrence) or _is_declined(occurrence, own)):
            yield _event(occurrence, tz)


def _is_cancelled(component: Component) -> bool:
    return str(component.get("STATUS", "")).upper() == "CANCELLED"


def _is_declined(component: Component, own: set[str]) -> bool:
    invited = component.get("ATTENDEE", [])
    answers = {
        str(each.params.get("PARTSTAT", "")).upper()
        for each in (invited if isinstance(invited, list) else [invited])
        if own & {_address(each), _address(each.params.get("EMAIL", ""))}
    }
    return answers == {"DECLINED"}


def _address(written: object) -> str:
    return str(written).strip().casefold().removeprefix("mailto:")


def _event(component: Any, tz: str) -> Event:
    first, last = component.start, component.end
    all_day = not isinstance(first, datetime)
    start, end = _instant(first, tz), _instant(last, tz)
    notes = _text(component, "DESCRIPTION")
    return Event(
        start=start,
        end=max(end, midnight(first + timedelta(days=1), tz) if all_day else start),
        title=one_line(_text(component, "SUMMARY"), TITLE_CHARS) or "(no title)",
        all_day=all_day,
        place=one_line(_text(component, "LOCATION"), TITLE_CHARS),
        notes=one_line(plain(notes) if _HTML.search(notes) else notes, NOTES_CHARS),
        uid=_text(component, "UID")[:TITLE_CHARS],
    )


def _text(component: Component, name: str) -> str:
    value = component.get(name, "")
    return str(value[0] if isinstance(value, list) else value)[: 10 * NOTES_CHARS]


def _instant(when: date, tz: str) -> float:
    if not isinstance(when, datetime):
        return midnight(when, tz)
    return when.replace(tzinfo=when.tzinfo or ZoneInfo(tz)).timestamp()
