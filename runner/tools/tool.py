"""A tool as the agent holds it: what the model is shown, and how to call it."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from runner.run import Failure, Run

Function = Callable[..., Awaitable[str]]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[Run, dict[str, Any]], Awaitable[str]]


def tool_of(function: Function, description: str, owner: object = None) -> Tool:
    """The model fills the parameters after `run`. A parameter before it is given `owner`."""
    arguments_model, schema = _described(function)
    leading = () if function.__code__.co_varnames[0] == "run" else (owner,)

    async def call(run: Run, arguments: dict[str, Any]) -> str:
        # Models often send null for a parameter that they mean to leave out.
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            checked = arguments_model.model_validate(given)
        except ValidationError as error:
            problems = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
            raise Failure(f"{problems}. The parameters are: {', '.join(schema['properties'])}.") from None
        return await function(*leading, run, **dict(checked))

    return Tool(function.__name__, description, schema, call)


@cache
def _described(function: Function) -> tuple[type[BaseModel], dict[str, Any]]:
    parameters = inspect.signature(function).parameters
    names = list(parameters)
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in list(parameters.values())[names.index("run") + 1 :]
    }
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    model = create_model(function.__name__, __config__=config, **fields)
    full = model.model_json_schema()
    schema = {
        "type": "object",
        "properties": {name: _lean(each) for name, each in full["properties"].items()},
    }
    return model, {**schema, "required": full["required"]} if "required" in full else schema


def _lean(parameter: dict[str, Any]) -> dict[str, Any]:
    """Titles, defaults and "or null" would cost tokens in every request, and tell the model little."""
    first = parameter.get("anyOf", [parameter])[0]
    return {key: value for key, value in first.items() if key not in ("title", "default")}
