"""Saying how far off a source's dates are, which a small model cannot work out."""

import re
from datetime import datetime, timedelta
from math import ceil

from runner.kinds.agent.checks.dates import WEEKDAYS, Moment, moments_in
from runner.kinds.agent.guide.material import Material
from runner.kinds.agent.learning.lists import Item, parts_of
from runner.kinds.agent.prompt import now
from runner.spec import Plan
from runner.words import plural

MOST_DATES, MOST_LINES, MOST_CHARS = 40, 100, 40_000
_SPAN = re.compile(r"\b(last|past|next|coming) (?:(\d{1,3}) )?(hour|day|week)s?\b")
_OF_TIME = re.compile(
    r"\b(today|tomorrow|yesterday|hours?|days?|weeks?|months?|(over)?due|expir\w+|older|ago)\b"
)
# With one of these, what lies outside a span may be just what is asked for.
_BEYOND = re.compile(
    r"\b(overdue|expired|late|older|ago|yesterday|tomorrow|not?|never|without|inactive|except|outside|before|after"
    r"|beyond)\b|n't"
)
_LASTING = re.compile(r"\b(until|till|through|since|from|bis|seit|ab) (\w+,? )?$", re.I)
_OF_DAY = re.compile(r"\b(morning|afternoon|evening|tonight)\b")
_COMING = re.compile(r"\b(next|upcoming)\b")
_WEEKDAY = re.compile(rf"\b({'|'.join(WEEKDAYS)}|mon|tues?|wed|thu(rs?)?|fri|sat|sun|tomorrow)\b", re.I)
_PARTS_OF_DAY = {
    5: "night",
    12: "morning",
    17: "afternoon",
    23: "evening",
    24: "night",
}  # by the hour that ends it


def period_in(words: str) -> str:
    """The words are a plan's, in English whatever the task's are. Of two spans, neither bounds the task."""
    spans = {found[0] for found in _SPAN.finditer(words)}
    found = _OF_DAY.search(words) or _OF_TIME.search(words) or _COMING.search(words)
    return spans.pop() if len(spans) == 1 and not _BEYOND.search(words) else found[0] if found else ""


def place_in_time(material: Material, plan: Plan) -> None:
    if not plan.period:
        return
    moment = now(material.desk.run.spec)
    for item in material.items:
        text = material.shown(item)
        if text and len(text) <= MOST_CHARS:
            # A condition may well be about what lies outside, such as the last backup.
            within = text if plan.condition or item.counted else _within(text, plan.period, moment)
            within = _with_parts_of_day(within) if _OF_DAY.fullmatch(plan.period) else within
            within = _with_what_is_past(within, moment) if _COMING.search(plan.period) else within
            item.shown = _with_distances(within, moment)


def _within(text: str, period: str, moment: datetime) -> str:
    """Without those items of a list whose one date is outside the period."""
    span = _SPAN.fullmatch(period)
    # "Last week" may mean the one before this.
    if not span or (span[3] == "week" and not span[2]):
        return text
    length = timedelta(**{f"{span[3]}s": int(span[2] or 1)})
    ahead = span[1] in ("next", "coming")
    start, end = (moment, moment + length) if ahead else (moment - length, moment)

    def is_inside(written: Moment, at: datetime) -> bool:
        if written.clocks and span[3] == "hour":
            return start <= at <= end
        # A day of an earlier year may be a birthday.
        years = range(start.year, end.year + 1) if ahead and at.year < moment.year else [at.year]
        return any(_day(start) <= (year, at.month, at.day) <= _day(end) for year in years)

    def is_outside(entry: Item) -> bool:
        if ahead and entry.is_of_feed:  # its date is that of the post, and not of what it announces
            return False
        first = entry.text.partition("\n")[0]
        dates = [each for each in moments_in(first) if each.days]
        if len(dates) != 1 or len(dates[0].days) != 1 or _LASTING.search(first[: dates[0].start][-30:]):
            return False
        every = _dates_in(first if entry.is_of_feed else entry.text, moment)
        return bool(every) and not any(is_inside(*each) for each in every)

    kept, left_out = [], 0
    for part in parts_of(text):
        entries = [part] if isinstance(part, str) else [each.text for each in part if not is_outside(each)]
        left_out += 0 if isinstance(part, str) else len(part) - len(entries)
        kept += entries
    return "\n".join([*kept, f"All other entries are outside the {period}."]) if left_out else text


def _day(at: datetime) -> tuple[int, int, int]:
    return at.year, at.month, at.day


def _with_distances(text: str, moment: datetime) -> str:
    dates = _dates_in(text, moment)
    for written, at in reversed(dates if len(dates) <= MOST_DATES else []):
        text = f"{text[: written.end]} ({_distance(written, at, moment)}){text[written.end :]}"
    return text


def _with_parts_of_day(text: str) -> str:
    def explained(line: str) -> str:
        hours = [each.clocks[0][0] for each in moments_in(line) if each.clocks]
        parts = (part for end, part in _PARTS_OF_DAY.items() if hours and hours[0] < end)
        return f"{line} (in the {part})" if (part := next(parts, "")) else line

    lines = text.splitlines()
    return "\n".join(map(explained, lines)) if len(lines) <= MOST_LINES else text


def _with_what_is_past(text: str, moment: datetime) -> str:
    """For a day's timetable, whose times have no date."""
    lines = text.splitlines()
    if len(lines) > MOST_LINES or _WEEKDAY.search(text) or any(each.days for each in moments_in(text)):
        return text

    waits = [_minutes_until(line, moment) for line in lines]
    soonest = min((each for each in waits if each is not None and each >= 0), default=None)

    def explained(line: str, wait: int | None) -> str:
        if wait is None or wait < 0:
            return line if wait is None else f"{line} (already past)"
        return f"{line} ({'next' if wait == soonest else 'later'}, in {plural(wait, 'minute')})"

    return "\n".join(map(explained, lines, waits))


def _minutes_until(line: str, moment: datetime) -> int | None:
    timed = [each for each in moments_in(line) if each.clocks]
    if not timed or len(timed[0].clocks) != 1:  # 2:35 may as well be in the afternoon
        return None
    return ceil((next(timed[0].instants(moment)) - moment) / timedelta(minutes=1))


def _dates_in(text: str, moment: datetime) -> list[tuple[Moment, datetime]]:
    """Those with one reading."""
    dated = (each for each in moments_in(text) if len(each.days) == 1)
    return [(each, at) for each in dated for at in each.instants(moment)]


def _distance(written: Moment, at: datetime, moment: datetime) -> str:
    days, hours = (at.date() - moment.date()).days, int((at - moment) / timedelta(hours=1))
    near = {-1: "yesterday, ", 0: "today, ", 1: "tomorrow, "}.get(days, "")
    count, unit = (hours, "hour") if written.clocks and near else (days, "day")
    span = plural(abs(count), unit)
    return near + (
        f"{span} ago" if count < 0 or (not count and at < moment and unit == "hour") else f"in {span}"
    )
