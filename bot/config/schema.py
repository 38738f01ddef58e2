"""The whole config, checked. bot.example.toml documents every key."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from bot.config import config_file
from bot.config.config_file import ConfigError
from bot.config.errors import explain
from bot.control.address import socket_path
from bot.matrix.config import MatrixConfig
from commands.grammar import parse_duration, parse_zone
from commands.grammar.mistake import Mistake
from runner.config import SECRET_WAYS, ConfigPath, RunnerConfig, Section, WrongKey
from runner.temporal.config import TemporalConfig
from scheduler.model.refusal import Refusal
from scheduler.settings import DAY, Settings

__all__ = ["Config", "ConfigError", "load_config"]


def _seconds(value: Any) -> Any:
    try:
        return parse_duration(value) if isinstance(value, str) else value
    except Refusal:
        raise ValueError('a duration is a number with s, m, h, d or w, such as "90s"') from None


def _zone(name: str) -> str:
    try:
        return parse_zone(name)
    except Mistake as mistake:
        raise ValueError(f'it must be an IANA zone, named for a place. Try "{mistake.fix}"') from None


def _web_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("it must start with https:// or http:// and name a host")
    return parts.geturl()


Duration = Annotated[float, BeforeValidator(_seconds), Field(ge=0, allow_inf_nan=False, strict=True)]
Span = Annotated[Duration, Field(gt=0)]
WebAddress = Annotated[str, AfterValidator(_web_address)]


class Http(Section):
    listen: str = "127.0.0.1:8765"
    public_url: WebAddress | None = None
    link_lifetime: Span = 30 * DAY

    @field_validator("listen")
    @classmethod
    def _host_and_port(cls, listen: str) -> str:
        match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})", listen.strip())
        if not match or not 0 < int(match[1]) < 2**16:
            raise ValueError('it must be a host and a port, such as "127.0.0.1:8765"')
        return match[0]

    @field_validator("public_url")
    @classmethod
    def _fit_to_start_a_link(cls, url: str | None) -> str | None:
        if url and re.search(r"[?#@\s]", url):
            raise ValueError("every link starts with it, so it can hold no ?, #, @ or space")
        if url and not re.fullmatch(r"[\w/.~-]*", urlsplit(url).path, re.ASCII):
            raise ValueError("its path can hold only the letters a to z, digits, and - _ . ~")
        return url and url.rstrip("/")

    @property
    def host(self) -> str:
        return self.listen.rpartition(":")[0].strip("[]")

    @property
    def port(self) -> int:
        return int(self.listen.rpartition(":")[2])

    @property
    def local_url(self) -> str:
        reachable = {"0.0.0.0": f"127.0.0.1:{self.port}", "::": f"[::1]:{self.port}"}
        return f"http://{reachable.get(self.host, self.listen)}"

    @property
    def url(self) -> str:
        """What links start with."""
        return self.public_url or self.local_url


class Limits(Section):
    max_jobs: int = Field(default=100, ge=1)
    min_interval: Span = 60
    retry_backoff: tuple[Duration, ...] = Field(default=(60, 120, 300), min_length=1)
    probe_interval: Span = 15
    shutdown_grace: Duration = 10
    history_days: int = Field(default=90, ge=1)


class Backup(Section):
    folder: ConfigPath | None = None
    keep: int = Field(default=7, ge=0)


class Config(RunnerConfig):
    data_dir: ConfigPath = Field(default_factory=config_file.default_data_dir)
    timezone: Annotated[str, AfterValidator(_zone)] = Field(default_factory=config_file.machine_zone)
    heartbeat_url: WebAddress | None = None
    recipes_dir: ConfigPath | None = None
    matrix: MatrixConfig | None = None
    http: Http = Http()
    limits: Limits = Limits()
    backup: Backup = Backup()
    temporal: TemporalConfig | None = None
    _path: Path | None = PrivateAttr(None)

    @field_validator("data_dir", mode="before")
    @classmethod
    def _not_blank(cls, folder: Any) -> Any:
        if folder == "":
            raise ValueError("name a folder, or leave the key out")
        return folder

    @model_validator(mode="after")
    def _secrets_are_given_one_way(self) -> Self:
        for table, section, key in self.secret_keys():
            given = [key + way for way in SECRET_WAYS if getattr(section, key + way) is not None]
            if len(given) > 1:
                fault = f"[{table}] may have only one of {key}, {key}_env and {key}_file"
                raise WrongKey(fault, *table.split(".", 1), given[-1])
            if not (getattr(section, f"{key}_env") or "_").isidentifier():
                fault = f"{table}.{key}_env takes a variable's name. The secret itself goes in {key}"
                raise WrongKey(fault, *table.split(".", 1), f"{key}_env")
        return self

    @model_validator(mode="after")
    def _backups_have_a_folder_of_their_own(self) -> Self:
        if folder := self.backup.folder and self.backup.folder.resolve():
            others = [self.data_dir, Path.home(), *(each.path for each in self.workspaces.values())]
            if folder.is_relative_to(self.data_dir.resolve()) or any(
                other.resolve().is_relative_to(folder) for other in others
            ):
                raise WrongKey(
                    "backup.folder is hidden from jobs and must outlast the data folder. Name one of its own, "
                    "outside the data folder and with no workspace in it",
                    "backup",
                    "folder",
                )
        return self

    @property
    def backup_folder(self) -> Path:
        return self.backup.folder or Path(f"{self.data_dir}-backups")

    @property
    def path(self) -> Path | None:
        """The file that this was read from."""
        return self._path

    def secret_keys(self) -> Iterator[tuple[str, Section, str]]:
        """Each place where a secret can be given: the table's name, the table, and the key."""
        for name, value in self:
            tables = {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, dict) else {}
            for table, section in (tables or {name: value}).items():
                if isinstance(section, Section):
                    fields = type(section).model_fields
                    yield from ((table, section, key) for key in fields if f"{key}_env" in fields)

    @property
    def secret_files(self) -> tuple[Path, ...]:
        files = (getattr(section, f"{key}_file") for _, section, key in self.secret_keys())
        return tuple(filter(None, files))

    @property
    def hidden(self) -> tuple[Path, ...]:
        """What no job may read, even where its workspace contains it."""
        own = filter(None, [self.path, self.recipes_dir, self._environment_file()])
        return (*own, self.backup_folder, socket_path(self.data_dir), *self.secret_files)

    def _environment_file(self) -> Path | None:
        """Where the systemd unit finds the values of the `_env` keys."""
        file = self.path and self.path.with_name("environment")
        return file if file and file.is_file() else None

    def settings(self) -> Settings:
        return Settings(
            runner=RunnerConfig(**{name: getattr(self, name) for name in RunnerConfig.model_fields}),
            timezone=self.timezone,
            operators=self.matrix.operators if self.matrix else (),
            guests=self.matrix.guests if self.matrix else (),
            delivers=self.matrix is not None,
            default_room=self.matrix.default_room if self.matrix else None,
            allow_plain_rooms=bool(self.matrix and self.matrix.allow_plain_rooms),
            public_url=self.http.url,
            link_lifetime=self.http.link_lifetime,
            recipes_dir=self.recipes_dir,
            pools=self.temporal.pools if self.temporal else {},
            any_pool=bool(self.temporal and not self.temporal.pools),
            **dict(self.limits),
        )


def load_config(path: Path | None = None) -> Config:
    """Reads `path`, else $NIGHTBELL_CONFIG, else ./bot.toml, else the one in the user's config folder."""
    found = config_file.find(path)
    if not found:
        raise ConfigError(
            f"There is no config at ./{config_file.FILE_NAME} or {config_file.user_config()}. "
            "To make one: nightbell init"
        )
    return config_from(found, config_file.read(found))


def config_from(path: Path, text: str) -> Config:
    try:
        config = Config.model_validate(config_file.parse(path, text), context={"folder": path.parent})
    except ValidationError as error:
        raise ConfigError(explain(error, Config, path, text)) from None
    except RuntimeError:  # from Path.expanduser
        raise ConfigError(
            f"{path}: a path starts with ~NAME, and there is no such user. Write ~/NAME."
        ) from None
    config._path = path
    return config
