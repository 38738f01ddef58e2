"""The meanings of a phrase that repeats: a cron where one can say it, or else an interval or a calendar."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from commands.grammar.mistake import Mistake
from commands.grammar.phrases.clocks import in_sequence, offered, usual
from commands.grammar.phrases.days import check_one_date, dates_meant
from commands.grammar.phrases.once import WHAT_TIME, once
from commands.grammar.phrases.phrase import Days, Meanings, Phrase, Span
from scheduler.schedules.cron_fields import HOUR, LAST, MONTH, WEEKDAY, Values
from scheduler.schedules.schedule import (
    MINUTES_A_DAY,
    At,
    Calendar,
    Cron,
    Every,
    Schedule,
    next_fire,
    outlasts_february,
    timetable_of,
)
from scheduler.schedules.timetable import Unit, first_day, wall_time

EARLIEST_HOUR = 7


@dataclass(frozen=True, slots=True)
class _Turns:
    """The days that it fires on."""

    days: str = "*"
    months: Values = MONTH.all
    weekdays: Values = WEEKDAY.all
    nths: str = ""
    every: int = 1
    unit: Unit = "day"

    @property
    def fields(self) -> str:
        return f"{self.days} {MONTH.plain(self.months)} {self.nths or WEEKDAY.plain(self.weekdays)}"


def repeating(phrase: Phrase) -> Callable[[str, float], Meanings]:
    if phrase.start:
        check_one_date(phrase.start, as_start=True)
        if not (phrase.start.said or phrase.clocks):
            raise Mistake("The day on which it starts is missing.")
    interval = phrase.rhythm or phrase.period
    bare = not (phrase.days.said or phrase.window or phrase.without or phrase.times)
    if phrase.rhythm and phrase.start and bare and not phrase.period:
        return _interval_from(phrase, phrase.rhythm.seconds)
    alone = not (phrase.clocks or phrase.part or phrase.start or (phrase.rhythm and phrase.period))
    if interval and interval.seconds and bare and alone:
        return lambda tz, now: Meanings([Every(interval.seconds, round(now, 3), interval.in_days)])
    readings = [
        each for turns in _turns(phrase) for times in _times(phrase) for each in _pair(phrase, turns, times)
    ]
    question = "" if phrase.clocks or phrase.rhythm else WHAT_TIME
    return lambda tz, now: Meanings(
        [
            _schedule(turns, times, start, tz, now, all_day=bool(phrase.rhythm))
            for turns, times in readings
            for start in _starts(phrase, times, tz, now)
        ],
        question,
    )


def _interval_from(phrase: Phrase, seconds: float) -> Callable[[str, float], Meanings]:
    start = once(
        Phrase(days=phrase.start or Days(), clocks=phrase.clocks, part=phrase.part), day_is_enough=True
    )

    def meanings(tz: str, now: float) -> Meanings:
        firsts, question = start(tz, now)
        anchors = [round(first.instant - seconds, 3) for first in firsts if isinstance(first, At)]
        return Meanings([Every(seconds, anchor) for anchor in anchors], question)

    return meanings


def _turns(phrase: Phrase) -> list[_Turns]:
    days, period = phrase.days, phrase.period or Span()
    named = days.said - {"months"}
    if not named <= {"weekdays", "dates", "of_month", "nths"} or len(named) > 1:
        raise Mistake("That both repeats and names one day. For a first day, put `starting` before it.")
    if phrase.without and (named - {"weekdays"} or period.months):
        raise Mistake("Days can only be left out of a week.")
    turns = _Turns(months=days.months or MONTH.all)
    if period.months or named - {"weekdays"}:
        return _by_month(phrase, turns, period)
    weekdays = tuple(day for day in days.weekdays or WEEKDAY.all if day not in (phrase.without or ()))
    turns, count = replace(turns, weekdays=weekdays), round(period.seconds / 86400)
    if not weekdays:
        raise Mistake("That leaves no day.")
    if count % 7 == 0 and count and not days.weekdays:
        if not (phrase.start and phrase.start.said) or phrase.without:
            raise Mistake("On which day of the week? Name it, as in `weekly mon 09:00`.")
    elif count % 7 == 0 and count:
        return [replace(turns, every=count // 7, unit="week")]
    elif count > 1 and weekdays != WEEKDAY.all:
        raise Mistake("Days are counted, or named, but not both.")
    return [replace(turns, every=count or 1)]


def _by_month(phrase: Phrase, turns: _Turns, period: Span) -> list[_Turns]:
    days = phrase.days
    if period.seconds:
        raise Mistake("A day of the month does not come round in days or weeks. Say `monthly` or `yearly`.")
    yearly = bool(days.dates or days.months) and period.months % 12 == 0
    if period.months > (12 if yearly else 1):
        turns = replace(turns, every=period.months, unit="month")
    if days.dates:
        if not yearly or days.months or days.dates[0].year:
            raise Mistake("That both repeats and names one day. For a first day, put `starting` before it.")
        return [replace(turns, days=str(each.day), months=(each.month,)) for each in days.dates]
    if period.months == 12 and not days.months and not phrase.start:
        raise Mistake("On which day of the year? Name it, as in `yearly 14 March 09:00`.")
    if days.of_month:
        last = (LAST, 31) if turns.months == MONTH.all else (LAST,)
        return [replace(turns, days=",".join("L" if day in last else str(day) for day in days.of_month))]
    if not days.nths:
        raise Mistake("On which day? Name it, as in `monthly 15 09:00` or `yearly 14 March 09:00`.")
    monthly = replace(turns, nths=",".join(f"{day}L" if n == LAST else f"{day}#{n}" for n, day in days.nths))
    nth, weekday = days.nths[0]
    by_weeks = replace(turns, weekdays=(weekday,), every=nth, unit="week")
    return [monthly, by_weeks] if phrase.every_nth and not (phrase.period or days.months) else [monthly]


def _times(phrase: Phrase) -> list[Values]:
    """Each reading's minutes from midnight, with a day's more for those that fall on the next day."""
    clocks = phrase.clocks
    if phrase.times:
        listed = (
            clocks
            if phrase.period == Span(86400, in_days=True)
            else phrase.days.weekdays or phrase.days.of_month
        )
        if len(listed or ()) != phrase.times:
            raise Mistake(
                f"Name each of the {phrase.times}, as in `daily 08:00,20:00` or `weekly mon,thu 09:00`."
            )
    if phrase.rhythm:
        return _through_the_day(phrase, phrase.rhythm.seconds)
    if phrase.window:
        raise Mistake("How often between those times? Say it as in `every 30m between 09:00 and 17:00`.")
    if not clocks:
        return [(minute,) for minute in offered(phrase.part)]
    if len(clocks) > 1:
        return in_sequence(clocks, phrase.part)
    return [(minute,) for minute in usual(clocks[0].meanings(phrase.part), EARLIEST_HOUR)]


def _through_the_day(phrase: Phrase, seconds: float) -> list[Values]:
    if phrase.clocks or phrase.part:
        raise Mistake("An interval runs `between` two times, or is `starting` at one.")
    if seconds % 60 or seconds >= 86400:
        raise Mistake("On certain days or between two times, an interval is whole minutes, and under a day.")
    readings = []
    for first, last in in_sequence(phrase.window, None) if phrase.window else [(0, MINUTES_A_DAY - 1)]:
        if first == last:
            raise Mistake("The two times are the same.")
        end = last if last > first else last + MINUTES_A_DAY
        readings.append(tuple(range(first, end + 1, int(seconds // 60))))
    return readings


def _pair(phrase: Phrase, turns: _Turns, times: Values) -> list[tuple[_Turns, Values]]:
    """The readings of those times on those days, where some are after midnight."""
    same_day = (turns, tuple(sorted({minute % MINUTES_A_DAY for minute in times})))
    late = max(times) >= MINUTES_A_DAY or any(clock.midnight for clock in phrase.clocks or ())
    if not late or replace(turns, every=1) == _Turns():
        return [same_day]
    if phrase.window and max(times) == MINUTES_A_DAY:
        return [(turns, times[:-1])]
    if len(times) > 1:
        raise Mistake(
            "On certain days, the times cannot run past midnight. Make one job for each side of it."
        )
    if turns.weekdays == WEEKDAY.all:
        return [same_day]
    next_days = tuple(sorted((day + 1) % 7 for day in turns.weekdays))
    return [(replace(turns, weekdays=next_days), same_day[1]), same_day]


def _starts(phrase: Phrase, times: Values, tz: str, now: float) -> list[date | None]:
    if not (phrase.start and phrase.start.said):
        return [None]
    here = wall_time(now, tz)
    last = timedelta(minutes=times[-1])
    return [*dates_meant(phrase.start, here.date(), lambda day: datetime.combine(day, time()) + last > here)]


def _schedule(
    turns: _Turns, times: Values, start: date | None, tz: str, now: float, *, all_day: bool
) -> Schedule:
    calendar = Calendar(turns.fields, times, start)
    if turns.every > 1:
        # Turns are counted from its first fire.
        if start is None:
            first = wall_time(next_fire(calendar, tz, now) or now, tz).date()
        else:
            table = timetable_of(calendar, tz)
            first = first_day(table, start) if table else start
        return replace(calendar, start=first, every=turns.every, unit=turns.unit)
    hours, minutes = (tuple(sorted(set(each))) for each in zip(*(divmod(t, 60) for t in times), strict=True))
    if len(hours) * len(minutes) != len(times) or outlasts_february(calendar.pattern):
        return calendar
    hour_field = "*" if all_day and hours == HOUR.all else ",".join(map(str, hours))
    return Cron(f"{','.join(map(str, minutes))} {hour_field} {turns.fields}", start)
