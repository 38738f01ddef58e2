"""A conversation with a model, whatever its provider.

The names, and a response's form in the journal, are pydantic-ai's, which takes half a second to import.
`own` holds the fields that only the provider understands, and wants back: ids and signed reasoning.
"""

from dataclasses import dataclass, field
from itertools import groupby
from secrets import token_hex
from typing import Any, Self

from pydantic_core import from_json

from runner.words import paragraphs


@dataclass(slots=True)
class SystemPromptPart:
    content: str


@dataclass(slots=True)
class UserPromptPart:
    content: str


@dataclass(slots=True)
class ToolReturnPart:
    tool_name: str
    content: str
    tool_call_id: str


@dataclass(slots=True)
class ModelRequest:
    parts: list[SystemPromptPart | UserPromptPart | ToolReturnPart]


@dataclass(slots=True)
class TextPart:
    content: str
    own: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class ThinkingPart:
    content: str
    own: dict[str, Any] = field(default_factory=dict)


def new_call_id() -> str:
    """Nine letters and digits, which every chat template takes."""
    return token_hex(5)[:9]


@dataclass(slots=True)
class ToolCallPart:
    tool_name: str
    args: dict[str, Any]
    tool_call_id: str = field(default_factory=new_call_id)
    own: dict[str, Any] = field(default_factory=dict)


ModelResponsePart = TextPart | ThinkingPart | ToolCallPart


@dataclass(frozen=True, slots=True)
class RequestUsage:
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0  # this and the next are parts of the input
    cache_write_tokens: int = 0


@dataclass(slots=True)
class ModelResponse:
    parts: list[ModelResponsePart]
    usage: RequestUsage = field(default_factory=RequestUsage)
    finish_reason: str | None = None  # stop, length, tool_call, content_filter or error
    own: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        runs = groupby(self.parts, lambda part: isinstance(part, TextPart))
        texts = ("".join(part.content for part in run if isinstance(part, TextPart)) for _, run in runs)
        return paragraphs(*texts)

    @property
    def tool_calls(self) -> list[ToolCallPart]:
        return [part for part in self.parts if isinstance(part, ToolCallPart)]

    def as_record(self) -> dict[str, Any]:
        return {**self.own, "kind": "response", "parts": [_part_record(part) for part in self.parts]}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        parts = [part for each in record["parts"] if (part := _part_in(each))]
        return cls(parts, own=_without(record, "parts"))


ModelMessage = ModelRequest | ModelResponse


def arguments_in(given: object) -> dict[str, Any]:
    """A call's arguments. Those that are no JSON object get a name that no tool takes, so the model is told."""
    if not given:
        return {}
    try:
        value = from_json(given) if isinstance(given, str) else given
    except (ValueError, TypeError):
        value = None
    return value if isinstance(value, dict) else {"INVALID_JSON": given}


def _part_record(part: ModelResponsePart) -> dict[str, Any]:
    if isinstance(part, ToolCallPart):
        call = {"tool_name": part.tool_name, "args": part.args, "tool_call_id": part.tool_call_id}
        return {**part.own, **call, "part_kind": "tool-call"}
    kind = "text" if isinstance(part, TextPart) else "thinking"
    return {**part.own, "content": part.content, "part_kind": kind}


def _part_in(record: dict[str, Any]) -> ModelResponsePart | None:
    own = _without(record, "part_kind", "content", "tool_name", "args", "tool_call_id")
    match record["part_kind"]:
        case "text":
            return TextPart(record["content"], own)
        case "thinking":
            return ThinkingPart(record["content"], own)
        case "tool-call":
            arguments = arguments_in(record.get("args"))
            return ToolCallPart(record["tool_name"], arguments, record["tool_call_id"], own)
    return None


def _without(record: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys}
