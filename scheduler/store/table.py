"""Dataclasses as rows: a column for each field, and JSON where a field is no plain value."""

import json
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import fields
from enum import StrEnum
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, Generic, TypeVar

import aiosqlite
from pydantic import TypeAdapter
from pydantic_core import to_json

from scheduler.pacing import paced

T = TypeVar("T")
Absent = TypeVar("Absent")
Parameters = Sequence[Any] | Mapping[str, Any]
AMONG = "IN (SELECT value FROM json_each(?))"  # of a list in JSON, which unlike parameters has no limit
_PLAIN = (str, int, float, str | None, int | None, float | None)
_CACHED_JSON_CHARS = 1_000
_LARGE_CACHE_KB = 64_000


class Table(Generic[T]):
    def __init__(
        self,
        name: str,
        record: type[T],
        *,
        key: str,
        derived: Sequence[str] = (),
        sparse: Sequence[str] = (),
        writers: Mapping[str, Callable[[Any], bytes]] | None = None,
    ) -> None:
        """`derived` names properties that get a column too, so that queries can use them.

        A `sparse` column leaves out defaults. To change one of those then changes the rows that have it.
        `writers` make the JSON of some fields in their own way.
        """
        self.name, self.key, self._record = name, key, record
        types: dict[str, Any] = {field.name: field.type for field in fields(record)}  # type: ignore[arg-type]
        self.fields = list(types)
        self._plain = {column: kind for column, kind in types.items() if kind in _PLAIN}
        self._readers: dict[str, Callable[[Any], Any]] = {}
        self._writers: dict[int, Callable[[Any], bytes]] = {}
        for index, (column, kind) in enumerate(types.items()):
            if kind is bool or (isinstance(kind, type) and issubclass(kind, StrEnum)):
                self._readers[column] = kind
            elif kind not in _PLAIN:
                adapter: TypeAdapter[Any] = TypeAdapter(kind)
                self._readers[column] = _json_reader(adapter)
                self._writers[index] = partial(adapter.serializer.to_json, exclude_defaults=column in sparse)
        self._writers |= {self.fields.index(column): writer for column, writer in (writers or {}).items()}
        self.columns = columns = [*types, *derived]
        self._values = attrgetter(*columns)
        self.select = f"SELECT {', '.join(f'{name}.{column}' for column in types)} FROM {name}"
        as_bytes = (f"iif(typeof({column}) = 'text', CAST({column} AS BLOB), {column})" for column in types)
        self.select_bytes = f"SELECT {', '.join(as_bytes)} FROM {name}"
        self.insert = f"INSERT INTO {name} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        updates = ", ".join(
            f"{column} = excluded.{column}" for column in columns if column not in key.split(", ")
        )
        self.upsert = f"{self.insert} ON CONFLICT ({key}) DO UPDATE SET {updates}"

    def read(self, row: Iterable[Any]) -> T:
        values = dict(zip(self.fields, row, strict=True))
        for column, reader in self._readers.items():
            if values[column] is not None:
                values[column] = reader(values[column])
        return self._record(**values)

    def has_right_types(self, record: T) -> bool:
        """SQLite lets any column hold anything."""
        return all(isinstance(getattr(record, column), kind) for column, kind in self._plain.items())

    def row(self, record: T) -> list[Any]:
        values = list(self._values(record))
        for index, writer in self._writers.items():
            if values[index] is not None:
                values[index] = writer(values[index]).decode()
        return values

    def as_json(self, column: str, value: Any) -> bytes:
        return self._writers.get(self.fields.index(column), to_json)(value)

    def stored(self, column: str, value: Any) -> str | None:
        """What `row` makes of one JSON field."""
        return None if value is None else self.as_json(column, value).decode()


def _json_reader(adapter: TypeAdapter[Any]) -> Callable[[str], Any]:
    # The values are frozen, and most rows hold the same few.
    cached = lru_cache(maxsize=256)(adapter.validate_json)
    return lambda text: cached(text) if len(text) < _CACHED_JSON_CHARS else adapter.validate_json(text)


