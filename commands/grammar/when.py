"""WHEN: from text to a schedule, and back.

Reading has two steps, because a command is parsed before its zone is known:
`read_when` checks the words, and returns a function that places them in time.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from commands.grammar.mistake import Mistake, Reading, Unclear, echo
from commands.grammar.phrases.clocks import CLOCK, read_clock, usual
from commands.grammar.phrases.once import day_ends, once
from commands.grammar.phrases.phrase import Days, Meanings, Phrase
from commands.grammar.phrases.repeating import EARLIEST_HOUR, repeating
from commands.grammar.phrases.scanner import UnknownWord, read_span, scan
from commands.grammar.phrases.vocabulary import plain_spelling, respelt
from commands.grammar.phrases.writing import interval_text, structured
from commands.grammar.text import QUOTES, fold
from commands.grammar.values import duration_text
from commands.grammar.when_forms import DATE_TIME, ON_CALENDAR, SHORTHANDS, read_date_time, read_exact
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code, escape, iso, moment
from scheduler.schedules.schedule import (
    After,
    At,
    Calendar,
    Cron,
    Every,
    OnCalendar,
    Schedule,
    Webhook,
    at_wall_time,
    clock_text,
    describe,
    next_fire,
    timetable_of,
    upcoming,
)
from scheduler.schedules.timetable import wall_time

Place = Callable[[str, float], Schedule]  # (zone, now)
_Meant = Callable[[str, float], Meanings]

# In a structured form, `3:30` is on a clock of 24 hours.
_STRUCTURED = re.compile(
    rf"(?:{'|'.join(SHORTHANDS)})(?: (?!at )[\w,-]+)?(?: [0-9]{{1,2}}:[0-9]{{2}})(?:,[0-9:]+)*"
)
MAX_WHEN = 500


def _tidy(text: str) -> str:
    """Without the quotes and backslashes that keep markdown off a cron's asterisks."""
    bare = fold(re.sub(rf"[{QUOTES}\\]", "", text))
    return re.sub(r" ?, ?", ",", bare).replace(" - ", "-")


def read_when(text: str, *, day_is_enough: bool = False) -> Place:
    """The function raises `Unclear` unless the text has one meaning there and then."""
    if len(text) > MAX_WHEN:
        raise Refusal("limit", f"A schedule is at most {MAX_WHEN} characters. Put the task after `: `.")
    if not (tidy := _tidy(text)):
        raise Mistake("The schedule is missing (`help when` lists the forms).")
    try:
        meant = _read(tidy, day_is_enough=day_is_enough)
    except UnknownWord as unknown:
        cause = f"{echo(text)} is not a schedule: {unknown.cause} (`help when` lists the forms)."
        raise Mistake(cause, _mended(tidy)) from None

    def place(tz: str, now: float) -> Schedule:
        found, question = meant(tz, now)
        schedules = list(dict.fromkeys(found))
        if len(schedules) == 1 and not question:
            return schedules[0]
        readings = [reading_of(schedule, tz, now) for schedule in schedules]
        raise Unclear(question or f"Which do you mean by {echo(text)}?", readings)

    return place


def is_when(text: str) -> bool:
    try:
        return len(text) <= MAX_WHEN and bool(_read(_tidy(text), day_is_enough=False))
    except Refusal:
        return False


def phrase_of(text: str) -> Phrase | None:
    """What everyday words say of time, even if that is not yet a whole schedule."""
    try:
        return scan(_tidy(text)) if 0 < len(text) <= MAX_WHEN else None
    except Refusal:
        return None


def _read(tidy: str, *, day_is_enough: bool) -> _Meant:
    if exact := read_exact(tidy):
        return lambda tz, now: Meanings([exact])
    if DATE_TIME.fullmatch(stamp := tidy.removeprefix("at ")):
        when = read_date_time(stamp)
        if when.tzinfo:
            return lambda tz, now: Meanings([At(round(when.timestamp(), 3))])
        return lambda tz, now: Meanings([at_wall_time(when.replace(microsecond=0), tz)])
    if (span := read_span(plain_spelling(tidy))) and (seconds := span.seconds):
        return lambda tz, now: Meanings([At(round(now + seconds, 3)), Every(seconds, now, span.in_days)])
    if re.fullmatch("(in|every) [1-9][0-9]{0,2}", tidy):
        units = [_read(tidy + unit, day_is_enough=False) for unit in "mhd"]
        return lambda tz, now: Meanings([meant(tz, now).schedules[0] for meant in units])
    phrase = scan(re.sub(r"\b(?=[0-9]:)", "0", tidy) if _STRUCTURED.fullmatch(tidy) else tidy)
    if phrase.repeats:
        return repeating(phrase)
    if len(phrase.days.weekdays or ()) > 1:  # `Monday and Thursday` may be just the coming ones
        weekly = repeating(replace(phrase, repeats=True))
        return lambda tz, now: Meanings(weekly(tz, now).schedules, "Do you mean each week?")
    return once(phrase, day_is_enough=day_is_enough)


def _mended(tidy: str) -> str:
    """With its misspelt keywords right, if it is then a schedule. Only ever shown, never acted on."""
    mended = re.sub("[a-z]+", lambda word: respelt(word[0]), tidy)
    return mended if is_when(mended) else ""


