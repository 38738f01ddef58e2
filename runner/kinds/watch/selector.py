"""CSS selectors as XPath that stays fast on a huge page.

libxml2 takes quadratic time over cssselect's own output, both to merge the results of a step and to count
siblings: minutes on a table of 100,000 rows. So each combinator becomes a test on the element itself.
"""

import re

from cssselect import HTMLTranslator
from cssselect.xpath import XPathExpr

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


def _exactly(count: re.Match[str]) -> str:
    siblings, number = count[1], int(count[2])
    at_most = f"not({siblings}[{number + 1}])"
    return f"({siblings}[{number}] and {at_most})" if number else at_most
