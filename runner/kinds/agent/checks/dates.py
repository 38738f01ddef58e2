"""The dates and times in a text, and whether the sources know them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from itertools import combinations, product
from typing import NamedTuple

from runner.kinds.agent.checks.figures import BLANK, blanked

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene gennaio janeiro januari",
    "february feb februar février févr fév febrero febbraio fevereiro fev februari",
    "march mar märz mär mrz mars marzo março maart mrt",
    "april apr avril avr abril abr aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno giu junho",
    "july jul juli juillet juil julio luglio lug julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre ott outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
WEEKDAYS = (
    "monday|montag|lundi|lunes|lunedì|segunda-feira|maandag",
    "tuesday|dienstag|mardi|martes|martedì|terça|dinsdag",
    "wednesday|mittwoch|mercredi|miércoles|mercoledì|quarta-feira|woensdag",
    "thursday|donnerstag|jeudi|jueves|giovedì|quinta-feira|donderdag",
    "friday|freitag|vendredi|viernes|venerdì|sexta-feira|vrijdag",
    "saturday|samstag|samedi|sábado|sabato|zaterdag",
    "sunday|sonntag|dimanche|domingo|domenica|zondag",
)
_ZONES = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "bst": 1,
    "cet": 1,
    "mez": 1,
    "cest": 2,
    "mesz": 2,
    "eet": 2,
    "eest": 3,
    "jst": 9,
}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

_MONTH = rf"(?P<month>(?!(?-i:may) [a-z])(?:{'|'.join(MONTHS)}))\b"
_NTH = r"(?:st|nd|rd|th|er|º)?"
_YEAR = r"(?P<year>(?:19|2[01])\d\d)(?!\d)"
_START = r"(?=\d)(?<![^\W_])(?<!\d[.,:])"
_DATES = (
    rf"{_START}{_YEAR}([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d|\.\d)",
    rf"{_START}(?P<day>\d\d?)([-/.])(?P<month>\d\d?)\2(?P<year>(?:19|2[01])\d\d|(?<=/)\d\d"
    rf"|(?<=\d\d\.\d\d\.)\d\d)(?!\.?\d)",
    rf"{_START}(?:(?P<other>\d\d?)\.?[-–])?(?P<day>\d\d?){_NTH}(?:\.? ?| of | de |[-/]){_MONTH}"
    rf"(?! \d\d?(?:,| \d\d:))(?:(?:\.?,? | de |[-/]){_YEAR})?",
    rf"\b(?=[^\W\d]{{3,10}}+\.? +\d){_MONTH}\.?  ?(?P<day>\d\d?){_NTH}(?:[-–](?P<other>\d\d?))?(?!\w"
    rf"|[:.,]\d|%)(?:,? {_YEAR})?",
    rf"{_START}(?P<day>\d\d?)\.(?P<month>\d\d?)(?=\.(?:[,:)]| (?-i:[a-z])))",
)
_CLOCK = (
    rf"(?=\d)(?:(?<![\w.])|(?<={BLANK}T))(?<!\d:)(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d{3,9}|\.\d+)?)?(?!:?\d)|h(?P<french>\d\d)\b"
    r"|(?:\.(?P<dotted>\d\d))?(?=\s?(?:[ap]\.?m\b|uhr\b|o'clock)))(?:\s?(?P<half>[ap])\.?m\b| uhr\b)?"
    r"(?(second)(?: (?P<year>20\d\d)\b)?)"
    rf"(?: ?(?P<zone>{'|'.join(_ZONES)})\b(?![+-]\d)| ?(?:gmt|utc)?(?P<offset>(?(second)[+-]|\+)[01]\d:?[034][05])\b)?"
)
_BETWEEN = re.compile(r"T|:|,? {1,2}(?:(?:at|um|à|-) )?", re.I)
_EPOCH = re.compile(r"(?<![\w.])(1\d{9})(?:\d{3})?(?!\w)")
_NOW_MINUTES = 2
_NEAR_MONTHS = 3
_FEW_DATES = 6

Day = tuple[int | None, int, int]
Clock = tuple[int, int, int | None]


class Moment(NamedTuple):
    start: int
    end: int
    days: tuple[Day, ...] = ()  # 03/04 has two readings
    clocks: tuple[Clock, ...] = ()  # so has 2:35
    offset: timedelta | None = None

    def instants(self, now: datetime) -> Iterator[datetime]:
        """In the job's zone. What it leaves open is taken from now."""
        hour, minute, second = self.clocks[0] if self.clocks else (0, 0, 0)
        zone = now.tzinfo if self.offset is None else timezone(self.offset)
        for year, month, day in self.days or [(None, now.month, now.day)]:
            with suppress(ValueError):
                known = year or _year_of(month, now)
                local = datetime(known, month, day, hour, minute, second or 0, tzinfo=zone)
                yield local.astimezone(now.tzinfo)


