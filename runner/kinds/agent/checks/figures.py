"""The numbers in a text, and the values that each spelling can stand for."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

BLANK = "\0"

_SIZES = {"k": 1, "m": 2, "g": 3, "t": 4}
_UNIT_TABLE: list[tuple[str, float, str]] = [
    ("percent", 1, "% percent pct prozent procent"),
    ("money", 1, "€ $ £ ¥ eur euro euros usd dollar dollars gbp chf"),
    (
        "measure",
        1,
        "° °c °f degree degrees grad km kms miles mph m meters metres cm mm kg g lbs liters litres kwh x ×",
    ),
    ("time", 0.001, "ms milliseconds"),
    ("time", 1, "s sec secs second seconds sekunden secondes segundos secondi seconden"),
    ("time", 60, "m min mins minute minutes minuten minutos minuti"),
    ("time", 3600, "h hr hrs hour hours std stunde stunden heure heures hora horas ore uur"),
    ("time", 86400, "d day days tag tage tagen jour jours día días dia dias giorni dagen"),
    ("time", 604800, "week weeks woche wochen semaines semanas settimane weken"),
    ("time", 2629800, "month months monate monaten mois meses mesi maanden"),
    ("time", 31557600, "year years jahre jahren ans años anos anni jaar"),
    ("bytes", 1, "b byte bytes"),
    *(("bytes", base**n, f"{s} {s}b {s}i {s}ib") for s, n in _SIZES.items() for base in (1024, 1000)),
    *(("bytes", 1024**n, f"{s}bytes") for n, s in enumerate(("kilo", "mega", "giga", "tera"), 1)),
    ("scale", 100, "hundred"),
    ("scale", 1e3, "k thousand tausend tsd mille mil duizend"),
    ("scale", 1e6, "m mn mio million millions millionen millones milioni milhões miljoen"),
    ("scale", 1e9, "b bn mrd billion milliarden milliard milliards miliardi bilhões miljard"),
    ("scale", 1e12, "trillion"),
]
_UNITS: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
for _kind, _factor, _names in _UNIT_TABLE:
    for _name in _names.split():
        _UNITS[_name].append((_kind, _factor))
# The units in which a bare number is given: an API's milliseconds, or df's blocks.
_BARE_UNITS = {"time": (0.001, 1, 60, 3600), "bytes": (1, 1000, 1024, 1e6, 2**20)}

_COUNTING = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen",
    "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "deux trois quatre cinq six sept huit neuf dix onze douze",
    "dos tres cuatro cinco seis siete ocho nueve diez - doce",
    "- tre quattro cinque - sette otto nove dieci undici dodici",
    "dois três quatro cinco seis sete oito nove dez onze doze",
    "twee drie vier vijf zes zeven acht negen tien elf twaalf",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS = {word: n for words in _COUNTING for n, word in enumerate(words.split(), 2) if word != "-"}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS, 2)} | {"one": 1, "dozen": 12}
# As often something else as a number: they confirm a figure, but are none.
AMBIGUOUS_WORD = re.compile(r"(?:one|dozen?|elf|sept|neuf|dos|tre|otto|nove|dez|tien)\b", re.I)

_FIGURE = re.compile(
    r"(?P<currency>[$€£¥] ?)?(?:(?<!\d)(?P<digits>(?<!\d,)[1-9]\d{0,2}(?:(?:[,.'’\xa0\u202f]\d{3}){1,5}"
    r"|(?:,\d\d)+,\d{3})"
    r"(?:[.,]\d{1,12})?(?!\d)|\d++(?:\.\d++"
    r"|(?<!,\d)(?<!,\d\d),\d{1,6}+(?![.,]?\d))?(?:e[+-]\d\d?(?!\d))?|(?<![\w.])\.\d++)"
    rf"|\b(?=[^\W\d]{{3}})(?P<word>(?:{'|'.join(_TENS)})[- ](?:one|{'|'.join(_COUNTING[0].split()[:8])})"
    rf"|[^\W\d]{{3,9}}+)\b)"
    r"(?=(?P<gap>[ \xa0\u202f-]?)(?P<unit>[%€$£¥×]|°[cf]?|[^\W\d_]{1,12}+\b|[hmd](?=\d))|)",
    re.I,
)
_NO_FIGURE = re.compile(r"st|nd|rd|th|er|re|e|ème|º|ª|xx|fa", re.I)
_MAX_DIGITS = 30


class Amount(NamedTuple):
    kind: str  # "time" in seconds, "bytes", "percent", or "" for any other
    value: float
    step: float  # of the last digit shown


class Figure(NamedTuple):
    start: int
    end: int
    written: tuple[Amount, ...]  # 1,234 has two readings
    units: tuple[tuple[str, float], ...] = ()  # so has 5M
    parts: tuple["Figure", ...] = ()  # "1 200" and "2 h 15 min" may each be one figure or two

    @property
    def amounts(self) -> list[Amount]:
        return [
            Amount(kind if kind in ("time", "bytes", "percent") else "", value * factor, step * factor)
            for kind, factor in self.units or [("", 1)]
            for _, value, step in self.written
        ]

    @property
    def value(self) -> float:
        return self.written[0].value * (self.units[0][1] if self.units else 1)

    @property
    def kind(self) -> str:
        return self.units[0][0] if self.units else ""

    def spellings(self) -> Iterator[Amount]:
        """How a source may hold it."""
        for kind, factor in self.units or [("", 1)]:
            for _, value, step in self.written:
                if kind in _BARE_UNITS or kind == "percent":
                    yield Amount(kind, value * factor, step * factor)
                    smaller = [unit for unit in _BARE_UNITS.get(kind, (100,)) if unit < factor or unit == 100]
                    yield from (Amount("", value * factor / unit, step * factor / unit) for unit in smaller)
                elif kind == "scale":
                    yield Amount("", value * factor, step * factor)
                elif kind == "money":
                    yield from [Amount("", value * 100, 0)] if step < 1 else []
                else:
                    yield Amount("written", value, step)
                    yield from [Amount("percent", value * 100, step * 100)] if 0 < value < 1 else []
                if kind != "scale" or step < 1:
                    yield Amount("", value, step)


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """With these spans, which are in order, hidden and all else in its place."""
    pieces, at = [], 0
    for start, end in spans:
        pieces += [text[at:start], BLANK * (end - max(start, at))]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def figures_in(text: str) -> list[Figure]:
    figures: list[Figure] = []
    for found in _FIGURE.finditer(text):
        if (found["digits"] or found["word"][:5].lower() in _WORD_STARTS) and (figure := _figure(found)):
            joined = (
                _joined(figures[-1], figure, text) if figures and figure.start - figures[-1].end < 6 else None
            )
            figures[len(figures) - bool(joined) :] = [joined or figure]
    return figures


_WORD_STARTS = {word[:5] for word in _WORDS}


def _figure(found: re.Match[str]) -> Figure | None:
    unit = (found["unit"] or "").lower()
    if found["word"]:
        words = re.split("[- ]", found["word"].lower())
        if not all(word in _WORDS for word in words):
            return None
        written: tuple[Amount, ...] = (Amount("", sum(_WORDS[word] for word in words), 1),)
    elif len(found["digits"]) > _MAX_DIGITS or (not found["gap"] and _NO_FIGURE.fullmatch(unit)):
        return None
    else:
        written = _readings(found["digits"])
    units = _UNITS.get(unit, []) if len(unit) > 1 or not found["gap"] or unit not in "bdtk" else []
    end = found.end("unit") if units else found.end()
    if found["currency"]:
        units = [unit for unit in units if unit[0] == "scale"] or [("money", 1)]
    return Figure(found.start(), end, written, tuple(units))


def _readings(digits: str) -> tuple[Amount, ...]:
    if digits.isdecimal() or "e" in digits.lower():
        return (
            Amount(
                "", float(digits.replace(",", ".")) if digits.count(",") < 2 else 0, int(digits.isdecimal())
            ),
        )
    *groups, last = re.split(r"\D", digits)
    marks = re.sub(r"\d", "", digits)
    whole = Amount("", float("".join(groups) + last), 1)
    decimal = Amount("", float(f"{''.join(groups)}.{last}"), 10 ** -len(last))
    if marks[-1] not in ".," or (len(marks) > 1 and marks[-1] == marks[0] and len(last) == 3):
        return (whole,)
    if len(marks) > 1 or len(last) != 3 or not 0 < len(groups[0].lstrip("0")) <= 3:
        return (decimal,)
    if marks == ".":
        return decimal, whole
    return (whole, decimal) if len(groups[0]) == 1 and last != "000" else (whole,)


def _joined(first: Figure, second: Figure, text: str) -> Figure | None:
    gap, parts = text[first.end : second.start], (*(first.parts or [first]), second)
    if len(parts) > 4:
        return None
    if gap == " " and re.fullmatch(
        r"\D{0,2}[1-9]\d{0,2}( \d{3})+([.,]\d\d?)?\D*", text[first.start : second.end]
    ):
        if first.kind not in ("", "money") or not text[first.end - 1].isdigit():
            return None
        total = second.written[0]._replace(value=first.value * 1000 + second.written[0].value)
        return Figure(first.start, second.end, (total,), second.units or first.units, parts)
    if gap in ("", " ", ", ", " and ", " und "):
        times = [[amount for amount in figure.amounts if amount.kind == "time"] for figure in (first, second)]
        if all(times) and times[0][0].step > times[1][0].step:
            total = Amount("", times[0][0].value + times[1][0].value, times[1][0].step)
            return Figure(first.start, second.end, (total,), (("time", 1),), parts)
    return None


class Range(NamedTuple):
    kind: str
    low: float
    high: float


_ABOUT = (
    r"about|around|roughly|approx\w*\.?|some|~|≈|ca\.|circa|etwa|rund|ungefähr|environ|unos|cerca de|ongeveer"
)
ABOVE = (
    r"over|above|more than|at least|>=?|≥|über|mehr als|plus de|más de|oltre|più di|mais de|meer dan|boven"
)
BELOW = r"under|below|less than|fewer than|at most|<=?|≤|unter|weniger als|moins de|menos de|meno di|onder"
_HEDGE = re.compile(
    rf"(?<!\w)(?:({_ABOUT})|({ABOVE})|({BELOW}|nearly|almost|close to|fast|knapp|casi|quasi))[ *]*$", re.I
)


def ranges(figure: Figure, before: str) -> list[Range]:
    """The values of which it is a fair rounding, given the words before it."""
    hedge = _HEDGE.search(before[-20:])
    found = []
    for kind, value, step in figure.spellings():
        down = up = step / 2
        if hedge and step:
            shown = str(round(value / step))
            reach = max(step, min(step * 10 ** (len(shown) - len(shown.rstrip("0"))), value / 5))
            down, up = {1: (reach / 2, reach / 2), 2: (0, reach), 3: (reach, 0)}[hedge.lastindex or 1]
        found.append(Range(kind, (value - down) * (1 - 1e-12), (value + up) * (1 + 1e-12)))
    return found


class Amounts:
    """Many figures, for looking up."""

    def __init__(self, figures: Iterable[Figure]) -> None:
        values: defaultdict[str, set[float]] = defaultdict(set)
        for figure in (each for whole in figures for each in (whole, *whole.parts)):
            for amount in figure.amounts:
                values[amount.kind].add(amount.value)
            if figure.units and figure.kind != "scale":
                values["written"].update(amount.value for amount in figure.written)
        self._sorted = {kind: sorted(found) for kind, found in values.items()}

    def hold(self, sought: Iterable[Range], *, exactly: bool = False) -> bool:
        for kind, low, high in sought:
            values = self._sorted.get(kind, [])
            if exactly:
                low, high = math.ceil(low), math.floor(high)
            if (place := bisect_left(values, low)) < len(values) and values[place] <= high:
                return True
        return False
