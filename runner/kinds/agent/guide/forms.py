"""The JSON schemas of narrow questions, in the part of JSON Schema that every enforcing server takes."""

import re
from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "number"}
WORD: Schema = {"type": "string", "pattern": r'^[^ "\\]{1,40}$'}
YES_OR_NO: Schema = {"type": "string", "enum": ["yes", "no"]}
# Bounded, or a small model goes round in circles.
QUOTATION: Schema = {"type": "string", "pattern": r'^([^"\\]|\\["n]){1,300}$'}
# Merely told to reason, it answers at once. This is how the reasoning that models are trained on begins.
THINKING: Schema = {"type": "string", "pattern": r'^Okay, let.s see\. The user is asking [^"\\]{120,900}$'}

_TYPES: dict[str, Any] = {"string": str, "number": int | float}


def fields(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(dict.fromkeys(choices))}


def plain_name(text: str) -> str:
    """In some servers' schemas a name or a choice cannot hold these."""
    return re.sub(r'["\\\t]', " ", text).strip()


def several(item: Schema, most: int) -> Schema:
    return {"type": "array", "items": item, "maxItems": most}


def fits(value: Any, schema: Schema) -> bool:
    """A server that claims to enforce a schema may still not."""
    if "anyOf" in schema:
        return any(fits(value, each) for each in schema["anyOf"])
    if schema["type"] == "object":
        wanted = schema["properties"].items()
        return isinstance(value, dict) and all(
            name in value and fits(value[name], each) for name, each in wanted
        )
    if schema["type"] == "array":
        return isinstance(value, list) and all(fits(each, schema["items"]) for each in value)
    return isinstance(value, _TYPES[schema["type"]]) and value in schema.get("enum", [value])
