"""The one table that routing, checking and the OpenAPI document all read."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from commands.core.reply import Reply

Handler = Callable[..., Awaitable[Reply]]  # (context, the path's parts, and `body`, `query` or `payload`)


@dataclass(frozen=True, slots=True)
class Operation:
    method: str
    path: str
    answer: type[BaseModel]
    handler: Handler
    body: type[BaseModel] | None = None
    query: type[BaseModel] | None = None
    status: int = 200
    takes_payload: bool = False  # any body, as text

    @property
    def keyed(self) -> bool:
        """Whether it honours `Idempotency-Key`. The other methods do the same if repeated."""
        return self.method == "POST"


OPERATIONS: list[Operation] = []


def operation(method: str, path: str, answer: type[BaseModel], **fields: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        OPERATIONS.append(Operation(method, f"/api{path}", answer, handler, **fields))
        return handler

    return register
