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
        "sec(?:ond)?s?|s": 1,
        "min(?:ute)?s?": 60,
        "hours?|hrs?|h": 3600,
        "days?|d": 86_400,
        "weeks?": 604_800,
    },
    {"bytes?": 1, "ki?b": 1e3, "mi?b": 1e6, "gi?b": 1e9, "ti?b": 1e12},
    {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000},
    {"mg": 0.001, "g": 1, "kg": 1000},
    {"w": 1, "kw": 1000},
    {"months?": 1, "years?": 12},
)
UNITS = "|".join(unit for scale in _SCALES for unit in scale)
_MAGNITUDE = r"(?-i:[MB])\b| ?(?:k|bn|thousand|[mb]illion)\b"
_NUMBER = (
    r"(?![$€£][\d.,]+ ?[mb]\b)"  # money is not in metres
    rf"[$€£]?(-?(?:[1-9]\d{{0,2}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)(?![\d,:/-]|\.\d|{_MAGNITUDE})"
)
_COMPARISON = re.compile(rf"(?<!\w)({'|'.join(_SIGNS.values())}) ?{_NUMBER}(?: ?({UNITS})\b)?", re.I)
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b"
)
_MARK = r"(?: ?(?:%|°?[CF]\b|degrees))?"
_TO = r" to | ?[-–] ?"
_END = r"[$€£]?(?!0\d)(-?\d+(?:\.\d+)?)"  # 08.30 is a time
_RANGE = re.compile(
    r"\b(?:between|(?:(outside|out of)(?! (?:with)?in\b)|(?:with)?in(?=[\w ]{0,20} range))"
    r"(?: of)?(?:(?: the)?(?: \w+)? range(?: of)?)?) "
    r"(?![$€£][\d.]+(?: and |" + _TO + r")[$€£]?[\d.]+ ?[mb]\b)"
    rf"{_END}{_MARK}(?: and |{_TO}){_END}(?![\d,:/-]|\.\d|{_MAGNITUDE})(?: ?({UNITS})\b)?+"
    # Not a span of the clock or the calendar.
    r"(?! ?(?:[ap]\.?m\b|o'clock|tonight|at night|(?:in the|this|tomorrow) (?:morning|afternoon|evening|night)"
    rf"|th\b|st\b|[nr]d\b|(?:of )?{MONTH}))",
    re.I,
)
_OTHER_END = re.compile(rf"{_MARK}(?:{_TO})[$€£]?-?\d", re.I)
_AFTERWARDS = re.compile(
    r"(\S*\d\S*(?: \w+)?) or (?:(less|fewer|lower|below|under)|more|higher|above|over)\b"
)
_PERCENT = r" ?(%|per ?cent)"
_COMPOUND = re.compile(r"\b(and|or|not|no|unless|by)\b|n't")
_PLAIN_ALERT = re.compile(
    r"(?!.*(\b(no|not|never|unless|until|stops?|longer)\b|n't|dont|isnt))"
    r"(\w+ (me|us)|let me know) (only )?(if|when|once|as soon as) .*",
    re.I | re.S,
)
_FILLER = re.compile(r"^(is|are|has|have|does|did|do|was|were|will)( there)?\b|\b(any|every|all)\b|\?", re.I)
_OF_MANY = re.compile(r"\b(?:(any\w*|there an?)|every\w*|all|each)\b")