def reading_of(schedule: Schedule, tz: str, now: float) -> Reading:
    text = when_text(schedule, tz)
    if isinstance(schedule, At):
        text = text if schedule.local else f"in {duration_text(round(schedule.instant - now, 3))}"
        return Reading(f"{moment(schedule.instant, tz, now)}: {code(text)}", text)
    if isinstance(schedule, Every) and schedule.anchor != now:
        text += f" from {wall_time(schedule.fire(1), tz):%Y-%m-%d %H:%M}"
    return Reading(f"{escape(describe(schedule, tz))}: {code(text)}", text)


def parse_when(text: str, tz: str, now: float, floor: float = 60) -> Schedule:
    """Refuses a schedule that is past, never fires, or fires more often than every `floor` seconds."""
    schedule = read_when(text)(tz, now)
    if isinstance(schedule, At):
        _check_ahead(schedule, tz, now)
    if isinstance(schedule, Cron | Calendar) and next_fire(schedule, tz, now) is None:
        raise Mistake(f"{echo(text)} never fires: there is no such day and time.")
    if _too_often(schedule, tz, now, floor):
        raise Mistake(
            f"{echo(text)} is too often: fires must be at least {floor:g} s apart, "
            f"as with `every {duration_text(floor)}`."
        )
    return schedule


def check_retiming(text: str, old: Schedule, tz: str, now: float) -> None:
    """For a job that repeats, a time of day alone may be its new time or its one last fire."""
    said = plain_spelling(_tidy(text))
    bare = re.fullmatch(f"(?:at )?({CLOCK})", said)
    if not (bare and isinstance(old, Cron | Calendar)) or re.fullmatch("at [0-9]{2}:[0-9]{2}", said):
        return
    minutes = usual(read_clock(bare[1]).meanings(None), EARLIEST_HOUR)
    moved = [with_clock(old, minute) for minute in minutes]
    single = parse_when(f"at {clock_text(minutes[0])}", tz, now)
    raise Unclear(
        "On its usual days, or just once?", [reading_of(each, tz, now) for each in (*moved, single)]
    )


def with_clock(old: Cron | Calendar, minute: int) -> Schedule:
    """On the same days, at that time of day."""
    if isinstance(old, Calendar):
        return replace(old, minutes=(minute,))
    return replace(old, expression=f"{minute % 60} {minute // 60} {old.expression.split(' ', 2)[2]}")


def parse_moment(text: str, tz: str, now: float, *, day_is_enough: bool = True) -> float:
    """One instant to come, such as the end of a pause. With `day_is_enough`, a day alone means its start."""
    schedule = read_when(text, day_is_enough=day_is_enough)(tz, now)
    if not isinstance(schedule, At):
        raise Mistake(f"{echo(text)} is not one moment, as `monday` and `18:00` are.")
    _check_ahead(schedule, tz, now)
    return schedule.instant


def read_end(text: str) -> Callable[[str, float], list[float]]:
    """The instants that everyday words can mean as an end. A day alone lasts to its close."""
    tidy, phrase = _tidy(text), None
    if 0 < len(tidy) <= MAX_WHEN:
        with suppress(UnknownWord):
            phrase = scan(f"in {tidy}" if read_span(plain_spelling(tidy)) else tidy)
    if not phrase or phrase.repeats:
        raise Mistake(f"{echo(text)} is not a day, a time or a duration.")
    from_now = phrase.days.later and phrase.days == Days(ahead=0, later=phrase.days.later)
    is_day = phrase.days.said and phrase == Phrase(phrase.days) and not from_now
    meant = day_ends(phrase.days) if is_day else once(phrase, day_is_enough=False)
    return lambda tz, now: sorted({each.instant for each in meant(tz, now).schedules if isinstance(each, At)})


def _check_ahead(schedule: At, tz: str, now: float) -> None:
    if schedule.instant <= now:
        raise Mistake(f"That time has passed: it was {moment(schedule.instant, tz, now)} in {escape(tz)}.")


def _too_often(schedule: Schedule, tz: str, now: float, floor: float) -> bool:
    if floor > 60 and (table := timetable_of(schedule, tz)):
        week = upcoming(schedule, tz, now, 7 * len(table.times) + 1)
        return any(later - earlier < floor for earlier, later in pairwise(week))
    return isinstance(schedule, Every) and schedule.seconds < floor


def when_text(schedule: Schedule, tz: str) -> str:
    """What `parse_when` reads back as this schedule."""
    match schedule:
        case Every(seconds, _, by_the_clock):
            return f"every {duration_text(seconds)}" if by_the_clock else interval_text(seconds)
        case Cron() | Calendar():
            start = f" from {schedule.start}" if schedule.start else ""
            text = structured(schedule) + start
            return (
                text
                if isinstance(schedule, Calendar) or _reads_as(text, schedule)
                else f"cron {schedule.expression}{start}"
            )
        case At(instant, local):
            return f"at {local.replace('T', ' ') if local else iso(instant)}"
        case After(job):
            return f"after {job}"
        case Webhook(event):
            return f"on github {event}" if event else "on webhook"
        case OnCalendar():
            return ON_CALENDAR


@lru_cache(maxsize=4096)
def _reads_as(text: str, cron: Cron) -> bool:
    with suppress(Refusal):
        return _read(text, day_is_enough=False)("UTC", 0) == Meanings([cron])
    return False
