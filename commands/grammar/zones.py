"""Time zone names, in any letter case."""

import re
import unicodedata
from difflib import SequenceMatcher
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
# Places with one zone, which the database knows by another city.
_ALSO_IN = {
    "America/New_York": "nyc new_york_city washington_dc miami atlanta philadelphia eastern",
    "America/Chicago": "dallas houston austin",
    "America/Los_Angeles": "san_francisco seattle san_diego california pacific",
    "Europe/London": "uk england scotland edinburgh",
    "Europe/Berlin": "germany munich hamburg frankfurt cologne",
    "Europe/Paris": "france",
    "Europe/Rome": "italy milan",
    "Europe/Madrid": "barcelona",
    "Europe/Amsterdam": "netherlands",
    "Europe/Zurich": "switzerland geneva",
    "Asia/Kolkata": "india delhi new_delhi mumbai bangalore bengaluru chennai",
    "Asia/Shanghai": "china beijing shenzhen",
}
_PLACE_NAMES = {place: zone for zone, places in _ALSO_IN.items() for place in places.split()}


def parse_zone(text: str) -> str:
    """The IANA name, as the zone database spells it. A city is enough."""
    key = re.sub(" ?/ ?", "/", fold(text).strip(QUOTES)).replace("\\_", "_").replace(" ", "_")
    key = "".join(char for char in unicodedata.normalize("NFD", key) if not unicodedata.combining(char))
    key = key.removeprefix("to_").removesuffix("_time")
    if key in _PLACES:
        raise Mistake(f"{echo(text)} is a fixed offset, with no change to or from summer time.", _PLACES[key])
    if key in _zones():
        return _zones()[key]
    cities = _cities() | _OTHER_NAMES
    if key in _PLACE_NAMES or (key in cities and key not in _OTHER_NAMES):
        return _PLACE_NAMES.get(key) or cities[key]
    city = nearest(key.rpartition("/")[2], cities)
    if (
        re.search("[0-9]", key)
        or not city
        or SequenceMatcher(None, key.rpartition("/")[2], city).ratio() < 0.8
    ):
        raise Mistake(f"{echo(text)} is not a time zone: name a large city in yours, such as `Berlin`.")
    raise Mistake(f"{echo(text)} is not a time zone.", cities[city])


@cache
def _cities() -> dict[str, str]:
    """A name that is in the database twice is one city under an older and a newer name."""
    regions = (
        "africa",
        "america",
        "antarctica",
        "asia",
        "atlantic",
        "australia",
        "europe",
        "indian",
        "pacific",
    )
    directions = ("north", "south", "west", "center", "central")
    named = [(name.split("/"), zone) for name, zone in _zones().items()]
    return {parts[-1]: zone for parts, zone in named if parts[0] in regions and parts[-1] not in directions}


@cache
def _zones() -> dict[str, str]:
    # zoneinfo.available_timezones() opens some 600 files for the same list.
    names = Path(tzdata.__file__).with_name("zones").read_text(encoding="ascii").split()
    return {name.lower(): name for name in names}
