"""The part of the config that gives a spec's names their meaning on this machine."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationInfo, model_validator

from runner.models import places
from runner.models.servers.base import ModelServer
from runner.models.servers.table import PROVIDERS, Provider

SECRET_WAYS = ("", "_env", "_file")  # the endings of the keys by which a secret can be given


def _anchored(path: Path, info: ValidationInfo) -> Path:
    """A relative path is read from the config file's folder, wherever the bot was started."""
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / path.expanduser()


ConfigPath = Annotated[Path, AfterValidator(_anchored)]


class MissingSecret(Exception):
    pass


class WrongKey(ValueError):
    """From a check across tables: the key whose line is to be named."""

    def __init__(self, message: str, *key: str) -> None:
        super().__init__(message)
        self.key = key


class Section(BaseModel):
    # A run's process is handed a config that is checked already, and need not build the checks.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def secret(self, key: str) -> str | None:
        """Reads the secret given as KEY, KEY_env or KEY_file. Never cached: a changed file counts at once."""
        if value := getattr(self, key):
            return str(value.get_secret_value())
        if variable := getattr(self, f"{key}_env"):
            if not os.environ.get(variable):
                raise MissingSecret(f"{key}_env names {variable}, which is not set. Export it and restart.")
            return os.environ[variable]
        if path := getattr(self, f"{key}_file"):
            try:
                return str(path.read_text(encoding="utf-8-sig").strip())
            except OSError as error:
                raise MissingSecret(f"{key}_file: cannot read {path}: {error.strerror}.") from None
            except UnicodeError:
                raise MissingSecret(f"{key}_file: {path} is not text. Save it as UTF-8.") from None
        return None


class Keyed(Section):
    api_key: SecretStr | None = None
    api_key_env: str | None = None
    api_key_file: ConfigPath | None = None


Rate = Annotated[float, Field(ge=0, le=1_000_000, strict=True)]


class Price(Section):
    """In US dollars for a million tokens."""

    input: Rate
    output: Rate
    cached_input: Rate | None = None  # None: as `input`
    cache_write: Rate | None = None

    @property
    def free(self) -> bool:
        return not (self.input or self.output or self.cached_input or self.cache_write)


class Route(Keyed):
    provider: Provider = "openai-compatible"
    base_url: str | None = None
    model: str = "default"
    context_window: int | None = Field(default=None, ge=1024)
    on_drift: Literal["skip", "follow"] = "skip"
    send_priority: bool = False
    reasoning_effort: Literal["minimal", "low", "medium", "high"] | None = None
    subagent_route: str | None = None
    fallback: str | None = None
    data_may_leave_this_machine: bool = Field(default=False, strict=True)
    price: Price | None = None

    @property
    def server(self) -> ModelServer:
        return PROVIDERS[self.provider]

    @property
    def url(self) -> str:
        """Where the API's paths start, such as `http://host:8000/v1`. Empty for Codex, which is a program."""
        url = (self.base_url or self.server.url).strip().rstrip("/")
        return url and self.server.api_url(url)

    @property
    def address(self) -> str:
        """The URL without a user name or password, fit to be stored and shown."""
        parts = urlsplit(self.url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() or self.provider

    @property
    def hosted(self) -> bool:
        return self.url in [server.url for server in PROVIDERS.values() if server.hosted]

    @property
    def is_nearby(self) -> bool:
        """Whether its address is on this machine or a private network."""
        return not self.server.is_program and places.is_nearby(self.url)

    @property
    def lets_data_leave(self) -> bool:
        """Whether its jobs may fall back to a hosted model."""
        return self.hosted or self.server.is_program or self.data_may_leave_this_machine

    @property
    def may_cost(self) -> bool:
        return not self.price.free if self.price else not (self.is_nearby or self.server.is_program)

    @property
    def uses_responses(self) -> bool:
        return self.server.hosts_responses_api and self.hosted

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not self.model.strip():
            raise ValueError("model is empty. Name one, or remove the key for the server's only model.")
        if self.send_priority and not self.server.takes_priority:
            raise ValueError(f"send_priority has no effect with provider {self.provider}. Remove it.")
        if self.server.is_program:
            return self
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.port == 0:
            raise ValueError('base_url must be the server\'s address, such as "http://127.0.0.1:8000/v1".')
        if self.hosted and self.model == "default":
            raise ValueError(f"{self.provider} serves many models. Name one with the key model.")
        return self


class Workspace(Section):
    path: ConfigPath
    read: tuple[ConfigPath, ...] = ()
    write: tuple[ConfigPath, ...] = ()
    env: tuple[str, ...] = ()
    scripts_unconfined: bool = False
    snapshot: bool | None = None  # None: before a model writes, and not before a typed command

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | Path) else value


class NamedSecret(Section):
    value: SecretStr | None = None
    value_env: str | None = None
    value_file: ConfigPath | None = None

    @model_validator(mode="before")
    @classmethod
    def _value_alone(cls, value: Any) -> Any:
        return {"value": value} if isinstance(value, str) else value


class Fetch(Section):
    allow_private: tuple[str, ...] = ()


class Search(Keyed):
    provider: Literal["searxng", "brave"]
    base_url: str | None = None


class McpServer(Keyed):
    command: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    url: str | None = None

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("An MCP server needs either command or url.")
        return self


