"""What every dialect is given, and gives back."""

from dataclasses import dataclass
from typing import Any, Protocol

from runner.config import Route
from runner.models.faults import Fault
from runner.models.messages import ModelMessage, ModelResponse
from runner.models.servers.table import PROVIDERS
from runner.tools.tool import Tool

# Providers refuse a limit above a model's longest answer, and do not say what that is.
LONGEST_ANSWER = 16_000


@dataclass(frozen=True, slots=True)
class Form:
    """In place of tools: a question that has one right answer, and the JSON schema of that, if any."""

    schema: dict[str, Any] | None


Offer = list[Tool] | Form


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    model: str
    messages: list[ModelMessage]
    offer: Offer
    max_tokens: int | None
    temperature: float | None
    priority: int | None
    seconds: float


class Dialect(Protocol):
    sent: dict[str, Any]  # the body of the last request that was answered

    async def send(self, request: Request) -> ModelResponse | Fault:
        """Raises `MissingSecret`."""

    async def aclose(self) -> None: ...


def is_openrouter(route: Route) -> bool:
    """Also for a route that gives its address in place of its name."""
    by_address = route.provider == "openai-compatible" and route.url == PROVIDERS["openrouter"].url
    return by_address or route.provider == "openrouter"


def needs_library(route: Route) -> bool:
    """These sign their reasoning or mark what to cache, in ways that change with each model."""
    return route.provider in ("openai", "anthropic") or is_openrouter(route)
