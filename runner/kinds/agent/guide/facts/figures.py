"""Figures that the model copies from the data, for code to compare. It cannot tell which of two is larger."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from runner.kinds.agent.checks.attribution import misattributed
from runner.kinds.agent.checks.confirming import unconfirmed
from runner.kinds.agent.guide.forms import NUMBER, TEXT, fields, several
from runner.kinds.agent.guide.material import Item, Material
from runner.kinds.agent.prompt import now
from runner.reckoning.thresholds import spellings, units_of

MOST_VALUES = 30


class Value(NamedTuple):
    name: str
    value: float
    misplaced: bool  # the data has it of something else

    def __str__(self) -> str:
        return f"{self.name}: {self.value:.12g}"


class Share(NamedTuple):
    name: str
    part: float
    whole: float

    @property
    def percent(self) -> float:
        return 100 * self.part / self.whole

    def __str__(self) -> str:
        return f"{self.name}: {self.part:.12g} of {self.whole:.12g} ({self.percent:.3g}%)"


async def shares(material: Material) -> list[Share]:
    """Empty if any of their figures is not in the data."""
    question = (
        f"Task: {material.desk.run.spec.task}\n\n"
        "Do not calculate. For each thing that the task is about, copy the total and the amount so far."
    )
    form = fields(things=several(fields(name=TEXT, total=NUMBER, amount=NUMBER), MOST_VALUES))
    said = (await material.ask("shares", question, form, memory=False, long=True))["things"]
    found, text = (
        [Share(each["name"], each["amount"], each["total"]) for each in said],
        material.text(memory=False),
    )
    are_there = all(each.whole and _has(text, each.part) and _has(text, each.whole) for each in found)
    # One amount has one total. Named twice, it is also given as its own.
    parts = {each.part for each in found if each.part != each.whole}
    return [each for each in found if are_there and not (each.part == each.whole and each.part in parts)]


async def copied(material: Material, question: str, name: str = "values") -> list[Value]:
    """Empty if any of them is not in the data."""
    form = fields(values=several(fields(name=TEXT, value=NUMBER), MOST_VALUES))
    said = (await material.ask(name, question, form, memory=False, long=True))["values"]
    sources, text = ["", *(each.text for each in material.items)], material.text(memory=False)
    values = [Value(each["name"], _with_its_sign(each["value"], text), False) for each in said]
    figures = " ; ".join(f"{each.value:.12g}" for each in values)
    # A report may say "0" or count its sources, whatever they hold. A copy may not.
    free = (each.value for each in values if each.value in (0, len(sources)))
    if not all(_has(text, each) for each in free) or unconfirmed(
        figures, [*sources, text], now(material.desk.run.spec)
    ):
        return []
    return [each._replace(misplaced=any(misattributed(str(each), sources))) for each in values]


def _with_its_sign(value: float, text: str) -> float:
    signs = {bool(found[1]) for found in _places(text, abs(value))}
    return -abs(value) if signs == {True} else value


async def rank(material: Material) -> None:
    """Says which source's figure is the higher, where the task compares one of each."""
    items = material.items
    if not all(re.search(r"\d", material.shown(each)) for each in items):
        return
    question = f"Task: {material.desk.run.spec.task}\n\nDo not judge yet. Copy the figure to compare from each source."
    values = await copied(material, question)
    if len(values) == len(items) and all(map(_stands_in, values, items)) and _in_one_unit(values, items):
        high, *_, low = sorted(values, key=lambda each: -each.value)
        said = f"{high} is higher. {low} is lower." if high.value > low.value else "The figures are equal."
        items.append(Item("Compared by code", said, items[0].output, counted=True))


def _in_one_unit(values: list[Value], items: list[Item]) -> bool:
    """512 MB is not more than 2 GB."""
    found = (units_of(value.value, item.text) for value, item in zip(values, items, strict=True))
    return len({unit.lower().removesuffix("s") for units in found for unit in units}) < 2


def _stands_in(value: Value, item: Item) -> bool:
    return not value.misplaced and _has(item.text, value.value)


def _has(text: str, figure: float) -> bool:
    return any(bool(found[1]) is (figure < 0) for found in _places(text, abs(figure)))


def _places(text: str, size: float) -> Iterator[re.Match[str]]:
    """With any minus as a group. By itself, and not as part of a version, a date, a time or a larger figure."""
    before = r"(?<![\w./−-])(?<!\d:)(?!(?<=\d,)\d{3}(?!\d))"
    return re.finditer(rf"{before}([-−]?){spellings(size)}(?![\d/-]|[.:]\d|,\d{{3}}(?!\d))", text)
