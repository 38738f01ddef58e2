"""Which parts of a shop's page are about its own product, and which about others or the site."""

import re

from runner.kinds.watch.shop.layout import Line, lines_of
from runner.web.page import Element, Page

_ELSEWHERE = re.compile(
    r"relat|recommend|similar|up.?sell|cross.?sell|also|carousel|slider|swiper|recent|viewed|suggest|accessor"
    r"|sponsor|bestsell|mini.?(cart|basket)|footer|menu|navbar|breadcrumb|newsletter|cookie|review|comment",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\u2e80-\ud7af]|[^\W_\u2e80-\ud7af]+")  # each ideograph counts as a word
_NAME_CHARS = 300


def likeness(text: str, name: str) -> float:
    """From 0 to 1, by the words that they share."""
    ours, theirs = (set(_WORD.findall(each[:_NAME_CHARS].casefold())) for each in (text, name))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def names_of(element: Element) -> str:
    return " ".join(element.get(name, "") for name in ("class", "id", "itemprop", "data-testid"))


class Regions:
    def __init__(self, page: Page) -> None:
        self.lines = list(lines_of(page.root))
        self.name: str = page.root.xpath("string(//meta[@property='og:title']/@content)") or page.title
        weights = [self._weight_as_heading(line) for line in self.lines]
        best = max(weights, default=0)
        # The line that names the product. Its price and its button are seldom far from there.
        self.heading = weights.index(best) if best >= 0.5 else None
        self.is_sure_of_heading = False
        self._around: set[Element] = set()
        self._elsewhere: dict[Element, bool] = {}
        if self.heading is not None:
            line = self.lines[self.heading]
            in_only_h1 = page.root.xpath("count(//h1)") == 1 and best >= 0.6
            self.is_sure_of_heading = in_only_h1 or likeness(line.text, self.name) >= 0.3
            self._around = {line.elements[-1], *line.elements[-1].iterancestors()}
            self.name = f"{self.name} {line.text}" if line.text not in self.name else self.name

    def _weight_as_heading(self, line: Line) -> float:
        above = {each.tag for each in (line.elements[-1], *line.elements[-1].iterancestors())}
        weight = 0.6 if "h1" in above else 0.15 if above & {"h2", "h3"} else 0
        return likeness(line.text, self.name) + weight - 0.3 * bool(above & {"a", "li", "nav"})

    def holds_name(self, element: Element) -> bool:
        return element in self._around

    def steps_from_name(self, element: Element) -> int:
        """How many levels above the heading the two part."""
        shared = next((up for up in (element, *element.iterancestors()) if up in self._around), None)
        return 0 if shared is None else len(self._around) - 1 - sum(1 for _ in shared.iterancestors())

    def is_elsewhere(self, element: Element) -> bool:
        for each in (element, *element.iterancestors()):
            if each in self._around or each.tag == "body":
                return False
            if each not in self._elsewhere:
                self._elsewhere[each] = _leads_away(each)
            if self._elsewhere[each]:
                return True
        return False


def _leads_away(element: Element) -> bool:
    if element.tag == "a":
        return not element.get("href", "#").startswith(("#", "javascript"))
    return element.tag in ("nav", "footer") or bool(_ELSEWHERE.search(names_of(element)))
