"""What a phrase says, before any calendar is looked at. Each thing can be said once."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from commands.grammar.mistake import Mistake
from commands.grammar.phrases.clocks import Clock
from scheduler.schedules.cron_fields import Nths, Values
from scheduler.schedules.schedule import Schedule


class Date(NamedTuple):
    year: int | None
    month: int
    day: int


class Span(NamedTuple):
    seconds: float = 0
    months: int = 0
    in_days: bool = False  # it is whole days, and was said in days or weeks


class Meanings(NamedTuple):
    schedules: list[Schedule]
    question: str = ""  # why even a single one has to be confirmed


class _Slots:
    def say(self, **slots: Any) -> None:
        for name, value in slots.items():
            if getattr(self, name) is not None:
                raise Mistake(f"That says {_SAID_TWICE.get(name, 'the day')} twice.")
            setattr(self, name, value)


_SAID_TWICE = {
    **dict.fromkeys(("clocks", "part", "window"), "the time of day"),
    **dict.fromkeys(("period", "rhythm", "times"), "how often"),
    "start": "the start",
}


@dataclass
class Days(_Slots):
    ahead: int | None = None  # from today
    later: Span | None = None  # than the day that the rest names, or than now
    weekdays: Values | None = None  # 0 is Sunday
    which: str | None = None  # `this` or `next`, of a weekday
    week: int | None = None  # 0 is this one
    month: int | None = None  # likewise
    dates: tuple[Date, ...] | None = None  # several where day and month could be either way round
    of_month: Values | None = None
    nths: Nths | None = None
    months: Values | None = None

    @property
    def said(self) -> set[str]:
        return {name for name, value in vars(self).items() if value is not None}


@dataclass
class Phrase(_Slots):
    days: Days = field(default_factory=Days)
    start: Days | None = None
    clocks: tuple[Clock, ...] | None = None
    part: str | None = None  # of the day
    window: tuple[Clock, Clock] | None = None
    rhythm: Span | None = None  # `every` with less than days
    period: Span | None = None  # `every` with days, weeks, months or years
    times: int | None = None  # `twice` a day
    without: Values | None = None  # weekdays
    repeats: bool = False
    every_nth: bool = False  # `every second Tuesday`, which may be of the month or every other one
