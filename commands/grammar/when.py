"""WHEN: from text to a schedule, and back.

Reading has two steps, because a command is parsed before its zone is known:
`read_when` checks the form, and returns a function that places it in time.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from commands.grammar.mistake import Mistake, echo
from commands.grammar.text import QUOTES, fold
from commands.grammar.values import (
    UNITS,
    clock_text,
    duration_text,
    likely_clock,
    parse_clock,
    parse_name,
    parse_span,
)
from scheduler import cron_fields
from scheduler.cron_fields import DAY, DAY_NAMES, MONTH, WEEKDAY, WEEKDAYS
from scheduler.refusal import Refusal, nearest
from scheduler.schedule import After, At, Cron, Every, Schedule, Webhook, at_wall_time, next_fire, upcoming
from scheduler.words import code, iso, moment

MAX_WHEN = 500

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
            likely if _reads(f"cron {likely}") else "0 9 * * mon-fri",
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


def _tidy(text: str) -> str:
    """Without the quotes and backslashes that keep markdown off a cron's asterisks."""
    bare = fold(re.sub(rf"[{QUOTES}\\]", "", text))
    return re.sub(r" ?, ?", ",", bare).replace(" - ", "-")


def _reads(text: str) -> bool:
    keyword, _, rest = text.partition(" ")
    try:
        FORMS[keyword].read(rest)
    except Refusal:
        return False
    return True


def read_when(text: str) -> Place:
    if len(text) > MAX_WHEN:
        raise Refusal("limit", f"A schedule is at most {MAX_WHEN} characters. Put the task after `: `.")
    tidy = _tidy(text)
    keyword, _, rest = tidy.partition(" ")
    if keyword not in FORMS:
        cause = f"{echo(text)} is not a schedule" if tidy else "The schedule is missing"
        if "tomorrow" in tidy:
            cause += ": `at HH:MM` is the next such time, and `at YYYY-MM-DD HH:MM` any other"
        raise Mistake(f"{cause} (`help when` lists the forms).", _likely(tidy) or "daily 09:00")
    form = FORMS[keyword]
    try:
        return form.read(rest)
    except Mistake as mistake:
        likely = _likely(tidy)
        if keyword in SHORTHANDS:
            raise Mistake(
                f"{mistake.cause} The form is {code(form.usage)}.", likely or form.examples[0]
            ) from None
        if likely and keyword in ("every", "on"):
            raise Mistake(f"{echo(text)} is not a schedule (`help when` lists the forms).", likely) from None
        raise mistake.within(f"{keyword} ") from None


def _likely(tidy: str) -> str | None:
    """The schedule that loose words point to. Only ever shown, never acted on."""
    words = re.findall("[a-z]+", tidy)
    first, _, rest = tidy.partition(" ")
    clock = likely_clock(tidy)
    days = [day[:3] for word in words for day in DAY_NAMES if len(word) > 2 and f"{day}s".startswith(word)]
    day_of_month = re.search(r"\b([0-9]{1,2})(?:st|nd|rd|th|(?= ))", tidy)
    guesses = [
        ("weekday" in tidy, f"weekdays {clock}"),
        ("weekend" in tidy, f"weekly sat,sun {clock}"),
        (days, f"weekly {('-' if re.search('[a-z](-| to )[a-z]', tidy) else ',').join(days)} {clock}"),
        ({"weekly", "week"} & {*words}, f"weekly mon {clock}"),
        ({"monthly", "month"} & {*words}, f"monthly {day_of_month[1] if day_of_month else 1} {clock}"),
        ({"daily", "day", "everyday", "morning"} & {*words}, f"daily {clock}"),
        ("hourly" in words, "every 1h"),
        (first == "me" and rest.split(" ")[0] in FORMS, rest),
        (first not in FORMS, f"{nearest(first, FORMS) or 'cron'} {rest}"),
        (first not in FORMS, f"cron {tidy}"),
        (first not in FORMS and UNITS.keys() & words, f"in {tidy}"),
        (first not in FORMS, f"at {tidy}"),
        (first not in FORMS and likely_clock(tidy, ""), f"at {clock}"),
    ]
    return next((guess for applies, guess in guesses if applies and _reads(guess)), None)


def parse_when(text: str, tz: str, now: float, floor: float = 60) -> Schedule:
    """Refuses a schedule that is past, never fires, or fires more often than every `floor` seconds."""
    schedule = read_when(text)(tz, now)
    if isinstance(schedule, At) and schedule.instant <= now:
        raise Mistake(f"That time has passed: it was {moment(schedule.instant, tz, now)} in {tz}.", "in 1h")
    if isinstance(schedule, Cron) and next_fire(schedule, tz, now) is None:
        raise Mistake(f"{echo(text)} never fires: there is no such day and time.", "monthly 28 09:00")
    if _too_often(schedule, tz, now, floor):
        raise Mistake(
            f"{echo(text)} is too often: fires must be at least {floor:g} s apart.",
            f"every {duration_text(floor)}",
        )
    return schedule


def _too_often(schedule: Schedule, tz: str, now: float, floor: float) -> bool:
    if isinstance(schedule, Cron) and floor > 60:
        week = upcoming(schedule, tz, now, 7 * len(schedule.pattern.times) + 1)
        return any(later - earlier < floor for earlier, later in pairwise(week))
    return isinstance(schedule, Every) and schedule.seconds < floor


def when_text(schedule: Schedule, tz: str) -> str:
    """What `parse_when` reads back as this schedule."""
    match schedule:
        case Every(seconds):
            return f"every {duration_text(seconds)}"
        case Cron(expression):
            short = _as_shorthand(schedule.pattern)
            return short if short and read_when(short)(tz, 0) == schedule else f"cron {expression}"
        case At(instant, local):
            return f"at {local.replace('T', ' ') if local else iso(instant)}"
        case After(job):
            return f"after {job}"
        case Webhook(event):
            return f"on github {event}" if event else "on webhook"


def _as_shorthand(pattern: cron_fields.Pattern) -> str | None:
    """The only shorthand that can stand for the pattern; the caller checks that it does."""
    if len(pattern.times) > 1:
        return None
    clock = clock_text(pattern.times[0] // 60)
    if pattern.months != MONTH.all:
        return f"yearly {pattern.months[0]:02}-{pattern.days[0]:02} {clock}"
    if pattern.days != DAY.all:
        return f"monthly {DAY.write(pattern.days, star=False)} {clock}"
    if pattern.weekdays in (WEEKDAY.all, WEEKDAYS):
        return f"{'weekdays' if pattern.weekdays == WEEKDAYS else 'daily'} {clock}"
    return f"weekly {','.join(DAY_NAMES[day][:3] for day in pattern.weekdays)} {clock}"
