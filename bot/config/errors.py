"""Says what is wrong with a config, and on which line. It repeats keys but no value: that may be a secret."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from runner.config import WrongKey
from scheduler.model.refusal import nearest

Place = tuple[str | int, ...]

_MOST_SHOWN = 8
_WORDING = {
    "missing": "is missing.",
    "string_type": "must be text in quotes.",
    "path_type": "must be a path in quotes.",
    "tuple_type": 'must be a list: ["one", "another"].',
    "dict_type": "must be a table.",
    "model_type": "must be a table.",
}


def explain(error: ValidationError, model: type[BaseModel], path: Path, text: str) -> str:
    # A misspelt key is also missed under its right name, so the misspelling goes first.
    details = sorted(map(_placed, error.errors()), key=lambda detail: detail["type"] != "extra_forbidden")
    return "\n".join(located(path, text, each["loc"], _cause(each, model)) for each in details[:_MOST_SHOWN])


def located(path: Path, text: str, place: Place, cause: str) -> str:
    line = line_of(place, text)
    return f"{path}{f', line {line}' if line else ''}: {cause}"


def _placed(detail: ErrorDetails) -> ErrorDetails:
    """A check across tables is about the whole config, and says itself which key it means."""
    error = detail.get("ctx", {}).get("error")
    return detail | {"loc": error.key} if isinstance(error, WrongKey) else detail


def _cause(detail: ErrorDetails, model: type[BaseModel]) -> str:
    key = ".".join(part for part in detail["loc"] if isinstance(part, str))
    if detail["type"] == "extra_forbidden":
        return f"{key} is not a known key. {_suggestion(detail['loc'], model)}"
    if isinstance(error := detail.get("ctx", {}).get("error"), WrongKey):
        return f"{str(error).rstrip('.')}."
    if wording := _WORDING.get(detail["type"]):
        return f"{key} {wording}"
    if "Port could not be cast" in detail["msg"]:  # urllib quotes it, and it may be a URL's password
        return f"{key}: what follows the host's colon must be a port number."
    message = detail["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    return f"{key}: {message}." if key else f"{message}."


def keys(model: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    """Every key of the config. `*` stands for a name that the user chooses."""
    for name, field in model.model_fields.items():
        yield (name,)
        table = (name, "*") if get_origin(field.annotation) is dict else (name,)
        for inner in (field.annotation, *get_args(field.annotation)):
            if get_origin(inner) is None and isinstance(inner, type) and issubclass(inner, BaseModel):
                yield from ((*table, *key) for key in keys(inner))


def _suggestion(place: Place, model: type[BaseModel]) -> str:
    typed, known = str(place[-1]), list(keys(model))
    siblings = [key[-1] for key in known if len(key) == len(place) and (len(key) == 1 or key[0] == place[0])]
    homes = [".".join(key[:-1]).replace("*", "NAME") for key in known if key[-1] == typed]
    if homes:
        return (
            f"It belongs under [{homes[0]}]." if homes[0] else "It belongs at the top, above every [table]."
        )
    if likely := nearest(typed, siblings):
        return f"Did you mean {likely}?"
    return f"The keys here are: {', '.join(siblings)}."


def line_of(place: Place, text: str) -> int | None:
    """The last line that names the key while the lines before it do not define it yet."""
    lines, whole = text.split("\n"), tomllib.loads(text)
    while place and not _holds(whole, place):
        place = place[:-1]
    for index in reversed(range(len(lines)) if place else ()):
        if str(place[-1]) in lines[index]:
            try:
                before = tomllib.loads("\n".join([*lines[:index], ""]))
            except tomllib.TOMLDecodeError:  # in the middle of a value
                continue
            if not _holds(before, place):
                return index + 1
    return None


def _holds(value: Any, place: Place) -> bool:
    return not place or (isinstance(value, dict) and place[0] in value and _holds(value[place[0]], place[1:]))