class Login(Section):
    password: SecretStr | None = None
    password_env: str | None = None
    password_file: ConfigPath | None = None

    def has(self, key: str) -> bool:
        return any(getattr(self, key + way) for way in SECRET_WAYS)


class CalendarAccount(Login):
    url: SecretStr | None = None
    url_env: str | None = None
    url_file: ConfigPath | None = None
    caldav: str | None = None
    user: str | None = None
    only: tuple[str, ...] = ()
    email: str = ""

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.has("url") == bool(self.caldav):
            raise ValueError("A calendar needs either url, for an .ics address, or caldav, for an account.")
        address = self.caldav or (self.url.get_secret_value() if self.url else "https://")
        if not address.strip().lower().startswith(("https://", "http://", "webcal://", "webcals://")):
            raise ValueError("Its address must start with https://, http:// or webcal://.")
        if bool(self.user) != self.has("password"):
            raise ValueError("A login needs both user and password.")
        if self.only and not self.caldav:
            raise ValueError("only chooses among the calendars of a caldav account. Remove it.")
        return self


class Mailbox(Login):
    host: str
    user: str = Field(min_length=1)
    folder: str = Field(default="INBOX", min_length=1)
    security: Literal["tls", "starttls", "none"] = "tls"
    port: int | None = Field(default=None, ge=1, le=65535)
    ca_file: ConfigPath | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_is_usual(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        security = table.get("security", "starttls" if table.get("port") in (143, "143") else "tls")
        return {"security": security, "port": 993 if security == "tls" else 143} | table

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", self.host):
            raise ValueError('host is a name alone, such as "imap.example.org". A port goes in port.')
        if not self.has("password"):
            raise ValueError("A mailbox needs password, password_env or password_file.")
        if self.security == "none" and self.host not in ("localhost", "127.0.0.1", "::1"):
            raise ValueError(
                'security = "none" shows the password to the network, so it is only for localhost.'
            )
        return self


class Sandbox(Section):
    kind: Literal["bubblewrap", "container"] = "bubblewrap"
    max_processes: int = Field(default=512, ge=8)
    max_memory_mb: int = Field(default=4096, ge=64)


class Agent(Section):
    budget: int | None = Field(default=None, ge=1)
    compact_at: float = Field(default=0.85, gt=0, le=1)
    skills_dir: ConfigPath | None = None
    # Seconds between the tries of a request while its endpoint is down.
    outage_waits: tuple[Annotated[float, Field(ge=0)], ...] = (5, 15, 40)


class RunnerConfig(Section):
    data_dir: ConfigPath
    models: dict[str, Route] = {}
    workspaces: dict[str, Workspace] = {}
    secrets: dict[str, NamedSecret] = {}
    fetch: Fetch = Field(default_factory=Fetch)
    search: Search | None = None
    mcp: dict[str, McpServer] = {}
    calendars: dict[str, CalendarAccount] = {}
    mailboxes: dict[str, Mailbox] = {}
    sandbox: Sandbox = Field(default_factory=Sandbox)
    agent: Agent = Field(default_factory=Agent)

    @model_validator(mode="after")
    def _subagent_routes_exist(self) -> Self:
        usable = [name for name, route in self.models.items() if not route.server.is_program]
        for name, route in self.models.items():
            if route.subagent_route and self.route_name(route.subagent_route) not in usable:
                fault = f"models.{name}.subagent_route must be one of: {', '.join(usable)}."
                raise WrongKey(fault, "models", name, "subagent_route")
        return self

    @model_validator(mode="after")
    def _fallbacks_exist_and_are_allowed(self) -> Self:
        for name, route in self.models.items():
            if route.fallback is not None and (fault := self._fault_of_fallback(name, route, route.fallback)):
                raise WrongKey(f"models.{name}.fallback {fault}", "models", name, "fallback")
        return self

    def _fault_of_fallback(self, name: str, route: Route, fallback: str) -> str | None:
        if fallback not in (others := [other for other in self.models if other != name]):
            return f"must be another route: {', '.join(others) or 'add one first'}"
        if route.lets_data_leave or all(map(self._keeps_data_near, self.with_helpers(fallback))):
            return None
        return (
            f"would send its jobs' tasks, files and notes to a hosted model. "
            f"To allow that, add to [models.{name}]: data_may_leave_this_machine = true"
        )

    def _keeps_data_near(self, model: str | None) -> bool:
        near = self.models[self.route_name(model)].is_nearby
        return near and not places.is_cloud_model(self.model_name(model))

    def with_helpers(self, model: str | None) -> list[str | None]:
        """A job's `model` option, and that of its sub-agents if they have another."""
        route = self.route_of(model)
        return [model, route.subagent_route] if route and route.subagent_route else [model]

    def model_name(self, model: str | None) -> str:
        """What a job's `model` option asks its route's server for."""
        route = self.route_of(model)
        return (model or "").partition("/")[2] or (route.model if route else "")

    def route_of(self, model: str | None) -> Route | None:
        return self.models.get(self.route_name(model))

    def route_name(self, model: str | None) -> str:
        """The route that a job's `model` option means: the first, unless it names one."""
        return model.partition("/")[0] if model else next(iter(self.models), "")
