"""When some times of day, on some days of the calendar, fire in a zone.

croniter walks the calendar, without a zone: given one, it fires in the spring gap and twice in autumn.
The times of each day that it finds are then placed in the zone here.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

# The longest wait of a cron that does fire is 40 years, for 29 February on a given weekday.
_HORIZON_YEARS = 41
_HORIZON = _HORIZON_YEARS * 366 * 86400
_ONE_DAY = timedelta(days=1)

Unit = Literal["day", "week", "month"]


@dataclass(frozen=True, eq=False, slots=True)  # hashed by identity, which keeps the caches cheap
class Timetable:
    times: tuple[int, ...]  # seconds from midnight, in order
    days: tuple[str, ...]  # each is a cron's last three fields, all of which must match; one such is enough
    keeps_rhythm: bool = False  # it fires in both passes of a repeated hour
    start: date | None = None
    every: int = 1  # it fires in the unit that holds `start`, and in every so many from there
    unit: Unit = "day"


def instants(wall: datetime, tz: str) -> list[float]:
    """When clocks in `tz` show `wall`: never in a spring gap, twice in a repeated hour, else once."""
    first, second = (wall.replace(tzinfo=ZoneInfo(tz), fold=fold).timestamp() for fold in (0, 1))
    return [] if first > second else sorted({first, second})


def next_fire(table: Timetable, tz: str, after: float) -> float | None:
    for day in _days(table, tz, after, after + _HORIZON):
        start, offsets = _fires_on(table, tz, day)
        index = bisect_right(offsets, after - start)
        if index < len(offsets):
            return start + offsets[index]
    return None


def tally(table: Timetable, tz: str, after: float, until: float) -> tuple[int, float | None]:
    """The number of fires in (after, until], and the last of them."""
    count, last = 0, None
    for day in _days(table, tz, after, until):
        start, offsets = _fires_on(table, tz, day)
        low, high = bisect_right(offsets, after - start), bisect_right(offsets, until - start)
        if low < high:
            count, last = count + high - low, start + offsets[high - 1]
    return count, last


def passed_over(table: Timetable, tz: str, after: float, until: float) -> list[datetime]:
    first, last = (wall_time(instant, tz) for instant in (after, until))
    return [
        wall
        for day in _days(table, tz, after, until)
        if _steady_midnight(tz, day) is None
        for wall in _walls(table, day)
        if first < wall <= last and not instants(wall, tz)
    ]


def wall_time(instant: float, tz: str) -> datetime:
    return datetime.fromtimestamp(instant, ZoneInfo(tz)).replace(tzinfo=None)


def _walls(table: Timetable, day: date) -> list[datetime]:
    return [datetime.combine(day, time()) + timedelta(seconds=seconds) for seconds in table.times]


def _fires_on(table: Timetable, tz: str, day: date) -> tuple[float, Sequence[float]]:
    """A day's fires in order, as an instant and offsets from it."""
    midnight = _steady_midnight(tz, day)
    return (0.0, _fires_as_clocks_change(table, tz, day)) if midnight is None else (midnight, table.times)


@lru_cache(maxsize=1024)
def _fires_as_clocks_change(table: Timetable, tz: str, day: date) -> list[float]:
    passes = 2 if table.keeps_rhythm else 1
    return sorted(instant for wall in _walls(table, day) for instant in instants(wall, tz)[:passes])


@lru_cache(maxsize=4096)
def _steady_midnight(tz: str, day: date) -> float | None:
    """The start of a day, or None if the clocks change on it."""
    first = datetime.combine(day, time(0, 0), ZoneInfo(tz))
    last = datetime.combine(day, time(23, 59, fold=1), ZoneInfo(tz))
    return first.timestamp() if first.utcoffset() == last.utcoffset() else None


def _days(table: Timetable, tz: str, after: float, until: float) -> Iterator[date]:
    day, last = max(wall_time(after, tz).date(), table.start or date.min), wall_time(until, tz).date()
    while (day := first_day(table, day)) <= last:
        if (turn := _next_turn(table, day)) == day:
            yield day
        day = max(turn, day + _ONE_DAY)


def first_day(table: Timetable, earliest: date) -> date:
    """The first that is one of its days, whether or not it is that week's turn. `date.max` if none is."""
    return min(filter(None, (_next_day(days, earliest - _ONE_DAY) for days in table.days)), default=date.max)


def _next_turn(table: Timetable, day: date) -> date:
    """The day itself if its day, week or month has its turn, or else the start of the next that has."""
    start = table.start
    if start is None or table.every == 1:
        return day
    if table.unit == "month":
        wait = ((start.year - day.year) * 12 + start.month - day.month) % table.every
        years, month = divmod(day.month - 1 + wait, 12)
        return date(day.year + years, month + 1, 1) if wait else day
    if table.unit == "week":
        monday = day - timedelta(days=day.weekday())
        wait = (start - monday).days // 7 % table.every
        return monday + timedelta(weeks=wait) if wait else day
    return day + timedelta(days=(start - day).days % table.every)


@lru_cache(maxsize=16384)
def _next_day(days: str, after: date) -> date | None:
    if days == "* * *":
        return after + _ONE_DAY
    from croniter import CroniterBadDateError, croniter  # slow to import, and only crons need it

    start = datetime.combine(after, time())
    calendar = croniter(f"0 0 {days}", start, day_or=False, max_years_between_matches=_HORIZON_YEARS)
    try:
        return calendar.get_next(datetime).date()
    except CroniterBadDateError:
        return None
