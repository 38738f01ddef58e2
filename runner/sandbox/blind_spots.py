"""What a command's text, or its errors, show that it asks of the sandbox, meaning the machine."""

import glob
import os
import re
from enum import Enum
from pathlib import Path

from runner.run import Illusion, Run
from runner.sandbox.hints import grant, no_network, path_hint, unconfine, wanted_by
from runner.sandbox.reading.home import is_dotted, is_programs_own
from runner.sandbox.reading.steps import Reading, Step
from runner.sandbox.reading.uses import REMOTE, How, Use, is_known, uses, uses_in_code
from runner.sandbox.view import KERNELS, Access, View
from runner.workspace.folder import real, within


class Topic(Enum):
    DISKS = "disks"
    USERS = "users"
    PROCESSES = "processes"
    SERVICES = "services"
    NETWORK = "network"


# Where scripts and programs try their luck for settings and for other programs.
_TRIED = [
    Path(name) for name in ("/etc", "/opt", "/run", "/sys", "/snap", "/var/lib", "/var/cache", "/.dockerenv")
]
_REMOTE = re.compile(rf"\b(?:{'|'.join(sorted(REMOTE))})\s")
_COMPLAINT = re.compile(
    r"no such file|not found|read-only file system|nonexistent|cannot open|can't open", re.I
)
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


def misleading(run: Run, view: View, reading: Reading, *, net: bool, typed: bool) -> Illusion | None:
    """Why a command's text shows that its answer would be of the sandbox."""
    command = reading.texts[0]
    for topic, pattern in _DIRECT.items() if not _REMOTE.search(command) else ():
        if (found := pattern.search(command)) and not (topic is Topic.NETWORK and net):
            return Illusion(cannot_see(run, found[0], topic))
    sight = _Sight(run, view, typed=typed)
    for step in reading.steps:
        if found_use := next(filter(sight.misleads, uses(step)), None):
            return _advice(run, found_use)
        sight.after(step)
    code = () if _REMOTE.search(command) else uses_in_code(reading)
    return next((_advice(run, use) for use in code if sight.misleads(use)), None)


def passed_over(run: Run, view: View, reading: Reading, errors: str) -> Illusion | None:
    """What the errors of a command that ended well show that it went without."""
    if run.spec.rehearsal or _REMOTE.search("\n".join(reading.texts)):
        return None
    home = real(Path.home())
    complaints = "\n".join(filter(_COMPLAINT.search, errors[-4000:].splitlines()))
    for path, key in wanted_by(complaints, reading):
        if (
            is_programs_own(path, home)
            or within(path, _TRIED)
            or not (key == "write" or os.path.lexists(path))
        ):
            continue
        in_passing = view.access(path) is Access.SCRATCH and not path.is_relative_to(home)
        if not in_passing and (text := path_hint(run, view, path, key)):
            return Illusion(text, str(path))
    return None


def _advice(run: Run, use: Use) -> Illusion:
    path = use.path if use.how is not How.WRITES or os.path.lexists(use.path) else use.path.parent
    key = "write" if use.how in (How.WRITES, How.REMOVES) else "read"
    other = ", or write if it writes there" if use.how is How.NAMES else ""
    return Illusion(f"The sandbox does not show {path}. {grant(run, key, path)}{other}", str(path))


class _Sight:
    """Follows a command step by step, since what it has put into a scratch folder itself is no illusion."""

    def __init__(self, run: Run, view: View, *, typed: bool) -> None:
        self._run, self._view, self._typed, self._home = run, view, typed, real(Path.home())
        self._made: list[Path] = []
        self._busy = False  # a program has run that may have written anywhere

    def after(self, step: Step) -> None:
        if not is_known(step):
            self._busy = True
            self._made += [step.folder] if step.folder and not self._view.shows(step.folder) else []

    def misleads(self, use: Use) -> bool:
        view, path, how = self._view, use.path, use.how
        scratch = view.access(path) is Access.SCRATCH
        if view.shows(path) or within(path, self._run.hidden) or (within(path, KERNELS) and not scratch):
            return False
        on_the_way = use.step.program in ("cd", "pushd") or "$" in use.pattern
        if on_the_way and how is not How.WRITES and any(each.is_relative_to(path) for each in view.mounts):
            return False
        if scratch:
            return self._misleads_in_scratch(use)
        if how in (How.PROBES, How.NAMES) and use.step.in_file and within(path, _TRIED):
            return False
        if how is How.WRITES:  # it would fail, but the command may go on and end well
            place = path if os.path.lexists(path) else path.parent
            return self._typed and not use.step.in_file and place != Path("/") and os.path.lexists(place)
        return self._is_there(use)

    def _misleads_in_scratch(self, use: Use) -> bool:
        path, how, home = use.path, use.how, self._home
        shared = not path.is_relative_to(home) or home == Path("/tmp")
        passing = shared or is_programs_own(path, home)
        if how is How.WRITES or (how is How.NAMES and (passing or path == home)):
            self._made.append(path)
            return False
        if any(made.is_relative_to(path) or path.is_relative_to(made) for made in self._made):
            return False
        if path in self._view.mounts and use.pattern in ("", "*"):
            return how is not How.PROBES or bool(use.pattern)
        if not passing and not (self._busy and is_dotted(path, home) and how is not How.SURVEYS):
            return self._is_there(use)
        if self._busy or not self._typed:
            return False
        if use.pattern:
            return "$" not in use.pattern and any(glob.iglob(use.pattern, root_dir=path))  # noqa: PTH207 (takes any pattern)
        tells = (How.SURVEYS, How.READS, How.PROBES) if shared else (How.SURVEYS, How.READS)
        return how in tells and os.path.lexists(path)

    def _is_there(self, use: Use) -> bool:
        """A model gets the same answer either way, and so does not learn which."""
        return os.path.lexists(use.path) if self._typed else use.how is not How.NAMES
