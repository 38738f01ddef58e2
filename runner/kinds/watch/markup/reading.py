"""The part of a page that a watch is about."""

from contextlib import suppress
from dataclasses import replace

from lxml import etree

from runner.kinds.watch.markup.selector import selector_for
from runner.kinds.watch.markup.styles import apply_styles, is_shown, is_struck
from runner.kinds.watch.markup.walls import another_page, check_is_no_wall, is_renamed, names_of
from runner.kinds.watch.options import bad_selector, has_threshold, xpath_of
from runner.kinds.watch.reading import Candidate, Reading, numbers_in, priced, without_phrases
from runner.kinds.watch.seen import Seen
from runner.kinds.watch.shop.amounts import readings
from runner.kinds.watch.shop.layout import lines_of
from runner.kinds.watch.shop.product import Price, Product
from runner.kinds.watch.shop.stock import stock_in
from runner.kinds.watch.shop.tags import Tag
from runner.run import Failure
from runner.spec import RunOptions
from runner.web.document import Document
from runner.web.page import Element, Page, text_of

STATED = ":root"  # as the selector of a threshold: what the page states for machines
MAX_MATCHES = 50_000
MAX_SHOP_ELEMENTS = 50_000
MAX_SHOP_CHARS = 1_000_000

_TAG_CHARS = 100
_FOLDED_CHARS = 200  # hidden text that is longer is a tab or a fold, which a tap opens


class EmptyShell(Failure):
    def __init__(self) -> None:
        super().__init__("The page needs JavaScript. Give the watch its url=, so that a browser can run it.")


def read_page(document: Document, options: RunOptions, last: Seen | None) -> Reading:
    page = Page(document.text, document.url)
    apply_styles(page.root)
    phrases = [each for each in options.ignore if not _remove_matches(page, each)]
    check_is_no_wall(page, last, options)
    reading = (
        _read_selected(page, options.select, options) if options.select else _read_whole(page, options, last)
    )
    return replace(reading, text=without_phrases(reading.text, phrases), names=tuple(names_of(page)))


def _remove_matches(page: Page, selector: str) -> bool:
    with suppress(Failure):  # then it is a phrase
        return _remove(_matches(page, selector))
    return False


def _remove(elements: list[Element]) -> bool:
    for element in elements:
        element.clear(keep_tail=True)
    return bool(elements)


def _matches(page: Page, selector: str) -> list[Element]:
    try:
        elements: list[Element] = page.root.xpath(xpath_of(selector))
    except etree.XPathError:
        raise bad_selector(selector) from None
    return elements


def _read_whole(page: Page, options: RunOptions, last: Seen | None) -> Reading:
    wants_phrase, wants_price = bool(options.contains or options.lacks), has_threshold(options)
    product = _product(page) if wants_price or options.stock or not wants_phrase else None
    stated = product and product.is_for_sale
    if page.needs_javascript and (wants_phrase or not stated):
        raise EmptyShell
    if wants_price or options.stock:
        # Shops lead from a product that is gone to a list of others.
        if last and any(last.names) and is_renamed(page, last) and not (product and product.is_evident):
            raise another_page(page)
        reading = _read_price(product.price if product else None) if wants_price else Reading("")
        reading = _with_stock(reading, product.in_stock if product else None) if options.stock else reading
        return replace(reading, text=page.text) if wants_phrase else reading
    if not (page.text or stated):
        raise Failure("The page has no text. Check the URL.")
    if wants_phrase:  # "Sold out" is often a button or a badge, which is no part of the main text
        return Reading(page.text)
    text = _main_text(page)
    # An amount that nothing marks as the price may be a teaser's, and there the text is watched already.
    tag = product.price.tag if product and product.price and not product.is_marked else None
    covered = product and tag and not product.other_prices and text_of(tag.element) in text
    return Reading(text, offer=_offer(product) if product and stated and not covered else "")


def _product(page: Page) -> Product | None:
    small = page.root.xpath("count(//*)") <= MAX_SHOP_ELEMENTS and len(page.text) <= MAX_SHOP_CHARS
    return Product(page) if small else None


