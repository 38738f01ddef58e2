"""Which date the days of a phrase name, seen from today."""

from calendar import monthrange
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from commands.grammar.mistake import Mistake
from commands.grammar.phrases.phrase import Date, Days
from scheduler.schedules.cron_fields import LAST

_SEARCHED_MONTHS = 8 * 12 + 1  # from one 29 February to the next, across 2100
_NAME_A_DATE = [
    set(names.split())
    for names in (
        *("", "ahead", "ahead later", "ahead weekdays", "ahead dates"),
        *("weekdays", "weekdays which", "weekdays week", "weekdays later", "weekdays which later"),
        *("dates", "dates weekdays", "dates weekdays which"),
        *("of_month", "of_month weekdays", "of_month month", "of_month months", "nths month", "nths months"),
    )
]
_NAME_A_START = [*_NAME_A_DATE, {"week"}, {"month"}, {"months"}]


def check_one_date(days: Days, *, as_start: bool = False) -> None:
    if days.said == {"nths"}:
        raise Mistake("Of which month? Add `of every month`, `of next month` or a month's name.")
    several = any(len(each or ()) > 1 for each in (days.weekdays, days.of_month, days.nths, days.months))
    if several or days.said not in (_NAME_A_START if as_start else _NAME_A_DATE):
        raise Mistake("That does not name one day.")
    if days.later and not (days.later.in_days or days.later.months):
        raise Mistake("Give either a day and a time, or how long from now.")


def dates_meant(days: Days, today: date, ahead: Callable[[date], bool]) -> list[date]:
    """`ahead` says whether the time that was said is still to come on a date."""
    if days.ahead is not None:
        found = [today + timedelta(days=days.ahead)]
    elif days.dates:
        found = [_on_date(each, today, ahead) for each in days.dates]
    elif days.said & {"of_month", "nths", "month", "months"}:
        found = [_in_month(days, today, ahead)]
    elif days.said:
        found = _on_weekday(days, today, ahead)
    else:
        found = [today]
    agreeing = [day for day in found if _agrees(days, day)]
    if not agreeing:
        day = found[0]
        raise Mistake(f"Those days do not agree: {day.day} {day:%B %Y} is a {day:%A}.")
    if days.later:
        return [months_on(day, days.later.months) + timedelta(seconds=days.later.seconds) for day in agreeing]
    return agreeing


def months_on(day: date, months: int) -> date:
    """The same day of a later month, or that month's last."""
    years, month = divmod(day.month - 1 + months, 12)
    return date(day.year + years, month + 1, min(day.day, monthrange(day.year + years, month + 1)[1]))


def _agrees(days: Days, day: date) -> bool:
    if days.weekdays and day.isoweekday() % 7 not in days.weekdays:
        return False
    return not days.dates or any(
        (each.year or day.year, each.month, each.day) == (day.year, day.month, day.day) for each in days.dates
    )


def _on_date(said: Date, today: date, ahead: Callable[[date], bool]) -> date:
    if said.year:
        return date(said.year, said.month, said.day)
    return _in_month(Days(of_month=(said.day,), months=(said.month,)), today, ahead)


def _in_month(days: Days, today: date, ahead: Callable[[date], bool]) -> date:
    offsets = range(_SEARCHED_MONTHS) if days.month is None else [days.month]
    for first in (months_on(today.replace(day=1), offset) for offset in offsets):
        if first.month in (days.months or (first.month,)):
            for day in _of_month(days, first):
                if days.month is not None or (day >= today and ahead(day)):
                    return day
    raise Mistake("That month has no such day.")


def _of_month(days: Days, first: date) -> Iterator[date]:
    month = [first.replace(day=day) for day in range(1, monthrange(first.year, first.month)[1] + 1)]
    nth = (days.of_month or (1,))[0]
    if days.nths:
        nth, weekday = days.nths[0]
        month = [day for day in month if day.isoweekday() % 7 == weekday]
    yield from month[-1:] if nth == LAST else month[nth - 1 : nth]


def _on_weekday(days: Days, today: date, ahead: Callable[[date], bool]) -> list[date]:
    week, sunday = timedelta(weeks=1), today.weekday() == 6
    this_week = today + timedelta(days=((days.weekdays or (1,))[0] - 1) % 7 - today.weekday())
    coming = this_week if this_week > today else this_week + week
    if days.week is not None:
        # For some a week ends with Sunday, and for others it starts with it.
        day = this_week + days.week * week
        return ([day, day + week] if days.week else [coming]) if sunday and day.weekday() != 6 else [day]
    if days.which == "next":
        return [coming, coming + week] if this_week > today or (sunday and this_week != today) else [coming]
    if this_week == today and ahead(today):
        return [today] if days.which else [today, coming]
    return [coming]
