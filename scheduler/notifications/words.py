"""How times, numbers and other people's text are written in a message."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from runner import words
from scheduler.model.cost import Cost

block, code, escape, plural = words.code_block, words.code, words.escape, words.plural
money = words.money

_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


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


def time_of_day(instant: float, tz: str) -> str:
    return f"{datetime.fromtimestamp(instant, ZoneInfo(tz)):%H:%M}"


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


def size(count: int) -> str:
    """`950 bytes`, `1.2 KB`, `50 MB`."""
    for unit, scale in (("MB", 2**20), ("KB", 2**10)):
        if count >= scale:
            return f"{count / scale:,.1f}".removesuffix(".0") + f" {unit}"
    return plural(count, "byte")


def price(cost: Cost) -> str:
    """`$0.12`, `$0.12 + unknown`, or `cost unknown`."""
    if not cost.priced_tokens:
        return "cost unknown"
    return f"{money(cost.dollars)}{' + unknown' if cost.unpriced_tokens else ''}"


def series(items: list[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def iso(instant: float) -> str:
    millis = round(instant * 1000)
    fraction = f".{millis % 1000:03}" if millis % 1000 else ""
    return f"{datetime.fromtimestamp(millis // 1000, UTC):%Y-%m-%dT%H:%M:%S}{fraction}Z"


def day(instant: float, tz: str) -> str:
    return datetime.fromtimestamp(instant, ZoneInfo(tz)).date().isoformat()
