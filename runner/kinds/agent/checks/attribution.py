"""A true figure that is said of the wrong row of a table or a list."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

ROW_CHARS, FEWEST_ROWS, MOST_CHARS = 160, 3, 50_000
_FIGURE = re.compile(r"(?<![\w.,:/-])\d+(?:[.,]\d+)?(?![\d:/-]|[.,]\d)")
_WORD = re.compile(r"/?[^\W\d_]\w{2,}")
_OPENERS = {"The", "This", "There", "Your", "Today"}
_CLAUSE = re.compile(r"(?:(?![,.;!?] |\b(?:and|but|while|with|than|then|versus|vs)\b).)+", re.I)


class _Row(NamedTuple):
    names: set[str]  # words that no other line of any source has
    figures: set[float]
    others: set[float]  # those of the rows around it


def misattributed(report: str, sources: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Figures in a clause that names one row, gives none of that row's own, and gives another row's.

    The first source is the task, whose figures may be said of anything.
    """
    if not _FIGURE.search(report) or not (rows := _rows(sources[1:])):
        return
    for clause in _CLAUSE.finditer(report):
        words = _words(clause[0])
        named = [row for row in rows if row.names & words]
        if len(named) == 1 and not named[0].figures & _figures(clause[0]):
            wrong = named[0].others - _figures(sources[0])
            for found in _FIGURE.finditer(report, *clause.span()):
                # A single digit may as well be a count or a rank.
                if len(found[0]) > 1 and _figures(found[0]) & wrong:
                    yield found.span()


def _rows(sources: Sequence[str]) -> list[_Row]:
    """Lines in a run that all have as many figures, and the records of a JSON list."""
    texts = (re.sub(r"(?<=[\[,]) ?\{", "\n{", text) for text in sources if len(text) <= MOST_CHARS)
    # Spaced, so that a field's figure does not seem to be part of a time or a decimal.
    lines = [
        re.sub(r'(?<=\D),|(?<="):', r"\g<0> ", line) for text in texts for line in [*text.splitlines(), ""]
    ]
    spread = Counter(word for line in lines for word in _words(line))
    rows = []
    for count, run in groupby(lines, key=lambda line: len(_FIGURE.findall(line)) * (len(line) <= ROW_CHARS)):
        if count and len(alike := list(run)) >= FEWEST_ROWS:
            every = _figures("\n".join(alike))
            rows += [
                _Row({word for word in _words(line) if spread[word] == 1}, _figures(line), every)
                for line in alike
            ]
    return rows


def _words(text: str) -> set[str]:
    """Names, which a report spells as its source does: with a capital, a digit or in a path."""
    return {word for word in _WORD.findall(text) if not (word.isalpha() and word.islower())} - _OPENERS


def _figures(text: str) -> set[float]:
    return {float(each.replace(",", ".")) for each in _FIGURE.findall(text)}
