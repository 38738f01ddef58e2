"""The meanings of a phrase that names one moment."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from commands.grammar.mistake import Mistake
from commands.grammar.phrases.clocks import NOON, Clock, offered, usual
from commands.grammar.phrases.days import check_one_date, dates_meant, months_on
from commands.grammar.phrases.phrase import Days, Meanings, Phrase
from scheduler.schedules.schedule import MINUTES_A_DAY, At, Cron, Schedule, at_wall_time, upcoming
from scheduler.schedules.timetable import wall_time

WHAT_TIME = "At what time?"
_EARLIEST_HOUR = 8
_SMALL_HOURS = 5


def once(phrase: Phrase, *, day_is_enough: bool) -> Callable[[str, float], Meanings]:
    """With `day_is_enough`, a day that has no time means its start."""
    days, later = phrase.days, phrase.days.later
    if phrase.window or phrase.start or phrase.without or len(phrase.clocks or ()) > 1:
        raise Mistake(
            "That is more than one time. To repeat it, say how often, as with `daily` or `every 2h`."
        )
    if later and days == Days(ahead=0, later=later) and not (phrase.clocks or phrase.part):
        if later.months:
            return lambda tz, now: Meanings([_months_from(now, later.months, tz)])
        return lambda tz, now: Meanings([At(round(now + later.seconds, 3))])
    check_one_date(days, as_start=day_is_enough)
    if phrase.clocks:
        clock = phrase.clocks[0]
        clock.meanings(phrase.part)
        if days.said:
            return lambda tz, now: Meanings(_on_day(phrase, clock, tz, now))
        return lambda tz, now: Meanings(_next(clock, phrase.part, tz, now))
    if not (days.said or phrase.part):
        raise Mistake("That names no time.")
    if day_is_enough and not phrase.part:
        return lambda tz, now: Meanings(_day_starts(phrase, tz, now))
    return lambda tz, now: Meanings(_without_time(phrase, tz, now), WHAT_TIME)


def day_ends(days: Days) -> Callable[[str, float], Meanings]:
    """For a day that is included, as the last one of a job is."""
    check_one_date(days)

    def meant(tz: str, now: float) -> Meanings:
        today = wall_time(now, tz).date()
        last = dates_meant(days, today, lambda day: day >= today)
        return Meanings([_start_of(day + timedelta(days=1), tz) for day in last])

    return meant


def _start_of(day: date, tz: str) -> At:
    # In some zones the clocks skip midnight, and the day starts later.
    return at_wall_time(wall_time(datetime.combine(day, time(), ZoneInfo(tz)).timestamp(), tz), tz)


def _wall(day: date, minute: int) -> datetime:
    return datetime.combine(day, time()) + timedelta(minutes=minute)


def _months_from(now: float, months: int, tz: str) -> At:
    here = wall_time(now, tz)
    return at_wall_time(_wall(months_on(here.date(), months), here.hour * 60 + here.minute), tz)


def _next(clock: Clock, part: str | None, tz: str, now: float) -> list[Schedule]:
    crons = [Cron(f"{minute % 60} {minute // 60 % 24} * * *") for minute in clock.meanings(part)]
    walls = [wall_time(fire, tz) for fire in sorted(upcoming(cron, tz, now, 1)[0] for cron in crons)]
    # `at 5` is the next five o'clock if that is in the daytime. `at 5:30` may be on a clock of 24 hours.
    if 7 <= walls[0].hour < (13 if clock.has_minutes else 19):
        walls = walls[:1]
    return [at_wall_time(wall, tz) for wall in walls]


def _on_day(phrase: Phrase, clock: Clock, tz: str, now: float) -> list[Schedule]:
    here, minutes = wall_time(now, tz), clock.meanings(phrase.part)
    today = phrase.days.ahead == 0 and not phrase.days.later
    if clock.midnight and not phrase.part:
        minutes = [clock.minute + MINUTES_A_DAY, *([] if today else [clock.minute])]
    elif minutes[0] >= MINUTES_A_DAY + 60 and (not today or here.hour < _SMALL_HOURS):
        minutes = [minutes[0], minutes[0] - MINUTES_A_DAY]  # is `Friday night at 2` on Friday?
    elif today and len(minutes) > 1 and _wall(here.date(), minutes[0]) <= here:
        minutes = minutes[:1] if clock.has_minutes and minutes[0] >= 7 * 60 else [minutes[0] + NOON]
    elif len(minutes) > 1:
        minutes = usual(minutes, _EARLIEST_HOUR)
    return _placed(phrase, minutes, tz, here)


def _without_time(phrase: Phrase, tz: str, now: float) -> list[Schedule]:
    here = wall_time(now, tz)
    found = _placed(phrase, list(offered(phrase.part)), tz, here)
    if not any(isinstance(each, At) and each.instant > now for each in found):
        raise Mistake("That needs a time of day, such as `at 21:30`.")
    return found


def _day_starts(phrase: Phrase, tz: str, now: float) -> list[Schedule]:
    today = wall_time(now, tz).date()
    return [_start_of(day, tz) for day in dates_meant(phrase.days, today, lambda day: day > today)]


def _placed(phrase: Phrase, minutes: list[int], tz: str, here: datetime) -> list[Schedule]:
    def walls(minute: int) -> list[datetime]:
        days = dates_meant(phrase.days, here.date(), lambda day: _wall(day, minute) > here)
        return [_wall(day, minute) for day in days]

    found = [wall for minute in minutes for wall in walls(minute)]
    return [at_wall_time(wall, tz) for wall in [wall for wall in found if wall > here] or found[:1]]
