"""Keeps the values of keys and secrets out of what is stored or shown."""

import base64
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from runner.config import MissingSecret, RunnerConfig, Section

MASK = "[secret]"
# Local servers take placeholder keys such as "none" or "ollama", and masking those would garble reports.
_SHORTEST_KEY = 8
_SHORTEST_SECRET = 4
_SHORTEST_LINE = 16


def own_keys(config: RunnerConfig) -> list[tuple[Section, str]]:
    """The secrets that the bot uses itself, and gives to no job: each table, and the key in it."""
    keyed = [*config.models.values(), *config.mcp.values(), *([config.search] if config.search else [])]
    return [
        *((section, "api_key") for section in keyed),
        *((section, "password") for section in (*config.calendars.values(), *config.mailboxes.values())),
        *((section, "url") for section in config.calendars.values()),
    ]


def key_files(config: RunnerConfig) -> list[Path]:
    files = [getattr(section, f"{key}_file") for section, key in own_keys(config)]
    files += [secret.value_file for secret in config.secrets.values()]
    return [file for file in files if file]


def masker(config: RunnerConfig) -> Callable[[str], str]:
    # Longest first, as one secret may contain another.
    forms = sorted({form for value in _values(config) for form in _forms(value)}, key=len, reverse=True)

    def mask(text: str) -> str:
        for form in forms:
            text = text.replace(form, MASK)
        return text

    return mask


def _values(config: RunnerConfig) -> Iterator[str]:
    keys = [(section, key, _SHORTEST_KEY) for section, key in own_keys(config)]
    secrets = [(section, "value", _SHORTEST_SECRET) for section in config.secrets.values()]
    for section, field, shortest in (*keys, *secrets):
        with suppress(MissingSecret):  # whoever needs it says so
            if len(value := section.secret(field) or "") >= shortest:
                yield value


def _forms(value: str) -> Iterator[str]:
    """The ways in which programs commonly print a value."""
    raw = value.encode(errors="surrogateescape")
    yield value
    yield json.dumps(value)[1:-1]
    yield quote(raw, safe="")
    yield base64.b64encode(raw).decode().rstrip("=")
    yield base64.b64encode(raw + b"\n").decode().rstrip("=")
    yield from (line.strip() for line in value.splitlines() if len(line.strip()) >= _SHORTEST_LINE)
