"""A question that compares figures with a limit. Its words are a plan's, in English whatever the task's are."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

_SIGNS = {
    operator.ge: ">=|at least|at or above|reach(?:e[sd])?",
    operator.le: "<=|at most|at or below|within(?: the next)?",
    operator.gt: ">|over|above|exceed(?:s|ed|ing)?|(?:more|(?:great|high|old|long|larg|bigg|warm|hott)er) than",
    operator.lt: "<|under|below|(?:less|fewer|lower|cheaper|smaller|shorter|colder) than",
}
_SCALES: tuple[dict[str, float], ...] = (
    {
        "ms": 0.001,
        "sec(?:ond)?s?": 1,
        "min(?:ute)?s?": 60,
        "hours?": 3600,
        "days?": 86_400,
        "weeks?": 604_800,
    },
    {"bytes?": 1, "ki?b": 1e3, "mi?b": 1e6, "gi?b": 1e9, "ti?b": 1e12},
    {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000},
    {"mg": 0.001, "g": 1, "kg": 1000},
    {"w": 1, "kw": 1000},
    {"months?": 1, "years?": 12},
)
_UNITS = "|".join(unit for scale in _SCALES for unit in scale)
_NUMBER = r"[$€£]?(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?)(?![\d,:/-]|\.\d|k\b)"
_COMPARISON = re.compile(rf"(?<!\w)({'|'.join(_SIGNS.values())}) ?{_NUMBER}(?: ?({_UNITS})\b)?", re.I)
_AFTERWARDS = re.compile(
    r"(\S*\d\S*(?: \w+)?) or (?:(less|fewer|lower|below|under)|more|higher|above|over)\b"
)
_COMPOUND = re.compile(r"\b(and|or|not|no|unless|by)\b|n't")
_FILLER = re.compile(r"^(is|are|has|have|does|did|do|was|were|will)( there)?\b|\b(any|every|all)\b|\?", re.I)
_OF_MANY = re.compile(r"\b(?:(any\w*|there an?)|every\w*|all|each)\b")


@dataclass(frozen=True, slots=True)
class Threshold:
    quantity: str
    test: Callable[[float, float], bool]
    limit: float
    unit: str | None
    of: Literal["any", "every"] | None  # of several things

    def passed_by(self, value: float, source: str) -> bool | None:
        """None if the source gives the figure in a unit that cannot be compared: 512 MB is not above 10 GB."""
        if not self.unit or not (units := _units_of(value, source)):
            return self.test(value, self.limit)
        scale, size = _scale_of(self.unit)
        results = {
            self.test(value * own / size, self.limit) for each, own in map(_scale_of, units) if each is scale
        }
        return results.pop() if len(results) == 1 else None


def threshold_in(condition: str) -> Threshold | None:
    condition = _AFTERWARDS.sub(lambda found: f"{'<=' if found[2] else '>='} {found[1]}", condition)
    found = list(_COMPARISON.finditer(condition))
    if len(found) != 1 or _COMPOUND.search(_COMPARISON.sub("", condition)):
        return None
    [match] = found
    test = next(test for test, words in _SIGNS.items() if re.fullmatch(words, match[1], re.I))
    quantity = _FILLER.sub("", f"{condition[: match.start()]} {match[3] or ''} {condition[match.end() :]}")
    many = _OF_MANY.search(condition)
    of: Literal["any", "every"] | None = ("any" if many[1] else "every") if many else None
    return Threshold(" ".join(quantity.split()), test, float(match[2].replace(",", "")), match[3], of)


def _units_of(value: float, source: str) -> set[str]:
    """Those after the figure, or in the name of its field."""
    figure = re.escape(f"{value:.12g}").replace(r"\.", "[.,]")
    after = rf"(?<![\d.,]){figure}(?:[.,]?0+)? ?({_UNITS})\b"
    before = rf"""(?<![^_"])({_UNITS})(?:_\w{{1,30}})?"?: ?{figure}(?![\d.])"""
    return {one or other for one, other in re.findall(f"{after}|{before}", source, re.I)}


def _scale_of(unit: str) -> tuple[dict[str, float], float]:
    return next(
        (scale, size) for scale in _SCALES for name, size in scale.items() if re.fullmatch(name, unit, re.I)
    )
