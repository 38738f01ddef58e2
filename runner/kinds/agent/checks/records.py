"""A source as the rows and columns that a report may have counted or added up."""

import csv
import json
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from runner.kinds.agent.checks.dates import epochs_in, moments_in
from runner.kinds.agent.checks.figures import Figure, blanked, figures_in

Rows = frozenset[int]

_MAX_TABLES = 12
_MAX_COLUMNS = 40
_MAX_DEPTH = 6
_MAX_CATEGORIES = 30
_LIST_ITEM = re.compile(r"^(?:[-*+•]|\d{1,4}[.)]) .*(?:\n[ \t]+\S.*)*", re.M)
_LEVEL = re.compile(
    r"\b(?:ERR(?:OR)?|WARN(?:ING)?|INFO|DEBUG|FATAL|CRIT(?:ICAL)?|FAIL(?:ED|URE)?|PASS(?:ED)?|SKIPPED|OK|TODO|FIXME)\b"
    r"|(?<=\[)(?:error|warn(?:ing)?|info|crit)(?=\])|(?<=level=)\w+"
)
_FIELD = re.compile(r"(?<![\w-])([^\W\d][\w-]{0,30}+)(?:=|: )([^\s,;]+)")
_ADDRESS = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b")


class Table:
    def __init__(self, rows: list[str], records: list[dict[str, str]] | None = None) -> None:
        self.rows, self._records = rows, records
        self.structured = records is not None
        self.all = frozenset(range(len(rows)))
        self._holding: dict[str, Rows] = {}
        self._times: dict[object, dict[int, datetime]] = {}

    def holding(self, start: str) -> Rows:
        """The rows with a word that starts so. A number must be whole, and x is any of its digits."""
        if start not in self._holding:
            whole = r"(?![.:]?\d)" if start[0].isdecimal() else ""
            literal = start.removesuffix("xx") if whole else start
            pattern = re.compile(
                rf"(?<![^\W_])(?<!\d[.:]){re.escape(literal)}" + r"\d" * (len(start) - len(literal)) + whole
            )
            found = (n for n, row in enumerate(self._lowered) if literal in row and pattern.search(row))
            self._holding[start] = frozenset(found)
        return self._holding[start]

    def times(self, now: datetime) -> dict[int, datetime]:
        if (today := (now.date(), now.tzinfo)) not in self._times:
            text = "\n".join(self._lowered)
            row_at = _row_finder(self.rows)
            moments = sorted(
                [*moments_in(text), *epochs_in(text)], key=lambda m: (not m.days, m.start), reverse=True
            )
            self._times[today] = {
                row_at(moment.start): at for moment in moments for at in moment.instants(now)
            }
        return self._times[today]

    @cached_property
    def is_log(self) -> bool:
        return not self.structured and len(self.columns.get("level", ())) > len(self.rows) / 2

    @cached_property
    def _lowered(self) -> list[str]:
        return [row.replace("İ", "I").lower() for row in self.rows]

    @cached_property
    def columns(self) -> dict[str, dict[int, str]]:
        columns: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for number, record in enumerate(self._records or map(_fields, self.rows)):
            for name, cell in record.items():
                if name in columns or len(columns) < _MAX_COLUMNS:
                    columns[name][number] = cell.strip().lower()
        return columns

    @cached_property
    def categories(self) -> dict[str, Rows]:
        """The rows for each log level, or for each value of a field whose values repeat."""
        found: defaultdict[str, set[int]] = defaultdict(set)
        for name, cells in self.columns.items():
            values = set(cells.values())
            if name == "level" or (self.structured and len(values) < min(len(cells), _MAX_CATEGORIES)):
                for number, cell in cells.items():
                    if not cell[:1].isdigit():
                        found[{"true": name, "false": f"!{name}", "": f"!{name}"}.get(cell, cell)].add(number)
        for box in ("[ ]", "[x]"):
            found[box] = {number for number, row in enumerate(self._lowered) if box in row}
        return {value: frozenset(rows) for value, rows in found.items() if rows}

    @cached_property
    def numbers(self) -> dict[str, dict[int, float]]:
        """Each column of numbers. In plain lines: each kind of amount, and the first and last figures."""
        found: defaultdict[str, dict[int, float]] = defaultdict(dict)
        if self.structured:
            for name, cells in self.columns.items():
                values = {cell: _number(cell) for cell in set(cells.values())}
                found[name] = {n: value for n, cell in cells.items() if (value := values[cell]) is not None}
            return {name: cells for name, cells in found.items() if cells}
        for number, figures in self.figures.items():
            for figure in figures:
                found[figure.kind][number] = found[figure.kind].get(number, 0) + figure.value
            found["first"][number], found["last"][number] = figures[0].value, figures[-1].value
        return found

    @cached_property
    def figures(self) -> dict[int, list[Figure]]:
        text = "\n".join(self.rows)
        text = blanked(text, (moment[:2] for moment in moments_in(text)))
        text = blanked(
            text, (found.span() for found in re.finditer(r"(?m)^\d+[.)] |://\S+|(?<=[^\W\d])\d+", text))
        )
        row_at = _row_finder(self.rows)
        found: dict[int, list[Figure]] = {}
        for figure in figures_in(text):
            if not text[figure.start].isalpha():
                found.setdefault(row_at(figure.start), []).append(figure)
        return found


def _row_finder(rows: list[str]) -> Callable[[int], int]:
    ends = list(accumulate(len(row) + 1 for row in rows))
    return lambda place: bisect_right(ends, place)


