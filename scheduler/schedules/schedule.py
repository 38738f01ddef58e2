"""The kinds of schedule, and when each one fires. Time is always passed in."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Literal
from zoneinfo import ZoneInfo

from scheduler.model.refusal import Refusal
from scheduler.notifications.words import clock, plural, series
from scheduler.schedules import cron_fields, timetable
from scheduler.schedules.cron_fields import DAY, MONTH, WEEKDAY
from scheduler.schedules.timetable import Timetable, Unit, wall_time

_UNITS = (("week", 604800), ("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
MINUTES_A_DAY = 1440


@dataclass(frozen=True, slots=True)
class Every:
    """Fires at anchor + n * seconds, for n from 1."""

    seconds: float
    anchor: float
    by_the_clock: bool = False  # whole days, which keep the anchor's time of day when the clocks change
    kind: Literal["every"] = "every"

    def fire(self, n: int) -> float:
        return round(self.anchor + n * self.seconds, 3)

    def fires_until(self, instant: float) -> int:
        # The division can land a hair to either side of a fire, so the nearest fire itself decides.
        n = round((instant - self.anchor) / self.seconds)
        return max(0, n if self.fire(n) <= instant else n - 1)


@dataclass(frozen=True, slots=True)
class Cron:
    expression: str  # kept in normal form, so that two spellings of one schedule are equal
    start: date | None = None
    kind: Literal["cron"] = "cron"

    def __post_init__(self) -> None:
        object.__setattr__(self, "expression", _normal_form(self.expression))

    @property
    def pattern(self) -> cron_fields.Pattern:
        return cron_fields.read(self.expression)


@dataclass(frozen=True, slots=True)
class Calendar:
    """What no cron can say. Here a monthly day that a month lacks falls on that month's last."""

    days: str  # a cron's last three fields
    minutes: tuple[int, ...]  # from midnight, in order
    start: date | None = None
    every: int = 1  # units, counted from the one that holds `start`
    unit: Unit = "day"
    kind: Literal["calendar"] = "calendar"

    def __post_init__(self) -> None:
        object.__setattr__(self, "days", self.pattern.expression.removeprefix("0 0 "))
        if not self.minutes or self.every < 1:
            raise ValueError("it has no fires")

    @property
    def pattern(self) -> cron_fields.Pattern:
        """Of its days alone."""
        return cron_fields.read(f"0 0 {self.days}")


@dataclass(frozen=True, slots=True)
class At:
    instant: float
    local: str | None = None  # the wall time, if it was typed without an offset: it follows the job's zone
    kind: Literal["at"] = "at"


@dataclass(frozen=True, slots=True)
class After:
    job: str
    kind: Literal["after"] = "after"


@dataclass(frozen=True, slots=True)
class Webhook:
    event: str | None = None  # None: any signed request; else a GitHub event such as `issues.opened`
    kind: Literal["webhook"] = "webhook"


@dataclass(frozen=True, slots=True)
class OnCalendar:
    """For each event of the job's calendars."""

    kind: Literal["on_calendar"] = "on_calendar"


Schedule = Every | Cron | Calendar | At | After | Webhook | OnCalendar


@lru_cache(maxsize=16384)
def _normal_form(expression: str) -> str:
    return cron_fields.read(expression).expression


@lru_cache(maxsize=16384)
def timetable_of(schedule: Schedule, tz: str) -> Timetable | None:
    """None for a schedule that the wall clock has no part in."""
    match schedule:
        case Cron():
            pattern = schedule.pattern
            return Timetable(pattern.times, pattern.day_choices, pattern.keeps_rhythm, schedule.start)
        case Calendar(_, minutes, start, every, unit):
            days = schedule.pattern.day_choices + (("L 2 *",) if outlasts_february(schedule.pattern) else ())
            return Timetable(tuple(60 * minute for minute in minutes), days, False, start, every, unit)
        case Every(seconds, anchor, by_the_clock=True):
            wall, count = wall_time(anchor, tz), round(seconds / 86400)
            times = (wall.hour * 3600 + wall.minute * 60 + wall.second,)
            return Timetable(times, ("* * *",), start=wall.date() + timedelta(days=count), every=count)
    return None


def outlasts_february(pattern: cron_fields.Pattern) -> bool:
    """Whether it names the 29th or the 30th of each month. The 31st is written as the last."""
    monthly = (pattern.months, pattern.weekdays) == (MONTH.all, WEEKDAY.all) and pattern.days != DAY.all
    return monthly and bool({29, 30} & {*pattern.days})