@dataclass(frozen=True, slots=True)
class Threshold:
    quantity: str
    test: Callable[[float, float], bool]
    limit: float  # of a range, its top
    unit: str | None
    of: Literal["any", "every"] | None  # of several things
    is_percentage: bool
    bottom: float | None = None

    def needs_its_whole(self, value: float, source: str) -> bool:
        """Whether the figure is an amount, where the limit is a percentage."""
        is_marked = re.search(rf"(?<![\d.,]){spellings(value)}{_PERCENT}", source, re.I)
        return self.is_percentage and not is_marked and (value > 100 or bool(units_of(value, source)))

    def telling(self, figures: set[float]) -> set[float]:
        """The few that are enough to try: the extremes, and one inside a range for each unit that they may be in."""
        few = {min(figures), max(figures)} if figures else set()
        if self.bottom is not None:
            scale, size = _scale_of(self.unit) if self.unit else ({"": 1.0}, 1.0)
            for own in scale.values():
                few.update([each for each in figures if self.bottom <= each * own / size <= self.limit][:1])
        return few

    def passed_by(self, value: float, source: str) -> bool | None:
        """None if the source gives the figure in a unit that cannot be compared: 512 MB is not above 10 GB."""
        if not self.unit or not (units := units_of(value, source)):
            return self.test(value, self.limit)
        scale, size = _scale_of(self.unit)
        results = {
            self.test(value * own / size, self.limit) for each, own in map(_scale_of, units) if each is scale
        }
        return results.pop() if len(results) == 1 else None


def threshold_in(condition: str) -> Threshold | None:
    condition = _AFTERWARDS.sub(lambda found: f"{'<=' if found[2] else '>='} {found[1]}", condition)
    found = [*_RANGE.finditer(condition), *_COMPARISON.finditer(_RANGE.sub(_blank, condition))]
    if len(found) != 1:
        return None
    [match] = found
    before, after = condition[: match.start()], condition[match.end() :]
    # "Within 18 to 24" may be a range, or a rough limit.
    if _COMPOUND.search(f"{before} {after}") or _OTHER_END.match(after):
        return None
    *_, written, unit = match.groups()
    limit, bottom = float(written.replace(",", "")), None
    if match.re is _RANGE:
        bottom, limit = sorted((float(match[2]), limit))
        test = _range_test(bottom, inside=not match[1])
    else:
        test = _test_of(match[1])
    quantity = " ".join(_FILLER.sub("", f"{before} {unit or ''} {after}").split())
    return Threshold(quantity, test, limit, unit, of_many(condition), bool(re.match(_PERCENT, after)), bottom)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _range_test(bottom: float, *, inside: bool) -> Callable[[float, float], bool]:
    return lambda value, top: (bottom <= value <= top) is inside


def in_the_direction_of(task: str, question: str) -> str | None:
    """The question with the task's own comparison, if it has turned that round and nothing in the task does."""
    said, asked = (list(_COMPARISON.finditer(each)) for each in (task, question))
    if len(said) != 1 or len(asked) != 1 or said[0][2] != asked[0][2] or not _PLAIN_ALERT.fullmatch(task):
        return None
    if _test_of(said[0][1])(1, 0) == _test_of(asked[0][1])(1, 0) or of_many(question) == "every":
        return None
    return f"{question[: asked[0].start(1)]}{said[0][1]}{question[asked[0].end(1) :]}"


def _test_of(words: str) -> Callable[[float, float], bool]:
    return next(test for test, each in _SIGNS.items() if re.fullmatch(each, words, re.I))


def of_many(condition: str) -> Literal["any", "every"] | None:
    many = _OF_MANY.search(condition)
    return ("any" if many[1] else "every") if many else None


def spellings(value: float) -> str:
    """A pattern for the figure, with any marks between its thousands and any zeros at its end."""
    whole, _, fraction = f"{value:,.12g}".partition(".")
    return re.escape(whole).replace(",", "[,.' ]?") + (f"[.,]{fraction}0*" if fraction else "(?:[.,]00?)?")


def units_of(value: float, source: str) -> set[str]:
    """Those after the figure, or in the name of its field."""
    figure = spellings(value)
    after = rf"(?<![\d.,]){figure} ?({UNITS})\b"
    # A field that is called "h" is as likely a height or a humidity.
    before = rf"""(?<![^_"])(?!(?<!_)[dhs]\b)({UNITS})(?:_\w{{1,30}})?"?: ?{figure}(?![\d.])"""
    return {one or other for one, other in re.findall(f"{after}|{before}", source, re.I)}


def _scale_of(unit: str) -> tuple[dict[str, float], float]:
    return next(
        (scale, size) for scale in _SCALES for name, size in scale.items() if re.fullmatch(name, unit, re.I)
    )
