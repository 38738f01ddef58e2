"""Those parts of a long text that bear on a task."""

import re
from collections import Counter
from functools import lru_cache
from itertools import takewhile
from math import log

from runner.models import tokens

GAP = "[…]"
_STEM_LETTERS = 5
_HEADING_CHARS = 80
_MANY_SECTIONS = 8
# A word that is in more of the lines than this tells none of them apart.
_TELLING = 0.2


@lru_cache(maxsize=16)  # each question of a fire shows its sources
def _ranked(text: str, task: str) -> tuple[list[str], list[set[str]], list[int]]:
    """The lines, the stems that each shares with the task, and the places of those that stand out, best first."""
    lines = [line for line in text.splitlines() if line.strip()]
    wanted = _stems(re.sub(r"\S*://\S*", "", task))
    shared = [_stems(line) & wanted for line in lines]
    spread = Counter(stem for stems in shared for stem in stems)
    weights = {
        stem: log(len(lines) / count) for stem, count in spread.items() if count <= _TELLING * len(lines)
    }
    scores = [sum(weights.get(stem, 0) for stem in stems) for stems in shared]
    best = sorted((place for place, score in enumerate(scores) if score), key=lambda place: -scores[place])
    return lines, shared, best


def section_named(text: str, task: str) -> str:
    """The one section of many whose heading has several of the task's words, and more than any other."""
    lines, shared, _ = _ranked(text, task)
    headings = [place for place, line in enumerate(lines) if line.startswith("#")]
    if len(headings) < _MANY_SECTIONS:
        return ""
    first, second = sorted(headings, key=lambda place: -len(shared[place]))[:2]
    if len(shared[first]) <= max(1, len(shared[second])):
        return ""
    return "\n".join([lines[first], *takewhile(lambda line: not line.startswith("#"), lines[first + 1 :])])


def passages(text: str, task: str, room: int) -> str:
    """The lines that share the rarest words with the task, with their neighbours, and then the text's start.

    Empty if no line stands out. `room` is in tokens.
    """
    lines, _, best = _ranked(text, task)
    if not best or tokens.count(lines[best[0]]) > room:
        return ""
    kept: set[int] = set()
    for place in (*(near for each in best for near in _around(each, lines)), *range(len(lines))):
        if place not in kept:
            if (room := room - tokens.count(lines[place]) - 2) < 0:
                break
            kept.add(place)
    parts = (f"{GAP}\n" * (place > 0 and place - 1 not in kept) + lines[place] for place in sorted(kept))
    return "\n".join([*parts, *[GAP] * (len(lines) - 1 not in kept)])


def covers(part: str, text: str, question: str) -> bool:
    """Whether a part has all the lines with the question's rarest word, or the text lacks the name asked about."""
    wanted, names = _stems(question), _stems(" ".join(re.findall(r"(?<= )[A-ZÀ-Þ]\w+", question)))
    in_text, in_part = (
        Counter(stem for line in each.splitlines() for stem in _stems(line) & wanted) for each in (text, part)
    )
    if names and not names & in_text.keys():
        return True
    rarest = min(in_text.values(), default=0)
    return any(in_part[stem] == count == rarest for stem, count in in_text.items())


def _around(place: int, lines: list[str]) -> list[int]:
    """A line needs its heading, and a heading or a question needs what follows."""
    before = [place - 1] * (place > 0 and len(lines[place - 1]) <= _HEADING_CHARS)
    return [place, *before, *[place + 1] * (place + 1 < len(lines))]


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in re.findall(r"\w{3,}", text.casefold())}
