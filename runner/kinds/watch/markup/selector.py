"""CSS selectors as XPath that stays fast on a huge page.

libxml2 takes quadratic time over cssselect's own output, both to merge the results of a step and to count
siblings: minutes on a table of 100,000 rows. So each combinator becomes a test on the element itself.
"""

import re

from cssselect import HTMLTranslator
from cssselect.xpath import XPathExpr

from runner.web.page import Element

_MAX_STEPS = 8
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z_-]{0,30}")
_SIBLING_COUNT = re.compile(r"count\(((?:preceding|following)-sibling::[\w*]+)\) = (\d+)")


class _Translator(HTMLTranslator):
    def xpath_descendant_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return right.add_condition(f"ancestor::{left}")

    def xpath_child_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return right.add_condition(f"parent::{left}")

    def xpath_direct_adjacent_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return right.add_condition(f"preceding-sibling::*[1]/self::{left}")

    def xpath_indirect_adjacent_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return right.add_condition(f"preceding-sibling::{left}[1]")


def to_xpath(selector: str) -> str:
    return _SIBLING_COUNT.sub(_exactly, _Translator().css_to_xpath(selector))


def to_self_test(selector: str) -> str:
    """An XPath that finds the element it is asked of, if that matches."""
    return _SIBLING_COUNT.sub(_exactly, _Translator().css_to_xpath(selector, prefix="self::"))


def selector_for(element: Element) -> str:
    """A selector for this element alone: by names where they do, since places shift from day to day."""
    root = element.getroottree().getroot()
    path = [element, *element.iterancestors()]
    for by_place in (False, True):
        steps: list[str] = []
        for each in path[:_MAX_STEPS]:
            steps.insert(0, _step(each, by_place=by_place))
            if root.xpath(to_xpath(selector := ">".join(steps))) == [element]:
                return selector
    return ""


def _step(element: Element, *, by_place: bool) -> str:
    # Names with digits are made by programs, and change with each release of the site.
    tag = str(element.tag) if _PLAIN_NAME.fullmatch(str(element.tag).rstrip("123456")) else "*"
    if _PLAIN_NAME.fullmatch(element.get("id", "")):
        return f"{tag}#{element.get('id')}"
    classes = list(filter(_PLAIN_NAME.fullmatch, element.get("class", "").split()))[:2]
    place = f":nth-child({int(element.xpath('count(preceding-sibling::*)')) + 1})" if by_place else ""
    return ".".join([tag, *classes]) + place


def _exactly(count: re.Match[str]) -> str:
    siblings, number = count[1], int(count[2])
    at_most = f"not({siblings}[{number + 1}])"
    return f"({siblings}[{number}] and {at_most})" if number else at_most
