"""Which entries of a list a task asks for. In prose, a small model stops after the first, or takes others along."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass

from runner.kinds.agent.guide.forms import YES_OR_NO, fields
from runner.kinds.agent.guide.material import Item, Material
from runner.kinds.agent.learning.lists import parts_of
from runner.kinds.agent.learning.told import terms_of
from runner.reckoning.lines import listed
from runner.words import one_line

FEWEST, MOST, MOST_DISPUTED = 2, 20, 6
ENTRY_CHARS = 200
_PROSE = re.compile(r"^#|[.!?]$", re.M)
_ADDRESS_AND_DATE = re.compile(r" \| https?://.*|\(https?://[^\s)]*\)")


@dataclass(frozen=True, slots=True)
class Entries:
    item: Item
    whole: dict[str, str]  # by the one line that stands for each
    task: str

    def told_in(self, report: str) -> list[str]:
        return named_by(terms_of(report), list(self.whole), terms_of(self.task))

    def quoted_in(self, words: str) -> list[str]:
        """The one entry that they come from."""
        found = self.told_in(words)
        return found if len(found) == 1 else []

    def only(self, lines: Sequence[str]) -> str:
        return "\n".join(self.whole[line] for line in lines)


def named_by(said: set[str], lines: list[str], given: Set[str] = frozenset()) -> list[str]:
    """Each line is known by the terms that no other has: if it can be, by those that were not `given` anyway."""
    terms = list(map(terms_of, lines))
    uses = Counter(term for each in terms for term in each)
    own = ({term for term in each if uses[term] == 1} or each for each in terms)
    return [line for line, each in zip(lines, own, strict=True) if said & (each - given or each)]


def entries_of(material: Material) -> Entries | None:
    """Those of the task's one source, if it is a short list."""
    if len(material.items) != 1:
        return None
    [item] = material.items
    text = material.shown(item)
    found = [each.text for part in parts_of(text) if isinstance(part, list) for each in part]
    if not found and not _PROSE.search(text):
        found = listed(text)
    whole = {one_line(_ADDRESS_AND_DATE.sub("", each), ENTRY_CHARS): each for each in found}
    fits = FEWEST <= len(found) == len(whole) <= MOST and not material.is_cut(item)
    return Entries(item, whole, material.desk.run.spec.untaught) if fits else None


async def chosen(material: Material, entries: Entries, told: list[str], certain: list[str]) -> list[str]:
    """The report is one answer and a yes or no to each line another. Where they differ, a third decides."""
    picked = await material.pick("select", list(entries.whole), "asks for")
    disputed = [line for line in entries.whole if (line in picked) != (line in told) and line not in certain]
    if len(disputed) > MOST_DISPUTED:
        return [line for line in entries.whole if line in (*picked, *certain)] if picked else []
    return [
        line
        for line in entries.whole
        if (await _is_asked_for(material, line) if line in disputed else line in (*picked, *certain))
    ]


async def _is_asked_for(material: Material, line: str) -> bool:
    question = f"Task: {material.desk.run.spec.task}\n\nIs this one of those that the task asks for?\n{line}"
    said = await material.ask(f"select {line}", question, fields(answer=YES_OR_NO), memory=False)
    return bool(said["answer"] == "yes")
