"""Small typed values, each stored under a name and the id of what it is about."""

import json
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from scheduler.model.preferences import Person
from scheduler.pacing import paced
from scheduler.store.table import Queries

T = TypeVar("T")


class Fact(Generic[T]):
    """Declared by the module that uses it. Facts about a job's id go when the job does."""

    def __init__(self, name: str, kind: Any, default: T, *, if_damaged: T | EllipsisType = ...) -> None:
        """A fact that the tick reads needs `if_damaged`. Without it, reading a damaged one is an error."""
        self.name = name
        self.default = default
        self.adapter: TypeAdapter[T] = TypeAdapter(kind)
        self._if_damaged = if_damaged

    def read(self, stored: str) -> T:
        try:
            return self.adapter.validate_json(stored)
        except ValidationError:
            if isinstance(self._if_damaged, EllipsisType):
                raise
            return self._if_damaged


PERSON = Fact[Person]("person", Person, Person(), if_damaged=Person())
REVOKED_AT = Fact[float]("links_revoked_at", float, 0)


class Facts(Queries):
    async def get(self, fact: Fact[T], subject: str = "") -> T:
        stored = await self._value(
            "SELECT value FROM facts WHERE name = ? AND subject = ?", [fact.name, subject]
        )
        return fact.default if stored is None else fact.read(stored)

    async def all(self, fact: Fact[T]) -> dict[str, T]:
        rows = await self._rows("SELECT subject, value FROM facts WHERE name = ?", [fact.name])
        return {subject: fact.read(value) for subject, value in rows}

    async def about(self, fact: Fact[T], subjects: Sequence[str]) -> dict[str, T]:
        sql = (
            "SELECT subject, value FROM facts WHERE name = ? AND subject IN (SELECT value FROM json_each(?))"
        )
        rows = await self._rows(sql, [fact.name, json.dumps(subjects)])
        return {subject: fact.read(value) async for subject, value in paced(rows)}

    async def subjects(self, fact: Fact[T]) -> list[str]:
        return [each for (each,) in await self._rows("SELECT subject FROM facts WHERE name = ?", [fact.name])]

    async def set(self, fact: Fact[T], value: T, subject: str = "") -> None:
        sql = "INSERT INTO facts VALUES (?, ?, ?) ON CONFLICT (name, subject) DO UPDATE SET value = excluded.value"
        await self._rows(sql, [subject, fact.name, fact.adapter.dump_json(value).decode()])

    async def clear(self, fact: Fact[T], subject: str = "") -> None:
        await self._rows("DELETE FROM facts WHERE name = ? AND subject = ?", [fact.name, subject])

    async def revoked_at(self, subjects: Sequence[str]) -> float:
        sql = """SELECT max(CAST(value AS REAL)) FROM facts
            WHERE name = ? AND subject IN (SELECT value FROM json_each(?))"""
        return float(await self._value(sql, [REVOKED_AT.name, json.dumps(subjects)]) or 0)