def _year_of(month: int, now: datetime) -> int:
    """This one, unless the month is near and New Year lies between."""
    ahead = month - now.month
    return now.year + (ahead <= _NEAR_MONTHS - 12) - (ahead >= 12 - _NEAR_MONTHS)


def moments_in(text: str) -> list[Moment]:
    dates: list[Moment] = []
    for pattern in _DATES:
        found = [Moment(*m.span(), days) for m in re.finditer(pattern, text, re.I) if (days := _days(m))]
        text = blanked(text, (moment[:2] for moment in found))
        dates += found
    clocks = [
        (Moment(*m.span(), (), readings, _offset(m)), m["year"])
        for m in re.finditer(_CLOCK, text, re.I)
        if (readings := _clocks(m))
    ]
    moments: list[Moment] = []
    for moment, year in sorted([*((date, None) for date in dates), *clocks], key=lambda pair: pair[0].start):
        last = moments[-1] if moments else None
        if last and moment.clocks and not last.clocks and _BETWEEN.fullmatch(text, last.end, moment.start):
            days = tuple(
                (known or (int(year) if year else None), month, day) for known, month, day in last.days
            )
            moments[-1] = moment._replace(start=last.start, days=days)
        else:
            moments.append(moment)
    return moments


def epochs_in(text: str) -> Iterator[Moment]:
    for found in _EPOCH.finditer(text):
        at = datetime.fromtimestamp(int(found[1]), UTC)
        yield Moment(
            *found.span(), ((at.year, at.month, at.day),), ((at.hour, at.minute, at.second),), timedelta()
        )


def _days(found: re.Match[str]) -> tuple[Day, ...]:
    parts = found.groupdict()
    year = int(parts["year"].rjust(4, "_").replace("__", "20")) if parts.get("year") else None
    day, numeric = int(parts["day"]), parts["month"].isdecimal()
    month = int(parts["month"]) if numeric else MONTHS.get(parts["month"].lower(), 0)
    readings = [(month, day)]
    if parts.get("other"):
        readings.append((month, int(parts["other"])))
    if numeric and found.start("day") == found.start() and "." not in found[0]:
        readings.append((day, month))
    return tuple((year, month, day) for month, day in readings if 1 <= month <= 12 and 1 <= day <= 31)


def _clocks(found: re.Match[str]) -> tuple[Clock, ...]:
    hour, minute = int(found["hour"]), int(found["minute"] or found["french"] or found["dotted"] or 0)
    second = int(found["second"]) if found["second"] else None
    if hour > 24 or minute > 59 or (second or 0) > 59:
        return ()
    if found["half"]:
        return ((hour % 12 + 12 * (found["half"].lower() == "p"), minute, second),)
    either_half = len(found["hour"]) == 1 and found["minute"] and second is None
    return ((hour % 24, minute, second), *([(hour + 12, minute, None)] if either_half else []))


def _offset(found: re.Match[str]) -> timedelta | None:
    if offset := found["offset"]:
        return timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[-2:]))
    return timedelta(hours=_ZONES.get(found["zone"].lower(), 0)) if found["zone"] else None


