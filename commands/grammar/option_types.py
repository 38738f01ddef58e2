"""The types that an option's value can have: how each is read, and written back.

A mistake with an empty fix is shown with the option's own example.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from commands.grammar.mistake import Mistake, echo
from commands.grammar.text import fold
from commands.grammar.values import (
    dollars_text,
    duration_text,
    likely_number,
    parse_choice,
    parse_count,
    parse_dollars,
    parse_duration,
    parse_span,
)
from commands.grammar.when import read_end
from commands.grammar.when_forms import DATE_TIME, read_date_time
from runner.spec import Dollars
from scheduler.notifications.words import code, iso, series

MAX_VALUE = 4_000
MAX_ITEMS = 50
_HOSTS = re.compile(r"[.:*,]|^localhost$")


@dataclass(frozen=True, slots=True)
class ValueType:
    read: Callable[[str], Any]
    write: Callable[[Any], str] = str
    prose: bool = False  # it may hold spaces, and so words that look like `key=`
    shell: bool = False


def choice(*choices: str) -> ValueType:
    return ValueType(lambda text: parse_choice(text, choices))


def count(low: int, high: int) -> ValueType:
    def read(text: str) -> int:
        try:
            number = parse_count(text)
        except Mistake as mistake:
            raise Mistake(mistake.cause) from None
        if not low <= number <= high:
            raise Mistake(f"{echo(text)} is not from {low:,} to {high:,}.", str(min(max(number, low), high)))
        return number

    return ValueType(read, lambda n: f"{n // 1000}k" if n and n % 1000 == 0 else str(n))


def duration(longest: str, shortest: str = "0s") -> ValueType:
    def read(text: str) -> float:
        if (seconds := parse_span(text)) > parse_duration(longest):
            raise Mistake(f"{echo(text)} is more than the limit of {longest}.")
        if seconds < parse_duration(shortest):
            raise Mistake(f"{echo(text)} is less than the shortest, {shortest}.")
        return seconds

    return ValueType(read, duration_text)


def or_off(inner: ValueType, off: int | None = None) -> ValueType:
    return ValueType(
        lambda text: off if fold(text) in ("off", "none") else inner.read(text),
        lambda value: "off" if value == off else inner.write(value),
    )


def or_dollars(inner: ValueType) -> ValueType:
    def read(text: str) -> Any:
        if re.fullmatch(r"[0-9]{0,3}\.[0-9]{1,2}", text):
            raise Mistake(f"{echo(text)} needs its unit.", f"${text}")
        if not re.search(r"[$€£¥]|usd|dollar|eur", fold(text)):
            return inner.read(text)
        if amount := parse_dollars(text):
            return Dollars(amount)
        raise Mistake("The amount must be more than zero.")

    return ValueType(
        read, lambda value: dollars_text(value.amount) if isinstance(value, Dollars) else inner.write(value)
    )


def word(pattern: str, what: str) -> ValueType:
    """A name from the config or from Matrix, whose letter case counts."""

    def read(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise Mistake(f"{echo(text)} is not {what}.")
        return text

    return ValueType(read)


def listed(inner: ValueType) -> ValueType:
    def read(text: str) -> tuple[Any, ...]:
        items = [item.strip() for item in text.split(",") if item.strip()]
        if not 0 < len(items) <= MAX_ITEMS:
            raise Mistake(f"A list has 1 to {MAX_ITEMS} items, with commas between them.")
        try:
            return tuple(dict.fromkeys(map(inner.read, items)))
        except Mistake as mistake:
            raise Mistake(mistake.cause) from None  # a fix for one item would drop the others

    return ValueType(read, lambda items: ",".join(map(inner.write, items)))


def _switch(text: str) -> bool:
    word = {"yes": "on", "true": "on", "no": "off", "false": "off"}.get(fold(text), text)
    return parse_choice(word, ("on", "off")) == "on"


def _number(text: str) -> float:
    bare = fold(text).strip("$€£¥ ")
    if not re.fullmatch(r"[-+]?[0-9]{1,15}(\.[0-9]{1,20})?(e-[0-9]{1,2})?", bare):
        likely = likely_number(bare)
        raise Mistake(
            f"{echo(text)} is not a plain number: use a point for decimals, and nothing between thousands.",
            likely if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,9})?", likely) else "",
        )
    return float(bare)


def _url(text: str) -> str:
    url = text[1:-1] if text.startswith("<") and text.endswith(">") else text
    try:
        parts = urlsplit(url)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        whole = False
    if not whole or re.search(r"\s", url):
        fix = f"https://{url}" if re.fullmatch(r"[\w-]+\.[\w.-]+(/\S*)?", url) else ""
        raise Mistake(
            f"{echo(text)} is not a web address: one word that starts with http:// or https://.", fix
        )
    return url


def _host(text: str) -> str:
    host = fold(text).replace("\\*", "*")
    if not re.fullmatch(r"\*|(\*\.)?[\w.:\[\]-]+", host):
        raise Mistake(f"{echo(text)} is not a host's name: leave out https:// and the path.")
    return host


def _net(text: str) -> bool | tuple[str, ...]:
    """A single word is more likely a slip for `on` or `off` than a host."""
    if not _HOSTS.search(fold(text)):
        try:
            return _switch(text)
        except Mistake as mistake:
            cause = (
                f"{echo(text)} is not `on`, `off` or a list of hosts. A host without a dot needs its port."
            )
            raise Mistake(cause, mistake.fix) from None
    return tuple(listed(ValueType(_reachable)).read(text))


def _net_text(net: bool | tuple[str, ...]) -> str:
    if isinstance(net, bool):
        return SWITCH.write(net)
    text = ",".join(net)
    return text if _HOSTS.search(text) else f"{text},"


def _reachable(text: str) -> str:
    # On use, since the quick subcommands import the grammar.
    from runner.run import Failure
    from runner.web.addresses import parse_url

    host = _host(text)
    try:
        if host != "*":
            parse_url(f"http://{host.removeprefix('*.')}")
    except Failure:
        raise Mistake(f"{echo(text)} is not a host, as NAME, NAME:PORT or `*.NAME`.") from None
    if host in ("on", "off"):
        raise Mistake(f"{echo(text)} does not go with hosts.")
    return host


def _deadline(text: str) -> Callable[[str, float], float]:
    """A day (through its end), a moment, or a duration from now; still to be given a zone and now."""
    folded = fold(text).removeprefix("in ").removeprefix("at ")
    with suppress(Mistake):
        seconds = parse_span(folded)
        return lambda tz, now: round(now + seconds, 3)
    if DATE_TIME.fullmatch(folded):
        end = read_date_time(folded)
        return lambda tz, now: round(end.replace(tzinfo=end.tzinfo or ZoneInfo(tz)).timestamp(), 3)
    ends = read_end(text)

    def only(tz: str, now: float) -> float:
        if len(found := ends(tz, now)) > 1:
            choices = series([code(f"expires={deadline_text(each, tz)}") for each in found], "or")
            raise Mistake(f"Which end do you mean by {echo(text)}? Give {choices}.")
        return found[0]

    return only


def deadline_text(instant: float, tz: str) -> str:
    """In local time, unless that would be read back as another instant."""
    local = f"{datetime.fromtimestamp(instant, ZoneInfo(tz)):%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    return local if _deadline(local)(tz, 0) == instant else iso(instant)


SWITCH = ValueType(_switch, lambda on: "on" if on else "off")
NUMBER = ValueType(_number, lambda number: repr(number).removesuffix(".0"))
URL = ValueType(_url)
HOST = ValueType(_host)
NET = ValueType(_net, _net_text)
DEADLINE = ValueType(_deadline)
PROSE = ValueType(str, prose=True)
SELECTOR = ValueType(str, prose=True)
SHELL = ValueType(str, prose=True, shell=True)
NAME = word(r"[\w.-]+", "a name")
