"""Whether a task's condition holds, decided on its own and before any report is written."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import compress
from typing import Any

from runner.kinds.agent.checks.confirming import unconfirmed
from runner.kinds.agent.context import as_data
from runner.kinds.agent.guide.forms import NUMBER, TEXT, YES_OR_NO, fields, several
from runner.kinds.agent.guide.material import SYSTEM, Material
from runner.kinds.agent.prompt import now
from runner.reckoning.thresholds import threshold_in
from runner.words import plural

MOST_VALUES, MOST_DATES = 30, 8
_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_ABOUT_TIME = re.compile(r"days?\b|week|month|tomorrow|expir|due\b|older|recent")


@dataclass(frozen=True, slots=True)
class Finding:
    holds: bool | None  # None: two questions got two answers
    because: str


async def decide(material: Material, condition: str) -> Finding:
    return await _by_comparing(material, condition) or await _by_asking(material, condition)


async def _by_comparing(material: Material, condition: str) -> Finding | None:
    """A small model copies figures well, and cannot tell which of two is larger."""
    if not (limit := threshold_in(condition)):
        return None
    spec, quantity = material.desk.run.spec, limit.quantity
    # Shown the limit, a small model may copy that.
    task = re.sub(rf"(?<![\w.,/:-]){re.escape(f'{limit.limit:.12g}')}(?![\d/]|[.,]\d)", "N", spec.task)
    question = (
        f"{material.when}\n\nTask: {task}\n\n"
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
    text = " ".join([material.text(memory=False), *_distances(material)])
    verdicts = [limit.passed_by(each["value"], text) for each in values]
    if None in verdicts:
        return None
    passing = list(compress(values, verdicts))
    because = ", ".join(f"{each['name']}: {each['value']:.12g}" for each in passing or values)
    several_meant = len(values) > 1 or limit.of_any
    if (
        not passing
        and several_meant
        and _passed_over(values, material, lambda n: bool(limit.passed_by(n, text)))
    ):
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
