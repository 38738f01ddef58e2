"""Reads the five fields of a cron expression, and writes them back in one normal form or in words.

croniter's own reader takes `5-5` for the whole field, and accepts `*/90` and random values,
so it is only ever given the plain lists that are made here.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, product

from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code, series

DAY_NAMES = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = (1, 2, 3, 4, 5)
LAST = -1
ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", LAST: "last"}
NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_EXAMPLE = "`cron 0 9 * * mon-fri`"
_PART = re.compile(r"(?:\*|([a-z]+|[0-9]{1,4})(?:-([a-z]+|[0-9]{1,4}))?)(?:/([0-9]{1,4}))?")
_NTH = re.compile(r"([a-z]+|[0-9])#([1-5])|([a-z]{3}|[0-9])#?l|l([0-9])")

Values = tuple[int, ...]
Nths = tuple[tuple[int, int], ...]  # which of the month, and a weekday


@dataclass(frozen=True, slots=True)
class Field:
    label: str
    low: int
    high: int
    names: tuple[str, ...] = ()

    @property
    def all(self) -> Values:
        return tuple(range(self.low, self.high + 1))

    def read(self, text: str) -> Values:
        return tuple(sorted({value for part in text.split(",") for value in self._part(part)}))

    def plain(self, values: Values) -> str:
        return "*" if values == self.all else ",".join(map(str, values))

    def step(self, values: Values) -> int | None:
        """N, if these are the values of `*/N`."""
        step = values[1] - values[0] if len(values) > 1 else 0
        return step if step and values == self.all[::step] else None

    def write(self, values: Values, star: bool | None = None) -> str:
        """`star` says whether the text must start with `*`; None where that changes nothing."""
        if star is None:
            star = values == self.all or (len(values) > 2 and self.step(values) is not None)
        if not star:
            return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in _runs(values))
        step = next(n for n in range(1, len(self.all) + 1) if set(self.all[::n]) <= set(values))
        rest = self.write(tuple(value for value in values if value not in self.all[::step]), star=False)
        return ("*" if step == 1 else f"*/{step}") + (f",{rest}" if rest else "")

    def words(self, values: Values) -> str:
        def name(value: int) -> str:
            return self.names[value - self.low].title() if self.names else str(value)

        return series([f"{name(a)} to {name(b)}" if a < b else name(a) for a, b in _runs(values)])

    def _part(self, part: str) -> list[int]:
        match = _PART.fullmatch(part)
        if not match:
            raise self._refusal(part)
        start, end, step = match.groups()
        size = len(self.all)
        if step and not 1 <= int(step) <= size:
            raise Refusal(
                "invalid",
                f"A step in the {self.label} field is 1 to {size}, not {step}. "
                "For a longer interval, use one like `every 90m`.",
            )
        first = self._value(start) if start else self.low
        last = self._value(end) if end else first if start and not step else max(first, self.high)
        if last < first:  # `fri-mon` and `22-2` wrap around
            last += size
        return [(value - self.low) % size + self.low for value in range(first, last + 1, int(step or 1))]

    def _value(self, word: str) -> int:
        high = 7 if self.names == DAY_NAMES else self.high  # 7 is Sunday too
        if word.isdigit() and self.low <= int(word) <= high:
            return int(word)
        for value, name in enumerate(self.names, self.low):
            if len(word) >= 3 and name.startswith(word):
                return value
        raise self._refusal(word)

    def _refusal(self, typed: str) -> Refusal:
        names = f", or {self.names[0][:3]} to {self.names[-1][:3]}" if self.names else ""
        return Refusal(
            "invalid",
            f"{code(typed[:40] or ',')} does not fit the {self.label} field, "
            f"which takes {self.low} to {self.high}{names}. For example: {_EXAMPLE}",
        )


MINUTE = Field("minute", 0, 59)
HOUR = Field("hour", 0, 23)
DAY = Field("day of month", 1, 31)
MONTH = Field("month", 1, 12, MONTH_NAMES)
WEEKDAY = Field("day of week", 0, 6, DAY_NAMES)


@dataclass(frozen=True, eq=False, slots=True)  # hashed by identity, which keeps the caches cheap
class Pattern:
    minutes: Values
    hours: Values
    days: Values
    months: Values
    weekdays: Values
    either_day: bool  # as in Vixie cron: when neither day field starts with `*`, one match is enough
    keeps_rhythm: bool  # the hour field starts with `*`: it fires in both passes of a repeated hour
    times: Values  # seconds from midnight
    last_day: bool  # of the month, beside `days`
    nths: Nths  # beside `weekdays`

    @property
    def day_choices(self) -> tuple[str, ...]:
        """As a `Timetable` takes them."""
        days = [*filter(None, [DAY.plain(self.days)]), *(["L"] if self.last_day else [])]
        weekdays = [*filter(None, [WEEKDAY.plain(self.weekdays)])]
        weekdays += [f"L{day}" if nth == LAST else f"{day}#{nth}" for nth, day in self.nths]
        pairs = [*product(days, "*"), *product("*", weekdays)] if self.either_day else product(days, weekdays)
        return tuple(f"{day} {MONTH.plain(self.months)} {weekday}" for day, weekday in pairs)

    @property
    def expression(self) -> str:
        day_star: bool | None = None
        weekday_star: bool | None = None if self.weekdays == WEEKDAY.all else False
        if self.either_day:
            day_star = False
        elif self.days != DAY.all and self.weekdays != WEEKDAY.all:
            day_star = DAY.low in self.days and not self.last_day
            weekday_star = not day_star
        days = [DAY.write(self.days, False if self.last_day else day_star), "L" if self.last_day else ""]
        weekdays = [WEEKDAY.write(self.weekdays, weekday_star)]
        weekdays += [f"{day}L" if nth == LAST else f"{day}#{nth}" for nth, day in self.nths]
        return " ".join(
            [
                MINUTE.write(self.minutes),
                HOUR.write(self.hours, self.keeps_rhythm),
                ",".join(filter(None, days)),
                MONTH.write(self.months),
                ",".join(filter(None, weekdays)),
            ]
        )

    @property
    def words(self) -> str:
        days = self.days_in_words
        if len(self.times) <= 4 and self.hours != HOUR.all:
            clocks = [f"{hour:02}:{minute:02}" for hour in self.hours for minute in self.minutes]
            return f"{days or 'daily'} at {series(clocks)}"
        return ", ".join(filter(None, [self._rhythm_in_words(), days]))

    def _rhythm_in_words(self) -> str:
        step = MINUTE.step(self.minutes)
        if step and 60 % step == 0:
            rhythm = "every minute" if step == 1 else f"every {step} minutes"
        else:
            rhythm = "hourly at " + series([f":{minute:02}" for minute in self.minutes])
        if self.hours == HOUR.all:
            return rhythm
        first, last = self.minutes[0], self.minutes[-1]
        if first == last and (hours := HOUR.step(self.hours)) and 24 % hours == 0:
            return f"every {hours} hours from 00:{first:02}"
        spans = [(f"{a:02}:{first:02}", f"{b:02}:{last:02}") for a, b in _runs(self.hours)]
        if first == last:
            return "at " + series([a if a == b else f"each hour from {a} to {b}" for a, b in spans])
        return f"{rhythm} " + series([f"from {a} to {b}" for a, b in spans])

    @property
    def days_in_words(self) -> str:
        months = "" if self.months == MONTH.all else MONTH.words(self.months)
        named: dict[Values, str] = {WEEKDAY.all: "", (): "", WEEKDAYS: "weekdays", (0, 6): "weekends"}
        weekdays = named.get(self.weekdays, f"every {WEEKDAY.words(self.weekdays)}")
        if nths := series([f"{ORDINALS[nth]} {DAY_NAMES[day].title()}" for nth, day in self.nths]):
            weekdays = f"{weekdays} and the {nths} of the month" if weekdays else f"monthly on the {nths}"
        within = f" in {months}" if months else ""
        if self.days == DAY.all:
            return f"{weekdays or 'daily'}{within}" if months else weekdays
        if not weekdays and not self.last_day and len(self.days) == len(self.months) == 1:
            return f"yearly on {self.days[0]} {months}"
        days = "odd days" if self.days == DAY.all[::2] else f"day {DAY.words(self.days)}"
        if self.last_day:
            days = f"{days} and the last day" if self.days else "the last day"
        if not weekdays:
            return f"on {days} of {months}" if months else f"monthly on {days}"
        return f"{weekdays} {'and also on' if self.either_day else 'if on'} {days} of the month{within}"


@lru_cache(maxsize=16384)
def read(expression: str) -> Pattern:
    texts = NICKNAMES.get(expression.lower(), expression).lower().split()
    if len(texts) != 5:
        raise Refusal(
            "invalid",
            f"A cron has five fields (minute, hour, day, month, weekday), and this has {len(texts)}. "
            f"For example: {_EXAMPLE}",
        )
    day_text, weekday_text = ("*" if text == "?" else text for text in (texts[2], texts[4]))
    minutes, hours, months = MINUTE.read(texts[0]), HOUR.read(texts[1]), MONTH.read(texts[3])
    days, last_days = _with_marks(DAY, day_text, re.compile("l"))
    weekdays, marks = _with_marks(WEEKDAY, weekday_text, _NTH)
    nths = {(int(mark[2] or LAST), WEEKDAY.read(mark[1] or mark[3] or mark[4])[0]) for mark in marks}
    either_day = not day_text.startswith("*") and not weekday_text.startswith("*")
    if either_day and (days == DAY.all or weekdays == WEEKDAY.all):
        days, weekdays, either_day = DAY.all, WEEKDAY.all, False
    return Pattern(
        minutes,
        hours,
        days,
        months,
        weekdays,
        either_day,
        keeps_rhythm=texts[1].startswith("*"),
        times=tuple(hour * 3600 + minute * 60 for hour in hours for minute in minutes),
        last_day=bool(last_days) and days != DAY.all,
        nths=tuple(
            sorted((nth for nth in nths if nth[1] not in weekdays), key=lambda nth: (nth[0] % 7, nth))
        ),
    )


def _with_marks(field: Field, text: str, mark: re.Pattern[str]) -> tuple[Values, list[re.Match[str]]]:
    """A day field's plain values, and its parts with `L` or `#`, which cannot stand beside `*`."""
    parts = {part: None if "*" in text else mark.fullmatch(part) for part in text.split(",")}
    plain = [part for part, match in parts.items() if not match]
    return field.read(",".join(plain)) if plain else (), [match for match in parts.values() if match]


def _runs(values: Values) -> list[tuple[int, int]]:
    """The ends of each run of three or more neighbours. Any other value is a run of its own."""
    runs = []
    for _, group in groupby(enumerate(values), key=lambda pair: pair[1] - pair[0]):
        run = [value for _, value in group]
        runs += [(run[0], run[-1])] if len(run) > 2 else [(value, value) for value in run]
    return runs
