"""The price that a shop's page states for machines, in schema.org's JSON-LD or in meta tags."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from runner.kinds.watch.price import machine_number, readings
from runner.kinds.watch.wording import figure
from runner.web.document import json_text
from runner.web.page import Page

# Only these lead to the page's own product: related items and shipping have prices too.
_TOWARDS_PRICE = ("@graph", "mainEntity", "hasVariant", "offers", "priceSpecification")
_FORMER_PRICES = ("ListPrice", "StrikethroughPrice", "MSRP")
_META_PRICE = "//meta[@property='product:price:amount' or @property='og:price:amount']/@content"
_META_CURRENCY = "//meta[@property='product:price:currency' or @property='og:price:currency']/@content"


@dataclass(frozen=True, slots=True)
class Offer:
    values: list[Decimal]  # several if the shop wrote it ambiguously
    text: str


def stated_price(page: Page) -> Offer | None:
    """The lowest price of the page's first product, in the first currency that it names."""
    prices = next(filter(None, (list(_prices(thing)) for thing in _things(page))), None)
    currency = page.root.xpath(f"string({_META_CURRENCY})")
    prices = prices or list(_prices({"price": page.root.xpath(f"string({_META_PRICE})")}, currency))
    if not prices:
        return None
    currency = prices[0][1]
    comparable = {tuple(values) for values, named in prices if named == currency}
    lowest = list(min(comparable))
    amount = " or ".join(
        f"{value:.2f}" if value % 1 and value == round(value, 2) else figure(value) for value in lowest
    )
    return Offer(lowest, f"{'from ' if len(comparable) > 1 else ''}{amount} {currency}".strip())


def _things(page: Page) -> Iterator[Any]:
    for script in page.root.xpath("//script[starts-with(@type, 'application/ld+json')]"):
        # Shops leave raw line breaks in descriptions; a block that is broken worse is passed over.
        with suppress(ValueError, RecursionError):
            data = json.loads(script.text or "", strict=False)
            data = data.get("@graph", data) if isinstance(data, dict) else data
            yield from data if isinstance(data, list) else [data]


def _prices(thing: Any, currency: str = "") -> Iterator[tuple[list[Decimal], str]]:
    pending = [(thing, currency)]
    while pending:
        thing, currency = pending.pop()
        if isinstance(thing, list):
            pending += [(part, currency) for part in reversed(thing)]
        elif isinstance(thing, dict) and not str(thing.get("priceType")).endswith(_FORMER_PRICES):
            currency = json_text(thing.get("priceCurrency") or currency)
            if values := _amounts(thing.get("price") or thing.get("lowPrice")):
                yield values, currency
            else:
                pending += [(thing.get(key), currency) for key in _TOWARDS_PRICE]


def _amounts(price: Any) -> list[Decimal]:
    text = str(price)[:40]
    exact = machine_number(text)
    # Shops state 0 for what they cannot sell.
    return [value for value in (readings(text) if exact is None else [exact]) if 0 < value < 10**15]
