"""The forms that a WHEN can take, each with its reader.

Reading has two steps, because a command is parsed before its zone is known:
a reader checks the form, and returns a function that places it in time.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from commands.grammar.mistake import Mistake, echo
from commands.grammar.values import (
    likely_clock,
    parse_clock,
    parse_name,
    parse_span,
)
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code
from scheduler.schedules.schedule import After, At, Cron, Every, Schedule, Webhook, at_wall_time, upcoming

Place = Callable[[str, float], Schedule]  # (zone, now)

_DATE_TIME = re.compile(
    r"(?P<date>(?:19[7-9][0-9]|2[0-9]{3})-[0-9]{2}-[0-9]{2})[t ](?P<time>[0-9]{1,2}:[0-9]{2})"
    r"(?P<rest>(?::[0-9]{2}(?:\.[0-9]{1,6})?)?(?: ?(?:z|[+-][0-9]{2}(?::?[0-9]{2})?))?)"
)
_LOCAL_DATE = re.compile(r"\b([0-9]{1,2})[/.-]([0-9]{1,2})[/.-](?:20)?([0-9]{2})\b")


def _fixed(schedule: Schedule) -> Place:
    return lambda tz, now: schedule


def _every(rest: str) -> Place:
    if rest in ("hour", "minute", "day", "week"):
        rest = f"1 {rest}"
    seconds = parse_span(rest)
    return lambda tz, now: Every(seconds, round(now, 3))


def _in(rest: str) -> Place:
    seconds = parse_span(rest)
    return lambda tz, now: At(round(now + seconds, 3))


def _cron(rest: str) -> Place:
    fields = rest.split()
    if len(fields) in (6, 7):
        likely = " ".join(fields[1:6]).replace("?", "*")
        raise Mistake(
            f"A cron has five fields, and this has {'six' if len(fields) == 6 else 'seven'}: "
            "there is none for seconds or years.",
            likely if is_when(f"cron {likely}") else "0 9 * * mon-fri",
        )
    return _fixed(Cron(rest))


def _at(rest: str) -> Place:
    if re.fullmatch("[0-9:]+", rest):
        return _next_time_of_day(parse_clock(rest))
    when = read_date_time(rest)
    if when.tzinfo:
        return _fixed(At(round(when.timestamp(), 3)))
    return lambda tz, now: at_wall_time(when.replace(microsecond=0), tz)


def _next_time_of_day(minutes: int) -> Place:
    def place(tz: str, now: float) -> Schedule:
        [fire] = upcoming(Cron(f"{minutes % 60} {minutes // 60} * * *"), tz, now, 1)
        return at_wall_time(datetime.fromtimestamp(fire, ZoneInfo(tz)).replace(tzinfo=None), tz)

    return place


def read_date_time(folded: str) -> datetime:
    """An ISO date and time; naive unless it has an offset."""
    if local := _LOCAL_DATE.search(folded):
        first, second, year = map(int, local.groups())
        clock = likely_clock(folded[local.end() :])
        readings = [(second, first), (first, second)]
        forms = [f"20{year:02}-{month:02}-{day:02} {clock}" for month, day in readings if month <= 12]
        other = f" (or {code(forms[1])})" if len(set(forms)) == 2 else ""
        cause = f"Day and month are ambiguous in {echo(local[0])}, so dates are written year first{other}."
        raise Mistake(cause, forms[0] if forms else "2031-03-05 09:00")
    match = _DATE_TIME.fullmatch(folded)
    if not match:
        day = re.search("2[0-9]{3}-[01][0-9]-[0-3][0-9]", folded)
        fix = f"{day[0]} {likely_clock(folded[day.end() :].lstrip('t'))}" if day else likely_clock(folded)
        raise Mistake(f"{echo(folded)} is not YYYY-MM-DD HH:MM, or HH:MM for the next such time.", fix)
    try:
        return datetime.fromisoformat(
            f"{match['date']}T{match['time']:0>5}{match['rest'].upper()}".replace(" ", "")
        )
    except ValueError as error:
        raise Mistake(f"{echo(folded)} is not on the calendar: {error}.", "2031-03-05 09:00") from None


def _shorthand(days: str, fields: str) -> Callable[[str], Place]:
    """`days` matches what stands before the time, and `fields` is the cron's last three, made from it."""

    def read(rest: str) -> Place:
        before, _, clock = rest.rpartition(" ")
        match = re.fullmatch(days, before)
        if not match:
            raise Mistake(f"{echo(rest)} does not fit after the keyword.", "")
        hour, minute = divmod(parse_clock(clock), 60)
        try:
            return _fixed(Cron(f"{minute} {hour} {match.expand(fields)}"))
        except Refusal:
            raise Mistake(f"{echo(before)} is not a day.", "") from None

    return read


def _on(rest: str) -> Place:
    match = re.fullmatch(r"webhook|github ([a-z_]+(?:\.[a-z_]+)?)", rest)
    if not match:
        fix = "github issues.opened" if "git" in rest else "webhook"
        raise Mistake("After `on` comes `webhook`, or `github` and an event.", fix)
    return _fixed(Webhook(match[1]))


@dataclass(frozen=True, slots=True)
class Form:
    read: Callable[[str], Place]
    usage: str
    examples: tuple[str, ...]
    meaning: str


FORMS = {
    form.usage.split()[0]: form
    for form in (
        Form(_shorthand("", "* * *"), "daily HH:MM", ("daily 08:00",), "each day"),
        Form(_shorthand("", "* * 1-5"), "weekdays HH:MM", ("weekdays 8:45",), "Monday to Friday"),
        Form(
            _shorthand("([a-z,-]+)", r"* * \1"),
            "weekly DAYS HH:MM",
            ("weekly mon,thu 18:00",),
            "on these days",
        ),
        Form(
            _shorthand("([0-9,-]+)", r"\1 * *"),
            "monthly DAY HH:MM",
            ("monthly 1 09:00",),
            "in each month that has the day",
        ),
        Form(
            _shorthand("([0-9]+)-([0-9]+)", r"\2 \1 *"),
            "yearly MM-DD HH:MM",
            ("yearly 03-14 09:00",),
            "month, then day",
        ),
        Form(_every, "every DURATION", ("every 30m", "every 6 hours"), "elapsed time, from now"),
        Form(_in, "in DURATION", ("in 20m", "in 2 days"), "once"),
        Form(_at, "at [DATE] HH:MM", ("at 18:30", "at 2031-07-04 06:30", "at 2031-12-25T09:00:00Z"), "once"),
        Form(_cron, "cron FIELDS", ("cron */15 9-17 * * mon-fri",), "five fields"),
        Form(
            lambda rest: _fixed(After(parse_name(rest))),
            "after JOB",
            ("after standup",),
            "with that job's report",
        ),
        Form(_on, "on EVENT", ("on webhook", "on github issues.opened"), "on a signed request"),
    )
}
SHORTHANDS = ("daily", "weekdays", "weekly", "monthly", "yearly")


def is_when(text: str) -> bool:
    keyword, _, rest = text.partition(" ")
    try:
        FORMS[keyword].read(rest)
    except Refusal:
        return False
    return True
