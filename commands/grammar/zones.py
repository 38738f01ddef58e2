"""Time zone names, in any letter case."""

import re
from functools import cache
from pathlib import Path

import tzdata  # type: ignore[import-untyped]

from commands.grammar.mistake import Mistake, echo
from commands.grammar.text import QUOTES, fold
from scheduler.model.refusal import nearest

# Some of these are IANA zones, but fixed ones: a job in `EST` would be an hour off all summer.
_ABBREVIATIONS = {
    "America/New_York": "est edt et",
    "America/Chicago": "cst cdt ct",
    "America/Denver": "mst mdt mt",
    "America/Los_Angeles": "pst pdt pt",
    "Europe/London": "gmt bst",
    "Europe/Berlin": "cest mez mesz",
    "Europe/Athens": "eest",
    "Australia/Sydney": "aest aedt",
}
_PLACES = {short: zone for zone, shorts in _ABBREVIATIONS.items() for short in shorts.split()}
_OTHER_NAMES = {"ist": "Asia/Kolkata", "jst": "Asia/Tokyo", "kst": "Asia/Seoul", "z": "UTC"}


def parse_zone(text: str) -> str:
    """The IANA name, as the zone database spells it."""
    key = re.sub(" ?/ ?", "/", fold(text).strip(QUOTES)).replace("\\_", "_").replace(" ", "_")
    if key in _PLACES:
        raise Mistake(f"{echo(text)} is a fixed offset, with no change to or from summer time.", _PLACES[key])
    if key in _zones():
        return _zones()[key]
    cities = {name.rpartition("/")[2]: zone for name, zone in _zones().items()} | _OTHER_NAMES
    city = nearest(key.rpartition("/")[2], cities)
    if re.search("[0-9]", key) or not city:
        raise Mistake(f"{echo(text)} is not a time zone: name a city in yours.", "Europe/Berlin")
    raise Mistake(f"{echo(text)} is not a time zone.", cities[city])


@cache
def _zones() -> dict[str, str]:
    # zoneinfo.available_timezones() opens some 600 files for the same list.
    names = Path(tzdata.__file__).with_name("zones").read_text(encoding="ascii").split()
    return {name.lower(): name for name in names}
