"""How times, numbers and other people's text are written in a message."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from runner import words

block, plural = words.code_block, words.plural

_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
# Control characters, lone surrogates, and the marks that reverse the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(
    r"""
      [`\[\]]
    | \\(?![^\W_]| \s)              # only before punctuation is a backslash an escape
    | (?<!\s)[*~] | [*~](?!\s)      # between two spaces these are plain
    | (?<![^\W_])_ | _(?![^\W_])    # and so is an underscore inside a word
    | <(?!\s)
    | &(?=\#?\w{1,32};)
    | ^[>=] | ^\#(?=\#*(?:\s|$)) | ^[-+](?=[-\s]|$)
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^(\d{1,9})([.)](?: |$))")


def duration(seconds: float) -> str:
    """To two neighbouring units: `42s`, `1h 30m`, `2d`."""
    left = max(0, round(seconds))
    units = [(unit, size) for unit, size in _UNITS if left >= size][:2]
    parts = []
    for unit, size in units:
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count}{unit}")
    return " ".join(parts) or "0s"


def clock(local: datetime) -> str:
    return f"{local:%H:%M:%S}" if local.second else f"{local:%H:%M}"


def moment(instant: float, tz: str, now: float) -> str:
    """`today 08:45`, `Mon 4 Jan 08:45`, or with the year if it is another one."""
    local, today = (datetime.fromtimestamp(each, ZoneInfo(tz)) for each in (instant, now))
    year = "" if local.year == today.year else f" {local.year}"
    day = _NEAR_DAYS.get((local.date() - today.date()).days, f"{local:%a} {local.day} {local:%b}{year}")
    return f"{day} {local:%H:%M}"


def tokens(n: int) -> str:
    """`950`, `1.2k`, `48k`, `3.4M`."""
    for suffix, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if n >= size - size // 2000:
            return f"{round(n / size, 1 if n < 10 * size else 0):g}{suffix}"
    return str(n)


def series(items: list[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def iso(instant: float) -> str:
    millis = round(instant * 1000)
    fraction = f".{millis % 1000:03}" if millis % 1000 else ""
    return f"{datetime.fromtimestamp(millis // 1000, UTC):%Y-%m-%dT%H:%M:%S}{fraction}Z"


def escape(text: str) -> str:
    """Untrusted text as one line in which nothing is markdown."""
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))


def code(text: str) -> str:
    """Untrusted text as an inline code span."""
    line = _UNPRINTABLE.sub(" ", text).strip() or " "
    ticks = "`" * (_longest_ticks(line) + 1)
    padding = " " if "`" in (line[0], line[-1]) else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def day(instant: float, tz: str) -> str:
    return datetime.fromtimestamp(instant, ZoneInfo(tz)).date().isoformat()
