"""Each user's preferences: their zone, their quiet hours and their check-in."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo


@dataclass(frozen=True, slots=True, kw_only=True)
class Person:
    """Times of day are minutes from midnight."""

    tz: str | None = None
    quiet: tuple[int, int] | None = None
    checkin: int | None = None
    last_checkin: float = 0

    def __post_init__(self) -> None:
        ZoneInfo(self.tz or "UTC")  # so that a stored zone that is unknown reads as damage

    def quiet_until(self, now: float, default_tz: str) -> float | None:
        """When the quiet hours end, if they are on now."""
        if self.quiet is None:
            return None
        starts, ends = (next_time_of_day(minute, self.tz or default_tz, now) for minute in self.quiet)
        return ends if ends < starts else None


def next_time_of_day(minute: int, tz: str, after: float) -> float:
    """Unlike a job's fire, a time in the spring gap is not passed over: quiet hours must end."""
    zone = ZoneInfo(tz)
    today = datetime.fromtimestamp(after, zone).date()
    days = (today + timedelta(days=offset) for offset in range(3))
    instants = (datetime.combine(day, time(*divmod(minute, 60)), zone).timestamp() for day in days)
    return next(instant for instant in instants if instant > after)
