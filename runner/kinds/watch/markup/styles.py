"""What a page's own styles hide or strike out, on a desktop screen. Linked style sheets are not fetched."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from cssselect import SelectorError, parse
from lxml import etree

from runner.kinds.watch.markup.selector import to_self_test
from runner.web.page import Element

STRUCK = "data-nightbell-struck"
SCREEN_PIXELS = 1280
MAX_TESTS = 200_000  # of an element against a rule

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_PIECE = re.compile(r"([^{}]*)([{}]|\Z)")
_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|text-decoration)(?:-line)?\s*:([^;!]*)(!)?", re.IGNORECASE
)
_WIDTH = re.compile(r"(min|max)-(?:device-)?width\s*:\s*(\d+)[\d.]*(r?em)?")
_NAME = re.compile(r"[.#][\w-]+")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# Frameworks give these their meaning in a linked sheet. Beside a class for wider screens, they hide nothing here.
_HIDING_CLASSES = {"hidden", "hide", "d-none", "is-hidden", "u-hidden", "invisible"}
_SHOWN_WHEN_WIDE = re.compile(r"\b(d-)?(sm|md|lg|xl)[:-](block|flex|inline|grid|table|visible)")
_INLINE = (1_000, 0, 0)

_Rank = tuple[bool, tuple[int, int, int]]  # important, and specificity
_Styles = dict[Element, dict[str, tuple[_Rank, str]]]


def apply_styles(root: Element) -> None:
    """Gives what does not show the `hidden` attribute, and what is struck out the `STRUCK` one."""
    styles: _Styles = defaultdict(dict)
    named: dict[str, list[Element]] = defaultdict(list)
    for element in root.iter(etree.Element):
        classes = element.get("class", "").split()
        for name in (str(element.tag), f"#{element.get('id')}", *(f".{each}" for each in classes)):
            named[name].append(element)
        if _HIDING_CLASSES.intersection(classes) and not _SHOWN_WHEN_WIDE.search(" ".join(classes)):
            _declare(styles, element, "display:none", (0, 0, 0))
        if element.tag in ("del", "s", "strike") or "line-through" in classes:
            _declare(styles, element, "text-decoration:line-through", (0, 0, 0))
        _declare(styles, element, element.get("style", ""), _INLINE)
    _apply_sheets(root, named, styles)
    # Pages hide all of themselves until a script has run.
    whole = {
        root,
        *named["body"],
        *named["main"],
        *(up for h1 in named["h1"][:1] for up in h1.iterancestors()),
    }
    for element, style in styles.items():
        values = {name: value for name, (_, value) in style.items()}
        hidden = values.get("display") == "none" or values.get("visibility") in ("hidden", "collapse")
        if hidden and element not in whole:
            element.set("hidden", "")
        if "line-through" in values.get("text-decoration", ""):
            element.set(STRUCK, "")


def is_shown(element: Element) -> bool:
    return all(each.get("hidden") is None for each in (element, *element.iterancestors()))


def is_struck(element: Element) -> bool:
    return any(each.get(STRUCK) is not None for each in (element, *element.iterancestors()))


def _declare(styles: _Styles, element: Element, block: str, specificity: tuple[int, int, int]) -> None:
    for name, value, important in _DECLARATION.findall(block.lower()):
        rank = (bool(important), specificity)
        if name not in styles[element] or rank >= styles[element][name][0]:
            styles[element][name] = rank, value.strip()


def _apply_sheets(root: Element, named: dict[str, list[Element]], styles: _Styles) -> None:
    budget = MAX_TESTS
    sheets = root.xpath("//style[not(ancestor::noscript or ancestor::template)]")
    for sheet in (each for each in sheets if _applies(each.get("media", ""))):
        for selector, block in _rules(sheet.text or ""):
            bare = _ARGUMENTS.sub("", selector)
            if not bare.split() or not all(named.get(name) for name in _NAME.findall(bare)):
                continue
            last = re.split(r"[\s>+~]+", bare.strip())[-1]
            key = next(iter(_NAME.findall(last)), last.partition(":")[0])
            elements = named.get(key, []) if key.strip("*") else list(root.iter(etree.Element))
            if (budget := budget - len(elements)) < 0:
                return
            with suppress(SelectorError, etree.XPathError, RecursionError, ValueError):
                test, specificity = etree.XPath(to_self_test(selector)), parse(selector)[0].specificity()
                for element in filter(test, elements):
                    _declare(styles, element, block, specificity)


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    opened: list[str] = []
    for text, brace in _PIECE.findall(_COMMENT.sub("", sheet)):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened:
            selectors = opened.pop()
            wanted = _DECLARATION.search(text) and not selectors.startswith("@")
            if wanted and all(each.startswith(("@media", "@layer")) and _applies(each) for each in opened):
                yield from ((selector, text) for selector in re.split(r",(?![^(]{0,200}\))", selectors))


def _applies(media: str) -> bool:
    return any(map(_fits_screen, media.lower().split(",")))


def _fits_screen(query: str) -> bool:
    limits = [(side, int(size[:6]) * (16 if em else 1)) for side, size, em in _WIDTH.findall(query)]
    return "print" not in query and all((size <= SCREEN_PIXELS) == (side == "min") for side, size in limits)
