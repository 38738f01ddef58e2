"""Times of day as they are said, and the minutes from midnight that each may mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from commands.grammar.mistake import Mistake, echo
from commands.grammar.phrases.vocabulary import plain_spelling
from commands.grammar.text import fold
from scheduler.schedules.schedule import MINUTES_A_DAY

NOON = 720
_DAWN = 6 * 60  # a night lasts until then
_MOST_UNSURE = 6
_PARTS = {"morning": (0, NOON), "afternoon": (NOON, 19 * 60), "evening": (16 * 60, MINUTES_A_DAY)}
_OFFERED = {
    None: (9 * 60, 12 * 60, 18 * 60),
    "morning": (8 * 60, 9 * 60, 11 * 60),
    "afternoon": (14 * 60, 15 * 60, 17 * 60),
    "evening": (18 * 60, 20 * 60, 22 * 60),
    "night": (20 * 60, 22 * 60, 23 * 60),
}

_HALF = r"(?: ?[ap]m|[ap])"
_HOUR = rf"(?:noon|midnight|[0-9]{{1,2}}(?: oclock)?{_HALF}?)"
CLOCK = (
    rf"(?:(?:half|(?:a )?quarter|[0-9]{{1,2}}(?: min(?:ute)?s)?) past {_HOUR}"
    rf"|(?:(?:a )?quarter|[0-9]{{1,2}} min(?:ute)?s) to {_HOUR}"
    rf"|[0-9]{{1,2}}(?::[0-9]{{2}}(?::00)?|[.h][0-9]{{2}})(?: oclock|h)?{_HALF}?"
    rf"|[0-9]{{1,2}} ?[0-9]{{2}}{_HALF}|{_HOUR})"
)
# Without `at` before them, these could be a count, a year or a duration.
CLOCK_AFTER_AT = (
    rf"(?:[0-9]{{1,2}} ?[0-9]{{2}}(?![0-9]| ?[ap]m?\b)|[0-9]{{1,2}}h\b|(?:5|10|20|25) to {_HOUR})"
)
_DIGITS = re.compile(r"([0-9]{1,2}?)(?:([:.h ]?)([0-9]{2}))?(?::00)?(h?)(?: oclock)? ?(?:([ap])m?)?")


@dataclass(frozen=True, slots=True)
class Clock:
    minute: int  # from midnight, on a clock of 24 hours
    either_half: bool = False  # nothing in it says am or pm, and it may mean the other
    follows_part: bool = False  # `10:30` is the morning's, unless it is said of an evening
    has_minutes: bool = False
    midnight: bool = False  # by that word, which does not say whether it starts a day or ends it

    def meanings(self, part: str | None) -> list[int]:
        """In order. What is said of a night and falls after its midnight is a day's minutes more."""
        halves = [self.minute % NOON, self.minute % NOON + NOON]
        if part is None:
            return halves if self.either_half else [self.minute]
        minutes = halves if self.follows_part else [self.minute]
        if part == "night":
            found = [m + MINUTES_A_DAY if m < _DAWN else m for m in minutes if not _DAWN <= m < 18 * 60]
            found = found or [m for m in minutes if m >= 16 * 60]
        else:
            found = [m for m in minutes if _PARTS[part][0] <= m < _PARTS[part][1]]
        if not found:
            raise Mistake(f"That time of day is not in the {part}.")
        return found


def read_clock(text: str) -> Clock:
    if text in ("noon", "midnight"):
        return Clock(NOON) if text == "noon" else Clock(0, midnight=True)
    if around := re.fullmatch(r"(?:a )?(\w+)(?: min\w+)? (past|to) (.+)", text):
        hour, offset = read_clock(around[3]), {"half": 30, "quarter": 15}.get(around[1]) or int(around[1])
        if offset >= 60:
            raise _no_time(text)
        minute = (hour.minute + (offset if around[2] == "past" else -offset)) % MINUTES_A_DAY
        return Clock(minute, hour.either_half, hour.follows_part, midnight=hour.midnight and minute < NOON)
    if not (match := _DIGITS.fullmatch(text)):
        raise _no_time(text)
    digits, mark, minutes, suffix, half = match.groups()
    hours = int(digits)
    if hours > 23 or int(minutes or 0) > 59 or (half == "a" and hours > 12) or (half == "p" and not hours):
        raise _no_time(text)
    if half:
        return Clock(hours % 12 * 60 + int(minutes or 0) + NOON * (half == "p"))
    twelve = 1 <= hours <= 12 and digits[0] != "0" and "h" not in (mark, suffix)
    sure = hours == 12 or (hours >= 10 and mark in (":", ""))
    return Clock(hours * 60 + int(minutes or 0), twelve and not sure, twelve, has_minutes=bool(minutes))


def _no_time(text: str) -> Mistake:
    return Mistake(f"{echo(text)} is not a time of day, as `18:30` and `6:30pm` are.")


def parse_clock(text: str) -> int:
    """`8:45` or `6pm`, as minutes from midnight."""
    clock = _typed(text)
    if clock.either_half and not clock.has_minutes:
        hours = clock.minute // 60
        raise Mistake(f"{echo(text)} may be in the morning or not. Write `{hours}am` or `{hours}pm`.")
    return clock.minute


def parse_quiet(text: str) -> tuple[int, int]:
    """`22:00-07:00` or `10pm to 7am`, as minutes from midnight."""
    times = re.split(" ?- ?| to | until | and ", re.sub("^(from|between) ", "", plain_spelling(fold(text))))
    if len(times) != 2:
        raise Mistake("Quiet hours are two times, such as `22:00-07:00`, or `off`.")
    start, last = parse_clock(times[0]), _typed(times[1])
    end = last.minute if start >= NOON else parse_clock(times[1])  # `22-7` ends in the morning
    if start == end:
        raise Mistake("Quiet hours cannot start and end at the same time.")
    return start, end


def _typed(text: str) -> Clock:
    plain = plain_spelling(fold(text)).removeprefix("at ")
    if not re.fullmatch(f"{CLOCK}|{CLOCK_AFTER_AT}", plain):
        raise _no_time(text)
    return read_clock(plain)


def offered(part: str | None) -> tuple[int, ...]:
    """Times to choose from, where none was said."""
    return _OFFERED[part]


def usual(meanings: list[int], earliest_hour: int) -> list[int]:
    """`at 9` is in the morning, as on a clock of 24 hours. Before `earliest_hour`, few would mean that."""
    return meanings[:1] if meanings[0] >= earliest_hour * 60 else meanings[::-1]


def in_sequence(clocks: Sequence[Clock], part: str | None) -> list[tuple[int, ...]]:
    """What several times may mean together. People say them in order, so `9 to 5` has one meaning."""
    if sum(clock.either_half for clock in clocks) > _MOST_UNSURE:
        raise Mistake("Give each of these times am or pm, or write it as `08:00`.")
    every = list(product(*(clock.meanings(part) for clock in clocks)))
    return [times for times in every if all(a < (b or MINUTES_A_DAY) for a, b in pairwise(times))] or every