def _main_text(page: Page) -> str:
    hidden = page.root.xpath("//*[@hidden]")
    _remove([each for each in hidden if each.xpath("string-length(normalize-space())") <= _FOLDED_CHARS])
    return Page(etree.tostring(page.root, encoding="unicode", method="html")).main_text()


def _offer(product: Product) -> str:
    """A shop's main text is its description, so this is watched beside it."""
    price = product.price
    amounts = [price.text, *(tag.written for tag in product.other_prices)] if price else ["no price"]
    return " or ".join(amounts) + (", sold out" if product.in_stock is False else "")


def _with_stock(reading: Reading, in_stock: bool | None) -> Reading:
    if in_stock is None:
        raise Failure(
            "The page does not say whether the product can be bought. "
            'Name its own words in place of stock=on, as in lacks="sold out"'
        )
    state = "In stock" if in_stock else "Sold out"
    return replace(reading, text=reading.text or state, in_stock=in_stock, sold_out=not in_stock)


def _read_price(price: Price | None) -> Reading:
    if price is None:
        raise Failure(
            "The page shows no price for its product, which may be sold out. "
            "If it does show one, add render=on, or point at it as in select=.price"
        )
    reading = Reading(price.text, price.text, price.values, sold_out=price.sold_out)
    if price.sure:
        return reading
    stated = Candidate(price.text, "stated for search engines", STATED, price.values)
    first = _candidate(price.tag) if price.tag else stated
    return replace(reading, candidates=(first, *map(_candidate, price.rivals)))


def _candidate(tag: Tag) -> Candidate:
    holders = {each: _price_text(each) for each in (tag.element, *tag.element.iterancestors())[2::-1]}
    # Of what holds this number and little else, the widest has the currency and the cents too.
    exact = [
        each for each, text in holders.items() if len(text) < _TAG_CHARS and readings(text) == [tag.value]
    ]
    selector = next(filter(None, map(selector_for, exact)), "")
    return Candidate(tag.written, tag.surroundings, selector, (tag.value,))


def _read_selected(page: Page, selector: str, options: RunOptions) -> Reading:
    if selector == STATED and has_threshold(options):
        return _read_price(Product(page).stated_price)
    elements = _matches(page, selector)
    if len(elements) > MAX_MATCHES:
        raise Failure(f"select={selector} matches more than {MAX_MATCHES:,} elements. Narrow it.")
    shown = list(filter(is_shown, elements))
    # A hidden element that is pointed at may hold a value, but it says no phrase to anyone.
    shown = shown if shown or options.contains or options.lacks or options.stock else elements
    if has_threshold(options):
        shown = [each for each in shown if not is_struck(each)] or shown
    text = "\n".join(filter(None, map(_price_text if has_threshold(options) else _element_text, shown)))
    if not text and page.needs_javascript:
        raise EmptyShell
    if not elements:
        raise Failure(
            f"select={selector} matches nothing: the page changed, or JavaScript adds that part. "
            "Edit the watch's select=, or add render=on."
        )
    reading = _selected_price(page, text) if has_threshold(options) else Reading(text)
    if options.below is not None and min(reading.values) < options.below:
        reading = replace(reading, sold_out=_is_of_sold_out(page, reading))
    if not options.stock:
        return reading
    return _with_stock(reading, Product(page).in_stock if (said := stock_in(text)) is None else said)


def _is_of_sold_out(page: Page, reading: Reading) -> bool:
    """A price that was picked from the list is still the product's."""
    price = product.price if (product := _product(page)) else None
    if not (price and price.sold_out):
        return False
    return not {*price.values, *(tag.value for tag in price.rivals)}.isdisjoint(reading.values)


def _selected_price(page: Page, text: str) -> Reading:
    values = numbers_in(text)
    if len(values) > 1 and (price := Product(page).stated_price):
        values = [value for value in values if value in price.values] or values
    return priced(text, values)


def _element_text(element: Element) -> str:
    return text_of(element) or _attribute(element)


def _price_text(element: Element) -> str:
    lines = lines_of(element, struck=is_struck(element))
    return "\n".join(line.text.strip() for line in lines) or _attribute(element)


def _attribute(element: Element) -> str:
    attributes = (element.get(name, "").strip() for name in ("content", "value", "alt", "href", "src"))
    return next(filter(None, attributes), "")
