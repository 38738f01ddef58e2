"""A page as lines whose every character is known by its element, with prices that markup cut up made whole."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from runner.kinds.watch.markup.styles import STRUCK
from runner.web.page import BLOCKS, UNSEEN, Element

_CENTS_NAME = re.compile("cent|fraction|decimal|penny|pence", re.IGNORECASE)
_CENTS = re.compile(r"[.,]? ?(\d\d)(?![\d%]|[.,]\d)( ?\D{0,4})")
_WHOLE = re.compile(r"(?<![\d.,])(\d+(?:[., ]\d{3})*)( ?[.,])?( ?[€$£])? ?$")
_SPLIT_PRICE = re.compile(r"\D{0,4}\d[\d., ]{0,8}[€$£]? ?[.,]?\d{0,2}\D{0,4}")
_DIGIT_GROUP = re.compile(r"\d$|\d{3}(?!\d)")
_TAIL_CHARS = 24


@dataclass(slots=True)
class Line:
    text: str = ""
    starts: list[int] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)

    def element_at(self, offset: int) -> Element:
        return self.elements[max(0, bisect_right(self.starts, offset) - 1)]

    def add(self, text: str | None, element: Element) -> None:
        text = re.sub(r"\s+", " ", text or "")
        if not self.text or self.text.endswith(" "):
            text = text.lstrip()
        if not text.strip():
            self.text += text
            return
        text = self._joined(text, element)
        self.starts.append(len(self.text))
        self.elements.append(element)
        self.text += text

    def _joined(self, text: str, element: Element) -> str:
        """599 and a raised 99 are not 59999, and nor is a number part of the price that it follows."""
        tail = self.text[-_TAIL_CHARS:]
        whole, cents = _WHOLE.search(tail), _CENTS.fullmatch(text.strip())
        if whole and cents:
            named = element.tag in ("sup", "small") or _CENTS_NAME.search(element.get("class", ""))
            if named or whole[2] or text.strip()[0] in ".," or not (tail.endswith(" ") or text[0] == " "):
                self.text = self.text[: len(self.text) - len(tail) + whole.end(1)]
                mark = (whole[2] or "").strip() or ("," if "." in whole[1] else ".")
                return f"{mark}{cents[1]}{whole[3] or ''}{cents[2]}"
        touching = tail[-1:].isdigit() and text[0].isdigit()
        # Some set each digit, or each group of three, in an element.
        continued = re.fullmatch(r"\d{1,3}", self.text[self.starts[-1] :]) if touching else None
        return f" | {text}" if touching and not (continued and _DIGIT_GROUP.match(text)) else text


def lines_of(root: Element, *, struck: bool = True) -> Iterator[Line]:
    """What shows. Without `struck`, what is struck out is left out."""
    line, price = Line(), None
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = str(element.tag)
        if price is None and BLOCKS.fullmatch(tag) and line.text:
            yield line
            line = Line()
        line.add(" " if tag in ("td", "th") else "", element)
        if event == "end":
            price = None if element is price else price
            if element is not root and (parent := element.getparent()) is not None:
                line.add(element.tail, parent)
        elif element is not root and _is_left_out(element, struck=struck):
            walk.skip_subtree()
        else:
            price = element if price is None and _is_one_price(element) else price
            line.add(element.text, element)
    if line.text:
        yield line


def _is_left_out(element: Element, *, struck: bool) -> bool:
    unseen = element.tag in UNSEEN or element.get("hidden") is not None
    return unseen or (not struck and element.get(STRUCK) is not None)


def _is_one_price(element: Element) -> bool:
    """Its blocks are set side by side, by a style sheet that is not here."""
    if not 1 < len(element) < 5 or "price" not in element.get("class", "").lower():
        return False
    return bool(_SPLIT_PRICE.fullmatch(element.xpath("normalize-space()")))
