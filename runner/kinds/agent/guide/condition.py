"""Whether a task's condition holds, decided on its own and before any report is written."""

import operator
import re
from dataclasses import dataclass

from runner.kinds.agent.checks.confirming import unconfirmed
from runner.kinds.agent.context import as_data
from runner.kinds.agent.guide.forms import NUMBER, TEXT, YES_OR_NO, fields, several
from runner.kinds.agent.guide.material import SYSTEM, Material
from runner.kinds.agent.prompt import now

MOST_VALUES = 30
# The words are the plan's, which is in English whatever the task's language.
_SIGNS = {
    operator.ge: ">=|at least",
    operator.le: "<=|at most",
    operator.gt: ">|over|above|(?:more|greater|higher) than|exceeds?",
    operator.lt: "<|under|below|(?:less|fewer|lower) than",
}
_COMPARISON = re.compile(rf"(?<!\w)({'|'.join(_SIGNS.values())}) ?[$€£]?(-?\d+(?:\.\d+)?)(?![\d,:/-]|\.\d)")
_COMPOUND = re.compile(r"\b(and|or|not|no|unless|by|all|every)\b|n't")
_VERB = re.compile(r"\b(there )?(is|are|has|goes|drops|falls|rises)\b|\bany\b")


@dataclass(frozen=True, slots=True)
class Finding:
    holds: bool | None  # None: two questions got two answers
    because: str


async def decide(material: Material, condition: str) -> Finding:
    return await _by_comparing(material, condition) or await _by_asking(material, condition)


async def _by_comparing(material: Material, condition: str) -> Finding | None:
    """A small model copies figures well, and cannot tell which of two is larger."""
    spec, found = material.desk.run.spec, list(_COMPARISON.finditer(condition))
    if len(found) != 1 or _COMPOUND.search(condition):
        return None
    [match] = found
    passes = next(test for test, words in _SIGNS.items() if re.fullmatch(words, match[1]))
    limit = float(match[2])
    quantity = " ".join(_VERB.sub("", condition[: match.start()] + condition[match.end() :]).split())
    question = (
        f"Task: {material.task}\n\n"
        f'Do not judge yet. Copy each current value of "{quantity}" that the task is about, with its name.'
    )
    form = fields(values=several(fields(name=TEXT, value=NUMBER), MOST_VALUES))
    values = (await material.ask("values", question, form, memory=False, long=True))["values"]
    figures = " ; ".join(f"{each['value']:.12g}" for each in values)
    if not values or unconfirmed(figures, ["", *(each.text for each in material.items)], now(spec)):
        return None
    passing = [each for each in values if passes(each["value"], limit)]
    because = ", ".join(f"{each['name']}: {each['value']:.12g}" for each in passing or values)
    if not passing and len(values) > 1:
        # Of many values, the one that matters may have been left out.
        from runner.tools.tables import table_in

        copied = {each["value"] for each in values}
        for table in filter(None, (table_in(each.text) for each in material.items)):
            for column in zip(*table.rows, strict=True):
                if copied <= set(column) and any(
                    isinstance(n, int | float) and passes(n, limit) for n in column
                ):
                    return Finding(None, because)
    return Finding(bool(passing), because)


async def _by_asking(material: Material, condition: str) -> Finding:
    """Asked in two ways. If they differ, the finding is judged by itself, and only a second no settles it."""
    question = (
        f"{material.when} Check whether {condition}. Give your finding in one sentence, then yes or no."
    )
    first = await material.ask("finding", question, fields(finding=TEXT, answer=YES_OR_NO))
    question, form = f"Is it true that {condition}?", fields(answer=YES_OR_NO)
    second = await material.ask("holds", f"{material.when} {question}", form)
    if first["answer"] == second["answer"]:
        return Finding(first["answer"] == "yes", first["finding"])
    third = await material.desk.ask(
        "follows", SYSTEM, f"{as_data('Finding', first['finding'])}\n\n{question}", form
    )
    return Finding(False if second["answer"] == third["answer"] == "no" else None, first["finding"])
