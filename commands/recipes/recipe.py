"""What a recipe's file holds, and the requests that it stands for once its fields are filled in."""

import hashlib
import re
import shlex
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from commands.grammar import MAX_TASK, OPTIONS, Request
from commands.grammar import option_types as types
from commands.grammar.mistake import Mistake
from commands.grammar.table import MAKERS
from commands.grammar.when import read_when
from runner.kinds.traits import Kind
from scheduler.model.refusal import Refusal

FieldType = Literal["text", "number", "list", "url", "urls", "host", "repo", "workspace", "secret"]
_TYPES: dict[FieldType, types.ValueType] = {
    "text": types.PROSE,
    "number": types.count(0, 10**9),
    "list": types.listed(types.PROSE),
    "url": types.URL,
    "urls": types.listed(types.URL),
    "host": types.HOST,
    "repo": types.word(r"(?a)\w[\w-]*/(?!\.+$)[\w.-]+", "a repository, as OWNER/NAME"),
    "workspace": types.NAME,
    "secret": types.word(r"(?a)[A-Za-z_]\w*", "the name of a secret in the config"),
}
_PLACEHOLDER = re.compile(r"\$\{([a-z][a-z0-9_]*)\}")
Values = Mapping[str, tuple[str, ...]]  # each field's items; one that is no list has one, or none


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


class RecipeField(_Part):
    type: FieldType = "text"
    about: str
    default: str | None = None  # without one, the field is required
    example: str = "…"

    def read(self, text: str) -> tuple[str, ...]:
        if len(text) > types.MAX_VALUE:
            raise Refusal("invalid", f"A field is at most {types.MAX_VALUE:,} characters. Shorten it.")
        value = _TYPES[self.type].read(text) if text else ()
        return value if isinstance(value, tuple) else (str(value),)


class Script(_Part):
    """Follows the agent, and acts on its report. It can hold a secret that the agent never has."""

    name: str
    script: str = Field(max_length=MAX_TASK)
    options: dict[str, str] = {}

    def request(self, leader: str, values: Values) -> Request:
        options, script = _options(self.options, values), _with_variables(self.script, values)
        return Request("script", when=f"after {leader}", options=options, body=script)


class Recipe(_Part):
    summary: str = Field(max_length=200)
    when: str
    kind: Literal["agent", "watch"] = "agent"
    task: str = Field(default="", max_length=MAX_TASK)
    needs: tuple[str, ...] = ()  # programs
    fields: dict[Annotated[str, Field(pattern="^[a-z][a-z0-9_]*$")], RecipeField] = {}
    options: dict[str, str] = {}
    then: Script | None = None

    @model_validator(mode="after")
    def _could_be_enabled(self) -> Self:
        if not self.task and Kind(self.kind).traits.needs_task:
            raise ValueError("it needs a `task`")
        try:
            read_when(self.when)
            for field in self.fields.values():
                field.read(field.default or "")
            self._check_text(self.task)
            self._check_options(self.options, Kind(self.kind))
            self._check_options(self.then.options if self.then else {}, Kind.SCRIPT)
        except Refusal as refusal:
            raise ValueError(refusal.cause if isinstance(refusal, Mistake) else refusal.message) from None
        return self

    def _check_options(self, options: Mapping[str, str], kind: Kind) -> None:
        for key, text in options.items():
            if key not in OPTIONS:
                raise ValueError(f"`{key}` is not an option")
            OPTIONS[key].check_kind(kind)
            if OPTIONS[key].type.shell or not _PLACEHOLDER.search(text):
                OPTIONS[key].read(text)
            else:
                self._check_text(text)

    def _check_text(self, text: str) -> None:
        if unknown := set(_PLACEHOLDER.findall(text)) - self.fields.keys():
            raise ValueError(f"it has no field `{min(unknown)}`")

    @property
    def digest(self) -> str:
        """Of what a job is made from, so that a new comment or description is no change."""
        words = {"summary": True, "fields": {"__all__": {"about", "example"}}}
        made_from = self.model_dump_json(exclude=words, exclude_defaults=True)  # type: ignore[arg-type]
        return hashlib.sha256(made_from.encode()).hexdigest()

    def request(self, values: Values) -> Request:
        task = _filled(self.task, values, ", ").strip()
        return Request(
            MAKERS[Kind(self.kind)], when=self.when, options=_options(self.options, values), body=task or None
        )


def _options(options: Mapping[str, str], values: Values) -> dict[str, str]:
    return {key: _option(key, text, values) for key, text in options.items()}


def _option(key: str, text: str, values: Values) -> str:
    if OPTIONS[key].type.shell:
        return _with_variables(text, values)
    if OPTIONS[key].type is types.NET:
        values = {name: tuple(map(_host_of, items)) for name, items in values.items()}
    return _filled(text, values, ",")


def _host_of(item: str) -> str:
    """Among hosts, a web address stands for its host and port."""
    return found[1] if (found := re.match(r"https?://(?:[^/?#]*@)?([^/?#]+)", item, re.I)) else item


def _filled(text: str, values: Values, comma: str) -> str:
    return _PLACEHOLDER.sub(lambda field: comma.join(values[field[1]]), text)


def _with_variables(command: str, values: Values) -> str:
    """A field reaches a command as a quoted variable, with a line for each item, and never as its text."""
    used = [name for name in values if re.search(rf"\$\{{?!?{name}\b", command)]
    lines = [f"{name}={shlex.quote(chr(10).join(values[name]))}" for name in used]
    return "\n".join([*lines, command.strip()])
