"""Keeps a command from taking the sandbox for the machine.

Memory, load and the host's name are the machine's anyway. A program that would describe the sandbox's disks,
processes or network is replaced by a stand-in, which asks us. We give the machine's answer, or refuse.
"""

import asyncio
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE

from runner.run import Run
from runner.sandbox.blind_spots import Topic, cannot_see
from runner.sandbox.inside import OWN_FOLDER, Inside, file_in_memory
from runner.sandbox.reading.children import asks_of_its_own
from runner.sandbox.reading.steps import Reading
from runner.sandbox.view import View
from runner.workspace.folder import real
from runner.workspace.opening import unfollowed

_PROGRAMS = {
    **dict.fromkeys(["df", "mountpoint", "mount", "findmnt", "lsblk"], Topic.DISKS),
    **dict.fromkeys(["uptime", "who", "users"], Topic.USERS),
    **dict.fromkeys(["ps", "pgrep", "pkill", "pidof", "killall", "top", "pstree", "w"], Topic.PROCESSES),
    **dict.fromkeys(["lsof", "fuser"], Topic.PROCESSES),
    **dict.fromkeys(["systemctl", "service", "journalctl"], Topic.SERVICES),
    **dict.fromkeys(["ip", "ss", "netstat", "ifconfig", "hostname"], Topic.NETWORK),
}
# These do tell of the machine once the config shows them this.
_SOURCES = {"systemctl": "/run/systemd", "service": "/run/systemd", "journalctl": "/var/log/journal"}
_SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin"
_MANY_IN_ONE = ("busybox", "toybox", "coreutils")
# Inside, only these are ever of use: on the command's own processes, or for the host's name.
_KEPT_INSIDE = ("ps", "pgrep", "pkill", "pidof", "killall", "hostname")
_BY_PID = re.compile(r"-[a-zA-Z]*[pP]\d*|--(?:p?pid|parent)(?:=.*)?")
_ASKS_ADDRESS = re.compile(r"-[a-z]*[iIA][a-zA-Z]*|--(?:all-|ip-).*")
_LISTING_OPTION = re.compile(r"-[abdfHilmnpqrsuJP]+|--(?:pretty|since|boot|count|json|bytes|fs|noheadings)")
_QUESTION_BYTES = 100_000
_STAND_IN = f"""#!/bin/sh
at={OWN_FOLDER}/$$
printf '%s\\0' "${{0##*/}}" "$PWD" "$@" >$at.question && : >$at && echo $$ >{OWN_FOLDER}/bell || exit
until [ -s $at ]; do command -p sleep 0.01; done
. $at
"""