def _number(cell: str) -> float | None:
    if re.fullmatch(r"-?\d{1,20}(?:\.\d{1,20})?", cell):
        return float(cell)
    figures = figures_in(cell) if len(cell) < 24 and re.match(r"\W{0,3}\d", cell) else []
    return figures[0].value * (-1 if cell[0] in "-−" else 1) if len(figures) == 1 else None


def _fields(line: str) -> dict[str, str]:
    fields = {f"word {place}": word for place, word in enumerate(line.split(maxsplit=3)[:3])}
    for name, pattern in (("level", _LEVEL), ("address", _ADDRESS)):
        if found := pattern.search(line):
            fields[name] = found[0]
    return dict(_FIELD.findall(line)) | fields


def list_lengths(report: str) -> Iterator[int]:
    yield len(re.findall(r"(?m)^(?:[-*+•]|\**\d+[.)]|#{2,4}) ", report))
    yield len(re.findall(r"(?m)^[#* ]*+\d+[.)]", report))
    for block in re.split(r"\n\n|:\**\n", report):
        yield max(len(re.findall(r"(?m)^ *+(?:[-*+•]|\d+[.)]) ", block)), block.count("\n|") - 1)
    for series in re.findall(r"[:(] ?([^:()\n]++)", report):
        yield len(re.split(r",? (?:and|und|et|y|e|en) |, ", series))


@lru_cache(maxsize=32)  # with all that its tables have worked out, for the next check
def tables_in(source: str) -> list[Table]:
    if tables := _json_tables(source):
        return tables
    lines = [line for line in source.splitlines() if line.strip()]
    if cells := delimited(source):
        width = Counter(map(len, cells)).most_common(1)[0][0]
        return [_headed([row for row in cells if len(row) >= max(width, 1)])]
    tables = [Table(lines)]
    for block in re.findall(r"(?m)(?:^\|.*\n?){3,}", source)[:_MAX_TABLES]:
        rows = [line.strip().strip("|").split("|") for line in block.splitlines() if line.strip("|-: ")]
        tables += [_headed(rows)] if rows else []
    aligned = [line.split() for line in lines]
    if (
        len(lines) > 2
        and not re.search(r"\d\d|[.:]$", lines[0])
        and len({len(row) for row in aligned[1:]}) == 1
    ):
        tables.append(_headed(aligned))
    sections = [source, *re.split(r"(?m)^(?=#{1,6} )", source)[:_MAX_TABLES]]
    lists = [_LIST_ITEM.findall(section) for section in sections]
    lists += [re.findall(rf"(?m)^{'#' * level} .*", source) for level in (2, 3)]
    return tables + [
        Table(list(items)) for items in dict.fromkeys(map(tuple, lists)) if 1 < len(items) != len(lines)
    ]


def delimited(source: str) -> list[list[str]]:
    """The cells of CSV and its like."""
    sample = [line for line in source[:20_000].splitlines()[:30] if line.strip()]
    for mark in ",;\t" if len(sample) > 1 and not source.startswith(("{", "[{")) else "":
        with suppress(csv.Error):
            width, times = Counter(map(len, csv.reader(sample, delimiter=mark))).most_common(1)[0]
            first = next((line for line in sample if mark in line), "")
            if (
                width > 1
                and times >= max(2, 0.7 * len(sample))
                and not re.search(rf"^[-*|] |\w \w+ \w+{mark} |\d\d:\d\d\S* ", first)
            ):
                return list(filter(None, csv.reader(source.splitlines(), delimiter=mark)))
    return []


def _headed(rows: list[list[str]]) -> Table:
    headless = any(_number(cell.strip()) is not None for cell in rows[0]) and not re.search(
        r"20\d\d\W*$", rows[0][-1]
    )
    names = [f"{'' if headless else cell.strip().lower()}" or str(n) for n, cell in enumerate(rows[0])]
    body = [row for row in rows[0 if headless else 1 :] if row[0].strip(" *").lower() != "total"]
    return _structured([dict(zip(names, row, strict=False)) for row in body])


def _structured(records: list[dict[str, str]]) -> Table:
    return Table([" | ".join(record.values()) for record in records], records)


def _json_tables(source: str) -> list[Table]:
    values: list[Any] = []
    if start := re.search(r"(?m)^[\[{]", source[:500]):
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder().raw_decode(source, start.start())
            values = [value] if len(source) - end < 300 or end > len(source) / 2 else []
            values = (
                [[json.loads(line) for line in source[start.start() :].splitlines() if line.strip()]]
                if source[end:].lstrip()[:1] == "{"
                else values
            )
    lists: defaultdict[str, list[Any]] = defaultdict(list)
    for value in values:
        for path, entries in _lists(value, "", 0):
            lists[path] += entries
    longest = sorted(lists.values(), key=len, reverse=True)[:_MAX_TABLES]
    return [_structured([dict(_flat(entry, "", 0)) for entry in entries]) for entries in longest]


def _lists(value: Any, path: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list) and depth < _MAX_DEPTH:
        yield path, value
        for entry in value:
            yield from _lists(entry, f"{path}[]", depth + 1)
    elif isinstance(value, dict) and depth < _MAX_DEPTH:
        if "[]" not in path and len({type(entry) for entry in value.values()} - {int}) <= 1 < len(value):
            yield path, [{"key": key, "": entry} for key, entry in value.items()]
        for key, entry in value.items():
            yield from _lists(entry, f"{path}.{key}", depth + 1)


def _flat(value: Any, name: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        for key, entry in value.items():
            yield from _flat(entry, f"{name} {key}".strip().lower(), depth + 1)
    elif isinstance(value, list | dict):
        entries = value if isinstance(value, list) and depth < _MAX_DEPTH else []
        yield name, ", ".join(cell for entry in entries for _, cell in _flat(entry, "", depth + 1))
    else:
        yield name, "" if value is None else str(value)
