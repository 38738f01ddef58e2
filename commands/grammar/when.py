"""WHEN: from text to a schedule, and back."""

import re
from itertools import pairwise

from commands.grammar.mistake import Mistake, echo
from commands.grammar.text import QUOTES, fold
from commands.grammar.values import (
    UNITS,
    clock_text,
    duration_text,
    likely_clock,
)
from commands.grammar.when_forms import FORMS, SHORTHANDS, Place, is_when
from scheduler.model.refusal import Refusal, nearest
from scheduler.notifications.words import code, iso, moment
from scheduler.schedules import cron_fields
from scheduler.schedules.cron_fields import DAY, DAY_NAMES, MONTH, WEEKDAY, WEEKDAYS
from scheduler.schedules.schedule import After, At, Cron, Every, Schedule, Webhook, next_fire, upcoming

MAX_WHEN = 500


def _tidy(text: str) -> str:
    """Without the quotes and backslashes that keep markdown off a cron's asterisks."""
    bare = fold(re.sub(rf"[{QUOTES}\\]", "", text))
    return re.sub(r" ?, ?", ",", bare).replace(" - ", "-")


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
    return next((guess for applies, guess in guesses if applies and is_when(guess)), None)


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
