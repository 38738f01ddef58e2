"""Finds and reads the config file. Kept apart from its checking, so that `nightbell say` starts at once."""

import os
import re
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.problem import Problem

if TYPE_CHECKING:
    from platformdirs.unix import Unix

FILE_NAME = "bot.toml"
MAX_BYTES = 256 * 1024

# What to look for in a line that is not TOML. The line is never shown: it may hold a secret.
_LIKELY_CAUSES = {
    "[“”„‘’‚«»]": 'It has typographic quotes. Retype them as plain ones: "like this".',
    "[\u00a0\u2000-\u200d\u202f\u2060\u3000\ufeff]": "It has an invisible or special space. Retype the line.",
    r'=\s*"[^"]*\\': "A backslash is special between double quotes. Use single ones: 'like\\this'.",
    r"(?i)=\s*(true|false|yes|no|on|off)\s*(#.*)?$": "A switch is true or false, in lower case.",
    r"""=\s*\[?\s*[^\s"'\[{]""": 'Text needs quotes: key = "value".',
    r"^\s*[\w.-]+\s*:": 'A setting is written key = "value".',
    r"^\s*```": "It is a markdown fence, copied along. Remove it.",
    r"^\s*(;|//)": "A comment starts with #.",
}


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
        return tomllib.loads(text)
    except RecursionError:
        raise ConfigError(f"{path} nests its values too deeply.") from None
    except ValueError as error:
        lines = text.rstrip().split("\n")
        place = re.search(r"\(at line (\d+)", str(error))
        number = min(int(place[1]), len(lines)) if place else len(lines)
        raise ConfigError(f"{path}, line {number}: {_cause(error, lines[number - 1])}") from None


def _cause(error: ValueError, line: str) -> str:
    if str(error).startswith("Cannot"):
        return "this key or table is given twice. Keep one."
    likely = (cause for pattern, cause in _LIKELY_CAUSES.items() if re.search(pattern, line[:1000]))
    return "this is not TOML. " + next(likely, f"{str(error).partition(' (at ')[0]}.")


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
