"""Whether a task's condition holds, decided on its own and before any report is written."""

import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from runner.kinds.agent.checks.confirming import unconfirmed
from runner.kinds.agent.context import as_data
from runner.kinds.agent.guide.forms import NUMBER, TEXT, YES_OR_NO, fields, several
from runner.kinds.agent.guide.material import SYSTEM, Material
from runner.kinds.agent.prompt import now
from runner.words import plural

MOST_VALUES, MOST_DATES = 30, 8
_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_ABOUT_TIME = re.compile(r"days?\b|week|month|tomorrow|expir|due\b|older|recent")
# The words are the plan's, which is in English whatever the task's language.
_SIGNS = {
    operator.ge: ">=|at least",
    operator.le: "<=|at most",
    operator.gt: ">|over|above|(?:more|greater|higher) than|exceeds?",
    operator.lt: "<|under|below|(?:less|fewer|lower) than",
}
_COMPARISON = re.compile(rf"(?<!\w)({'|'.join(_SIGNS.values())}) ?[$€£]?(-?\d+(?:\.\d+)?)(?![\d,:/-]|\.\d)")
_COMPOUND = re.compile(r"\b(and|or|not|no|unless|by|all|every)\b|n't")
_UNITS = r"[kmgt]i?b|bytes?|ms|sec(?:ond)?s?|min(?:ute)?s?|hours?|days?|weeks?|months?|years?|[mck]?m|[mk]?g|k?w|[km]"
_UNIT = re.compile(rf" ?({_UNITS})\b", re.I)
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
    if _ABOUT_TIME.search(condition) and (distances := " ".join(_distances(material))):
        question = f"{distances}\n\n{question}"
    form = fields(values=several(fields(name=TEXT, value=NUMBER), MOST_VALUES))
    values = (await material.ask("values", question, form, memory=False, long=True))["values"]
    figures = " ; ".join(f"{each['value']:.12g}" for each in values)
    if not values or unconfirmed(
        figures, ["", *_distances(material), *(each.text for each in material.items)], now(spec)
    ):
        return None
    unit = _UNIT.match(condition, match.end())
    if unit and not all(_has_unit(each["value"], unit[1], material) for each in values):
        return None
    passing = [each for each in values if passes(each["value"], limit)]
    because = ", ".join(f"{each['name']}: {each['value']:.12g}" for each in passing or values)
    if not passing and len(values) > 1 and _passed_over(values, material, lambda n: passes(n, limit)):
        return Finding(None, because)
    return Finding(bool(passing), because)


def _passed_over(values: list[dict[str, Any]], material: Material, passes: Callable[[float], bool]) -> bool:
    """Of many values in a column, the one that matters may have been left out."""
    from runner.reckoning.tables import table_in

    copied = {each["value"] for each in values}
    tables = filter(None, (table_in(each.text) for each in material.items))
    columns = (
        column for table in tables for column in zip(*table.rows, strict=True) if copied <= set(column)
    )
    return any(isinstance(cell, int | float) and passes(cell) for column in columns for cell in column)


def _has_unit(value: float, unit: str, material: Material) -> bool:
    """False if the data gives this figure only in another unit: 512 MB is not above 10 GB."""
    text = " ".join([material.text(memory=False), *_distances(material)])
    figure = re.escape(f"{value:.12g}").replace(r"\.", "[.,]")
    beside = re.findall(
        rf"(?<![\d.,]){figure}(?:[.,]?0+)? ?({_UNITS})\b|_({_UNITS})\W+{figure}\b", text, re.I
    )
    units = {(after or before).lower()[:3].rstrip("s") for after, before in beside}
    return not units or unit.lower()[:3].rstrip("s") in units


async def _by_asking(material: Material, condition: str) -> Finding:
    """Asked in two ways. If they differ, the finding is judged by itself, and only a second no settles it."""
    when = " ".join([material.when, *(_distances(material) if _ABOUT_TIME.search(condition) else ())])
    # With the task beside it, since the plan may have lost a detail of the condition.
    question = (
        f"{when}\n\nTask: {material.desk.run.spec.task}\n\n"
        f"Check whether {condition}. Give your finding in one sentence, then yes or no."
    )
    first = await material.ask("finding", question, fields(finding=TEXT, answer=YES_OR_NO))
    question, form = f"Is it true that {condition}?", fields(answer=YES_OR_NO)
    second = await material.ask("holds", f"{when} {question}", form)
    if first["answer"] == second["answer"]:
        return Finding(first["answer"] == "yes", first["finding"])
    third = await material.desk.ask(
        "follows", SYSTEM, f"{as_data('Finding', first['finding'])}\n\n{question}", form
    )
    return Finding(False if second["answer"] == third["answer"] == "no" else None, first["finding"])


def _distances(material: Material) -> Iterator[str]:
    """How far off the data's dates are, which a small model cannot work out."""
    today = now(material.desk.run.spec).date()
    for written in list(dict.fromkeys(_DATE.findall(material.text(memory=False))))[-MOST_DATES:]:
        with suppress(ValueError):
            days = (date.fromisoformat(written) - today).days
            span = plural(abs(days), "day")
            yield f"{written} is {'today' if not days else f'in {span}' if days > 0 else f'{span} ago'}."
