"""When a cron expression fires in a zone.

croniter walks the calendar, without a zone: given one, it fires in the spring gap and twice in autumn.
The times of each day that it finds are then placed in the zone here.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from scheduler.schedules.cron_fields import DAY, WEEKDAY, Pattern, Values

# The longest wait of a cron that does fire is 40 years, for 29 February on a given weekday.
_HORIZON_YEARS = 41
_HORIZON = _HORIZON_YEARS * 366 * 86400


def instants(wall: datetime, tz: str) -> list[float]:
    """When clocks in `tz` show `wall`: never in a spring gap, twice in a repeated hour, else once."""
    first, second = (wall.replace(tzinfo=ZoneInfo(tz), fold=fold).timestamp() for fold in (0, 1))
    return [] if first > second else sorted({first, second})


def next_fire(pattern: Pattern, tz: str, after: float) -> float | None:
    for day in _days(pattern, tz, after, after + _HORIZON):
        start, offsets = _fires_on(pattern, tz, day)
        index = bisect_right(offsets, after - start)
        if index < len(offsets):
            return start + offsets[index]
    return None


def tally(pattern: Pattern, tz: str, after: float, until: float) -> tuple[int, float | None]:
    """The number of fires in (after, until], and the last of them."""
    count, last = 0, None
    for day in _days(pattern, tz, after, until):
        start, offsets = _fires_on(pattern, tz, day)
        low, high = bisect_right(offsets, after - start), bisect_right(offsets, until - start)
        if low < high:
            count, last = count + high - low, start + offsets[high - 1]
    return count, last


def passed_over(pattern: Pattern, tz: str, after: float, until: float) -> list[datetime]:
    first, last = (_wall(instant, tz) for instant in (after, until))
    return [
        wall
        for day in _days(pattern, tz, after, until)
        if _steady_midnight(tz, day) is None
        for wall in _walls(pattern, day)
        if first < wall <= last and not instants(wall, tz)
    ]


def _wall(instant: float, tz: str) -> datetime:
    return datetime.fromtimestamp(instant, ZoneInfo(tz)).replace(tzinfo=None)


def _walls(pattern: Pattern, day: date) -> list[datetime]:
    return [datetime.combine(day, time(hour, minute)) for hour in pattern.hours for minute in pattern.minutes]


def _fires_on(pattern: Pattern, tz: str, day: date) -> tuple[float, Sequence[float]]:
    """A day's fires in order, as an instant and offsets from it."""
    midnight = _steady_midnight(tz, day)
    return (0.0, _fires_as_clocks_change(pattern, tz, day)) if midnight is None else (midnight, pattern.times)


@lru_cache(maxsize=1024)
def _fires_as_clocks_change(pattern: Pattern, tz: str, day: date) -> list[float]:
    passes = 2 if pattern.keeps_rhythm else 1
    return sorted(instant for wall in _walls(pattern, day) for instant in instants(wall, tz)[:passes])


@lru_cache(maxsize=4096)
def _steady_midnight(tz: str, day: date) -> float | None:
    """The start of a day, or None if the clocks change on it."""
    first = datetime.combine(day, time(0, 0), ZoneInfo(tz))
    last = datetime.combine(day, time(23, 59, fold=1), ZoneInfo(tz))
    return first.timestamp() if first.utcoffset() == last.utcoffset() else None


def _days(pattern: Pattern, tz: str, after: float, until: float) -> Iterator[date]:
    choices = [(pattern.days, pattern.weekdays)]
    if pattern.either_day:
        choices = [(pattern.days, WEEKDAY.all), (DAY.all, pattern.weekdays)]
    day, last = _wall(after, tz).date() - timedelta(days=1), _wall(until, tz).date()
    while True:
        found = (_next_day(days, pattern.months, weekdays, day) for days, weekdays in choices)
        day = min(filter(None, found), default=date.max)
        if day > last:
            return
        yield day


@lru_cache(maxsize=16384)
def _next_day(days: Values, months: Values, weekdays: Values, after: date) -> date | None:
    from croniter import CroniterBadDateError, croniter  # slow to import, and only crons need it

    lists = " ".join(",".join(map(str, values)) for values in (days, months, weekdays))
    start = datetime.combine(after, time())
    calendar = croniter(f"0 0 {lists}", start, day_or=False, max_years_between_matches=_HORIZON_YEARS)
    try:
        return calendar.get_next(datetime).date()
    except CroniterBadDateError:
        return None
