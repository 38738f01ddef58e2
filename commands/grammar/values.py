"""Readers for the small things that commands are made of."""

import re
import unicodedata
from collections.abc import Sequence

from commands.grammar.mistake import Mistake, echo
from commands.grammar.text import QUOTES, fold
from scheduler.model.refusal import nearest
from scheduler.notifications.words import code, series

MAX_NAME = 64
_SHORT_NAME = 24
MAX_DURATION = 3650 * 86400
RESERVED_NAMES = ("all", "clear")

_UNIT_NAMES = {
    604800: "w wk wks week weeks",
    86400: "d day days",
    3600: "h hr hrs hour hours",
    60: "m min mins minute minutes",
    1: "s sec secs second seconds",
}
UNITS = {name: size for size, names in _UNIT_NAMES.items() for name in names.split()}
_AMOUNT = r"[0-9]{1,12}(?:\.[0-9]{1,3})?"
_TERM = re.compile(rf"({_AMOUNT}) ?([a-z]++) ?")
_COUNT = re.compile(rf"({_AMOUNT}) ?([km])|[0-9]{{1,12}}|[0-9]{{1,3}}(?:[,_][0-9]{{3}}){{1,3}}")
_CLOCK = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")
_LOOSE_CLOCK = re.compile(
    r"(?<![\w/.:-])([0-9]{1,2})(?:[:.h]?([0-5][0-9]))?(?::00)? ?(?:([ap])\.?m\b|(?!\S))"
)


def parse_duration(text: str) -> float:
    """`90s`, `1h30m` or `2 days`, in seconds."""
    folded = fold(text)
    terms = _TERM.findall(folded) if re.fullmatch(f"(?:{_TERM.pattern})++", folded) else []
    sizes = [UNITS.get(unit, 0) for _, unit in terms]
    if not terms or 0 in sizes or len(set(sizes)) < len(sizes):
        raise Mistake(
            f"{echo(text)} is not a duration: that is a number with s, m, h, d or w.",
            _likely_duration(folded),
        )
    seconds = round(sum(float(amount) * UNITS[unit] for amount, unit in terms), 3)
    if seconds > MAX_DURATION:
        raise Mistake(f"{echo(text)} is more than ten years.", "365d")
    return seconds


def _likely_duration(folded: str) -> str:
    if re.fullmatch("[1-9][0-9]{0,3}", folded):
        return f"{folded}m"
    if match := re.fullmatch("(an?|[1-9]) ?([a-z]+)", folded):
        count = int(match[1]) if match[1].isdigit() else 1
        days = {"month": 30, "year": 365}.get(match[2].removesuffix("s"))
        return f"{count * days}d" if days else f"{count} {nearest(match[2], UNITS) or 'h'}"
    return "30m"


def parse_span(text: str) -> float:
    """A duration that is more than nothing."""
    if seconds := parse_duration(text):
        return seconds
    raise Mistake("The duration must be more than zero.", "30m")


def duration_text(seconds: float) -> str:
    """Exactly what `parse_duration` reads back."""
    text = ""
    for unit in "dhm":
        count, seconds = divmod(seconds, UNITS[unit])
        text += f"{count:.0f}{unit}" if count else ""
    return f"{text}{round(seconds, 3):g}s" if seconds or not text else text


def parse_count(text: str) -> int:
    """`500`, `50k`, `1.5M` or `50,000`."""
    match = _COUNT.fullmatch(fold(text))
    if not match:
        raise Mistake(f"{echo(text)} is not a whole number such as 3, 500 or 50k.", "500")
    if match[2]:
        return round(float(match[1]) * (1000 if match[2] == "k" else 1_000_000))
    return int(match[0].replace(",", ""))


def parse_clock(text: str) -> int:
    """`8:45`, as minutes from midnight."""
    match = _CLOCK.fullmatch(fold(text))
    if not match:
        raise Mistake(f"{echo(text)} is not a time: write it HH:MM, with 24 hours.", likely_clock(fold(text)))
    return int(match[1]) * 60 + int(match[2])


def clock_text(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def likely_clock(folded: str, otherwise: str = "09:00") -> str:
    """The time that loose words such as `8pm` point to. Only ever shown, never acted on."""
    if found := _LOOSE_CLOCK.findall(folded.replace("noon", "12").replace("midnight", "0")):
        hour, minute, half = found[-1]
        hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
        if hours <= 24:
            return clock_text(hours % 24 * 60 + int(minute or 0))
    return otherwise


def parse_quiet(text: str) -> tuple[int, int]:
    """`22:00-07:00`, as minutes from midnight."""
    start, _, end = (part.strip() for part in fold(text).replace(" to ", "-").partition("-"))
    if not (_CLOCK.fullmatch(start) and _CLOCK.fullmatch(end)):
        likely = likely_clock(start, "22:00"), likely_clock(end, "07:00")
        raise Mistake("Quiet hours are two times, HH:MM-HH:MM, or `off`.", "-".join(likely))
    if parse_clock(start) == parse_clock(end):
        raise Mistake("Quiet hours cannot start and end at the same time.", "22:00-07:00")
    return parse_clock(start), parse_clock(end)


def parse_name(text: str) -> str:
    """A job's name, or the id of a job or a run, as it is stored and matched."""
    name = fold(text).strip(QUOTES)
    if name in RESERVED_NAMES:
        raise Mistake(f"{code(name)} is a keyword, so no job can have that name.", f"{name}-1")
    tidy = _tidy_name(name)
    if not name or name != tidy:
        raise Mistake(
            f"{echo(text)} is not a name: that is one word of up to {MAX_NAME} letters and digits, "
            "with `-`, `_` or `.` between them.",
            tidy or "digest",
        )
    return name


def as_name(text: str) -> str:
    """A short valid name from any text, cut between words."""
    name = _tidy_name(fold(text[:200]))
    if len(name) > _SHORT_NAME:
        name = name[: _SHORT_NAME + 1].rsplit("-", 1)[0].rstrip("-_.")
    return f"{name}-job" if name in RESERVED_NAMES else name or "job"


def _tidy_name(folded: str) -> str:
    words = "".join(char if _spells(char) or char in "-_." else " " for char in folded).split()
    return "-".join(words)[:MAX_NAME].strip("-_.")


def _spells(char: str) -> bool:
    return unicodedata.category(char)[0] in "LNM"  # many scripts write vowels as marks


def parse_choice(text: str, choices: Sequence[str]) -> str:
    word = re.sub("[ -]", "_", fold(text))
    if word not in choices:
        listed = series([code(choice) for choice in choices], "or")
        raise Mistake(f"{echo(text)} is not {listed}.", nearest(word, choices) or choices[0])
    return word
