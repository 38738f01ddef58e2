"""What a page states for machines about its own product: JSON-LD, microdata, RDFa and meta tags."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from runner.kinds.watch.markup.styles import is_struck
from runner.kinds.watch.shop.amounts import machine_number, readings, values_of
from runner.kinds.watch.shop.layout import lines_of
from runner.kinds.watch.shop.regions import Regions, likeness
from runner.web.document import json_text
from runner.web.page import Element

MAX_TAGS = 300

# Only these lead to the page's own product: related items and shipping have prices too.
_TOWARDS_PRICE = ("mainentity", "hasvariant", "offers", "pricespecification", "object")
_FORMER_PRICES = ("ListPrice", "StrikethroughPrice", "MSRP", "SRP")
_GONE = re.compile(r"out.?of.?stock|sold.?out|discontinued|\boos\b|not.?available|unavailable", re.IGNORECASE)
_THERE = re.compile(r"in.?stock|limited|online.?only|pre.?(order|sale)|back.?order|available", re.IGNORECASE)
_TRAILING_COMMA = re.compile(r",\s*(?=[}\]])")
_WRAPPING = re.compile(r"^[^\[{]*(?:\[CDATA\[[^\[{]*)?")


@dataclass(frozen=True, slots=True)
class Offer:
    values: tuple[Decimal, ...]  # several if the shop wrote it ambiguously; none if it gave no price
    currency: str = ""
    available: bool | None = None


def stated_offers(root: Element, regions: Regions) -> list[list[Offer]]:
    """A list for each way in which the page states any, the most trusted first."""
    return list(filter(None, (_linked(root, regions), _tagged(root, regions), _meta(root))))


def _linked(root: Element, regions: Regions) -> list[Offer]:
    """Of the product that the page is named for, or else of the first."""
    things = [thing for thing in _things(root) if isinstance(thing, dict)]
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}
    products = [(thing, offers) for thing in things if (offers := list(_offers(thing, by_id)))]
    products = [each for each in products if any(offer.values for offer in each[1])] or products
    if not products:
        return []
    name = max(
        (thing.get("name") for thing, _ in products), key=lambda name: likeness(str(name), regions.name)
    )
    named = [offers for thing, offers in products if thing.get("name") == name]
    # Variants are often products of their own, under one name.
    return [offer for offers in (named if name else named[:1]) for offer in offers]


def _things(root: Element) -> Iterator[Any]:
    for script in root.xpath("//script[starts-with(@type, 'application/ld+json')]"):
        text = _WRAPPING.sub("", script.text or "", count=1)
        # Shops leave line breaks, commas and entities where JSON has none. Worse than that is passed over.
        for attempt in (text, _TRAILING_COMMA.sub("", text), html.unescape(text)):
            with suppress(ValueError, RecursionError):
                data, _ = json.JSONDecoder(strict=False).raw_decode(attempt)
                for part in data if isinstance(data, list) else [data]:
                    graph = part.get("@graph", part) if isinstance(part, dict) else None
                    yield from graph if isinstance(graph, list) else [graph]
                break


def _offers(product: Any, by_id: dict[str, Any]) -> Iterator[Offer]:
    pending, met = [(product, Offer(()))], set()
    while pending:
        thing, outer = pending.pop()
        if isinstance(thing, list):
            pending += [(part, outer) for part in reversed(thing)]
        if not isinstance(thing, dict) or id(thing) in met:
            continue
        met.add(id(thing))
        thing = by_id.get(str(thing.get("@id")), {}) | thing if len(thing) == 1 else thing
        fields = {key.lower(): value for key, value in thing.items()}
        if str(fields.get("pricetype")).endswith(_FORMER_PRICES):
            continue
        currency = json_text(fields.get("pricecurrency") or outer.currency)[:8]
        available = _availability(fields["availability"]) if "availability" in fields else outer.available
        offer = Offer(_values(fields.get("price") or fields.get("lowprice"), currency), currency, available)
        # The offers of an aggregate say which of them can be bought, which its lowest price does not.
        listed = isinstance(fields.get("offers"), list) and "'price'" in str(fields["offers"])
        if offer.values and not listed:
            yield offer
            continue
        if "availability" in fields:
            yield replace(offer, values=())
        pending += [(fields.get(key), offer) for key in _TOWARDS_PRICE]


def _tagged(root: Element, regions: Regions) -> list[Offer]:
    """Microdata and RDFa. Shops nest them too carelessly to go by scope alone, so the place counts too."""
    tags: list[Element] = root.xpath("//*[@itemprop or (@property and not(ancestor::head))]")
    prices = [tag for tag in tags if _properties(tag) & {"price", "lowprice"}][:MAX_TAGS]
    states = [tag for tag in tags if "availability" in _properties(tag)][:MAX_TAGS]
    currencies = [tag for tag in tags if "pricecurrency" in _properties(tag)][:MAX_TAGS]
    own = [tag for tag in prices or states if not regions.is_elsewhere(tag) and not is_struck(tag)]
    if not own:
        return []
    products = [_scope(tag, "product") for tag in own]
    product = next((each for each in products if each is not None and regions.holds_name(each)), products[0])
    offers = []
    for tag in (tag for tag, each in zip(own, products, strict=True) if each is product):
        scope = _scope(tag, "offer|product")
        currency, state = (
            next((_content(each) for each in found if _scope(each, "offer|product") is scope), "")
            for found in (currencies, states)
        )
        values = _values(_content(tag), currency[:8]) if prices else ()
        offers.append(Offer(values, currency[:8], _availability(state)))
    return offers if product is not None else offers[:1]


def _properties(tag: Element) -> set[str]:
    names = (tag.get("itemprop") or tag.get("property") or "").lower().split()
    return {re.split("[:/]", name)[-1] for name in names if not name.startswith(("og:", "product:"))}


def _scope(tag: Element, kind: str) -> Element | None:
    typed = ((up, up.get("itemtype") or up.get("typeof") or "") for up in tag.iterancestors())
    return next((up for up, name in typed if re.search(kind, name, re.IGNORECASE)), None)


def _content(tag: Element) -> str:
    stated = tag.get("content") or tag.get("href") or tag.get("resource")
    return stated or " ".join(line.text for line in lines_of(tag, struck=False))


def _meta(root: Element) -> list[Offer]:
    tags = {tag.get("property") or tag.get("name"): tag.get("content") for tag in root.iter("meta")}

    def first(*names: str) -> str:
        return next(
            filter(None, (tags.get(f"{by}:{name}") for name in names for by in ("product", "og"))), ""
        )

    currency = first("price:currency")[:8]
    values = _values(first("sale_price:amount"), currency) or _values(
        first("price:amount", "price"), currency
    )
    available = _availability(first("availability"))
    return [Offer(values, currency, available)] if values or available is not None else []


def _availability(stated: Any) -> bool | None:
    return False if _GONE.search(str(stated)) else True if _THERE.search(str(stated)) else None


def _values(price: Any, currency: str) -> tuple[Decimal, ...]:
    text = str(price).strip()[:40]
    exact = machine_number(text)
    if exact is None:
        values = readings(text)
    elif re.fullmatch(r"\d{1,3}\.\d{3}", text):  # against the standard, this is often a thousands mark
        values = list(dict.fromkeys([*values_of(text, currency), exact]))
    else:
        values = [exact]
    # Shops state 0 for what they cannot sell.
    return tuple(value for value in values if 0 < value < 10**15)
