"""The part of a document that a watch is about."""

import re
from dataclasses import dataclass
from decimal import Decimal

from lxml import etree

from runner.kinds.watch.offers import stated_price
from runner.kinds.watch.options import bad_selector, json_query, xpath_of
from runner.kinds.watch.price import machine_number, readings
from runner.run import Failure
from runner.spec import RunOptions
from runner.web.document import Document, Form, json_text
from runner.web.page import Element, Page, text_of
from runner.words import one_line

MAX_PRICE_CHARS = 2_000
MAX_MATCHES = 50_000

_STRUCK_OUT = ("del", "s", "strike")
_NEEDS_JAVASCRIPT = (
    "The page needs JavaScript, which a watch does not run. Watch the site's feed or API instead."
)


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    price: str = ""  # for a threshold: the number as its source writes it
    values: tuple[Decimal, ...] = ()  # and all that it may mean


def has_threshold(options: RunOptions) -> bool:
    return options.above is not None or options.below is not None


def read(document: Document, form: Form, options: RunOptions) -> Reading:
    if options.json:
        text = _json_part(document, options.json)
    elif options.select or form == "page":
        return _read_page(Page(document.text, document.url), options)
    else:
        text = json_text(document.json(), for_diff=True) if form == "json" else document.text
    text = "\n".join(filter(None, map(str.rstrip, text.splitlines())))
    if not has_threshold(options):
        return Reading(text)
    exact = [machine_number(line) for line in _short(text).splitlines()]
    values = readings(text) if None in exact else [value for value in exact if value is not None]
    return _priced(text, values)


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


def _read_page(page: Page, options: RunOptions) -> Reading:
    if page.is_error:
        raise Failure(
            f"The site shows an error or a bot check (“{one_line(page.title, 60)}”). Check the URL."
        )
    if options.select:
        return _read_selected(page, options.select, priced=has_threshold(options))
    wants_phrase = bool(options.contains or options.lacks)
    offer = stated_price(page) if has_threshold(options) else None
    if (wants_phrase or not offer) and page.needs_javascript:
        raise Failure(_NEEDS_JAVASCRIPT)
    if offer:
        return Reading(page.text if wants_phrase else offer.text, offer.text, tuple(offer.values))
    if has_threshold(options):
        raise Failure("The page states no price for machines. Point at the number, as in select=.price")
    if not page.text:
        raise Failure("The page has no text. Check the URL.")
    # "Sold out" is often a button or a badge, which is no part of the main text.
    return Reading(page.text if wants_phrase else page.main_text())


def _read_selected(page: Page, selector: str, *, priced: bool) -> Reading:
    try:
        elements: list[Element] = page.root.xpath(xpath_of(selector))
    except etree.XPathError:
        raise bad_selector(selector) from None
    if len(elements) > MAX_MATCHES:
        raise Failure(f"select={selector} matches more than {MAX_MATCHES:,} elements. Narrow it.")
    text = "\n".join(filter(None, map(_price_text if priced else _element_text, elements)))
    if not text and page.needs_javascript:
        raise Failure(_NEEDS_JAVASCRIPT)
    if not elements:
        raise Failure(
            f"select={selector} matches nothing: the page changed, or JavaScript adds that part. "
            "Edit the watch's select=, or clear it."
        )
    if not priced:
        return Reading(text)
    values = readings(_short(text))
    if len(values) > 1 and (offer := stated_price(page)):
        values = [value for value in values if value in offer.values] or values
    return _priced(text, values)


def _element_text(element: Element, without: tuple[str, ...] = ()) -> str:
    attributes = (element.get(name, "").strip() for name in ("content", "value", "alt", "href", "src"))
    return text_of(element, without) or next(filter(None, attributes), "")


def _price_text(element: Element) -> str:
    """Leaves out a former price, and keeps raised cents from running into the whole: 599⁹⁹ is not 59999."""
    for cents in element.xpath(".//sup | .//*[contains(@class, 'cents') or contains(@class, 'fraction')]"):
        whole = cents.xpath("normalize-space(preceding::text()[normalize-space()][1])")
        if whole[-1:].isdigit() and re.fullmatch(r"\d\d", (cents.text or "").strip()):
            cents.text = ("," if "." in whole else ".") + cents.text.strip()
    return re.sub(r"(?<=\d) (?=[.,]\d\d\b)", "", _element_text(element, _STRUCK_OUT))


def _short(text: str) -> str:
    if len(text) > MAX_PRICE_CHARS:
        raise Failure("That is too much text to hold one number. Narrow it with select= or json=.")
    return text


def _priced(text: str, values: list[Decimal]) -> Reading:
    if not values:
        found = (
            f"“{one_line(text, 60)}” holds no number" if text else "The watched part is empty, with no number"
        )
        raise Failure(f"{found} to compare. Point select=, json= or cmd= at one.")
    return Reading(text, text, tuple(dict.fromkeys(values)))
