"""The text of an HTML page: all that shows, its main part, or what a selector picks."""

import re
from collections.abc import Collection
from functools import cached_property

from lxml import etree

from runner.run import Failure
from runner.words import one_line

Element = etree._Element

# Past this size trafilatura takes seconds, so the page's own landmarks choose its main part.
MAX_ELEMENTS_TO_WEIGH = 10_000

# Not <head> itself: where a page leaves <body> out, libxml2 puts its content there.
UNSEEN = frozenset({"title", "script", "style", "noscript", "template", "svg", "iframe"})
_FURNITURE = frozenset({"nav", "footer", "aside"})
BLOCKS = re.compile(
    "address|article|aside|blockquote|br|button|d[dlt]|details|div|figcaption|figure|footer|form|h[1-6r]"
    "|header|li|main|nav|[ou]l|option|p|pre|section|summary|table|tr"
)
_EARLY_END = re.compile("</(body|html)>", re.IGNORECASE)  # browsers read on past these, and libxml2 does not
_BREAK = "\0"  # the parser lets none through from the page
_SHORT_PAGE_CHARS = 1000
_PLACEHOLDER = re.compile(
    r"\b(enable|requires?|needs?|turn on|without) javascript"
    r"|javascript (is )?(required|disabled)|^loading\W*$",
    re.IGNORECASE,
)
_ERROR_TITLE = re.compile(
    r"(error )?([45]\d\d\W+)?(error|(page )?not found|forbidden|access denied|bad gateway|too many requests"
    r"|internal server error|service (temporarily )?unavailable|(down for|under) maintenance"
    r"|just a moment|attention required|robot check|are you a (human|robot))\W*($|[|–-] )",
    re.IGNORECASE,
)


def text_of(root: Element, without: Collection[str] = ()) -> str:
    """The text as a browser lays it out: one line for each block."""
    parts: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = str(element.tag)
        parts.append(_BREAK if BLOCKS.fullmatch(tag) else " " if tag in ("td", "th") else "")
        if event == "end":
            parts.append("" if element is root else element.tail or "")
        elif element is not root and (tag in UNSEEN or tag in without or _is_hidden(element)):
            walk.skip_subtree()
        elif tag == "pre":
            parts.append(element.xpath("string()").replace("\n", _BREAK))
            walk.skip_subtree()
        else:
            parts.append(element.text or "")
    lines = (" ".join(line.split()) for line in "".join(parts).split(_BREAK))
    return "\n".join(filter(None, lines))


def _is_hidden(element: Element) -> bool:
    return element.get("hidden") is not None or "display:none" in element.get("style", "").replace(" ", "")


class Page:
    def __init__(self, html: str, url: str = "") -> None:
        self._html = _EARLY_END.sub("", html)
        self._url = url
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
        root: Element | None = etree.fromstring(self._html.encode(), parser)
        if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
            raise Failure("The page nests too deeply to be read in full. Try the site's feed or API.")
        self.root = etree.Element("html") if root is None else root

    @cached_property
    def title(self) -> str:
        return " ".join(self.root.findtext("head/title", "").split())

    @cached_property
    def text(self) -> str:
        """All that shows, buttons and badges included, but for menus, sidebars and footers."""
        return text_of(self.root, without=_FURNITURE) or text_of(self.root)

    def main_text(self, *, links: bool = False) -> str:
        if self.root.xpath("count(//*)") > MAX_ELEMENTS_TO_WEIGH or len(self.text) > 500_000:
            return self.text
        import trafilatura

        found = trafilatura.extract(
            self._html,
            url=self._url or None,
            favor_recall=True,
            prune_xpath=[f"//{tag}" for tag in _FURNITURE],
            include_links=links,
            output_format="markdown" if links else "txt",
        )
        return found or self.text

    @property
    def needs_javascript(self) -> bool:
        if self.root.find(".//script") is None or len(self.text) > _SHORT_PAGE_CHARS // 5:
            return False
        empty_mount = self.root.xpath(
            "//div[@id='root' or @id='app' or @id='__next'][not(normalize-space())]"
        )
        return bool(not self.text or empty_mount or _PLACEHOLDER.search(self.text))

    @property
    def is_error(self) -> bool:
        """An error or a bot check that came with status 200."""
        return bool(_ERROR_TITLE.match(self.title)) and len(self.text) < _SHORT_PAGE_CHARS


def error_page(shown: str) -> Failure:
    return Failure(f"The site shows an error or a bot check (“{one_line(shown, 60)}”). Check the URL.")


def plain(fragment: str) -> str:
    """A snippet of HTML as one line of text."""
    return text_of(Page(f"<body>{fragment}").root).replace("\n", " ")
