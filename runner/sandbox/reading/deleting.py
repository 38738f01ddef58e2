"""Knows a command that cannot delete a file, whatever its arguments."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from runner.sandbox.reading.words import simple_commands
from runner.workspace.folder import real

# None of these runs another program, or lets the shell evaluate an argument, as `test` and `printf` do.
_HARMLESS = re.compile(
    "cat|cd|cmp|cp|cut|date|df|du|echo|false|grep|head|ls|mkdir|pwd|seq|sleep|stat|tail|tee|touch|tr|true|wc"
)
_KEYWORDS = re.compile("if|then|else|fi|while|until|do|done|!")
# What could hide a command from us, or set PATH.
_OPAQUE = re.compile(r"[`\\(#]|\$(?!\w)|<<|\}[<>]|[^\S \t\n]")


def cannot_delete(command: str, environment: Mapping[str, str], is_writable: Callable[[Path], bool]) -> bool:
    folders = [Path(folder) for folder in environment["PATH"].split(":")]
    if _OPAQUE.search(command) or any(not each.is_absolute() or is_writable(real(each)) for each in folders):
        return False
    for words, _ in simple_commands(command):
        program = next(
            (word for word in words if word.redirection or not _KEYWORDS.fullmatch(word.text)), None
        )
        if program and (program.redirection or not _HARMLESS.fullmatch(program.text)):
            return False
    return True