class Queries:
    """The base of each group of queries."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def _rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return list(await self._connection.execute_fetchall(sql, parameters))

    async def _value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = await self._rows(sql, parameters)
        return rows[0][0] if rows else None

    async def _each(self, sql: str, rows: Sequence[Parameters]) -> None:
        if rows:
            await self._connection.executemany(sql, rows)

    @asynccontextmanager
    async def _with_large_cache(self) -> AsyncIterator[None]:
        """Once thousands of changed pages fill the usual one, every other page is read anew at each use."""
        usual = await self._value("PRAGMA cache_size")
        await self._rows(f"PRAGMA cache_size = -{_LARGE_CACHE_KB}")
        try:
            yield
        finally:
            await self._rows(f"PRAGMA cache_size = {usual}")


class Records(Queries, Generic[T]):
    """Queries over one table of dataclasses."""

    table: Table[T]

    async def save(self, *records: T) -> None:
        await self._each(self.table.upsert, [self.table.row(record) for record in records])

    async def _all(self, clauses: str, parameters: Parameters = ()) -> list[T]:
        try:
            rows = await self._rows(f"{self.table.select} {clauses}", parameters)
        except sqlite3.OperationalError as error:
            if hasattr(error, "sqlite_errorcode"):
                raise
            # It is Python's own: some text is no longer UTF-8. That must not cost the other rows.
            rows = [
                [value.decode(errors="replace") if isinstance(value, bytes) else value for value in row]
                for row in await self._rows(f"{self.table.select_bytes} {clauses}", parameters)
            ]
        return [self._read(row) async for row in paced(rows)]

    async def _first(self, clauses: str, parameters: Parameters = ()) -> T | None:
        return next(iter(await self._all(f"{clauses} LIMIT 1", parameters)), None)

    def _read(self, row: sqlite3.Row) -> T:
        return self.table.read(row)


class Identified(Records[T]):
    """Of records that have an `id`."""

    async def get(self, record_id: str) -> T | None:
        return await self._first("WHERE id = ?", [record_id])

    async def by_ids(self, ids: Iterable[str]) -> dict[str, T]:
        found = await self._all(f"WHERE id {AMONG}", [json.dumps(wanted)]) if (wanted := list(ids)) else []
        return dict(zip(map(attrgetter("id"), found), found, strict=True))


class Keyed(Queries, Generic[T, Absent]):
    """At most one record for each id. A damaged one reads as absent, so that it cannot stop the tick."""

    table: Table[T]  # its key is a column that is no field of the record
    absent: Absent

    async def get(self, key: str) -> T | Absent:
        return (await self._where(f"{self.table.key} = ?", [key])).get(key, self.absent)

    async def all(self) -> dict[str, T]:
        return await self._where("TRUE")

    async def among(self, keys: Sequence[str]) -> dict[str, T]:
        return await self._where(f"{self.table.key} {AMONG}", [json.dumps(keys)])

    async def ids(self) -> list[str]:
        return [key for (key,) in await self._rows(f"SELECT {self.table.key} FROM {self.table.name}")]

    async def put(self, key: str, record: T) -> None:
        columns = [self.table.key, *self.table.fields]
        sql = (
            f"REPLACE INTO {self.table.name} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        )
        await self._rows(sql, [key, *self.table.row(record)])

    async def delete(self, key: str) -> None:
        await self._rows(f"DELETE FROM {self.table.name} WHERE {self.table.key} = ?", [key])

    async def _where(self, condition: str, parameters: Parameters = ()) -> dict[str, T]:
        table, records = self.table, {}
        sql = f"SELECT {table.key}, {', '.join(table.fields)} FROM {table.name} WHERE {condition}"
        async for key, *row in paced(await self._rows(sql, parameters)):
            with suppress(ValueError, TypeError, LookupError):
                if table.has_right_types(record := table.read(row)):
                    records[key] = record
        return records