class Machine:
    """One command's questions about the machine."""

    def __init__(
        self,
        run: Run,
        view: View,
        reading: Reading,
        environment: Mapping[str, str],
        *,
        net: bool,
        typed: bool,
    ) -> None:
        self.refusal = ""  # the first
        self._run, self._view, self._environment, self._net, self._typed = run, view, environment, net, typed
        self._reading = reading
        self._programs = dict(self._to_replace())

    def _to_replace(self) -> Iterator[tuple[str, Path]]:
        for name, topic in _PROGRAMS.items():
            if (topic is Topic.NETWORK and self._net) or (
                name in _SOURCES and self._view.shows(Path(_SOURCES[name]))
            ):
                continue
            found = shutil.which(name, path=_SYSTEM_PATH)
            if found and (file := real(Path(found))).name not in _MANY_IN_ONE and self._view.shows(file):
                yield name, file

    def mounts(self, stack: ExitStack) -> tuple[list[str], list[int]]:
        """bubblewrap's words for the stand-ins, and the descriptors that they name."""
        words, descriptors = [], []
        for name in self._programs.keys() & _KEPT_INSIDE:
            words += ["--ro-bind", str(self._programs[name]), str(OWN_FOLDER / name)]
        for file in set(self._programs.values()):
            descriptors.append(text := file_in_memory(stack, _STAND_IN))
            words += ["--perms", "0555", "--ro-bind-data", str(text), str(file)]
        return words, descriptors

    def listen(self, inside: Inside, stack: ExitStack) -> None:
        folder, loop = inside.hold(OWN_FOLDER), asyncio.get_running_loop()
        os.mkfifo("bell", 0o600, dir_fd=folder)
        bell = os.open("bell", os.O_RDWR | os.O_NONBLOCK, dir_fd=folder)
        stack.callback(os.close, bell)

        async def serve() -> None:
            while True:
                await rung.wait()
                rung.clear()
                with suppress(BlockingIOError):
                    for asker in re.findall(r"\d+", os.read(bell, 2**16).decode(errors="replace")):
                        with suppress(OSError, ValueError):  # the command has spoilt its own question
                            await self._answer(inside, folder, asker)

        rung = asyncio.Event()
        loop.add_reader(bell, rung.set)
        stack.callback(loop.remove_reader, bell)
        stack.callback(asyncio.create_task(serve()).cancel)

    async def _answer(self, inside: Inside, folder: int, asker: str) -> None:
        opener = partial(unfollowed, dir_fd=folder)
        with open(f"{asker}.question", "rb", buffering=0, opener=opener) as file:
            name, here, *arguments, _ = os.fsdecode(file.read(_QUESTION_BYTES) or b"").split("\0")
        if name not in self._programs:
            code = "exit 127"
        elif _is_true_inside(name, arguments, self._reading, inside, int(asker)):
            code = f'exec {OWN_FOLDER / name} "$@"'
        elif self._only_looks(name, Path(here), arguments):
            code = await self._ask_outside(name, Path(here), arguments)
        else:
            why = cannot_see(self._run, name, _PROGRAMS[name])
            self.refusal = self.refusal or why
            code = _saying("", f"{why}\n", 1)
        with open(f"{asker}.answer", "xb", opener=opener) as answer:
            answer.write(os.fsencode(code))
        os.rename(f"{asker}.answer", asker, src_dir_fd=folder, dst_dir_fd=folder)

    def _only_looks(self, name: str, here: Path, arguments: list[str]) -> bool:
        """Whether it may run outside: with these arguments it changes nothing, and shows no file's content."""
        if name in ("df", "mountpoint"):
            paths = [real(here / word) for word in arguments if "/" in word or os.path.lexists(here / word)]
            return self._typed or all(
                self._view.shows(path) or path in self._view.mounts or path.is_mount() for path in paths
            )
        if name == "mount":
            return not arguments
        return name in ("uptime", "who", "users", "lsblk") and all(map(_LISTING_OPTION.fullmatch, arguments))

    async def _ask_outside(self, name: str, here: Path, arguments: list[str]) -> str:
        process = await asyncio.create_subprocess_exec(
            name,
            *arguments,
            executable=self._programs[name],
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=PIPE,
            cwd=here if here.is_dir() else "/",
            env=self._environment,
        )
        try:
            output, errors = await process.communicate()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        return _saying(os.fsdecode(output), os.fsdecode(errors), process.returncode or 0)


def _is_true_inside(name: str, arguments: list[str], reading: Reading, inside: Inside, asker: int) -> bool:
    if name == "hostname":
        return not any(map(_ASKS_ADDRESS.fullmatch, arguments))
    if name not in _KEPT_INSIDE:
        return False
    if not any(map(_BY_PID.fullmatch, arguments)) and not (name == "ps" and "".join(arguments).isdigit()):
        return asks_of_its_own(reading, name, arguments)
    last_ended = asker if any("$!" in text for text in reading.texts) else 0  # its child may be over by now
    pids = re.findall(r"\d+", " ".join(arguments))
    return bool(pids) and all(
        pid != "1" and (int(pid) < last_ended or inside.path(Path("/proc", pid)).exists()) for pid in pids
    )


def _saying(output: str, errors: str, exit_code: int) -> str:
    return f"printf %s {shlex.quote(output)}; printf %s {shlex.quote(errors)} >&2; exit {abs(exit_code)}"
