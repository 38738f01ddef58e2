"""A product's price and stock, from what its page states for machines and what it shows to people."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from runner.kinds.watch.shop import doubts
from runner.kinds.watch.shop.offers import Offer, stated_offers
from runner.kinds.watch.shop.regions import Regions
from runner.kinds.watch.shop.stock import Shown, shown_stock, stock_in
from runner.kinds.watch.shop.tags import BESIDE_LINES, LEAD, LIKELY, POSSIBLE, Tag, price_tags
from runner.kinds.watch.wording import figure
from runner.web.page import Page

MAX_RIVALS = 3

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
        self._asked = [tag for tag in self._tags if not tag.former and tag.weight > POSSIBLE]

    @cached_property
    def price(self) -> Price | None:
        stated = [price for offers in self._stated if (price := self._lowest(offers))]
        if not stated:
            return self._by_sight()
        price = max(stated, key=lambda price: price.tag.weight if price.tag else POSSIBLE)
        if not price.tag and (sale := self._sale_beside(price)):
            price = Price((sale.value,), sale.written, sale, price.sold_out)
        price = replace(price, sold_out=self._is_sold_out or (price.sold_out and not self._overruled))
        others = {value for each in stated for value in each.values} - set(price.values)
        if price.tag:
            return self._weighed(price, doubts.against_stated(price.tag, self._asked, others))
        return self._weighed(price, doubts.against_unshown(price.values[0], self._asked))

    @property
    def stated_price(self) -> Price | None:
        return next(filter(None, map(self._lowest, self._stated)), None)

    @property
    def other_prices(self) -> tuple[Tag, ...]:
        """While its price is in doubt, the amounts just under its name, of which that may be one."""
        if not self.price or self.price.sure:
            return ()
        near = [tag for tag in self._tags if not tag.former and self._is_under_name(tag)]
        return self._distinct(
            [*(tag for tag in self.price.rivals[:1] if not tag.elsewhere), *near], self.price
        )

    @property
    def is_for_sale(self) -> bool:
        """Whether it is a shop's page, and not one that only mentions money."""
        tag = self.price.tag if self.price else None
        set_apart = tag and not all(each.in_prose for each in (tag, *self.other_prices))
        return self.is_marked or bool(tag and (set_apart or self.in_stock is not None))

    @property
    def is_evident(self) -> bool:
        """Whether it is one product's page beyond doubt."""
        return bool(self._stated or (self.price and self.price.sure))

    @property
    def is_marked(self) -> bool:
        """Whether its markup says that there is an offer or a price."""
        return bool(self._stated or (self.price and self.price.tag and self.price.tag.named))

    @property
    def in_stock(self) -> bool | None:
        return any(self._stated_stock) if self._stated_stock and not self._overruled else self._shown.in_stock

    @property
    def _is_sold_out(self) -> bool:
        """It silences `below`, so a hint is not enough."""
        return self.in_stock is False and bool(self._stated_stock or self._shown.plain)

    @property
    def _overruled(self) -> bool:
        """Many themes state the same for every product. Where variants differ, the shop keeps it up."""
        return (
            self._shown.plain and self._shown.by_button and self._stated_stock == {not self._shown.in_stock}
        )

    @cached_property
    def _shown(self) -> Shown:
        return shown_stock(self._regions, self._root)

    @cached_property
    def _stated_stock(self) -> set[bool]:
        known = (
            {offer.available for offer in offers if offer.available is not None} for offers in self._stated
        )
        return next(filter(None, known), set())

    def _is_under_name(self, tag: Tag) -> bool:
        return 0 <= tag.line - (self._regions.heading or 0) <= _UNDER_NAME_LINES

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
        tag = next((tag for tag in self._asked if tag.value in lowest), None)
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
        beside = (tag for tag in self._asked if abs(tag.line - dearer.line) <= BESIDE_LINES)
        return next(
            (tag for tag in beside if tag.value < dearer.value and tag.weight > dearer.weight - 3), None
        )

    def _by_sight(self) -> Price | None:
        best = next(filter(doubts.may_be_own, self._asked), None)
        if best is None:
            return None
        price = Price((best.value,), best.written, best, sold_out=self._is_sold_out)
        if self.in_stock is False and best.weight < LIKELY:
            return None
        stands = self._regions.is_sure_of_heading and doubts.stands_unstated(best)
        return self._weighed(price, doubts.against_seen(best, self._asked), stands=stands)

    def _weighed(self, price: Price, rivals: list[Tag], *, stands: bool = True) -> Price:
        rivals = [tag for tag in rivals if price.sold_out or not self._is_gone(tag)]
        if stands and not rivals:
            return price
        # The owner can pick only what is listed.
        bar = self._asked[0].weight - 3 * LEAD
        near = (tag for tag in self._tags if not tag.elsewhere or self._is_under_name(tag))
        more = [tag for tag in near if tag.weight > bar and not (tag.former or tag.aside)]
        return replace(price, sure=False, rivals=self._distinct([*rivals, *more], price))

    def _is_gone(self, tag: Tag) -> bool:
        """Whether it is the price of a variant that cannot be bought."""
        stated = {offer.available for offers in self._stated for offer in offers if tag.value in offer.values}
        return stated == {False} or stock_in(self._regions.lines[tag.line].text) is False

    @staticmethod
    def _distinct(tags: list[Tag], price: Price) -> tuple[Tag, ...]:
        first: dict[Decimal, Tag] = {}
        for tag in tags:
            first.setdefault(tag.value, tag)
        return tuple(tag for value, tag in first.items() if value not in price.values)[:MAX_RIVALS]


def _money(value: Decimal) -> str:
    return f"{value:.2f}" if value % 1 and value == round(value, 2) else figure(value)
