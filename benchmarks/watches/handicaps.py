"""Pages with one of their signals taken away, which stand in for shops that never give it."""

import codecs
import json
import re
from decimal import Decimal

from lxml import html


def _statements(root, _):
    for element in root.xpath("//script[contains(@type, 'ld+json')] | //meta[contains(@property, 'price')]"):
        element.drop_tree()
    for element in root.xpath("//*[@itemprop or @property or @itemtype or @typeof]"):
        if element.get("property") != "og:title":
            for name in ("itemprop", "property", "itemtype", "typeof"):
                element.attrib.pop(name, None)


def _names(root, _):
    """As a bundler leaves them. The page's own style sheets go on working."""
    aliases = {}

    def alias(name):
        return aliases.setdefault(name, f"c{len(aliases)}")

    for element in root.xpath("//*[@class or @id or @data-testid]"):
        for name in {"class", "id", "data-testid"} & set(element.attrib):
            element.set(name, " ".join(map(alias, element.get(name).split())))
    for sheet in root.iter("style"):
        sheet.text = re.sub(r"(?<=[.#])[A-Za-z_][\w-]*", lambda name: alias(name[0]), sheet.text or "")


def _styles(root, _):
    for sheet in root.xpath("//style"):
        sheet.drop_tree()


def _heading(root, _):
    for heading in root.xpath("//h1"):
        heading.tag = "div"


def _title(root, _):
    for element in root.xpath("//title | //meta[@property='og:title']"):
        element.drop_tree()


def _rewrite(root, pattern, replacement):
    for element in root.xpath("//*"):
        if element.text and element.tag not in ("script", "style"):
            element.text = re.sub(pattern, replacement, element.text)
        element.tail = element.tail and re.sub(pattern, replacement, element.tail)
    for title in root.xpath("//meta[@property='og:title']"):
        title.set("content", re.sub(pattern, replacement, title.get("content", "")))


def _words(root, _):
    """A language that the rules do not know. Currencies are shorter, and stay."""
    _rewrite(root, "[A-Za-z]{4,}", lambda word: codecs.encode(word[0], "rot13"))


def _strikes(root, _):
    for element in root.xpath("//s | //del | //strike | //*[contains(@style, 'line-through')]"):
        element.tag = "span"
        element.attrib.pop("style", None)


def _stale(root, price):
    if price:
        offer = {"@type": "Product", "offers": {"price": str(Decimal(price) * Decimal("1.13"))}}
        root.append(html.Element("script", type="application/ld+json"))
        root[-1].text = json.dumps(offer)


def _price(root, price):
    """As where a script fills it in."""
    if price:
        whole = f"{int(Decimal(price)):,}".replace(",", r"[.,\s]?")
        _rewrite(root, rf"(?<![\d.,]){whole}([.,]\d\d?)?(?!\d)", "")


NO_PRICE = "no price at all"
HANDICAPS = {
    "no style sheets": [_styles],
    "no class names": [_names],
    "no h1 or title": [_heading, _title],
    "no structured data": [_statements],
    "no structured data or style sheets": [_statements, _styles],
    "no structured data or class names": [_statements, _names],
    "no structured data or h1": [_statements, _heading],
    "no structured data or title": [_statements, _title],
    "no structured data or known words": [_statements, _words],
    "no structured data, class names or strikes": [_statements, _names, _styles, _strikes],
    "stale structured data": [_statements, _stale],
    NO_PRICE: [_statements, _price],
}


def handicapped(page, price, steps):
    root = html.document_fromstring(page.encode(), html.HTMLParser(encoding="utf-8", huge_tree=True))
    for step in steps:
        step(root, price)
    return html.tostring(root, encoding="unicode")
