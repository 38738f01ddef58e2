"""The programs that a command runs, with its variables filled in and its scripts followed."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from runner.sandbox.reading.words import UNKNOWN, Word, simple_commands
from runner.workspace.folder import real
from runner.workspace.opening import unfollowed

_MOST_VALUES = 20
_MOST_SCRIPTS = 20
_SCRIPT_BYTES = 2**16
_SHELLS = {"sh", "bash", "dash", "zsh", "source", "."}
_INTERPRETER = re.compile(r"python[\d.]*|uv|node|perl|ruby|php|Rscript")
_TASK_FILES = {"make": "Makefile", "just": "justfile", "npm": "package.json"}
_BEFORE_A_PROGRAM = re.compile(
    r"if|elif|while|until|then|else|do|done|fi|esac|!|\{|\}|time|nice|timeout|ionice|env|export|local|readonly"
    r"|declare|exec|nohup|setsid|sudo|xargs|-.*|[\d.]+[smhd]?"
)
_VARIABLE = re.compile(r"\A(~)(?=/|$)|\$(\w+)|\$\{(\w+)(?::?-([^{}]*))?\}")


@dataclass(frozen=True, slots=True)
class Step:
    program: str  # its bare name
    words: list[Word]  # the first is the program as it was named
    redirections: list[Word]
    folder: Path | None  # where it runs, if that is known
    end: str
    in_file: bool
    is_followed: bool = False  # it is a shell script, whose own steps come next

    def path(self, text: str) -> Path | None:
        known = text and not re.search(r"[$\0]", text) and (self.folder or text.startswith("/"))
        return real((self.folder or Path()) / text) if known and len(text) < 1000 else None


class Reading:
    def __init__(
        self, command: str, folder: Path, environment: Mapping[str, str], may_read: Callable[[Path], bool]
    ) -> None:
        self.steps: list[Step] = []
        self.texts = [command]  # and those of its scripts, in any language
        self._values = {name: [Word(value)] for name, value in environment.items()}
        self._values["~"] = [Word(str(Path.home()))]
        self._folder: Path | None = folder
        self._may_read, self._followed = may_read, 0
        self._read(command, in_file=False)

    def _read(self, text: str, *, in_file: bool) -> None:
        outer = self._folder
        for typed, end in simple_commands(text):
            words = [word for word in typed if not word.redirection]
            while words and (self._assign(words[0]) or _BEFORE_A_PROGRAM.fullmatch(words[0].text)):
                words.pop(0)
            filled = [each for word in words for each in self._filled(word)]
            program = filled[0].text.rpartition("/")[2] if filled else ""
            if program == "for" and len(filled) > 2:
                self._values[filled[1].text] = filled[3:]
            redirections = [each for word in typed if word.redirection for each in self._filled(word)]
            if filled or redirections:
                self._add(Step(program, filled, redirections, self._folder, end, in_file))
            if end in (")", "`") and self._folder != outer:
                self._folder = None  # the change may have been a subshell's

    def _assign(self, word: Word) -> bool:
        if assignment := re.fullmatch(r"(\w+)=(.*)", word.text, re.S):
            self._values[assignment[1]] = self._filled(word._replace(text=assignment[2] or UNKNOWN))
        return bool(assignment)

    def _filled(self, word: Word) -> list[Word]:
        """Each thing that it may stand for."""
        parts = _VARIABLE.split(word.text)
        filled = [word._replace(text=parts[0])]
        for tilde, name, braced, default, rest in zip(*(parts[n::5] for n in range(1, 6)), strict=True):
            unset = [Word(default.replace("$HOME", str(Path.home())) if default else UNKNOWN)]
            filled = [
                each._replace(text=(each.text + value.text)[:2000] + rest, wild=each.wild or value.wild)
                for each in filled
                for value in self._values.get(tilde or name or braced) or unset
            ][:_MOST_VALUES]
        return filled

    def _add(self, step: Step) -> None:
        texts = [word.text for word in step.words]
        operands = [text for text in texts[1:] if not text.startswith("-")]
        if step.program in ("cd", "pushd"):
            self._folder = step.path(operands[0] if operands else str(Path.home()))
        names = [_TASK_FILES[step.program]] if step.program in _TASK_FILES else texts[:1]
        if step.program in _SHELLS or _INTERPRETER.fullmatch(step.program):
            names = operands[:3]
        elif names == texts[:1] and "/" not in "".join(names):
            names = []
        inline = step.program in _SHELLS and len(texts) > 2 and re.fullmatch(r"-\w*c", texts[1])
        script = texts[2] if inline else next(filter(None, (self._script(step.path(n)) for n in names)), "")
        follows = bool(script) and self._followed < _MOST_SCRIPTS
        is_shell = step.program in _SHELLS or step.program.endswith(".sh") or re.match(r"#!.*sh\b", script)
        self.steps.append(replace(step, is_followed=follows and bool(is_shell)))
        if follows:
            self._followed += 1
            self.texts.append(script)
            if is_shell:
                self._read(script, in_file=step.in_file or not inline)
                self._folder = step.folder

    def _script(self, path: Path | None) -> str:
        if not (path and self._may_read(path) and os.path.isfile(path)):  # noqa: PTH113 (never raises)
            return ""
        try:
            with open(path, "rb", opener=unfollowed) as file:
                data = file.read(_SCRIPT_BYTES + 1) or b""
        except OSError:
            return ""
        return "" if len(data) > _SCRIPT_BYTES or b"\0" in data else data.decode(errors="replace")
