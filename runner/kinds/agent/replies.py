"""A model's response as a journal record, with no secret in it."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from runner.models import tokens
from runner.models.messages import (
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
)
from runner.models.reasoning import without_reasoning


def reply_fields(response: ModelResponse, prompt_tokens: int, mask: Callable[[str], str]) -> dict[str, Any]:
    parts: list[ModelResponsePart] = []
    for part in response.parts:
        if isinstance(part, TextPart) and (said := without_reasoning(part.content)):
            parts.append(replace(part, content=mask(said)))
        elif isinstance(part, ThinkingPart):
            parts.append(replace(part, content=mask(part.content)))
        # A call in an answer that was cut off may have lost the end of its arguments.
        elif isinstance(part, ToolCallPart) and response.finish_reason != "length":
            parts.append(replace(part, args=masked(part.args, mask)))
    kept = replace(response, parts=parts)
    text = kept.text
    calls = [
        {"id": call.tool_call_id, "name": call.tool_name, "arguments": call.args} for call in kept.tool_calls
    ]
    return {
        "text": text,
        "calls": calls,
        "finish": response.finish_reason,
        # A server that counts nothing must not make the budget endless.
        "tokens_in": response.usage.input_tokens or prompt_tokens,
        "tokens_out": response.usage.output_tokens or tokens.count(response.text + json.dumps(calls)),
        "estimate": prompt_tokens,
        # Providers want their own form of a turn back, signed reasoning and all.
        "message": kept.as_record(),
    }


def masked(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: masked(each, mask) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [masked(each, mask) for each in value]
    return mask(value) if isinstance(value, str) else value


def said_for_the_model(text: str, mask: Callable[[str], str]) -> dict[str, Any]:
    """A reply that took no request of its own."""
    return reply_fields(ModelResponse([TextPart(text)]), 0, mask) | {"tokens_out": 0}
