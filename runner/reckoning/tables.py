"""CSV, JSON or the table of a page as a table, so that SQLite does the arithmetic that a small model gets wrong."""

import csv
import io
import json
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from math import isclose
from typing import Any

from runner.reckoning.thresholds import UNITS
from runner.run import Failure
from runner.words import one_line, well_formed

Cell = str | int | float | None

NAME = "data"
MOST_COLUMNS, MOST_ROWS_SHOWN, MOST_VALUES_SHOWN = 100, 30, 8
QUERY_SECONDS = 5
_CELL_CHARS, _VALUE_BYTES = 60, 1_000_000
_TITLE_LINES, _WORDS_A_NAME = 5, 4
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
# A model often calls the table after its file or address.
_FROM = re.compile(r"""('(?:[^']|'')*')|\b(FROM|JOIN)\s+("[^"]*"|'[^']*'|`[^`]*`|[^\s(),;]+)""", re.I)
_AMOUNT = re.compile(r"([-−]?) ?[$€£]? ?([-−]?)((?:0|[1-9][\d.,' ]{0,17}?)(?:[.,]\d+)?) ?[$€£%]?")
_IN_A_LINE = re.compile(
    r"(?<![\w.,:/#$€£-])(?P<amount>[-−]?[$€£]?[-−]?\d+(?:[.,]\d+)*)(?![\d:/-]|[.,]\d|[.)] |(?:st|nd|rd|th)\b)"
    rf"(?: ?(?P<unit>%|(?:{UNITS}|k|m?l)\b))?",
    re.I,
)
_CURRENCY = re.compile("[$€£]")
_TOTAL = re.compile(r"(grand )?(totals?|totale|totaal|sum|summe|gesamt\w*)\W*", re.I)
_POINT = re.compile(r"\d+(\.\d+)?|[1-9]\d{0,2}([,' ]\d{3})+(\.\d+)?")
_COMMA = re.compile(r"\d+(,\d+)?|[1-9]\d{0,2}([.' ]\d{3})+(,\d+)?")
_TRUTHS = ("true", "false")
_ACCENTED = re.compile("[\u00c0-\u024f]")


@dataclass(frozen=True, slots=True)
class Table:
    columns: list[str]
    rows: list[list[Cell]]

    def outline(self) -> str:
        """What a model must know to write a query."""
        lines = [f"Table {NAME}, {len(self.rows)} rows. Columns:"]
        for place, column in enumerate(self.columns):
            values = list(dict.fromkeys(row[place] for row in self.rows if row[place] is not None))
            few = len(values) <= MOST_VALUES_SHOWN and all(isinstance(value, str) for value in values)
            shown = ", ".join(map(_literal, values if few else values[:2]))
            lines.append(f"{column}: {shown}{'' if few else ', …'}")
        return "\n".join(lines)

    def totals(self, task: str) -> str:
        """How many rows have each value that the task names, if it names more than one."""
        words = set(re.findall(r"\w+", task.lower()))
        counts = Counter(
            f"{column} = {cell}"
            for row in self.rows
            for column, cell in zip(self.columns, row, strict=True)
            if isinstance(cell, str) and cell.lower() in words
        )
        return "\n".join(f"{count} have {what}" for what, count in counts.items()) if len(counts) > 1 else ""

    def _respelled(self, word: re.Match[str]) -> str:
        """A model writes the column "plätze" as "plaetze" or "platze"."""
        if word[0].lower() in self.columns:
            return word[0]
        accented = (name for name in self.columns if 0 < len(_ACCENTED.findall(name)) < min(len(name) / 2, 4))
        meant = [name for name in accented if re.fullmatch(_ACCENTED.sub("[a-z]{1,2}", name), word[0], re.I)]
        return meant[0] if len(meant) == 1 else word[0]

    def _with_truth_as_stored(self, sql: str) -> str:
        """JSON's true is 1 here, and that of a CSV is text. A model writes either for both."""
        in_words = {
            name
            for name, cells in zip(self.columns, zip(*self.rows, strict=True), strict=True)
            if any(isinstance(cell, str) and cell.lower() in _TRUTHS for cell in cells)
        }
        parts, is_text = re.split(r"""('[^']*'|"[^"]*"|\w+)""", sql), bool(in_words)
        for place, part in enumerate(parts):
            if (word := part.strip("'\"").lower()) in _TRUTHS:
                parts[place] = f"'{word}'" if is_text else word
            elif word in self.columns and not part.startswith("'"):  # the last one named is the one meant
                is_text = word in in_words
        return "".join(parts)

    def query(self, sql: str) -> str:
        sql = re.sub(r"'[^']*'|\w+", self._respelled, sql)
        sql = self._with_truth_as_stored(sql)
        for name, cells in zip(self.columns, zip(*self.rows, strict=True), strict=True):
            odd = [cell for cell in cells if isinstance(cell, str) and not _AMOUNT.fullmatch(cell)]
            # SQLite would take "about 7" for 0 in a sum, and for more than any number in a comparison.
            reckons = rf"(sum|avg|total)\W+{name}\b|\b{name}\W? *([<>]=?|between) *-?\d"
            ranks = rf"|(min|max|order by)\W+{name}\b" if 2 * len(odd) < len(cells) else ""
            # Amounts that are not all written in one way are text too.
            texts = odd or [cell for cell in cells if isinstance(cell, str)]
            if texts and re.search(reckons + ranks, sql, re.I):
                raise Failure(f"{name} holds more than numbers, such as {_literal(texts[0])}.")
        deadline = time.monotonic() + QUERY_SECONDS
        with closing(sqlite3.connect(":memory:")) as db:
            types = (_type_of(cells, divides="/" in sql) for cells in zip(*self.rows, strict=True))
            columns = ", ".join(map('"{}" {} COLLATE NOCASE'.format, self.columns, types))
            db.execute(f"CREATE TABLE {NAME} ({columns})")
            db.executemany(f"INSERT INTO {NAME} VALUES ({', '.join('?' * len(self.columns))})", self.rows)
            db.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
            )
            db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _VALUE_BYTES)
            try:
                cursor = db.execute(_on_our_table(sql))
                rows = cursor.fetchmany(MOST_ROWS_SHOWN)
                more = sum(1 for _ in cursor)
            except sqlite3.Error as error:
                raise Failure(f"SQLite says: {error}") from None
        names = [each[0] for each in cursor.description or ()]
        lines = [
            ", ".join(f"{name} = {_shown(cell)}" for name, cell in zip(names, row, strict=True))
            for row in rows
        ]
        count = [f"{len(rows) + more} rows{', the first of which:' if more else ':'}"] * (len(rows) != 1)
        # A model that asks for a bare column of amounts means to add them up itself.
        amounts = [row[0] for row in rows if len(row) == 1 and isinstance(row[0], int | float)]
        total = [f"Their sum is {sum(amounts):.12g}."] * (len(amounts) == len(rows) + more > 1)
        return "\n".join(count + lines + total)


