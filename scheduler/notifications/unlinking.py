"""Keeping links from being clicked. Chat makes a link of any address that is not in a code span."""

import re
from collections.abc import Iterable

from runner.words import CLOSING, in_code, inert

_URL = re.compile(r"https?://[^\s<>`]+", re.IGNORECASE)
_CODE_OR_LINK = re.compile(
    rf"""
      ^(?P<fence>`{{3,}}|~{{3,}}) (?s:.*?) (?:^(?P=fence)|\Z)
    | (?P<ticks>`++) .{{1,2000}}? (?P=ticks)
    | !?\[(?P<label>[^\[\]\n]*)\] \((?P<target>https?://[^\s)]+) [^)\n]{{0,200}}\)
    | <(?P<enclosed>{_URL.pattern})>
    | (?P<bare>{_URL.pattern})
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


def unlinked(markdown: str, items: Iterable[str]) -> str:
    """The report, with each link that one of the items holds in a code span."""
    doubted = {_comparable(link) for item in items for link in _URL.findall(item)}

    def disarm(found: re.Match[str]) -> str:
        link = found["target"] or found["enclosed"] or found["bare"]
        if not link or _comparable(link) not in doubted:
            return found[0]
        return f"{inert(found['label'] or '')} {in_code(link)}".lstrip()

    return _CODE_OR_LINK.sub(disarm, markdown) if doubted else markdown


def _comparable(link: str) -> str:
    return link.rstrip(CLOSING + "/").casefold()
