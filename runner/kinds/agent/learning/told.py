"""Which items a report tells of, and how an item is known again."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from runner.kinds.agent.checks.literals import links_in, normal_address
from runner.kinds.agent.learning.lists import Item
from runner.kinds.agent.learning.origins import digest, words_of

STEM_CHARS = 5
_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]{3,}")
_COMMON = re.compile("the|and|for|with|from|that|this|has|have|are|was|its|new|der|die|das|und|les|des")
_COUNTER = r"(points?|comments?|votes?|views?|likes?|replies|score|stars?|descendants)"
# These move by themselves, and make no item new.
_NOISE = re.compile(
    rf"\d[\d,.]{{0,9}}k? ({_COUNTER}|\w{{1,9}} ago)\b|^\d+[.)] "
    rf"|(?<![a-z])(up|down|num|total)?{_COUNTER}(_?count)?\W{{1,3}}\d++(?![:-]\d)",
    re.I,
)
_MARKUP = re.compile(r"^[-*+•#]+ |[*_\[\]()|]", re.M)


class Standing(Enum):
    NEW = auto()
    CHANGED = auto()
    TOLD = auto()


class Mark(NamedTuple):
    """Digests, so that an item of any size takes the same room. A link by itself has only `name`."""

    name: str  # "L" and its link, or "T" and its title
    title: str = ""
    text: str = ""
    source: str = ""

    def __str__(self) -> str:
        return " ".join(self).rstrip()

    @classmethod
    def read(cls, stored: str) -> "Mark":
        return cls(*stored.split(" ")[:4])


def link_name(link: str) -> str:
    return "L" + digest(f"{normal_address(link)}#{link.partition('#')[2]}")[:12]


def marks_of(items: Sequence[Item], source: str) -> list[Mark]:
    """A link that several items share names none of them."""
    uses = Counter(link_name(item.link) for item in items if item.link)
    marks = []
    for item in items:
        title = _gist(item.title)
        own_link = item.link and uses[link_name(item.link)] == 1
        name = link_name(item.link) if own_link else f"T{title[:12]}"
        marks.append(Mark(name, title[:6], _gist(item.text)[:8], source))
    return marks


def _gist(text: str) -> str:
    """A digest that a new layout leaves as it is. A sign, such as ✅ or the minus of -3, counts."""
    return digest(" ".join(_MARKUP.sub(" ", _NOISE.sub("", text)).casefold().split()))


def standing_of(mark: Mark, earlier: Iterable[Mark]) -> Standing:
    """`earlier` are the told marks of its name. Another feed has its own summary of the same story."""
    if mark in (earlier := list(earlier)):
        return Standing.TOLD
    if any(each.source == mark.source for each in earlier):
        return Standing.CHANGED
    if not earlier or not mark.name.startswith("L"):
        return Standing.NEW
    return Standing.TOLD if any(each.title in ("", mark.title) for each in earlier) else Standing.CHANGED


def links_of(report: str) -> set[str]:
    return {link_name(link.spelled) for link in links_in(report) if "://" in link.spelled}


def mentioned(items: Sequence[Item], marks: Sequence[Mark], report: str) -> list[Mark]:
    """By its link, or by a line with half of those words of its title that set it apart from the others."""
    links, names = links_of(report), {mark.name for mark in marks}
    # A line that links to one item does not tell of another with a like title.
    lines = [line for line in report.splitlines() if line.strip() and not links_of(line) & names]
    titles, words = [terms_of(item.title) for item in items], [words_of(item.title) for item in items]
    uses = Counter(term for title in set(map(frozenset, titles)) for term in title)
    owns = [{term for term in title if uses[term] == 1} or title for title in titles]
    told: set[int] = set()
    for terms, said in zip(map(terms_of, lines), map(words_of, lines), strict=True):
        fits = {n: len(words[n] & said) for n, title in enumerate(titles) if _names(terms, title, owns[n])}
        # One title may have all the terms of another, as "US raises tariffs" has those of "EU raises tariffs".
        best = max(fits, key=fits.__getitem__, default=0)
        told.update(n for n, fit in fits.items() if fit == fits[best] or not titles[n] <= titles[best])
    return [mark for n, mark in enumerate(marks) if n in told or mark.name in links]


def _names(terms: set[str], title: set[str], own: set[str]) -> bool:
    needed = min(len(title), max(2, (len(title) + 1) // 2))
    return bool(title) and 2 * len(own & terms) >= len(own) and len(title & terms) >= needed


def terms_of(text: str) -> set[str]:
    terms = _TERM.findall(re.sub(r"https?://\S+", " ", text).casefold())
    return {term if term[0].isdigit() else term[:STEM_CHARS] for term in terms if not _COMMON.fullmatch(term)}