def _type_of(cells: tuple[Cell, ...], *, divides: bool) -> str:
    """In a column without a type, 500 is not '500'. And with whole numbers, 3700 / 4000 is 0."""
    numbers = [cell for cell in cells if isinstance(cell, int | float)]
    if not numbers:
        return "TEXT"
    return "REAL" if divides and all(abs(number) < 10**12 for number in numbers) else "NUMERIC"


def _on_our_table(sql: str) -> str:
    own = {name.lower() for name in re.findall(r"(\w+)\s*(?:\([\w, ]*\)\s*)?\bAS\s*\(", sql, re.I)}
    return _FROM.sub(lambda at: at[0] if at[1] or at[3].lower() in own else f"{at[2]} {NAME}", sql)


@lru_cache(maxsize=4)  # for its outline, and then for each query
def table_in(text: str) -> Table | None:
    found = _from_json(text) if text.lstrip().startswith(("[", "{")) else _from_page(text) or _from_csv(text)
    if not found or not 0 < len(found[0]) <= MOST_COLUMNS:
        return None
    columns: list[str] = []
    for place, name in enumerate(found[0]):
        plain = re.sub(r"\W+", "_", name.lower()).strip("_")
        plain = plain if not plain or _can_be_written_bare(plain) else f"the_{plain}"
        columns.append(plain if plain and plain not in columns else f"{plain}_{place + 1}_")
    typed = [_typed(column) for column in zip(*found[1], strict=True)]
    rows = [list(row) for row in zip(*typed, strict=True)]
    return Table(columns, rows[:-1] if _ends_in_total(rows) else rows)


def _can_be_written_bare(name: str) -> bool:
    """A model does not quote a column that is called `order` or `2026`."""
    with closing(sqlite3.connect(":memory:")) as db, suppress(sqlite3.Error):
        return bool(db.execute(f"""SELECT {name} FROM (SELECT 'it' AS "{name}")""").fetchone() == ("it",))
    return False


def _ends_in_total(rows: list[list[Cell]]) -> bool:
    """Such a row would double every sum, and lead every ranking."""
    if len(rows) < 3 or not any(isinstance(cell, str) and _TOTAL.fullmatch(cell) for cell in rows[-1]):
        return False
    return any(
        isinstance(last, int | float)
        and isclose(last, sum(cell for cell in above if isinstance(cell, int | float)))
        for *above, last in zip(*rows, strict=True)
    )