def as_window(minutes: tuple[int, ...]) -> tuple[int, int, int] | None:
    """The step, the first and the last of five or more evenly spaced times, which may pass midnight."""
    if len(minutes) < 5:
        return None
    gaps = [(later - earlier) % MINUTES_A_DAY for earlier, later in pairwise((minutes[-1], *minutes))]
    step = sorted(gaps)[len(gaps) // 2]
    breaks = [index for index, gap in enumerate(gaps) if gap != step] or [0]
    return (step, minutes[breaks[0]], minutes[breaks[0] - 1]) if len(breaks) == 1 else None


def clock_text(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def next_fire(schedule: Schedule, tz: str, after: float) -> float | None:
    """The first fire strictly after `after`. None if there is no more, or if no clock drives it."""
    if table := timetable_of(schedule, tz):
        return timetable.next_fire(table, tz, after)
    match schedule:
        case Every():
            return schedule.fire(schedule.fires_until(after) + 1)
        case At(instant) if instant > after:
            return instant
    return None


def upcoming(schedule: Schedule, tz: str, after: float, count: int) -> list[float]:
    fires: list[float] = []
    while len(fires) < count and (fire := next_fire(schedule, tz, after)) is not None:
        fires.append(after := fire)
    return fires


def count_fires(schedule: Schedule, tz: str, after: float, until: float) -> int:
    """How many fires fall in (after, until]."""
    return _tally(schedule, tz, after, until)[0]


def last_fire(schedule: Schedule, tz: str, after: float, until: float) -> float | None:
    """The last fire in (after, until]."""
    return _tally(schedule, tz, after, until)[1]


def _tally(schedule: Schedule, tz: str, after: float, until: float) -> tuple[int, float | None]:
    if table := timetable_of(schedule, tz):
        return timetable.tally(table, tz, after, until)
    match schedule:
        case Every() if (last := schedule.fires_until(until)) > (before := schedule.fires_until(after)):
            return last - before, schedule.fire(last)
        case At(instant) if after < instant <= until:
            return 1, instant
    return 0, None


def passed_over(schedule: Schedule, tz: str, after: float, until: float) -> list[str]:
    """The local times in (after, until] that would have fired, had the clocks not jumped over them."""
    table = timetable_of(schedule, tz)
    return [_date_in_words(wall) for wall in timetable.passed_over(table, tz, after, until)] if table else []


def at_wall_time(wall: datetime, tz: str) -> At:
    """The first time that clocks in `tz` show `wall`. Refused if they never do."""
    found = timetable.instants(wall, tz)
    if not found:
        later = datetime.fromtimestamp(wall.replace(tzinfo=ZoneInfo(tz)).timestamp(), ZoneInfo(tz))
        raise Refusal(
            "invalid",
            f"{_date_in_words(wall)} does not exist in {tz}: the clocks go forward then. "
            f"Use `at {later:%Y-%m-%d %H:%M}`",
        )
    return At(found[0], f"{wall:%Y-%m-%d}T{clock(wall)}")


def rezone(schedule: Schedule, tz: str) -> Schedule:
    """The schedule of a job that moves to `tz`: a typed wall time stays that wall time."""
    if isinstance(schedule, At) and schedule.local:
        return at_wall_time(datetime.fromisoformat(schedule.local), tz)
    return schedule


def describe(schedule: Schedule, tz: str) -> str:
    match schedule:
        case Every(seconds, anchor, by_the_clock=True):
            return f"{_every_in_words(seconds)} at {wall_time(anchor, tz):%H:%M}"
        case Every(seconds):
            return _every_in_words(seconds)
        case Cron():
            return schedule.pattern.words + _start_in_words(schedule.start)
        case Calendar():
            return _calendar_in_words(schedule) + _start_in_words(schedule.start)
        case At(instant):
            return f"once, {_date_in_words(datetime.fromtimestamp(instant, ZoneInfo(tz)))}"
        case After(job):
            return f"after {job}"
        case Webhook(event):
            return f"on GitHub's {event}" if event else "on a webhook"
        case OnCalendar():
            return "for each event of its calendar"


def _every_in_words(seconds: float) -> str:
    for unit, size in _UNITS:
        if seconds % size == 0:
            return "every " + plural(int(seconds // size), unit).removeprefix("1 ")
    return f"every {seconds:g} seconds"


def _calendar_in_words(schedule: Calendar) -> str:
    days = schedule.pattern.days_in_words
    if schedule.every > 1:
        which = (
            days.removeprefix("every ").removeprefix("monthly ").removeprefix("yearly ").removeprefix("on ")
        )
        days = f"every {plural(schedule.every, schedule.unit)}" + (f" on {which}" if which else "")
    if outlasts_february(schedule.pattern):
        days += " (or February's last)"
    if not (window := as_window(schedule.minutes)):
        return f"{days or 'daily'} at {series([clock_text(minute) for minute in schedule.minutes])}"
    step, first, last = window
    rhythm = f"{_every_in_words(60 * step)} from {clock_text(first)} to {clock_text(last)}"
    return f"{rhythm}, {days}" if days else rhythm


def _start_in_words(start: date | None) -> str:
    return f", from {start:%a} {start.day} {start:%b %Y}" if start else ""


def _date_in_words(local: datetime) -> str:
    return f"{local:%a} {local.day} {local:%b %Y %H:%M}"
