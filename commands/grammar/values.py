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
_DOLLARS = re.compile(
    r"(?:(?:us)?\$|usd)? ?((?:[0-9]{1,6}|[1-9][0-9]{0,2},[0-9]{3})(?:\.[0-9]{1,4})?|\.[0-9]{1,4}) ?(?:\$|usd|dollars?)?"
)


def parse_duration(text: str, typed: str = "") -> float:
    """`90s`, `1h30m` or `2 days`, in seconds. `typed` is what a refusal quotes, if that is other words."""
    folded, text = fold(text), typed or text
    terms = _TERM.findall(folded) if re.fullmatch(f"(?:{_TERM.pattern})++", folded) else []
    sizes = [UNITS.get(unit, 0) for _, unit in terms]
    if not terms or 0 in sizes or len(set(sizes)) < len(sizes):
        raise Mistake(
            f"{echo(text)} is not a duration: that is a number with s, m, h, d or w.",
            _likely_duration(folded),
        )
    seconds = round(sum(float(amount) * UNITS[unit] for amount, unit in terms), 3)
    if seconds > MAX_DURATION:
        raise Mistake(f"{echo(text)} is more than ten years.")
    return seconds


def _likely_duration(folded: str) -> str:
    match = re.fullmatch("(an?|[1-9]) ?([a-z]{3,})", folded)
    unit = match and match[2][:3] != "mon" and nearest(match[2], UNITS)
    return f"{match[1] if match[1].isdigit() else 1} {unit}" if match and unit else ""


def parse_span(text: str, typed: str = "") -> float:
    """A duration that is more than nothing."""
    if seconds := parse_duration(text, typed):
        return seconds
    raise Mistake("The duration must be more than zero.")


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
        raise Mistake(f"{echo(text)} is not a whole number such as 3, 500 or 50k.")
    if match[2]:
        return round(float(match[1]) * (1000 if match[2] == "k" else 1_000_000))
    return int(match[0].replace(",", ""))


def likely_number(written: str) -> str:
    """`1,299.50` or `1.299,50` as a plain number. Three digits after a mark are thousands, if they can be."""
    may_be_grouped = re.match("[-+]?[1-9][0-9]{0,2}[,.]", written)
    return (re.sub(r"[,.](?=[0-9]{3}\b)", "", written) if may_be_grouped else written).replace(",", ".")


def parse_dollars(text: str) -> float:
    """`$0.20`, `5$`, `1,200 usd` or a bare number."""
    folded = fold(text).replace("\\$", "$")
    if not (match := _DOLLARS.fullmatch(folded)):
        number = re.fullmatch(r"\$?([0-9]{1,6}),([0-9]{1,2})\$?", folded)
        raise Mistake(
            f"{echo(text)} is not an amount of US dollars, such as `$0.20`.",
            f"${number[1]}.{number[2]}" if number else "",
        )
    return float(match[1].replace(",", ""))


def dollars_text(amount: float) -> str:
    """Exactly what `parse_dollars` reads back."""
    return f"${amount:.4f}".removesuffix("0").removesuffix("0")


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
        opposite = re.sub("^(?:in|un|no[nt]?)_?", "", word) in choices
        raise Mistake(f"{echo(text)} is not {listed}.", "" if opposite else nearest(word, choices) or "")
    return word
