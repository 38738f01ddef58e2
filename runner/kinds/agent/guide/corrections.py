"""Names the right tool after a call that was meant for another."""

from difflib import get_close_matches
from typing import Any

from runner.tools.tool import Tool

_ON_FILES = ("read_file", "list_files", "search_files")


def correction(name: str, arguments: dict[str, Any], tools: list[Tool]) -> str:
    """For a call that has failed. Empty if its tool was the right one."""
    names = [tool.name for tool in tools]
    fitting = [tool.name for tool in tools if _takes(tool, arguments)]
    if name not in names:
        meant = fitting if len(fitting) == 1 else get_close_matches(name[:100], names, n=1)
        guess = f" Did you mean {meant[0]}?" if meant else ""
        return f"there is no tool {name}.{guess} You have: {', '.join(names) or 'none'}."
    values = [value.strip() for value in arguments.values() if isinstance(value, str)]
    if name in _ON_FILES and any(value.startswith(("http://", "https://")) for value in values):
        return "That is a web address: call fetch with it as url." if "fetch" in names else ""
    if name == "fetch" and any(value.startswith(("file:", "/", "./")) for value in values):
        return "That is a file: call read_file with it as path." if "read_file" in names else ""
    return f"These arguments are for {fitting[0]}." if len(fitting) == 1 and name not in fitting else ""


def _takes(tool: Tool, arguments: dict[str, Any]) -> bool:
    required, known = set(tool.schema.get("required", ())), set(tool.schema.get("properties", ()))
    return bool(required) and required <= arguments.keys() <= known
