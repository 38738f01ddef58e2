"""TOML that a person wrote: the config, a recipe or a file of jobs."""

import re
import tomllib
from typing import Any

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


def parse_toml(text: str) -> dict[str, Any]:
    """Its `ValueError` names the line and the likely cause, but quotes nothing, which might be a secret."""
    try:
        return tomllib.loads(text)
    except ValueError as error:
        lines = text.rstrip().split("\n")
        place = re.search(r"\(at line (\d+)", str(error))
        number = min(int(place[1]), len(lines)) if place else len(lines)
        raise ValueError(f"line {number}: {_cause(error, lines[number - 1])}") from None


def _cause(error: ValueError, line: str) -> str:
    if str(error).startswith("Cannot"):
        return "this key or table is given twice. Keep one."
    likely = (cause for pattern, cause in _LIKELY_CAUSES.items() if re.search(pattern, line[:1000]))
    return "this is not TOML. " + next(likely, f"{str(error).partition(' (at ')[0]}.")
