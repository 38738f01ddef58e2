"""What a changed config file means for a process that is running."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from bot.config import config_file
from bot.config.config_file import ConfigError
from bot.config.errors import located
from bot.config.schema import Config, config_from
from runner.config import SECRET_WAYS, MissingSecret

Key = tuple[str, ...]

_LOGIN = ("homeserver", "user", *(key + way for key in ("password", "access_token") for way in SECRET_WAYS))


@dataclass(frozen=True, slots=True)
class Change:
    config: Config  # the file's, with the old value of each key that needs a restart
    hidden: tuple[Path, ...]
    applied: tuple[str, ...]
    need_restart: tuple[str, ...]


def read_change(running: Config) -> Change:
    """Raises `ConfigError` if the file is not fit to be used."""
    if running.path is None:
        raise ConfigError("This bot was not started from a config file.")
    text = config_file.read(running.path)
    written = config_from(running.path, text)
    config = _as_far_as_it_can_follow(running, written)
    _check_new_secrets(running, config, running.path, text)
    if (matrix := config.matrix) and matrix.user in matrix.operators + matrix.guests:
        fault = f"{matrix.user} is the bot until it is restarted, and cannot command itself."
        raise ConfigError(located(running.path, text, ("matrix", "user"), fault))
    return Change(
        config,
        tuple(dict.fromkeys((*config.hidden, *written.hidden))),
        applied=tuple(map(".".join, _differences(running, config))),
        need_restart=tuple(map(".".join, _differences(config, written))),
    )


def _as_far_as_it_can_follow(old: Config, new: Config) -> Config:
    """What is open, bound or logged in stays. Every other key follows, also one that is added later."""
    http = new.http.model_copy(update={"listen": old.http.listen})
    if urlsplit(http.url).path != urlsplit(old.http.url).path:  # the pages are mounted under it
        http = http.model_copy(update={"public_url": old.http.public_url})
    matrix, temporal = old.matrix, old.temporal
    if matrix and new.matrix:
        matrix = new.matrix.model_copy(update={key: getattr(matrix, key) for key in _LOGIN})
    if temporal and new.temporal:
        temporal = temporal.model_copy(update={"pools": new.temporal.pools})
    kept = {"data_dir": old.data_dir, "http": http, "matrix": matrix, "temporal": temporal}
    return new.model_copy(update=kept)


def _check_new_secrets(old: Config, new: Config, path: Path, text: str) -> None:
    """A key that works is not given up for one that cannot be read."""
    known = {(table, key): section for table, section, key in old.secret_keys()}
    for table, section, key in new.secret_keys():
        before = known.get((table, key))
        for name in (key + way for way in SECRET_WAYS):
            if getattr(section, name) not in (None, getattr(before, name, None)):
                try:
                    section.secret(key)
                except MissingSecret as error:
                    place = (*table.split(".", 1), name)
                    raise ConfigError(located(path, text, place, f"{table}.{error}")) from None


def _differences(old: Any, new: Any, key: Key = ()) -> Iterator[Key]:
    if not (isinstance(old, BaseModel | dict) and isinstance(new, BaseModel | dict)):
        if old != new:
            yield key
        return
    before, after = dict(old), dict(new)
    # The first route is the default.
    if key == ("models",) and before.keys() == after.keys() and list(before)[:1] != list(after)[:1]:
        yield key
    for name in after | before:
        yield from _differences(before.get(name), after.get(name), (*key, name))
