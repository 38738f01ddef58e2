"""What can be counted or worked out from the sources.

Among enough results any figure is found, so only those that the report or the task points to are tried.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from itertools import accumulate, combinations, product

from runner.kinds.agent.checks.dates import MONTHS, moments_in
from runner.kinds.agent.checks.figures import ABOVE, BELOW, BLANK, Figure, Range, figures_in, ranges
from runner.kinds.agent.checks.records import Rows, Table, tables_in

_COMMON = (
    r"the|and|are|was|were|has|have|had|for|with|from|that|this|there|these|its|you|your|all|any|how"
    r"|many|much|tell|what"
    r"|which|total|than|but|not|per|out|der|die|das|und|les|des|los|las|del|het|een|van"
)
_TERM = re.compile(
    rf"(?<![\w.:])(?!(?:{_COMMON})\b)(?:[^\W\d_]{{3,}}+(?:[-_]?\d+)?|\dxx|\d{{3}}[\d.-]*(?<![.-]))"
)
_MEAN = re.compile(
    r"averag|mean|avg|median|\bper\b|each|typical|schnitt|mittel|moyen|medi[ao]|média|gemiddeld|ø"
)
_TIMES = re.compile(r"times|\d ?[x×*/]|[x×*/] ?\W?\d|ratio|factor|\b(?:per|each|at|mal|fach|fois|veces)\b|@")
_NEGATION = re.compile(
    r"\b(?:not?|non|without|other|rest|remaining|left|missing|un\w+ed|nicht|ohne|sans|sin)\b|n't"
)
_DISTINCT = re.compile(
    r"distinct|unique|different|kinds?|types?|verschieden|unterschiedlich|différent|distint"
)
_THRESHOLD = re.compile(
    rf"(?:({ABOVE}|exceed\w*|(?:high|larg|great|long|slow|bigg|old)er than)|{BELOW}|er than)\W*$"
)
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ings?|ures?|ies|e[sdn]|[ey])$|(?<=[a-z]{3})s$")
_ERROR = re.compile(r"^(?:fehler\w*|erreurs?|errores|errori|erros|fouten)$")
_WARNING = re.compile(r"^(?:warnung|avertissement|advertencia|avv?is[io]|waarschuwing)\w*")
_SUBJECT_AFTER = re.compile(
    r"[ *_`]*+((?:(?!(?:and|or|but|of|in|on|at|to|from|for|with|out|und|et|y)\b)[^\W\d]++[ *_`\"]*+){1,4})"
)
_SUBJECT_BEFORE = re.compile(r"\b((?:[^\W\d]++[ *_`]*+){1,4})[:=|(][ *_`]*+$")
_COMPARING = re.compile(r"\b(?:more|fewer|less|new|additional|further|mehr|weniger)\b")
_IN_A_DATE = re.compile(
    rf"\b(?:at|from|to|until|on|um|bis|am|le|el|à) {BLANK}\||{BLANK}\|\.?(?: ?[-–] ?| (?:and|to|und|bis) )\d"
)
_TASK_CHARS = 600
_MAX_TERMS = 40
_FEW = 6


@dataclass
class Claim:
    """A figure in its sentence."""

    figure: Figure
    before: str
    after: str
    named: list[Figure]  # the report's confirmed figures, nearest first

    @cached_property
    def sought(self) -> list[Range]:
        return ranges(self.figure, self.before)

    @cached_property
    def subject(self) -> str:
        found = _SUBJECT_AFTER.match(self.after) or _SUBJECT_BEFORE.search(self.before)
        return found[1] if found else ""

    @property
    def sentence(self) -> str:
        return f"{self.before} {self.after}"

    @property
    def is_whole(self) -> bool:
        return not self.figure.units and self.figure.written[0].step == 1

    @property
    def is_count(self) -> bool:
        return self.is_whole and bool(re.match(r"\** (?:\w+ )?\w{3,}s\b", self.after))

    @property
    def is_label(self) -> bool:
        return self.before.endswith("#")

    @property
    def may_be_part_of_date(self) -> bool:
        return self.is_whole and bool(_IN_A_DATE.search(f"{self.before}{BLANK}|{self.after}"))

    def is_among(self, values: Iterable[float]) -> bool:
        return any(low <= abs(value) <= high for value in values for _, low, high in self.sought)


def stems(text: str) -> list[str]:
    words = _TERM.findall(re.sub(r"://\S+", "", text.lower()))
    return list(
        dict.fromkeys(_ENDING.sub("", _WARNING.sub("warn", _ERROR.sub("error", word))) for word in words)
    )


class Derivations:
    def __init__(self, sources: Sequence[str], now: datetime) -> None:
        self._sources, self._now = sources, now
        self._task = sources[0][:_TASK_CHARS].lower() if sources else ""

    @cached_property
    def _tables(self) -> list[Table]:
        return [table for source in dict.fromkeys(self._sources) for table in tables_in(source) if table.rows]

    def categories(self, claim: Claim) -> list[tuple[Table, Rows]]:
        """The rows that it says it counts, where code can tell: those of a log level or of a field's value."""
        if not claim.is_whole or claim.is_label or _COMPARING.search(claim.subject):
            return []
        words, found = stems(claim.subject), []
        for table in (table for table in (self._tables if words else []) if len(table.rows) > 2):
            named = [rows for value, rows in table.categories.items() if _is_named(value, words)]
            if not named and claim.is_count and table.is_log:
                named = [rows for rows in [table.holding(words[-1])] if 1 < len(rows) < len(table.rows)]
            found += [(table, rows) for rows in named]
        return found

    def count_is_right(self, claim: Claim, categories: list[tuple[Table, Rows]]) -> bool:
        found: list[float] = [sum(len(rows) for _, rows in categories)]
        for table, rows in categories:
            said = [table.holding(word) for word in stems(claim.subject)]
            narrowed = [rows & other for other in self._selections(table, claim)]
            narrowed += [one & other for one, other in combinations(narrowed[:_FEW], 2)]
            if _NEGATION.search(claim.sentence):
                narrowed += [table.all - rows, *(rows - other for other in narrowed)]
            for chosen in {rows, *filter(None, said), *narrowed}:
                found += [len(chosen)] if chosen else []
                if _DISTINCT.search(claim.sentence) or rows not in table.categories.values():
                    found += _distinct(table, chosen)
                if table.structured:  # "12 apples" may be a quantity
                    found += _totals(table, chosen, claim)
            if table.structured and len(rows) <= _FEW:
                found += [cells[row] for cells in _columns(table) for row in rows if row in cells]
            found += [len(rows & period) for period in self._in_periods(table, self._context(claim))]
            if not table.structured:  # or the sum of "12 files" in each line
                words = "|".join(map(re.escape, stems(claim.subject)))
                found += [
                    sum(map(int, re.findall(rf" (\d{{1,12}}) (?:{words})", " ".join(table.rows).lower())))
                    or len(rows)
                ]
        return claim.is_among(found)

    def confirm(self, claim: Claim) -> bool:
        return claim.is_among(self._results(claim))

    def _results(self, claim: Claim) -> Iterator[float]:
        named = [figure.value for figure in claim.named]
        yield from _of_pairs(combinations(named[:4], 2), claim)
        alike = [figure.value for figure in claim.named if figure.kind == claim.figure.kind]
        yield from accumulate(alike)
        if alike and _MEAN.search(claim.sentence):
            yield sum(alike) / len(alike)
        whole: list[list[float]] = []
        operands: list[float] = []
        for table in self._tables:
            selections = self._selections(table, claim)
            yield from self._of_table(table, selections, claim)
            whole.append([len(table.rows) * claim.is_whole, *_totals(table, table.all, claim)][:_FEW])
            rows = {row for rows in [table.all, *selections] if len(rows) <= 2 for row in rows}
            operands += [figure.value for row in sorted(rows) for figure in table.figures.get(row, [])]
        if len(operands := list(dict.fromkeys(operands))) <= _FEW:
            yield from _of_pairs([*combinations(operands, 2), *product(operands, named[:2])], claim)
        if len(self._tables) <= _FEW:
            for (one, ones), (other, others) in combinations(zip(self._tables, whole, strict=True), 2):
                if one.structured == other.structured and (len(one.rows) > 1 < len(other.rows)):
                    yield from _of_pairs(zip(ones, others, strict=False), claim)
                    yield from _changes(one, other) if claim.is_whole else ()

    def _of_table(self, table: Table, selections: list[Rows], claim: Claim) -> Iterator[float]:
        both = [one & other for one, other in combinations(selections[:_FEW], 2)]
        either = [one | other for one, other in combinations(selections[:3], 2)] if table.structured else []
        rest = [table.all - rows for rows in selections] if _NEGATION.search(claim.sentence) else []
        # The report may call a value by another word, or in another language.
        unnamed = [] if selections or len(table.categories) > _FEW else list(table.categories.values())
        boxes = [rows for value, rows in table.categories.items() if value.startswith("[")]
        everything = _totals(table, table.all, claim)
        for rows in filter(None, {table.all, *selections, *both, *either, *rest, *unnamed, *boxes}):
            adds_up = len(rows) > 1 or table.structured or claim.figure.kind == "money"
            totals = _totals(table, rows, claim) if adds_up else []
            yield from totals
            if claim.is_whole:
                yield len(rows)
            elif claim.figure.kind == "percent":
                shares = [(len(rows), len(table.rows)), *zip(totals, everything, strict=False)]
                yield from (100 * part / of for part, of in shares if of)
        if claim.is_whole and (
            table.structured or _DISTINCT.search(claim.sentence) or "author" in claim.subject
        ):
            yield from _distinct(table, table.all)
        if table.structured:
            groups = [_totals(table, rows, claim) for rows in selections[:2]]
            yield from _of_pairs(zip(*groups, strict=True), claim) if len(groups) == 2 else ()

    def _context(self, claim: Claim) -> str:
        return f"{claim.subject} {claim.sentence} {self._task}"

    def _selections(self, table: Table, claim: Claim) -> list[Rows]:
        """The rows that the sentence or the task names, by a word, a threshold or a time."""
        words = self._context(claim)
        terms = stems(words)[:_MAX_TERMS]
        found = [*_past_thresholds(table, words), *map(table.holding, terms), *self._in_periods(table, words)]
        found += [rows for value, rows in table.categories.items() if set(stems(value)) & set(terms)]
        return [rows for rows in dict.fromkeys(found) if 0 < len(rows) < len(table.rows)]

    def _in_periods(self, table: Table, words: str) -> Iterator[Rows]:
        now, day = self._now, timedelta(1)
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        periods = {
            "today|heute|aujourd|hoy|oggi|hoje|vandaag|midnight": (midnight, midnight + day),
            "yesterday|gestern|hier|ayer|ieri|ontem|gisteren": (midnight - day, midnight),
            "tomorrow|morgen|demain|mañana|domani|amanhã": (midnight + day, midnight + 2 * day),
            "(?:last|past) hour": (now - day / 24, now),
            "(?:last|past|this) week": (now - 7 * day, now),
            "this week": (midnight - now.weekday() * day, midnight + (7 - now.weekday()) * day),
            "overdue|expired|überfällig": (now - 36500 * day, midnight),
        }
        spans = [span for names, span in periods.items() if re.search(rf"\b(?:{names})\b", words)]
        for figure in figures_in(words):
            if figure.kind == "time" and figure.value < 1e9:
                spans += [
                    (now - timedelta(seconds=figure.value), now),
                    (now, now + timedelta(seconds=figure.value)),
                ]
        instants = sorted(at for moment in moments_in(words) for at in moment.instants(now))[:_FEW]
        spans += [(at, at + day) for at in instants] + list(combinations(instants, 2))
        if re.search(r"since|after|seit|depuis|desde", words):
            spans += [(at, now + 36500 * day) for at in instants]
        for start, end in spans:
            yield frozenset(row for row, at in table.times(now).items() if start <= at < end)
        for month in {MONTHS[word] for word in re.findall(r"\w+", words) if word in MONTHS}:
            yield frozenset(row for row, at in table.times(now).items() if at.month == month)


