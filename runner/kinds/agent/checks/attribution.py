"""A true figure or name that is said of the wrong row of a table, a list or a catalogue."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

ROW_CHARS, FEWEST_ROWS, FEWEST_SECTIONS, MOST_CHARS = 160, 3, 5, 50_000
_FIGURE = re.compile(r"(?<![\w.,:/-])\d+(?:[.,]\d+)?(?![\d:/-]|[.,]\d)")
_WORD = re.compile(r"/?[^\W\d_]\w{2,}")
_OPENERS = {"The", "This", "There", "Your", "Today"}
_CLAUSE = re.compile(r"(?:(?![,.;!?] |\b(?:and|but|while|with|than|then|versus|vs)\b).)+", re.I)
_SENTENCE_END = re.compile(r"[.;!?] |\n")
_DIFFERENCE = re.compile(r"\b(more|less|fewer|higher|lower|cheaper|ahead|behind|by)\b", re.I)
_SECTION = re.compile(r"^#+ (.+)\n((?:(?!#).*\n?)+)", re.M)
_PAIR = re.compile(r"^(?:[-*] )?([^\W\d][\w -]{1,30}): ([A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ]\w+)?)$", re.M)

Span = tuple[int, int]


class _Row(NamedTuple):
    names: set[str]  # words that no other line of any source has
    figures: set[float]
    others: set[float]  # those of the rows around it


def misattributed(report: str, sources: Sequence[str]) -> Iterator[Span]:
    """The first source is the task, whose figures may be said of anything."""
    task, texts = "".join(sources[:1]), [text for text in sources[1:] if len(text) <= MOST_CHARS]
    yield from _of_another_key(report, task, texts)
    if not _FIGURE.search(report):
        return
    rows, sections = _rows(texts), _sections(texts)
    after_a_name = False
    for clause in _CLAUSE.finditer(report):
        words = _words(clause[0])
        named = [row for row in rows if row.names & words]
        # "Alba and Benno scored 72 and 44": its own figure is still to come.
        rest = _SENTENCE_END.split(report[clause.end() : clause.end() + ROW_CHARS], maxsplit=1)[0]
        if not (after_a_name and any(row.figures & _figures(rest) for row in named)):
            yield from _of_another(clause, named, task)
        if clause[0].strip():
            after_a_name = bool(named) and not _FIGURE.search(clause[0])
    for line in re.finditer(".+", report):
        words = _all_words(line[0])
        yield from _of_another(line, [each for each in sections if each.names <= words], task)


def _of_another(part: re.Match[str], named: list[_Row], task: str) -> Iterator[Span]:
    """Figures of other rows, in a part of the report that names one row and gives none of its own."""
    if len(named) == 1 and not named[0].figures & _figures(part[0]):
        own, others = named[0].figures, named[0].others
        wrong = others - _figures(task) - {round(each, places) for each in own for places in (0, 1)}
        if _DIFFERENCE.search(part[0]):
            wrong -= {round(abs(each - other), 6) for each in own for other in others}
        found = _FIGURE.finditer(part.string, *part.span())
        # A single digit may as well be a count or a rank.
        yield from (each.span() for each in found if len(each[0]) > 1 and _figures(each[0]) & wrong)


def _of_another_key(report: str, task: str, texts: list[str]) -> Iterator[Span]:
    """In lines of `key: Name`, the task asks for one key, and the report gives only another's name."""
    pairs = [(_all_words(key), name) for text in texts for key, name in _PAIR.findall(text)]
    in_task, in_report = _all_words(task), _all_words(report)
    asked = [name for key, name in pairs if key and key <= in_task]
    if len(pairs) < FEWEST_ROWS or len(asked) != 1:
        return
    if not set(asked[0].casefold().split()) & set(re.findall(r"\w+", report.casefold())):
        for key, name in pairs:
            # A place is not given as the answer: "All is well in Europe."
            found = name in report and re.search(rf"(?<!\b(?:in|at|on) )\b{re.escape(name)}\b", report)
            if found and name not in task and not key <= in_report:
                yield found.span()


def _sections(texts: list[str]) -> list[_Row]:
    """Those of a catalogue: many headings, each of several words, over a few figures that are worded alike."""
    sections = [
        (head, body, _beside_figures(body)) for text in texts for head, body in _SECTION.findall(text)
    ]
    spread = Counter(word for *_, beside in sections for word in beside)
    found = [
        (_all_words(heading), _figures(f"{heading}\n{body}"))
        for heading, body, beside in sections
        if len(_all_words(heading)) > 1 and any(spread[word] >= FEWEST_ROWS for word in beside)
    ]
    every = {figure for _, figures in found for figure in figures}
    return [_Row(names, figures, every) for names, figures in found] if len(found) >= FEWEST_SECTIONS else []


def _beside_figures(text: str) -> set[str]:
    words = re.findall(r"\d[\d.,]*|[^\W\d]+|[$€£%]", text.casefold())
    pairs = [pair for pair in pairwise(["", *words]) if pair[0][:1].isdigit() != pair[1][:1].isdigit()]
    return {word for pair in pairs for word in pair if not word[:1].isdigit()}


def _rows(texts: list[str]) -> list[_Row]:
    """Lines in a run that all have as many figures, and the records of a JSON list."""
    split = (re.sub(r"(?<=[\[,]) ?\{", "\n{", text) for text in texts)
    # Spaced, so that a field's figure does not seem to be part of a time or a decimal.
    lines = [
        re.sub(r'(?<=\D),|(?<="):', r"\g<0> ", line) for text in split for line in [*text.splitlines(), ""]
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


def _all_words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold()))


def _figures(text: str) -> set[float]:
    return {float(each.replace(",", ".")) for each in _FIGURE.findall(text)}
