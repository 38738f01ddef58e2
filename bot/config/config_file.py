"""Finds and reads the config file. Kept apart from its checking, so that `nightbell say` starts at once."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.problem import Problem
from runner.toml_text import parse_toml

if TYPE_CHECKING:
    from platformdirs.unix import Unix

FILE_NAME = "bot.toml"
MAX_BYTES = 256 * 1024


class ConfigError(Problem):
    pass


def _user_folders() -> "Unix":
    """On macOS too, whose own convention would put the config inside the data folder."""
    from platformdirs.unix import Unix

    return Unix("nightbell")


def user_config() -> Path:
    return _user_folders().user_config_path / FILE_NAME


def default_data_dir() -> Path:
    return _user_folders().user_data_path


def machine_zone() -> str:
    import tzlocal

    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        raise ConfigError(
            'This machine names no single time zone. Set one: timezone = "Europe/Berlin"'
        ) from None


def named(path: Path | None) -> Path | None:
    """The file that the user chose, by option or by variable, whether it exists or not."""
    chosen = path or os.environ.get("NIGHTBELL_CONFIG")
    return Path(chosen).expanduser().absolute() if chosen else None


def find(path: Path | None) -> Path | None:
    if chosen := named(path):
        return chosen
    here = Path(FILE_NAME).absolute()
    found = here if here.exists() else user_config()
    return found if found.exists() else None


def read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ConfigError(f"{path} is larger than {MAX_BYTES // 1024} KB, the limit for a config.")
        return re.sub("\r\n?", "\n", content.decode("utf-8-sig"))
    except FileNotFoundError:
        raise ConfigError(f"{path} does not exist. To make it: nightbell init --config {path}") from None
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None


def parse(path: Path, text: str) -> dict[str, Any]:
    try:
        return parse_toml(text)
    except RecursionError:
        raise ConfigError(f"{path} nests its values too deeply.") from None
    except ValueError as error:
        raise ConfigError(f"{path}, {error}") from None


def peek(path: Path | None, key: str) -> str | None:
    """One top-level text value of a config that need not exist."""
    value = parse(path, read(path)).get(key) if path else None
    if not isinstance(value, str | None):
        raise ConfigError(f'{path}: {key} must be text in quotes: {key} = "…"')
    return value


def data_dir(path: Path | None) -> Path:
    found = find(path)
    folder = peek(found, "data_dir")
    return found.parent / os.path.expanduser(folder) if found and folder else default_data_dir()  # noqa: PTH111
