"""A product's price and stock, from what its page states for machines and what it shows to people."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from runner.kinds.watch.shop.offers import Offer, stated_offers
from runner.kinds.watch.shop.regions import Regions
from runner.kinds.watch.shop.stock import shown_stock
from runner.kinds.watch.shop.tags import Tag, price_tags
from runner.kinds.watch.wording import figure
from runner.web.page import Page

MAX_RIVALS = 3

# Of a tag's weight: enough to be a candidate, to be believed alone, and to leave another behind.
_POSSIBLE, _LIKELY, _LEAD = -1.0, 3.0, 1.5
_BESIDE_LINES = 2
_UNDER_NAME_LINES = 12


@dataclass(frozen=True, slots=True)
class Price:
    values: tuple[Decimal, ...]  # several if it is written ambiguously
    text: str
    tag: Tag | None = None  # where it shows
    sold_out: bool = False
    sure: bool = True
    rivals: tuple[Tag, ...] = ()  # what else it may be, if it is not sure


class Product:
    def __init__(self, page: Page) -> None:
        self._root = page.root
        self._regions = Regions(page)
        self._stated = stated_offers(page.root, self._regions)
        self._tags = price_tags(self._regions)
        self._asked = [tag for tag in self._tags if not tag.former and tag.weight > _POSSIBLE]

    @cached_property
    def price(self) -> Price | None:
        stated = [price for offers in self._stated if (price := self._lowest(offers))]
        if not stated:
            return self._by_sight()
        if confirmed := [price for price in stated if price.tag]:
            price = max(confirmed, key=lambda price: price.tag.weight if price.tag else 0)
            # Somewhere on a long page, any number turns up.
            bar = max(_LIKELY, (price.tag.weight if price.tag else 0) + 2 * _LEAD)
            rivals = self._distinct([tag for tag in self._asked if tag.weight > bar], price)
            sold_out = price.sold_out or self._stated_stock is False
            return replace(price, sold_out=sold_out, sure=not rivals, rivals=rivals)
        price = stated[0]
        if sale := self._sale_beside(price):
            return Price((sale.value,), sale.written, sale, price.sold_out)
        # What is stated but not shown may be stale, or before tax.
        rivals = self._distinct([tag for tag in self._asked if tag.weight >= _LIKELY], price)
        return replace(price, sure=not rivals, rivals=rivals)

    @property
    def stated_price(self) -> Price | None:
        return next(filter(None, map(self._lowest, self._stated)), None)

    @property
    def other_prices(self) -> tuple[Tag, ...]:
        """While its price is in doubt, the amounts just under its name, of which that may be one."""
        if not self.price or self.price.sure:
            return ()
        start = self._regions.heading or 0
        near = [tag for tag in self._tags if not tag.former and 0 <= tag.line - start <= _UNDER_NAME_LINES]
        return self._distinct(
            [*(tag for tag in self.price.rivals[:1] if not tag.elsewhere), *near], self.price
        )

    @property
    def is_for_sale(self) -> bool:
        """Whether it is a shop's page, and not one that only mentions money."""
        tag = self.price.tag if self.price else None
        return self.is_marked or bool(tag and (not tag.in_prose or self.in_stock is not None))

    @property
    def is_marked(self) -> bool:
        """Whether its markup says that there is an offer or a price."""
        return bool(self._stated or (self.price and self.price.tag and self.price.tag.named))

    @cached_property
    def in_stock(self) -> bool | None:
        return shown_stock(self._regions, self._root) if self._stated_stock is None else self._stated_stock

    @property
    def _stated_stock(self) -> bool | None:
        for offers in self._stated:
            if known := [offer.available for offer in offers if offer.available is not None]:
                return any(known)
        return None

    def _lowest(self, offers: list[Offer]) -> Price | None:
        """Of those that can be bought, in the currency that the page shows."""
        priced = [self._settled(offer) for offer in offers if offer.values]
        if not priced:
            return None
        shown = (each for tag in self._asked for each in priced if tag.value in each.values)
        currency = next(shown, min(priced, key=lambda offer: offer.currency)).currency
        priced = [offer for offer in priced if offer.currency == currency]
        current = [offer for offer in priced if not self._is_former(offer.values)] or priced
        on_sale = [offer for offer in current if offer.available is not False]
        comparable = {offer.values for offer in on_sale or current}
        lowest = min(comparable)
        text = (
            f"{'from ' if len(comparable) > 1 else ''}{' or '.join(map(_money, lowest))} {currency}".strip()
        )
        # Any of its variants that shows bears the statement out.
        variants = {value for offer in current for value in offer.values}
        tag = next((tag for wanted in (lowest, variants) for tag in self._asked if tag.value in wanted), None)
        return Price(lowest, text, None if self._is_former(lowest) else tag, sold_out=not on_sale)

    def _settled(self, offer: Offer) -> Offer:
        shown = {tag.value for tag in self._tags}
        values = tuple(value for value in offer.values if value in shown)
        in_cents = tuple(tag.value for tag in self._asked[:1] if tag.value * 100 in offer.values)
        return replace(offer, values=values or in_cents or offer.values)

    def _is_former(self, values: tuple[Decimal, ...]) -> bool:
        best = next((tag for tag in self._tags if tag.value in values and not tag.elsewhere), None)
        return bool(best and best.former and self._cheaper_beside(best))

    def _sale_beside(self, price: Price) -> Tag | None:
        former = next((tag for tag in self._tags if tag.value in price.values and tag.former), None)
        return self._cheaper_beside(former) if former and not former.elsewhere else None

    def _cheaper_beside(self, dearer: Tag) -> Tag | None:
        beside = (tag for tag in self._asked if abs(tag.line - dearer.line) <= _BESIDE_LINES)
        return next(
            (tag for tag in beside if tag.value < dearer.value and tag.weight > dearer.weight - 3), None
        )

    def _by_sight(self) -> Price | None:
        if not self._asked:
            return None
        best = self._asked[0]
        price = Price((best.value,), best.written, best, sold_out=self._stated_stock is False)
        others = [
            tag for tag in self._asked if tag.value != best.value and tag.weight > best.weight - 3 * _LEAD
        ]
        close = [tag for tag in others if tag.weight > best.weight - _LEAD and tag.currency == best.currency]
        if best.weight >= _LIKELY and not close:
            return price
        return (
            None
            if self.in_stock is False and best.weight < _LIKELY
            else replace(price, sure=False, rivals=self._distinct(others, price))
        )

    @staticmethod
    def _distinct(tags: list[Tag], price: Price) -> tuple[Tag, ...]:
        first: dict[Decimal, Tag] = {}
        for tag in tags:
            first.setdefault(tag.value, tag)
        return tuple(tag for value, tag in first.items() if value not in price.values)[:MAX_RIVALS]


def _money(value: Decimal) -> str:
    return f"{value:.2f}" if value % 1 and value == round(value, 2) else figure(value)
