"""The kinds of schedule, and when each one fires. Time is always passed in."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from scheduler.model.refusal import Refusal
from scheduler.notifications.words import clock, plural
from scheduler.schedules import cron, cron_fields

_UNITS = (("week", 604800), ("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


@dataclass(frozen=True, slots=True)
class Every:
    """Fires at anchor + n * seconds, for n from 1."""

    seconds: float
    anchor: float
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
    kind: Literal["cron"] = "cron"

    def __post_init__(self) -> None:
        object.__setattr__(self, "expression", _normal_form(self.expression))

    @property
    def pattern(self) -> cron_fields.Pattern:
        return cron_fields.read(self.expression)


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


Schedule = Every | Cron | At | After | Webhook


@lru_cache(maxsize=16384)
def _normal_form(expression: str) -> str:
    return cron_fields.read(expression).expression


def next_fire(schedule: Schedule, tz: str, after: float) -> float | None:
    """The first fire strictly after `after`. None if there is no more, or if no clock drives it."""
    match schedule:
        case Every():
            return schedule.fire(schedule.fires_until(after) + 1)
        case Cron():
            return cron.next_fire(schedule.pattern, tz, after)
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
    match schedule:
        case Every() if (last := schedule.fires_until(until)) > (before := schedule.fires_until(after)):
            return last - before, schedule.fire(last)
        case Cron():
            return cron.tally(schedule.pattern, tz, after, until)
        case At(instant) if after < instant <= until:
            return 1, instant
    return 0, None


def passed_over(schedule: Schedule, tz: str, after: float, until: float) -> list[str]:
    """The local times in (after, until] that would have fired, had the clocks not jumped over them."""
    if not isinstance(schedule, Cron):
        return []
    return [_date_in_words(wall) for wall in cron.passed_over(schedule.pattern, tz, after, until)]


def at_wall_time(wall: datetime, tz: str) -> At:
    """The first time that clocks in `tz` show `wall`. Refused if they never do."""
    found = cron.instants(wall, tz)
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
        case Every(seconds):
            for unit, size in _UNITS:
                if seconds % size == 0:
                    return "every " + plural(int(seconds // size), unit).removeprefix("1 ")
            return f"every {seconds:g} seconds"
        case Cron():
            return schedule.pattern.words
        case At(instant):
            return f"once, {_date_in_words(datetime.fromtimestamp(instant, ZoneInfo(tz)))}"
        case After(job):
            return f"after {job}"
        case Webhook(event):
            return f"on GitHub's {event}" if event else "on a webhook"


def _date_in_words(local: datetime) -> str:
    return f"{local:%a} {local.day} {local:%b %Y %H:%M}"