def _is_named(value: str, words: list[str]) -> bool:
    return len(own := stems(value)) == 1 and own[0] in words and value[0] != "!"


def _past_thresholds(table: Table, words: str) -> Iterator[Rows]:
    for figure in figures_in(words)[: 2 * _FEW]:
        cue = _THRESHOLD.search(words[max(0, figure.start - 24) : figure.start])
        after = re.match(r" or (?:(more|higher|above|over)|less|fewer|lower|below)", words[figure.end :])
        if said := cue or after:
            sign = 1 if said[1] else -1
            for cells, limit in product(_columns(table), {figure.value, figure.written[0].value}):
                yield frozenset(row for row, value in cells.items() if sign * value > sign * limit)
                if after or re.search("at |=|≥|≤", said[0]):
                    yield frozenset(row for row, value in cells.items() if sign * value >= sign * limit)


def _columns(table: Table) -> list[dict[int, float]]:
    return [cells for name, cells in table.numbers.items() if not re.search(r"(?:\b|_)id$", name)]


def _totals(table: Table, rows: Rows, claim: Claim) -> list[float]:
    return _sums(table, rows, bool(_MEAN.search(claim.sentence)), "median" in claim.sentence)


@lru_cache(maxsize=256)  # each doubted figure asks about much the same rows
def _sums(table: Table, rows: Rows, with_means: bool, median: bool) -> list[float]:
    columns = _columns(table)
    found: list[float] = []
    for cells in columns:
        values = sorted(cells[row] for row in rows if row in cells) or [0]
        found.append(sum(values))
        if with_means:
            middle = (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2
            found.append(middle if median else sum(values) / len(values))
    if table.structured and len(columns) <= 4:  # quantity times price
        for one, other in combinations(columns, 2):
            found.append(sum(one[row] * other[row] for row in rows if row in one and row in other))
    return found


def _distinct(table: Table, rows: Rows) -> list[float]:
    columns = (
        cells for name, cells in table.columns.items() if not table.structured or name not in table.numbers
    )
    return [len({cells[row] for row in rows if row in cells}) for cells in columns]


def _changes(one: Table, other: Table) -> Iterator[float]:
    """How many rows, or values of a column, are new, gone or in both."""
    pairs = [(set(one.rows), set(other.rows))]
    for name in list(one.columns)[:2] if one.structured else []:
        pairs.append((set(one.columns[name].values()), set(other.columns.get(name, {}).values())))
    for old, new in pairs:
        yield from (len(new - old), len(old - new), len(old ^ new), len(old & new)) if old & new else ()


def _of_pairs(pairs: Iterable[tuple[float, ...]], claim: Claim) -> Iterator[float]:
    scaled = _TIMES.search(claim.sentence) or _MEAN.search(claim.sentence) or claim.figure.kind == "measure"
    for one, other in pairs:
        if not (one and other):
            continue
        yield one - other
        if claim.figure.kind == "percent":
            for part, of in ((one, other), (other, one)):
                yield from (100 * part / of, 100 * (part - of) / of)
                yield from [100 * part / (part + of)] if part + of else []
            continue
        yield one + other
        if scaled or claim.figure.kind == "money":
            yield one * other
        if scaled:
            yield from (one / other, other / one)
        if "%" in claim.sentence:
            yield one * other / 100
