"""An event as a plain value. Instants are seconds since the epoch."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

ALL_DAY_RINGS_AT = time(9)


@dataclass(frozen=True, slots=True, order=True)
class Event:
    """One occurrence. An all-day event runs from midnight to midnight in the zone that it was read in."""

    start: float
    end: float
    title: str
    all_day: bool = False
    place: str = ""
    notes: str = ""
    uid: str = ""

    def days(self, tz: str) -> tuple[date, date]:
        """Its first and its last."""
        return local(self.start, tz).date(), local(max(self.start, self.end - 1), tz).date()

    def reminder_at(self, lead: float, tz: str) -> float:
        """Nobody wants to hear of a birthday at a quarter to midnight."""
        if not self.all_day:
            return self.start - lead
        day = self.days(tz)[0] - timedelta(days=lead // 86_400)
        return datetime.combine(day, ALL_DAY_RINGS_AT, ZoneInfo(tz)).timestamp()


@dataclass(frozen=True, slots=True)
class Events:
    found: tuple[Event, ...] = ()  # in order
    damaged: int = 0  # events that could not be read, and so may fall on any day


def local(instant: float, tz: str) -> datetime:
    return datetime.fromtimestamp(instant, ZoneInfo(tz))


def midnight(day: date, tz: str) -> float:
    return datetime.combine(day, time(), ZoneInfo(tz)).timestamp()
