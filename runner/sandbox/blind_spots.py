"""What a command's own text shows that it would ask of the sandbox, meaning the machine."""

import os
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

from runner.run import Run
from runner.sandbox.discarded import is_programs_own
from runner.sandbox.hints import grant, no_network, unconfine
from runner.sandbox.view import Access, View
from runner.workspace.folder import real, within


class Topic(Enum):
    DISKS = "disks"
    USERS = "users"
    PROCESSES = "processes"
    SERVICES = "services"
    NETWORK = "network"


# With these, a path that is out of sight is no error, but looks empty or absent.
_TAKE_ABSENCE_QUIETLY = {"du", "ls", "find", "tree", "rm", "test", "[", "[[", "stat", "tar", "rsync"}
_BEFORE_A_PROGRAM = {"if", "elif", "while", "until", "then", "else", "do", "!", "{", "time", "nice", "$"}
_BEFORE_A_PROGRAM |= {"timeout", "ionice", "env", "export", "local"}
_BEFORE_NO_PATH = {"=", "==", "!=", "--exclude", "-path", "-C"}
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?[ \t]*['"]?(\w+)['"]?([^\n]*)\n(?:.*?\n)??\t*\1$""", re.S | re.M)
_MOST_VALUES = 100
_VARIABLE = re.compile(r"(?:(~)(?=/|$)|\$(\w+)|\$\{(\w+)\})(.*)", re.S)
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\\.|[^\s;&|()`<>'"\\])+|[;&|()`\n]|[<>]+&?\s*[^\s;&|()`]*""", re.S)
_DIRECT = {
    Topic.DISKS: re.compile(
        r"/proc/(?:self/)?mount(?:s|info)\b|/etc/mtab\b|\bdisk_partitions\("
        r"""|\b(?:disk_usage|statvfs|statfs\w*)\(\s*\\?['"]/\\?['"]|\bstat\s+-f[^;&|\n]*\s/(?![\w.])"""
    ),
    Topic.PROCESSES: re.compile(
        r"/proc/(?:\[|\*)|\bls\s+(?:-\w+\s+)*/proc/?(?![\w/])|\bpsutil\.p(?:ids|rocess_)"
    ),
    Topic.NETWORK: re.compile(r"/proc/net/"),
}


def cannot_see(run: Run, what: str, topic: Topic) -> str:
    if topic is Topic.NETWORK:
        return f"{what} would not show the machine's network. {no_network(run)}"
    return f"{what} cannot see the machine's {topic.value} from the sandbox. {unconfine(run)}"


def misleading(run: Run, view: View, command: str, *, net: bool) -> str:
    """Why a command's own text shows that its answer would be of the sandbox. Empty if it does not."""
    if re.search(r"\b(?:ssh|docker|podman|kubectl)\s", command):
        return ""  # its words may be meant for another machine
    for topic, pattern in _DIRECT.items():
        if (found := pattern.search(command)) and not (topic is Topic.NETWORK and net):
            return cannot_see(run, found[0], topic)
    for program, path in _paths_looked_at(command):
        if _is_out_of_sight(run, view, path) or (program == "du" and view.mounts.get(path) == Access.SCRATCH):
            key = "write" if program == "rm" else "read"
            return f"The sandbox does not show {path}. {grant(run, key, path)}"
    return ""


def _is_out_of_sight(run: Run, view: View, path: Path) -> bool:
    home = real(Path.home())
    if view.shows(path) or within(path, (Path("/dev"), Path("/proc"), *run.hidden)):
        return False
    if path.is_relative_to(home):
        return os.path.lexists(path) and (path == home or not is_programs_own(path, home))
    return os.path.lexists(path) and not path.is_relative_to("/tmp")


def _paths_looked_at(command: str) -> Iterator[tuple[str, Path]]:
    """Each whole path that is given to a program which takes absence quietly, up to its first wildcard."""
    values = {"~": [str(Path.home())], "HOME": [str(Path.home())]}
    if not re.search(r"\b(?:ba)?sh\b[^\n]*<<", command):
        command = _HERE_DOCUMENT.sub(r"\2", command)
    program = previous = looped = ""
    for word in _WORD.findall(command):
        texts = []
        if word in ";&|()`\n":
            program = looped = ""
        elif not program and "=" in word:
            name, _, value = word.partition("=")
            values[name] = _expanded(value, values)
        elif not program:
            # Options and numbers here are those of `timeout` and the like.
            is_program = word not in _BEFORE_A_PROGRAM and not re.match(r"-|[\d.]+[smhd]?$", word)
            program = word.rpartition("/")[2] if is_program else ""
        elif program == "for" and not looped:
            looped, values[word] = word, []
        elif program == "for":  # its words may be anything, such as a site's paths, but for wildcards
            values[looped] += _expanded(word, values)
            texts = [text for text in _expanded(word, values) if "*" in text]
        elif program in _TAKE_ABSENCE_QUIETLY and previous not in _BEFORE_NO_PATH:
            texts = _expanded(word, values)
        yield from ((program, real(Path(re.sub(r"[^/]*[*?[].*", "", text)))) for text in texts)
        previous = word


def _expanded(word: str, values: dict[str, list[str]]) -> list[str]:
    """The whole paths that a word is known to stand for."""
    texts = [text := re.sub("['\"]", "", word)]
    if found := _VARIABLE.fullmatch(text):
        texts = [value + found[4] for value in values.get(found[1] or found[2] or found[3], [])]
    return [text for text in texts if text.startswith("/") and "$" not in text][:_MOST_VALUES]
