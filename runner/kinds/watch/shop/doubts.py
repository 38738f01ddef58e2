"""When a price is not to be believed without asking.

Three things speak for an amount: what the page states for machines, what its markup or label calls it, and
its place under the product's name. It takes two of them, and none that speaks as well for another amount.
A statement is enough alone only where the page shows nothing that could be its price.
"""

from collections.abc import Collection, Sequence
from decimal import Decimal

from runner.kinds.watch.shop.tags import BESIDE_LINES, LEAD, LIKELY, NOTABLE, Tag

_DEEPEST_CUT = Decimal("0.35")  # a smaller share of a price is a fee or one of three payments, not a sale
_HIGHEST_TAX = Decimal("1.3")


def against_unshown(stated: Decimal, asked: Sequence[Tag]) -> list[Tag]:
    """What is stated but not shown may be stale, before tax, or another variant's."""
    return [
        tag
        for tag in asked
        if not tag.aside and (tag.weight >= NOTABLE or _DEEPEST_CUT <= tag.value / stated <= 1 / _DEEPEST_CUT)
    ]


def against_stated(chosen: Tag, asked: Sequence[Tag], also_stated: Collection[Decimal]) -> list[Tag]:
    """Somewhere on a long page, any number turns up."""
    return [
        tag
        for tag in _others(chosen, asked)
        if tag.weight > max(NOTABLE, chosen.weight + LEAD)
        or (tag.value in also_stated and tag.weight > chosen.weight - LEAD)
        or _may_be_paid_instead(tag, chosen)
    ]


def against_seen(chosen: Tag, asked: Sequence[Tag]) -> list[Tag]:
    # With nothing but its place to go by, it has to stand alone.
    margin = LEAD if chosen.named or chosen.labelled else 3 * LEAD
    return [
        tag
        for tag in _others(chosen, asked)
        if (tag.weight > chosen.weight - margin and not tag.aside) or _may_be_paid_instead(tag, chosen)
    ]


def may_be_own(tag: Tag) -> bool:
    """Where the price is missing, neither a fee nor a link to another product stands in for it."""
    linked = tag.elsewhere and tag.element.xpath("ancestor-or-self::a")
    return not linked and (tag.named or not tag.aside)


def stands_unstated(tag: Tag) -> bool:
    qualified = tag.aside or tag.before_tax or tag.called_former
    return tag.weight >= LIKELY and not qualified and (tag.named or tag.labelled or not tag.in_prose)


def _others(chosen: Tag, asked: Sequence[Tag]) -> list[Tag]:
    """Without the same price in another currency, or before tax."""
    return [
        tag
        for tag in asked
        if tag.value != chosen.value
        and (
            tag.currency == chosen.currency or not (tag.currency and chosen.currency and _beside(tag, chosen))
        )
        and not (tag.before_tax and not chosen.before_tax and tag.value < chosen.value)
    ]


def _may_be_paid_instead(tag: Tag, chosen: Tag) -> bool:
    """A sale beside a price that a linked style sheet strikes out, or the price with tax."""
    if tag.aside or not _beside(tag, chosen):
        return False
    share = tag.value / chosen.value
    return _DEEPEST_CUT <= share < 1 or (chosen.before_tax and 1 < share <= _HIGHEST_TAX)


def _beside(tag: Tag, other: Tag) -> bool:
    return abs(tag.line - other.line) <= BESIDE_LINES
