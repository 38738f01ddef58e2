"""Setting sources side by side. Given two at once, a small model mixes up which said what."""

import re
from difflib import unified_diff
from itertools import filterfalse, permutations
from typing import Any

from runner.kinds.agent.guide.desk import in_json
from runner.kinds.agent.guide.facts.figures import rank
from runner.kinds.agent.guide.material import BESIDE_TOKENS, Item, Material, excerpt
from runner.kinds.agent.learning.told import terms_of
from runner.models import tokens
from runner.reckoning.lines import listed
from runner.reckoning.thresholds import threshold_in, units_of
from runner.spec import Plan

SELF_EVIDENT_TOKENS = 40
_BY_CODE = "Compared by code"
_VALUE = re.compile(r"\d+(\.\d+){2,}\S{0,20}|[0-9a-f:]{12,}")
_MARKER = re.compile(r"^[-*+•] +|\s+$")  # a page has bullets where a file has bare lines


async def side_by_side(material: Material, plan: Plan) -> None:
    items, desk = material.items, material.desk
    if _by_lines(items) or _by_names(items):
        return
    for item in items:
        if tokens.count(item.text) > SELF_EVIDENT_TOKENS:
            question = (
                f"{material.text_of(item)}\n\nRequest: {desk.run.spec.task}\n\n"
                "This is one of its sources. Do not compare yet: state only what this one says on the matter."
            )
            system = "Answer from the data alone, briefly."
            note = await desk.write(f"note {item.output}", system, question)
            # One that speaks of a source that it was not shown has made up the comparison.
            item.shown = None if any(each.label in note for each in items if each is not item) else note
    said = [each for one, other in permutations(items, 2) if (each := _absence(one, other))]
    first, *others = (_entries(item.text) for item in items)
    common = [entry for entry in first if all(entry in each for each in others)]
    if not (said or threshold_in(plan.condition)):
        await rank(material)
    if common:
        said.append(f"All that the lists have in common: {', '.join(common)}")
    if said:
        items.append(Item(_BY_CODE, "\n".join(said), items[0].output, counted=True))


def _absence(one: Item, other: Item) -> str:
    """Of a source that is a single value, such as an address or a version. A small model sees a match anyway."""
    value = one.text.strip().removeprefix("v")
    if not _VALUE.fullmatch(value) or re.search(rf"(?<![\d.]){re.escape(value)}(?!\.?\d)", other.text):
        return ""
    return f"They do not match: {value} is nowhere in {other.label}."


def _by_lines(items: list[Item]) -> bool:
    """Whether they are so much alike that their lines tell all."""
    lines = [[_MARKER.sub("", line) for line in item.text.splitlines() if line.strip()] for item in items]
    if all(each == lines[0] for each in lines):
        items.append(Item(_BY_CODE, "They are the same.", items[0].output, counted=True))
        return True
    second = set(lines[1]) if len(items) == 2 else set()
    shared = [line for line in lines[0] if line in second]
    if not shared or 2 * len(shared) < min(map(len, lines)):
        return False
    if all(len(set(each)) == len(each) and not any(line[:1].isspace() for line in each) for each in lines):
        for item, other, own in zip(items, items[::-1], lines, strict=True):
            only = "\n".join(filterfalse(set(shared).__contains__, own)) or "(nothing)"
            item.shown = f"These are in {item.label} but not in {other.label}:\n{only}"
        items.append(Item("In both", excerpt("\n".join(shared), BESIDE_TOKENS), items[0].output))
    else:
        changes = unified_diff(lines[0], lines[1], items[0].label, items[1].label, lineterm="")
        items[0].shown, items[1].shown = "\n".join(changes) or f"The same as {items[1].label}.", ""
    return True


def _by_names(items: list[Item]) -> bool:
    """Whether they are two lists of the same things with a figure each, however those are worded."""
    if len(items) != 2:
        return False
    ours, theirs = (_figures_by_name(item.text) for item in items)
    shared = [name for name in ours if name in theirs]
    if len(shared) < 2 or 2 * len(shared) < max(len(ours), len(theirs)):
        return False
    if any(_units(*ours[name]) != _units(*theirs[name]) for name in shared):
        return False
    differing = [name for name in shared if ours[name][1] != theirs[name][1]]
    for item, own, other in ((items[0], ours, theirs), (items[1], theirs, ours)):
        lines = [line for name, (line, _) in own.items() if name in differing or name not in other]
        same = [line for name, (line, _) in own.items() if line not in lines]
        title = [item.text.partition("\n")[0]] * item.text.startswith("#")
        item.shown = "\n".join(
            [*title, "Not the same in both:", *(lines or ["(nothing)"]), "The same in both:", *same]
        )
    gaps = []
    for name in differing:
        line, gap = ours[name][0], theirs[name][1] - ours[name][1]
        gaps.append(f"{line}: {items[1].label} has {abs(gap):.12g} {'more' if gap > 0 else 'less'}")
    items.append(Item(_BY_CODE, "\n".join(gaps) or "No figure differs.", items[0].output, counted=True))
    return True


def _units(line: str, amount: float) -> set[str]:
    return {*map(str.lower, units_of(amount, line)), *re.findall("[$€£]", line)}


def _figures_by_name(text: str) -> dict[frozenset[str], tuple[str, float]]:
    """A name is a line's words, without those that all lines have."""
    from runner.reckoning.tables import amounts_in

    lines = [re.sub(r"^([-*+•]|\d+[.)]) +", "", line) for line in listed(text)]
    amounts, terms = amounts_in(lines), [{t for t in terms_of(line) if t.isalpha()} for line in lines]
    if not amounts:
        return {}
    found = {
        frozenset(own - set.intersection(*terms)): (line, amount)
        for own, line, amount in zip(terms, lines, amounts, strict=True)
    }
    return found if len(found) == len(lines) else {}


def _entries(text: str) -> list[str]:
    """Of a short list, or of the arrays of a JSON document."""
    value: Any = in_json(text)
    if not isinstance(value, dict | list):
        return [_MARKER.sub("", line) for line in listed(text)]
    arrays = (
        [each for each in value.values() if isinstance(each, list)] if isinstance(value, dict) else [value]
    )
    return listed("\n".join(each for array in arrays for each in array if isinstance(each, str)))