class KnownDates:
    def __init__(self, moments: Iterable[Moment], text: str, now: datetime) -> None:
        self._now, self._text = now, text
        self._years: dict[tuple[int, int], set[int | None]] = {}
        self._clocks: dict[tuple[int, int], set[int | None]] = {}
        self._dated: set[tuple[tuple[int, int] | None, tuple[int, int]]] = (
            set()
        )  # a time and its day, if it has one
        self._instants: set[datetime] = set()
        for moment in {moment[2:]: moment for moment in moments}.values():
            self._add(moment.days, moment.clocks)
            for at in moment.instants(now):
                self._instants.add(at)
                for local in (at, at.astimezone(UTC)) if moment.offset is not None else ():
                    second = moment.clocks[0][2]
                    self._add([_day(local)] if moment.days else [], [(local.hour, local.minute, second)])
        self._add([_day(now + timedelta(days)) for days in (-1, 0, 1)], [])
        for minutes in range(-_NOW_MINUTES, _NOW_MINUTES + 1):
            at = now + timedelta(minutes=minutes)
            self._add([], [(local.hour, local.minute, None) for local in (at, at.astimezone(UTC))])

    def _add(self, days: Sequence[Day | None], clocks: Iterable[Clock]) -> None:
        for year, month, day in filter(None, days):
            self._years.setdefault((month, day), set()).add(year)
        for hour, minute, second in clocks:
            self._clocks.setdefault((hour, minute), set()).add(second)
            self._dated.update((day[1:] if day else None, (hour, minute)) for day in days or [None])

    def confirm(self, moment: Moment) -> bool:
        days = [day for day in moment.days if self._knows_day(day)]
        if not moment.clocks or (moment.days and not days):
            return bool(days)
        if moment.offset is not None and any(at in self._instants for at in moment.instants(self._now)):
            return True
        return any(self._knows_clock(clock, days) for clock in moment.clocks)

    def intervals(self, named: Sequence[Moment]) -> Iterator[float]:
        """Seconds between now and a date that was read, or between two that belong together."""
        together = [at for moment in named[:_FEW_DATES] for at in moment.instants(self._now)]
        pairs = [*product([self._now], [*together, *self._instants]), *combinations(together, 2)]
        pairs += combinations(self._instants, 2) if len(self._instants) <= _FEW_DATES else []
        for one, other in pairs:
            yield abs(one.timestamp() - other.timestamp())
            yield abs(one.date() - other.date()).total_seconds()

    def knows_part(self, number: float) -> bool:
        """A day of the month or a whole hour, as in "from 9 to 17"."""
        hours = {hour for hour, minute in self._clocks if not minute}
        return number in hours or number + 12 in hours or any(day == number for _, day in self._years)

    def knows_year(self, number: float) -> bool:
        return any(number in years for years in self._years.values())

    def _knows_day(self, day: Day) -> bool:
        years = self._years.get(day[1:], set())
        if years and (day[0] is None or day[0] in years):
            return True
        if None in years:
            return abs((day[0] or 0) - self._now.year) <= 1 or str(day[0]) in self._text
        week = (self._now + timedelta(days) for days in range(-7, 8))
        same = [at for at in week if _day(at) == (day[0] or at.year, *day[1:])]
        return any(name in self._text for at in same for name in WEEKDAYS[at.weekday()].split("|"))

    def _knows_clock(self, clock: Clock, days: list[Day]) -> bool:
        hour, minute, second = clock
        seconds = self._clocks.get((hour, minute), set())
        if not seconds:  # a timetable may have a full stop for the colon
            return bool(re.search(rf"{hour}\.{minute:02}(?!\d)(?<![1-9]{hour}\.\d\d)", self._text))
        if second is not None and not seconds & {second, None}:
            return False
        return not days or any(
            (day, (hour, minute)) in self._dated for day in [None, *(day[1:] for day in days)]
        )


def _day(at: datetime) -> Day:
    return at.year, at.month, at.day
