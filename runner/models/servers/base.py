"""The interface of a model server, with what any OpenAI-compatible one does. The others say how they differ."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

from runner.models.spelling import short_name

Entry = dict[str, Any]

DEFAULT = "default"  # as a model's name: the one of that name, or else the only one
PROBE_SECONDS = 30
LOAD_SECONDS = 300
# For when neither the server nor the config says.
HOSTED_WINDOW, UNKNOWN_WINDOW, SMALL_WINDOW = 128_000, 32_768, 4096
_WINDOW_KEYS = ("max_model_len", "context_length", "max_context_length", "context_window", "max_input_tokens")


class NoAnswer(Exception):
    pass


class Http(Protocol):
    """Requests to one route's server. Each raises `NoAnswer`."""

    @property
    def url(self) -> str:
        """Where the common API's paths start."""

    @property
    def root(self) -> str:
        """Where a server keeps the pages that are its own."""

    def below(self, path: str) -> "Http":
        """The server that this one passes on to under that path."""

    async def send(self, url: str, body: object = None, seconds: float = ...) -> tuple[int, Any]: ...

    async def page(self, url: str) -> Entry:
        """A JSON page, or an empty one if the server positively has none there."""


@dataclass(frozen=True, slots=True)
class Identity:
    """Which model a server really has under a name."""

    server: "ModelServer"  # what answered, which need not be the provider that the config names
    name: str  # what a request must ask for
    resolved: str | None = None
    label: str | None = None
    listed: bool = True
    window: int | None = None
    behind: str | None = None  # as a pin's
    passed_on: bool = False  # the same
    unseen: str = ""  # a swap that the server would not tell of

    def backed_by(self, weights: str) -> "Identity":
        return replace(self, behind=weights, label=short_name(weights), unseen="")


class ModelServer:
    url = ""  # for a route that gives no `base_url`
    hosted = False  # `url` is a public service
    is_program = False  # nothing listens: a run starts it
    takes_priority = True
    takes_schema = True  # for an answer. Whether it is enforced is found out by asking.
    headers: Mapping[str, str] = MappingProxyType({})
    models_path = "models"
    limit_field = "max_tokens"
    hosts_responses_api = False
    waiting_metric = ""  # counts the requests that wait there
    assumed_window: int | None = None
    cuts_in_silence = False  # a prompt that is too long, where others refuse it

    def api_url(self, base_url: str) -> str:
        """A bare host lacks the version."""
        return base_url if urlsplit(base_url).path else f"{base_url}/v1"

    def recognises(self, models: list[Entry]) -> bool:
        """Whether this list of models can only be its own."""
        return False

    async def models(self, http: Http) -> list[Entry]:
        if not (models := listed(await http.page(f"{http.url}/{self.models_path}"), "data", "id")):
            raise NoAnswer
        return models

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        """Raises `NoAnswer` rather than return half an identity, which would look like another model."""
        entry = self.entry_for(name, {entry["id"]: entry for entry in models})
        if not entry and name == DEFAULT and (entry := self.only_model(models)):
            name = entry["id"]
        # Anthropic and xAI resolve aliases that they do not list.
        entry = entry or await http.page(f"{http.url}/models/{quote(name, safe='')}")
        return self.identity_of(name, entry, models) if "id" in entry else Identity(self, name, listed=False)

    def only_model(self, models: list[Entry]) -> Entry | None:
        return models[0] if len(set(map(self.concrete_name, models))) == 1 else None

    def identity_of(self, name: str, entry: Entry, models: list[Entry]) -> Identity:
        window = next((entry[key] for key in _WINDOW_KEYS if isinstance(entry.get(key), int)), None)
        concrete = self.concrete_name(entry)
        unseen = f"another model under the name {name}" if concrete == entry["id"] == name else ""
        return Identity(self, name, concrete, short_name(concrete), window=window, unseen=unseen)

    async def load(self, http: Http, identity: Identity) -> Identity:
        """For a server that tells more of a model once that is loaded. Raises `NoAnswer`."""
        return identity

    def entry_for(self, name: str, by_id: Mapping[str, Entry]) -> Entry | None:
        return by_id.get(name)

    def concrete_name(self, entry: Entry) -> str:
        return str(entry.get("root") or entry.get("canonical_slug") or entry["id"])

    async def window(self, http: Http, identity: Identity) -> int | None:
        """The context window that is really loaded, if the server tells."""
        return identity.window

    async def dropped_messages(self, http: Http, request: Entry) -> bool:
        """Whether it is known to leave a part of this request out, to fit the window."""
        return False

    def request(self, system: str, prompt: str, max_tokens: int, *, hosted: bool) -> tuple[str, Entry]:
        """The path and the body of one plain request."""
        return "chat/completions", {"messages": messages(system, prompt), self.limit_field: max_tokens}

    def narrowed(self, body: Entry, examples: Iterable[tuple[str, str]], schema: Entry | None) -> Entry:
        """That body, with examples as earlier turns, and a schema for the answer where one is taken."""
        key = "messages" if "messages" in body else "input"
        roles = ("user", "assistant")
        turns = [
            {"role": role, "content": text}
            for pair in examples
            for role, text in zip(roles, pair, strict=True)
        ]
        body = body | {key: [*body[key][:-1], *turns, body[key][-1]]}
        if not (schema and self.takes_schema and key == "messages"):
            return body
        form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema, "strict": True}}
        return body | {"response_format": form, "temperature": 0}

    def completion(self, answer: Entry, *, hosted: bool) -> tuple[str, int, int]:
        """The text of the answer to that, and the tokens read and written."""
        text = text_of(answer["choices"][0]["message"]["content"])
        return text, *tokens_in(answer, "prompt_tokens", "completion_tokens")


def listed(page: object, key: str, named_by: str) -> list[Entry]:
    entries = within(page, key)
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get(named_by), str)]


def within(value: object, *keys: str) -> Any:
    """What lies under these keys, one inside the other, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def owners(models: list[Entry]) -> list[object]:
    return [entry.get("owned_by") for entry in models]


def messages(system: str, prompt: str) -> list[Entry]:
    asked = [{"role": "user", "content": prompt}]
    return [{"role": "system", "content": system}, *asked] if system else asked


def text_of(content: str | list[Entry]) -> str:
    if isinstance(content, list):  # Anthropic's, and that of Mistral's reasoning models
        return "".join(block["text"] for block in content if block["type"] == "text")
    return content


def tokens_in(answer: Entry, read: str = "input_tokens", written: str = "output_tokens") -> tuple[int, int]:
    usage = answer.get("usage") or {}
    return usage.get(read, 0), usage.get(written, 0)