def amounts_in(lines: list[str]) -> list[int | float]:
    """The one number of each line that is no date, time or numbering. None unless all have one, of one unit."""
    found = [list(_IN_A_LINE.finditer(line)) for line in lines]
    if any(len(each) != 1 for each in found):
        return []
    amounts = [each[0] for each in found]
    units = {(each["unit"] or "").lower().removesuffix("s") for each in amounts}
    if len(units) > 1 or units & {"%", "k"} or len(set(_CURRENCY.findall("".join(lines)))) > 1:
        return []
    return [
        cell for cell in _typed(tuple(each["amount"] for each in amounts)) if isinstance(cell, int | float)
    ]


def _from_page(text: str) -> tuple[list[str], list[list[Any]]] | None:
    """A page's table, if it has just one."""
    tables = re.findall(r"(?m)(?:^\|.*\n?){3,}", text)
    if len(tables) != 1:
        return None
    header, _, *rows = (
        [cell.strip(" *") for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
        for line in tables[0].splitlines()
    )
    alike = all(len(row) == len(header) for row in rows)
    return (header, [[cell or None for cell in row] for row in rows]) if alike else None


def _from_csv(text: str) -> tuple[list[str], list[list[Any]]] | None:
    """The delimiter is the one that cuts all rows alike. A title above the header is passed over."""
    for delimiter in "\t;,":
        with suppress(csv.Error):
            rows = [
                row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if any(map(str.strip, row))
            ]
            filled = [sum(1 for cell in row if cell.strip()) for row in rows[:_TITLE_LINES]]
            rows = rows[next((n for n, cells in enumerate(filled) if cells > 1), len(rows)) :]
            alike = len(rows) > 1 and len({len(row) for row in rows}) == 1
            if alike and _is_header(rows[0], rows[1:]):
                # Files that were joined have their header more than once.
                body = [[cell.strip() or None for cell in row] for row in rows if row != rows[0]]
                return (rows[0], body) if body else None
    return None


def _is_header(first: list[str], rows: list[list[str]]) -> bool:
    """Not if one of its cells comes again in its column: then it is a row like the others."""
    comes_again = any(a == b != "" for row in rows if row != first for a, b in zip(first, row, strict=True))
    are_names = all(len(name.split()) <= _WORDS_A_NAME and not name.strip()[:1].isdigit() for name in first)
    return are_names and not comes_again


def _from_json(text: str) -> tuple[list[str], list[list[Any]]] | None:
    try:
        try:
            value = json.loads(text)
        except ValueError:
            value = [json.loads(line) for line in text.splitlines() if line.strip()]
        records = [dict(_fields(each)) for each in max(_lists_of_records(value), key=len)]
    except (ValueError, RecursionError):
        return None
    names = list(dict.fromkeys(name for record in records for name in record))[:MOST_COLUMNS]
    return names, [[record.get(name) for name in names] for record in records]


def _lists_of_records(value: Any) -> Iterator[list[dict[str, Any]]]:
    if isinstance(value, dict):
        shapes = {tuple(each) if isinstance(each, dict) else () for each in value.values()}
        if len(value) > 1 and len(shapes) == 1 and all(shapes):  # records by their names
            yield [{"key" if "name" in each else "name": name, **each} for name, each in value.items()]
        for each in value.values():
            yield from _lists_of_records(each)
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        yield value


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}_")
        elif isinstance(value, list) or (isinstance(value, int) and abs(value) >= 2**63):
            yield prefix + name, well_formed(json.dumps(value, ensure_ascii=False))
        elif isinstance(value, str):
            yield prefix + name, well_formed(value)
        else:
            yield prefix + name, int(value) if isinstance(value, bool) else value


def _typed(column: tuple[Any, ...]) -> list[Cell]:
    """Numbers, if all of the column is written as numbers in one way, and in one currency."""
    amounts = {cell: _AMOUNT.fullmatch(cell) for cell in column if isinstance(cell, str)}
    if len(set(_CURRENCY.findall("".join(amounts)))) > 1:
        return list(column)
    for spelling, mark in ((_POINT, "."), (_COMMA, ",")):
        if all(amount and spelling.fullmatch(amount[3]) for amount in amounts.values()):
            numbers = {cell: _number(amount, mark) for cell, amount in amounts.items() if amount}
            return [numbers.get(cell, cell) for cell in column]
    return list(column)


def _number(amount: re.Match[str], mark: str) -> int | float:
    digits = ("-" if amount[1] or amount[2] else "") + re.sub(rf"[^\d{mark}]", "", amount[3])
    return float(digits.replace(",", ".")) if mark in digits else int(digits)


def _literal(cell: Cell) -> str:
    return f"'{one_line(cell, _CELL_CHARS)}'" if isinstance(cell, str) else str(cell)


def _shown(cell: object) -> str:
    return f"{cell:.12g}" if isinstance(cell, float) else one_line(str(cell), 5 * _CELL_CHARS)
