"""The amounts that a page shows, each weighed for how much it looks like its product's price."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from math import log2

from runner.kinds.watch.markup.styles import is_struck
from runner.kinds.watch.shop.amounts import DINARS, Amount, amounts
from runner.kinds.watch.shop.regions import Regions, names_of
from runner.web.page import Element

MAX_TAGS = 2_000
BESIDE_LINES = 2
# Of a tag's weight: enough to be a candidate, to question a statement, to be believed, and to leave another behind.
POSSIBLE, NOTABLE, LIKELY, LEAD = -1.0, 1.0, 3.0, 1.5

_PRICE = re.compile(
    r"price|prix|prijs|(?<![a-z])pris"
    r"|preis|prezz|pre[cç]i?o|\bcen[ay]|hinta|fiyat|harga|\bgiá|цен|ціна|價|价|価格|가격|판매가",
    re.IGNORECASE,
)
_CURRENT = re.compile(r"sale|special|final|current|now|actual|new|our|deal|offer|main|promo", re.IGNORECASE)
_STRUCK = re.compile(r"(?<![a-z])(rrp|msrp|uvp)(?![a-z])|strike|crossed|barre", re.IGNORECASE)
_FORMER = re.compile(
    r"(?<![a-z])(old|was|before|previous|prev|former|original)(?![a-z])"
    rf"|(old|list|was|retail|market).?price|priceold|compare|{_STRUCK.pattern}",
    re.IGNORECASE,
)
_TAX = re.compile(r"(?<![a-z])(tax|vat|net|netto)(?![a-z])", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"shipping|deliver|install?ment|financ|saving|(?<![a-z])save|per.?unit|unit.?price|base.?price|warrant|coupon",
    re.IGNORECASE,
)
_OTHER_BEFORE = re.compile(
    r"(ship|deliver|postage|versand|liefer|livraison|spedizion|consegna|env[ií]o|frete|verzend|dostaw|doprav|достав"
    r"|\bsav(e|ing)|spar(en|st)|économi|risparmi|ahorr|эконом|скидк|coupon|voucher|gutschein|gift card|total"
    r"|\b(over|under|approx\w*|about|ca\.)|運費|运费|配送|배송|折價|每期|滿|满)\D{0,25}$|(\+|\d ?[x×]( de)?) ?\D{0,4}$",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r"\D{0,5}?(/ ?(mo|kg|l\b|100|m\b|oz|lb|mes|mois|count)|(per|a|pro|par|al) (month|monat|mois|mes|kg)|mtl"
    r"|\b(off|shipping|delivery|versand\w*|livraison|rabatt|de réduction|gift card)\b)",
    re.IGNORECASE,
)
_WITHOUT_TAX = (
    r"\b(?:(?:ex(?:[ck]l\w*|\b)|without|plus|zzgl|ohne|hors|sin|sem|senza|br?ez|f[aă]r[aă]|utan|без)\W{0,2}"
    r"(?:vat|tax\w*|gst|mwst|ust|tva|iva|btw|moms|mva|dph|ddv|pdv\w*|ндс)|netto|ht)\b"
)
_NET_BEFORE = re.compile(rf"{_WITHOUT_TAX}\W{{0,5}}$", re.IGNORECASE)
_NET_AFTER = re.compile(rf"\D{{0,6}}?{_WITHOUT_TAX}(?!:)", re.IGNORECASE)
_RANGE = re.compile(r" ?[-–] ?\d")
_RANGE_BEFORE = re.compile(r"(?:[$£€] ?[\d.,]+|\d[.,]\d\d ?\D{0,3}) ?(?:[-–—~]|to|bis) ?\D{0,3}$")
_PROSE_CHARS = 60
_NEAR_LEVELS = 3
_LONG_LINE = 2_000


@dataclass(frozen=True, slots=True)
class Tag:
    value: Decimal
    currency: str
    written: str
    surroundings: str
    element: Element
    line: int
    former: bool
    elsewhere: bool
    named: bool  # its markup calls it a price
    labelled: bool  # so do the words before it
    aside: bool  # its words or its markup make it something else, such as shipping or a saving
    before_tax: bool
    called_former: bool  # by its own markup, even if no newer price shows
    in_prose: bool
    weight: float


def price_tags(regions: Regions) -> list[Tag]:
    """The likeliest first."""
    tags = list(islice(_tags(regions), MAX_TAGS))
    for index, tag in enumerate(tags):
        # Themes call a price old even when there is no newer one.
        if _FORMER.search(_own_names(tag.element, regions)) and not tag.former:
            near = (each for each in tags[max(0, index - 3) : index + 4] if abs(each.line - tag.line) <= 3)
            newer = (each for each in near if each.value < tag.value and not each.aside)
            former = any(not _TAX.search(names_of(each.element)) for each in newer)
            tags[index] = replace(tag, former=former)
    return sorted(tags, key=lambda tag: -tag.weight)


def _own_names(element: Element, regions: Regions) -> str:
    near = (element, *islice(element.iterancestors(), 1))
    return " ".join(names_of(each) for each in near if not regions.holds_name(each))


def _tags(regions: Regions) -> Iterator[Tag]:
    for index, line in enumerate(regions.lines):
        for amount in amounts(line.text[:_LONG_LINE]):
            element = line.element_at(amount.start)
            near = (element, *islice(element.iterancestors(), _NEAR_LEVELS))
            names = [names_of(each) for each in near if not regions.holds_name(each)]
            bare = line.text.strip() == line.text[amount.start : amount.end] or _RANGE.match(
                line.text, amount.end
            )
            is_money = amount.currency is not None or (bare and _PRICE.search(" ".join(names[:2])))
            # But in dinars, nothing in a shop costs thousandths.
            value = min(amount.values) if amount.currency in DINARS else max(amount.values)
            if not is_money or value <= 0:
                continue
            before = regions.lines[index - 1].text if index else ""
            elsewhere = regions.is_elsewhere(element)
            left, right = line.text[: amount.start][-60:], line.text[amount.end :][:40]
            label = left if len(left) > 4 or len(before) > 25 else f"{before} {left}"
            labelled = bool(_PRICE.search(label[-25:]))
            aside = _OTHER_BEFORE.search(
                label if before.rstrip().endswith(":") else left
            ) or _OTHER_AFTER.match(right)
            named_aside = _OTHER_NAME.search(" ".join(names[:2]))
            weight = (
                _by_place(regions, index, element)
                + _by_names(names)
                + labelled
                - 5 * elsewhere
                - 4 * bool(aside)
                - 3 * bool(named_aside)
                - 2 * (len(line.text) > _PROSE_CHARS and len(left) > 25)
                - 2 * bool(_RANGE_BEFORE.search(left))  # of a range, the lower end counts
                - (amount.currency is None)
            )
            yield Tag(
                value=value,
                currency=amount.currency or "",
                written=_written(line.text, amount),
                surroundings=_surroundings(line.text, amount, before),
                element=element,
                line=index,
                former=amount.former or is_struck(element),
                elsewhere=elsewhere,
                in_prose=len(line.text) > _PROSE_CHARS,
                named=any(map(_PRICE.search, names)),
                labelled=labelled,
                aside=bool(aside or named_aside),
                called_former=bool(_STRUCK.search(names[0])) if names else False,
                before_tax=bool(_NET_BEFORE.search(left) or _NET_AFTER.match(right)),
                weight=weight,
            )


def _by_names(names: list[str]) -> float:
    priced = [name for name in names if _PRICE.search(name)]
    return (2 if priced else 0) + any(map(_CURRENT.search, priced[:1]))


def _by_place(regions: Regions, index: int, element: Element) -> float:
    if regions.heading is None:
        return 1 - index / len(regions.lines)
    lines = index - regions.heading if index >= regions.heading else 3 * (regions.heading - index)
    return 6 - log2(2 + lines) - 0.2 * regions.steps_from_name(element)


def _written(text: str, amount: Amount) -> str:
    digits, currency = text[amount.start : amount.end], amount.currency or ""
    return f"{currency}{digits}" if amount.leading and len(currency) == 1 else f"{digits} {currency}".strip()


def _surroundings(text: str, amount: Amount, line_before: str) -> str:
    around = text[max(0, amount.start - 40) : amount.end + 30].strip()
    return around if len(around) > 20 else f"{line_before[-40:].strip()} {around}".strip()
