"""A file's lines, for a model to choose among. One that comes more than once is named with what it belongs to."""

import re
from collections import Counter
from itertools import takewhile

from runner.kinds.agent.guide.desk import HandOver

MOST_LINES = 200
OPENS = re.compile(r"#+ |\[.+\]$|.*[:{]$")
_SECTION = re.compile(r"\[+[A-Za-z][^\[\]]+\]+")
_CONTEXT = " (under "


class NamedLines:
    def __init__(self, lines: list[str]) -> None:
        self._lines, self._times = lines, Counter(lines)
        if not 0 < sum(1 for line in lines if line.strip()) <= MOST_LINES:
            raise HandOver
        self._names = [self._name(place) for place in range(len(lines))]
        self.choices = [name for name in self._names if name.strip()]

    def place_of(self, name: str) -> int:
        if self._names.count(name) > 1:  # it cannot have said which of them
            raise HandOver
        return self._names.index(name)

    def without_context(self, new: str, place: int) -> str:
        """A model may write the line's whole name again."""
        is_ours = self._names[place] != self._lines[place] and _CONTEXT not in self._lines[place]
        return new.partition(_CONTEXT)[0] if is_ours else new

    def heads_a_block(self, place: int) -> bool:
        """Then nothing can follow on its line."""
        line, below = self._lines[place], "".join(self._lines[place + 1 : place + 2])
        is_deeper = len(below) - len(below.lstrip()) > len(line) - len(line.lstrip())
        return bool(_SECTION.fullmatch(line)) or (is_deeper and line.endswith((":", "{")))

    def without_heads(self) -> list[str]:
        return [
            name for place, name in enumerate(self._names) if name.strip() and not self.heads_a_block(place)
        ]

    def _name(self, place: int) -> str:
        line = self._lines[place]
        if self._times[line] == 1 or not any(map(str.isalnum, line)):
            return line
        owners = (each for each in self._owners(place) if self._times[each] == 1 and each.strip())
        # Without quotes, since some servers take none in a schema's choices.
        owner = re.sub(r"[\\\"]", "", next(owners, "")).strip(" \t,:{")
        return f"{line}{_CONTEXT}{owner})" if owner else line

    def _owners(self, place: int) -> list[str]:
        """Best first: the line that opens its block, the others of that block, and whatever is above it."""
        above = self._lines[:place][::-1]
        before = list(takewhile(lambda line: not OPENS.match(line), above))
        after = takewhile(lambda line: not OPENS.match(line), self._lines[place + 1 :])
        if len(before) == len(above):
            return above
        return [above[len(before)], *reversed(before), *after, *above[len(before) :]]
