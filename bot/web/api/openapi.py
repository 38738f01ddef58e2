"""The OpenAPI document, from the operations and their models."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from bot.web.api.door import KEY_PATTERN
from bot.web.api.models import Error
from bot.web.api.operation import OPERATIONS, Operation

_REFERENCE = "#/components/schemas/{model}"
_PAYLOAD = {
    "description": "JSON or any other text. The job gets it as it would a webhook's payload.",
    "content": {"application/json": {"schema": {}}},
}
_ERRORS = {
    400: "The request is malformed.",
    401: "The token is missing or revoked.",
    403: "The token does not reach that far.",
    404: "There is no such thing, or the token cannot see it.",
    409: "The job's state, its name or a limit stands in the way.",
    413: "The body is too large.",
    503: "The queue or the disk is full. Try again after `Retry-After` seconds.",
}


@cache
def document(public_url: str) -> dict[str, Any]:
    used: list[type[BaseModel]] = [Error]
    used += [model for each in OPERATIONS for model in (each.body, each.query, each.answer) if model]
    _, schemas = models_json_schema([(model, "validation") for model in used], ref_template=_REFERENCE)
    paths: dict[str, dict[str, Any]] = {}
    for operation in OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _describe(
            operation, schemas["$defs"]
        )
    return {
        "openapi": "3.1.0",
        "info": {"title": "Nightbell", "version": version("nightbell")},
        "servers": [{"url": public_url}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(operation: Operation, schemas: dict[str, Any]) -> dict[str, Any]:
    parameters: list[dict[str, Any]] = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
        for name in re.findall(r"{(\w+)}", operation.path)
    ]
    if operation.query:
        # A query has no null: an optional parameter is simply left out.
        parameters += [
            {"name": name, "in": "query", "description": schema.get("description", "")}
            | {"schema": schema.get("anyOf", [schema])[0]}
            for name, schema in schemas[operation.query.__name__]["properties"].items()
        ]
    if operation.keyed:
        key = {"type": "string", "pattern": KEY_PATTERN}
        parameters.append({"name": "Idempotency-Key", "in": "header", "schema": key})
    errors = {str(status): {"description": text, **_json(Error)} for status, text in _ERRORS.items()}
    return {
        "operationId": operation.handler.__name__,
        "summary": operation.handler.__doc__,
        "parameters": parameters,
        "responses": {str(operation.status): {"description": "Done.", **_json(operation.answer)}, **errors},
        **({"requestBody": _json(operation.body)} if operation.body else {}),
        **({"requestBody": _PAYLOAD} if operation.takes_payload else {}),
    }


def _json(model: type[BaseModel]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(model=model.__name__)}}}}
