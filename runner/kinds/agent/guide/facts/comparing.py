"""Setting sources side by side. Given two at once, a small model mixes up which said what."""

import re
from difflib import unified_diff
from itertools import filterfalse
from typing import Any

from runner.kinds.agent.guide.desk import in_json
from runner.kinds.agent.guide.facts.figures import rank
from runner.kinds.agent.guide.material import BESIDE_TOKENS, Item, Material, excerpt
from runner.models import tokens
from runner.reckoning.lines import listed
from runner.reckoning.thresholds import threshold_in
from runner.spec import Plan

SELF_EVIDENT_TOKENS = 40
_BY_CODE = "Compared by code"
_MARKER = re.compile(r"^[-*+•] +|\s+$")  # a page has bullets where a file has bare lines


async def side_by_side(material: Material, plan: Plan) -> None:
    items, desk = material.items, material.desk
    if _by_lines(items):
        return
    for item in items:
        if tokens.count(item.text) > SELF_EVIDENT_TOKENS:
            question = (
                f"{material.text_of(item)}\n\nRequest: {desk.run.spec.task}\n\n"
                "This is one of its sources. Do not compare yet: state only what this one says on the matter."
            )
            system = "Answer from the data alone, briefly."
            item.shown = await desk.write(f"note {item.output}", system, question)
    first, *others = (_entries(item.text) for item in items)
    common = [entry for entry in first if all(entry in each for each in others)]
    if not threshold_in(plan.condition):
        await rank(material)
    if common:
        said = f"All that the lists have in common: {', '.join(common)}"
        items.append(Item(_BY_CODE, said, items[0].output, counted=True))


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
    if all(len(set(each)) == len(each) and not any(line[0].isspace() for line in each) for each in lines):
        for item, other, own in zip(items, items[::-1], lines, strict=True):
            only = "\n".join(filterfalse(set(shared).__contains__, own)) or "(nothing)"
            item.shown = f"These are in {item.label} but not in {other.label}:\n{only}"
        items.append(Item("In both", excerpt("\n".join(shared), BESIDE_TOKENS), items[0].output))
    else:
        changes = unified_diff(lines[0], lines[1], items[0].label, items[1].label, lineterm="")
        items[0].shown, items[1].shown = "\n".join(changes) or f"The same as {items[1].label}.", ""
    return True


def _entries(text: str) -> list[str]:
    """Of a short list, or of the arrays of a JSON document."""
    value: Any = in_json(text)
    if not isinstance(value, dict | list):
        return [_MARKER.sub("", line) for line in listed(text)]
    arrays = (
        [each for each in value.values() if isinstance(each, list)] if isinstance(value, dict) else [value]
    )
    return listed("\n".join(each for array in arrays for each in array if isinstance(each, str)))
