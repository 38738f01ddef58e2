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
_TAKE_ABSENCE_QUIETLY = {"du", "ls", "find", "tree", "rm", "test", "[", "[[", "stat", "for", "tar", "rsync"}
_BEFORE_A_PROGRAM = {"if", "elif", "while", "until", "then", "else", "do", "!", "{", "time", "nice", "$"}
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
    program = previous = ""
    for word in _WORD.findall(command):
        if word in ";&|()`\n":
            program = ""
        elif not program:
            program = "" if word in _BEFORE_A_PROGRAM or "=" in word else word.rpartition("/")[2]
        elif program in _TAKE_ABSENCE_QUIETLY and previous not in (
            "=",
            "==",
            "!=",
            "--exclude",
            "-path",
            "-C",
        ):
            text = re.sub(
                r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: str(Path.home()), re.sub("['\"]", "", word)
            )
            if text.startswith("/") and "$" not in text:
                yield program, real(Path(re.sub(r"[^/]*[*?[].*", "", text)))
        previous = word
