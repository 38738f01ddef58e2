"""`{{ path }}` in a webhook job's task. A path only looks a field up: nothing is evaluated, or read twice."""

import json
import re
from collections.abc import Callable
from typing import Any

from pydantic_core import from_json

from runner.spec import Data
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal
from scheduler.model.run import Carry
from scheduler.notifications.words import code, escape

MAX_FIELDS = 20
MAX_FIELD_CHARS = 8_000
MAX_FIELD_CHARS_IN_CHAT = 500
MAX_PAYLOAD_CHARS = 32_000
MISSING = "(not in the payload)"

_PATH = r"[\w-]{1,100}+(?:\.[\w-]{1,100}+){0,9}+"
_FIELD = re.compile(rf"\{{\{{\s*+({_PATH})\s*+\}}\}}")
_BRACES = re.compile(r"\{\{[^{}]{0,200}+\}\}")


def label(path: str) -> str:
    """Of a payload's field. It has no dots, because `repository.name` in a task would name a host."""
    return path.replace(".", " > ")


def payload_in(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError:
        return text


def carry_of(job: Job, text: str, payload: Any) -> Carry:
    match job.kind.traits.payload:
        case "fields_as_data":
            task, data = for_model(job.task, payload)
            return Carry(task=task, data=data)
        case "whole":
            return Carry(data=(Data("The payload", text),))
        case "fields_in_text":
            return Carry(task=for_chat(job.task, payload))
        case "unused":
            return Carry()


def paths(template: str) -> list[str]:
    return list(dict.fromkeys(_FIELD.findall(template)))


def check_template(template: str) -> None:
    for braces in _BRACES.findall(template):
        if not _FIELD.fullmatch(braces):
            raise Refusal(
                "invalid",
                f"{code(braces)} is not a path into the payload. "
                "Write names and list positions with dots, and nothing else: `{{ commits.0.message }}`",
            )
    if len(_FIELD.findall(template)) > 5 * MAX_FIELDS or len(paths(template)) > MAX_FIELDS:
        raise Refusal("limit", f"A task names at most {MAX_FIELDS} fields. Name the object that holds them.")


def for_model(template: str, payload: Any) -> tuple[str, tuple[Data, ...]]:
    """The task, and its fields as data. A task that names none gets the whole payload.

    A task has its author's rights: it may fetch the hosts that it names. So of the sender's
    values only whole numbers stand in it, and for the others a pointer to their data.
    """

    def stand_in(path: str, value: Any) -> str:
        return _text(value, 20) if type(value) is int else f"[the data `{label(path)}`]"

    data = tuple(
        Data(label(path), _text(_look_up(payload, path), MAX_FIELD_CHARS)) for path in paths(template)
    )
    return _fill(template, payload, stand_in), data or (
        Data("The payload", _text(payload, MAX_PAYLOAD_CHARS)),
    )


def for_chat(template: str, payload: Any) -> str:
    """Each value is one line, in which nothing is markup."""
    return _fill(template, payload, lambda _, value: escape(_text(value, MAX_FIELD_CHARS_IN_CHAT)))


def _fill(template: str, payload: Any, write: Callable[[str, Any], str]) -> str:
    return _FIELD.sub(lambda field: write(field[1], _look_up(payload, field[1])), template)


def _look_up(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, list) and step.isascii() and step.isdigit() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict) and step in value:
            value = value[step]
        else:
            return MISSING
    return value


def _text(value: Any, limit: int) -> str:
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return str(value if len(value) <= limit else f"{value[:limit]}… (cut)")
