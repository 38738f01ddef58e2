"""A file's lines, for a model to choose among. One that comes more than once is named with what it belongs to."""

import re
from collections import Counter
from itertools import takewhile

from runner.kinds.agent.guide.desk import HandOver

MOST_LINES = 200
OPENS = re.compile(r"#+ |\[.+\]$|.*[:{]$")
_SECTION = re.compile(r"\[+[A-Za-z][^\[\]]*\]+")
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

    def without_context(self, new: str, place: int, task: str) -> str:
        """A model may write a line's whole name again. But the file or the task may have such words too."""
        pairs = zip(self._names, self._lines, strict=True)
        ours = {_words(name.removeprefix(line)) for name, line in pairs if name != line}
        text, _, context = new.rpartition(_CONTEXT)
        if not ours or new.count(_CONTEXT) <= self._lines[place].count(_CONTEXT):
            return new
        words = _words(f"{_CONTEXT}{context}")
        return new if words in _words(task) and words not in ours else text

    def heads_a_block(self, place: int) -> bool:
        """Then nothing can follow on its line."""
        return bool(_SECTION.fullmatch(self._lines[place])) or self._indents(place)

    def without_heads(self) -> list[str]:
        return [
            name for place, name in enumerate(self._names) if name.strip() and not self.heads_a_block(place)
        ]

    def _indents(self, place: int) -> bool:
        line, below = self._lines[place], next(filter(str.strip, self._lines[place + 1 :]), "")
        return line.endswith((":", "{")) and _depth(below) > _depth(line)

    def _above(self, place: int) -> list[str]:
        """Nearest first, without the indented blocks that have ended."""
        above, depth = [], _depth(self._lines[place])
        for each in reversed(range(place)):
            line = self._lines[each]
            if line.strip() and (_depth(line) < depth or (_depth(line) == depth and not self._indents(each))):
                above.append(line)
                depth = _depth(line)
        return above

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
        above = self._above(place)
        before = list(takewhile(lambda line: not OPENS.match(line), above))
        after = takewhile(lambda line: not OPENS.match(line), self._lines[place + 1 :])
        if len(before) == len(above):
            return above
        return [above[len(before)], *reversed(before), *after, *above[len(before) :]]


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
