"""What a watch read, and the part of JSON or plain text that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from runner.kinds.watch.options import has_threshold, json_query
from runner.kinds.watch.phrases import mentions
from runner.kinds.watch.shop.amounts import amounts, machine_number, readings
from runner.run import Failure
from runner.spec import RunOptions
from runner.web.document import Document, Form, json_text
from runner.words import one_line

MAX_PRICE_CHARS = 2_000
_PRICE_TAG_CHARS = 40


@dataclass(frozen=True, slots=True)
class Candidate:
    price: str
    surroundings: str
    selector: str  # empty if none points at it alone
    values: tuple[Decimal, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    price: str = ""  # for a threshold: the number as its source writes it
    values: tuple[Decimal, ...] = ()  # and all that it may mean
    candidates: tuple[Candidate, ...] = ()  # if the price is in doubt: it, and then its rivals
    sold_out: bool = False
    in_stock: bool = False  # for `stock`
    offer: str = ""  # for a shop's page with no condition: its price and stock
    names: tuple[str, ...] = ()  # what a page is known by

    @property
    def number(self) -> float | None:
        """The one number that it is about, if there is one: a threshold's, a price, or a bare figure."""
        values, text = list(self.values), self.offer or self.text
        if not values and len(text) <= _PRICE_TAG_CHARS:
            if (bare := machine_number(text)) is not None:
                values = [bare]
            elif any(each.currency for each in amounts(text)):
                values = readings(text)
        return float(values[0]) if len(values) == 1 else None


def read_text(document: Document, form: Form, options: RunOptions, tz: str = "UTC") -> Reading:
    if options.json:
        text = _json_part(document, options.json)
    elif document.is_calendar:
        from runner.accounts.calendars.documents import entries

        text = entries(document.text, tz)
    else:
        text = json_text(document.json(), for_diff=True) if form == "json" else document.text
    text = without_phrases("\n".join(filter(None, map(str.rstrip, text.splitlines()))), options.ignore)
    if options.stock:
        raise Failure(
            'stock=on reads a shop\'s page, and this is none. Use contains="in stock" in its place.'
        )
    if not has_threshold(options):
        return Reading(text)
    exact = [machine_number(line) for line in _short(text).splitlines()]
    values = readings(text) if None in exact else [value for value in exact if value is not None]
    return priced(text, values)


def without_phrases(text: str, phrases: Sequence[str]) -> str:
    present = [phrase for phrase in phrases if mentions(text, phrase)]
    if not present:
        return text
    return "\n".join(line for line in text.splitlines() if not any(mentions(line, each) for each in present))


def _json_part(document: Document, path: str) -> str:
    from jsonpath_rfc9535 import JSONPathError

    data = document.json()
    try:
        found = json_query(path).find(data).values()
    except JSONPathError:
        raise Failure(f"The JSON nests too deeply for json={path}. Give the whole path.") from None
    if not found:
        keys = (
            f" Its keys are {one_line(', '.join(map(json_text, data)), 120)}."
            if data and isinstance(data, dict)
            else ""
        )
        raise Failure(f"json={path} matches nothing.{keys} Edit the watch's json=.")
    return "\n".join(json_text(value, for_diff=True) for value in found)


def numbers_in(text: str) -> list[Decimal]:
    return readings(_short(text))


def _short(text: str) -> str:
    if len(text) > MAX_PRICE_CHARS:
        raise Failure("That is too much text to hold one number. Narrow it with select= or json=.")
    return text


def priced(text: str, values: list[Decimal]) -> Reading:
    if not values:
        found = (
            f"“{one_line(text, 60)}” holds no number" if text else "The watched part is empty, with no number"
        )
        raise Failure(f"{found} to compare. Point select=, json= or cmd= at one.")
    return Reading(text, text, tuple(dict.fromkeys(values)))
