"""Single typed values, each under a name and, if there is one for each user, a subject."""

from types import EllipsisType
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from scheduler.store.table import Queries

T = TypeVar("T")


class Fact(Generic[T]):
    """Declared by the module that uses it. What belongs to a job, or is listed, has a table instead."""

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


class Facts(Queries):
    async def get(self, fact: Fact[T], subject: str = "") -> T:
        stored = await self._value(
            "SELECT value FROM facts WHERE name = ? AND subject = ?", [fact.name, subject]
        )
        return fact.default if stored is None else fact.read(stored)

    async def all(self, fact: Fact[T]) -> dict[str, T]:
        rows = await self._rows("SELECT subject, value FROM facts WHERE name = ?", [fact.name])
        return {subject: fact.read(value) for subject, value in rows}

    async def set(self, fact: Fact[T], value: T, subject: str = "") -> None:
        sql = "INSERT INTO facts VALUES (?, ?, ?) ON CONFLICT (name, subject) DO UPDATE SET value = excluded.value"
        await self._rows(sql, [subject, fact.name, fact.adapter.dump_json(value).decode()])
